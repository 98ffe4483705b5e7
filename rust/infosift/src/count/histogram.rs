//! Counts one column within every cell. This works for any column on any processor.

use super::partition::Partition;
use crate::score::{Sums, Terms};
use crate::table::{Code, Table, with_codes};

/// Counts by code, for the current group and the current cell. All zero between uses.
#[derive(Default)]
pub(super) struct Histogram {
    in_group: Vec<u64>,
    in_cell: Vec<u64>,
}

impl Histogram {
    /// The exact sums of `partition` split by `column`.
    pub(super) fn sums(
        &mut self,
        partition: &Partition,
        table: &Table<'_>,
        terms: &Terms<'_>,
        column: u32,
    ) -> Sums {
        let column = table.columns[column as usize];
        let levels = column.levels();
        if self.in_group.len() < levels {
            self.in_group.resize(levels, 0);
            self.in_cell.resize(levels, 0);
        }
        with_codes!(column, |codes| match table.weights {
            None => self.scan(partition, terms, codes, levels, |_| 1),
            Some(weights) => self.scan(partition, terms, codes, levels, |row| weights[row]),
        })
    }

    fn scan<C: Code>(
        &mut self,
        partition: &Partition,
        terms: &Terms<'_>,
        codes: &[C],
        levels: usize,
        weight: impl Fn(usize) -> u64,
    ) -> Sums {
        let (in_group, in_cell) = (&mut self.in_group[..levels], &mut self.in_cell[..levels]);
        let (all_rows, groups) = (partition.rows(), partition.groups());
        let mut sums = Sums::default();
        let (mut start, mut first_group) = (0, 0);
        for cell in partition.cells() {
            let cell_rows = &all_rows[start..cell.end as usize];
            for group in &groups[first_group..cell.groups_end as usize] {
                let rows = &all_rows[start..group.end as usize];
                for &row in rows {
                    in_group[codes[row as usize].index()] += weight(row as usize);
                }
                drain(in_group, rows, codes, |code, count| {
                    in_cell[code] += count;
                    sums += terms.pair(group.kind as usize, count);
                });
                start = group.end as usize;
            }
            drain(in_cell, cell_rows, codes, |_, count| sums.gain -= terms.cell.at(count));
            first_group = cell.groups_end as usize;
        }
        sums
    }
}

/// Hands over and clears every count, by way of the levels or the rows, whichever are fewer.
/// Zero counts are handed over too, as their terms are zero and a test would cost more.
#[inline]
fn drain<C: Code>(counts: &mut [u64], rows: &[u32], codes: &[C], mut take: impl FnMut(usize, u64)) {
    if counts.len() <= rows.len() {
        for (code, count) in counts.iter_mut().enumerate() {
            take(code, std::mem::take(count));
        }
    } else {
        for &row in rows {
            let code = codes[row as usize].index();
            take(code, std::mem::take(&mut counts[code]));
        }
    }
}
