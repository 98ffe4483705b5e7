//! Families of smooth functions of a column's ranks.

use std::f64::consts::PI;

use crate::math::linalg::{dot, product};
use crate::math::ranks::normal_quantile;
use crate::mixed::constants::{CURVE_DEGREE, TAIL_PENALTY};

/// Φ⁻¹(u), and 0 where u is missing.
pub(crate) fn normal_scores(quantiles: &[f64]) -> Vec<f64> {
    quantiles.iter().map(|&u| if u.is_nan() { 0.0 } else { normal_quantile(u) }).collect()
}

/// cos πju for j from 1.
pub(crate) fn cosines(quantiles: &[f64], count: usize) -> Vec<Vec<f64>> {
    chebyshev(quantiles.iter().map(|u| (PI * u).cos()), count)
}

/// Legendre's polynomials in 2u − 1 from degree 1. They see more of the tails than cosines do.
fn legendre(quantiles: &[f64], count: usize) -> Vec<Vec<f64>> {
    let first = quantiles.iter().map(|u| 2.0 * u - 1.0);
    polynomials(first, count, |j| ((2.0 * j + 1.0) / (j + 1.0), j / (j + 1.0)))
}

/// Hermite's polynomials from degree 1, orthonormal under the standard normal distribution.
pub(super) fn hermite(points: impl Iterator<Item = f64>, count: usize) -> Vec<Vec<f64>> {
    polynomials(points, count, |j| ((j + 1.0).sqrt().recip(), (j / (j + 1.0)).sqrt()))
}

/// Chebyshev's polynomials from degree 1, of points between −1 and 1.
pub(super) fn chebyshev(points: impl Iterator<Item = f64>, count: usize) -> Vec<Vec<f64>> {
    polynomials(points, count, |_| (2.0, 1.0))
}

/// Maps values with mean 0 smoothly into (−1, 1). The map bends at `width` standard deviations.
pub(crate) fn squashed(values: &[f64], width: f64) -> Vec<f64> {
    let bend = width * width * dot(values, values) / values.len() as f64 + f64::MIN_POSITIVE;
    values.iter().map(|value| value / (bend + value * value).sqrt()).collect()
}

/// Functions of a column that follow any smooth curve in it, each with its penalty in a ridge.
///
/// The polynomial of degree j has j⁴ times `roughness`, so that smooth links are found soonest.
pub(crate) fn curves(quantiles: &[f64], scores: &[f64], roughness: f64) -> Vec<(Vec<f64>, f64)> {
    let tails = [(scores.to_vec(), TAIL_PENALTY), (product(scores, scores), TAIL_PENALTY)];
    let penalties = (1..).map(|degree| roughness * f64::from(degree).powi(4));
    legendre(quantiles, CURVE_DEGREE).into_iter().zip(penalties).chain(tails).collect()
}

/// P₁ = t and Pⱼ₊₁ = a t Pⱼ − b Pⱼ₋₁, where `step(j)` is (a, b). Each is 0 where t is missing.
fn polynomials(
    points: impl Iterator<Item = f64>,
    count: usize,
    step: impl Fn(f64) -> (f64, f64),
) -> Vec<Vec<f64>> {
    let (constant, first): (Vec<f64>, Vec<f64>) =
        points.map(|t| if t.is_nan() { (0.0, 0.0) } else { (1.0, t) }).unzip();
    let mut all = vec![constant, first];
    for degree in 1..count {
        let (a, b) = step(degree as f64);
        let rows = all[1].iter().zip(&all[degree]).zip(&all[degree - 1]);
        all.push(rows.map(|((t, last), before)| a * t * last - b * before).collect());
    }
    all.split_off(1)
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
