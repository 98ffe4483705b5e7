//! Values in row order: whether they follow their neighbours, and how much evidence that costs.
//!
//! docs/dependent-rows.md gives the reasoning.

use std::sync::OnceLock;

use super::linalg::{dot, product};

/// Each lag up to this one is examined, so that a weekly or monthly rhythm is seen.
pub(crate) const DENSE_LAGS: usize = 12;
/// A series holds at least this many of its longest lag.
pub(crate) const LEAST_BLOCKS: usize = 5;
/// Neighbours are compared with values this far apart, at each scale.
const FAR_LAG: usize = 4;
/// A series is judged in at most this many stretches, each of at least this many values.
const MOST_STRETCHES: usize = 32;
const LEAST_STRETCH: usize = 8;
/// No stretch has a greater normal score, so the few steps of a sorted table cannot decide.
const STRETCH_CAP: f64 = 2.0;
/// Scales grow while this many means are left: to judge a series, and to compare two.
const LEAST_MEANS_JUDGED: usize = 96;
const LEAST_MEANS_COMPARED: usize = 24;
/// A random walk's variogram rises by about 3 variances over its length. What rises by less than
/// this at short lags is a smooth function of the order, as in a table that was sorted.
const LEAST_ROUGHNESS: f64 = 0.6;
/// A sort key falls back by at least this many standard deviations where a new run begins, and
/// takes this many steps forward for each fall.
const LEAST_FALL: f64 = 1.0;
const LEAST_RUN_STEPS: usize = 10;
/// Noise around a trend makes far values differ, in squares, by at most this times as much as near.
const MOST_NOISE_GROWTH: f64 = 1.3;
/// Sample autocorrelations of slow series are biased low, by as much as adds about this many
/// effective rows. It gives unrelated random walks a level of 5%.
const BIAS_ROWS: f64 = 6.0;
/// Changes that agree with this normal score show a link, however slow the two series.
const LINKED_CHANGES: f64 = 4.0;

/// Values in row order, with mean 0.
#[derive(Debug)]
pub(crate) struct Series {
    values: Vec<f64>,
    /// At each of [`lags`], for as long as they are positive.
    autocorrelations: OnceLock<Vec<f64>>,
}

impl Series {
    /// NaN stands for the mean.
    pub(crate) fn new(mut values: Vec<f64>) -> Self {
        center(&mut values);
        Self { values, autocorrelations: OnceLock::new() }
    }

    pub(crate) fn values(&self) -> &[f64] {
        &self.values
    }

    /// A normal score for values being nearer to their neighbours than to those a little further
    /// on. It stays small for independent rows, also if they are sorted by a related column.
    ///
    /// `starts` are the rows at which the mean may step, as a known sort key changes its value.
    pub(crate) fn seriality(&self, starts: &[usize]) -> f64 {
        let mut values = self.values.clone();
        let ends = starts.iter().copied().chain([values.len()]);
        let runs = Vec::from_iter([0].iter().chain(starts).copied().zip(ends));
        runs.into_iter().for_each(|(start, end)| center(&mut values[start..end]));
        let mut score = local_seriality(&values);
        while values.len() >= 2 * LEAST_MEANS_JUDGED {
            values = pair_means(&values);
            score = score.max(local_seriality(&values));
        }
        score
    }

    /// Whether it runs one way but for a few deep falls, as a table's second sort key does.
    pub(crate) fn is_sawtooth(&self, most_runs: usize) -> bool {
        let deviation = (dot(&self.values, &self.values) / self.values.len() as f64).sqrt();
        [1.0, -1.0].into_iter().any(|sign| {
            let changes = || self.values.windows(2).map(|pair| sign * (pair[1] - pair[0]));
            let falls = Vec::from_iter(changes().filter(|&change| change < 0.0).take(most_runs));
            falls.len() < most_runs
                && falls.iter().all(|&fall| -fall >= LEAST_FALL * deviation)
                && changes().filter(|&change| change > 0.0).count() > LEAST_RUN_STEPS * falls.len()
        })
    }

    /// Whether most of its variance is a slow trend, and the rest is fresh in each row.
    pub(crate) fn is_trend_and_noise(&self) -> bool {
        let values = &self.values;
        let squared_changes = |lag: usize| -> f64 {
            values.iter().zip(values.iter().skip(lag)).map(|(a, b)| (a - b).powi(2)).sum()
        };
        let near = squared_changes(1);
        near < dot(values, values) && squared_changes(FAR_LAG) < MOST_NOISE_GROWTH * near
    }

