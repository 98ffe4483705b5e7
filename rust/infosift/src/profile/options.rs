//! What a profile is asked, and what it answers.

use std::time::Duration;

use super::measure::Measure;
use crate::base::{Doubt, TIME_LIMIT};

/// What [`profile`](super::profile) looks for.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Options {
    /// How rules are scored. The default is [`Measure::Rfi`].
    pub measure: Measure,
    /// The most columns on the left of a rule. The default is 2.
    pub max_size: usize,
    /// The least score of a rule, from 0 to 1. The default is 0.75.
    pub min_score: f64,
    /// For each column, the code that stands for a missing value, if any. Rows with that code do
    /// not count where the column is the target. The default, an empty list, means none.
    pub missing: Vec<Option<u32>>,
    /// Whether a rule also leaves out the rows that lack one of the columns on its left. By
    /// default, a missing value there is a value like any other.
    pub skip_missing: bool,
    /// `(i, n)` does only the i-th of n shares of the work, counting from 0. Each rule and key
    /// turns up in exactly one share. The default is `(0, 1)`.
    pub share: (usize, usize),
    /// When to stop and return the rules and keys so far. The default is a minute.
    #[serde(with = "crate::base::seconds")]
    pub time_limit: Option<Duration>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            measure: Measure::Rfi,
            max_size: 2,
            min_score: 0.75,
            missing: Vec::new(),
            skip_missing: false,
            share: (0, 1),
            time_limit: TIME_LIMIT,
        }
    }
}

/// What [`profile`](super::profile) found. Columns go by their position in the input.
#[derive(Debug, Clone, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Profile {
    /// Best first. Equal scores order by fewer columns, then by position, then by target.
    pub rules: Vec<Rule>,
    /// Smallest first, then by fewest repeats, then by position. None contains another.
    pub keys: Vec<Key>,
    /// The columns that hold one value. They are in no rule and no key.
    pub constants: Vec<usize>,
    /// The reasons to doubt this answer.
    pub doubts: Vec<Doubt>,
}

impl Profile {
    pub(super) fn sort(&mut self) {
        self.rules.sort_unstable_by(|a, b| {
            let [a_rest, b_rest] = [a, b].map(|r| (r.columns.len(), &r.columns, r.target));
            b.score.total_cmp(&a.score).then(a_rest.cmp(&b_rest))
        });
        self.keys.sort_unstable_by(|a, b| {
            let [a, b] = [a, b].map(|key| (key.columns.len(), key.repeats, &key.columns));
            a.cmp(&b)
        });
    }
}

/// An approximate dependency: rows that agree on `columns` mostly agree on `target`.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Rule {
    /// In ascending order.
    pub columns: Vec<usize>,
    /// The column that they determine.
    pub target: usize,
    /// From 0 to 1, where 1 means that no row breaks the rule. Rounded to 12 decimals.
    pub score: f64,
    /// The fewest rows to delete for the rule to hold exactly.
    pub violations: usize,
    /// The rows on which it was scored: all but those left out for a missing value.
    pub rows: usize,
    /// The rows that share their left side with an earlier row, and so could break the rule.
    #[serde(skip)]
    pub(crate) repeats: usize,
}

/// Columns that tell nearly all rows apart, and so would seem to determine everything.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Key {
    /// In ascending order.
    pub columns: Vec<usize>,
    /// The rows that repeat an earlier row's values: at most one in twenty.
    pub repeats: usize,
    /// Whether unrelated columns with as many values would tell the rows apart about as well.
    /// Never so for a single column.
    pub by_chance: bool,
}

impl Options {
    pub(super) fn missing_code(&self, column: usize) -> Option<usize> {
        self.missing.get(column)?.map(|code| code as usize)
    }
}
