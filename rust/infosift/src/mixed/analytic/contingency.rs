//! A test on counts that holds in strata of any size.
//!
//! Within a stratum, T = Σ a(i, j) b(i, j) over pairs of different rows, where a is 0 unless the
//! rows share their category of X, and b likewise for Y. With weights of one over a category's
//! size, nT is Pearson's X² but for the pairs of a row with itself, which make X² erratic in sparse
//! tables. T is a Mantel statistic, so its moments under shuffling are known exactly.

use super::tails::ln_tail;
use crate::mixed::categories::Categories;
use crate::mixed::constants::{RARE_ROWS, SPARSE_SKEW};

/// For each way in which two pairs can overlap: the rows that they span, and their arrangements.
const TWO_PAIRS: [(usize, f64); 3] = [(2, 2.0), (3, 4.0), (4, 1.0)];
const THREE_PAIRS: [(usize, f64); 8] =
    [(2, 4.0), (3, 24.0), (3, 8.0), (4, 6.0), (4, 8.0), (4, 24.0), (5, 12.0), (6, 1.0)];

/// ln p for X and Y given the strata, or `None` if shuffling within them changes nothing.
pub(super) fn test(x: &Categories, y: &Categories, strata: &Categories) -> Option<f64> {
    let [excess, variance, third, sparse] = moments(x, y, strata);
    (variance > 1e-9).then(|| ln_tail(excess, variance, third + SPARSE_SKEW * sparse.max(0.0)))
}

/// Σ nT over the strata less its mean, its second and third cumulants, and the part of the third
/// that single pairs of rows make, which vanishes in a dense table.
fn moments(x: &Categories, y: &Categories, strata: &Categories) -> [f64; 4] {
    let (x, y) = (strata.split(&x.codes), strata.split(&y.codes));
    let margins = x.sizes_within(strata).into_iter().zip(y.sizes_within(strata));
    let cells = x.split(&y.codes);
    let (x_sizes, y_sizes) = (x.sizes(), y.sizes());
    let mut observed = vec![0.0; strata.count];
    for (row, size) in cells.first_rows().zip(cells.sizes()) {
        let weights = weight(x_sizes[x.codes[row] as usize] as f64)
            * weight(y_sizes[y.codes[row] as usize] as f64);
        observed[strata.codes[row] as usize] += weights * falling(size as f64, 2);
    }
    let mut total = [0.0; 4];
    for ((x, y), observed) in margins.zip(observed) {
        if x.len() > 1 && y.len() > 1 {
            let (n, a, b) = (x.iter().sum::<u64>() as f64, Overlaps::new(&x), Overlaps::new(&y));
            let mean = |ways: &[(usize, f64)], a: &[f64], b: &[f64]| -> f64 {
                let each = ways.iter().zip(a.iter().zip(b)).filter(|(way, _)| way.0 as f64 <= n);
                each.map(|(&(rows, count), (a, b))| count * a * b / falling(n, rows)).sum()
            };
            total[0] += n * (observed - a.mean * b.mean * falling(n, 2));
            total[1] += n * n * mean(&TWO_PAIRS, &a.two, &b.two);
            total[2] += n * n * n * mean(&THREE_PAIRS, &a.three, &b.three);
            total[3] += n * n * n * mean(&THREE_PAIRS[..1], &a.three, &b.three);
        }
    }
    total
}

fn weight(size: f64) -> f64 {
    (size + RARE_ROWS).recip()
}

fn falling(n: f64, count: usize) -> f64 {
    (0..count).map(|taken| n - taken as f64).product()
}

/// Sums of products of one side's centred pair weights, over each way in which pairs overlap.
struct Overlaps {
    mean: f64,
    two: [f64; 3],
    three: [f64; 8],
}

