//! Counts a batch of columns in one pass over the rows.
//!
//! Terms of small counts are looked up as bytes, rounded so that the sums are upper bounds. Few
//! sets come near the list, and only those need their exact sums.

use std::ops::Range;

use super::batch::Batch;
use super::partition::{Cell, Partition};
use super::rounded::KernelTables;
use crate::score::{Gain, Sums, Terms};
use crate::simd::lanes::{Counts, LANES, Overflow, PackedRow};

/// The running counts of this many rows stay in the second-level cache.
const BLOCK_ROWS: usize = if cfg!(test) { 600 } else { 12_288 };

/// What a scan reads.
#[derive(Clone, Copy)]
pub(super) struct LaneScan<'a> {
    pub(super) tables: &'a KernelTables,
    pub(super) window: &'a [PackedRow],
    pub(super) partner_window: Option<&'a [PackedRow]>,
    pub(super) batch: &'a Batch,
    pub(super) partition: &'a Partition,
    pub(super) terms: &'a Terms<'a>,
}

/// Upper bounds on the sums of each member of a batch, of which there are at most 16.
pub(super) type BatchSums = [Sums; LANES / 2];

#[derive(Default)]
pub(super) struct LaneCounter {
    running: Vec<Counts>,
    overflows: Vec<Overflow>,
}

impl LaneCounter {
    pub(super) fn sums(&mut self, scan: LaneScan<'_>) -> BatchSums {
        let most = scan.partition.rows().len().min(BLOCK_ROWS) + 1;
        if self.running.len() < most {
            self.running.resize(most, Counts::default());
            self.overflows.resize(most, Overflow::default());
        }
        let mut sums = BatchSums::default();
        for (done, cells) in blocks(scan.partition) {
            if fits(done, cells[0]) {
                self.add_block(scan, done, cells, &mut sums);
            } else {
                self.add_large_cell(scan, done, cells[0], &mut sums);
            }
        }
        sums
    }

    /// The exact sums of a member of the batch just scanned.
    pub(super) fn exact_sums(&mut self, scan: LaneScan<'_>, member: usize) -> Sums {
        let (lanes, mut sums) = (&scan.batch.members[member].1, BatchSums::default());
        for (done, cells) in blocks(scan.partition) {
            if !fits(done, cells[0]) {
                self.add_large_cell(scan, done, cells[0], &mut sums);
                continue;
            }
            let last = cells[cells.len() - 1];
            // With one block, its counts are still at hand.
            if scan.partition.rows().len() > BLOCK_ROWS {
                self.count(scan, &scan.partition.rows()[done.end as usize..last.end as usize]);
            }
            let sum_to = |end: u32, start: &mut usize, kind| {
                let end = (end - done.end) as usize;
                let span = &self.running[std::mem::replace(start, end)..=end];
                exact_sum(span, lanes, |count| scan.terms.pair(kind, count))
            };
            let groups =
                &scan.partition.groups()[done.groups_end as usize..last.groups_end as usize];
            let (mut group_start, mut cell_start) = (0, 0);
            sums[member] += groups
                .iter()
                .map(|group| sum_to(group.end, &mut group_start, group.kind as usize))
                .sum();
            sums[member] += cells
                .iter()
                .map(|cell| sum_to(cell.end, &mut cell_start, scan.terms.cell_kind()))
                .sum();
        }
        sums[member]
    }

    fn count(&mut self, scan: LaneScan<'_>, rows: &[u32]) -> &[Counts] {
        let (running, own) =
            (&mut self.running[..=rows.len()], (scan.window, &scan.batch.selector));
        match scan.partner_window {
            None => scan.tables.kernels.running_counts([own], rows, running),
            Some(window) => scan.tables.kernels.running_counts(
                [own, (window, &scan.batch.partner_selector)],
                rows,
                running,
            ),
        }
        running
    }

