//! Merges the rows that no set of a subtree can tell apart into one weighted row.

use super::payoff::PayoffTracker;
use crate::base::Error;
use crate::count::{ConditionalEntropy, PrefixCache};
use crate::search::state::{Child, SearchContext};
use crate::table::{Code, Column, Table, with_codes};

const FEWEST_ROWS: usize = if cfg!(test) { 8 } else { 500 };
const FEWEST_CHILDREN: usize = if cfg!(test) { 2 } else { 6 };
/// The share of the rows that may remain. The first merge must also repay the loss of the lanes.
const MOST_KEPT_OF_PLAIN: f64 = 0.5;
const MOST_KEPT_OF_WEIGHTED: f64 = 0.75;
/// A merge costs about as much as it saves on this many sets.
const SETS_PER_MERGE: i32 = if cfg!(test) { 0 } else { 40 };

pub(crate) struct Merger {
    groups: ConditionalEntropy,
    /// In sets.
    payoffs: PayoffTracker,
}

/// The columns of one subtree, over its merged rows.
pub(crate) struct Merged {
    columns: Vec<(u32, Vec<u32>)>,
    target: Vec<u32>,
    weights: Vec<u64>,
}

impl Merger {
    /// A short search is over before merging pays. A table that has been merged has shown that
    /// this one is long, and likely merges again.
    pub(crate) fn new(table: &Table<'_>) -> Self {
        let payoffs = if table.weights.is_some() {
            PayoffTracker::optimistic()
        } else {
            PayoffTracker::pessimistic()
        };
        Self { groups: ConditionalEntropy::default(), payoffs }
    }

    /// The rows for the current set's subtree, if they are few enough.
    pub(crate) fn merge(
        &mut self,
        context: &SearchContext<'_>,
        prefixes: &mut PrefixCache<'_>,
        children: &[Child],
    ) -> Option<Merged> {
        let (table, size) = (context.table, prefixes.columns().len());
        let is_large = table.rows() >= FEWEST_ROWS.max(table.columns.len());
        if !is_large || children.len() < FEWEST_CHILDREN || !self.payoffs.allow(size) {
            return None;
        }
        self.payoffs.record(size, -SETS_PER_MERGE);
        self.rows_left(context, prefixes, children)?;
        let rows = self.groups.a_row_of_each_group();
        let gather = |column: Column<'_>| {
            with_codes!(column, |codes| rows
                .iter()
                .map(|&r| codes[r as usize].index() as u32)
                .collect())
        };
        let columns = prefixes.columns().iter().copied().chain(children.iter().map(|c| c.column));
        Some(Merged {
            columns: columns.map(|at| (at, gather(table.columns[at as usize]))).collect(),
            target: gather(table.target),
            weights: self.groups.group_sizes().to_vec(),
        })
    }

    /// The number of rows that a merge leaves, if they are few enough.
    pub(crate) fn rows_left(
        &mut self,
        context: &SearchContext<'_>,
        prefixes: &mut PrefixCache<'_>,
        children: &[Child],
    ) -> Option<usize> {
        let SearchContext { table, terms, .. } = context;
        prefixes.settle_but(0);
        self.groups.start(prefixes.partition(), table, terms);
        let kept = if table.weights.is_some() { MOST_KEPT_OF_WEIGHTED } else { MOST_KEPT_OF_PLAIN };
        for child in children {
            self.groups.split(&table.minority(child.column), table, &terms.xlogx);
            if self.groups.group_sizes().len() as f64 > kept * table.rows() as f64
                || context.is_over()
            {
                return None;
            }
        }
        Some(self.groups.group_sizes().len())
    }

    /// Notes how many sets the subtree of a set of `size` columns held.
    pub(crate) fn record(&mut self, size: usize, sets: u64) {
        self.payoffs.record(size, sets.try_into().unwrap_or(i32::MAX));
    }
}

impl Merged {
    /// Columns keep their positions in `original`; those outside the subtree are stand-ins.
    pub(crate) fn with_table<T>(
        &self,
        original: &Table<'_>,
        job: impl FnOnce(&Table<'_>) -> T,
    ) -> T {
        let run = || -> Result<T, Error> {
            let target = Column::new(&self.target)?;
            let mut columns = vec![target; original.columns.len()];
            for (at, codes) in &self.columns {
                columns[*at as usize] = Column::new(codes)?;
            }
            let table = Table::new(&columns, target)?.with_variables(&original.variables)?;
            Ok(job(&table.with_weights(&self.weights)?))
        };
        run().expect("merging keeps every code and the total weight")
    }
}
