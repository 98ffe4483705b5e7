//! The profile of columns that are coded already.

use super::lattice::search;
use super::options::{Options, Profile};
use crate::base::{Control, Error, Run, require};
use crate::table::{Column, require_rows};

/// Finds the minimal approximate dependencies among `columns`, and their keys and constants.
///
/// A rule is listed if all of these hold:
/// - It scores at least [`Options::min_score`].
/// - No rule with some of its columns and the same target is listed.
/// - Each column earns its place: 1 − score is at most half that of every non-empty subset. For
///   [`Measure::G3`](super::Measure::G3), which does not correct for chance, the empty set
///   counts too.
/// - Its columns contain no [`Key`](super::Key), and its target is not one.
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
    search(columns, options, Run::new(control, options.time_limit), "finding rules")
}
