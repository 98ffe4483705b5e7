//! The permutation test of conditional independence.

use std::ops::Range;

use rayon::prelude::*;

use super::permutation::Permuter;
use super::result::TestResult;
use crate::base::{Control, Doubt, Error, Run, Stream, require};
use crate::mixed::analytic::{NormalScore, Partialled};
use crate::mixed::constants::{ENOUGH_EXCEEDANCES, USUAL_LEVEL};
use crate::mixed::estimate::Measure;
use crate::mixed::options::{Method, Scheme, TestOptions};
use crate::mixed::question::Question;
use crate::mixed::row_order::row_order;
use crate::mixed::sample;
use crate::mixed::variate::Variable;

const STAGE: &str = "permuting";
/// The most permutations in one test. Their statistics are all kept.
const MAX_PERMUTATIONS: usize = 10_000_000;
/// Statistics that differ by less are ties: discrete data gives the same sum in different orders.
const ROUNDING: f64 = 1e-12;
/// The factor by which the analytic statistic magnifies rounding errors.
const ANALYTIC_MAGNIFICATION: f64 = 1e4;

/// What is measured in the table and in each surrogate.
#[derive(Debug)]
enum Statistic {
    /// The paper's estimate of the information.
    Information(Box<Measure>),
    /// The analytic statistic. Dependent rows move as whole units or blocks.
    Studentised(Box<Partialled>),
}

/// [`ci_test`](super::ci_test) in steps, so that several machines can share its permutations.
///
/// ```
/// use infosift::Control;
/// use infosift::mixed::{Method, PreparedTest, TestOptions, Variable::Categorical, ci_test};
///
/// let (x, y) = ([Categorical(&[0, 0, 0, 1, 1, 1])], [Categorical(&[0, 0, 1, 1, 2, 2])]);
/// let (mut options, control) = (TestOptions::default(), Control::default());
/// options.method = Method::Permutation;
/// let test = PreparedTest::new(&x, &y, &[], &options, &control)?;
/// let null = [test.surrogates(0..500, &control)?, test.surrogates(500..999, &control)?].concat();
/// assert_eq!(test.conclude(null), ci_test(&x, &y, &[], &options, &control)?);
/// # Ok::<(), infosift::Error>(())
/// ```
#[derive(Debug)]
pub struct PreparedTest {
    options: TestOptions,
    statistic: Statistic,
    permuter: Permuter,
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
        let permutations = options.permutations;
        require!(
            (1..=MAX_PERMUTATIONS).contains(&permutations),
            "permutations must be from 1 to {MAX_PERMUTATIONS}, not {permutations}"
        );
        require!(options.method != Method::Analytic, "an analytic test has no permutations");
        if options.scheme == Scheme::GloT && !question.sets[2].is_empty() {
            question.doubts.push(Doubt::ConditionIgnored);
        }
        // Random numbers go out row by row, so only then does a shuffled table get the same ones.
        if options.refine && question.dependence.is_none() {
            question.keep_rows(&row_order(&question.sets.concat()));
        }
        let sample = sample::ranked(&question.sets, false, options.estimate.seed);
        let run = Run::new(control, None);
        let permuter = Permuter::new(&sample[2], options.scheme, run)?;
        let (score, statistic) = if options.refine {
            let residuals = question.take_residuals(control)?;
            (residuals.score(control)?, Statistic::Studentised(residuals.into()))
        } else {
            let found = Measure::new(&sample, &options.estimate.in_the_papers_test(), run);
            let (measure, statistic) = found.map_err(|error| question.blame(error))?;
            (NormalScore { statistic, with_misfit: None }, Statistic::Information(measure.into()))
        };
        Ok(Self {
            options: *options,
            statistic,
            permuter,
            tolerance: ROUNDING * if options.refine { ANALYTIC_MAGNIFICATION } else { 1.0 },
            tested: question.tested(),
            begun: TestResult::begun(&question, Method::Permutation, score),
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

    /// The first of the surrogates, with none skipped: all, or as many as begin in time.
    fn draw(&self, numbers: Range<usize>, run: Run<'_>) -> Result<Vec<f64>, Error> {
        let begun = numbers.take_while(|_| !run.is_over()).par_bridge();
        let done = begun.map(|number| Ok((number, self.surrogate(number, run.control)?)));
        let mut done: Vec<_> = done.collect::<Result<_, Error>>()?;
        run.control.check()?;
        done.sort_unstable_by_key(|&(number, _)| number);
        Ok(done.into_iter().map(|(_, value)| value).collect())
    }

    fn surrogate(&self, number: usize, control: &Control) -> Result<f64, Error> {
        let rng = &mut Stream::Surrogate(number).open(self.options.estimate.seed);
        let value = match &self.statistic {
            Statistic::Information(measure) => {
                measure.surrogate(&self.permuter.draw(rng), Run::new(control, None))?.value
            }
            Statistic::Studentised(residuals) => match residuals.blocks() {
                Some(blocks) => {
                    residuals.surrogate(&blocks.permutation(self.begun.rows, rng), control)?
                }
                None => residuals.surrogate(&self.permuter.draw(rng), control)?,
            },
        };
        control.advance(1);
        Ok(value)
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
