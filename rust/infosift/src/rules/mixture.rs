//! Tells a rule's errors from its real exceptions.
//!
//! Errors strike each row at one rate ε, so they scatter: a group of n rows holds a given wrong
//! value about λ = n·ε·q times, where q is that value's share of errors. The count is taken to be
//! geometric, which forgives a q that is off. Real exceptions bunch: as in a Dirichlet process, a
//! group holds a second true value in k rows with intensity θ·q/k. Expectation-maximisation fits
//! ε and θ.

use super::constants::{
    Belief, CROWDING, LEAST_EXPECTED_ERRORS, MIXTURE_STEPS, MOST_FITTED_EXCEPTIONS,
};
use super::groups::{Exception, Stratum};

/// The probability that each exception is an error. Each comes with the chance that an error in its
/// group takes its value.
pub(super) fn error_probabilities(
    groups: &[Stratum],
    exceptions: &[(Exception, f64)],
    prior: Belief,
) -> Vec<f64> {
    if exceptions.is_empty() {
        return Vec::new();
    }
    let sizes = || groups.iter().map(|group| group.rows).filter(|&rows| rows > 1);
    let rows: f64 = sizes().map(f64::from).sum();
    let room_for_real: f64 = sizes().map(|rows| harmonic(rows / 2)).sum();
    let mut in_group = vec![0; groups.len()];
    exceptions.iter().for_each(|(one, _)| in_group[one.group as usize] += one.rows);

    let responsibility =
        |&(exception, chance): &(Exception, f64), error_rate: f64, real_rate: f64| {
            let (group, own) = (exception.group as usize, f64::from(exception.rows));
            let expected = f64::from(groups[group].rows) * error_rate;
            let others = f64::from(in_group[group]) - own;
            let crowding = (others - CROWDING * expected - 1.0).max(0.0) / (others + 1.0);
            let mean = expected * chance;
            let as_error = (mean / (1.0 + mean)).powi(exception.rows as i32) / (1.0 + mean);
            as_error / (as_error + (real_rate + crowding) * chance / own)
        };
    let sample = Vec::from_iter(
        exceptions.iter().step_by(exceptions.len().div_ceil(MOST_FITTED_EXCEPTIONS)),
    );
    let weight = exceptions.len() as f64 / sample.len() as f64;
    let all_rows = f64::from(in_group.iter().sum::<u32>());
    let mut error_rate = all_rows / 2.0 / rows;
    let mut real_rate = exceptions.len() as f64 / 2.0 / room_for_real;
    for _ in 0..MIXTURE_STEPS {
        let (mut errors, mut real) = (0.0, prior.real);
        for exception in &sample {
            let share = responsibility(exception, error_rate, real_rate);
            errors += weight * share * f64::from(exception.0.rows);
            real += weight * (1.0 - share);
        }
        (error_rate, real_rate) = (errors / rows, real / room_for_real);
    }

    let shares =
        Vec::from_iter(exceptions.iter().map(|one| responsibility(one, error_rate, real_rate)));
    let real = exceptions.iter().zip(&shares);
    let real_rows: f64 = real.map(|(one, share)| f64::from(one.0.rows) * (1.0 - share)).sum();
    let spared = groups.iter().zip(&in_group).filter(|&(group, &found)| {
        let expected = f64::from(group.rows) * error_rate;
        expected >= LEAST_EXPECTED_ERRORS && f64::from(found) < expected / 4.0
    });
    let spared_rows: f64 = spared.map(|(group, _)| f64::from(group.rows)).sum();
    let trust = (1.0 - spared_rows / rows).powi(4)
        / (1.0 + (all_rows / rows / prior.doubtful_rate).powi(4))
        / (1.0 + (real_rows / rows / prior.doubtful_real_share).powi(2));
    shares.into_iter().map(|share| share * trust).collect()
}

/// 1 + 1/2 + … + 1/n for n ≥ 1, within 0.2%.
fn harmonic(n: u32) -> f64 {
    const EULER: f64 = 0.577_215_664_9;
    if n == 1 { 1.0 } else { (f64::from(n) + 0.5).ln() + EULER + 0.04 / f64::from(n).powi(2) }
}
