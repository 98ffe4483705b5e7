//! Groups the rows that agree on some columns. Hot loops have their own ways, in `count`.

use super::categories::{categories, joint};
use super::codes::Coding;
use super::named::NamedColumn;
use super::values::rows_present;
use crate::table::Column;

/// A code for each of the column's distinct values, and the last for missing ones.
pub(crate) fn exact_coding(column: &NamedColumn<'_>) -> Coding {
    let missing = column.missing();
    let present = missing.as_deref().map(|missing| column.values.take(&rows_present(missing)));
    let coding = categories(present.as_ref().unwrap_or(&column.values), usize::MAX);
    coding.expect("no limit was set on the levels").spread(missing.as_deref())
}

/// A code for each combination that occurs, in the order of the columns' codes. `None` without
/// a column.
pub(crate) fn cells<'a>(columns: impl IntoIterator<Item = Column<'a>>) -> Option<Coding> {
    let mut columns = columns.into_iter();
    let first = Coding::of(columns.next()?);
    Some(columns.fold(first, |all, next| joint(all.column(), next)))
}

/// The number of combinations that occur.
pub(crate) fn distinct_count<'a>(columns: impl IntoIterator<Item = Column<'a>>) -> usize {
    cells(columns).map_or(1, |cells| cells.levels)
}

impl Coding {
    /// Dense again, after rows were taken among which some codes do not occur.
    pub(crate) fn without_unused_codes(&self) -> Self {
        joint(self.column(), self.column())
    }
}
