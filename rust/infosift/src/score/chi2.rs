//! Quantiles of χ², at any number of degrees of freedom.

use statrs::distribution::{ContinuousCDF, Normal};
use statrs::function::gamma::{gamma_lr, gamma_ur, ln_gamma};

use crate::math::rising_root;

/// From here on the series is within 1e-8, and the incomplete gamma function is no better.
const SERIES_FROM: f64 = 2e4;

pub(super) fn quantile(freedom: f64, level: f64) -> f64 {
    if freedom == 0.0 {
        return 0.0;
    }
    if freedom >= SERIES_FROM {
        return cornish_fisher(freedom, Normal::standard().inverse_cdf(level));
    }
    let shape = freedom / 2.0;
    let excess_and_slope = |log_half: f64| {
        let half = log_half.exp();
        let excess = if level < 0.5 {
            gamma_lr(shape, half) - level
        } else {
            (1.0 - level) - gamma_ur(shape, half)
        };
        (excess, (shape * log_half - half - ln_gamma(shape)).exp())
    };
    2.0 * rising_root(excess_and_slope, -30.0, (2.0 * shape + 100.0).ln(), shape.ln()).exp()
}

fn cornish_fisher(freedom: f64, z: f64) -> f64 {
    let (spread, zz) = ((2.0 * freedom).sqrt(), z * z);
    freedom + z * spread + 2.0 * (zz - 1.0) / 3.0 + z * (zz - 7.0) / (9.0 * spread)
        - (6.0 * zz * zz + 14.0 * zz - 32.0) / (405.0 * freedom)
        + z * (9.0 * zz * zz + 256.0 * zz - 433.0) / (4860.0 * freedom * spread)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_degrees_of_freedom_have_a_closed_form() {
        for level in [1e-6, 0.3, 0.95, 1.0 - 1e-12] {
            assert!((quantile(2.0, level) + 2.0 * (1.0 - level).ln()).abs() < 1e-9);
        }
    }

    #[test]
    fn the_series_takes_over_without_a_jump() {
        for level in [0.01, 0.5, 0.95, 0.9999] {
            let series = cornish_fisher(SERIES_FROM - 1.0, Normal::standard().inverse_cdf(level));
            assert!((quantile(SERIES_FROM - 1.0, level) - series).abs() < 1e-6);
        }
    }
}
