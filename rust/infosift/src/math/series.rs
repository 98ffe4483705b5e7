//! Values in row order: whether they follow their neighbours, and how much evidence that costs.
//!
//! docs/dependent-rows.md gives the reasoning.

use std::borrow::Cow;
use std::sync::OnceLock;

use super::chi_square::is_rare;
use super::linalg::{difference, dot, product};
use crate::simd::vectorised;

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
/// It takes more stretches than this to show that, or than one in this many of a short series.
const ROUGH_STRETCHES: f64 = 4.0;
/// A sort key falls back by at least this many standard deviations where a new run begins, and
/// takes this many steps forward for each fall.
const LEAST_FALL: f64 = 1.0;
const LEAST_RUN_STEPS: usize = 10;
/// Noise around a trend makes far values differ, in squares, by at most this times as much as near.
const MOST_NOISE_GROWTH: f64 = 1.3;
/// Sample autocorrelations of slow series are biased low, by as much as adds about this many
/// effective rows. It gives unrelated random walks a level of 5%.
const BIAS_ROWS: f64 = 6.0;
/// What a fit leaves of a slow series looks faster than it is. Its inflation is corrected by this
/// many rows, at which few unrelated walks in a thousand pass for linked.
const BIAS_ROWS_OF_FIT: f64 = 24.0;
/// Bins that explain more of the row number are stretches of time, which explain any slow series.
const MOST_SHARE_OF_TIME: f64 = 0.5;
/// More steps than this show their link in the changes.
const MOST_STEPS: usize = 20;
/// No change counts for more than this many mean changes, or the steps between units would decide.
const CHANGE_CAP: f64 = 1.5;

/// Values in row order, with mean 0.
#[derive(Debug, Default)]
pub(crate) struct Series {
    values: Vec<f64>,
    /// At each of [`lags`], for as long as they are positive.
    autocorrelations: OnceLock<Vec<f64>>,
    /// From row to row, [`capped`].
    changes: OnceLock<Vec<f64>>,
    /// The means of pairs of rows, which are the next scale.
    halved: OnceLock<Box<Series>>,
    shapes: Option<Box<Shapes>>,
}

/// What a curved link with a series is sought in. Most links show without the lazy parts.
#[derive(Debug)]
struct Shapes {
    /// Each row's label or bin, and the number of rows in each.
    cells: Vec<u32>,
    sizes: Vec<f64>,
    are_labels: bool,
    squares: OnceLock<Series>,
    are_stretches_of_time: OnceLock<bool>,
}

impl Shapes {
    fn new(cells: Vec<u32>, are_labels: bool) -> Self {
        let mut sizes = vec![0.0; cells.iter().max().map_or(0, |&last| last as usize + 1)];
        cells.iter().for_each(|&cell| sizes[cell as usize] += 1.0);
        let (squares, are_stretches_of_time) = Default::default();
        Self { cells, sizes, are_labels, squares, are_stretches_of_time }
    }

    fn are_stretches_of_time(&self) -> bool {
        let explain_time = || {
            let time = Series::new((0..self.cells.len()).map(|row| row as f64).collect());
            self.fit(&time.values).squares() > MOST_SHARE_OF_TIME * time.squares()
        };
        !self.are_labels && *self.are_stretches_of_time.get_or_init(explain_time)
    }

    fn degrees(&self) -> f64 {
        self.sizes.iter().filter(|&&rows| rows > 0.0).count() as f64 - 1.0
    }

    /// Each value's cell's mean.
    fn fit(&self, values: &[f64]) -> Series {
        let (mut sums, cells) = (vec![0.0; self.sizes.len()], self.cells.iter());
        cells.clone().zip(values).for_each(|(&cell, value)| sums[cell as usize] += value);
        Series::new(cells.map(|&cell| sums[cell as usize] / self.sizes[cell as usize]).collect())
    }
}

impl Series {
    /// NaN stands for the mean.
    pub(crate) fn new(mut values: Vec<f64>) -> Self {
        if sum(&values).is_nan() {
            let present = Vec::from_iter(values.iter().copied().filter(|value| !value.is_nan()));
            let is_constant = present.iter().all(|&value| value == present[0]);
            let mean = sum(&present) / present.len() as f64;
            for value in values.iter_mut().filter(|value| is_constant || value.is_nan()) {
                *value = if is_constant { 0.0 } else { mean };
            }
        }
        center(&mut values);
        Self::centered(values)
    }

