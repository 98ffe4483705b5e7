//! The rows that lack a value in some column of a set.

use crate::table::{Code, Column, with_codes};

/// One bit for each row, set where a value is missing.
#[derive(Debug, Clone)]
pub(super) struct Gaps(Vec<u64>);

impl Gaps {
    pub(super) fn new(column: &Column<'_>, missing: usize) -> Self {
        Self(with_codes!(column, |codes| codes
            .chunks(64)
            .map(|chunk| {
                let is_gap = chunk.iter().map(|code| code.index() == missing);
                is_gap.rfold(0, |word, is_gap| word << 1 | u64::from(is_gap))
            })
            .collect()))
    }

    /// The rows that any of `all` lacks; `None` if there is nothing to unite.
    pub(super) fn union<'a>(mut all: impl Iterator<Item = &'a Self>) -> Option<Self> {
        let mut union = all.next()?.clone();
        for other in all {
            union.0.iter_mut().zip(&other.0).for_each(|(word, other)| *word |= other);
        }
        Some(union)
    }

    pub(super) fn count(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    pub(super) fn contains(&self, row: usize) -> bool {
        self.0[row / 64] >> (row % 64) & 1 == 1
    }
}
