//! Scores children from their full tables of counts, which takes no partition.
//!
//! With far fewer entries than rows, one table counts several columns jointly, and each child's
//! table is a margin of it. With more, summing the terms is the larger cost, so they are rounded as
//! for the lanes.

use std::ops::ControlFlow;

use super::grid::{Count, Grid};
use super::keys::Keys;
use super::rounded::{KernelTables, Visit};
use crate::score::{Sums, Terms};
use crate::simd::lanes::{LANES, SMALL};
use crate::simd::planes::{Large, Planes};
use crate::simd::vectorised;
use crate::table::Table;

/// A joint table stays in the first-level cache, and is small beside the rows.
const MOST_JOINT_ENTRIES: usize = 8192;
const ROWS_PER_JOINT_ENTRY: usize = 8;
/// The kernel takes counts as signed 16-bit numbers.
const MOST_SHORT_ROWS: u64 = if cfg!(test) { 2000 } else { i16::MAX as u64 };

/// Whether every cell of a set with this column has a short count.
pub(super) fn is_short(table: &Table<'_>, column: u32) -> bool {
    table.weight <= MOST_SHORT_ROWS
        || table.weights.is_none() && table.commonest_rows(column) as u64 <= MOST_SHORT_ROWS
}

pub(super) fn most_joint_entries(rows: usize) -> usize {
    (rows / ROWS_PER_JOINT_ENTRY).min(MOST_JOINT_ENTRIES)
}

/// What the children of one set share.
#[derive(Clone, Copy)]
pub(super) struct Parent<'a> {
    pub(super) table: &'a Table<'a>,
    pub(super) terms: &'a Terms<'a>,
    pub(super) keys: &'a Keys,
}

#[derive(Default)]
pub(super) struct Dense {
    short: Buffers<u16>,
    plain: Buffers<u32>,
    weighted: Buffers<u64>,
    large: Vec<Large>,
}

#[derive(Default)]
struct Buffers<C> {
    grid: Grid<C>,
    margin: Vec<C>,
    in_cell: Vec<C>,
}

impl Dense {
    pub(super) fn children(
        &mut self,
        parent: Parent<'_>,
        kernel_tables: Option<&KernelTables>,
        mut candidates: &[u32],
        visit: &mut impl Visit,
    ) -> ControlFlow<()> {
        let table = parent.table;
        while !candidates.is_empty() {
            let mut entries = parent.keys.entries().unwrap_or(0);
            let fits = |&&column: &&u32| {
                entries *= table.columns[column as usize].levels();
                entries <= most_joint_entries(table.rows())
            };
            let fitting = candidates.iter().take_while(fits).count();
            let joint = candidates.split_off(..fitting.max(1)).unwrap_or_default();
            match (table.weights, kernel_tables) {
                (_, Some(tables)) if fitting == 0 && is_short(table, joint[0]) => {
                    self.rounded(parent, tables, joint[0], visit)
                }
                (Some(weights), _) => self.weighted.exact(parent, joint, |row| weights[row], visit),
                _ => self.plain.exact(parent, joint, |_| 1, visit),
            }?;
        }
        ControlFlow::Continue(())
    }

    fn rounded(
        &mut self,
        Parent { table, terms, keys }: Parent<'_>,
        tables: &KernelTables,
        column: u32,
        visit: &mut impl Visit,
    ) -> ControlFlow<()> {
        let Buffers { grid, in_cell, .. } = &mut self.short;
        let digits = [table.columns[column as usize]].into_iter();
        let entries = match table.weights {
            None => grid.count(keys, digits, |_| 1).len(),
            Some(weights) => grid.count(keys, digits, |row| weights[row] as u16).len(),
        };
        let planes = Planes {
            counts: grid.with_slack(),
            cells: entries / terms.kind_of_class.len(),
            kind_of_class: &terms.kind_of_class,
            group_terms: &tables.groups,
            cell_terms: &tables.cell[0],
        };
        // Each row is in one group and one cell.
        self.large.resize(2 * table.weight as usize / SMALL + LANES, Large::default());
        let ([gains, potentials, charges], found) =
            tables.kernels.sum_planes(&planes, &mut self.large);
        let small = Sums {
            gain: gains * tables.group_steps[0] - charges * tables.cell_step,
            potential: potentials * tables.group_steps[1],
        };
        let large = self.large[..found].iter().map(|l| terms.pair(l.kind.into(), l.count.into()));
        let mut exact = || exact_sums(&planes.counts[..entries], terms, in_cell);
        visit(column, small + large.sum(), &mut exact)
    }
}

impl<C: Count> Buffers<C> {
    fn exact(
        &mut self,
        Parent { table, terms, keys }: Parent<'_>,
        joint: &[u32],
        weight: impl Fn(usize) -> C,
        visit: &mut impl Visit,
    ) -> ControlFlow<()> {
        let digit = |&column: &u32| table.columns[column as usize];
        let parent_entries = keys.entries().unwrap_or(0);
        let mut counts = self.grid.count(keys, joint.iter().rev().map(digit), weight);
        for column in joint {
            let levels = digit(column).levels();
            let own = if counts.len() == parent_entries * levels {
                &*counts
            } else {
                counts = split_off_margin(counts, parent_entries, levels, &mut self.margin);
                &self.margin
            };
            let sums = exact_sums(own, terms, &mut self.in_cell);
            visit(*column, sums, &mut || sums)?;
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
fn exact_sums<C: Count>(counts: &[C], terms: &Terms<'_>, in_cell: &mut Vec<C>) -> Sums {
    let cells = counts.len() / terms.kind_of_class.len();
    in_cell.clear();
    in_cell.resize(cells, C::default());
    vectorised(
        #[inline(always)]
        || {
            let mut sums = Sums::default();
            for (in_class, &kind) in counts.chunks_exact(cells).zip(&terms.kind_of_class) {
                in_cell.iter_mut().zip(in_class).for_each(|(total, &count)| *total += count);
                sums += sum_terms(in_class, terms, kind as usize);
            }
            sums + sum_terms(in_cell, terms, terms.cell_kind())
        },
    )
}

/// Runs of counts that fit in a byte are looked up with no check on each.
#[inline(always)]
fn sum_terms<C: Count>(counts: &[C], terms: &Terms<'_>, kind: usize) -> Sums {
    let any = |counts: &[C]| counts.iter().map(|&count| terms.pair(kind, count.into())).sum();
    let Some(by_byte) = terms.pairs_by_byte(kind) else { return any(counts) };
    let (runs, rest) = counts.as_chunks::<16>();
    let mut sums: Sums = any(rest);
    for run in runs {
        sums += if run.iter().fold(C::default(), |bits, &count| bits | count).into() < 256 {
            let add = |sums, &count: &C| sums + by_byte[usize::from(count.into() as u8)];
            run.iter().fold(Sums::default(), add)
        } else {
            any(run)
        };
    }
    sums
}
