//! Scores all the children of a set: the set with each candidate column added.

use std::ops::ControlFlow;

use super::batch::Batch;
use super::bit_planes::PlaneCounter;
use super::dense::{Dense, Parent};
use super::histogram::Histogram;
use super::keys::Keys;
use super::lanes::{LaneCounter, LaneScan};
use super::partition::Partition;
use super::plan::{Plan, can_pair};
use super::prefix_cache::PrefixCache;
use super::rounded::{KernelTables, Visit};
use crate::score::Terms;
use crate::simd::InstructionSet;
use crate::table::{Field, Packed, Table};

/// One worker's buffers for counting.
pub(crate) struct Counter<'a> {
    table: &'a Table<'a>,
    terms: &'a Terms<'a>,
    kernel_tables: Option<&'a KernelTables>,
    plan: Plan,
    dense: Dense,
    pub(crate) planes: PlaneCounter<'a>,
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
            plan: Plan::default(),
            dense: Dense::default(),
            planes: PlaneCounter::new(table, terms, InstructionSet::widest()),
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

    /// Chooses how to count the current set's children, and splits the cells as far as that needs.
    pub(crate) fn prepare(&mut self, prefixes: &mut PrefixCache<'_>, candidates: &[u32]) {
        let (packed, plan) = (self.packed, &mut self.plan);
        prefixes.make_keys();
        plan.choose(self.table, packed, self.kernel_tables.is_some(), prefixes.keys(), candidates);
        if plan.compact {
            prefixes.compact_keys();
        }
        if !plan.by_partition.is_empty() {
            let pairs = (packed.zip(prefixes.unsettled().last()))
                .is_some_and(|(packed, &partner)| can_pair(packed, partner, &plan.by_partition));
            prefixes.settle_but(pairs.into());
        }
    }

    /// Visits each planned child once and in no particular order, until `visit` breaks off.
    pub(crate) fn children(
        &mut self,
        prefixes: &PrefixCache<'_>,
        mut visit: impl Visit,
    ) -> ControlFlow<()> {
        let plan = std::mem::take(&mut self.plan);
        if !plan.by_planes.is_empty() {
            self.planes.children(prefixes.keys(), &plan.by_planes, &mut visit)?;
        }
        if !plan.by_grid.is_empty() {
            self.grid_children(prefixes.keys(), &plan.by_grid, &mut visit)?;
        }
        if !plan.by_partition.is_empty() {
            let partner = prefixes.unsettled().last().copied();
            self.partition_children(prefixes.partition(), partner, &plan.by_partition, visit)?;
        }
        self.plan = plan;
        ControlFlow::Continue(())
    }

    pub(crate) fn grid_children(
        &mut self,
        keys: &Keys,
        candidates: &[u32],
        visit: &mut impl Visit,
    ) -> ControlFlow<()> {
        let Self { table, terms, kernel_tables, .. } = *self;
        self.dense.children(Parent { table, terms, keys }, kernel_tables, candidates, visit)
    }

    /// The children of `partition`, or of its split by a column that [can pair](can_pair).
    pub(crate) fn partition_children(
        &mut self,
        partition: &Partition,
        partner: Option<u32>,
        candidates: &[u32],
        mut visit: impl Visit,
    ) -> ControlFlow<()> {
        self.open_windows.drain(..).for_each(|window| self.batches[window].clear());
        let partner = partner.and_then(|column| self.field(column));
        for &column in candidates {
            let Some(field) = self.field(column) else {
                let sums = self.histogram.sums(partition, self.table, self.terms, column);
                visit(column, sums, &mut || sums)?;
                continue;
            };
            if self.batches[field.window].members.is_empty() {
                self.open_windows.push(field.window);
            } else if !self.batches[field.window].has_room_for(field, partner) {
                self.visit_batch(partition, partner, field.window, &mut visit)?;
                self.batches[field.window].clear();
            }
            self.batches[field.window].add(column, field, partner);
        }
        (0..self.open_windows.len()).try_for_each(|open| {
            self.visit_batch(partition, partner, self.open_windows[open], &mut visit)
        })
    }

    fn visit_batch(
        &mut self,
        partition: &Partition,
        partner: Option<Field>,
        window: usize,
        visit: &mut impl Visit,
    ) -> ControlFlow<()> {
        let Some((tables, packed)) = self.kernel_tables.zip(self.packed) else {
            return ControlFlow::Continue(());
        };
        let rows_of = |window| packed.window(window, &self.table.columns);
        let scan = LaneScan {
            tables,
            window: rows_of(window),
            partner_window: partner.map(|partner| rows_of(partner.window)),
            batch: &self.batches[window],
            partition,
            terms: self.terms,
        };
        let sums = self.lanes.sums(scan);
        scan.batch.members.iter().enumerate().try_for_each(|(member, (column, _))| {
            visit(*column, sums[member], &mut || self.lanes.exact_sums(scan, member))
        })
    }
}
