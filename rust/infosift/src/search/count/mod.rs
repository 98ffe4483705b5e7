//! Scores all the children of a set: the set with each candidate column added.

mod batch;
mod dense;
mod histogram;
mod lanes;
mod packed;
mod plan;
mod rounded;

use std::ops::ControlFlow;

use batch::Batch;
use dense::{Dense, Family};
use histogram::Histogram;
use lanes::{LaneCounter, Scan};
use packed::Field;
pub(crate) use packed::Packed;
pub(crate) use plan::{Plan, can_lead};
use rounded::RoundedTerms;

use super::keys::Keys;
use super::partition::Partition;
use super::path::Path;
use super::score::{Sums, Terms};
use super::table::Table;
use crate::simd::Kernels;

/// What the vector kernels need, shared by all workers.
pub(crate) struct KernelTables {
    kernels: Kernels,
    rounded: RoundedTerms,
}

impl KernelTables {
    /// There are none on a processor without the kernels.
    pub(crate) fn new(terms: &Terms<'_>) -> Option<Self> {
        Some(Self { kernels: Kernels::detect()?, rounded: RoundedTerms::new(terms) })
    }
}

/// Takes a child's column, upper bounds on its sums, and a way to get them exactly.
pub(crate) trait Visit:
    FnMut(u32, Sums, &mut dyn FnMut() -> Sums) -> ControlFlow<()>
{
}

impl<F: FnMut(u32, Sums, &mut dyn FnMut() -> Sums) -> ControlFlow<()>> Visit for F {}

/// One worker's buffers for counting.
pub(crate) struct Counter<'a> {
    table: &'a Table<'a>,
    terms: &'a Terms<'a>,
    kernel_tables: Option<&'a KernelTables>,
    dense: Dense,
    /// There if the lanes can be used, which weights rule out.
    packed: Option<&'a Packed>,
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
        kernel_tables: Option<&'a KernelTables>,
    ) -> Self {
        let packed = (kernel_tables.is_some() && table.weights.is_none()).then_some(&table.packed);
        let windows = packed.map_or(0, Packed::window_count);
        Self {
            table,
            terms,
            kernel_tables,
            dense: Dense::default(),
            packed,
            histogram: Histogram::default(),
            lanes: LaneCounter::default(),
            batches: (0..windows).map(|_| Batch::default()).collect(),
            open_windows: Vec::new(),
        }
    }

    fn field(&self, column: u32) -> Option<Field> {
        self.packed?.fields[column as usize]
    }

    /// Chooses how to count the path's children, and refines as far as that needs.
    pub(crate) fn prepare(&self, plan: &mut Plan, path: &mut Path<'_>, candidates: &[u32]) {
        let packed = self.packed;
        path.make_keys();
        let is_rounded = self.kernel_tables.is_some() && dense::is_short(self.table);
        plan.choose(self.table, packed, is_rounded, path.keys(), candidates);
        if plan.compact {
            path.compact_keys();
        }
        if !plan.by_partition.is_empty() {
            let leads = (packed.zip(path.unsettled().last()))
                .is_some_and(|(packed, &lead)| can_lead(packed, lead, &plan.by_partition));
            path.settle_but(leads.into());
        }
    }

    /// Visits each planned child once and in no particular order, until `visit` breaks off.
    pub(crate) fn children(
        &mut self,
        plan: &Plan,
        path: &Path<'_>,
        mut visit: impl Visit,
    ) -> ControlFlow<()> {
        if !plan.by_grid.is_empty() {
            self.grid_children(path.keys(), &plan.by_grid, &mut visit)?;
        }
        if !plan.by_partition.is_empty() {
            let lead = path.unsettled().last().copied();
            self.partition_children(path.partition(), lead, &plan.by_partition, visit)?;
        }
        ControlFlow::Continue(())
    }

    pub(crate) fn grid_children(
        &mut self,
        keys: &Keys,
        candidates: &[u32],
        visit: &mut impl Visit,
    ) -> ControlFlow<()> {
        let Self { table, terms, kernel_tables, .. } = *self;
        self.dense.children(Family { table, terms, keys }, kernel_tables, candidates, visit)
    }

    /// The children of `partition`, or of its refinement by a column that [can lead](can_lead).
    pub(crate) fn partition_children(
        &mut self,
        partition: &Partition,
        lead: Option<u32>,
        candidates: &[u32],
        mut visit: impl Visit,
    ) -> ControlFlow<()> {
        self.open_windows.drain(..).for_each(|window| self.batches[window].clear());
        let lead = lead.and_then(|column| self.field(column));
        for &column in candidates {
            let Some(field) = self.field(column) else {
                let sums = self.histogram.sums(partition, self.table, self.terms, column);
                visit(column, sums, &mut || sums)?;
                continue;
            };
            if self.batches[field.window].members.is_empty() {
                self.open_windows.push(field.window);
            } else if !self.batches[field.window].has_room_for(field, lead) {
                self.visit_batch(partition, lead, field.window, &mut visit)?;
                self.batches[field.window].clear();
            }
            self.batches[field.window].add(column, field, lead);
        }
        (0..self.open_windows.len()).try_for_each(|open| {
            self.visit_batch(partition, lead, self.open_windows[open], &mut visit)
        })
    }

    fn visit_batch(
        &mut self,
        partition: &Partition,
        lead: Option<Field>,
        window: usize,
        visit: &mut impl Visit,
    ) -> ControlFlow<()> {
        let Some((KernelTables { kernels, rounded }, packed)) = self.kernel_tables.zip(self.packed)
        else {
            return ControlFlow::Continue(());
        };
        let scan = Scan {
            kernels: *kernels,
            window: packed.window(window, self.table.columns),
            lead_window: lead.map(|lead| packed.window(lead.window, self.table.columns)),
            batch: &self.batches[window],
            partition,
            terms: self.terms,
            rounded,
        };
        let sums = self.lanes.sums(scan);
        scan.batch.members.iter().enumerate().try_for_each(|(member, (column, _))| {
            visit(*column, sums[member], &mut || self.lanes.exact_sums(scan, member))
        })
    }
}
