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

mod cover;
mod gaps;
mod lattice;
mod measure;
mod options;
mod partition;
mod target;
#[cfg(test)]
mod tests;

#[doc(hidden)]
pub use cover::{Cover, minimal_cover};
pub use measure::Measure;
pub use options::{Key, Options, Profile, Rule};

use crate::base::{Control, Error, require};
use crate::table::{Column, require_rows};

/// Finds the minimal approximate dependencies among `columns`, and their keys and constants.
///
/// A rule is listed if all of these hold:
/// - It scores at least [`Options::min_score`].
/// - No rule with some of its columns and the same target is listed.
/// - Each column earns its place: 1 − score is at most half that of every non-empty subset. For
///   [`Measure::G3`], which does not correct for chance, the empty set counts too.
/// - Its columns contain no [`Key`], and its target is not one.
/// - It could have failed: were the target shuffled, the rows expected to disagree with the first
///   of their cell number at least the logarithm of the count of rules up to that size.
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
    let mut found = lattice::search(columns, options, control)?;
    found.rules.sort_unstable_by(|a, b| {
        let [a_rest, b_rest] = [a, b].map(|rule| (rule.columns.len(), &rule.columns, rule.target));
        b.score.total_cmp(&a.score).then(a_rest.cmp(&b_rest))
    });
    // The sort is stable, and keys are found in order of position.
    found.keys.sort_by_key(|key| (key.columns.len(), key.repeats));
    Ok(found)
}
