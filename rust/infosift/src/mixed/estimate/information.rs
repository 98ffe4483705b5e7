//! Conditional mutual information by any of the estimators.

use super::adjusted::Adjusted;
use super::cmih::{Cmih, Nats};
use super::counting::Counting;
use super::histogram;
use crate::base::{Control, Doubt, Error, Fault, Run};
use crate::mixed::constants::{FEW_NUMERIC_COLUMNS, MANY_LONE_ROWS, ROWS_PER_COLUMN};
use crate::mixed::options::{EstimateOptions, Estimator, Transform};
use crate::mixed::question::Question;
use crate::mixed::sample::{self, Ranking, VariableSet};
use crate::mixed::variate::{Variable, joint_categories};
use crate::simd::ranks::Rank;

/// An amount of information.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Estimate {
    /// The estimate in nats. It is not clipped, so it can fall a little below 0.
    pub value: f64,
    /// Rows that share their categories with no other row.
    pub lone_rows: usize,
    /// The reasons to doubt it.
    pub doubts: Vec<Doubt>,
}

impl Estimate {
    pub(super) fn new(question: Question, value: f64) -> Self {
        let lone_rows = joint_categories(&question.sets.concat(), question.rows).lone_rows();
        let columns = question.numeric().count();
        let Question { rows, mut doubts, .. } = question;
        if columns > FEW_NUMERIC_COLUMNS && columns as f64 > (rows as f64).log(ROWS_PER_COLUMN) {
            doubts.push(Doubt::ManyNumericColumns { numeric: columns, rows });
        }
        if lone_rows as f64 > MANY_LONE_ROWS * rows as f64 {
            doubts.push(Doubt::LoneRows { lone_rows, rows });
        }
        Self { value, lone_rows, doubts }
    }
}

/// Estimates I(X; Y | Z). `z` may be empty.
///
/// Swapping `x` and `y` or shuffling the rows changes nothing. The default estimate is built to have
/// little bias, so for categories it is not the plain one of their frequencies. The paper's has
/// `Neighbors::Share(0.1)` and `Transform::Raw`.
///
/// ```
/// use infosift::Control;
/// use infosift::mixed::{EstimateOptions, Variable::Categorical, cmi};
///
/// let [x, y, xor] = [[0, 0, 1, 1], [0, 1, 0, 1], [0, 1, 1, 0]].map(|rows| rows.repeat(100));
/// let (x, y, z) = ([Categorical(&x)], [Categorical(&y)], [Categorical(&xor)]);
/// let (options, control) = (EstimateOptions::default(), Control::default());
/// assert!(cmi(&x, &y, &[], &options, &control)?.value.abs() < 0.01);
/// assert!((cmi(&x, &y, &z, &options, &control)?.value - 2f64.ln()).abs() < 0.01);
/// # Ok::<(), infosift::Error>(())
/// ```
///
/// # Errors
/// If the columns differ in length, hold an infinity or have too few rows; if an option is out of
/// range; if CMIh meets raw values that repeat more than k times; if the time limit passes; or if
/// cancelled.
pub fn cmi(
    x: &[Variable<'_>],
    y: &[Variable<'_>],
    z: &[Variable<'_>],
    options: &EstimateOptions,
    control: &Control,
) -> Result<Estimate, Error> {
    let run = Run::new(control, options.time_limit);
    information(Question::of([x, y, z])?, options, run)
}

pub(in crate::mixed) fn information(
    question: Question,
    options: &EstimateOptions,
    run: Run<'_>,
) -> Result<Estimate, Error> {
    run.control.begin("estimating", None);
    run.require_time()?;
    let value = if options.is_default() {
        Adjusted::new(&question.sets, 1.0, options.seed, run)?.value
    } else {
        let sample = sample::canonical(&question.sets, options.seed);
        Measure::new(&sample, options, run).map_err(|error| question.blame(error))?.1
    };
    Ok(Estimate::new(question, value))
}

/// A published estimator that is ready for one table and its surrogates.
#[derive(Debug)]
pub(in crate::mixed) enum Measure {
    ShortRanks(Cmih<i16>),
    LongRanks(Cmih<i32>),
    Numbers(Cmih<f64>),
    Counting(Counting),
    Histogram([VariableSet; 3]),
}

impl Measure {
    /// With its estimate on the table itself.
    pub(in crate::mixed) fn new(
        sample: &[VariableSet<Ranking>; 3],
        options: &EstimateOptions,
        run: Run<'_>,
    ) -> Result<(Self, f64), Error> {
        let EstimateOptions { estimator, neighbors, transform, seed, .. } = *options;
        let (sets, rows) = (sample.each_ref(), sample[0].rows());
        neighbors.check(rows)?;
        run.require_time()?;
        let numbers = || sets.map(|set| set.map(|axis| axis.transformed(transform, seed)));
        let measure = match (estimator, transform) {
            (Estimator::Fp | Estimator::Ms | Estimator::Ravk, _) => {
                Self::Counting(Counting::new(numbers(), estimator, neighbors.k(rows)))
            }
            (Estimator::Lh, _) => Self::Histogram(numbers()),
            (_, Transform::Rank) if rows <= i16::MAX as usize => {
                Self::ShortRanks(Cmih::new(sets.map(ranks), neighbors, run)?)
            }
            (_, Transform::Rank) => Self::LongRanks(Cmih::new(sets.map(ranks), neighbors, run)?),
            _ => Self::Numbers(Cmih::new(numbers(), neighbors, run)?),
        };
        let nats = measure.surrogate(&Vec::from_iter(0..rows as u32), run)?;
        if nats.tied { Err(Fault::TiedValues.into()) } else { Ok((measure, nats.value)) }
    }

    /// The estimate when each row has its source's X. Ties that a reused source makes are left out.
    pub(in crate::mixed) fn surrogate(&self, sources: &[u32], run: Run<'_>) -> Result<Nats, Error> {
        let untied = |value| Nats { value, tied: false };
        let nats = match self {
            Self::ShortRanks(cmih) => cmih.value(sources, run)?,
            Self::LongRanks(cmih) => cmih.value(sources, run)?,
            Self::Numbers(cmih) => cmih.value(sources, run)?,
            Self::Counting(counting) => untied(counting.value(sources, run)?),
            Self::Histogram(sample) => untied(histogram::estimate(sample, sources, run)?),
        };
        if nats.value.is_finite() { Ok(nats) } else { Err(Fault::DistantValues.into()) }
    }
}

fn ranks<T: Rank + Send>(set: &VariableSet<Ranking>) -> VariableSet<Vec<T>> {
    set.map(|axis| axis.ranks.iter().map(|&rank| T::of(rank as usize)).collect())
}
