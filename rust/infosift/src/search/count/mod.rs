//! Scores all the children of a set: the set with each candidate column added.

mod histogram;
mod lanes;
mod packed;

use std::ops::ControlFlow;

use histogram::Histogram;
use lanes::{Batch, LaneCounter, RoundedTerms, Scan};
pub(crate) use packed::Packed;

use super::partition::Partition;
use super::score::{Gain, Terms};
use super::table::Table;
use crate::simd::lanes::Kernels;

/// The gain and the potential of a set, or upper bounds on them.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Sums {
    pub(crate) gain: Gain,
    pub(crate) potential: Gain,
}

/// What the lane kernels need, shared by all workers.
pub(crate) struct LaneTables<'a> {
    kernels: Kernels,
    packed: &'a Packed,
    rounded: RoundedTerms,
}

impl<'a> LaneTables<'a> {
    /// There are none for weighted rows, or on a processor without the kernels.
    pub(crate) fn new(table: &'a Table<'_>, terms: &Terms<'_>) -> Option<Self> {
        let kernels = Kernels::detect().filter(|_| table.weights.is_none())?;
        Some(Self { kernels, packed: table.packed(), rounded: RoundedTerms::new(terms) })
    }
}

/// Takes a child's column, upper bounds on its sums, and a way to get its exact gain.
pub(crate) trait Visit:
    FnMut(u32, Sums, &mut dyn FnMut() -> Gain) -> ControlFlow<()>
{
}

impl<F: FnMut(u32, Sums, &mut dyn FnMut() -> Gain) -> ControlFlow<()>> Visit for F {}

/// One worker's buffers for counting.
pub(crate) struct Counter<'a> {
    table: &'a Table<'a>,
    terms: &'a Terms<'a>,
    lane_tables: Option<&'a LaneTables<'a>>,
    histogram: Histogram,
    lanes: LaneCounter,
    /// The batch being filled for each window, and the windows whose batch is not empty.
    batches: Vec<Batch>,
    open_windows: Vec<usize>,
}

impl<'a> Counter<'a> {
    pub(crate) fn new(
        table: &'a Table<'a>,
        terms: &'a Terms<'a>,
        lane_tables: Option<&'a LaneTables<'a>>,
    ) -> Self {
        let windows = lane_tables.map_or(0, |tables| tables.packed.windows.len());
        Self {
            table,
            terms,
            lane_tables,
            histogram: Histogram::default(),
            lanes: LaneCounter::default(),
            batches: (0..windows).map(|_| Batch::default()).collect(),
            open_windows: Vec::new(),
        }
    }

    /// Visits each child once, in no particular order, until `visit` breaks off.
    pub(crate) fn children(
        &mut self,
        partition: &Partition,
        candidates: &[u32],
        mut visit: impl Visit,
    ) -> ControlFlow<()> {
        self.open_windows.drain(..).for_each(|window| self.batches[window].clear());
        for &column in candidates {
            let field = self.lane_tables.and_then(|tables| tables.packed.fields[column as usize]);
            let Some(field) = field else {
                let sums = self.histogram.sums(partition, self.table, self.terms, column);
                visit(column, sums, &mut || sums.gain)?;
                continue;
            };
            if self.batches[field.window].members.is_empty() {
                self.open_windows.push(field.window);
            } else if !self.batches[field.window].has_room_for(field) {
                self.visit_batch(partition, field.window, &mut visit)?;
                self.batches[field.window].clear();
            }
            self.batches[field.window].add(column, field);
        }
        (0..self.open_windows.len())
            .try_for_each(|open| self.visit_batch(partition, self.open_windows[open], &mut visit))
    }

    fn visit_batch(
        &mut self,
        partition: &Partition,
        window: usize,
        visit: &mut impl Visit,
    ) -> ControlFlow<()> {
        let Some(LaneTables { kernels, packed, rounded }) = self.lane_tables else {
            return ControlFlow::Continue(());
        };
        let (batch, terms) = (&self.batches[window], self.terms);
        let scan = Scan {
            kernels: *kernels,
            window: &packed.windows[window],
            batch,
            partition,
            terms,
            rounded,
        };
        let sums = self.lanes.sums(scan);
        batch.members.iter().zip(sums).try_for_each(|((column, lanes), sums)| {
            visit(*column, sums, &mut || {
                (self.lanes.exact_gain(scan, lanes.clone())).unwrap_or_else(|| {
                    self.histogram.sums(partition, self.table, terms, *column).gain
                })
            })
        })
    }
}
