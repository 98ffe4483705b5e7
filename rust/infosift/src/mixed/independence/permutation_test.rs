//! The permutation test of conditional independence.

use std::array::from_fn;
use std::ops::Range;

use rayon::prelude::*;

use super::permutation::Permuter;
use super::refine::{Pooled, refine};
use crate::base::{Control, Error, Stream};
use crate::mixed::estimate::Measure;
use crate::mixed::options::{Estimator, NeighborRule, TestOptions, Transform};
use crate::mixed::sample::{Sample, Sides, Variable};

/// Statistics that differ by less are ties: discrete data gives the same sum in different orders.
const ROUNDING: f64 = 1e-12;
/// An early stop comes once this many surrogates have reached the observed statistic.
const ENOUGH_EXCEEDANCES: usize = 20;
/// Surrogates that are drawn only to put the parts of a refined statistic on one scale.
const PILOTS: usize = 32;
/// The estimate, and four pooled correlations.
const PARTS: usize = 5;
/// Standard deviations taken off each part. Polynomials find most dependences first, so they get
/// most of the level, and the other parts decide only when they stand out further.
const HANDICAPS: [f64; PARTS] = [1.0, 1.0, 0.5, 0.0, 0.0];
/// Keeps a part that is constant in the pilots from magnifying its rounding error.
const LEAST_SPREAD: f64 = 1e-6;

/// The outcome of a test.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct TestResult {
    /// The observed statistic: nats in the paper's test, and in a refined test the number of
    /// standard deviations by which its most striking part lies above that of surrogates, less a
    /// handicap of at most 1.
    pub statistic: f64,
    /// (1 + b)/(1 + B) if b of the B surrogates reach the statistic, or b/B after an early stop.
    pub pvalue: f64,
    /// The statistic of each surrogate, in order.
    pub null_distribution: Vec<f64>,
    /// Whether the early stop came, so that further surrogates would change nothing.
    pub stopped_early: bool,
    /// The p-value that the highest statistic seen would have had. If this is above the level,
    /// the test could not have rejected: permutations are too few, or there is little to permute.
    pub least_pvalue: f64,
    /// Rows that share their categories of Z with no other row, and so carry no evidence.
    pub lone_rows: usize,
}

