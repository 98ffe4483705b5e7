//! Tells a rule's errors from its real exceptions.
//!
//! Errors strike each row at one rate ε, so they scatter: a group of n rows holds a given wrong
//! value about λ = n·ε·q times, where q is that value's share of errors. The count is taken to be
//! geometric, which forgives a q that is off. Real exceptions bunch: as in a Dirichlet process, a
//! group holds a second true value in k rows with intensity θ·q/k. Expectation-maximisation fits
//! ε and θ.

use super::groups::Group;

const ITERATIONS: usize = 40;
/// The rates are fitted on an even sample of at most this many exceptions.
const MOST_FITTED: usize = 1_000;
/// A group with more than this many times its share of exceptions has several true values.
const CROWDING: f64 = 3.0;
/// A group that should hold this many errors, and holds under a quarter of that, was spared.
const LEAST_EXPECTED: f64 = 4.0;

/// The rows of a group that share a value other than its mode.
#[derive(Debug, Clone, Copy)]
pub(super) struct Exception {
    pub(super) group: u32,
    pub(super) rows: u32,
    /// The chance that an error in this group takes this value.
    pub(super) chance: f64,
}

/// What is believed of one kind of exception before the rule's own are seen.
#[derive(Debug, Clone, Copy)]
pub(super) struct Belief {
    /// Imagined real exceptions, added to those counted.
    pub(super) real: f64,
    /// At this share of rows that are exceptions, it is as likely that the rule is just loose.
    pub(super) doubtful_rate: f64,
    /// The same for the share of rows that are real exceptions.
    pub(super) doubtful_real_share: f64,
}

struct Rates {
    error: f64,
    real: f64,
}

/// The probability that each exception is an error.
pub(super) fn error_probabilities(
    groups: &[Group],
    exceptions: &[Exception],
    prior: Belief,
) -> Vec<f64> {
    if exceptions.is_empty() {
        return Vec::new();
    }
    let sizes = || groups.iter().map(|group| group.rows).filter(|&rows| rows > 1);
    let rows: f64 = sizes().map(f64::from).sum();
    let room_for_real: f64 = sizes().map(|rows| harmonic(rows / 2)).sum();
    let mut in_group = vec![0; groups.len()];
    exceptions.iter().for_each(|exception| in_group[exception.group as usize] += exception.rows);

    let responsibility = |exception: &Exception, rates: &Rates| {
        let (group, own) = (exception.group as usize, f64::from(exception.rows));
        let expected = f64::from(groups[group].rows) * rates.error;
        let others = f64::from(in_group[group]) - own;
        let crowding = (others - CROWDING * expected - 1.0).max(0.0) / (others + 1.0);
        let mean = expected * exception.chance;
        let as_error = (mean / (1.0 + mean)).powi(exception.rows as i32) / (1.0 + mean);
        as_error / (as_error + (rates.real + crowding) * exception.chance / own)
    };
    let sample = Vec::from_iter(exceptions.iter().step_by(exceptions.len().div_ceil(MOST_FITTED)));
    let weight = exceptions.len() as f64 / sample.len() as f64;
    let all_rows = f64::from(in_group.iter().sum::<u32>());
    let mut rates =
        Rates { error: all_rows / 2.0 / rows, real: exceptions.len() as f64 / 2.0 / room_for_real };
    for _ in 0..ITERATIONS {
        let (mut errors, mut real) = (0.0, prior.real);
        for exception in &sample {
            let share = responsibility(exception, &rates);
            errors += weight * share * f64::from(exception.rows);
            real += weight * (1.0 - share);
        }
        rates = Rates { error: errors / rows, real: real / room_for_real };
    }

    let shares = Vec::from_iter(exceptions.iter().map(|one| responsibility(one, &rates)));
    let real_rows: f64 = exceptions
        .iter()
        .zip(&shares)
        .map(|(one, share)| f64::from(one.rows) * (1.0 - share))
        .sum();
    let spared = groups.iter().zip(&in_group).filter(|&(group, &found)| {
        let expected = f64::from(group.rows) * rates.error;
        expected >= LEAST_EXPECTED && f64::from(found) < expected / 4.0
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
