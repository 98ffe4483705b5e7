//! A confidence interval for the default estimate, from halves of the rows.
//!
//! Two halves that share no row are independent, so their difference shows the spread of an
//! estimate. The bootstrap would not, as the copies of a row are each other's neighbours.
//! Counts of independent rows have a formula.

use std::sync::Arc;
use std::time::Duration;

use rand::seq::SliceRandom;
use rayon::prelude::*;
use statrs::distribution::{ContinuousCDF, StudentsT};

use super::adjusted::{Adjusted, jackknife_variance, null_variance};
use super::information::Estimate;
use crate::base::{Control, Doubt, Error, Fault, Run, Stream, TIME_LIMIT, require};
use crate::coding::gather;
use crate::math::ranks::normal_quantile;
use crate::mixed::constants::{
    BIAS_PER_DRIFT, HALVINGS, LAYERS_PER_INFLATION, LEAST_HALVED_ROWS, LEAST_HALVINGS,
    LEAST_LAYER_ROWS, STRETCHES,
};
use crate::mixed::options::Nulls;
use crate::mixed::question::Question;
use crate::mixed::regression::Regression;
use crate::mixed::row_order::row_order;
use crate::mixed::rows::Dependence;
use crate::mixed::variate::{Sets, Variable, Variate, joint_categories, on_rows, scales};

const STAGE: &str = "halving";

/// The options of [`cmi_interval`].
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct IntervalOptions {
    /// The share of tables whose interval should hold the true value. The default is 0.95.
    pub confidence: f64,
    /// The only source of randomness.
    pub seed: u64,
    /// As for [`cmi`](crate::mixed::cmi).
    pub nulls: Nulls,
    /// After this long, the interval comes from the halves so far. The default is a minute.
    #[serde(with = "crate::base::seconds")]
    pub time_limit: Option<Duration>,
}

impl Default for IntervalOptions {
    fn default() -> Self {
        Self { confidence: 0.95, seed: 0, nulls: Nulls::default(), time_limit: TIME_LIMIT }
    }
}

/// An amount of information in nats, with a confidence interval. None of the three is clipped at 0.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Interval {
    /// For independent rows, the default estimate of [`cmi`](crate::mixed::cmi).
    pub estimate: f64,
    /// The lower end.
    pub low: f64,
    /// The upper end.
    pub high: f64,
    /// The rows in use.
    pub rows: usize,
    /// The reasons to doubt it.
    pub doubts: Vec<Doubt>,
}

