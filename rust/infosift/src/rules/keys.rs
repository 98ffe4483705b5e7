//! Columns that name their rows: a running number out of sequence, and a key that was copied.

use super::constants::{
    COPIED_KEY, DISTINCT_KEYS, HEAD_ROWS, LIKE_COPIES, LONE_PER_PAIR, LONGEST_BREAK, MOST_COPIES,
    MOST_RESTARTS, OUT_OF_SEQUENCE,
};
use super::findings::{Cause, Finding, Repair};
use super::table::{MISSING, WorkingColumn};

pub(super) fn wrong_keys(table: &[WorkingColumn<'_>]) -> Vec<Finding> {
    let breaks = Vec::from_iter(table.iter().map(out_of_sequence));
    let is_copy = |one: &&Finding| table[one.column].count(table[one.column].given[one.row]) > 1;
    let copied = breaks.iter().flatten().flatten().filter(is_copy).count();
    let columns = breaks.into_iter().zip(table);
    columns.flat_map(|(breaks, column)| breaks.unwrap_or_else(|| copies(column, copied))).collect()
}

/// The rows between two that are as many apart as their numbers are, if no other row has the number
/// that they lack. `None` if there are none, or the column does not count up by one.
fn out_of_sequence(column: &WorkingColumn<'_>) -> Option<Vec<Finding>> {
    let (position, amounts) = (column.position, column.amounts.as_ref()?);
    let (rows, value) = (column.codes.len(), |row: usize| amounts.of_code(column.given[row]));
    let counts_on = |from: usize, to: usize| value(to) - value(from) == (to - from) as f64;
    let head = 1..rows.min(HEAD_ROWS);
    let steps = head.clone().filter(|&row| counts_on(row - 1, row) && value(row).fract() == 0.0);
    if 2 * column.levels() < rows || 3 * steps.count() < head.len() {
        return None;
    }
    let (mut row, mut restarts, mut broken) = (0, 0.0, Vec::new());
    while row + 1 < rows {
        let next = (row + 1..rows.min(row + LONGEST_BREAK)).find(|&next| counts_on(row, next));
        // A number that keeps the order may be a tied rank, as in 1, 2, 2, 4.
        let between = row + 1..next.unwrap_or(0);
        let is_broken =
            between.clone().any(|at| value(at) < value(at - 1) || value(at) > value(at + 1));
        let between = between.filter(|&at| is_broken && !value(at).is_nan());
        broken.extend(between.map(|at| (at, value(row) + (at - row) as f64)));
        (row, restarts) = (next.unwrap_or(row + 1), restarts + f64::from(next.is_none()));
    }
    let is_one_sequence = restarts <= 2.0 + MOST_RESTARTS * rows as f64;
    let held = is_one_sequence.then_some(&amounts.distribution.values)?;
    broken.retain(|(_, lacking)| held.binary_search_by(|one| one.total_cmp(lacking)).is_err());
    let finding = |(row, lacking): (usize, f64)| {
        let repair = (!amounts.are_times && amounts.origin == 0.0)
            .then(|| Repair::Text(lacking.to_string()));
        Finding::new((row, position), OUT_OF_SEQUENCE, repair, Cause::Sequence)
    };
    (!broken.is_empty()).then(|| broken.into_iter().map(finding).collect())
}

/// The later rows of each value that repeats, where nearly all others are distinct. Chance makes far
/// more pairs than larger heaps, so heaps must outnumber them, unless about as many running numbers
/// were `copied`.
fn copies(column: &WorkingColumn<'_>, copied: usize) -> Vec<Finding> {
    let (position, amounts) = (column.position, column.amounts.as_ref());
    let values = |rows: u32| column.counts.iter().filter(|&&own| own.min(3) == rows).count();
    let (lone, pairs, heaps) = (values(1), values(2), values(3));
    let is_heaped =
        heaps >= 2 * pairs.max(1) && lone as f64 >= DISTINCT_KEYS * column.present as f64;
    let is_key = 2 * lone >= column.present && lone >= LONE_PER_PAIR * pairs.max(1);
    let repeats = column.present - lone - pairs - heaps;
    let is_alike = copied >= LIKE_COPIES && repeats <= LIKE_COPIES * copied;
    if !(is_heaped || is_alike && is_key) {
        return Vec::new();
    }
    let has_fractions = amounts.is_some_and(|own| own.values.iter().any(|v| v.fract().abs() > 0.0));
    let later = column.codes.iter().enumerate().filter(|&(_, &code)| code != MISSING);
    let later = later.filter_map(|(row, &code)| {
        // A zero means "none", and neither a mark nor a default is a key. Fractions heap on whole
        // numbers, such as a cap.
        let is_plain = |value: f64| value.abs() > 0.0 && !(has_fractions && value.fract() == 0.0);
        let is_key = amounts.is_none_or(|own| is_plain(own.of_code(code)))
            && !column.is_malformed(code)
            && column.share(code) <= MOST_COPIES;
        let first = column.row_of(code);
        let cause = Cause::Copy { first };
        (is_key && row > first as usize)
            .then(|| Finding::new((row, position), COPIED_KEY, None, cause))
    });
    later.collect()
}
