//! What a search for a graph is asked.

use std::time::Duration;

use crate::base::TIME_LIMIT;

/// How [`learn_graph`](super::learn_graph) searches, and what is known beforehand. Start from the
/// default and set fields. Columns go by name.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// The default is [`Method::Score`].
    pub method: Method,
    /// Groups of columns, earliest first. No edge points from a later group to an earlier one.
    pub tiers: Vec<Vec<String>>,
    /// Arrows (source, target) that the graph may not have. The reverse arrow stays possible.
    pub forbidden: Vec<(String, String)>,
    /// Arrows (source, target) that the graph must have.
    pub required: Vec<(String, String)>,
    /// When this has passed, the graph so far is returned. The default is 60 seconds.
    pub time_limit: Option<Duration>,
    /// Seeds the orders that the search by score tries.
    pub seed: u64,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            method: Method::default(),
            tiers: Vec::new(),
            forbidden: Vec::new(),
            required: Vec::new(),
            time_limit: TIME_LIMIT,
            seed: 0,
        }
    }
}

/// How the graph is found.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
pub enum Method {
    /// Searches the orders of the columns for the graph with the best score (BOSS; Andrews,
    /// Ramsey, Sanchez-Romero, Camchong and Kummerfeld 2023), and checks its edges by test.
    #[default]
    Score,
    /// PC-stable (Colombo and Maathuis 2014), on the analytic test. The graph is empty unless some
    /// pair of columns stands out among all pairs.
    Pc {
        /// An edge goes once a test gives it a p-value above this, which is between 0 and 1.
        level: f64,
    },
}
