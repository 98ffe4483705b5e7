//! Conditional mutual information by any of the estimators.

use super::adjusted::Adjusted;
use super::cmih::{Cmih, Nats};
use super::counting::Counting;
use super::histogram;
use crate::base::{Control, Doubt, Error, Fault};
use crate::mixed::constants::{FEW_NUMERIC_COLUMNS, MANY_LONE_ROWS, ROWS_PER_COLUMN};
use crate::mixed::options::{EstimateOptions, Estimator, NeighborRule, Transform};
use crate::mixed::question::Question;
use crate::mixed::sample::{Ranking, Sample, Sides, Variable};
use crate::mixed::variate::{joint_categories, sorted, variables};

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
    pub(super) fn of(question: Question, value: f64) -> Self {
        let lone_rows = joint_categories(&question.sets.concat(), question.rows).lone_rows();
        Self::new(question, value, lone_rows)
    }

    pub(super) fn new(question: Question, value: f64, lone_rows: usize) -> Self {
        let columns = question.columns().filter(|column| column.numbers().is_some()).count();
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
/// little bias, so for categories it is not the plain one of their frequencies. The paper's has `Neighbors::Share(0.1)` and
/// `Transform::Raw`.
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
/// range; if CMIh meets raw values that repeat more than k times; or if cancelled.
pub fn cmi(
    x: &[Variable<'_>],
    y: &[Variable<'_>],
    z: &[Variable<'_>],
    options: &EstimateOptions,
    control: &Control,
) -> Result<Estimate, Error> {
    information(Question::of([x, y, z])?, options, control)
}

pub(in crate::mixed) fn information(
    question: Question,
    options: &EstimateOptions,
    control: &Control,
) -> Result<Estimate, Error> {
    control.begin("estimating", None);
    if options.is_default() {
        let value = Adjusted::new(&question.sets, 1.0, options.seed, control)?.value;
        return Ok(Estimate::of(question, value));
    }
    let sorted = sorted(question.sets.each_ref().map(Vec::as_slice));
    let [x, y, z] = sorted.each_ref().map(|set| variables(set));
    let (sample, _) = Sample::new([&x, &y, &z], Sides::Canonical, options.seed);
    drop(sorted);
    let rule = NeighborRule::new(options.neighbors, NeighborRule::ESTIMATE, question.rows)?;
    control.check()?;
    let value = Measure::new(&sample, options, rule, control)
        .and_then(|measure| measure.observed(question.rows, control))
        .map_err(|error| question.blame(error))?;
    let Sample { x, y, z } = sample;
    let lone_rows = z.categories.split(&x.categories.codes).split(&y.categories.codes).lone_rows();
    Ok(Estimate::new(question, value, lone_rows))
}

/// An estimator that is ready for one table and its surrogates.
#[derive(Debug)]
pub(crate) enum Measure {
    ShortRanks(Cmih<i16>),
    LongRanks(Cmih<i32>),
    Numbers(Cmih<f64>),
    Counting(Counting),
    Histogram(Sample<Vec<f64>>),
}

impl Measure {
    pub(crate) fn new(
        sample: &Sample<Ranking>,
        options: &EstimateOptions,
        rule: NeighborRule,
        control: &Control,
    ) -> Result<Self, Error> {
        let numbers = || sample.map(|axis| axis.transformed(options.transform, options.seed));
        Ok(match (options.published_estimator(), options.transform) {
            (Estimator::Cmih, Transform::Rank) if sample.rows() <= i16::MAX as usize => {
                let ranks = sample.map(|axis| axis.ranks.iter().map(|&r| r as i16).collect());
                Self::ShortRanks(Cmih::new(ranks, rule, control)?)
            }
            (Estimator::Cmih, Transform::Rank) => {
                let ranks = sample.map(|axis| axis.ranks.iter().map(|&r| r as i32).collect());
                Self::LongRanks(Cmih::new(ranks, rule, control)?)
            }
            (Estimator::Cmih, _) => Self::Numbers(Cmih::new(numbers(), rule, control)?),
            (Estimator::Lh, _) => Self::Histogram(numbers()),
            (other, _) => Self::Counting(Counting::new(numbers(), other, rule.k(sample.rows()))),
        })
    }

    /// The estimate on the table itself.
    pub(crate) fn observed(&self, rows: usize, control: &Control) -> Result<f64, Error> {
        let nats = self.compute(&(0..rows as u32).collect::<Vec<_>>(), control)?;
        if nats.tied { Err(Fault::TiedValues.into()) } else { Ok(nats.value) }
    }

    /// The estimate when each row has its source's X. Ties that a reused source makes are left out.
    pub(crate) fn surrogate(&self, permutation: &[u32], control: &Control) -> Result<f64, Error> {
        Ok(self.compute(permutation, control)?.value)
    }

    fn compute(&self, permutation: &[u32], control: &Control) -> Result<Nats, Error> {
        let untied = |value| Nats { value, tied: false };
        let nats = match self {
            Self::ShortRanks(cmih) => cmih.value(permutation, control)?,
            Self::LongRanks(cmih) => cmih.value(permutation, control)?,
            Self::Numbers(cmih) => cmih.value(permutation, control)?,
            Self::Counting(counting) => untied(counting.value(permutation, control)?),
            Self::Histogram(sample) => untied(histogram::estimate(sample, permutation, control)?),
        };
        if nats.value.is_finite() { Ok(nats) } else { Err(Fault::DistantValues.into()) }
    }
}
