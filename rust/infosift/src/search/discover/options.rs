//! What [`discover`](super::discover) is asked.

use std::time::Duration;

use crate::base::TIME_LIMIT;
use crate::score::{Prior, Score};
use crate::search::options::Method;

/// What [`discover`](super::discover) looks for. The defaults are those of the Python package.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct DiscoverOptions {
    /// The default is [`Scoring::AutoAlpha`] with the marginal prior.
    pub scoring: Scoring,
    /// The length of the list, from 1 to a million. The default is 10.
    pub k: usize,
    /// Columns that every set must contain.
    pub given: Vec<String>,
    /// The most columns in a set, given ones included.
    pub max_size: Option<usize>,
    /// Lists only sets that outscore each of their subsets.
    pub minimal: bool,
    /// The default is [`Method::Exact`].
    pub method: Method,
    /// In nats. No unlisted set beats the k-th listed one by more than this, as in
    /// [`Options::tolerance`](crate::search::Options::tolerance). The default is 0.
    pub tolerance: f64,
    /// When this has passed, the best sets so far are returned. The default is a minute.
    #[serde(with = "crate::base::seconds")]
    pub time_limit: Option<Duration>,
    /// As [`Options::stop_early`](crate::search::Options::stop_early). If it is not set, the search
    /// stops early under the default limit, and uses any other in full.
    pub stop_early: Option<bool>,
    /// For a table that holds one set alone, all given: the number of columns that it was picked
    /// from, which the evidence then allows for.
    pub picked_from: Option<usize>,
}

impl Default for DiscoverOptions {
    fn default() -> Self {
        Self {
            scoring: Scoring::AutoAlpha(Prior::Marginal),
            k: 10,
            given: Vec::new(),
            max_size: None,
            minimal: false,
            method: Method::Exact,
            tolerance: 0.0,
            time_limit: TIME_LIMIT,
            stop_early: None,
            picked_from: None,
        }
    }
}

/// The score to maximise.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub enum Scoring {
    /// [`Score::Smi`], at the α whose best set has the most evidence. Ordinal columns are then
    /// also offered in bins.
    AutoAlpha(Prior),
    /// This score as it is, with ordinal columns as labels.
    Fixed(Score),
}

impl Scoring {
    /// The score, with `alpha` where that is to be chosen.
    pub(super) fn at(self, alpha: f64) -> Score {
        match self {
            Self::AutoAlpha(prior) => Score::Smi { alpha, prior },
            Self::Fixed(score) => score,
        }
    }
}
