//! Each row's place in a set's full table, as an alternative to sorting the rows into cells.

use std::ops::{Add, Mul};

use crate::simd::vectorised;
use crate::table::{Code, Column, with_codes};

/// A table with fewer entries has 16-bit keys.
pub(crate) const NARROW_ENTRIES: usize = 1 << 16;

/// A row's key is class × cells + cell. Sets whose keys pass 16 bits have none.
#[derive(Default)]
pub(crate) struct Keys {
    keys: Vec<u16>,
    entries: Option<usize>,
    compact: bool,
}

/// Working space for [`Keys::compact`].
#[derive(Default)]
pub(crate) struct Renumbering {
    occupied: Vec<u16>,
    new_keys: Vec<u16>,
}

impl Keys {
    pub(crate) fn keys(&self) -> &[u16] {
        &self.keys
    }

    /// The size of the table, or none if there are no keys.
    pub(crate) fn entries(&self) -> Option<usize> {
        self.entries
    }

    pub(crate) fn is_compact(&self) -> bool {
        self.compact
    }

    /// The keys of the empty set.
    pub(crate) fn classes(target: Column<'_>) -> Self {
        let entries = Some(target.levels()).filter(|&classes| classes < NARROW_ENTRIES);
        let keys = with_codes!(target, |codes| codes.iter().map(|c| c.index() as u16).collect());
        Self { keys, entries, compact: true }
    }

    /// Becomes the keys of `parent` with one more digit.
    pub(crate) fn extend(&mut self, parent: &Self, digit: Column<'_>) {
        let entries = parent.entries.map(|entries| entries * digit.levels());
        self.entries = entries.filter(|&entries| entries < NARROW_ENTRIES);
        self.compact = false;
        if self.entries.is_some() {
            self.keys.resize(digit.rows(), 0);
            vectorised(
                #[inline(always)]
                || with_digit(&mut self.keys, &parent.keys, digit, 0),
            );
        }
    }

    /// Renumbers the cells so that none is empty.
    pub(crate) fn compact(&mut self, classes: usize, scratch: &mut Renumbering) {
        let (Some(entries), false) = (self.entries, self.compact) else { return };
        let (Renumbering { occupied, new_keys }, cells) = (scratch, entries / classes);
        new_keys.clear();
        new_keys.resize(entries, 0);
        self.keys.iter().for_each(|&key| new_keys[usize::from(key)] = 1);
        occupied.clear();
        occupied.resize(cells, 0);
        for in_class in new_keys.chunks_exact(cells) {
            occupied.iter_mut().zip(in_class).for_each(|(cell, group)| *cell |= group);
        }
        let mut kept = 0;
        occupied.iter_mut().for_each(|cell| kept += std::mem::replace(cell, kept));
        for (class, in_class) in (0..).zip(new_keys.chunks_exact_mut(cells)) {
            in_class.iter_mut().zip(&*occupied).for_each(|(key, cell)| *key = class * kept + cell);
        }
        self.keys.iter_mut().for_each(|key| *key = new_keys[usize::from(*key)]);
        (self.entries, self.compact) = (Some(usize::from(kept) * classes), true);
    }
}

/// The narrower a key is, the more rows one instruction takes.
pub(crate) trait EntryIndex:
    Copy + Default + Add<Output = Self> + Mul<Output = Self> + From<u16> + Into<u32>
{
    fn narrowed(value: usize) -> Self;
}

impl EntryIndex for u16 {
    fn narrowed(value: usize) -> Self {
        value as Self
    }
}

impl EntryIndex for u32 {
    fn narrowed(value: usize) -> Self {
        value as Self
    }
}

/// Sets `keys` to `prefix` with the digit appended, for the rows from `first_row` on.
#[inline(always)]
pub(crate) fn with_digit<K: EntryIndex>(
    keys: &mut [K],
    prefix: &[u16],
    digit: Column<'_>,
    first_row: usize,
) {
    let levels = K::narrowed(digit.levels());
    with_codes!(digit, |codes| {
        for ((key, &prefix), code) in keys.iter_mut().zip(prefix).zip(&codes[first_row..]) {
            *key = K::from(prefix) * levels + K::narrowed(code.index());
        }
    });
}

#[inline(always)]
pub(crate) fn append_digit<K: EntryIndex>(keys: &mut [K], digit: Column<'_>, first_row: usize) {
    let levels = K::narrowed(digit.levels());
    with_codes!(digit, |codes| for (key, code) in keys.iter_mut().zip(&codes[first_row..]) {
        *key = *key * levels + K::narrowed(code.index());
    });
}
