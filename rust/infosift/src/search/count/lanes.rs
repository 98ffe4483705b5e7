//! Counts a batch of columns in one pass over the rows.
//!
//! Terms of small counts are looked up as bytes, rounded so that the sums are upper bounds. Few
//! sets come near the top list, and only those need their exact gain.

use std::ops::Range;

use super::Sums;
use super::packed::Field;
use crate::search::partition::{Cell, Entry, Partition};
use crate::search::score::{Gain, TermTable, Terms};
use crate::simd::lanes::{
    Counts, Kernels, LANES, Overflow, PackedRow, SMALL, Selector, SmallTerms,
};

/// The running counts of this many rows stay in the second-level cache.
const BLOCK_ROWS: usize = if cfg!(test) { 600 } else { 12_288 };

/// The terms of small counts as multiples of a step: added ones rounded up, subtracted ones down.
pub(crate) struct RoundedTerms {
    /// By kind of class: gain, then potential.
    groups: Vec<[SmallTerms; 2]>,
    group_steps: [Gain; 2],
    cell: [SmallTerms; 1],
    cell_step: Gain,
}

impl RoundedTerms {
    pub(crate) fn new(terms: &Terms<'_>) -> Self {
        let step = |table: &TermTable<'_>| {
            table.small().iter().take(SMALL).max().map_or(0, |most| most / 255) + 1
        };
        let round = |table: &TermTable<'_>, step: Gain, nudge: Gain| {
            std::array::from_fn(|count| {
                table.small().get(count).map_or(0, |term| ((term + nudge) / step) as u8)
            })
        };
        let up = |table, step| round(table, step, step - 1);
        let gain_step = terms.kinds.iter().map(|kind| step(&kind.gain)).fold(1, Gain::max);
        let potential_step =
            terms.kinds.iter().map(|kind| step(&kind.potential)).fold(1, Gain::max);
        let cell_step = step(&terms.cell);
        Self {
            groups: (terms.kinds.iter())
                .map(|kind| [up(&kind.gain, gain_step), up(&kind.potential, potential_step)])
                .collect(),
            group_steps: [gain_step, potential_step],
            cell: [round(&terms.cell, cell_step, 0)],
            cell_step,
        }
    }
}

/// Columns of one window whose values together fill at most all the lanes.
pub(super) struct Batch {
    /// Each column with its lanes.
    pub(super) members: Vec<(u32, Range<usize>)>,
    selector: Selector,
    member_of_lane: [u8; LANES],
    lanes: usize,
}

impl Default for Batch {
    fn default() -> Self {
        Self {
            members: Vec::new(),
            selector: Selector::NOTHING,
            member_of_lane: [0; LANES],
            lanes: 0,
        }
    }
}

impl Batch {
    pub(super) fn has_room_for(&self, field: Field) -> bool {
        self.lanes + usize::from(field.levels) <= LANES
    }

    pub(super) fn add(&mut self, column: u32, field: Field) {
        let lanes = self.lanes..self.lanes + usize::from(field.levels);
        for (lane, code) in lanes.clone().zip(0..) {
            self.selector.byte[lane] = field.byte;
            self.selector.mask[lane] = field.mask;
            self.selector.value[lane] = code << field.shift;
            self.member_of_lane[lane] = self.members.len() as u8;
        }
        self.lanes = lanes.end;
        self.members.push((column, lanes));
    }

    pub(super) fn clear(&mut self) {
        self.members.clear();
        (self.selector, self.lanes) = (Selector::NOTHING, 0);
    }
}

/// What a scan reads.
#[derive(Clone, Copy)]
pub(super) struct Scan<'a> {
    pub(super) kernels: Kernels,
    pub(super) window: &'a [PackedRow],
    pub(super) batch: &'a Batch,
    pub(super) partition: &'a Partition,
    pub(super) terms: &'a Terms<'a>,
    pub(super) rounded: &'a RoundedTerms,
}

/// Upper bounds on the sums of each member of a batch, of which there are at most 16.
pub(super) type BatchSums = [Sums; LANES / 2];

#[derive(Default)]
pub(super) struct LaneCounter {
    running: Vec<Counts>,
    overflows: Vec<Overflow>,
}

impl LaneCounter {
    pub(super) fn sums(&mut self, scan: Scan<'_>) -> BatchSums {
        let most = scan.partition.entries().len().min(BLOCK_ROWS) + 1;
        if self.running.len() < most {
            self.running.resize(most, Counts::default());
            self.overflows.resize(most, Overflow::default());
        }
        let mut sums = BatchSums::default();
        let (mut done, mut rest) = (Cell::default(), scan.partition.cells());
        while let Some(&last) = rest.last() {
            let fits = |cell: &Cell| (cell.end - done.end) as usize <= BLOCK_ROWS;
            let fitting = if fits(&last) { rest.len() } else { rest.partition_point(fits) };
            let block = rest.split_off(..fitting.max(1)).unwrap_or_default();
            match fitting {
                0 => self.add_large_cell(scan, done, block[0], &mut sums),
                _ => self.add_block(scan, done, block, &mut sums),
            }
            done = block[block.len() - 1];
        }
        sums
    }