    /// Of values whose mean is 0 already.
    pub(crate) fn centered(values: Vec<f64>) -> Self {
        Self { values, ..Self::default() }
    }

    /// `cells` number each row's label, or else its bin, from 0.
    pub(crate) fn with_cells(mut self, cells: Vec<u32>, are_labels: bool) -> Self {
        self.shapes = Some(Box::new(Shapes::new(cells, are_labels)));
        self
    }

    fn squares(&self) -> f64 {
        dot(&self.values, &self.values)
    }

    pub(crate) fn values(&self) -> &[f64] {
        &self.values
    }

    /// A normal score for values being nearer to their neighbours than to those a little further
    /// on. It stays small for independent rows, also if they are sorted by a related column.
    ///
    /// `starts` are the rows at which the mean may step, as a known sort key changes its value.
    pub(crate) fn seriality(&self, starts: &[usize]) -> f64 {
        if !starts.is_empty() {
            let mut values = self.values.clone();
            let runs = [0].iter().chain(starts).zip(starts.iter().copied().chain([values.len()]));
            runs.for_each(|(&start, end)| center(&mut values[start..end]));
            return Self::centered(values).seriality(&[]);
        }
        let mut score = local_seriality(&self.values);
        let mut means = Cow::Borrowed(&self.values);
        while means.len() >= 2 * LEAST_MEANS_JUDGED {
            means = Cow::Owned(pair_means(&means));
            score = score.max(local_seriality(&means));
        }
        score
    }

    /// Each value less the mean of those at the same place in a cycle of so many rows.
    pub(crate) fn without_cycle(&self, period: usize) -> Self {
        let places = (0..self.values.len()).map(|row| (row % period) as u32).collect();
        Self::new(difference(&self.values, &Shapes::new(places, true).fit(&self.values).values))
    }

    /// Whether it runs one way but for a few deep falls, as a table's second sort key does.
    pub(crate) fn is_sawtooth(&self, most_runs: usize) -> bool {
        let deviation = (self.squares() / self.values.len() as f64).sqrt();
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
        let squared_changes = |lag| sum_of(&differences(&self.values, lag), |step| step * step);
        let near = squared_changes(1);
        near < self.squares() && squared_changes(FAR_LAG) < MOST_NOISE_GROWTH * near
    }

    /// Whether a test that allows for slow rows shows a link at this level, in any of its forms.
    pub(crate) fn is_linked(&self, other: &Self, level: f64) -> bool {
        self.changes_with(other, 1.0, level)
            || [(self, other), (other, self)].into_iter().any(|(a, b)| {
                a.has_curve_in_changes(b, level) || a.explains(b, level) || a.steps_with(b, level)
            })
    }

    /// Whether this names a few units, between which `other` makes its largest changes, by Fisher's
    /// method. Any other trait of the units steps in the same rows, so for it that shows nothing.
    fn steps_with(&self, other: &Self, level: f64) -> bool {
        let Some(shapes) = self.shapes.as_ref().filter(|shapes| shapes.are_labels) else {
            return false;
        };
        let steps = (1..self.values.len()).filter(|&row| self.values[row] != self.values[row - 1]);
        let steps = Vec::from_iter(steps.take(MOST_STEPS + 1));
        if steps.len() > MOST_STEPS || steps.len() as f64 != shapes.degrees().max(1.0) {
            return false;
        }
        let changes = differences(&other.values, 1);
        let log_share = |&row: &usize| {
            let larger = changes.iter().filter(|change| change.abs() >= changes[row - 1].abs());
            (larger.count() as f64 / changes.len() as f64).ln()
        };
        is_rare(-2.0 * steps.iter().map(log_share).sum::<f64>(), 2.0 * steps.len() as f64, level)
    }

