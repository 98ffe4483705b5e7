//! Tail probabilities, as logarithms so that the strongest links can still be ranked.

use std::f64::consts::{PI, SQRT_2};

use statrs::function::erf::erfc;
use statrs::function::gamma::ln_gamma;

use crate::math::chi_square;
use crate::math::ranks::normal_quantile;
use crate::mixed::constants::LARGEST_COMBINED;

/// Below this logarithm a probability is too near underflow, and asymptotic forms take over.
const LN_TINY: f64 = -650.0;
/// A χ² with more degrees of freedom is as good as normal.
const MOST_DEGREES: f64 = 1e5;

/// ln P(T − E T ≥ `excess`), from a χ² that is moved and scaled to T's second and third cumulants.
pub(super) fn ln_tail(excess: f64, variance: f64, third: f64) -> f64 {
    let skew = third.max(0.0) / variance.powf(1.5);
    let degrees = (8.0 / (skew * skew)).min(MOST_DEGREES);
    let with = |degrees: f64| {
        ln_chi_square_tail(degrees + excess * (2.0 * degrees / variance).sqrt(), degrees)
    };
    // Under one degree of freedom, nearly all of a χ² lies at its least value, which T need not do.
    if degrees < 1.0 { with(degrees).max(with(1.0)) } else { with(degrees) }
}

fn ln_chi_square_tail(value: f64, degrees: f64) -> f64 {
    let (a, x) = (degrees / 2.0, value / 2.0);
    match chi_square::tail(value, degrees).ln() {
        ln if ln > LN_TINY => ln,
        _ => a * x.ln() - x - ln_gamma(a) - (x - a + 1.0).ln(),
    }
}

/// Joins (weight, ln p) pairs, which may depend on one another (Liu and Xie 2020).
pub(super) fn cauchy_combination(parts: &[(f64, f64)]) -> f64 {
    let total: f64 = parts.iter().map(|part| part.0).sum();
    let least = parts.iter().map(|part| part.1).fold(0.0, f64::min);
    if parts.len() < 2 {
        return least;
    }
    if least < LN_TINY {
        let sum: f64 = parts.iter().map(|(weight, ln)| weight * (least - ln).exp()).sum();
        return least - (sum / total).ln();
    }
    let cauchy = |(weight, ln): &(f64, f64)| weight / (PI * ln.exp().min(LARGEST_COMBINED)).tan();
    (total.atan2(parts.iter().map(cauchy).sum()) / PI).ln()
}

/// The z for which P(|N(0, 1)| ≥ z) has this logarithm.
pub(super) fn normal_score(ln_pvalue: f64) -> f64 {
    if ln_pvalue > LN_TINY {
        normal_quantile(ln_pvalue.exp() / 2.0).abs()
    } else {
        (-2.0 * ln_pvalue - (-PI * ln_pvalue).ln()).sqrt()
    }
}

/// P(|N(0, 1)| ≥ `score`).
pub(crate) fn two_sided_tail(score: f64) -> f64 {
    erfc(score / SQRT_2)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tails_match_closed_forms_on_both_sides_of_underflow() {
        for value in [0.5, 30.0, 1200.0, 1400.0, 1e5] {
            // χ² with four degrees of freedom has cumulants 4, 8 and 32.
            let expected = (1.0 + value / 2.0_f64).ln() - value / 2.0;
            assert!((ln_tail(value - 4.0, 8.0, 32.0) - expected).abs() < 1e-4);
            let one = ln_tail(value - 1.0, 2.0, 8.0);
            assert!((normal_score(one) - value.sqrt()).abs() < 1e-3);
            assert!((cauchy_combination(&[(0.2, one), (0.5, one)]) - one).abs() < 1e-9);
        }
        for ln in [-30.0, -3000.0] {
            let joined = cauchy_combination(&[(1.0, ln), (3.0, 0.0)]);
            assert!((joined - ln - 4f64.ln()).abs() < 1e-9);
        }
    }
}
