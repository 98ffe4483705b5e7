//! Tells the columns that order the rows: sort keys, clocks, and the cycles of an experiment.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use super::constants::{EVEN_STEPS, MOST_KEY_VALUES};
use crate::coding::named::{GAP, NamedColumn, NamedTable};

/// The rows at which the value changes.
pub(super) fn steps(column: &NamedColumn<'_>) -> impl Iterator<Item = usize> {
    (1..column.rows()).filter(|&row| column.key(row) != column.key(row - 1))
}

/// Whether the runs that begin at `starts` could each have been sorted by the column.
pub(super) fn is_sorted_within(column: &NamedColumn<'_>, starts: &[usize]) -> bool {
    let starts = || starts.iter().copied();
    let runs = || [0].into_iter().chain(starts()).zip(starts().chain([column.rows()]));
    let keys = |run: Range<usize>| run.map(|row| column.key(row));
    if column.holds_labels() {
        return runs().all(|(start, end)| {
            let (mut seen, mut last) = (HashSet::new(), None);
            keys(start..end).all(|key| last.replace(key) == Some(key) || seen.insert(key))
        });
    }
    let present = |(start, end)| keys(start..end).filter(|&key| key != GAP);
    runs().all(|run| present(run).is_sorted())
        || runs().all(|run| present(run).is_sorted_by(|a, b| a >= b))
}

pub(super) fn is_clock(column: &NamedColumn<'_>) -> bool {
    let steps = Vec::from_iter(steps(column));
    if column.holds_labels() || steps.len() < MOST_KEY_VALUES {
        return false;
    }
    let values = column.relative_floats();
    let mut sizes = Vec::from_iter(steps.iter().map(|&row| values[row] - values[row - 1]));
    let usual = *sizes.select_nth_unstable_by(steps.len() / 2, f64::total_cmp).1;
    let even = sizes.iter().filter(|&size| (size / usual - 1.0).abs() < 0.1).count();
    column.are_times || even as f64 >= EVEN_STEPS * steps.len() as f64
}

/// The number of rows after which the column repeats itself exactly, if it does so in full.
pub(super) fn period(column: &NamedColumn<'_>) -> Option<usize> {
    let (rows, first_step) = (column.rows(), steps(column).next()?);
    let (before, after) = (column.key(0), column.key(first_step));
    // The first step must come again, which rules out nearly every row at one look.
    let mut last = after;
    let again = (first_step + 1..rows.min(rows / 2 + first_step + 1)).filter(|&row| {
        let key = column.key(row);
        (std::mem::replace(&mut last, key) == before) & (key == after)
    });
    let mut longest_match = 0;
    again.map(|row| row - first_step).find(|&period| {
        // By Fine and Wilf's theorem, a shift that failed rules out all up to the length that matched.
        if period <= longest_match || column.key(period) == column.key(period - 1) {
            return false;
        }
        let matches = |&row: &usize| column.key(row) == column.key(row + period);
        let matched = (0..rows - period).take_while(matches).count();
        longest_match = longest_match.max(matched);
        matched == rows - period
    })
}

/// The columns by which the table could have been sorted, each within the runs of those before.
pub(super) struct SortKeys {
    pub(super) is_key: Vec<bool>,
    /// The rows at which those keys change that together leave few runs.
    pub(super) steps: Vec<usize>,
}

impl SortKeys {
    pub(super) fn of(table: &NamedTable<'_>) -> Self {
        let mut keys = Self { is_key: vec![false; table.columns.len()], steps: Vec::new() };
        loop {
            let starts = keys.steps.clone();
            for (column, is_key) in table.columns.iter().zip(&mut keys.is_key) {
                if !*is_key && is_sorted_within(column, &starts) {
                    let own = steps(column).take(MOST_KEY_VALUES);
                    let both: BTreeSet<_> = own.chain(keys.steps.iter().copied()).collect();
                    *is_key = true;
                    if both.len() < MOST_KEY_VALUES {
                        keys.steps = both.into_iter().collect();
                    }
                }
            }
            if keys.steps == starts {
                return keys;
            }
        }
    }
}
