//! Families of smooth functions of a column's ranks.

use std::f64::consts::PI;

use crate::mixed::sample::{Axis, normal_quantile};

/// Each present row's rank as a share strictly between 0 and 1; NaN for the others.
pub(crate) fn quantiles(axis: &Axis) -> Vec<f64> {
    let present = axis.values.iter().filter(|value| !value.is_nan()).count() as u32;
    let share = |&rank: &u32| f64::from(rank + 1) / f64::from(present + 1);
    axis.ranks.iter().map(|rank| if *rank < present { share(rank) } else { f64::NAN }).collect()
}

/// Φ⁻¹(u), and 0 where u is missing.
pub(crate) fn normal_scores(quantiles: &[f64]) -> Vec<f64> {
    quantiles.iter().map(|&u| if u.is_nan() { 0.0 } else { normal_quantile(u) }).collect()
}

/// cos πju for j from 1.
pub(crate) fn cosines(quantiles: &[f64], count: usize) -> Vec<Vec<f64>> {
    let first = quantiles.iter().map(|u| (PI * u).cos());
    polynomials(first, count, |_| (2.0, 1.0))
}

/// Legendre's polynomials in 2u − 1 from degree 1. They see more of the tails than cosines do.
pub(crate) fn legendre(quantiles: &[f64], count: usize) -> Vec<Vec<f64>> {
    let first = quantiles.iter().map(|u| 2.0 * u - 1.0);
    polynomials(first, count, |j| ((2.0 * j + 1.0) / (j + 1.0), j / (j + 1.0)))
}

/// Hermite's polynomials from degree 1, orthonormal under the standard normal distribution.
pub(crate) fn hermite(points: impl ExactSizeIterator<Item = f64>, count: usize) -> Vec<Vec<f64>> {
    polynomials(points, count, |j| ((j + 1.0).sqrt().recip(), (j / (j + 1.0)).sqrt()))
}

/// P₁ = t and Pⱼ₊₁ = a t Pⱼ − b Pⱼ₋₁, where `step(j)` is (a, b). Each is 0 where t is missing.
fn polynomials(
    points: impl ExactSizeIterator<Item = f64>,
    count: usize,
    step: impl Fn(f64) -> (f64, f64),
) -> Vec<Vec<f64>> {
    let steps: Vec<_> = (1..=count).map(|j| step(j as f64)).collect();
    let mut polynomials = vec![vec![0.0; points.len()]; count];
    for (row, t) in points.enumerate().filter(|(_, t)| !t.is_nan()) {
        let (mut before, mut value) = (1.0, t);
        for (polynomial, (a, b)) in polynomials.iter_mut().zip(&steps) {
            polynomial[row] = value;
            (before, value) = (value, a * t * value - b * before);
        }
    }
    polynomials
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_recurrences_give_the_closed_forms() {
        let (u, t) = (0.85, 0.7_f64);
        for (found, expected) in [
            (cosines(&[u, f64::NAN], 4), (4.0 * PI * u).cos()),
            (legendre(&[u, f64::NAN], 4), (35.0 * t.powi(4) - 30.0 * t * t + 3.0) / 8.0),
            (hermite([t, f64::NAN].into_iter(), 4), (t.powi(4) - 6.0 * t * t + 3.0) / 24f64.sqrt()),
        ] {
            assert!((found[3][0] - expected).abs() < 1e-12 && found[3][1] == 0.0);
        }
    }
}
