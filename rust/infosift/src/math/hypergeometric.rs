//! What a cell's class counts would be by chance, which the permutation-corrected scores subtract.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{PoisonError, RwLock};

/// Cells below this size are cached without a lock. Larger ones are few in any one partition.
const SMALL_CELLS: u64 = 2048;
/// The bits of a NaN, which no expectation is.
const UNKNOWN: u64 = u64::MAX;
/// A term below this share of its sum changes nothing, nor does the tail beyond it.
const NEGLIGIBLE: f64 = 1e-19;

/// From this mean on, the series is as exact as the sum, whose length grows with the mean's root.
const SERIES_MEAN: f64 = 3e4;

/// Expectations over all permutations of one target, cached by cell size.
#[derive(Debug)]
pub(crate) struct Hypergeometric {
    pub(crate) rows: u64,
    /// Each class count above 1, with the number of classes that have it.
    classes: Vec<(u64, f64)>,
    small: Vec<AtomicU64>,
    large: RwLock<HashMap<u64, f64>>,
}

impl Hypergeometric {
    pub(crate) fn new(class_counts: &[u64]) -> Self {
        let rows = class_counts.iter().sum();
        Self {
            rows,
            classes: super::counts::tally(class_counts)
                .into_iter()
                .filter(|&(count, _)| count > 1)
                .collect(),
            small: (0..SMALL_CELLS.min(rows + 1)).map(|_| AtomicU64::new(UNKNOWN)).collect(),
            large: RwLock::default(),
        }
    }

    /// E[Σ K ln K] over the class counts K of `cell_size` rows drawn without replacement.
    ///
    /// The cell may not be larger than the table.
    #[inline]
    pub(crate) fn expected_xlogx(&self, cell_size: u64) -> f64 {
        match self.small.get(cell_size as usize).map(|slot| slot.load(Relaxed)) {
            Some(UNKNOWN) => self.fill_small(cell_size),
            Some(bits) => f64::from_bits(bits),
            None => self.look_up_large(cell_size),
        }
    }

    #[cold]
    fn fill_small(&self, cell_size: u64) -> f64 {
        let value = self.compute(cell_size);
        self.small[cell_size as usize].store(value.to_bits(), Relaxed);
        value
    }

    fn look_up_large(&self, cell_size: u64) -> f64 {
        let known =
            self.large.read().unwrap_or_else(PoisonError::into_inner).get(&cell_size).copied();
        known.unwrap_or_else(|| {
            let value = self.compute(cell_size);
            self.large.write().unwrap_or_else(PoisonError::into_inner).insert(cell_size, value);
            value
        })
    }

    fn compute(&self, cell_size: u64) -> f64 {
        assert!(cell_size <= self.rows, "a cell of {cell_size} rows among {}", self.rows);
        self.classes.iter().fold(0.0, |sum, &(count, classes)| {
            let is_large = count as f64 * cell_size as f64 >= SERIES_MEAN * self.rows as f64;
            let expected = if is_large { series_xlogx } else { hypergeometric_xlogx };
            sum + classes * expected(self.rows, count, cell_size)
        })
    }
}

/// E[K ln K], where K counts the `marked` rows among `drawn` out of `rows`.
///
/// Probabilities are taken relative to the mode's and divided by their sum at the end. Nothing
/// can overflow, and no digits are lost to the difference of large log-factorials.
fn hypergeometric_xlogx(rows: u64, marked: u64, drawn: u64) -> f64 {
    let mode = (u128::from(marked + 1) * u128::from(drawn + 1) / u128::from(rows + 2)) as f64;
    let (marked, drawn) = (marked as f64, drawn as f64);
    let slack = rows as f64 - marked - drawn;
    let (mut mass, mut sum) = (1.0, xlogx(mode));

    let (mut k, mut weight) = (mode, 1.0);
    while k < marked.min(drawn) {
        weight *= (marked - k) * (drawn - k) / ((k + 1.0) * (slack + k + 1.0));
        k += 1.0;
        let term = weight * xlogx(k);
        mass += weight;
        sum += term;
        if k > 1.0 && term < NEGLIGIBLE * sum {
            break;
        }
    }

    let (mut k, mut weight) = (mode, 1.0);
    while k > (-slack).max(0.0) && weight > NEGLIGIBLE {
        weight *= k * (slack + k) / ((marked - k + 1.0) * (drawn - k + 1.0));
        k -= 1.0;
        mass += weight;
        sum += weight * xlogx(k);
    }
    sum / mass
}

/// The same by Taylor's series about the mean μ, to within about 1/μ².
fn series_xlogx(rows: u64, marked: u64, drawn: u64) -> f64 {
    let (rows, share, drawn) = (rows as f64, marked as f64 / rows as f64, drawn as f64);
    let mean = drawn * share;
    let dispersion = (1.0 - share) * (rows - drawn) / (rows - 1.0);
    let skew = (1.0 - 2.0 * share) * (rows - 2.0 * drawn) / (rows - 2.0);
    xlogx(mean) + dispersion / 2.0 + dispersion * (dispersion / 4.0 - skew / 6.0) / mean
}

fn xlogx(count: f64) -> f64 {
    if count > 1.0 { count * count.ln() } else { 0.0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_close(found: f64, expected: f64) {
        assert!((found - expected).abs() <= 1e-13 * expected, "{found} is not {expected}");
    }

    fn by_enumeration(class_counts: &[u64], cell_size: u64) -> f64 {
        let draws = (0u32..1 << class_counts.iter().sum::<u64>())
            .filter(|draw| u64::from(draw.count_ones()) == cell_size);
        let values: Vec<f64> = draws
            .map(|mut draw| {
                class_counts.iter().fold(0.0, |sum, count| {
                    let in_class = (draw & ((1 << count) - 1)).count_ones();
                    draw >>= count;
                    sum + xlogx(in_class.into())
                })
            })
            .collect();
        values.iter().sum::<f64>() / values.len() as f64
    }

    #[test]
    fn equals_the_mean_over_every_draw() {
        for counts in [&[1][..], &[7], &[1, 1, 1], &[4, 2, 1, 1], &[3, 3, 0, 3, 2], &[11, 1]] {
            let hypergeometric = Hypergeometric::new(counts);
            for cell_size in 0..=counts.iter().sum() {
                let expected = by_enumeration(counts, cell_size);
                assert_close(hypergeometric.expected_xlogx(cell_size), expected);
                assert_close(hypergeometric.expected_xlogx(cell_size), expected);
            }
        }
    }

    #[test]
    fn keeps_a_collision_that_almost_never_happens() {
        let rows = 1e9;
        let both_drawn = 2.0 / (rows * (rows - 1.0));
        assert_close(hypergeometric_xlogx(rows as u64, 2, 2), both_drawn * xlogx(2.0));
    }

    #[test]
    fn the_series_matches_the_sum_where_it_takes_over() {
        for (rows, marked, drawn) in [
            (1_000_000_000, 300_000_000, 400_000_000),
            (1_000_000_000_000, 10_000_000, 3_000_000_000),
            (1_000_000, 100_000, 300_000),
            (40_000, 39_990, 30_010),
            (40_000, 30_000, 40_000),
        ] {
            let expected = hypergeometric_xlogx(rows, marked, drawn);
            assert_close(series_xlogx(rows, marked, drawn), expected);
        }
    }
}
