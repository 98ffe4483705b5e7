//! What a search for a graph answers.

use std::fmt;

use crate::base::Doubt;
use crate::coding::{Kind, Unusable};

/// A direct dependence between two columns.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Edge {
    /// The cause, or in an edge with no direction the column that comes first in the table.
    pub source: String,
    /// The other column.
    pub target: String,
    /// Whether the options, the lag or most resamples decide the direction.
    pub directed: bool,
    /// Of the test of the two columns given the effect's other parents, with the edges that have
    /// no direction following [`Graph::order`]. `None` if the time limit passed first, or those
    /// parents leave nothing to test.
    pub pvalue: Option<f64>,
    /// The source is so many rows earlier.
    pub lag: usize,
    /// The share of the effect's variation that the edge adds to those parents. `None` if the time
    /// limit passed first.
    pub strength: Option<f64>,
    /// 1 if the two rise together, -1 if one falls as the other rises, and 0 if neither.
    pub sign: Option<i8>,
    /// The share of the resamples that have the edge. `None` if there was none.
    pub stability: Option<f64>,
    /// The share that direct it from the source to the target.
    pub arrow_stability: Option<f64>,
    /// The share that direct it the other way.
    pub reverse_stability: Option<f64>,
}

/// The direct dependences of a table, with an arrow where the direction can be told. The arrows
/// form no cycle. Hidden causes are assumed absent.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Graph {
    /// The columns in the graph, in the table's order, and how each was treated. An ordinal
    /// column whose order showed nothing counts as categorical.
    pub nodes: Vec<(String, Kind)>,
    /// In the table's order of their sources, then of their targets, then by lag.
    pub edges: Vec<Edge>,
    /// The columns in an order that every arrow within a row follows, and that fits the data.
    pub order: Vec<String>,
    /// The greatest lag that was tried.
    pub lags: usize,
    /// The number of resamples that were finished. A graph with no edge needs none.
    pub resamples: usize,
    /// The other columns.
    pub set_aside: Vec<(String, Unusable)>,
    /// Sets of columns that are the indicators of one category, and have no edges among them.
    pub dummies: Vec<Vec<String>>,
    /// Columns that depend on each other only jointly, as in an XOR, where the data cannot tell
    /// which is the effect. The arrows point to the last of each group.
    pub interchangeable: Vec<Vec<String>>,
    /// Columns with so many categories that the score saw the rarer ones as one.
    pub pooled: Vec<String>,
    /// The observations in use. Copies count once.
    pub rows: usize,
    /// False if the time limit cut the search, its resamples or its tests short.
    pub complete: bool,
    /// Those of the table, of the search, and of the edges' tests.
    pub doubts: Vec<Doubt>,
}

impl fmt::Display for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Edge { source, target, directed, lag, .. } in &self.edges {
            let lag = if *lag > 0 { format!("[t-{lag}]") } else { String::new() };
            writeln!(f, "{source}{lag} {} {target}", if *directed { "->" } else { "--" })?;
        }
        Ok(())
    }
}
