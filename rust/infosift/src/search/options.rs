//! What a search is asked, and what it answers.

use std::time::Duration;

use crate::score::{Bound, Prior, Score};

/// What [`search`](super::search) looks for. Start from the default and set fields.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Options {
    /// The default is the paper's: [`Score::Smi`] with α = 1 and the uniform prior.
    pub score: Score,
    /// The length of the list, from 1 to a million. The default is 10.
    pub k: usize,
    /// Columns that every set must contain, in this or another coding of the same variable.
    pub given: Vec<usize>,
    /// The most columns in a set, given ones included.
    pub max_size: Option<usize>,
    /// Lists only sets that outscore each of their subsets.
    pub minimal: bool,
    /// The default is [`Method::Exact`].
    pub method: Method,
    /// In nats. No unlisted set beats the k-th listed one by more than this. The default is 0.
    ///
    /// A local search lists good sets first, and branch and bound then looks only for those that
    /// beat its k-th by more than the tolerance. So the list does not depend on the threads, though
    /// what is proven of it within the tolerance may. It takes [`Method::Exact`].
    pub tolerance: f64,
    /// When this has passed, the best sets so far are returned.
    pub time_limit: Option<Duration>,
    /// Gives up a proof that would take many minutes, and returns once the cheap sizes are done.
    /// That is decided by counted work, so the list is the same on every machine. It has no effect
    /// on a beam or on a search for minimal sets.
    pub stop_early: bool,
    /// The default is the tightest, [`Bound::Ceiling`]. The others are there to compare with.
    pub bound: Bound,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            score: Score::Smi { alpha: 1.0, prior: Prior::Uniform },
            k: 10,
            given: Vec::new(),
            max_size: None,
            minimal: false,
            method: Method::Exact,
            tolerance: 0.0,
            time_limit: None,
            stop_early: false,
            bound: Bound::Ceiling,
        }
    }
}

/// How sets are found.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub enum Method {
    /// Branch and bound, which proves the list.
    Exact,
    /// Extends the best sets of each size by every column. A width of 1 is greedy selection.
    Beam {
        /// The number of sets kept at each size.
        width: usize,
        /// Sets of up to this many columns are searched exactly first.
        covered_size: usize,
    },
}

/// A set of columns with its score.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Dependency {
    /// Positions in the table, in rising order.
    pub columns: Vec<usize>,
    /// In nats.
    pub score: f64,
}

/// The outcome of a search.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Found {
    /// Best first. Equal scores order by fewer columns, then by position.
    pub dependencies: Vec<Dependency>,
    /// The list is proven to be the top k.
    pub exact: bool,
    /// No unlisted set beats the k-th by more than [`Options::tolerance`]. An exact list is
    /// within any tolerance; a time limit or a beam can leave one that is not.
    pub within_tolerance: bool,
    /// Every set of up to this many columns is accounted for, with no tolerance.
    pub proven_size: usize,
    /// No set that could be listed, and is not, scores above this.
    pub upper_bound: f64,
    /// If the search stopped early: roughly the seconds that one core needs to prove one size more.
    pub next_size_seconds: Option<f64>,
    /// How many times a set was scored. It varies with the threads.
    pub scored: u64,
    /// How many times a bound ruled out a set's supersets. It varies with the threads.
    pub pruned: u64,
}