/// Tests whether X and Y are independent given Z, which may be empty.
///
/// The result is the same on any number of threads. The level is exact if Z has no numeric
/// column, and approximate otherwise.
///
/// ```
/// use infosift::Control;
/// use infosift::mixed::{TestOptions, Variable, ci_test};
///
/// let x: Vec<f64> = (0..200).map(|i| f64::from(i).sin()).collect();
/// let far_from_zero: Vec<u32> = x.iter().map(|x| u32::from(x.abs() > 0.7)).collect();
/// let (x, y) = ([Variable::Numeric(&x)], [Variable::Categorical(&far_from_zero)]);
///
/// let mut options = TestOptions::default();
/// options.permutations = 99;
/// assert_eq!(ci_test(&x, &y, &[], &options, &Control::default())?.pvalue, 0.01);
/// # Ok::<(), infosift::Error>(())
/// ```
///
/// # Errors
/// As for [`cmi`](crate::mixed::cmi).
pub fn ci_test(
    x: &[Variable<'_>],
    y: &[Variable<'_>],
    z: &[Variable<'_>],
    options: &TestOptions,
    control: &Control,
) -> Result<TestResult, Error> {
    ci_test_typed(x, y, z, options, control).map_err(Error::untyped)
}

/// The same, with faults of the data as [`Error::Data`].
#[doc(hidden)]
pub fn ci_test_typed(
    x: &[Variable<'_>],
    y: &[Variable<'_>],
    z: &[Variable<'_>],
    options: &TestOptions,
    control: &Control,
) -> Result<TestResult, Error> {
    let test = PreparedTest::new_typed(x, y, z, options, control)?;
    let (mut null, mut batch) = (Vec::new(), options.permutations);
    loop {
        if options.early_stop {
            let missing = ENOUGH_EXCEEDANCES - test.exceedances(&null).count();
            batch = missing.max(null.len() / 4).next_multiple_of(rayon::current_num_threads());
        }
        null.extend(
            test.surrogates(null.len()..options.permutations.min(null.len() + batch), control)?,
        );
        if null.len() == options.permutations || test.stop(&null).is_some() {
            return Ok(test.conclude(null));
        }
    }
}

/// [`ci_test`] in steps, so that several machines can share its permutations.
///
/// ```
/// use infosift::Control;
/// use infosift::mixed::{PreparedTest, TestOptions, Variable::Categorical, ci_test};
///
/// let (x, y) = ([Categorical(&[0, 0, 0, 1, 1, 1])], [Categorical(&[0, 0, 1, 1, 2, 2])]);
/// let (options, control) = (TestOptions::default(), Control::default());
/// let test = PreparedTest::new(&x, &y, &[], &options, &control)?;
/// let null = [test.surrogates(0..500, &control)?, test.surrogates(500..999, &control)?].concat();
/// assert_eq!(test.conclude(null), ci_test(&x, &y, &[], &options, &control)?);
/// # Ok::<(), infosift::Error>(())
/// ```
#[derive(Debug)]
pub struct PreparedTest {
    options: TestOptions,
    measure: Measure,
    permutation: Permuter,
    refined: Option<(Pooled, [Scale; PARTS])>,
    observed: f64,
    tolerance: f64,
    lone_rows: usize,
}

/// The mean and standard deviation of one part of the statistic under the null hypothesis.
///
/// They come from surrogates of their own. The statistic is then a fixed function of a table, as
/// an early stop requires, and any range of permutations can be computed alone.
#[derive(Debug, Clone, Copy)]
struct Scale {
    mean: f64,
    spread: f64,
}

impl Scale {
    fn of(values: impl Iterator<Item = f64> + Clone) -> Self {
        let mean = values.clone().sum::<f64>() / PILOTS as f64;
        let variance = values.map(|value| (value - mean).powi(2)).sum::<f64>() / PILOTS as f64;
        Self { mean, spread: variance.sqrt().max(LEAST_SPREAD) }
    }

    fn most_striking(scales: &[Self; PARTS], parts: [f64; PARTS]) -> f64 {
        let scores = (scales.iter().zip(parts).zip(HANDICAPS))
            .map(|((scale, part), handicap)| (part - scale.mean) / scale.spread - handicap);
        scores.fold(f64::NEG_INFINITY, f64::max)
    }
}

fn joined(
    estimate: f64,
    [linear, cosine, x_polynomial, y_polynomial]: [f64; PARTS - 1],
) -> [f64; PARTS] {
    [estimate, linear, cosine, x_polynomial, y_polynomial]
}

impl PreparedTest {
    /// Does all the work that surrogates share. Equal arguments give equal tests.
    ///
    /// # Errors
    /// As for [`cmi`](crate::mixed::cmi).
    pub fn new(
        x: &[Variable<'_>],
        y: &[Variable<'_>],
        z: &[Variable<'_>],
        options: &TestOptions,
        control: &Control,
    ) -> Result<Self, Error> {
        Self::new_typed(x, y, z, options, control).map_err(Error::untyped)
    }

    /// The same, with faults of the data as [`Error::Data`].
    #[doc(hidden)]
    pub fn new_typed(
        x: &[Variable<'_>],
        y: &[Variable<'_>],
        z: &[Variable<'_>],
        options: &TestOptions,
        control: &Control,
    ) -> Result<Self, Error> {
        options.check()?;
        let mut estimate = options.estimate;
        if (estimate.estimator, estimate.transform) == (Estimator::Cmih, Transform::Auto) {
            estimate.transform = Transform::Rank;
        }
        let (sides, auto) = if options.refine {
            (Sides::Canonical, NeighborRule::REFINED_TEST)
        } else {
            (Sides::AsGiven, NeighborRule::PAPER)
        };
        let mut sample = Sample::new([x, y, z], sides, estimate.seed)?;
        let rule = NeighborRule::new(estimate.neighbors, auto, sample.rows())?;
        let pooled =
            options.refine.then(|| refine(&mut sample, estimate.seed, control)).transpose()?;
        let (measure, permutation) = rayon::join(
            || Measure::new(&sample, &estimate, rule, control),
            || Permuter::new(&sample.z, options.scheme, control),
        );
        let (measure, permutation) = (measure?, permutation?);
        let mut test = Self {
            options: *options,
            observed: measure.observed(sample.rows(), control)?,
            measure,
            permutation,
            refined: None,
            tolerance: ROUNDING,
            lone_rows: sample.z.categories.lone_rows(),
        };

        if let Some(pooled) = pooled {
            let pilots: Vec<[f64; PARTS]> = (0..PILOTS)
                .into_par_iter()
                .map(|number| {
                    test.parts(&pooled, &test.draw(Stream::Pilot(number), control)?, control)
                })
                .collect::<Result<_, _>>()?;
            let scales = from_fn(|part| Scale::of(pilots.iter().map(|parts| parts[part])));
            let parts = joined(test.observed, pooled.observed(sample.rows()));
            test.observed = Scale::most_striking(&scales, parts);
            test.tolerance /= scales.iter().map(|scale| scale.spread).fold(1.0, f64::min);
            test.refined = Some((pooled, scales));
        }
        Ok(test)
    }

    /// The statistics of the surrogates with these numbers, computed in parallel.
    ///
    /// # Errors
    /// If the range goes past the options' `permutations`, or if cancelled.
    pub fn surrogates(&self, numbers: Range<usize>, control: &Control) -> Result<Vec<f64>, Error> {
        let most = self.options.permutations;
        crate::base::require!(numbers.end <= most, "the test has only {most} permutations");
        let statistic = |number| {
            let permutation = self.draw(Stream::Surrogate(number), control)?;
            let value = match &self.refined {
                Some((pooled, scales)) => {
                    Scale::most_striking(scales, self.parts(pooled, &permutation, control)?)
                }
                None => self.measure.surrogate(&permutation, control)?,
            };
            control.advance(1);
            Ok(value)
        };
        numbers
            .into_par_iter()
            .with_max_len(4)
            .map(statistic)
            .collect::<Result<_, _>>()
            .map_err(Error::untyped)
    }

    /// The result, given the statistics of the surrogates from number 0 on.
    pub fn conclude(&self, mut null: Vec<f64>) -> TestResult {
        let stop = self.stop(&null);
        null.truncate(stop.unwrap_or(null.len()));
        let extra = usize::from(stop.is_none());
        let share = |reaching: usize| (reaching + extra) as f64 / (null.len() + extra) as f64;
        let highest = null.iter().copied().fold(self.observed, f64::max);
        let at_highest = (null.iter().chain([&self.observed]))
            .filter(|&&value| value >= highest - self.tolerance)
            .count();
        TestResult {
            statistic: self.observed,
            pvalue: share(self.exceedances(&null).count()),
            stopped_early: stop.is_some(),
            least_pvalue: at_highest as f64 / (null.len() + 1) as f64,
            lone_rows: self.lone_rows,
            null_distribution: null,
        }
    }

    fn draw(&self, stream: Stream, control: &Control) -> Result<Vec<u32>, Error> {
        control.check()?;
        Ok(self.permutation.draw(&mut stream.open(self.options.estimate.seed)))
    }

    fn parts(
        &self,
        pooled: &Pooled,
        permutation: &[u32],
        control: &Control,
    ) -> Result<[f64; PARTS], Error> {
        Ok(joined(self.measure.surrogate(permutation, control)?, pooled.surrogate(permutation)))
    }

    /// The numbers of the surrogates that reach the observed statistic.
    fn exceedances(&self, null: &[f64]) -> impl Iterator<Item = usize> {
        (0..null.len()).filter(move |&number| null[number] >= self.observed - self.tolerance)
    }

    /// How many surrogates an early stop leaves, if it has come.
    fn stop(&self, null: &[f64]) -> Option<usize> {
        let last = self.exceedances(null).nth(ENOUGH_EXCEEDANCES - 1);
        last.filter(|_| self.options.early_stop).map(|number| number + 1)
    }
}
