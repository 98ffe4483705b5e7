//! The minimal approximate dependencies of every column of a table.
//!
//! ```
//! use infosift::profile::{Options, profile};
//! use infosift::{Column, Control};
//!
//! let zip = [0, 0, 0, 1, 1, 1, 2, 2, 2, 3, 3, 3];
//! let city = [0, 0, 0, 0, 0, 0, 1, 1, 1, 2, 2, 2];
//! let id = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11];
//! let columns = [Column::new(&zip)?, Column::new(&city)?, Column::new(&id)?];
//!
//! let found = profile(&columns, &Options::default(), &Control::default())?;
//! let best = &found.rules[0];
//! assert_eq!((&best.columns[..], best.target, best.score), (&[0][..], 1, 1.0));
//! assert_eq!(found.keys[0].columns, [2]);
//! # Ok::<(), infosift::Error>(())
//! ```

mod groups;
mod levels;
mod measure;
mod target;
#[cfg(test)]
mod tests;

pub use measure::Measure;

use crate::error::require;
use crate::table::require_rows;
use crate::{Column, Control, Error};

/// What [`profile`] looks for.
#[derive(Debug, Clone, PartialEq)]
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
    /// `(i, n)` does only the i-th of n shares of the work, counting from 0. Each rule and key
    /// turns up in exactly one share. The default is `(0, 1)`.
    pub share: (usize, usize),
}

impl Default for Options {
    fn default() -> Self {
        Self {
            measure: Measure::Rfi,
            max_size: 2,
            min_score: 0.75,
            missing: Vec::new(),
            share: (0, 1),
        }
    }
}

/// What [`profile`] found. Columns go by their position in the input.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Profile {
    /// Best first. Equal scores order by fewer columns, then by position, then by target.
    pub rules: Vec<Rule>,
    /// Smallest first, then by fewest repeats, then by position. None contains another.
    pub keys: Vec<Key>,
    /// The columns that hold one value. They are in no rule and no key.
    pub constants: Vec<usize>,
}

/// An approximate dependency: rows that agree on `columns` mostly agree on `target`.
#[derive(Debug, Clone, PartialEq)]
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
}

/// Columns that tell nearly all rows apart, and so would seem to determine everything.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Key {
    /// In ascending order.
    pub columns: Vec<usize>,
    /// The rows that repeat an earlier row's values: at most one in twenty.
    pub repeats: usize,
}

/// Finds the minimal approximate dependencies among `columns`, and their keys and constants.
///
/// A rule is listed if all of these hold:
/// - It scores at least [`Options::min_score`].
/// - No rule with some of its columns and the same target is listed.
/// - Each column earns its place: 1 − score is at most half that of every non-empty subset. For
///   [`Measure::G3`], which does not correct for chance, the empty set counts too.
/// - Its columns contain no [`Key`], and its target is not one.
/// - It could have failed: were the target shuffled, the rows expected to disagree with the first
///   of their group number at least the logarithm of the count of rules up to that size.
///
/// [`Control::done`] counts the column sets examined.
///
/// # Errors
/// If the columns differ in length, an option is out of range, there are over 10¹⁰ rules to try
/// or over five million to keep, or the call is cancelled.
pub fn profile(
    columns: &[Column<'_>],
    options: &Options,
    control: &Control,
) -> Result<Profile, Error> {
    require!(!columns.is_empty(), "the table has no columns");
    require_rows(columns, columns[0].rows())?;
    options.check(columns)?;
    let mut found = levels::search(columns, options, control)?;
    found.rules.sort_unstable_by(|a, b| {
        let [a_rest, b_rest] = [a, b].map(|rule| (rule.columns.len(), &rule.columns, rule.target));
        b.score.total_cmp(&a.score).then(a_rest.cmp(&b_rest))
    });
    // The sort is stable, and keys are found in order of position.
    found.keys.sort_by_key(|key| (key.columns.len(), key.repeats));
    Ok(found)
}

impl Options {
    fn check(&self, columns: &[Column<'_>]) -> Result<(), Error> {
        let Self { max_size, min_score, missing, share: (index, shares), .. } = self;
        require!(*max_size >= 1, "max_size must be at least 1");
        require!((0.0..=1.0).contains(min_score), "min_score must be from 0 to 1, not {min_score}");
        require!(index < shares, "there is no share {index} of {shares}; they count from 0");
        require!(
            missing.is_empty() || missing.len() == columns.len(),
            "missing has {} entries for {} columns; give one for each, or none",
            missing.len(),
            columns.len()
        );
        for (position, (code, column)) in missing.iter().zip(columns).enumerate() {
            require!(
                code.is_none_or(|code| (code as usize) < column.levels()),
                "the missing code of column {position} never occurs in it; give None"
            );
        }
        Ok(())
    }
}
