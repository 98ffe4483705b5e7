//! What a cell adds to a set's sums, looked up from its packed class counts.

use crate::score::{Gain, Sums, Terms};
use crate::table::Table;

/// The rows of each class, in 16 bits each.
pub(super) type ClassRows = u64;
pub(super) const CLASS_BITS: usize = 16;
pub(super) const MOST_CLASSES: usize = 4;
/// Counts up to here are stored, or as far as the [`Terms`] are. Larger ones are few in any one set.
const ALWAYS_STORED: u64 = 1024;

/// The gain, the potential and n·H(Y | cells), padded to the width of a vector.
#[derive(Debug, Clone, Copy, Default)]
#[repr(align(32))]
pub(super) struct Totals([Gain; 4]);

impl Totals {
    #[inline(always)]
    pub(super) fn plus(self, other: Self) -> Self {
        Self(std::array::from_fn(|at| self.0[at] + other.0[at]))
    }

    pub(super) fn sums(self) -> Sums {
        Sums { gain: self.0[0], potential: self.0[1] }
    }

    pub(super) fn entropy(self) -> Gain {
        self.0[2]
    }
}

/// Shared by all workers.
pub(crate) struct AtomTables {
    /// By count, all equally long: a table for each class, and the last for cells.
    totals: [Vec<Totals>; MOST_CLASSES + 1],
    xlogx: Vec<Gain>,
}

impl AtomTables {
    pub(crate) fn new(table: &Table<'_>, terms: &Terms<'_>) -> Self {
        let most = ALWAYS_STORED.max(terms.xlogx.small().len() as u64);
        let counts = 0..=table.weight.min(if cfg!(test) { 40 } else { most });
        let xlogx: Vec<_> = counts.clone().map(|count| terms.xlogx.at(count)).collect();
        let totals = std::array::from_fn(|class| {
            let is_cell = class == MOST_CLASSES;
            let most = if is_cell { Some(&table.weight) } else { table.class_rows.get(class) };
            let term = |(count, &xlogx)| match most {
                Some(&most) if count <= most => totals_of(terms, class, count, xlogx),
                _ => Totals::default(),
            };
            counts.clone().zip(&xlogx).map(term).collect()
        });
        Self { totals, xlogx }
    }
}

/// The tables, with the terms that they were made from.
#[derive(Clone, Copy)]
pub(crate) struct AtomTerms<'a> {
    pub(crate) tables: &'a AtomTables,
    pub(crate) terms: &'a Terms<'a>,
}

impl AtomTerms<'_> {
    /// The sum over some cells, of a target with at most `CLASSES` classes.
    #[inline(always)]
    pub(super) fn totals<const CLASSES: usize>(
        &self,
        cells: impl Iterator<Item = ClassRows>,
    ) -> Totals {
        let of_cells = &self.tables.totals[MOST_CLASSES][..];
        let of_class: [_; CLASSES] =
            std::array::from_fn(|at| &self.tables.totals[at][..of_cells.len()]);
        let (mut common, mut rare) = (Totals::default(), Totals::default());
        for rows in cells {
            let counts = unpack::<CLASSES>(rows);
            if let Some(&of_cell) = of_cells.get(counts.iter().sum::<usize>()) {
                let add = |sum: Totals, class: usize| sum.plus(of_class[class][counts[class]]);
                common = common.plus((0..CLASSES).fold(of_cell, add));
            } else {
                self.add_large_cell(rows, &mut rare);
            }
        }
        common.plus(rare)
    }

    /// n·H(Y | cells)
    #[inline(always)]
    pub(super) fn entropy<const CLASSES: usize>(
        &self,
        cells: impl Iterator<Item = ClassRows>,
    ) -> Gain {
        let (xlogx, mut common, mut rare) = (&self.tables.xlogx[..], 0, Totals::default());
        for rows in cells {
            let counts = unpack::<CLASSES>(rows);
            match xlogx.get(counts.iter().sum::<usize>()) {
                Some(&of_cell) => common += counts.iter().fold(of_cell, |sum, &n| sum - xlogx[n]),
                None => self.add_large_cell(rows, &mut rare),
            }
        }
        common + rare.entropy()
    }

    #[cold]
    #[inline(never)]
    fn add_large_cell(&self, rows: ClassRows, sum: &mut Totals) {
        let counts = unpack::<MOST_CLASSES>(rows);
        for (class, count) in counts.into_iter().chain([counts.iter().sum()]).enumerate() {
            let (terms, rows) = (self.terms, count as u64);
            let computed = || totals_of(terms, class, rows, terms.xlogx.at(rows));
            *sum = sum.plus(self.tables.totals[class].get(count).copied().unwrap_or_else(computed));
        }
    }
}

/// The class after the last that there can be stands for a cell.
fn totals_of(terms: &Terms<'_>, class: usize, count: u64, xlogx: Gain) -> Totals {
    let (kind, entropy) = match class {
        MOST_CLASSES => (terms.cell_kind(), xlogx),
        _ => (terms.kind_of_class[class] as usize, -xlogx),
    };
    let Sums { gain, potential } = terms.pair(kind, count);
    Totals([gain, potential, entropy, 0])
}

#[inline(always)]
fn unpack<const CLASSES: usize>(rows: ClassRows) -> [usize; CLASSES] {
    std::array::from_fn(|class| usize::from((rows >> (CLASS_BITS * class)) as u16))
}