    fn has_curve_in_changes(&self, other: &Self, level: f64) -> bool {
        let Some(shapes) = &self.shapes else { return false };
        let squares = shapes.squares.get_or_init(|| Self::new(product(&self.values, &self.values)));
        // The fit picks one of all functions of the cells, so it pays for all, as in Scheffé's test.
        squares.changes_with(other, 1.0, level)
            || shapes.fit(&other.values).changes_with(other, shapes.degrees(), level)
    }

    /// Whether its cells explain `other`. A real link makes that as slow as the cells are, so only
    /// the slowness of what they leave is held against it.
    pub(crate) fn explains(&self, other: &Self, level: f64) -> bool {
        let Some(shapes) = self.shapes.as_ref().filter(|shapes| !shapes.are_stretches_of_time())
        else {
            return false;
        };
        let (fit, degrees) = (shapes.fit(&other.values), shapes.degrees());
        let left = Self::new(difference(&other.values, &fit.values));
        let spare_rows = self.values.len() as f64 - degrees - 1.0;
        let chi_square = spare_rows * (other.squares() / left.squares()).ln();
        is_rare(chi_square / fit.inflation_of_fit(&left), degrees, level)
    }

    /// Whether the two change together at some scale, by a squared normal score.
    pub(crate) fn changes_with(&self, other: &Self, degrees: f64, level: f64) -> bool {
        if self.values.len() < LEAST_MEANS_COMPARED {
            return false;
        }
        let (a, b) = (self.changes(), other.changes());
        let [sum, squares, overlap] =
            sums_of([a, b, &a[1..], &b[1..]], |[a, b, next_a, next_b]| {
                [a * b, (a * b) * (a * b), (a * b) * (next_a * next_b)]
            });
        let last = a[a.len() - 1] * b[a.len() - 1];
        let (sum, squares) = (sum + last, squares + last * last);
        // Neighbouring changes share a value.
        let overlap = (overlap - sum * sum / a.len() as f64).max(0.0);
        is_rare(sum * sum / (squares + 2.0 * overlap + f64::MIN_POSITIVE), degrees, level)
            || self.halved().changes_with(other.halved(), degrees, level)
    }

    fn changes(&self) -> &[f64] {
        self.changes.get_or_init(|| capped(differences(&self.values, 1)))
    }

    fn halved(&self) -> &Self {
        self.halved.get_or_init(|| Box::new(Self::centered(pair_means(&self.values))))
    }

    /// The variance of their correlation if they are unrelated, over that in independent rows.
    pub(crate) fn inflation(&self, other: &Self) -> f64 {
        self.bartlett(other, BIAS_ROWS)
    }

    /// The same for a fit and what it leaves.
    pub(crate) fn inflation_of_fit(&self, left: &Self) -> f64 {
        self.bartlett(left, BIAS_ROWS_OF_FIT)
    }

