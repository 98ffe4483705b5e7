//! A list of atoms in which those that share the high bits of their keys are neighbours.
//!
//! The loops do not branch on the data, which no processor could foresee.

use std::hint::select_unpredictable;

use super::terms::ClassRows;

#[derive(Debug, Clone, Copy, Default)]
#[repr(align(16))]
pub(super) struct Atom {
    pub(super) key: u64,
    pub(super) rows: ClassRows,
}

/// The buffer only ever grows.
#[derive(Default)]
pub(super) struct AtomList {
    buffer: Vec<Atom>,
    length: usize,
}

impl AtomList {
    pub(super) fn atoms(&self) -> &[Atom] {
        &self.buffer[..self.length]
    }

    /// Takes this length, for the caller to fill.
    pub(super) fn resized(&mut self, length: usize) -> &mut [Atom] {
        if self.buffer.len() < length {
            self.buffer.resize(length, Atom::default());
        }
        self.length = length;
        &mut self.buffer[..length]
    }

    /// Keeps only these bits of the keys, and merges the neighbours that then agree.
    #[inline(always)]
    pub(super) fn merge(&mut self, bits: u64) {
        let atoms = &mut self.buffer[..self.length];
        let Some(first) = atoms.first() else { return };
        let (mut last, mut merged) = (0, Atom { key: first.key & bits, rows: 0 });
        for next in 0..atoms.len() {
            let Atom { key, rows } = atoms[next];
            let is_new = key & bits != merged.key;
            last += usize::from(is_new);
            merged =
                Atom { key: key & bits, rows: rows + select_unpredictable(is_new, 0, merged.rows) };
            atoms[last] = merged;
        }
        self.length = last + 1;
    }

    /// Becomes `from` with this bit as the highest. The atoms that have it fill the list from its
    /// end, which needs no count of them and leaves neighbours together all the same.
    #[inline(always)]
    pub(super) fn set_to_split(&mut self, from: &Self, bit: u32) {
        let to = self.resized(from.length);
        let (mut front, mut back) = (0, to.len().wrapping_sub(1));
        for atom in from.atoms() {
            let has_bit = (atom.key >> bit & 1) as usize;
            to[select_unpredictable(has_bit == 1, back, front)] = *atom;
            (front, back) = (front + 1 - has_bit, back.wrapping_sub(has_bit));
        }
    }
}
