//! Counts a set's children from its atoms, up to sixteen values at a time.

use std::iter::zip;

use super::list::Atom;
use super::terms::{AtomTerms, ClassRows, Totals};
use crate::simd::vectorised;

/// The lanes of one vector. A pass fills two: one for each pair of classes, or both for two classes.
const VECTOR: usize = 8;
const LANES: usize = 2 * VECTOR;

/// Where a column's code lies in the keys.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct KeyField {
    pub(super) shift: u32,
    pub(super) levels: u32,
}

impl KeyField {
    pub(super) fn width(self) -> u32 {
        self.levels.next_power_of_two().ilog2()
    }

    pub(super) fn bits(self) -> u64 {
        ((1 << self.width()) - 1) << self.shift
    }
}

/// Lane i passes the atoms with `(key >> shift) & masks[i] == values[i]`.
#[derive(Clone, Copy, Default)]
struct AtomLanes {
    shift: u32,
    masks: [u32; LANES],
    values: [u32; LANES],
    lanes: usize,
}

/// For each lane, the rows of two classes up to the end of a cell.
type Running = [u32; LANES];

#[derive(Default)]
pub(super) struct ChildCounter {
    cell_of_atom: Vec<u32>,
    /// The rows of each cell, and those that the values so far leave of them.
    in_cell: Vec<ClassRows>,
    rest: Vec<ClassRows>,
    batches: Vec<AtomLanes>,
    running: Vec<Running>,
}

impl ChildCounter {
    /// Hands over the totals of each child in turn, and returns the parent's number of cells.
    /// The fields must rise in the keys.
    #[inline(always)]
    pub(super) fn count<const CLASSES: usize>(
        &mut self,
        atoms: &[Atom],
        cell_bits: u64,
        fields: impl Iterator<Item = KeyField> + Clone,
        terms: &AtomTerms<'_>,
        totals: &mut Vec<Totals>,
    ) -> usize {
        let cells = self.find_cells(atoms, cell_bits);
        self.assign_lanes(fields.clone(), LANES / (CLASSES / 2));
        if self.running.len() < cells {
            self.running.resize(cells, Running::default());
        }
        let (running, in_cell) = (&mut self.running[..cells], &self.in_cell[..cells]);
        let (mut batches, mut lanes) = (self.batches.iter(), 0..0);
        totals.clear();
        for field in fields {
            let mut sum = Totals::default();
            in_cell.clone_into(&mut self.rest);
            for _ in 1..field.levels {
                if lanes.is_empty()
                    && let Some(batch) = batches.next()
                {
                    let run = match (CLASSES, batch.lanes) {
                        (2, ..=VECTOR) => run::<1, false>,
                        (2, _) => run::<2, false>,
                        _ => run::<2, true>,
                    };
                    run(batch, atoms, &self.cell_of_atom, running);
                    lanes = 0..batch.lanes;
                }
                let (lane, mut before) = (lanes.next().unwrap_or(0) % LANES, 0);
                let counts = zip(&*running, &mut self.rest).map(|(running, rest)| {
                    let high = if CLASSES > 2 { running[lane % VECTOR + VECTOR] } else { 0 };
                    let up_to = u64::from(high) << 32 | u64::from(running[lane]);
                    let rows = up_to - std::mem::replace(&mut before, up_to);
                    *rest -= rows;
                    rows
                });
                sum = sum.plus(terms.totals::<CLASSES>(counts));
            }
            totals.push(sum.plus(terms.totals::<CLASSES>(self.rest.iter().copied())));
        }
        cells
    }

    /// Returns their number.
    #[inline(always)]
    fn find_cells(&mut self, atoms: &[Atom], cell_bits: u64) -> usize {
        let Some(first) = atoms.first() else { return 0 };
        if self.in_cell.len() < atoms.len() {
            self.in_cell.resize(atoms.len(), 0);
            self.cell_of_atom.resize(atoms.len(), 0);
        }
        let (in_cell, mut cell, mut key, mut rows) = (&mut self.in_cell[..], 0, first.key, 0);
        for (atom, its_cell) in zip(atoms, &mut self.cell_of_atom) {
            let is_new = (std::mem::replace(&mut key, atom.key) ^ atom.key) & cell_bits != 0;
            cell += usize::from(is_new);
            rows = atom.rows + std::hint::select_unpredictable(is_new, 0, rows);
            (in_cell[cell], *its_cell) = (rows, cell as u32);
        }
        cell + 1
    }

    /// A column's first value gets no lane: its rows are those that the others leave.
    #[inline(always)]
    fn assign_lanes(&mut self, fields: impl Iterator<Item = KeyField>, most: usize) {
        self.batches.clear();
        for field in fields {
            let fits = |batch: &AtomLanes| {
                batch.lanes < most && field.shift + field.width() <= batch.shift + u32::BITS
            };
            for value in 1..field.levels {
                if !self.batches.last().is_some_and(fits) {
                    self.batches.push(AtomLanes { shift: field.shift, ..AtomLanes::default() });
                }
                let last = self.batches.len() - 1;
                let batch = &mut self.batches[last];
                batch.masks[batch.lanes] = (field.bits() >> batch.shift) as u32;
                batch.values[batch.lanes] = value << (field.shift - batch.shift);
                batch.lanes += 1;
            }
        }
    }
}

/// Stores after every atom, as the end of a cell would be a branch that is seldom foreseen.
#[inline(never)]
fn run<const VECTORS: usize, const BY_CLASS: bool>(
    batch: &AtomLanes,
    atoms: &[Atom],
    cells: &[u32],
    to: &mut [Running],
) {
    vectorised(
        #[inline(always)]
        || {
            let (AtomLanes { shift, masks, values, .. }, mut running) =
                (*batch, [[0; VECTOR]; VECTORS]);
            for (atom, &cell) in zip(atoms, cells) {
                let key = (atom.key >> shift) as u32;
                for (vector, running) in running.iter_mut().enumerate() {
                    let (rows, first) = if BY_CLASS {
                        (atom.rows >> (32 * vector), 0)
                    } else {
                        (atom.rows, VECTOR * vector)
                    };
                    for (lane, running) in (first..).zip(running) {
                        *running += rows as u32
                            & u32::from(key & masks[lane] == values[lane]).wrapping_neg();
                    }
                }
                to[cell as usize][..VECTORS * VECTOR].copy_from_slice(running.as_flattened());
            }
        },
    );
}
