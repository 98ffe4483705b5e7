//! What still matters of Z, as strata and a few axes.
//!
//! An axis is as long as the change that it brings to X and Y, so neighbours are sought closely
//! along what matters much, and not at all along what does not.

use super::residuals::scores;
use super::terms::{Dictionary, orthonormal};
use crate::base::{Error, Run};
use crate::math::Order;
use crate::math::linalg::{difference, dot, product, remove_span, unit_length};
use crate::mixed::categories::Categories;
use crate::mixed::constants::{
    AMPLE_ROWS, FOLLOWERS, INDEX_EVIDENCE, INDEX_LENGTH, LEAST_CODE_SHARE, LEAST_INDEX_SHARE,
    LEAST_LIKENESS, LEAST_POOLED_ROWS, LIKENESS_EVIDENCE, MOST_INDEXED, MOST_INDICES, MOST_LINKED,
    ROWS_PER_CODE, STRATUM_EVIDENCE,
};
use crate::mixed::neighbors::KdTree;
use crate::mixed::ordinal::cell_effect;
use crate::mixed::regression::Regression;
use crate::mixed::sample::{Ranking, VariableSet};

/// Makes categories of the columns of Z whose values have effects that no curve follows.
pub(super) fn read_codes(
    sides: [&VariableSet<Ranking>; 2],
    z: &mut VariableSet<Ranking>,
    run: Run<'_>,
) -> Result<(), Error> {
    let rows = z.rows();
    let codes = |axis: &Ranking| Categories::of(&Order::new(&axis.values).dense_ranks());
    let repeat = |cells: &Categories| cells.count * ROWS_PER_CODE <= rows;
    let candidates = z.axes.iter().map(codes).enumerate().filter(|(_, codes)| repeat(codes));
    let candidates = Vec::from_iter(candidates);
    if candidates.is_empty() {
        return Ok(());
    }
    let terms = Dictionary::new(z, run);
    let axes = sides.iter().flat_map(|side| &side.axes);
    let targets = Vec::from_iter(axes.map(|axis| scores(&axis.values)));
    let mut fit = terms.linear(terms.strata, &terms.scores())?;
    terms.extend(&mut fit, terms.curves(&terms.scores()), &targets)?;
    let left = fit.left_of_each(targets);
    for (at, codes) in candidates.into_iter().rev() {
        let follows = |left: &Vec<f64>| {
            let within = Regression::new(&codes).left_of(left.clone());
            let share = dot(&within, &within) / dot(left, left);
            share * rows as f64 / ((rows - codes.count) as f64) < 1.0 - LEAST_CODE_SHARE
                && cell_effect(left, &codes) > STRATUM_EVIDENCE
        };
        let strata = z.categories.split(&codes.codes);
        if repeat(&strata) && left.iter().any(follows) {
            z.categories = strata;
            z.axes.remove(at);
        }
    }
    Ok(())
}

pub(super) fn of(sides: [&VariableSet; 2], terms: &Dictionary<'_>) -> Result<VariableSet, Error> {
    let (rows, mut strata) = (terms.strata.codes.len(), terms.strata.clone());
    let may_pool = strata.count > 1
        && strata.count * AMPLE_ROWS > rows
        && sides.iter().any(|side| !side.axes.is_empty());
    if terms.columns.is_empty() && !may_pool {
        return Ok(VariableSet { categories: strata, axes: Vec::new() });
    }
    let features = features(sides);
    if may_pool && features.iter().all(|f| cell_effect(f, &strata) < STRATUM_EVIDENCE) {
        let sizes = strata.sizes();
        let pooled =
            |&code: &u32| if sizes[code as usize] < LEAST_POOLED_ROWS { code + 1 } else { 0 };
        strata = Categories::of(&Vec::from_iter(strata.codes.iter().map(pooled)));
    }
    if terms.columns.is_empty() {
        return Ok(VariableSet { categories: strata, axes: Vec::new() });
    }
    let features = orthonormal(Regression::new(&strata).left_of_each(features));
    let fit = terms.fit(&strata, &terms.scores(), &features)?;
    let left = fit.left_of_each(features.clone());
    let fitted = features.iter().zip(&left).map(|(feature, left)| difference(feature, left));
    let chance = (fit.terms.len() as f64 + INDEX_EVIDENCE) / (rows - strata.count) as f64;
    let mut axes = longest(fitted.collect(), chance.max(LEAST_INDEX_SHARE));
    axes.extend(missed(&left, terms));
    Ok(VariableSet { categories: strata, axes })
}

