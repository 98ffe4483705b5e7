//! What a search for a graph is asked.

use std::collections::BTreeSet;
use std::time::Duration;

use crate::base::TIME_LIMIT;
use crate::mixed::Nulls;

/// How [`learn_graph`](super::learn_graph) searches, and what is known beforehand. Start from the
/// default and set fields. Columns go by name.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Options {
    /// The default is [`Method::Score`].
    pub method: Method,
    /// For [`Method::Pc`]: an edge goes once its p-value is above this, 0.01 by default.
    pub level: f64,
    /// By default, each link is judged on the rows that have its columns.
    pub nulls: Nulls,
    /// If above 0, the rows are a series in time order, and a cause may be up to so many rows
    /// earlier than its effect. The table's groups then tell several series apart.
    pub lags: usize,
    /// The search is repeated on so many halves of the rows, 20 by default, and an edge is an
    /// arrow only if most of them direct it so. With 0, the arrows are those of the best graph.
    pub resamples: usize,
    /// Groups of columns, earliest first. No edge points from a later group to an earlier one,
    /// at any lag.
    pub tiers: Vec<Vec<String>>,
    /// Arrows (source, target) that the graph may not have at any lag. The reverse stays possible.
    pub forbidden: Vec<(String, String)>,
    /// Arrows (source, target) that the graph must have within a row.
    pub required: Vec<(String, String)>,
    /// When this has passed, the graph so far is returned. The default is 60 seconds.
    #[serde(with = "crate::base::seconds")]
    pub time_limit: Option<Duration>,
    /// Seeds the resamples, and the orders that the search by score tries.
    pub seed: u64,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            method: Method::default(),
            level: 0.01,
            nulls: Nulls::default(),
            lags: 0,
            resamples: 20,
            tiers: Vec::new(),
            forbidden: Vec::new(),
            required: Vec::new(),
            time_limit: TIME_LIMIT,
            seed: 0,
        }
    }
}

impl Options {
    /// Equal for two columns with the same tier and forbidden arrows. `None` with a required one.
    pub(super) fn constraints_on(&self, name: &str) -> Option<impl PartialEq + use<'_>> {
        let tier = self.tiers.iter().position(|tier| tier.iter().any(|other| other == name));
        let ends = self.forbidden.iter().flat_map(|(a, b)| [(a, b, true), (b, a, false)]);
        let own = ends.filter(|end| end.0 == name).map(|(_, other, is_source)| (other, is_source));
        let is_required = self.required.iter().any(|(a, b)| a == name || b == name);
        (!is_required).then(|| (tier, BTreeSet::from_iter(own)))
    }
}

/// How the graph is found.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Method {
    /// Searches the orders of the columns for the graph with the best score (BOSS; Andrews,
    /// Ramsey, Sanchez-Romero, Camchong and Kummerfeld 2023), and checks its edges by test.
    #[default]
    Score,
    /// PC-stable (Colombo and Maathuis 2014), on the analytic test. The graph is empty unless some
    /// pair of columns stands out among all pairs.
    Pc,
}
