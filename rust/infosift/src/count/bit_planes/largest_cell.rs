//! Spares the leads the rows of the parent's largest cell.
//!
//! The counts of a lead and a later column, summed over the parent's cells, are those of that pair
//! in the whole table. These serve every parent, so one cell can follow by subtraction.

use super::cost::{cost_of_pairs, saving_by_pairs};
use super::row_lists::RowLists;
use super::sets::Scan;
use crate::simd::{InstructionSet, Words};
use crate::table::{PairCounts, Table};

#[derive(Clone, Copy)]
pub(super) struct LargestCell<'a> {
    table: &'a Table<'a>,
    pub(super) pairs: &'a PairCounts,
    cell: usize,
    cells: usize,
}

impl<'a> LargestCell<'a> {
    /// Finds the cell, if leaving it out pays. The pairs are counted only once the savings that
    /// were `missed` would have paid for that, so a short search loses little.
    pub(super) fn find(
        table: &'a Table<'a>,
        scan: Scan<'_>,
        parent: &RowLists,
        missed: &mut f64,
    ) -> Option<Self> {
        let cells = parent.listed / table.target.levels();
        if cells < 2 || scan.leads.is_empty() {
            return None;
        }
        let pairs = table.pair_counts()?;
        let rows = |cell: usize| parent.sizes[cell..].iter().step_by(cells).sum::<u32>();
        let (rows, cell) = (0..cells).map(|cell| (rows(cell), cell)).max()?;
        let saving = saving_by_pairs(table, scan, f64::from(rows) / table.rows() as f64);
        *missed += saving.max(0.0);
        let pays = saving > 0.0 && *missed > cost_of_pairs(table, pairs);
        pays.then_some(Self { table, pairs, cell, cells })
    }

    pub(super) fn has(self, group: usize) -> bool {
        group % self.cells == self.cell
    }

    fn totals(self, lead: u32) -> impl Iterator<Item = &'a [u32]> {
        self.pairs.of(lead, self.table.target, |at| self.table.bit_planes(at))
    }

    /// Sets the sizes of this cell's groups in a lead's split of `parent`.
    pub(super) fn complete_sizes(self, lead: u32, lists: &mut RowLists, parent: &RowLists) {
        let (first, classes) = (self.pairs.first_plane(lead) as usize, self.table.target.levels());
        lists.sizes.truncate(lists.listed);
        let by_class = lists.sizes.chunks_exact_mut(self.cells).zip(self.totals(lead));
        for (at, (sizes, totals)) in by_class.enumerate() {
            sizes[self.cell] = totals[first + at / classes] - sizes.iter().sum::<u32>();
        }
        lists.add_last_part(parent);
    }

    /// Sets this cell's counts in the slots from `first` on. `places` has each slot's planes.
    pub(super) fn complete_counts(
        self,
        on: InstructionSet,
        lead: u32,
        (places, first): (&[Words], usize),
        counts: &mut [Words],
    ) {
        let by_class = counts.chunks_exact_mut(self.cells * places.len());
        for (counts, totals) in by_class.zip(self.totals(lead)) {
            on.complete_cell(totals, places, first, self.cell, counts);
        }
    }
}
