//! A worker's current set, with the keys and the partition of each prefix, made when first needed.

use super::engine::Engine;
use super::keys::{Keys, Renumbering};
use super::partition::{Partition, Scratch};
use super::table::MAX_CELLS;

pub(crate) struct Path<'a> {
    engine: &'a Engine<'a>,
    columns: Vec<u32>,
    /// The possible cells of each prefix, the empty one first.
    cells: Vec<f64>,
    keys: Prefixes<Keys>,
    partitions: Prefixes<Partition>,
    renumbering: Renumbering,
    scratch: Scratch,
}

/// Something for each of the first `done` prefixes that are not empty.
struct Prefixes<T> {
    slots: Vec<T>,
    done: usize,
    given: usize,
}

impl<T: Default> Prefixes<T> {
    fn new(given: usize) -> Self {
        Self { slots: Vec::new(), done: 0, given }
    }

    /// The search never backs into the given columns, so however many they are, they take turns
    /// in two slots.
    fn slot(&self, size: usize) -> usize {
        match size.checked_sub(self.given) {
            Some(added @ 1..) if self.given > 1 => added + 1,
            _ if self.given > 1 => size % 2,
            _ => size - 1,
        }
    }

    fn last(&self) -> Option<&T> {
        (self.done > 0).then(|| &self.slots[self.slot(self.done)])
    }

    fn last_mut(&mut self) -> Option<&mut T> {
        let slot = (self.done > 0).then(|| self.slot(self.done))?;
        Some(&mut self.slots[slot])
    }

    /// Makes the next in an old buffer, from the last.
    fn push(&mut self, make: impl FnOnce(&mut T, Option<&T>)) {
        let slot = self.slot(self.done + 1);
        if self.slots.len() <= slot {
            self.slots.resize_with(slot + 1, T::default);
        }
        let mut next = std::mem::take(&mut self.slots[slot]);
        make(&mut next, self.last());
        self.slots[slot] = next;
        self.done += 1;
    }

    fn truncate(&mut self, size: usize) {
        self.done = if size < self.given { 0 } else { self.done.min(size) };
    }
}

impl<'a> Path<'a> {
    pub(crate) fn new(engine: &'a Engine<'a>) -> Self {
        Self {
            engine,
            columns: Vec::new(),
            cells: vec![1.0],
            keys: Prefixes::new(engine.given),
            partitions: Prefixes::new(engine.given),
            renumbering: Renumbering::default(),
            scratch: Scratch::default(),
        }
    }

    pub(crate) fn columns(&self) -> &[u32] {
        &self.columns
    }

    pub(crate) fn cells(&self) -> f64 {
        self.cells[self.columns.len()]
    }

    pub(crate) fn push(&mut self, column: u32) {
        self.cells.push((self.cells() * self.engine.table.levels(column)).min(MAX_CELLS));
        self.columns.push(column);
    }

    pub(crate) fn pop(&mut self) {
        self.truncate(self.columns.len() - 1);
    }

    /// Moves to another set, keeping what is made for the prefix that both share.
    pub(crate) fn seek(&mut self, columns: &[u32]) {
        let shared = self.columns.iter().zip(columns).take_while(|(old, new)| old == new).count();
        self.truncate(shared);
        columns[shared..].iter().for_each(|&column| self.push(column));
    }

    fn truncate(&mut self, size: usize) {
        self.columns.truncate(size);
        self.cells.truncate(size + 1);
        self.keys.truncate(size);
        self.partitions.truncate(size);
    }

    /// The keys of the set, once they are [made](Self::make_keys).
    pub(crate) fn keys(&self) -> &Keys {
        self.keys.last().unwrap_or_else(|| self.engine.classes())
    }

    pub(crate) fn make_keys(&mut self) {
        let engine = self.engine;
        while let Some(&column) = self.columns.get(self.keys.done) {
            // All of a set's children share this work.
            if self.keys().entries().is_some_and(|entries| 4 * entries > engine.table.rows()) {
                self.compact_keys();
            }
            let digit = engine.table.columns[column as usize];
            self.keys
                .push(|next, last| next.extend(last.unwrap_or_else(|| engine.classes()), digit));
        }
    }

    pub(crate) fn compact_keys(&mut self) {
        if let Some(keys) = self.keys.last_mut() {
            keys.compact(self.engine.table.target.levels(), &mut self.renumbering);
        }
    }

    /// The partition by the settled columns.
    pub(crate) fn partition(&self) -> &Partition {
        self.partitions.last().unwrap_or_else(|| self.engine.whole())
    }

    pub(crate) fn unsettled(&self) -> &[u32] {
        &self.columns[self.partitions.done..]
    }

    /// Refines the partition by all the columns but the last `spared`.
    pub(crate) fn settle_but(&mut self, spared: usize) {
        let Self { engine, columns, partitions, scratch, .. } = self;
        while partitions.done + spared < columns.len() {
            let column = columns[partitions.done];
            partitions.push(|next, last| {
                next.refine(last.unwrap_or_else(|| engine.whole()), engine.table, column, scratch);
            });
        }
    }
}
