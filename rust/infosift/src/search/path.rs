//! A worker's current set, with the partition by each of its prefixes.

use super::engine::Engine;
use super::partition::{Partition, Scratch};

pub(crate) struct Path<'a> {
    engine: &'a Engine<'a>,
    columns: Vec<u32>,
    partitions: Vec<Partition>,
    /// The last column has no partition yet. Most sets are leaves, and never need one.
    deferred: bool,
    pub(crate) scratch: Scratch,
}

impl<'a> Path<'a> {
    pub(crate) fn new(engine: &'a Engine<'a>) -> Self {
        Self {
            engine,
            columns: Vec::new(),
            partitions: Vec::new(),
            deferred: false,
            scratch: Scratch::default(),
        }
    }

    pub(crate) fn columns(&self) -> &[u32] {
        &self.columns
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

    /// The partition by all the columns but the deferred one.
    pub(crate) fn partition(&self) -> &Partition {
        match self.columns.len() - usize::from(self.deferred) {
            0 => self.engine.whole,
            size => &self.partitions[self.slot(size)],
        }
    }

    pub(crate) fn deferred(&self) -> Option<u32> {
        self.columns.last().copied().filter(|_| self.deferred)
    }

    /// Adds a column, and defers refining by it until [`Self::settle`] or the next push.
    pub(crate) fn push(&mut self, column: u32) {
        self.settle();
        self.columns.push(column);
        self.deferred = true;
    }

    pub(crate) fn settle(&mut self) {
        let Some(column) = self.deferred() else { return };
        let slot = self.slot(self.columns.len());
        if self.partitions.len() <= slot {
            self.partitions.resize_with(slot + 1, Partition::default);
        }
        let (mut child, mut scratch) =
            (std::mem::take(&mut self.partitions[slot]), std::mem::take(&mut self.scratch));
        child.refine(self.partition(), self.engine.table, column, &mut scratch);
        (self.partitions[slot], self.scratch, self.deferred) = (child, scratch, false);
    }

    pub(crate) fn pop(&mut self) {
        self.columns.pop();
        self.deferred = false;
    }

    /// Moves to another set, keeping the partitions of the prefix that both share.
    pub(crate) fn seek(&mut self, columns: &[u32]) {
        let shared = self.columns.iter().zip(columns).take_while(|(old, new)| old == new).count();
        let kept = if shared < self.engine.given { 0 } else { shared };
        self.columns.truncate(kept);
        columns[kept..].iter().for_each(|&column| self.push(column));
        self.settle();
    }
}
