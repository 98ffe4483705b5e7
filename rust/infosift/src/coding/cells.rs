//! Groups the rows that agree on some columns. Hot loops have their own ways, in `count`.

use super::categories::{by_table, categories, is_short, of_keys};
use super::codes::Coding;
use super::named::NamedColumn;
use super::values::rows_present;
use crate::table::{Code, Column, with_codes};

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
    let mut columns = columns.into_iter().peekable();
    let rows = columns.peek()?.rows();
    // Digits are numbered anew while a table can still do that.
    let (keys, span) =
        cell_keys(rows, columns, |span, next| is_short(span, rows) && !is_short(next, rows));
    Some(numbered(&keys, span))
}

/// Keys whose digits are the columns' codes, and their span. The digits so far become one where the
/// next span would overflow, or where `renumbers` says so of the span and the next.
pub(crate) fn cell_keys<'a>(
    rows: usize,
    columns: impl Iterator<Item = Column<'a>>,
    renumbers: impl Fn(u64, u64) -> bool,
) -> (Vec<u64>, u64) {
    let (mut keys, mut span) = (vec![0; rows], 1_u64);
    for column in columns {
        let levels = column.levels() as u64;
        if span.checked_mul(levels).is_none_or(|next| renumbers(span, next)) {
            let so_far = numbered(&keys, span);
            keys.fill(0);
            append_digit(&mut keys, so_far.column());
            span = so_far.levels as u64;
        }
        append_digit(&mut keys, column);
        span *= levels;
    }
    (keys, span)
}

fn numbered(keys: &[u64], span: u64) -> Coding {
    match is_short(span, keys.len()) {
        true => by_table(keys.iter().copied(), span),
        false => of_keys(keys.iter().copied(), usize::MAX).expect("no limit was set on the levels"),
    }
}

fn append_digit(keys: &mut [u64], column: Column<'_>) {
    let levels = column.levels() as u64;
    with_codes!(column, |codes| for (key, code) in keys.iter_mut().zip(codes) {
        *key = *key * levels + code.index() as u64;
    });
}

/// The number of combinations that occur.
pub(crate) fn distinct_count<'a>(columns: impl IntoIterator<Item = Column<'a>>) -> usize {
    cells(columns).map_or(1, |cells| cells.levels)
}

impl Coding {
    /// Dense again, after rows were taken among which some codes do not occur.
    pub(crate) fn without_unused_codes(&self) -> Self {
        cells([self.column()]).expect("there is a column")
    }
}
