//! Counts a whole subtree from its *atoms*: the rows that agree on a set and all its candidates.
//!
//! The candidates keep one order throughout. An atom's key holds the set's codes in its highest
//! bits and the first candidate's in its lowest, and the atoms are sorted once. Then giving up the
//! first candidates merges neighbours, and adding one to the set moves its bits to the top. So
//! one pass yields a lead's ceiling, and the rows grow fewer with every step down.

mod children;
mod list;
mod terms;

use std::iter::zip;
use std::ops::ControlFlow;

use children::{ChildCounter, KeyField};
use list::{Atom, AtomList};
pub(crate) use terms::{AtomTables, AtomTerms};
use terms::{CLASS_BITS, MOST_CLASSES, Totals};

use super::rounded::Visit;
use crate::score::{Gain, Sums};
use crate::simd::vectorised;
use crate::table::{Code, Table, with_codes};

/// The atoms of one set.
#[derive(Default)]
struct SetAtoms {
    list: AtomList,
    /// The bits of the set's columns, and of those and its candidates.
    cell_bits: u64,
    key_bits: u64,
    /// Those that hold rows.
    cells: usize,
    /// n·H(Y | atoms)
    entropy: Gain,
    /// By the lowest bit of a child's column: its gain plus n·H(Y | its cells).
    headrooms: Vec<Gain>,
}

/// The atoms of each set from a subtree's root down to the current one.
#[derive(Default)]
pub(crate) struct Atoms<'a> {
    /// There while a subtree is being searched.
    terms: Option<AtomTerms<'a>>,
    has_two_classes: bool,
    /// By column.
    fields: Vec<KeyField>,
    levels: Vec<SetAtoms>,
    depth: usize,
    spare: AtomList,
    counter: ChildCounter,
    totals: Vec<Totals>,
    keys: Vec<u64>,
}

fn field_at(shift: u32, table: &Table<'_>, column: u32) -> KeyField {
    KeyField { shift, levels: table.columns[column as usize].levels() as u32 }
}

impl<'a> Atoms<'a> {
    /// Whether the counts and the codes of these columns fit in an atom.
    pub(crate) fn can_hold(table: &Table<'_>, mut columns: impl Iterator<Item = u32>) -> bool {
        let mut bits = 0;
        table.class_rows.len() <= MOST_CLASSES
            && table.class_rows.iter().all(|rows| rows >> CLASS_BITS == 0)
            && columns.all(|column| {
                bits += field_at(0, table, column).width();
                bits < u64::BITS
            })
    }

    pub(crate) fn is_active(&self) -> bool {
        self.terms.is_some()
    }

    /// Makes the atoms of a set, which they [can hold](Self::can_hold) with its candidates.
    pub(crate) fn start(
        &mut self,
        table: &Table<'_>,
        terms: AtomTerms<'a>,
        set: &[u32],
        candidates: &[u32],
    ) {
        (self.terms, self.depth) = (Some(terms), 0);
        self.has_two_classes = table.class_rows.len() == 2;
        self.fields.resize(table.columns.len(), KeyField::default());
        self.levels.resize_with(self.levels.len().max(candidates.len() + 1), SetAtoms::default);
        let (keys, mut shift) = (&mut self.keys, 0);
        keys.clear();
        keys.resize(table.rows(), 0);
        for &column in candidates.iter().chain(set) {
            with_codes!(table.columns[column as usize], |codes| vectorised(
                #[inline(always)]
                || zip(&mut *keys, codes)
                    .for_each(|(key, code)| *key |= (code.index() as u64) << shift)
            ));
            self.fields[column as usize] = field_at(shift, table, column);
            shift += self.fields[column as usize].width();
        }
        (self.levels[0].cell_bits, self.levels[0].key_bits) = (self.bits(set.iter().copied()), !0);
        let atoms = self.levels[0].list.resized(table.rows());
        with_codes!(table.target, |classes| for (row, atom) in atoms.iter_mut().enumerate() {
            let weight = table.weights.map_or(1, |weights| weights[row]);
            *atom =
                Atom { key: self.keys[row], rows: weight << (CLASS_BITS * classes[row].index()) };
        });
        atoms.sort_unstable_by_key(|atom| atom.key);
        self.narrow(candidates.iter().copied());
        self.count(candidates);
    }

