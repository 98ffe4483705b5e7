//! The permutation test of conditional independence.

use std::ops::Range;

use rayon::prelude::*;

use super::local::LocalStatistic;
use super::result::TestResult;
use crate::base::{Control, Error, Stream, require};
use crate::mixed::analytic::{AnalyticTester, Residuals};
use crate::mixed::options::{Method, TestOptions, USUAL_LEVEL};
use crate::mixed::rows::Rows;
use crate::mixed::sample::Variable;

/// Statistics that differ by less are ties: discrete data gives the same sum in different orders.
const ROUNDING: f64 = 1e-12;
/// An early stop comes once this many surrogates have reached the observed statistic.
const ENOUGH_EXCEEDANCES: usize = 20;
/// The factor by which the analytic statistic magnifies rounding errors.
const ANALYTIC_MAGNIFICATION: f64 = 1e4;

/// [`ci_test`](super::ci_test) in steps, so that several machines can share its permutations.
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
    statistic: Statistic,
    observed: f64,
    tolerance: f64,
    lone_rows: usize,
    looks_serial: bool,
    misfit: bool,
}

#[derive(Debug)]
enum Statistic {
    Local(Box<LocalStatistic>),
    /// For dependent rows. Whole units or blocks cannot stay near their Z, nor keep their bounds
    /// if they differ in size. A studentised statistic has the same distribution regardless.
    Studentised(Box<Residuals>),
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
        Self::new_typed(x, y, z, Rows::Independent, options, control).map_err(Error::untyped)
    }

    /// The same for any rows, with faults of the data as [`Error::Data`].
    #[doc(hidden)]
    pub fn new_typed(
        x: &[Variable<'_>],
        y: &[Variable<'_>],
        z: &[Variable<'_>],
        rows: Rows<'_>,
        options: &TestOptions,
        control: &Control,
    ) -> Result<Self, Error> {
        options.check()?;
        require!(options.method == Method::Permutation, "an analytic test has no permutations");
        let are_independent = matches!(rows, Rows::Independent);
        if !are_independent {
            require!(
                options.refine,
                "refine=False is the paper's test, which needs independent rows; \
                 leave refine on to use groups or series"
            );
            let (tester, [x, y, z]) = AnalyticTester::of_sets([x, y, z], rows)?;
            let (residuals, strata) = tester.residuals([&x, &y, &z], control)?;
            if residuals.has_blocks() {
                return Ok(Self {
                    options: *options,
                    observed: residuals.statistic(control)?,
                    statistic: Statistic::Studentised(Box::new(residuals)),
                    tolerance: ROUNDING * ANALYTIC_MAGNIFICATION,
                    lone_rows: strata.lone_rows(),
                    looks_serial: false,
                    misfit: false,
                });
            }
        }
        let local = LocalStatistic::new([x, y, z], options, control)?;
        Ok(Self {
            options: *options,
            observed: local.observed,
            tolerance: ROUNDING * local.magnification,
            lone_rows: local.lone_rows,
            looks_serial: local.looks_serial && are_independent,
            misfit: local.misfit,
            statistic: Statistic::Local(Box::new(local)),
        })
    }

    /// Draws the surrogates, in batches if the test may stop early.
    pub(super) fn run(&self, control: &Control) -> Result<TestResult, Error> {
        let TestOptions { permutations, early_stop, .. } = self.options;
        let (mut null, mut batch) = (Vec::new(), permutations);
        while null.len() < permutations && self.stop(&null).is_none() {
            if early_stop {
                let missing = ENOUGH_EXCEEDANCES - self.exceedances(&null).count();
                batch = missing.max(null.len() / 4).next_multiple_of(rayon::current_num_threads());
            }
            null.extend(
                self.surrogates(null.len()..permutations.min(null.len() + batch), control)?,
            );
        }
        Ok(self.conclude(null))
    }

    /// The statistics of the surrogates with these numbers, computed in parallel.
    ///
    /// # Errors
    /// If the range goes past the options' `permutations`, or if cancelled.
    pub fn surrogates(&self, numbers: Range<usize>, control: &Control) -> Result<Vec<f64>, Error> {
        let most = self.options.permutations;
        require!(numbers.end <= most, "the test has only {most} permutations");
        let statistic = |number| {
            let stream = Stream::Surrogate(number);
            let value = match &self.statistic {
                Statistic::Local(local) => local.surrogate(stream, control)?,
                Statistic::Studentised(residuals) => {
                    residuals.surrogate(&mut stream.open(self.options.estimate.seed), control)?
                }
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
        let pvalue = share(self.exceedances(&null).count());
        TestResult {
            statistic: self.observed,
            pvalue,
            stopped_early: stop.is_some(),
            least_pvalue: at_highest as f64 / (null.len() + 1) as f64,
            lone_rows: self.lone_rows,
            looks_serial: self.looks_serial,
            misfit: self.misfit && pvalue <= USUAL_LEVEL,
            null_distribution: null,
        }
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
