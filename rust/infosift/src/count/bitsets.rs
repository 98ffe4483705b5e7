//! Sums small integers over the rows of a cell by counting bits, 64 rows at a time.

use crate::simd::InstructionSet;

/// The largest value that [`BitSlices`] hold.
pub(crate) const LARGEST_VALUE: u8 = 7;

/// The rows of a cell, and the sum of their values.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Tally {
    pub(crate) rows: u32,
    pub(crate) sum: u32,
}

/// A set of rows, each with a value of three bits: one bitset for the rows and one for each bit.
#[derive(Default)]
pub(crate) struct BitSlices(Vec<[u64; 4]>);

impl BitSlices {
    pub(crate) fn new(values: impl ExactSizeIterator<Item = u8>) -> Self {
        let mut words = vec![[0; 4]; values.len().div_ceil(64)];
        for (row, value) in values.enumerate() {
            let bits = u64::from(value) << 1 | 1;
            for (plane, word) in words[row / 64].iter_mut().enumerate() {
                *word |= (bits >> plane & 1) << (row % 64);
            }
        }
        Self(words)
    }

    /// Becomes the rows of `whole` that are in `set`.
    pub(crate) fn restrict(&mut self, whole: &Self, set: &[u64]) {
        self.0.clear();
        self.0.extend(whole.0.iter().zip(set).map(|(planes, word)| planes.map(|p| p & word)));
    }

    /// Tallies the rows in each of some bitsets, which lie end to end.
    pub(crate) fn tally(&self, sets: &[u64], tallies: &mut [Tally]) {
        let read =
            |[rows, ones, twos, fours]: [u32; 4]| Tally { rows, sum: ones + 2 * twos + 4 * fours };
        InstructionSet::widest().count_shared(&self.0, sets, tallies, read);
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;
    use crate::base::seeded;

    proptest! {
        #![proptest_config(seeded::config(30))]

        #[test]
        fn bitsets_sum_as_a_loop_does(
            rows in vec((0..=LARGEST_VALUE, prop::bool::weighted(0.99)), 1..5000),
        ) {
            let planes = BitSlices::new(rows.iter().map(|row| row.0));
            let (mut set, mut expected) = (vec![0; rows.len().div_ceil(64)], Tally::default());
            for (at, &(value, _)) in rows.iter().enumerate().filter(|(_, row)| row.1) {
                set[at / 64] |= 1 << (at % 64);
                expected = Tally { rows: expected.rows + 1, sum: expected.sum + u32::from(value) };
            }
            let mut found = [Tally::default()];
            planes.tally(&set, &mut found);
            prop_assert_eq!(found[0], expected);
        }
    }
}
