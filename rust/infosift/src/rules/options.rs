//! What a search for errors is asked, and what it answers.

use std::collections::HashMap;
use std::ops::Range;
use std::time::Duration;

use super::arithmetic::Relation;
use super::findings::{Cause, FindingKind, Repair};
use crate::base::{Doubt, TIME_LIMIT};

/// What [`find_errors`](super::find_errors) looks for.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ErrorOptions {
    /// Rules whose exceptions are errors, however they bunch.
    pub confirmed: Vec<Confirmed>,
    /// This many rows at the end of the table are not examined. They hold the stored values of
    /// confirmed rules, which so compare with the other rows as those do with each other.
    pub stored_rows: usize,
    /// Whether to look further, as by default: for other rules, typos and faults of form.
    pub search: bool,
    /// The least probability of a cell that is listed. The default is 0.5.
    pub min_probability: f64,
    /// For columns of times, by name, the ticks in a day. Without it, a column counts days.
    pub day_lengths: HashMap<String, f64>,
    /// When to stop looking further. Confirmed rules are always checked in full. The default is a
    /// minute. After a stop, no repair that rests on other cells has a safe [`FindingKind`].
    #[serde(with = "crate::base::seconds")]
    pub time_limit: Option<Duration>,
}

impl Default for ErrorOptions {
    fn default() -> Self {
        Self {
            confirmed: Vec::new(),
            stored_rows: 0,
            search: true,
            min_probability: 0.5,
            day_lengths: HashMap::new(),
            time_limit: TIME_LIMIT,
        }
    }
}

/// A rule that the user vouches for.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Confirmed {
    /// The columns on its left.
    pub columns: Vec<String>,
    /// The column that they determine.
    pub target: String,
    /// Those of the [`ErrorOptions::stored_rows`] that give its keys with the values that they may
    /// have, the one to suggest first. Without them, each key should have its commonest value.
    pub stored: Option<Range<usize>>,
}

impl Confirmed {
    /// A rule without stored values.
    #[must_use]
    pub fn new(columns: &[&str], target: &str) -> Self {
        let columns = columns.iter().map(|&name| name.into()).collect();
        Self { columns, target: target.into(), stored: None }
    }
}

/// The wrong cells of a table, and the rules behind them.
#[derive(Debug, Clone, Default, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Errors {
    /// Likeliest first, and then by row and column.
    pub cells: Vec<WrongCell>,
    /// The confirmed rules in their order, and then those that were found.
    pub rules: Vec<UsedRule>,
    /// The sums, products and orders of dates that are firm enough to check other tables.
    pub relations: Vec<Relation>,
    /// The reasons to doubt this answer.
    pub doubts: Vec<Doubt>,
}

/// A cell that may be wrong.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct WrongCell {
    /// The position of its row.
    pub row: usize,
    /// The name of its column.
    pub column: String,
    /// That it is wrong.
    pub probability: f64,
    /// What it should hold, if that is known.
    pub repair: Option<Repair>,
    /// The strongest evidence that gave a repair, or else the strongest.
    pub cause: Cause,
    /// What sort of repair it calls for, and so whether that is safe.
    pub kind: FindingKind,
    /// The position in [`Errors::rules`] of the rule that gave the repair, or else is broken.
    pub rule: Option<usize>,
    /// The column of a cell that is as likely to be the wrong one. That cell is in this row, unless
    /// the column is its own.
    pub rival: Option<String>,
    /// The columns of the sum, product or order that its row breaks, or those that predict it.
    pub related: Vec<String>,
    /// A few other rows that argue against it.
    pub witnesses: Vec<u32>,
}

/// A rule that took part.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct UsedRule {
    /// The columns on its left.
    pub columns: Vec<String>,
    /// The column that they determine.
    pub target: String,
    /// A row for each key and each value that it may have, the commonest value first. `None` for
    /// a stored rule, for one too loose to check other tables, and for one that an equation implies.
    pub examples: Option<Vec<u32>>,
    /// For a stored rule, the keys that it lacks, in order of their first rows.
    pub unseen: Vec<UnseenKey>,
}

/// A key for which a stored rule has no value.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct UnseenKey {
    /// The first row that has it.
    pub first_row: u32,
    /// The number of rows that have it.
    pub rows: u32,
}
