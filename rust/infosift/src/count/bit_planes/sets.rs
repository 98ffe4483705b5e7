//! What a scan by bit planes is asked to count.

use crate::count::keys::Keys;

/// The sets to count.
#[derive(Clone, Copy)]
pub(crate) struct Scan<'a> {
    pub(crate) parent: &'a Keys,
    /// All of them have planes.
    pub(crate) columns: &'a [u32],
    /// Rising positions among the columns. Each is added to the parent together with each later
    /// column. Without leads, each column is added alone.
    pub(crate) leads: &'a [usize],
    /// For each lead, the most values of a column that is worth adding to it. Empty for no limit.
    pub(crate) most_levels: &'a [usize],
    /// Without this, the bounds on the potentials mean nothing.
    pub(crate) with_potentials: bool,
}

impl<'a> Scan<'a> {
    /// Of the parent with each column added alone.
    pub(crate) fn of_children(parent: &'a Keys, columns: &'a [u32]) -> Self {
        Self { parent, columns, leads: &[], most_levels: &[], with_potentials: true }
    }
}
