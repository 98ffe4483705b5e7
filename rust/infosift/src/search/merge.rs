//! Merges the rows that no set of a subtree can tell apart into one weighted row.

use super::account::Accounts;
use super::branch::Child;
use super::engine::Engine;
use super::impurity::Impurity;
use super::path::Path;
use super::table::Table;
use crate::Error;
use crate::table::{Code, Column, with_codes};

const FEWEST_ROWS: usize = if cfg!(test) { 8 } else { 500 };
const FEWEST_CHILDREN: usize = if cfg!(test) { 2 } else { 6 };
/// The share of the rows that may remain. The first merge must also repay the loss of the lanes.
const MOST_KEPT_OF_PLAIN: f64 = 0.5;
const MOST_KEPT_OF_WEIGHTED: f64 = 0.75;
/// A merge costs about as much as it saves on this many sets.
const SETS_PER_MERGE: i32 = if cfg!(test) { 0 } else { 40 };

pub(crate) struct Merger {
    groups: Impurity,
    /// In sets.
    accounts: Accounts,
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
        let accounts = if table.weights.is_some() { Accounts::hopeful() } else { Accounts::wary() };
        Self { groups: Impurity::default(), accounts }
    }

    /// The rows for the path's subtree, if they are few enough.
    pub(crate) fn merge(
        &mut self,
        engine: &Engine<'_>,
        path: &mut Path<'_>,
        children: &[Child],
    ) -> Option<Merged> {
        let (Engine { table, terms, .. }, size) = (engine, path.columns().len());
        let is_large = table.rows() >= FEWEST_ROWS.max(table.columns.len());
        if !is_large || children.len() < FEWEST_CHILDREN || !self.accounts.allow(size) {
            return None;
        }
        self.accounts.book(size, -SETS_PER_MERGE);
        path.settle_but(0);
        self.groups.start(path.partition(), table, terms);
        let kept = if table.weights.is_some() { MOST_KEPT_OF_WEIGHTED } else { MOST_KEPT_OF_PLAIN };
        for child in children {
            self.groups.split(&table.minority(child.column), table, &terms.xlogx);
            if self.groups.group_sizes().len() as f64 > kept * table.rows() as f64
                || engine.is_over()
            {
                return None;
            }
        }
        let rows = self.groups.a_row_of_each_group();
        let gather = |column: Column<'_>| {
            with_codes!(column, |codes| rows
                .iter()
                .map(|&r| codes[r as usize].index() as u32)
                .collect())
        };
        let columns = path.columns().iter().copied().chain(children.iter().map(|c| c.column));
        Some(Merged {
            columns: columns.map(|at| (at, gather(table.columns[at as usize]))).collect(),
            target: gather(table.target),
            weights: self.groups.group_sizes().to_vec(),
        })
    }

    /// Notes how many sets the subtree of a set of `size` columns held.
    pub(crate) fn book(&mut self, size: usize, sets: u64) {
        self.accounts.book(size, sets.try_into().unwrap_or(i32::MAX));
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
