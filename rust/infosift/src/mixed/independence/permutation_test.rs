//! The permutation test of conditional independence.

use std::ops::Range;

use super::result::TestResult;
use super::statistic::Statistic;
use super::timed::until_over;
use crate::base::{Control, Doubt, Error, Run, Stream, require};
use crate::mixed::constants::{ENOUGH_EXCEEDANCES, USUAL_LEVEL};
use crate::mixed::options::{Scheme, TestMethod, TestOptions};
use crate::mixed::question::Question;
use crate::mixed::sample::Variable;

const STAGE: &str = "permuting";
/// Statistics that differ by less are ties: discrete data gives the same sum in different orders.
const ROUNDING: f64 = 1e-12;
/// The factor by which the analytic statistic magnifies rounding errors.
const ANALYTIC_MAGNIFICATION: f64 = 1e4;

/// [`ci_test`](super::ci_test) in steps, so that several machines can share its permutations.
///
/// ```
/// use infosift::Control;
/// use infosift::mixed::{TestMethod, PreparedTest, TestOptions, Variable::Categorical, ci_test};
///
/// let (x, y) = ([Categorical(&[0, 0, 0, 1, 1, 1])], [Categorical(&[0, 0, 1, 1, 2, 2])]);
/// let (mut options, control) = (TestOptions::default(), Control::default());
/// options.method = TestMethod::Permutation;
/// let test = PreparedTest::new(&x, &y, &[], &options, &control)?;
/// let null = [test.surrogates(0..500, &control)?, test.surrogates(500..999, &control)?].concat();
/// assert_eq!(test.conclude(null), ci_test(&x, &y, &[], &options, &control)?);
/// # Ok::<(), infosift::Error>(())
/// ```
#[derive(Debug)]
pub struct PreparedTest {
    options: TestOptions,
    statistic: Statistic,
    tolerance: f64,
    tested: Vec<String>,
    /// The result but for what the surrogates show.
    begun: TestResult,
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
        Self::of(Question::of([x, y, z])?, options, control)
    }

    pub(in crate::mixed) fn of(
        mut question: Question,
        options: &TestOptions,
        control: &Control,
    ) -> Result<Self, Error> {
        options.check()?;
        require!(options.method != TestMethod::Analytic, "an analytic test has no permutations");
        if options.scheme == Scheme::GloT && !question.sets[2].is_empty() {
            question.doubts.push(Doubt::ConditionIgnored);
        }
        let (statistic, score) =
            Statistic::new(&mut question, options, control).map_err(|e| question.blame(e))?;
        Ok(Self {
            options: *options,
            statistic,
            tolerance: ROUNDING * if options.refine { ANALYTIC_MAGNIFICATION } else { 1.0 },
            tested: question.tested(),
            begun: TestResult::begun(&question, TestMethod::Permutation, score),
        })
    }

    /// Draws the surrogates, in batches if the test may stop early.
    pub(super) fn run(&self, run: Run<'_>) -> Result<TestResult, Error> {
        let TestOptions { permutations, early_stop, .. } = self.options;
        if !early_stop {
            run.control.begin(STAGE, Some(permutations));
        }
        let (mut null, mut batch) = (Vec::new(), permutations);
        while null.len() < permutations && self.stop(&null).is_none() && !run.is_over() {
            if early_stop {
                let missing = ENOUGH_EXCEEDANCES - self.exceedances(&null).count();
                batch = missing.max(null.len() / 4).next_multiple_of(rayon::current_num_threads());
            }
            null.extend(self.draw(null.len()..permutations.min(null.len() + batch), run)?);
        }
        run.control.check()?;
        Ok(self.conclude(null))
    }

    /// The statistics of the surrogates with these numbers, computed in parallel.
    ///
    /// # Errors
    /// If the range goes past the options' `permutations`, or if cancelled.
    pub fn surrogates(&self, numbers: Range<usize>, control: &Control) -> Result<Vec<f64>, Error> {
        let most = self.options.permutations;
        require!(numbers.end <= most, "the test has only {most} permutations");
        self.draw(numbers, Run::new(control, None))
    }

    fn draw(&self, numbers: Range<usize>, run: Run<'_>) -> Result<Vec<f64>, Error> {
        until_over(numbers, run, |number| {
            let mut rng = Stream::Surrogate(number).open(self.options.estimate.seed);
            let value = self.statistic.surrogate(self.begun.rows, &mut rng, run.control)?;
            run.control.advance(1);
            Ok(value)
        })
    }

    /// The result, given the statistics of the surrogates from number 0 on. If they are too few,
    /// the time limit is taken to have cut them short.
    pub fn conclude(&self, mut null: Vec<f64>) -> TestResult {
        let stop = self.stop(&null);
        null.truncate(stop.unwrap_or(null.len()));
        let extra = usize::from(stop.is_none());
        let share = |reaching: usize| (reaching + extra) as f64 / (null.len() + extra) as f64;
        let highest = null.iter().copied().fold(self.begun.statistic, f64::max);
        let at_highest = (null.iter().chain([&self.begun.statistic]))
            .filter(|&&value| value >= highest - self.tolerance)
            .count();
        let pvalue = share(self.exceedances(&null).count());
        let (drawn, TestOptions { permutations, time_limit, .. }) = (null.len(), self.options);
        let mut result = TestResult {
            pvalue,
            stopped_early: stop.is_some(),
            least_pvalue: at_highest as f64 / (drawn + 1) as f64,
            null_distribution: null,
            ..self.begun.clone()
        };
        if drawn < permutations && stop.is_none() {
            result.doubts.push(Doubt::time_limit(time_limit, STAGE, None));
        }
        result.doubts.extend(match 1.0 / (drawn + 1) as f64 > USUAL_LEVEL {
            true => Some(Doubt::FewPermutations { permutations: drawn }),
            false => result.doubt_of_power(self.tested.clone()),
        });
        result
    }

    /// The numbers of the surrogates that reach the observed statistic.
    fn exceedances(&self, null: &[f64]) -> impl Iterator<Item = usize> {
        (0..null.len()).filter(move |&number| null[number] >= self.begun.statistic - self.tolerance)
    }

    /// How many surrogates an early stop leaves, if it has come.
    fn stop(&self, null: &[f64]) -> Option<usize> {
        let last = self.exceedances(null).nth(ENOUGH_EXCEEDANCES - 1);
        last.filter(|_| self.options.early_stop).map(|number| number + 1)
    }
}
