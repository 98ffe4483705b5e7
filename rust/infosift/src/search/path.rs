//! A worker's current set, with the partition by each of its prefixes.

use super::engine::Engine;
use super::partition::{Partition, Scratch};
use super::table::MAX_CELLS;

pub(crate) struct Path<'a> {
    engine: &'a Engine<'a>,
    columns: Vec<u32>,
    /// The possible cells of each prefix, the empty one first.
    cells: Vec<f64>,
    partitions: Vec<Partition>,
    /// How many of the columns have their partition. Most sets never need one.
    settled: usize,
    pub(crate) scratch: Scratch,
}

impl<'a> Path<'a> {
    pub(crate) fn new(engine: &'a Engine<'a>) -> Self {
        Self {
            engine,
            columns: Vec::new(),
            cells: vec![1.0],
            partitions: Vec::new(),
            settled: 0,
            scratch: Scratch::default(),
        }
    }

    pub(crate) fn columns(&self) -> &[u32] {
        &self.columns
    }

    pub(crate) fn cells(&self) -> f64 {
        self.cells[self.columns.len()]
    }

    /// The search never backs into the given columns, so however many they are, they take turns
    /// in two slots.
    fn slot(&self, size: usize) -> usize {
        match size.checked_sub(self.engine.given) {
            Some(added @ 1..) if self.engine.given > 1 => added + 1,
            _ if self.engine.given > 1 => size % 2,
            _ => size - 1,
        }
    }

    /// The partition by the settled columns.
    pub(crate) fn partition(&self) -> &Partition {
        match self.settled {
            0 => self.engine.whole(),
            size => &self.partitions[self.slot(size)],
        }
    }

    pub(crate) fn unsettled(&self) -> &[u32] {
        &self.columns[self.settled..]
    }

    /// Adds a column, but does not refine by it yet.
    pub(crate) fn push(&mut self, column: u32) {
        self.cells.push((self.cells() * self.engine.table.levels(column)).min(MAX_CELLS));
        self.columns.push(column);
    }

    /// Refines by all the columns but the last `spared`.
    pub(crate) fn settle_but(&mut self, spared: usize) {
        while self.settled + spared < self.columns.len() {
            let (slot, column) = (self.slot(self.settled + 1), self.columns[self.settled]);
            if self.partitions.len() <= slot {
                self.partitions.resize_with(slot + 1, Partition::default);
            }
            let mut child = std::mem::take(&mut self.partitions[slot]);
            let mut scratch = std::mem::take(&mut self.scratch);
            child.refine(self.partition(), self.engine.table, column, &mut scratch);
            (self.partitions[slot], self.scratch) = (child, scratch);
            self.settled += 1;
        }
    }

    pub(crate) fn pop(&mut self) {
        self.columns.pop();
        self.cells.pop();
        self.settled = self.settled.min(self.columns.len());
    }

    /// Moves to another set, keeping the partitions of the prefix that both share.
    pub(crate) fn seek(&mut self, columns: &[u32]) {
        let shared = self.columns.iter().zip(columns).take_while(|(old, new)| old == new).count();
        self.settled = if shared < self.engine.given { 0 } else { self.settled.min(shared) };
        self.columns.truncate(shared);
        self.cells.truncate(shared + 1);
        columns[shared..].iter().for_each(|&column| self.push(column));
    }
}
