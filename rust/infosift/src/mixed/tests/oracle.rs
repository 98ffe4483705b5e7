//! The estimators as they are defined, by comparing every pair of rows.

use statrs::function::gamma::digamma;

use super::Columns;
use crate::mixed::Estimator;

pub(super) fn distance(axes: &[impl AsRef<[f64]>], a: usize, b: usize) -> f64 {
    axes.iter().map(|axis| (axis.as_ref()[a] - axis.as_ref()[b]).abs()).fold(0.0, f64::max)
}

/// The distance from `row` to the k-th nearest other one of `rows`.
pub(super) fn radius(axes: &[impl AsRef<[f64]>], rows: &[usize], row: usize, k: usize) -> f64 {
    let mut distances: Vec<f64> = rows.iter().map(|&other| distance(axes, row, other)).collect();
    *distances.select_nth_unstable_by(k, f64::total_cmp).1
}

pub(super) fn entropy(sets: &[&Columns], k: usize) -> f64 {
    let n = sets[0].0.len();
    let axes: Vec<&Vec<f64>> = sets.iter().flat_map(|set| &set.1).collect();
    let of_row = |row: usize| {
        let same = |&other: &usize| sets.iter().all(|set| set.0[other] == set.0[row]);
        let cell: Vec<usize> = (0..n).filter(same).collect();
        let (m, k) = (cell.len() as f64, k.min(cell.len() - 1));
        let surprise = (n as f64 / m).ln();
        if k == 0 || axes.is_empty() {
            return surprise;
        }
        let log_volume = axes.len() as f64 * (2.0 * radius(&axes, &cell, row, k)).ln();
        surprise + digamma(m) - digamma(k as f64) + log_volume
    };
    (0..n).map(of_row).sum::<f64>() / n as f64
}

pub(super) fn cmih([x, y, z]: [&Columns; 3], k: usize) -> f64 {
    entropy(&[x, z], k) + entropy(&[y, z], k) - entropy(&[x, y, z], k) - entropy(&[z], k)
}

/// FP, MS or RAVK. X and Y must vary.
pub(super) fn counting([x, y, z]: [&Columns; 3], estimator: Estimator, k: usize) -> f64 {
    let n = x.0.len();
    let varies = z.0.iter().any(|&label| label != z.0[0])
        || z.1.iter().any(|axis| axis.iter().any(|&value| value != axis[0]));
    let of_row = |row: usize| {
        let distances = |sets: &[&Columns]| -> Vec<f64> {
            let apart = |other: usize, set: &Columns| {
                distance(&set.1, row, other).max(f64::from(set.0[row] != set.0[other]))
            };
            let farthest = |other| sets.iter().map(|g| apart(other, g)).fold(0.0, f64::max);
            (0..n).filter(|&other| other != row).map(farthest).collect()
        };
        let radius = *distances(&[x, y, z]).select_nth_unstable_by(k - 1, f64::total_cmp).1;
        let inside = |d: &f64| if estimator == Estimator::Fp { *d < radius } else { *d <= radius };
        let count = |sets: &[&Columns]| distances(sets).into_iter().filter(inside).count() as f64;
        let (a, b, all) = (count(&[x, z]), count(&[y, z]), count(&[x, y, z]));
        let c = |extra: f64| if varies { count(&[z]) + extra } else { n as f64 };
        match estimator {
            Estimator::Fp => {
                digamma(k as f64) + digamma(c(1.0)) - digamma(a + 1.0) - digamma(b + 1.0)
            }
            Estimator::Ms => digamma(all) + digamma(c(0.0)) - digamma(a) - digamma(b),
            _ => digamma(all) + (c(0.0) + 1.0).ln() - (a + 1.0).ln() - (b + 1.0).ln(),
        }
    };
    (0..n).map(of_row).sum::<f64>() / n as f64
}
