//! A worker's current set, with the keys and the partition of each prefix, made when first needed.

use std::sync::OnceLock;

use super::keys::{Keys, Renumbering};
use super::partition::{Partition, Scratch};
use crate::score::Terms;
use crate::table::{MAX_CELLS, Table};

/// The keys and the partition of no column, which all workers share.
pub(crate) struct EmptySet<'a> {
    table: &'a Table<'a>,
    terms: &'a Terms<'a>,
    classes: OnceLock<Keys>,
    whole: OnceLock<Partition>,
}

impl<'a> EmptySet<'a> {
    pub(crate) fn new(table: &'a Table<'a>, terms: &'a Terms<'a>) -> Self {
        Self { table, terms, classes: OnceLock::new(), whole: OnceLock::new() }
    }

    fn classes(&self) -> &Keys {
        self.classes.get_or_init(|| Keys::classes(self.table.target))
    }

    /// A search that counts full tables alone never needs this.
    fn whole(&self) -> &Partition {
        self.whole.get_or_init(|| Partition::whole(self.table, self.terms))
    }
}

pub(crate) struct PrefixCache<'a> {
    empty_set: &'a EmptySet<'a>,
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

impl<'a> PrefixCache<'a> {
    pub(crate) fn new(empty_set: &'a EmptySet<'a>, given: usize) -> Self {
        Self {
            empty_set,
            columns: Vec::new(),
            cells: vec![1.0],
            keys: Prefixes::new(given),
            partitions: Prefixes::new(given),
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
        self.cells.push((self.cells() * self.empty_set.table.levels(column)).min(MAX_CELLS));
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
        self.keys.last().unwrap_or_else(|| self.empty_set.classes())
    }

    pub(crate) fn make_keys(&mut self) {
        let empty_set = self.empty_set;
        while let Some(&column) = self.columns.get(self.keys.done) {
            // All of a set's children share this work.
            if self.keys().entries().is_some_and(|entries| 4 * entries > empty_set.table.rows()) {
                self.compact_keys();
            }
            let digit = empty_set.table.columns[column as usize];
            self.keys
                .push(|next, last| next.extend(last.unwrap_or_else(|| empty_set.classes()), digit));
        }
    }

    pub(crate) fn compact_keys(&mut self) {
        if let Some(keys) = self.keys.last_mut() {
            keys.compact(self.empty_set.table.target.levels(), &mut self.renumbering);
        }
    }

    /// The partition by the settled columns.
    pub(crate) fn partition(&self) -> &Partition {
        self.partitions.last().unwrap_or_else(|| self.empty_set.whole())
    }

    pub(crate) fn unsettled(&self) -> &[u32] {
        &self.columns[self.partitions.done..]
    }

    /// Splits the partition by all the columns but the last `spared`.
    pub(crate) fn settle_but(&mut self, spared: usize) {
        let Self { empty_set, columns, partitions, scratch, .. } = self;
        while partitions.done + spared < columns.len() {
            let column = columns[partitions.done];
            partitions.push(|next, last| {
                next.set_to_split(
                    last.unwrap_or_else(|| empty_set.whole()),
                    empty_set.table,
                    column,
                    scratch,
                );
            });
        }
    }
}