    /// How many rows hold the evidence of one independent row on a link between the two. It is 1
    /// if either is white noise, and near 1 if their changes agree.
    pub(crate) fn inflation(&self, other: &Self) -> f64 {
        let unrelated = self.inflation_if_unrelated(other);
        let score = agreement_of_changes(&self.values, &other.values);
        if score < LINKED_CHANGES {
            return unrelated;
        }
        let (a, b) = (&self.values, &other.values);
        let chi_square = a.len() as f64 * dot(a, b).powi(2) / (dot(a, a) * dot(b, b));
        (chi_square / score.powi(2)).clamp(1.0, unrelated)
    }

    /// The variance of their correlation if they are unrelated, over that in independent rows.
    pub(crate) fn inflation_if_unrelated(&self, other: &Self) -> f64 {
        let rows = self.values.len();
        let sum = |terms: &[f64]| {
            1.0 + 2.0 * terms.iter().zip(lags(rows)).map(|(r, lag)| r * lag.1 as f64).sum::<f64>()
        };
        let bartlett = sum(&product(self.autocorrelations(), other.autocorrelations()));
        // Bartlett's formula misses that the columns of a panel step at the same rows.
        let of_products = sum(Self::new(product(&self.values, &other.values)).autocorrelations());
        let factor = bartlett.max(of_products).max(1.0);
        let bias = BIAS_ROWS * (factor - 1.0) / rows as f64;
        (factor * (1.0 + bias * bias)).min(rows.max(1) as f64)
    }

    fn autocorrelations(&self) -> &[f64] {
        self.autocorrelations.get_or_init(|| {
            let (values, mut all) = (&self.values, Vec::new());
            let squares = dot(values, values) + f64::MIN_POSITIVE;
            for (lag, _) in lags(values.len()) {
                let correlation = dot(&values[..values.len() - lag], &values[lag..]) / squares;
                if lag >= DENSE_LAGS && correlation <= 0.0 {
                    break;
                }
                all.push(correlation);
            }
            all
        })
    }
}

/// Lags that thin out as they grow, each with the number of lags that it stands for.
pub(crate) fn lags(rows: usize) -> impl Iterator<Item = (usize, usize)> {
    let width = |lag: usize| if lag < DENSE_LAGS { 1 } else { lag / 6 };
    std::iter::successors(Some(1), move |&lag| Some(lag + width(lag)))
        .take_while(move |&lag| lag <= rows / LEAST_BLOCKS)
        .map(move |lag| (lag, width(lag)))
}

fn center(values: &mut [f64]) {
    let present = values.iter().filter(|value| !value.is_nan());
    let (sum, count) = present.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    let is_constant = values.windows(2).all(|pair| pair[0] == pair[1]);
    for value in values {
        *value = if is_constant || value.is_nan() { 0.0 } else { *value - sum / count };
    }
}

fn pair_means(values: &[f64]) -> Vec<f64> {
    values.as_chunks().0.iter().map(|&[a, b]| f64::midpoint(a, b)).collect()
}

fn local_seriality(values: &[f64]) -> f64 {
    let stretches = (values.len() / LEAST_STRETCH).min(MOST_STRETCHES);
    if stretches < 2 {
        return 0.0;
    }
    let (mut total, mut varied, mut rise) = (0.0, 0.0_f64, 0.0);
    let edge = |stretch: usize| stretch * (values.len() - FAR_LAG) / stretches;
    for stretch in 0..stretches {
        let (mut sum, mut squares) = (0.0, 0.0);
        for window in values[edge(stretch)..edge(stretch + 1) + FAR_LAG].windows(FAR_LAG + 1) {
            let far = window[FAR_LAG] - window[0];
            let (first, last) = (window[1] - window[0], window[FAR_LAG] - window[FAR_LAG - 1]);
            let excess = far.abs() - f64::midpoint(first.abs(), last.abs());
            (sum, squares) = (sum + excess, squares + excess * excess);
            rise += (far * far - f64::midpoint(first * first, last * last)) / 2.0;
        }
        if squares > 0.0 {
            total += (sum / squares.sqrt()).clamp(-STRETCH_CAP, STRETCH_CAP);
            varied += 1.0;
        }
    }
    let variance = dot(values, values) / values.len() as f64;
    let is_rough = rise > LEAST_ROUGHNESS * (FAR_LAG - 1) as f64 * variance;
    if is_rough { total / varied.max(1.0).sqrt() } else { 0.0 }
}

