//! Merges the rows that no set of a subtree can tell apart into one weighted row.

use std::ops::ControlFlow;
use std::sync::atomic::AtomicBool;

use super::worker::Worker;
use crate::coding::Coding;
use crate::search::state::{Child, SearchContext, SweepLimits};
use crate::table::{Code, Column, Table, with_codes};

const FEWEST_ROWS: usize = if cfg!(test) { 8 } else { 500 };
const FEWEST_CHILDREN: usize = if cfg!(test) { 2 } else { 6 };
/// The share of the rows that may remain. The first merge must also repay the loss of the lanes.
const MOST_KEPT_OF_PLAIN: f64 = 0.5;
const MOST_KEPT_OF_WEIGHTED: f64 = 0.75;
/// A merge costs about as much as it saves on this many sets.
const SETS_PER_MERGE: i32 = if cfg!(test) { 0 } else { 40 };

impl Worker<'_> {
    /// Searches the current set's subtree on merged rows, if they are few enough.
    pub(super) fn search_merged(
        &mut self,
        children: &[Child],
        limits: &SweepLimits<'_>,
        wanted: &AtomicBool,
    ) -> Option<ControlFlow<()>> {
        let (table, size) = (self.context.table, self.prefixes.columns().len());
        let is_large = table.rows() >= FEWEST_ROWS.max(table.columns.len());
        if !is_large || children.len() < FEWEST_CHILDREN || !self.merge_payoffs.allow(size) {
            return None;
        }
        self.merge_payoffs.record(size, -SETS_PER_MERGE);
        self.merged_rows(children)?;
        let (rows, set) = (self.entropy.a_row_of_each_group(), self.prefixes.columns());
        let gather = |column: Column<'_>| {
            let rows = rows.iter().map(|&row| row as usize);
            with_codes!(column, |codes| Coding::new(
                column.levels(),
                rows.map(|r| codes[r].index())
            ))
        };
        let used = set.iter().chain(children.iter().map(|child| &child.column));
        let codings = Vec::from_iter(used.map(|&at| (at, gather(table.columns[at as usize]))));
        let target = gather(table.target);
        // Columns keep their positions; those outside the subtree are stand-ins.
        let mut columns = vec![target.column(); table.columns.len()];
        codings.iter().for_each(|(at, coding)| columns[*at as usize] = coding.column());
        let merged = Table::new(&columns, target.column())
            .and_then(|merged| merged.with_variables(&table.variables))
            .and_then(|merged| merged.with_weights(self.entropy.group_sizes()))
            .expect("merging keeps every code and the total weight");

        let context = self.context.on(&merged);
        let mut worker = Worker::new(&context);
        worker.prefixes.seek(set);
        worker.threshold.floor = self.threshold.floor;
        worker.atoms_balance = self.atoms_balance;
        std::mem::swap(&mut worker.clock, &mut self.clock);
        let flow = worker.search_leads(children, 0..children.len() - 1, limits, wanted);
        self.merge_payoffs.record(size, worker.tally.scored.try_into().unwrap_or(i32::MAX));
        std::mem::swap(&mut worker.clock, &mut self.clock);
        self.atoms_balance = worker.atoms_balance;
        self.tally.add(worker.take_tally());
        self.left_over.append(&mut worker.left_over);
        Some(flow)
    }

    /// The rows that the current set's subtree can tell apart, if they are far fewer than all.
    pub(crate) fn merged_rows(&mut self, children: &[Child]) -> Option<usize> {
        let Self { context, prefixes, entropy, .. } = self;
        let SearchContext { table, terms, .. } = context;
        prefixes.settle_but(0);
        entropy.start(prefixes.partition(), table, terms);
        let kept = if table.weights.is_some() { MOST_KEPT_OF_WEIGHTED } else { MOST_KEPT_OF_PLAIN };
        for child in children {
            entropy.split(&table.minority(child.column), table, &terms.xlogx);
            if entropy.group_sizes().len() as f64 > kept * table.rows() as f64 || context.is_over()
            {
                return None;
            }
        }
        Some(entropy.group_sizes().len())
    }
}