    pub(crate) fn stop(&mut self) {
        self.terms = None;
    }

    /// The current set's numbers of atoms and of cells.
    pub(crate) fn extent(&self) -> (usize, usize) {
        let level = &self.levels[self.depth];
        (level.list.atoms().len(), level.cells)
    }

    fn bits(&self, columns: impl Iterator<Item = u32>) -> u64 {
        columns.fold(0, |bits, column| bits | self.fields[column as usize].bits())
    }

    /// Gives up all the current set's candidates but these.
    pub(crate) fn narrow(&mut self, candidates: impl Iterator<Item = u32>) {
        let (bits, Some(terms)) = (self.bits(candidates), self.terms) else { return };
        let SetAtoms { list, cell_bits, key_bits, entropy, .. } = &mut self.levels[self.depth];
        if std::mem::replace(key_bits, *cell_bits | bits) == *key_bits {
            return;
        }
        list.merge(*key_bits);
        let rows = list.atoms().iter().map(|atom| atom.rows);
        *entropy = match self.has_two_classes {
            true => terms.entropy::<2>(rows),
            false => terms.entropy::<MOST_CLASSES>(rows),
        };
    }

    /// Bounds the gain of the sets that add this child's column and any candidates not given up.
    pub(crate) fn ceiling(&self, column: u32) -> Gain {
        let level = &self.levels[self.depth];
        level.headrooms[self.fields[column as usize].shift as usize] - level.entropy
    }

    /// Adds a candidate to the current set.
    pub(crate) fn push(&mut self, column: u32) {
        let field = self.fields[column as usize];
        self.depth += 1;
        let (above, below) = self.levels.split_at_mut(self.depth);
        let (parent, level) = (&above[self.depth - 1], &mut below[0]);
        (level.cell_bits, level.entropy) = (parent.cell_bits | field.bits(), parent.entropy);
        level.key_bits = parent.key_bits;
        level.list.set_to_split(&parent.list, field.shift);
        for bit in field.shift + 1..field.shift + field.width() {
            self.spare.set_to_split(&level.list, bit);
            std::mem::swap(&mut level.list, &mut self.spare);
        }
    }

    pub(crate) fn pop(&mut self) {
        self.depth -= 1;
    }

    /// Visits the current set's children in order, each with its ceiling in its potential.
    pub(crate) fn children(
        &mut self,
        candidates: &[u32],
        mut visit: impl Visit,
    ) -> ControlFlow<()> {
        self.count(candidates);
        zip(candidates, &self.totals).try_for_each(|(&column, totals)| {
            let Sums { gain, potential } = totals.sums();
            let sums = Sums { gain, potential: potential.min(self.ceiling(column)) };
            visit(column, sums, &mut || sums)
        })
    }

    fn count(&mut self, candidates: &[u32]) {
        let Self { terms: Some(terms), fields, counter, totals, .. } = self else { return };
        let SetAtoms { list, cell_bits, cells, headrooms, .. } = &mut self.levels[self.depth];
        let fields = candidates.iter().map(|&column| fields[column as usize]);
        let (atoms, each) = (list.atoms(), fields.clone());
        *cells = vectorised(
            #[inline(always)]
            || match self.has_two_classes {
                true => counter.count::<2>(atoms, *cell_bits, each, terms, totals),
                false => counter.count::<MOST_CLASSES>(atoms, *cell_bits, each, terms, totals),
            },
        );
        headrooms.resize(u64::BITS as usize, 0);
        for (field, totals) in zip(fields, totals) {
            headrooms[field.shift as usize] = totals.sums().gain + totals.entropy();
        }
    }
}
