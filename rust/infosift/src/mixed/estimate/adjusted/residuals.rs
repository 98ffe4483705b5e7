//! X and Y without the level and the spread that Z gives them.
//!
//! Given Z, a residual is an increasing function of its column, so no information is lost.

use super::terms::{Dictionary, links};
use crate::base::Error;
use crate::coding::gather;
use crate::math::linalg::{difference, dot};
use crate::math::ranks::{Order, normal_quantile};
use crate::mixed::categories::Categories;
use crate::mixed::constants::{
    MANY_TIES, MEANS_EVIDENCE, MOST_CROSSED, RANKS_ADVANTAGE, SPREAD_STEPS,
};
use crate::mixed::ordinal::cell_effect;
use crate::mixed::regression::{Regression, Scales, normal_scores};
use crate::mixed::sample::{Ranking, VariableSet};
use crate::mixed::variate::varies;

/// Both sides, with each numeric column in units of what Z leaves of it.
pub(super) fn of(
    sides: [&VariableSet<Ranking>; 2],
    terms: &Dictionary<'_>,
) -> Result<[VariableSet; 2], Error> {
    let axes = Vec::from_iter(sides.iter().flat_map(|side| &side.axes));
    let mut columns = match terms.is_empty() || axes.is_empty() {
        true => axes.iter().map(|axis| scores(&axis.values)).collect(),
        false => adjusted(&axes, terms)?,
    }
    .into_iter();
    Ok(sides.map(|side| VariableSet {
        categories: side.categories.clone(),
        axes: columns.by_ref().take(side.axes.len()).filter(|axis| varies(axis)).collect(),
    }))
}

pub(super) fn scores(values: &[f64]) -> Vec<f64> {
    normal_scores(&Order::new(values).quantiles())
}

fn adjusted(axes: &[&Ranking], terms: &Dictionary<'_>) -> Result<Vec<Vec<f64>>, Error> {
    let scales = Vec::from_iter(axes.iter().map(|axis| Scales::new(&axis.values)));
    let rows = terms.strata.codes.len() as f64;
    let score = |rank: usize| normal_quantile((rank as f64 + 0.5) / rows);
    let by_rank = Vec::from_iter((0..axes[0].ranks.len()).map(score));
    let ranks = Vec::from_iter(axes.iter().map(|axis| gather(&by_rank, &axis.ranks)));
    let values = Vec::from_iter(axes.iter().zip(&scales).map(|(axis, s)| unrounded(axis, s)));
    let slopes = Vec::from_iter(terms.columns.iter().map(|column| column.working().to_vec()));
    let by_ranks = centred(&ranks, &terms.scores(), terms)?;
    let by_values = centred(&values, &slopes, terms)?;
    let explained = |column: &[f64], left: &Left| spacings(column) - spacings(&left.residual);
    // Gaps between m ranks do not vary, which raises their mean logarithm by 1/2m.
    let least = RANKS_ADVANTAGE + 0.5 / rows.sqrt();
    let is_ranked = |at: usize| {
        explained(&by_rank, &by_ranks[at]) - explained(&values[at], &by_values[at]) > least
    };
    let are_ranked = Vec::from_iter((0..axes.len()).map(is_ranked));
    let lefts = match (are_ranked.contains(&true), are_ranked.contains(&false)) {
        (true, false) => by_ranks,
        (false, _) => by_values,
        (true, true) => {
            let chosen =
                |at: usize| Vec::clone(if are_ranked[at] { &ranks[at] } else { &values[at] });
            centred(&Vec::from_iter((0..axes.len()).map(chosen)), &slopes, terms)?
        }
    };

    let (mut columns, mut residuals) = (Vec::new(), Vec::new());
    for ((axis, scales), left) in axes.iter().zip(scales).zip(lefts) {
        let twins: f64 = scales.ties().map(|run| (run.len() * (run.len() - 1)) as f64).sum();
        let keeps_ties =
            twins > MANY_TIES * rows * rows || scales.ascending.len() < axis.values.len();
        if keeps_ties && left.share > 0.0 {
            let unit = left.share.max(1e-4).sqrt();
            columns.push(Some(scales.scores.iter().map(|score| score / unit).collect()));
        } else {
            columns.push(None);
            residuals.push(left.residual);
        }
    }
    level_spreads(&mut residuals, terms)?;
    let mut residuals = residuals.iter().map(|residual| scores(residual));
    Ok(columns.into_iter().filter_map(|kept| kept.or_else(|| residuals.next())).collect())
}