/// Orthonormal functions of X and Y whose means tell their levels, their spreads and their link.
fn features(sides: [&VariableSet; 2]) -> Vec<Vec<f64>> {
    let all = Categories::single(sides[0].rows());
    let centred = |vector| Regression::new(&all).residualised(vector);
    let [x, y] = sides.map(|VariableSet { categories, axes }| {
        let common = categories.largest(MOST_INDEXED.min(categories.count - 1));
        let indicators = common.into_iter().map(|category| categories.indicator(category));
        let axes = axes.iter().take(MOST_INDEXED).cloned();
        Vec::from_iter(axes.chain(indicators).filter_map(centred))
    });
    let numbers = sides.iter().flat_map(|side| side.axes.iter().take(MOST_LINKED));
    let pairs =
        x.iter().take(MOST_LINKED).flat_map(|x| y.iter().take(MOST_LINKED).map(move |y| (x, y)));
    let products = numbers.map(|axis| (axis, axis)).chain(pairs).map(|(a, b)| product(a, b));
    let products = Vec::from_iter(products.filter_map(centred));
    orthonormal([x, y, products].concat())
}

/// The longest directions among the fits of orthonormal features, in units of their noise.
fn longest(mut fitted: Vec<Vec<f64>>, least_share: f64) -> Vec<Vec<f64>> {
    let mut axes = Vec::new();
    while axes.len() < MOST_INDICES {
        let each = fitted.iter().map(|fit| (dot(fit, fit), fit));
        let best = each.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|best| best.0 > least_share);
        let Some((share, Some(unit))) = best.map(|(s, fit)| (s, unit_length(fit.clone()))) else {
            break;
        };
        let length = INDEX_LENGTH * (odds(share) * unit.len() as f64).sqrt();
        axes.push(unit.iter().map(|value| value * length).collect());
        remove_span(&mut fitted, &[unit]);
    }
    axes
}

fn odds(share: f64) -> f64 {
    share / (1.0 - share).max(1e-4)
}

/// The columns of Z along which near rows are still alike, alone or together, as where a
/// threshold acts. They are stretched so that a unit step spans about √n rows.
fn missed(left: &[Vec<f64>], terms: &Dictionary<'_>) -> Vec<Vec<f64>> {
    let (scores, rows) = (terms.scores(), terms.strata.codes.len() as f64);
    let stretch = |order: &[u32], columns: usize| {
        let share = left.iter().map(|left| likeness(left, order)).fold(0.0, f64::max);
        odds(share).sqrt() * rows.powf(0.5 / columns as f64) / std::f64::consts::PI.sqrt()
    };
    let together =
        if scores.len() > 1 { stretch(KdTree::new(&scores).points(), scores.len()) } else { 0.0 };
    let stretches = terms.columns.iter().map(|column| stretch(&column.ascending, 1).max(together));
    let each = scores.iter().zip(stretches).filter(|&(_, stretch)| stretch > 0.0);
    each.map(|(scores, stretch)| scores.iter().map(|score| score * stretch).collect()).collect()
}

/// The correlation of rows that are near in this order, or 0 if it may be chance or is too slight.
fn likeness(values: &[f64], order: &[u32]) -> f64 {
    let at = |row: &u32| values[*row as usize];
    let products =
        order.windows(FOLLOWERS + 1).map(|w| at(&w[0]) * w[1..].iter().map(at).sum::<f64>());
    let (sum, squares) = products.fold((0.0, 0.0), |(sum, squares), p| (sum + p, squares + p * p));
    let correlation = sum / (FOLLOWERS as f64 * dot(values, values));
    let is_clear = sum > LIKENESS_EVIDENCE * f64::sqrt(squares) && correlation > LEAST_LIKENESS;
    if is_clear { correlation } else { 0.0 }
}
