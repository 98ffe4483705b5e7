//! Entropy on the data's own scale.

use std::time::Duration;

use rand::Rng;

use super::cmih::Subspace;
use super::information::Estimate;
use crate::base::{Control, Error, Run, Stream, require};
use crate::math::ranks::{Order, normal_draws};
use crate::mixed::categories::Categories;
use crate::mixed::options::{Neighbors, Nulls};
use crate::mixed::question::Question;
use crate::mixed::row_order::row_order;
use crate::mixed::variate::{Variable, joint_categories, on_rows};

/// The options of [`entropy`].
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct EntropyOptions {
    /// The number of neighbours.
    pub neighbors: Neighbors,
    /// The only source of randomness. It is used where numbers repeat or several columns hold them.
    pub seed: u64,
    /// As for [`cmi`](crate::mixed::cmi), but by default a gap is a category.
    pub nulls: Nulls,
    /// After this long, an unfinished estimate is an error, so by default there is none.
    #[serde(with = "crate::base::seconds")]
    pub time_limit: Option<Duration>,
}

impl Default for EntropyOptions {
    fn default() -> Self {
        Self { neighbors: Neighbors::Auto, seed: 0, nulls: Nulls::Category, time_limit: None }
    }
}

/// Estimates H(columns | given): plug-in for categories, Kozachenko–Leonenko for numbers.
///
/// Multiplying one of `columns` by c adds ln |c|. A numeric column whose values repeat is taken to
/// be rounded, and each value is spread evenly over the column's median step. That is wrong for a
/// point mass amid continuous values, whose differential entropy is −∞.
///
/// ```
/// use infosift::Control;
/// use infosift::mixed::{EntropyOptions, Variable::Categorical, entropy};
///
/// let (options, control) = (EntropyOptions::default(), Control::default());
/// let coin = entropy(&[Categorical(&[7, 9, 9, 7])], &[], &options, &control)?;
/// assert!((coin.value - 2f64.ln()).abs() < 1e-12);
/// # Ok::<(), infosift::Error>(())
/// ```
///
/// # Errors
/// If the columns differ in length, hold an infinity or have too few rows; if a numeric one of
/// `columns` is constant; if an option is out of range; if the time limit passes; or if cancelled.
pub fn entropy(
    columns: &[Variable<'_>],
    given: &[Variable<'_>],
    options: &EntropyOptions,
    control: &Control,
) -> Result<Estimate, Error> {
    require!(!columns.is_empty(), "columns needs at least one column");
    let run = Run::new(control, options.time_limit);
    let question = Question::checked([("columns", columns), ("", &[]), ("given", given)])?;
    conditional_entropy(question, options, run)
}

/// H(X | Z).
pub(in crate::mixed) fn conditional_entropy(
    question: Question,
    options: &EntropyOptions,
    run: Run<'_>,
) -> Result<Estimate, Error> {
    run.control.begin("estimating", None);
    let (EntropyOptions { neighbors, seed, .. }, rows) = (*options, question.rows);
    neighbors.check(rows)?;
    run.require_time()?;
    let [own, _, given] = on_rows(&question.sets, &row_order(&question.sets.concat()));
    let [own_axes, given_axes] = [&own, &given].map(|set| set.iter().filter_map(|c| c.numbers()));

    let mut streams = (0..).map(|number| Stream::Ties(number).open(seed));
    let given_axes: Vec<Vec<f64>> = (given_axes.zip(&mut streams))
        .filter_map(|(values, mut rng)| Some(standardise(values, &mut rng)?.0))
        .map(|axis| normalised(&axis, seed))
        .collect();
    let of = |categories: &Categories, axes| {
        Subspace::new(categories, axes, neighbors).entropy(None, run)
    };
    let alone = |axis: &[f64]| {
        let present: Vec<f64> = axis.iter().copied().filter(|value| !value.is_nan()).collect();
        of(&Categories::single(present.len()), vec![present])
    };
    let is_joint = given_axes.len() + own_axes.clone().count() > 1;
    let (mut all_axes, mut log_scales, mut tied) = (given_axes.clone(), 0.0, false);
    for (values, mut rng) in own_axes.zip(streams) {
        run.require_time()?;
        let present = values.iter().filter(|value| !value.is_nan()).count();
        let Some((mut axis, mut log_scale)) = standardise(values, &mut rng) else {
            require!(present == 0, "a constant has no density; make the column categorical");
            continue;
        };
        if is_joint {
            // A change of variable shifts a joint entropy as much as the column's own.
            let normal = normalised(&axis, seed);
            let shift = alone(&axis)?.minus(alone(&normal)?);
            (axis, log_scale, tied) = (normal, log_scale + shift.value, tied || shift.tied);
        }
        all_axes.push(axis);
        log_scales += log_scale * present as f64 / rows as f64;
    }

    let [joint, strata] =
        [&[given.clone(), own].concat(), &given].map(|set| joint_categories(set, rows));
    let nats = of(&joint, all_axes)?.minus(of(&strata, given_axes)?);
    require!(
        !tied && !nats.tied && (nats.value + log_scales).is_finite(),
        "a column's values are too unevenly spread to be told apart; take its logarithm first"
    );
    Ok(Estimate::new(question, nats.value + log_scales))
}

/// Normal draws in the column's order, as neighbours in several axes go astray on skewed ones.
///
/// The draws depend on the shape of the column's distribution alone, up to its direction. So the
/// order of the rows and a column's sign and place change nothing, and the chain rule holds.
fn normalised(axis: &[f64], seed: u64) -> Vec<f64> {
    let mut present: Vec<f64> = axis.iter().copied().filter(|value| !value.is_nan()).collect();
    let skew = skew(&present);
    if skew < 0 {
        present.iter_mut().for_each(|value| *value = -*value);
    }
    let mut rng = Stream::Draws(skew.unsigned_abs() as usize).open(seed);
    let ranks = Order::new(&present).ranks(&mut rng);
    let draws =
        if skew == 0 { mirrored_draws(&ranks, &mut rng) } else { normal_draws(&ranks, &mut rng) };
    let mut draws = draws.into_iter();
    axis.iter().map(|&v| if v.is_nan() { v } else { draws.next().unwrap_or(v) }).collect()
}

/// A symmetric column has no direction to take, so its draws must be symmetric too.
fn mirrored_draws(ranks: &[u32], rng: &mut impl Rng) -> Vec<f64> {
    let half = normal_draws(&Vec::from_iter(0..ranks.len() as u32 / 2), rng);
    let mut sorted = Vec::from_iter(half.into_iter().flat_map(|draw| [draw, -draw]));
    sorted.resize(ranks.len(), 0.0);
    sorted.sort_unstable_by(f64::total_cmp);
    ranks.iter().map(|&rank| sorted[rank as usize]).collect()
}

/// A bounded measure of skew, in whole millionths so that rounding errors do not reach it.
fn skew(values: &[f64]) -> i32 {
    let (mut values, count) = (values.to_vec(), values.len());
    let mut half_of = |rank: usize| *values.select_nth_unstable_by(rank, f64::total_cmp).1 / 2.0;
    let median = half_of((count - 1) / 2) + half_of(count / 2);
    let sum: f64 = values.iter().map(|value| (value - median).atan()).sum();
    (1e6 * sum / count as f64).round() as i32
}

/// The column without ties and in units of its spread, and the logarithm of that unit.
///
/// The max-norm needs axes of like scale. Returns `None` for a constant.
fn standardise(values: &[f64], rng: &mut impl Rng) -> Option<(Vec<f64>, f64)> {
    // Halves, because differences of finite numbers can overflow.
    let mut distinct: Vec<f64> = values.iter().filter(|v| !v.is_nan()).map(|v| v / 2.0).collect();
    let present = distinct.len();
    distinct.sort_unstable_by(f64::total_cmp);
    distinct.dedup();
    let count = distinct.len();
    if count < 2 {
        return None;
    }
    let (centre, unit) = (distinct[count / 2], distinct[3 * count / 4] - distinct[(count - 1) / 4]);
    let mut axis: Vec<f64> = values.iter().map(|value| (value / 2.0 - centre) / unit).collect();
    if count < present {
        let mut steps: Vec<f64> = distinct.windows(2).map(|pair| pair[1] - pair[0]).collect();
        let step = *steps.select_nth_unstable_by((count - 2) / 2, f64::total_cmp).1 / unit;
        axis.iter_mut().for_each(|value| *value += step * (rng.random::<f64>() - 0.5));
    }
    axis.iter_mut().for_each(|value| *value = value.clamp(f64::MIN, f64::MAX));
    Some((axis, unit.ln() + std::f64::consts::LN_2))
}