/// The values, with ties spread over the usual step. A residual of rounded values would show Z in
/// its last digits.
fn unrounded(axis: &Ranking, scales: &Scales) -> Vec<f64> {
    let mut values = scales.working().to_vec();
    let distinct = Vec::from_iter(scales.ties().map(|run| values[run[0] as usize]));
    let mut steps = difference(&distinct[1..], &distinct);
    let step = *steps.select_nth_unstable_by((distinct.len() - 1) / 2, f64::total_cmp).1;
    let mut below = 0.0;
    for run in scales.ties() {
        for row in run.iter().map(|&row| row as usize) {
            let place = (f64::from(axis.ranks[row]) - below + 0.5) / run.len() as f64;
            values[row] += step * (place - 0.5);
        }
        below += run.len() as f64;
    }
    values
}

/// The entropy of the values but for a constant, from the gaps between those √n ranks apart.
fn spacings(values: &[f64]) -> f64 {
    let sorted = gather(values, &Vec::from_iter(Order::new(values).present_rows()));
    let gaps = difference(&sorted[values.len().isqrt().min(values.len() - 1)..], &sorted);
    gaps.iter().map(|gap| (gap + 1e-12).ln()).sum::<f64>() / gaps.len() as f64
}

struct Left {
    residual: Vec<f64>,
    /// Of the column's variance.
    share: f64,
}

/// All columns get the same terms, so that the errors of their fits are linked as they are.
fn centred(
    columns: &[Vec<f64>],
    slopes: &[Vec<f64>],
    terms: &Dictionary<'_>,
) -> Result<Vec<Left>, Error> {
    let all = Categories::single(terms.strata.codes.len());
    let plain = terms.linear(&all, slopes)?;
    let differs = |column: &Vec<f64>| {
        cell_effect(&plain.left_of(column.clone()), terms.strata) > MEANS_EVIDENCE
    };
    let strata =
        if terms.strata.count > 1 && columns.iter().any(differs) { terms.strata } else { &all };
    let mut fit = terms.fit(strata, slopes, columns)?;
    if !slopes.is_empty() && fit.size() > 2 {
        let offered = columns.iter().flat_map(|column| links(&fit, column)).collect();
        terms.extend(&mut fit, offered, columns)?;
    }
    // Centring shrinks the rows of a small stratum, which must look like the rest to be pooled.
    let shrinkage = Regression::new(strata).leverage_complements();
    let left = |column: &Vec<f64>| {
        let (mut residual, sum) = (fit.left_of(column.clone()), column.iter().sum::<f64>());
        residual.iter_mut().zip(&shrinkage).for_each(|(r, share)| *r /= share.max(0.5).sqrt());
        let total = dot(column, column) - sum * sum / column.len() as f64;
        Left { share: dot(&residual, &residual) / total.max(f64::MIN_POSITIVE), residual }
    };
    Ok(columns.iter().map(left).collect())
}

/// Divides each residual by its spread, whose logarithm is fitted on Z.
fn level_spreads(residuals: &mut [Vec<f64>], terms: &Dictionary<'_>) -> Result<(), Error> {
    let sizes = |residual: &[f64]| {
        let mean = residual.iter().map(|r| r.abs()).sum::<f64>() / residual.len() as f64;
        Vec::from_iter(residual.iter().map(|r| (r.abs() / (mean + f64::MIN_POSITIVE)).min(5.0)))
    };
    let logs = |residual: &Vec<f64>| sizes(residual).iter().map(|size| (size + 0.2).ln()).collect();
    let all = Categories::single(terms.strata.codes.len());
    let (mut fit, slopes) = (Regression::new(&all), terms.scores());
    let offered = [terms.curves(&slopes), slopes.clone()].concat();
    terms.extend(&mut fit, offered, &Vec::from_iter(residuals.iter().map(logs)))?;
    if fit.terms.is_empty() {
        return Ok(());
    }
    for slope in slopes.into_iter().take(MOST_CROSSED) {
        fit.add(slope);
    }
    for residual in residuals {
        for _ in 0..SPREAD_STEPS {
            let sizes = sizes(residual);
            let fitted = difference(&sizes, &fit.left_of(sizes.clone()));
            residual.iter_mut().zip(fitted).for_each(|(r, size)| *r /= size.clamp(0.0, 2.0).exp());
        }
    }
    Ok(())
}
