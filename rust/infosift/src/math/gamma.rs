//! The logarithm of the gamma function by Stirling's series, which is quicker than Lanczos'.

/// From here on the series is good to the last digits.
const LEAST_FOR_SERIES: f64 = 12.0;

/// ln Γ(x), for x above 0.
pub(crate) fn log_gamma(x: f64) -> f64 {
    let (mut raised, mut factors) = (x, 1.0);
    while raised < LEAST_FOR_SERIES {
        factors *= raised;
        raised += 1.0;
    }
    let log = raised.ln();
    stirling(raised, log) - if raised == x { log } else { (factors * raised).ln() }
}

/// ln Γ(x + 1), for a caller that has the logarithm of x at hand.
pub(crate) fn log_factorial(x: f64, log: f64) -> f64 {
    if x < LEAST_FOR_SERIES { log_gamma(x + 1.0) } else { stirling(x, log) }
}

fn stirling(x: f64, log: f64) -> f64 {
    let inverse = x.recip();
    let square = inverse * inverse;
    let tail =
        inverse * (1.0 / 12.0 - square * (1.0 / 360.0 - square * (1.0 / 1260.0 - square / 1680.0)));
    (x + 0.5) * log - x + statrs::consts::LN_SQRT_2PI + tail
}

#[cfg(test)]
mod tests {
    use statrs::function::gamma::ln_gamma;

    use super::*;

    #[test]
    fn it_agrees_with_lanczos() {
        for x in (-300..300).map(|power| 1.07_f64.powi(power)) {
            let is_near = |found: f64, of: f64| (found - of).abs() <= 1e-12 * of.abs().max(1.0);
            assert!(is_near(log_gamma(x), ln_gamma(x)), "{x}");
            assert!(is_near(log_factorial(x, x.ln()), ln_gamma(x + 1.0)), "{x}");
        }
    }
}
