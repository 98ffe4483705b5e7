//! The terms cos πju of a column's shares u, which are screened on bins and made only when wanted.

use std::array::from_fn;
use std::f32::consts::PI;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use crate::math::linalg::dot_in_lanes;
use crate::mixed::constants::RANK_COSINES;

/// The fastest cosine turns by an eighth of a radian between a bin's middle and its edge.
const BINS: usize = 256;

/// Each degree's cosine at the middle of each bin.
static AT_BINS: LazyLock<[[f32; BINS]; RANK_COSINES + 1]> = LazyLock::new(|| {
    from_fn(|degree| from_fn(|bin| (PI * degree as f32 * (bin as f32 + 0.5) / BINS as f32).cos()))
});

#[derive(Debug)]
pub(super) struct Cosines {
    first: Vec<f32>,
    bins: Vec<u8>,
    /// Each degree on offer, with about the squared length of its term less its mean.
    pub(super) degrees: Vec<(usize, f64)>,
}

impl Cosines {
    /// Rows that lack the column have strata of their own, so any one share will do for them.
    pub(super) fn new(shares: impl Iterator<Item = f64>, degrees: RangeInclusive<usize>) -> Self {
        let shares = Vec::from_iter(shares.map(|u| if u.is_nan() { 0.5 } else { u as f32 }));
        let first = shares.iter().map(|u| sine(PI * (0.5 - u))).collect();
        let bins = shares.iter().map(|u| (u * BINS as f32) as u8).collect();
        let mut cosines = Self { first, bins, degrees: Vec::new() };
        let sizes = cosines.by_bin(std::iter::repeat(&1.0));
        let square = |cosine: &[f32; BINS]| {
            let weighted: [f32; BINS] = from_fn(|bin| sizes[bin] * cosine[bin]);
            let sum = dot_in_lanes(cosine, &sizes);
            (dot_in_lanes(cosine, &weighted) - sum * sum / cosines.bins.len() as f32).max(1.0)
        };
        cosines.degrees = degrees.map(|degree| (degree, square(&AT_BINS[degree]).into())).collect();
        cosines
    }

    pub(super) fn term(&self, degree: usize) -> Vec<f32> {
        let (mut before, mut last) = (vec![1.0; self.first.len()], self.first.clone());
        for _ in 1..degree {
            let rows = before.iter_mut().zip(&last).zip(&self.first);
            rows.for_each(|((before, last), first)| *before = 2.0 * first * last - *before);
            std::mem::swap(&mut before, &mut last);
        }
        last
    }

    /// About the dot product of each term on offer with `vector`.
    pub(super) fn products(&self, vector: &[f32]) -> impl Iterator<Item = f64> {
        let sums = self.by_bin(vector.iter());
        self.degrees.iter().map(move |&(degree, _)| dot_in_lanes(&AT_BINS[degree], &sums).into())
    }

    fn by_bin<'a>(&self, values: impl Iterator<Item = &'a f32>) -> [f32; BINS] {
        // In four parts, so that rows of one bin need not wait for each other.
        let mut sums = [[0.0; BINS]; 4];
        for (row, (&bin, value)) in self.bins.iter().zip(values).enumerate() {
            sums[row % 4][usize::from(bin)] += value;
        }
        from_fn(|bin| sums.iter().map(|part| part[bin]).sum())
    }
}

/// Within a quarter turn of 0, by Taylor's series, which vectorises.
fn sine(angle: f32) -> f32 {
    let factors = [110.0, 72.0, 42.0, 20.0, 6.0].map(f32::recip);
    angle * factors.into_iter().fold(1.0, |rest, factor| 1.0 - angle * angle * factor * rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn terms_are_cosines_and_bins_give_their_products() {
        let shares = Vec::from_iter((1..2000).map(|row| (f64::from(row) / 2000.0).powi(2)));
        let cosines = Cosines::new(shares.iter().copied(), 1..=RANK_COSINES);
        let vector = cosines.term(17);
        for (&(degree, _), product) in cosines.degrees.iter().zip(cosines.products(&vector)) {
            let term = cosines.term(degree);
            let exact = shares.iter().map(|&u| (PI * degree as f32 * u as f32).cos());
            assert!(exact.zip(&term).all(|(exact, found)| (exact - found).abs() < 1e-3));
            assert!((product - f64::from(dot_in_lanes(&term, &vector))).abs() < 20.0);
        }
    }
}
