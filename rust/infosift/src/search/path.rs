//! A worker's current set, with the partition by each of its prefixes.

use super::engine::Engine;
use super::partition::{Cursors, Partition};

pub(crate) struct Path<'a> {
    engine: &'a Engine<'a>,
    columns: Vec<u32>,
    partitions: Vec<Partition>,
    pub(crate) cursors: Cursors,
}

impl<'a> Path<'a> {
    pub(crate) fn new(engine: &'a Engine<'a>) -> Self {
        Self { engine, columns: Vec::new(), partitions: Vec::new(), cursors: Cursors::default() }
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

    pub(crate) fn partition(&self) -> &Partition {
        match self.columns.len() {
            0 => self.engine.whole,
            size => &self.partitions[self.slot(size)],
        }
    }

    pub(crate) fn push(&mut self, column: u32) {
        let slot = self.slot(self.columns.len() + 1);
        if self.partitions.len() <= slot {
            self.partitions.resize_with(slot + 1, Partition::default);
        }
        let (mut child, mut cursors) =
            (std::mem::take(&mut self.partitions[slot]), std::mem::take(&mut self.cursors));
        child.refine(self.partition(), self.engine.table, column, &mut cursors);
        (self.partitions[slot], self.cursors) = (child, cursors);
        self.columns.push(column);
    }

    pub(crate) fn pop(&mut self) {
        self.columns.pop();
    }

    /// Moves to another set, keeping the partitions of the prefix that both share.
    pub(crate) fn seek(&mut self, columns: &[u32]) {
        let shared = self.columns.iter().zip(columns).take_while(|(old, new)| old == new).count();
        let kept = if shared < self.engine.given { 0 } else { shared };
        self.columns.truncate(kept);
        columns[kept..].iter().for_each(|&column| self.push(column));
    }
}