/// Estimates I(X; Y | Z) with a confidence interval, for independent rows. `z` may be empty.
///
/// ```
/// use infosift::Control;
/// use infosift::mixed::{IntervalOptions, Variable::Categorical, cmi_interval};
///
/// // A fair bit, which is sent wrongly one time in five, carries 0.193 nats.
/// let sent: Vec<u32> = (0..1000).map(|row| row % 2).collect();
/// let read: Vec<u32> = (0..1000).map(|row| (row % 2) ^ u32::from(row % 5 == 0)).collect();
/// let (x, y) = ([Categorical(&sent)], [Categorical(&read)]);
/// let found = cmi_interval(&x, &y, &[], &IntervalOptions::default(), &Control::default())?;
/// assert!(0.1 < found.low && found.low < 0.193 && 0.193 < found.high && found.high < 0.3);
/// # Ok::<(), infosift::Error>(())
/// ```
///
/// # Errors
/// As for [`cmi`](crate::mixed::cmi); also with fewer than ten rows.
pub fn cmi_interval(
    x: &[Variable<'_>],
    y: &[Variable<'_>],
    z: &[Variable<'_>],
    options: &IntervalOptions,
    control: &Control,
) -> Result<Interval, Error> {
    interval(Question::of([x, y, z])?, options, Run::new(control, options.time_limit))
}

pub(in crate::mixed) fn interval(
    mut question: Question,
    options: &IntervalOptions,
    run: Run<'_>,
) -> Result<Interval, Error> {
    let (IntervalOptions { confidence, seed, .. }, rows) = (*options, question.rows);
    require!(
        confidence > 0.0 && confidence < 1.0,
        "confidence must be between 0 and 1, such as 0.95, not {confidence}"
    );
    if rows < LEAST_HALVED_ROWS {
        return Err(Fault::TooFewRows { least: LEAST_HALVED_ROWS, rows }.into());
    }
    run.control.begin("estimating", None);
    let units = Clusters::new(&question, seed, run.control);
    let whole = Adjusted::new(&question.sets, 1.0, seed, units.unhurried)?;
    let estimate = if units.layers > 1 { units.estimate(&units.rows, 1.0)? } else { whole.value };
    let null =
        whole.counted.as_ref().map_or(Ok(0.0), |sets| null_variance(sets, seed, run.control))?;
    let (tail, mut doubt) = ((1.0 - confidence) / 2.0, None);

    let [low, high] =
        if let Some(sets) = whole.counted.filter(|_| null > 0.0 && question.dependence.is_none()) {
            let variance = jackknife_variance(&sets, seed, run.control)?;
            score_interval(estimate, variance, null, rows, -normal_quantile(tail))
        } else {
            let halves = units.halves(run)?;
            let is_cut_short = halves.len() < HALVINGS;
            doubt = is_cut_short.then(|| Doubt::time_limit(options.time_limit, STAGE, None));
            let count = halves.len() as f64;
            let mean = |of: fn(&Halves) -> f64| halves.iter().map(of).sum::<f64>() / count;
            let variance = mean(|halves| halves.variance);
            let freedom = (1.0 / count + 1.0 / (units.rows.len() - 1) as f64).recip().max(1.0);
            let t = StudentsT::new(0.0, 1.0, freedom).map_or(f64::NAN, |t| -t.inverse_cdf(tail));
            let reach = t * variance.max(null).sqrt();
            // Quarters can be too small to show what Z does. The step to the whole then bounds the drift.
            let most = (estimate - mean(|halves| halves.mean)).abs() + reach / 2.0;
            let bias = BIAS_PER_DRIFT * mean(|halves| halves.drift).min(most).max(-most);
            [estimate - reach + bias.min(0.0), estimate + reach + bias.max(0.0)]
        };
    question.doubts.extend(doubt);
    Ok(Interval { estimate, low, high, rows, doubts: Estimate::new(question, estimate).doubts })
}

/// For counts, the values from which the estimate is within `z` of their own standard deviations.
///
/// The variance is `null` at 0 and grows with the truth, at first by 2/n. The jackknife's has the
/// null variance twice over. In sparse cells, a clear link can also make it less than `null`.
fn score_interval(estimate: f64, jackknife: f64, null: f64, rows: usize, z: f64) -> [f64; 2] {
    let (variance, square) = ((jackknife - null).max(jackknife / 2.0), estimate.max(0.0).powi(2));
    let least = null - (null - variance).max(0.0) * square / (square + 16.0 * null);
    let growth = (variance - null).max(0.0) + 2.0 / rows as f64 * null.sqrt();
    // No row tells more than ln n, which bounds the growth.
    let steepest = (2.0 + (rows as f64).ln()) / rows as f64;
    let slope = (growth / (estimate.max(0.0) + null.sqrt())).min(steepest);
    let shift = z * z * slope / 2.0;
    [-z, z].map(|z| match estimate + z * least.sqrt() {
        end if end <= 0.0 => end,
        _ => estimate + shift + z * (least + slope * (estimate + shift / 2.0)).sqrt(),
    })
}

/// What one split of the units shows.
struct Halves {
    mean: f64,
    /// From quarters to halves. That from halves to the whole is mostly the whole's own noise.
    drift: f64,
    /// Of the whole table's estimate.
    variance: f64,
}

/// The rows in parts that are independent of one another.
struct Clusters<'a> {
    sets: &'a Sets,
    /// Of each unit, in an order that only a series takes from the table.
    rows: Vec<Vec<u32>>,
    /// Rows that hang together would be each other's neighbours, and look like information. So
    /// they are dealt into this many layers, whose estimates are averaged.
    layers: usize,
    seed: u64,
    /// An estimate that has begun runs to its end.
    unhurried: Run<'a>,
}

impl<'a> Clusters<'a> {
    fn new(question: &'a Question, seed: u64, control: &'a Control) -> Self {
        let (mut columns, count) = (question.sets.concat(), question.rows);
        let rows: Vec<Vec<u32>> = match &question.dependence {
            Dependence::None => row_order(&columns).into_iter().map(|row| vec![row]).collect(),
            Dependence::Groups(units) => {
                columns.push(Variate::of("", &[], Variable::Categorical(&units.codes)));
                let order = row_order(&columns);
                units.take(&order).cells().iter().map(|places| gather(&order, places)).collect()
            }
            Dependence::Series => {
                let order = Vec::from_iter(0..count as u32);
                order.chunks(count.div_ceil(STRETCHES)).map(<[u32]>::to_vec).collect()
            }
        };
        let wanted = 1.0 + LAYERS_PER_INFLATION * (inflation(question) - 1.0);
        let most = match question.dependence {
            Dependence::Series => count,
            _ => rows.iter().map(Vec::len).max().unwrap_or(1),
        };
        let layers = (wanted.round() as usize).min(most).min(count / LEAST_LAYER_ROWS).max(1);
        Self { sets: &question.sets, rows, layers, seed, unhurried: Run::new(control, None) }
    }

    fn estimate(&self, units: &[impl AsRef<[u32]>], share: f64) -> Result<f64, Error> {
        let (rows, mut sum) = (Vec::from_iter(units.iter().flat_map(|u| u.as_ref()).copied()), 0.0);
        for first in 0..self.layers.min(rows.len()) {
            let layer = Vec::from_iter(rows[first..].iter().copied().step_by(self.layers));
            let sets = on_rows(self.sets, &layer);
            sum +=
                layer.len() as f64 * Adjusted::new(&sets, share, self.seed, self.unhurried)?.value;
        }
        Ok(sum / rows.len() as f64)
    }

    fn halves(&self, run: Run<'_>) -> Result<Vec<Halves>, Error> {
        run.control.begin(STAGE, Some(HALVINGS));
        let is_due = |&number: &usize| number < LEAST_HALVINGS || !run.is_over();
        let halves = (0..HALVINGS).into_par_iter().filter(is_due).map(|number| {
            let mut units = Vec::from_iter(&self.rows);
            units.shuffle(&mut Stream::HalfSample(number).open(self.seed));
            let (first, second) = units.split_at(units.len() / 2);
            let [a, b] = [self.estimate(first, 0.5)?, self.estimate(second, 0.5)?];
            let rows = |half: &[&Vec<u32>]| half.iter().map(|unit| unit.len() as f64).sum::<f64>();
            let share = rows(first) / rows(&units);
            let quarters = <[_; 2]>::from(first.split_at(first.len() / 2));
            let drift =
                if quarters.iter().all(|quarter| 2.0 * rows(quarter) >= LEAST_HALVED_ROWS as f64) {
                    let [c, d] =
                        [self.estimate(quarters[0], 0.25)?, self.estimate(quarters[1], 0.25)?];
                    (a + b - c - d) / 2.0
                } else {
                    0.0
                };
            run.control.advance(1);
            let variance = (a - b).powi(2) * share * (1.0 - share);
            Ok(Halves { mean: a.midpoint(b), drift, variance })
        });
        let halves = halves.collect();
        run.control.check().and(halves)
    }
}

/// The most by which dependent rows raise the variance of a link between columns of X and Y.
pub(in crate::mixed) fn inflation(question: &Question) -> f64 {
    if question.dependence.is_none() {
        return 1.0;
    }
    let [x, y, z] = &question.sets;
    let strata = joint_categories(z, question.rows);
    let mut fit = Regression::new(&strata);
    for scales in scales(z) {
        fit.add(scales.scores.clone());
    }
    let left = |column: &Arc<Variate>| fit.residualised(column.leading_feature());
    let [x, y] = [x, y].map(|side| Vec::from_iter(side.iter().filter_map(left)));
    let pairs = x.iter().flat_map(|x| y.iter().map(|y| question.dependence.inflation(x, y)));
    pairs.fold(1.0, f64::max)
}
