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
    /// Whether the data or the options decide the direction.
    pub directed: bool,
    /// Of the test of the two columns given the target's other parents, in one acyclic graph of
    /// the class. `None` if the time limit passed first, or those parents leave nothing to test.
    pub pvalue: Option<f64>,
}

/// A class of acyclic graphs that the data cannot tell apart. Hidden causes are assumed absent.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Graph {
    /// The columns in the graph, in the table's order, and how each was treated. An ordinal
    /// column whose order showed nothing counts as categorical.
    pub nodes: Vec<(String, Kind)>,
    /// In the table's order of their sources, then of their targets.
    pub edges: Vec<Edge>,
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
    /// False if the time limit cut the search or its tests short.
    pub complete: bool,
    /// Those of the table, of the search, and of the edges' tests.
    pub doubts: Vec<Doubt>,
}

impl fmt::Display for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Edge { source, target, directed, .. } in &self.edges {
            writeln!(f, "{source} {} {target}", if *directed { "->" } else { "--" })?;
        }
        Ok(())
    }
}
