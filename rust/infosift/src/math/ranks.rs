//! A numeric column's order, and the transforms that keep nothing else of it.

use rand::Rng;
use rand::distr::Open01;
use rand::seq::SliceRandom;
use rayon::prelude::*;
use statrs::function::erf::erfc_inv;

const MOST_PACKED_ROWS: usize = 1 << 16;

/// A column's rows from the least value to the greatest. Missing values come last, and tie.
#[derive(Debug, Clone)]
pub(crate) struct Order(Vec<(u64, u32)>);

impl Order {
    pub(crate) fn new(values: &[f64]) -> Self {
        let keys = values.iter().map(|&value| sort_key(value));
        if values.len() <= MOST_PACKED_ROWS {
            return Self::of_keys(keys);
        }
        let mut keyed = Vec::from_iter(keys.zip(0..));
        keyed.par_sort_unstable();
        Self(keyed)
    }

    /// On this thread alone, so that it may run while others wait for its result.
    pub(crate) fn of_keys(keys: impl Iterator<Item = u64>) -> Self {
        let mut keyed = Vec::from_iter(keys.zip(0..));
        if keyed.len() > MOST_PACKED_ROWS {
            keyed.sort_unstable_by_key(|&(key, _)| key);
            return Self(keyed);
        }
        // Single words sort faster than pairs, so the row takes the last bits of its key.
        let unused = keyed.iter().fold(0, |bits, &(key, _)| bits | key).leading_zeros().min(16);
        let head = |key: u64| key << unused >> 16;
        let mut words =
            Vec::from_iter(keyed.iter().map(|&(key, row)| head(key) << 16 | u64::from(row)));
        words.sort_unstable();
        keyed = words.into_iter().map(|word| keyed[word as u16 as usize]).collect();
        keyed.chunk_by_mut(|a, b| head(a.0) == head(b.0)).for_each(<[_]>::sort_unstable);
        Self(keyed)
    }

    /// A hash that no increasing function of the values changes.
    pub(crate) fn fingerprint(&self) -> u64 {
        let runs = self.0.chunk_by(|a, b| a.0 == b.0).zip(0..);
        fingerprint(runs.flat_map(|(run, place)| run.iter().map(move |&(_, row)| (row, place))))
    }

    fn present(&self) -> &[(u64, u32)] {
        &self.0[..self.0.partition_point(|&(key, _)| key < sort_key(f64::NAN))]
    }

    /// The rows that have a value, in order.
    pub(crate) fn present_rows(&self) -> impl Iterator<Item = u32> {
        self.present().iter().map(|&(_, row)| row)
    }

    /// Each row's middle rank among its ties, as a share strictly between 0 and 1; NaN if missing.
    pub(crate) fn quantiles(&self) -> Vec<f64> {
        let (present, mut below) = (self.present(), 0);
        let mut quantiles = vec![f64::NAN; self.0.len()];
        for run in present.chunk_by(|a, b| a.0 == b.0) {
            let share = (below as f64 + (run.len() + 1) as f64 / 2.0) / (present.len() + 1) as f64;
            run.iter().for_each(|&(_, row)| quantiles[row as usize] = share);
            below += run.len();
        }
        quantiles
    }

    /// For each row, the number of distinct values below its own.
    pub(crate) fn dense_ranks(&self) -> Vec<u32> {
        let mut ranks = vec![0; self.0.len()];
        for (run, rank) in self.0.chunk_by(|a, b| a.0 == b.0).zip(0..) {
            run.iter().for_each(|&(_, row)| ranks[row as usize] = rank);
        }
        ranks
    }

    /// The ranks from 0, with ties broken at random.
    pub(crate) fn ranks(mut self, rng: &mut impl Rng) -> Vec<u32> {
        for run in self.0.chunk_by_mut(|a, b| a.0 == b.0) {
            run.shuffle(rng);
        }
        let mut ranks = vec![0; self.0.len()];
        for (&(_, row), rank) in self.0.iter().zip(0..) {
            ranks[row as usize] = rank;
        }
        ranks
    }
}

/// An integer that sorts as the value does, with both zeros equal and every NaN last.
pub(crate) fn sort_key(value: f64) -> u64 {
    let bits = (value + 0.0).to_bits();
    match value {
        _ if value.is_nan() => u64::MAX,
        _ if value < 0.0 => !bits,
        _ => bits | 1 << 63,
    }
}

/// A hash of (row, label) pairs in any order.
pub(crate) fn fingerprint(pairs: impl Iterator<Item = (u32, u32)>) -> u64 {
    pairs.fold(0, |sum: u64, (row, label)| {
        sum.wrapping_add(mix(u64::from(row) << 32 | u64::from(label)))
    })
}

/// Spreads each bit over the whole word.
pub(crate) fn mix(word: u64) -> u64 {
    let word = word.wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let word = (word ^ word >> 31).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    word ^ word >> 29
}

/// Φ⁻¹ of a probability strictly between 0 and 1.
pub(crate) fn normal_quantile(probability: f64) -> f64 {
    -std::f64::consts::SQRT_2 * erfc_inv(2.0 * probability)
}

/// Standard normal draws, given out so that they have these ranks.
///
/// Running sums of exponential draws, over their total, are uniform draws that come sorted.
pub(crate) fn normal_draws(ranks: &[u32], rng: &mut impl Rng) -> Vec<f64> {
    let mut total = 0.0;
    let mut step = || {
        total -= rng.sample::<f64, _>(Open01).ln();
        total
    };
    let mut sorted: Vec<f64> = ranks.iter().map(|_| step()).collect();
    let total = step().next_up();
    sorted.iter_mut().for_each(|sum| *sum = normal_quantile(*sum / total));
    ranks.iter().map(|&rank| sorted[rank as usize]).collect()
}