    fn bartlett(&self, other: &Self, bias_rows: f64) -> f64 {
        let rows = self.values.len();
        let factor = |terms: &[f64]| {
            1.0 + 2.0 * terms.iter().zip(lags(rows)).map(|(r, lag)| r * lag.1 as f64).sum::<f64>()
        };
        let bartlett = factor(&product(self.autocorrelations(), other.autocorrelations()));
        // Bartlett's formula misses that the columns of a panel step at the same rows.
        let of_products =
            factor(Self::new(product(&self.values, &other.values)).autocorrelations());
        let factor = bartlett.max(of_products).max(1.0);
        let bias = bias_rows * (factor - 1.0) / rows as f64;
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
    // Rounding must not leave a constant a hair away from 0.
    let is_constant = values.windows(2).all(|pair| pair[0] == pair[1]);
    let mean = values.first().filter(|_| is_constant).copied();
    let mean = mean.unwrap_or_else(|| sum(values) / values.len() as f64);
    values.iter_mut().for_each(|value| *value -= mean);
}

/// In several parts, so that the loop vectorises.
#[inline(always)]
fn sum_of(values: &[f64], term: impl Fn(f64) -> f64) -> f64 {
    let ((runs, rest), mut sums) = (values.as_chunks::<8>(), [0.0; 8]);
    for run in runs {
        sums.iter_mut().zip(run).for_each(|(sum, &value)| *sum += term(value));
    }
    sums.into_iter().chain(rest.iter().map(|&value| term(value))).sum()
}

pub(crate) fn sum(values: &[f64]) -> f64 {
    sum_of(values, |value| value)
}

/// Three sums over the rows that four columns all have, in one pass that vectorises.
#[inline(always)]
fn sums_of(columns: [&[f64]; 4], terms: impl Fn([f64; 4]) -> [f64; 3]) -> [f64; 3] {
    const LANES: usize = 4;
    let rows = columns.iter().map(|column| column.len()).min().unwrap_or(0);
    let [a, b, c, d] = columns.map(|column| column[..rows].as_chunks::<LANES>().0);
    let mut sums = vectorised(
        #[inline(always)]
        || {
            let mut sums = [[0.0; LANES]; 3];
            for (((a, b), c), d) in a.iter().zip(b).zip(c).zip(d) {
                for lane in 0..LANES {
                    let terms = terms([a[lane], b[lane], c[lane], d[lane]]);
                    (0..3).for_each(|at| sums[at][lane] += terms[at]);
                }
            }
            sums
        },
    );
    for row in rows / LANES * LANES..rows {
        sums.iter_mut().zip(terms(columns.map(|c| c[row]))).for_each(|(sum, term)| sum[0] += term);
    }
    sums.map(|lanes| lanes.iter().sum())
}

/// Each value less the one `lag` rows before it.
fn differences(values: &[f64], lag: usize) -> Vec<f64> {
    difference(&values[lag.min(values.len())..], values)
}

fn pair_means(values: &[f64]) -> Vec<f64> {
    values.as_chunks().0.iter().map(|&[a, b]| (a + b) / 2.0).collect()
}

fn local_seriality(values: &[f64]) -> f64 {
    let stretches = (values.len() / LEAST_STRETCH).min(MOST_STRETCHES);
    if stretches < 2 {
        return 0.0;
    }
    let (mut total, mut varied, mut rise) = (0.0, 0.0_f64, 0.0);
    let variance = dot(values, values) / values.len() as f64;
    let least_rise = LEAST_ROUGHNESS * (FAR_LAG - 1) as f64 * variance;
    let edge = |stretch: usize| stretch * (values.len() - FAR_LAG) / stretches;
    for stretch in 0..stretches {
        let values = &values[edge(stretch)..edge(stretch + 1) + FAR_LAG];
        let lagged = [0, 1, FAR_LAG - 1, FAR_LAG].map(|lag| &values[lag..]);
        let [own_rise, excess, squares] = sums_of(lagged, |[start, second, last_but_one, end]| {
            let (far, first, last) = (end - start, second - start, end - last_but_one);
            let excess = far.abs() - (first.abs() + last.abs()) / 2.0;
            [far * far / 2.0 - (first * first + last * last) / 4.0, excess, excess * excess]
        });
        // A few rows that are out of place in a sorted table lie in too few stretches.
        rise +=
            own_rise.min(least_rise / (stretches as f64 / ROUGH_STRETCHES).min(ROUGH_STRETCHES));
        if squares > 0.0 {
            total += (excess / squares.sqrt()).clamp(-STRETCH_CAP, STRETCH_CAP);
            varied += 1.0;
        }
    }
    if rise > least_rise { total / varied.max(1.0).sqrt() } else { 0.0 }
}

/// Changes that are cut to a few times their usual size, with mean 0.
pub(crate) fn capped(mut changes: Vec<f64>) -> Vec<f64> {
    vectorised(
        #[inline(always)]
        || {
            let moves = changes.iter().filter(|&&change| change != 0.0).count().max(1);
            let cap = CHANGE_CAP * sum_of(&changes, f64::abs) / moves as f64;
            changes.iter_mut().for_each(|change| *change = change.min(cap).max(-cap));
        },
    );
    center(&mut changes);
    changes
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
            (autoregression(0.0, ROWS, number), autoregression(0.0, ROWS, number + 10_000));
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
    fn walks_that_move_together_are_linked() {
        let (a, own) = (autoregression(1.0, ROWS, 0), autoregression(1.0, ROWS, 1));
        let b = a.iter().zip(own).map(|(a, own)| a + own).collect();
        let (a, b) = (Series::new(a), Series::new(b));
        assert!(a.inflation(&b) > 50.0 && a.is_linked(&b, 1e-9));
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
