//! The counts of one set's table against the target, without the labels.

use std::ops::{Add, Mul};

use super::table::Table;
use crate::table::{Code, with_codes};

const ROWS_AT_A_TIME: usize = 1024;

/// Calls `cell` with the class and the rows of each group, for each occupied cell of the set.
pub(super) fn for_each_cell(table: &Table<'_>, set: &[u32], cell: impl FnMut(&[(u32, u64)])) {
    let slots = table.cells(set) * table.target.levels() as f64;
    if slots <= (2 * table.rows()).clamp(1 << 16, 1 << 26) as f64 {
        by_counting(table, set, slots as usize, cell);
    } else {
        by_sorting(table, set, cell);
    }
}

/// Counts by a key of type `K`; the narrower it is, the more rows one instruction takes.
fn counts<K>(table: &Table<'_>, set: &[u32], slots: usize, narrow: impl Fn(usize) -> K) -> Vec<u64>
where
    K: Copy + Add<Output = K> + Mul<Output = K> + Into<u32>,
{
    let mut counts = vec![0_u64; slots];
    for start in (0..table.rows()).step_by(ROWS_AT_A_TIME) {
        let keys = &mut [narrow(0); ROWS_AT_A_TIME][..ROWS_AT_A_TIME.min(table.rows() - start)];
        for column in set.iter().map(|&column| table.columns[column as usize]).chain([table.target])
        {
            let levels = narrow(column.levels());
            with_codes!(column, |codes| (keys.iter_mut().zip(&codes[start..]))
                .for_each(|(key, code)| *key = *key * levels + narrow(code.index())));
        }
        let keys = keys.iter().map(|&key| key.into() as usize);
        match table.weights {
            None => keys.for_each(|key| counts[key] += 1),
            Some(weights) => {
                keys.zip(&weights[start..]).for_each(|(key, weight)| counts[key] += weight)
            }
        }
    }
    counts
}

fn by_counting(table: &Table<'_>, set: &[u32], slots: usize, mut cell: impl FnMut(&[(u32, u64)])) {
    let counts = if slots < 1 << 16 {
        counts(table, set, slots, |value| value as u16)
    } else {
        counts(table, set, slots, |value| value as u32)
    };
    let mut groups = vec![(0, 0); table.target.levels()];
    for by_class in counts.chunks(table.target.levels()) {
        let mut occupied = 0;
        for (class, &rows) in (0..).zip(by_class) {
            groups[occupied] = (class, rows);
            occupied += usize::from(rows > 0);
        }
        if occupied > 0 {
            cell(&groups[..occupied]);
        }
    }
}

fn by_sorting(table: &Table<'_>, set: &[u32], mut cell: impl FnMut(&[(u32, u64)])) {
    let keyed = sorted_keys(table, set);
    let classes = table.target.levels() as u64;
    let mut groups = Vec::new();
    for rows in keyed.chunk_by(|a, b| a.0 / classes == b.0 / classes) {
        groups.clear();
        groups.extend(rows.chunk_by(|a, b| a.0 == b.0).map(|rows| {
            let weight =
                |&(_, row): &(u64, u32)| table.weights.map_or(1, |weights| weights[row as usize]);
            ((rows[0].0 % classes) as u32, rows.iter().map(weight).sum())
        }));
        cell(&groups);
    }
}

/// Each row with a key for its cell and class, the class as the last digit, sorted by that key.
fn sorted_keys(table: &Table<'_>, set: &[u32]) -> Vec<(u64, u32)> {
    let mut keyed: Vec<_> = (0..table.rows() as u32).map(|row| (0_u64, row)).collect();
    let mut range = 1_u64;
    for column in set.iter().map(|&column| table.columns[column as usize]).chain([table.target]) {
        let levels = column.levels() as u64;
        if range.checked_mul(levels).is_none() {
            keyed.sort_unstable_by_key(|&(key, _)| key);
            range = 0;
            for equal in keyed.chunk_by_mut(|a, b| a.0 == b.0) {
                equal.iter_mut().for_each(|(key, _)| *key = range);
                range += 1;
            }
        }
        range *= levels;
        with_codes!(column, |codes| keyed
            .iter_mut()
            .for_each(|(key, row)| *key = *key * levels + codes[*row as usize].index() as u64));
    }
    keyed.sort_unstable_by_key(|&(key, _)| key);
    keyed
}