impl Overlaps {
    fn new(sizes: &[u64]) -> Self {
        let sizes = sizes.iter().map(|&size| size as f64);
        let n: f64 = sizes.clone().sum();
        let mean = sizes.clone().map(|m| weight(m) * falling(m, 2)).sum::<f64>() / falling(n, 2);
        // With a the centred matrix and r its row sums: Σa², Σr², Σa³, Σra², Σr³, r'ar and tr a³.
        let [mut a2, mut r2, mut a3, mut ra2, mut r3, mut rar, mut triangle] = [0.0; 7];
        let mut all_different = falling(n, 3);
        for m in sizes {
            let (same, other) = (weight(m) - mean, -mean);
            let row = |power| (m - 1.0) * same.powi(power) + (n - m) * other.powi(power);
            let (r, two_same) = (row(1), 3.0 * falling(m, 2) * (n - m));
            a2 += m * row(2);
            r2 += m * r * r;
            a3 += m * row(3);
            ra2 += m * r * row(2);
            r3 += m * r.powi(3);
            rar += (weight(m) * falling(m, 2) + mean * m) * r * r;
            triangle += falling(m, 3) * same.powi(3) + two_same * same * other * other;
            all_different -= falling(m, 3) + two_same;
        }
        triangle -= all_different * mean.powi(3);
        let (double_joined, double_apart) = (ra2 - a3, 2.0 * a3 - 4.0 * ra2);
        let (star, path) = (r3 - 3.0 * ra2 + 2.0 * a3, rar - 2.0 * ra2 + a3 - triangle);
        // The sums with a pair apart follow from the others, as all of a sums to 0.
        let one_apart = -(4.0 * double_joined + 2.0 * triangle + 2.0 * star + 4.0 * path);
        let all_apart = -(4.0 * double_apart + 8.0 * path + 8.0 * one_apart);
        Self {
            mean,
            two: [a2, r2 - a2, 2.0 * a2 - 4.0 * r2],
            three: [a3, double_joined, triangle, double_apart, star, path, one_apart, all_apart],
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn shuffles(items: &[u32]) -> Vec<Vec<u32>> {
        let starting_with = |first: usize| {
            let rest = shuffles(&[&items[..first], &items[first + 1..]].concat());
            rest.into_iter().map(move |rest| [&[items[first]], &rest[..]].concat())
        };
        if items.is_empty() {
            vec![vec![]]
        } else {
            (0..items.len()).flat_map(starting_with).collect()
        }
    }

    proptest! {
        #![proptest_config(crate::base::seeded::config(30))]

        #[test]
        fn the_moments_are_those_of_all_shuffles(rows in prop::collection::vec((0..3u32, 0..3u32), 2..8)) {
            let (x, y): (Vec<u32>, Vec<u32>) = rows.into_iter().unzip();
            let n = x.len();
            let kernel = |side: &[u32], i: usize, j: usize| {
                let size = side.iter().filter(|&&label| label == side[i]).count();
                f64::from(i != j && side[i] == side[j]) * weight(size as f64)
            };
            let statistic = |x: &[u32]| -> f64 {
                (0..n * n).map(|k| n as f64 * kernel(x, k / n, k % n) * kernel(&y, k / n, k % n)).sum()
            };
            let null: Vec<f64> = shuffles(&x).iter().map(|x| statistic(x)).collect();
            let mean = null.iter().sum::<f64>() / null.len() as f64;
            let central = |k| null.iter().map(|t| (t - mean).powi(k)).sum::<f64>() / null.len() as f64;

            // Two equal strata, whose cumulants add.
            let twice = |labels: &[u32]| Categories::single(2 * n).split(&labels.repeat(2));
            let strata = Categories::single(2 * n).split(&[vec![0; n], vec![1; n]].concat());
            let expected = [statistic(&x) - mean, central(2), central(3)];
            for (found, expected) in moments(&twice(&x), &twice(&y), &strata).into_iter().zip(expected) {
                prop_assert!((found - 2.0 * expected).abs() < 1e-10);
            }
        }
    }
}