    /// The exact gain of a member of the batch just scanned, if all its counts are still at hand.
    pub(super) fn exact_gain(&self, scan: Scan<'_>, lanes: Range<usize>) -> Option<Gain> {
        if scan.partition.entries().len() > BLOCK_ROWS {
            return None;
        }
        let sum_to = |end: u32, start: &mut usize, table: &TermTable<'_>| -> Gain {
            let span = &self.running[std::mem::replace(start, end as usize)..=end as usize];
            if span.len() > 256 {
                return wide_counts(span)[lanes.clone()]
                    .iter()
                    .map(|&count| table.at(count.into()))
                    .sum();
            }
            let pairs = span[span.len() - 1].0[lanes.clone()].iter().zip(&span[0].0[lanes.clone()]);
            pairs.map(|(after, before)| table.at(after.wrapping_sub(*before).into())).sum()
        };
        let (mut group_start, mut cell_start) = (0, 0);
        let groups = (scan.partition.groups().iter()).map(|group| {
            sum_to(group.end, &mut group_start, &scan.terms.kinds[group.kind as usize].gain)
        });
        let cells = (scan.partition.cells().iter())
            .map(|cell| sum_to(cell.end, &mut cell_start, &scan.terms.cell));
        Some(groups.sum::<Gain>() - cells.sum::<Gain>())
    }

    fn count(&mut self, scan: Scan<'_>, entries: &[Entry]) -> &[Counts] {
        let running = &mut self.running[..=entries.len()];
        let rows = entries.iter().map(|entry| entry.row);
        scan.kernels.running_counts(scan.window, rows, &scan.batch.selector, running);
        running
    }

    /// Adds whole cells that begin where `done` ends.
    fn add_block(&mut self, scan: Scan<'_>, done: Cell, cells: &[Cell], sums: &mut BatchSums) {
        let (Scan { kernels, batch, terms, rounded, .. }, last) = (scan, cells[cells.len() - 1]);
        self.count(scan, &scan.partition.entries()[done.end as usize..last.end as usize]);
        let (running, overflows) = (&self.running[..], &mut self.overflows[..]);
        let groups = &scan.partition.groups()[done.groups_end as usize..last.groups_end as usize];
        let place = |end: u32| (end - done.end) as usize;

        let spans =
            groups.iter().map(|group| (place(group.end), &rounded.groups[group.kind as usize]));
        let ([gains, potentials], large) = kernels.sum_small(running, spans, overflows);
        for &Overflow { span, lanes } in &overflows[..large] {
            let (group, before) = (groups[span as usize], groups[..span as usize].last());
            let class = &terms.kinds[group.kind as usize];
            let span = &running[before.map_or(0, |group| place(group.end))..=place(group.end)];
            for_each_count(span, lanes, batch, |member, count| {
                sums[member].gain += class.gain.at(count);
                sums[member].potential += class.potential.at(count);
            });
        }

        let spans = cells.iter().map(|cell| (place(cell.end), &rounded.cell));
        let ([charges], large) = kernels.sum_small(running, spans, overflows);
        for &Overflow { span, lanes } in &overflows[..large] {
            let (cell, before) = (cells[span as usize], cells[..span as usize].last());
            let span = &running[before.map_or(0, |cell| place(cell.end))..=place(cell.end)];
            for_each_count(span, lanes, batch, |member, count| {
                sums[member].gain -= terms.cell.at(count)
            });
        }

        for (sums, (_, lanes)) in sums.iter_mut().zip(&batch.members) {
            let steps =
                |by_lane: &[u32; LANES]| Gain::from(by_lane[lanes.clone()].iter().sum::<u32>());
            sums.gain +=
                steps(&gains) * rounded.group_steps[0] - steps(&charges) * rounded.cell_step;
            sums.potential += steps(&potentials) * rounded.group_steps[1];
        }
    }

    /// Adds a cell with more rows than a block, group by group and exactly.
    fn add_large_cell(&mut self, scan: Scan<'_>, done: Cell, cell: Cell, sums: &mut BatchSums) {
        let members = &scan.batch.member_of_lane[..scan.batch.lanes];
        let (mut in_cell, mut start) = ([0; LANES], done.end as usize);
        for group in &scan.partition.groups()[done.groups_end as usize..cell.groups_end as usize] {
            let mut in_group = [0; LANES];
            for entries in scan.partition.entries()[start..group.end as usize].chunks(255) {
                add_to(&mut in_group, wide_counts(self.count(scan, entries)));
            }
            let class = &scan.terms.kinds[group.kind as usize];
            for (&member, count) in members.iter().zip(in_group) {
                sums[usize::from(member)].gain += class.gain.at(count.into());
                sums[usize::from(member)].potential += class.potential.at(count.into());
            }
            add_to(&mut in_cell, in_group);
            start = group.end as usize;
        }
        for (&member, count) in members.iter().zip(in_cell) {
            sums[usize::from(member)].gain -= scan.terms.cell.at(count.into());
        }
    }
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

/// Hands over the member and the count of each lane whose bit is set.
#[inline]
fn for_each_count(
    span: &[Counts],
    mut lanes: u32,
    batch: &Batch,
    mut take: impl FnMut(usize, u64),
) {
    let member = |lane: usize| usize::from(batch.member_of_lane[lane]) % (LANES / 2);
    if span.len() > 256 {
        let counts = wide_counts(span);
        return (0..batch.lanes).for_each(|lane| take(member(lane), counts[lane].into()));
    }
    let (before, after) = (&span[0].0, &span[span.len() - 1].0);
    while lanes != 0 {
        let lane = lanes.trailing_zeros() as usize;
        take(member(lane), after[lane].wrapping_sub(before[lane]).into());
        lanes &= lanes - 1;
    }
}
