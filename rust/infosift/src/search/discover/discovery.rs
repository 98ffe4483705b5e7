//! What [`discover`](super::discover) answers.

use std::fmt::{self, Display, Formatter};
use std::sync::Arc;

use crate::base::{Doubt, listed};
use crate::coding::{Edge, Kind, Unusable};
use crate::score::Score;

/// The best sets for a target. It displays as a table.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Discovery {
    /// Best first.
    pub sets: Vec<NamedSet>,
    /// The names of the target's columns.
    pub target: Vec<String>,
    /// For each of those, the edges of its bins if it is binned.
    pub target_edges: Vec<Option<Arc<[Edge]>>>,
    /// As used.
    pub score: Score,
    /// The list is proven to be the top k, among the bins on offer.
    pub exact: bool,
    /// Every set of up to this many columns is accounted for.
    pub proven_size: usize,
    /// No unlisted set scores above this.
    pub upper_bound: f64,
    /// If the search stopped early: roughly the seconds that one core needs to prove one size more.
    pub next_size_seconds: Option<f64>,
    /// The search stopped at its time limit.
    pub timed_out: bool,
    /// The number of rows on which every set was scored.
    pub rows: u64,
    /// How each column of the table was treated.
    pub columns: Vec<ColumnReport>,
    /// The reasons to doubt the list or its evidence.
    pub doubts: Vec<Doubt>,
    /// How many times a set was scored. It varies with the threads.
    pub scored: u64,
    /// How many times a bound ruled out a set's supersets. It varies with the threads.
    pub pruned: u64,
}

/// A set of columns, and how well it determines the target.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct NamedSet {
    /// Names, in table order.
    pub columns: Vec<String>,
    /// For each of those, the edges of its bins if it is binned.
    pub edges: Vec<Option<Arc<[Edge]>>>,
    /// The value that the search maximises, in nats.
    pub score: f64,
    /// The share of the target's entropy removed, each row predicted from the others.
    pub explained: f64,
    /// The log odds against chance, allowing for the sets tried. Under 3, it may be chance.
    pub evidence: f64,
}

/// How a column was treated.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct ColumnReport {
    /// Its name.
    pub name: String,
    /// As set or as guessed.
    pub kind: Kind,
    /// The number of its categories or bins, for each coding on offer.
    pub levels: Vec<usize>,
    /// The numbers of bins on offer, missing values aside. Empty if the column is not binned.
    pub resolutions: Vec<usize>,
    /// It has a new value in almost every row.
    pub id_like: bool,
    /// Why it was not searched, if it is a candidate that was not.
    pub left_out: Option<Unusable>,
}

impl Display for NamedSet {
    /// The names, with the number of bins of each binned column.
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let names = self.columns.iter().zip(&self.edges).map(|(name, edges)| match edges {
            Some(edges) => format!("{name} [{}]", edges.len() + 1),
            None => name.clone(),
        });
        f.pad(&names.collect::<Vec<_>>().join(", "))
    }
}

impl Display for Discovery {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let names = self.sets.iter().map(|set| set.to_string().chars().count());
        let (names, ranks) = (names.fold(7, usize::max), self.sets.len().to_string().len());
        writeln!(f, "What determines {} ({} rows)\n", self.target.join(", "), self.rows)?;
        writeln!(f, "{:>ranks$}  {:names$}   score  explained  evidence", "#", "columns")?;
        for (rank, set) in (1..).zip(&self.sets) {
            let (score, percent, evidence) = (set.score, 100.0 * set.explained, set.evidence);
            writeln!(
                f,
                "{rank:>ranks$}  {set:names$}  {score:6.4}  {percent:8.1}%  {evidence:8.1}"
            )?;
        }
        let verdict = if self.exact { "Exact: proven best" } else { "Not exact: proven only" };
        write!(f, "\n{verdict} among sets of up to {} columns.", self.proven_size)?;
        write!(f, "\nScore: {:?}, in nats.", self.score)?;
        for (reason, text) in [(Unusable::Constant, "Constant"), (Unusable::Identifier, "ID-like")]
        {
            let left_out =
                self.columns.iter().filter(|column| column.left_out.as_ref() == Some(&reason));
            let names: Vec<_> = left_out.map(|column| &column.name).collect();
            if !names.is_empty() {
                write!(f, "\n{text}, so left out: {}.", listed(&names))?;
            }
        }
        self.doubts.iter().try_for_each(|doubt| write!(f, "\nDoubt: {doubt:?}."))
    }
}
