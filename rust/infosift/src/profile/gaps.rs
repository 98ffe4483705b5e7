//! The rows that lack a value in some column of a set.

use crate::table::{Code, Column, with_codes};

/// One bit for each row, set where a value is missing. Empty if none is.
#[derive(Debug, Default)]
pub(super) struct Gaps(Vec<u64>);

impl Gaps {
    pub(super) fn new(column: &Column<'_>, missing: Option<usize>) -> Self {
        let Some(missing) = missing else { return Self::default() };
        Self(with_codes!(column, |codes| codes
            .chunks(64)
            .map(|chunk| {
                let is_gap = chunk.iter().map(|code| code.index() == missing);
                is_gap.rfold(0, |word, is_gap| word << 1 | u64::from(is_gap))
            })
            .collect()))
    }

    pub(super) fn union(&self, other: &Self) -> Self {
        match (&self.0[..], &other.0[..]) {
            ([], only) | (only, []) => Self(only.to_vec()),
            (a, b) => Self(a.iter().zip(b).map(|(a, b)| a | b).collect()),
        }
    }

    pub(super) fn count(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    pub(super) fn contains(&self, row: usize) -> bool {
        self.0[row / 64] >> (row % 64) & 1 == 1
    }
}
