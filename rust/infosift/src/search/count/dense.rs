//! Scores children from their full tables of counts, which takes no partition.
//!
//! This suits sets with fewer possible cells than rows. With far fewer, one table counts several
//! columns jointly, and each child's table is a margin of it.

use std::ops::ControlFlow;

use super::{Sums, Visit};
use crate::search::grid::{Count, Grid, Prefix};
use crate::search::score::{Gain, Terms};
use crate::search::table::Table;
use crate::simd::vectorised;
use crate::table::Column;

/// A joint table stays in the first-level cache, and is small beside the rows.
const MOST_JOINT_ENTRIES: usize = 8192;
const ROWS_PER_JOINT_ENTRY: usize = if cfg!(test) { 1 } else { 8 };

pub(super) fn most_joint_entries(rows: usize) -> usize {
    (rows / ROWS_PER_JOINT_ENTRY).min(MOST_JOINT_ENTRIES)
}

#[derive(Default)]
pub(super) struct Dense {
    plain: Buffers<u32>,
    weighted: Buffers<u64>,
}

impl Dense {
    pub(super) fn children(
        &mut self,
        table: &Table<'_>,
        terms: &Terms<'_>,
        parent: &[u32],
        candidates: &[u32],
        visit: &mut impl Visit,
    ) -> ControlFlow<()> {
        match table.weights {
            None => self.plain.children(table, terms, parent, candidates, |_| 1, visit),
            Some(weights) => {
                self.weighted.children(table, terms, parent, candidates, |row| weights[row], visit)
            }
        }
    }
}

#[derive(Default)]
struct Buffers<C> {
    prefix: Prefix,
    grid: Grid<C>,
    margin: Vec<C>,
    in_cell: Vec<C>,
}

impl<C: Count> Buffers<C> {
    fn children(
        &mut self,
        table: &Table<'_>,
        terms: &Terms<'_>,
        parent: &[u32],
        mut candidates: &[u32],
        weight: impl Fn(usize) -> C + Copy,
        visit: &mut impl Visit,
    ) -> ControlFlow<()> {
        let column = |&column: &u32| table.columns[column as usize];
        let mut digits: Vec<_> =
            [table.target].into_iter().chain(parent.iter().map(column)).collect();
        let parent_entries: usize = digits.iter().map(Column::levels).product();
        digits.drain(..self.prefix.set(table.rows(), &digits));
        let parent_digits = digits.len();
        while !candidates.is_empty() {
            let mut entries = parent_entries;
            let fits = |candidate: &&u32| {
                entries *= column(candidate).levels();
                entries <= most_joint_entries(table.rows())
            };
            let joint = candidates.iter().take_while(fits).count().max(1);
            let joint = candidates.split_off(..joint).unwrap_or_default();
            digits.truncate(parent_digits);
            digits.extend(joint.iter().rev().map(column));
            let mut counts = self.grid.count(&self.prefix, &digits, weight);
            for candidate in joint {
                let levels = column(candidate).levels();
                let own = if counts.len() == parent_entries * levels {
                    &*counts
                } else {
                    counts = split_off_margin(counts, parent_entries, levels, &mut self.margin);
                    &self.margin
                };
                let sums = sums(own, terms, &mut self.in_cell);
                visit(*candidate, sums, &mut || sums.gain)?;
            }
        }
        ControlFlow::Continue(())
    }
}

/// Sums a joint table onto the parent and the last digit, and returns it without that digit.
fn split_off_margin<'a, C: Count>(
    counts: &'a mut [C],
    parent_entries: usize,
    levels: usize,
    margin: &mut Vec<C>,
) -> &'a mut [C] {
    margin.clear();
    margin.resize(parent_entries * levels, C::default());
    let (others, mut kept) = (counts.len() / margin.len(), 0);
    for by_level in margin.chunks_exact_mut(levels) {
        for _ in 0..others {
            let mut total = C::default();
            for (sum, &count) in by_level.iter_mut().zip(&counts[kept * levels..]) {
                *sum += count;
                total += count;
            }
            counts[kept] = total;
            kept += 1;
        }
    }
    &mut counts[..kept]
}

/// The sums of a table whose first digit is the class.
fn sums<C: Count>(counts: &[C], terms: &Terms<'_>, in_cell: &mut Vec<C>) -> Sums {
    let cells = counts.len() / terms.kind_of_class.len();
    in_cell.clear();
    in_cell.resize(cells, C::default());
    vectorised(
        #[inline(always)]
        || {
            let mut sums = Sums::default();
            for (in_class, &kind) in counts.chunks_exact(cells).zip(&terms.kind_of_class) {
                in_cell.iter_mut().zip(in_class).for_each(|(total, &count)| *total += count);
                let class = &terms.kinds[kind as usize];
                let [gain, potential] = sum_terms(in_class, &class.by_byte, |count| {
                    [class.gain.at(count), class.potential.at(count)]
                });
                (sums.gain, sums.potential) = (sums.gain + gain, sums.potential + potential);
            }
            sums.gain -= sum_terms(in_cell, &terms.cell_by_byte, |count| [terms.cell.at(count)])[0];
            sums
        },
    )
}

/// Runs of counts that fit in a byte are looked up with no check on each.
#[inline(always)]
fn sum_terms<C: Count, const N: usize>(
    counts: &[C],
    by_byte: &[[Gain; N]; 256],
    terms: impl Fn(u64) -> [Gain; N],
) -> [Gain; N] {
    let add = |sums: [Gain; N], terms: [Gain; N]| std::array::from_fn(|at| sums[at] + terms[at]);
    let any = |sums, counts: &[C]| counts.iter().map(|&count| terms(count.into())).fold(sums, add);
    let (runs, rest) = counts.as_chunks::<16>();
    let mut sums = any([0; N], rest);
    for run in runs {
        sums = if run.iter().fold(C::default(), |bits, &count| bits | count).into() < 256 {
            let terms = run.iter().map(|&count| by_byte[usize::from(count.into() as u8)]);
            add(sums, terms.fold([0; N], add))
        } else {
            any(sums, run)
        };
    }
    sums
}