/// The largest normal score, over several scales, for the two changing together.
fn agreement_of_changes(a: &[f64], b: &[f64]) -> f64 {
    if a.len() < LEAST_MEANS_COMPARED {
        return 0.0;
    }
    let changes = |values: &[f64]| Series::new(values.windows(2).map(|v| v[1] - v[0]).collect());
    let mut products = product(&changes(a).values, &changes(b).values);
    let (sum, squares) = (products.iter().sum::<f64>(), dot(&products, &products));
    center(&mut products);
    // Neighbouring changes share a value.
    let overlap = dot(&products[1..], &products[..products.len() - 1]).max(0.0);
    let score = sum.abs() / (squares + 2.0 * overlap + f64::MIN_POSITIVE).sqrt();
    score.max(agreement_of_changes(&pair_means(a), &pair_means(b)))
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;
    use crate::base::Stream;

    const ROWS: usize = 1000;

    fn autoregression(memory: f64, rows: usize, number: usize) -> Vec<f64> {
        let mut rng = Stream::Surrogate(number).open(0);
        let next = |last: &f64| Some(memory * last + rng.random::<f64>() - 0.5);
        std::iter::successors(Some(0.0), next).take(rows).collect()
    }

    fn panel(number: usize) -> Vec<f64> {
        let (people, visits) =
            (autoregression(0.0, ROWS, number), autoregression(0.0, ROWS, !number >> 8));
        (0..ROWS).map(|row| people[row / 10] + 0.4 * visits[row]).collect()
    }

    #[test]
    fn the_inflation_of_two_autoregressions_is_bartletts() {
        let series = |memory, number| Series::new(autoregression(memory, 50_000, number));
        let found = series(0.9, 0).inflation(&series(0.95, 1));
        assert!((found / ((1.0 + 0.855) / (1.0 - 0.855)) - 1.0).abs() < 0.15, "{found}");
        assert!(series(0.9, 0).inflation(&series(0.0, 1)) < 1.1);
    }

    #[test]
    fn unrelated_walks_and_panels_hold_their_level() {
        let kinds: [fn(usize) -> Vec<f64>; 3] =
            [|n| autoregression(0.9, ROWS, n), |n| autoregression(1.0, ROWS, n), panel];
        for make in kinds {
            let rejects = |&pair: &usize| {
                let [a, b] = [2 * pair, 2 * pair + 1].map(|number| Series::new(make(number)));
                assert!(a.seriality(&[]) > 3.5);
                let (x, y) = (a.values(), b.values());
                let unexplained = 1.0 - dot(x, y).powi(2) / (dot(x, x) * dot(y, y));
                -(ROWS as f64) * unexplained.ln() / a.inflation(&b) > 3.84
            };
            assert!((0..200).filter(rejects).count() <= 18);
        }
    }

    #[test]
    fn walks_that_move_together_keep_their_evidence() {
        let (a, own) = (autoregression(1.0, ROWS, 0), autoregression(1.0, ROWS, 1));
        let b = a.iter().zip(own).map(|(a, own)| a + own).collect();
        let (a, b) = (Series::new(a), Series::new(b));
        assert!(a.inflation_if_unrelated(&b) > 50.0 && a.inflation(&b) < 6.0);
    }

    #[test]
    fn sorted_rows_are_not_serial() {
        for (number, slope) in (0..40).zip([0.5, 3.0, 30.0, 3000.0].into_iter().cycle()) {
            let noise = autoregression(0.0, ROWS, number);
            let along = |shape: fn(f64) -> f64| {
                let row = |row: usize| slope * shape(row as f64 / ROWS as f64) + noise[row];
                Series::new((0..ROWS).map(row).collect())
            };
            assert!(along(|at| at * at).seriality(&[]) < 3.5);
            let steps = Vec::from_iter((1..8).map(|step| step * ROWS / 8));
            assert!(along(|at| (8.0 * at).floor().sin()).seriality(&steps) < 3.5);
        }
    }
}
