//! What [`select`](super::select) answers.

use super::fitted::Model;
use crate::base::Doubt;
use crate::coding::Kind;

/// The columns that a model of the target needs, and why.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Selection {
    /// The target's name.
    pub target: String,
    /// The kept columns, the most useful first.
    pub columns: Vec<String>,
    /// The tables of the sum that lie within the kept columns, the greatest gain first.
    pub terms: Vec<Term>,
    /// The held-out loss with no column, one, two and so on. It goes on past the columns kept.
    pub curve: Vec<CurvePoint>,
    /// The sum, with one table for each of the `terms`.
    pub model: Model,
    /// What the terms' gains are shares of. It tells how an ordinal target was read.
    pub loss: Loss,
    /// For each candidate, the share of the resamples that kept it. Empty without resamples.
    pub stability: Vec<(String, f64)>,
    /// The number of resamples that finished in time.
    pub resamples: usize,
    /// For each kept column that has any, the others that tell most of what it does, best first.
    pub stand_ins: Vec<(String, Vec<String>)>,
    /// What predicts the target too well. Suspects are kept or not like any other column.
    pub suspects: Vec<Suspect>,
    /// Every set of up to this many columns was scored on what the terms leave unexplained.
    pub proven_size: usize,
    /// The number of rows in use, as counts count them.
    pub rows: u64,
    /// The fewest rows on which pairs or triples were ranked, if that was only a sample.
    pub scanned_rows: Option<usize>,
    /// The number of the best columns among which alone larger sets were scanned, if so.
    pub scanned_columns: Option<usize>,
    /// Which rows the `curve` was measured on.
    pub held_out: HeldOut,
    /// The columns that count time, and were left out since they did not help with later rows.
    pub clocks: Vec<String>,
    /// The number of the target's classes, if it is so high that some were merged.
    pub merged_classes: Option<usize>,
    /// The kind of the target, and then of each candidate.
    pub kinds: Vec<(String, Kind)>,
    /// The candidates that were left out because they have one value.
    pub constant: Vec<String>,
    /// The candidates that were left out because they look like identifiers of the rows.
    pub id_like: Vec<String>,
    /// The reasons to doubt it.
    pub doubts: Vec<Doubt>,
}

/// The held-out loss of a model with so many columns.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct CurvePoint {
    /// The number of columns.
    pub size: usize,
    /// The column at that rank on all rows. Each fold ranks the columns anew.
    pub column: Option<String>,
    /// The mean over the held-out rows.
    pub loss: f64,
}

/// What each fold keeps from its model.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum HeldOut {
    /// Single rows, or single observations of counted ones.
    Rows,
    /// Whole units.
    Units,
    /// Runs of neighbouring rows, as they resemble each other.
    Runs,
    /// The stretch that follows the rows that are fitted.
    LaterRows,
}

/// What the sum of tables makes small.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub enum Loss {
    /// The target was read as classes.
    #[serde(rename = "log loss")]
    LogLoss,
    /// The target was read as numbers.
    #[serde(rename = "squared error")]
    SquaredError,
}

/// One table of the sum that explains the target.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Term {
    /// One to three names, in table order.
    pub columns: Vec<String>,
    /// The share of the [`Loss`] that it removes.
    pub gain: f64,
    /// The log odds against chance when it entered, allowing for the sets tried.
    pub evidence: f64,
    /// False if it was added only to reach the number of columns asked for.
    pub proven: bool,
}

/// Something that predicts the target so well that it may not be known when a model is used.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Suspect {
    /// One name, two for a comparison, several dummies or parts of a sum, or none for the order of the rows.
    pub columns: Vec<String>,
    /// How it gives the target away.
    pub leak: Leak,
    /// The share of the target's variation that it explains, or of one class's.
    pub explained: f64,
}

/// A way to give the target away.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Leak {
    /// The column is nearly a copy of the target, or a recoding.
    Copy,
    /// Whether the column is missing tells the target.
    Missing,
    /// An identifier tells the target.
    Identifier,
    /// A row's position tells the target.
    RowOrder,
    /// Whether two columns are equal tells the target.
    Equality,
    /// Which of two columns is larger tells the target.
    Order,
    /// The columns are the other dummies of the category that the target is a dummy of.
    Dummies,
    /// The target is a weighted sum of the columns, with next to nothing left over.
    Sum,
    /// The column holds means of the target over these very rows.
    Encoding,
}
