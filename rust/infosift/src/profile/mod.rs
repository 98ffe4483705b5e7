//! The minimal approximate dependencies of every column of a table.
//!
//! ```
//! use infosift::profile::{Options, profile_table};
//! use infosift::{Control, NamedColumn, NamedTable};
//!
//! let id = Vec::from_iter(0..40);
//! let zip = Vec::from_iter(id.iter().map(|id| 3000 + id % 4));
//! let city = ["Bern", "Bern", "Thun", "Biel"].repeat(10);
//! let table = NamedTable::new(vec![
//!     NamedColumn::numbers("zip", &zip),
//!     NamedColumn::categories("city", city.into_iter().map(Some)),
//!     NamedColumn::numbers("id", &id),
//! ])?;
//!
//! let found = profile_table(&table, &Options::default(), &Control::default())?.profile;
//! let best = &found.rules[0];
//! assert_eq!((&best.columns[..], best.target, best.score), (&[0][..], 1, 1.0));
//! assert_eq!(found.keys[0].columns, [2]);
//! # Ok::<(), infosift::Error>(())
//! ```

mod constants;
mod cover;
mod gaps;
mod lattice;
mod measure;
mod named;
mod options;
mod partition;
mod sieve;
mod target;
#[cfg(test)]
mod tests;
mod tiles;

pub use cover::Cover;
pub use measure::Measure;
pub use named::{TableProfile, profile_table};
pub use options::{Key, Options, Profile, Rule};

use crate::base::{Control, Doubt, Error, Run, require};
use crate::table::{Column, require_rows};
pub(crate) use lattice::search;

const STAGE: &str = "finding rules";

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
    let run = Run::new(control, options.time_limit);
    let (mut found, stopped_at) = search(columns, options, run, STAGE)?;
    let proven_size = stopped_at.map(|size| Some(size - 1).filter(|&size| size > 0));
    found.doubts.extend(proven_size.map(|size| Doubt::time_limit(options.time_limit, STAGE, size)));
    Ok(found)
}
