//! Counts a set's full table, empty entries included, in one pass over the rows as they lie.

use std::ops::{AddAssign, BitOr};

use super::keys::{EntryIndex, Keys, NARROW_ENTRIES, append_digit, with_digit};
use crate::simd::vectorised;
use crate::table::Column;

const ROWS_AT_A_TIME: usize = if cfg!(test) { 100 } else { 2048 };

/// The narrowest type that holds all the rows is the quickest.
pub(crate) trait Count:
    Copy + Default + AddAssign + BitOr<Output = Self> + Into<u64>
{
}

impl Count for u16 {}
impl Count for u32 {}
impl Count for u64 {}

/// A table of counts, with the buffers that fill it.
#[derive(Default)]
pub(crate) struct Grid<C> {
    counts: Vec<C>,
    narrow: Vec<u16>,
    wide: Vec<u32>,
}

impl<C: Count> Grid<C> {
    /// Zeros that follow the counts, so that a vector may read past their end.
    const SLACK: usize = 32;

    /// Counts by the keys with one or more digits appended. The entries must number under 2³².
    pub(crate) fn count<'c>(
        &mut self,
        prefix: &Keys,
        digits: impl Iterator<Item = Column<'c>> + Clone,
        weight: impl Fn(usize) -> C,
    ) -> &mut [C] {
        let entries = prefix.entries().unwrap_or(0);
        let entries = digits.clone().fold(entries, |entries, digit| entries * digit.levels());
        let (counts, prefix) = (&mut self.counts, prefix.keys());
        let room = (entries + Self::SLACK).max(NARROW_ENTRIES);
        if counts.len() < room {
            *counts = vec![C::default(); room];
        }
        counts[..entries + Self::SLACK].fill(C::default());
        vectorised(
            #[inline(always)]
            || match entries {
                // With a place for every narrow key, no index needs a check.
                ..NARROW_ENTRIES => {
                    tally(prefix, digits, &mut self.narrow, &mut counts[..NARROW_ENTRIES], weight)
                }
                _ => tally(prefix, digits, &mut self.wide, counts, weight),
            },
        );
        &mut self.counts[..entries]
    }

    /// The last counts, and the zeros after them.
    pub(crate) fn with_slack(&self) -> &[C] {
        &self.counts
    }
}

#[inline(always)]
fn tally<'c, K: EntryIndex, C: AddAssign>(
    prefix: &[u16],
    digits: impl Iterator<Item = Column<'c>> + Clone,
    keys: &mut Vec<K>,
    counts: &mut [C],
    weight: impl Fn(usize) -> C,
) {
    keys.resize(ROWS_AT_A_TIME, K::default());
    for (block, prefix) in prefix.chunks(ROWS_AT_A_TIME).enumerate() {
        let (first_row, keys) = (block * ROWS_AT_A_TIME, &mut keys[..prefix.len()]);
        for (place, digit) in digits.clone().enumerate() {
            match place {
                0 => with_digit(keys, prefix, digit, first_row),
                _ => append_digit(keys, digit, first_row),
            }
        }
        // Neighbouring rows often agree, and would wait for each other's increments.
        let part = keys.len() / 4;
        let parts: [&[K]; 4] = std::array::from_fn(|at| &keys[at * part..][..part]);
        for row in 0..part {
            for (at, keys) in parts.iter().enumerate() {
                counts[keys[row].into() as usize] += weight(first_row + at * part + row);
            }
        }
        for (row, &key) in keys.iter().enumerate().skip(4 * part) {
            counts[key.into() as usize] += weight(first_row + row);
        }
    }
}
