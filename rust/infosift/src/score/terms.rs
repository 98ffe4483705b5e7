//! A score's terms as tables of fixed-point numbers.
//!
//! Integer sums are the same in any order, so no thread count, row order or kernel can change a
//! score or break a tie.

use std::iter::Sum;
use std::ops::{Add, AddAssign};

use super::objective::Objective;
use crate::math::{tally, xlogx};
use crate::simd::lanes::SMALL;

/// Classes of each size may have terms of their own, and share this many entries a table.
const MOST_STORED: usize = if cfg!(test) { 800 } else { 1 << 19 };

/// A gain in fixed point, less the constant of its [`Terms`].
pub(crate) type Gain = i64;

/// The gain and the potential of a set, or a part of them, or upper bounds on them.
///
/// The *potential* is the most gain that any superset could have.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Sums {
    pub(crate) gain: Gain,
    pub(crate) potential: Gain,
}

impl Add for Sums {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { gain: self.gain + other.gain, potential: self.potential + other.potential }
    }
}

impl AddAssign for Sums {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sum for Sums {
    #[inline(always)]
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), Self::add)
    }
}

/// Looks up a term by count. What one row alone contributes is taken out of every row, as it is
/// the same for all sets; so the entries are never negative, and those for 0 and 1 are zero.
pub(crate) struct TermTable<'a> {
    small: Vec<Gain>,
    compute: Box<dyn Fn(u64) -> Gain + Sync + Send + 'a>,
}

impl<'a> TermTable<'a> {
    fn new(term: impl Fn(u64) -> f64 + Sync + Send + 'a, largest: u64, per_nat: f64) -> Self {
        let single = term(1);
        let compute =
            move |count| ((term(count) - count as f64 * single).max(0.0) * per_nat).round() as Gain;
        Self { small: (0..=largest).map(&compute).collect(), compute: Box::new(compute) }
    }

    #[inline]
    pub(crate) fn at(&self, count: u64) -> Gain {
        match self.small.get(count as usize) {
            Some(&term) => term,
            None => (self.compute)(count),
        }
    }

    /// The entries that are stored: those for the smallest counts.
    pub(crate) fn small(&self) -> &[Gain] {
        &self.small
    }
}

/// The terms of the groups of one kind of class.
pub(crate) struct ClassTerms<'a> {
    pub(crate) gain: TermTable<'a>,
    pub(crate) potential: TermTable<'a>,
}

pub(crate) struct Terms<'a> {
    /// Classes whose terms are the same share a kind.
    pub(crate) kinds: Vec<ClassTerms<'a>>,
    pub(crate) kind_of_class: Vec<u32>,
    pub(crate) cell: TermTable<'a>,
    pub(crate) xlogx: TermTable<'a>,
    /// For each class, its [`Objective::added_rows`].
    pub(crate) added_rows: Option<Vec<[f64; 2]>>,
    /// For each kind in turn, what [`Self::pair`] gives for the smallest counts.
    pairs: Vec<Sums>,
    pairs_per_kind: usize,
    gain_constant: f64,
    potential_constant: f64,
    per_nat: f64,
}

impl<'a> Terms<'a> {
    pub(crate) fn new(objective: &'a dyn Objective, class_rows: &[u64]) -> Self {
        let rows: u64 = class_rows.iter().sum();
        // No sum of terms exceeds n·ln n by much; 2⁶⁰ leaves room to add a few such sums.
        let per_nat = (60.0 - (xlogx(rows) + rows as f64).log2().ceil()).exp2();
        let tallied = tally(class_rows);
        let affordable = (MOST_STORED / tallied.len()).max(SMALL);
        // A larger count takes so many rows to reach that one logarithm is nothing beside them.
        let stored = (rows / 8).clamp(256, 4096).min(rows).min(affordable as u64);
        let first_kind = if objective.varies_by_class() { 0 } else { tallied.len() - 1 };
        let kind_rows: Vec<u64> = tallied[first_kind..].iter().map(|&(rows, _)| rows).collect();
        let class_terms = |&rows: &u64| {
            let stored = stored.min(rows);
            ClassTerms {
                gain: TermTable::new(move |n| objective.group_term(rows, n), stored, per_nat),
                potential: TermTable::new(
                    move |n| objective.potential_term(rows, n),
                    stored,
                    per_nat,
                ),
            }
        };
        let constant = |single: &dyn Fn(u64) -> f64| {
            let by_class = tallied.iter().map(|&(rows, times)| times * rows as f64 * single(rows));
            objective.constant() + by_class.sum::<f64>()
        };
        let mut terms = Self {
            kinds: kind_rows.iter().map(class_terms).collect(),
            kind_of_class: (class_rows.iter())
                .map(|rows| kind_rows.partition_point(|kind| kind < rows) as u32)
                .collect(),
            cell: TermTable::new(move |count| objective.cell_term(count), stored, per_nat),
            xlogx: TermTable::new(xlogx, stored, per_nat),
            added_rows: class_rows.iter().map(|&rows| objective.added_rows(rows)).collect(),
            pairs: Vec::new(),
            pairs_per_kind: affordable.min(256),
            gain_constant: constant(&|rows| objective.group_term(rows, 1) - objective.cell_term(1)),
            potential_constant: constant(&|rows| objective.potential_term(rows, 1)),
            per_nat,
        };
        let counts = 0..terms.pairs_per_kind as u64;
        let kinds = kind_rows.iter().chain([&rows]).enumerate();
        terms.pairs = kinds
            .flat_map(|(kind, &most)| counts.clone().map(move |count| (kind, most.min(count))))
            .map(|(kind, count)| terms.any_pair(kind, count))
            .collect();
        terms
    }

    /// Stands for a cell where a kind of class is expected.
    pub(crate) fn cell_kind(&self) -> usize {
        self.kinds.len()
    }

    /// What a group of this kind, or a cell, adds to the gain and to the potential.
    #[inline]
    pub(crate) fn pair(&self, kind: usize, count: u64) -> Sums {
        if count < self.pairs_per_kind as u64 {
            self.pairs[kind * self.pairs_per_kind + count as usize]
        } else {
            self.any_pair(kind, count)
        }
    }

    /// What [`Self::pair`] gives for each count that fits in a byte, unless the kinds are too many.
    pub(crate) fn pairs_by_byte(&self, kind: usize) -> Option<&[Sums; 256]> {
        self.pairs[kind * self.pairs_per_kind..][..self.pairs_per_kind].first_chunk()
    }

    fn any_pair(&self, kind: usize, count: u64) -> Sums {
        match self.kinds.get(kind) {
            Some(class) => {
                Sums { gain: class.gain.at(count), potential: class.potential.at(count) }
            }
            None => Sums { gain: -self.cell.at(count), potential: 0 },
        }
    }

    /// The most that rounding changes a score: a unit for each of a row's terms, and the last
    /// digits of the logarithms.
    pub(crate) fn rounding(&self) -> f64 {
        2.0 / self.per_nat + 1e-12
    }

    pub(crate) fn per_nat(&self) -> f64 {
        self.per_nat
    }

    pub(crate) fn gain_in_nats(&self, gain: Gain) -> f64 {
        self.gain_constant + gain as f64 / self.per_nat
    }

    pub(crate) fn potential_in_nats(&self, potential: Gain) -> f64 {
        self.potential_constant + potential as f64 / self.per_nat
    }

    /// Saturates, so an infinite demand is one that no gain meets.
    pub(crate) fn potential_from_nats(&self, nats: f64) -> Gain {
        ((nats - self.potential_constant) * self.per_nat) as Gain
    }
}