    /// Adds whole cells that begin where `done` ends.
    fn add_block(&mut self, scan: LaneScan<'_>, done: Cell, cells: &[Cell], sums: &mut BatchSums) {
        let (LaneScan { tables, batch, terms, .. }, last) = (scan, cells[cells.len() - 1]);
        self.count(scan, &scan.partition.rows()[done.end as usize..last.end as usize]);
        let (running, overflows) = (&self.running[..], &mut self.overflows[..]);
        let groups = &scan.partition.groups()[done.groups_end as usize..last.groups_end as usize];
        // By lane, as the lanes of one member would wait for each other's stores.
        let mut exact = [Sums::default(); LANES];
        let place = |end: u32| (end - done.end) as usize;

        let spans =
            groups.iter().map(|group| (place(group.end), &tables.groups[group.kind as usize]));
        let ([gains, potentials], large) = tables.kernels.sum_small(running, spans, overflows);
        for &Overflow { span, lanes } in &overflows[..large] {
            let (group, before) = (groups[span as usize], groups[..span as usize].last());
            let span = &running[before.map_or(0, |group| place(group.end))..=place(group.end)];
            for_each_count(span, lanes, batch.lanes, |lane, count| {
                exact[lane] += terms.pair(group.kind as usize, count);
            });
        }

        let spans = cells.iter().map(|cell| (place(cell.end), &tables.cell));
        let ([charges], large) = tables.kernels.sum_small(running, spans, overflows);
        for &Overflow { span, lanes } in &overflows[..large] {
            let (cell, before) = (cells[span as usize], cells[..span as usize].last());
            let span = &running[before.map_or(0, |cell| place(cell.end))..=place(cell.end)];
            for_each_count(span, lanes, batch.lanes, |lane, count| {
                exact[lane].gain -= terms.cell.at(count)
            });
        }

        for (sums, (_, lanes)) in sums.iter_mut().zip(&batch.members) {
            let steps =
                |by_lane: &[u32; LANES]| Gain::from(by_lane[lanes.clone()].iter().sum::<u32>());
            sums.gain += steps(&gains) * tables.group_steps[0] - steps(&charges) * tables.cell_step;
            sums.potential += steps(&potentials) * tables.group_steps[1];
            *sums += exact[lanes.clone()].iter().copied().sum();
        }
    }

    /// Adds a cell with more rows than a block, group by group and exactly.
    fn add_large_cell(&mut self, scan: LaneScan<'_>, done: Cell, cell: Cell, sums: &mut BatchSums) {
        let members = &scan.batch.member_of_lane[..scan.batch.lanes];
        let (mut in_cell, mut start) = ([0; LANES], done.end as usize);
        for group in &scan.partition.groups()[done.groups_end as usize..cell.groups_end as usize] {
            let mut in_group = [0; LANES];
            for rows in scan.partition.rows()[start..group.end as usize].chunks(255) {
                add_to(&mut in_group, wide_counts(self.count(scan, rows)));
            }
            for (&member, count) in members.iter().zip(in_group) {
                sums[usize::from(member)] += scan.terms.pair(group.kind as usize, count.into());
            }
            add_to(&mut in_cell, in_group);
            start = group.end as usize;
        }
        for (&member, count) in members.iter().zip(in_cell) {
            sums[usize::from(member)].gain -= scan.terms.cell.at(count.into());
        }
    }
}

fn fits(done: Cell, up_to: Cell) -> bool {
    (up_to.end - done.end) as usize <= BLOCK_ROWS
}

/// Runs of cells that fit in a block, and single cells that do not, each with the cell before it.
fn blocks(partition: &Partition) -> impl Iterator<Item = (Cell, &[Cell])> {
    let (mut done, mut rest) = (Cell::default(), partition.cells());
    std::iter::from_fn(move || {
        let all_fit = fits(done, *rest.last()?);
        let fitting =
            if all_fit { rest.len() } else { rest.partition_point(|&cell| fits(done, cell)) };
        let cells = rest.split_off(..fitting.max(1))?;
        Some((std::mem::replace(&mut done, *cells.last()?), cells))
    })
}

#[inline]
fn exact_sum(span: &[Counts], lanes: &Range<usize>, terms: impl Fn(u64) -> Sums) -> Sums {
    if span.len() > 256 {
        return wide_counts(span)[lanes.clone()].iter().map(|&count| terms(count.into())).sum();
    }
    let counts = narrow_counts(span);
    counts[lanes.clone()].iter().map(|&count| terms(count.into())).sum()
}

fn add_to(totals: &mut [u32; LANES], counts: [u32; LANES]) {
    totals.iter_mut().zip(counts).for_each(|(total, count)| *total += count);
}

/// The counts between the first and last of some running counts, in steps too short to wrap.
fn wide_counts(span: &[Counts]) -> [u32; LANES] {
    let mut totals = [0; LANES];
    for start in (0..span.len() - 1).step_by(255) {
        let (before, after) = (span[start].0, span[(start + 255).min(span.len() - 1)].0);
        add_to(
            &mut totals,
            std::array::from_fn(|lane| after[lane].wrapping_sub(before[lane]).into()),
        );
    }
    totals
}

/// Hands over the count of each lane whose bit is set, among the first `used`.
#[inline]
fn for_each_count(span: &[Counts], mut lanes: u32, used: usize, mut take: impl FnMut(usize, u64)) {
    if span.len() > 256 {
        let counts = wide_counts(span).into_iter().take(used);
        return counts.enumerate().for_each(|(lane, count)| take(lane, count.into()));
    }
    let counts = narrow_counts(span);
    while lanes != 0 {
        let lane = lanes.trailing_zeros() as usize;
        take(lane, counts[lane].into());
        lanes &= lanes - 1;
    }
}

/// The counts between the first and last of at most 256 running counts.
#[inline]
fn narrow_counts(span: &[Counts]) -> [u8; LANES] {
    let (before, after) = (span[0].0, span[span.len() - 1].0);
    std::array::from_fn(|lane| after[lane].wrapping_sub(before[lane]))
}
