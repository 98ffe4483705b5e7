//! Fits the kept columns anew, more finely than serves to choose them. That is the model.

use std::sync::Arc;

use rayon::prelude::*;

use super::choice::{Choice, Chooser};
use super::constants::{
    ACCOUNTED_FOR, COLUMNS_PAIRED, FURTHEST_VALUE, MOST_MODEL_BINS, ROWS_PER_BIN,
    SUPPORT_OF_A_PAIR, THOROUGH,
};
use super::fitted::{Model, model_of};
use super::model::{Predictor, Residuals, Response, Scale, Set, Sum};
use super::problem::Candidate;
use super::selection::Term;
use crate::base::{Doubt, Run};
use crate::coding::{Bins, Feature, Kind, NamedTable};

/// A numeric target is fitted with its tails. The best term comes first. `whole` is the table as it
/// was given.
pub(super) fn fitted(
    chooser: &Chooser<'_, '_>,
    choice: &Choice<'_>,
    whole: &NamedTable<'_>,
    run: Run<'_>,
) -> (Vec<Term>, Model, Option<Doubt>) {
    let (&Chooser { problem, units, .. }, kept) = (chooser, &choice.columns);
    let finer: Vec<_> = kept.par_iter().map(|&at| finer(chooser, at, whole, run)).collect();
    let mut predictors = chooser.predictors.to_vec();
    for (&at, finer) in
        kept.iter().zip(&finer).filter(|(at, _)| chooser.predictors[**at].ordered > 2)
    {
        let Candidate { raw, feature, .. } = problem.candidates[at];
        let (codes, weights) =
            (finer.as_ref().unwrap_or(feature).finest().column(), &problem.weights);
        predictors[at] = Predictor::new(codes, feature.kind, raw.missing().is_some(), weights)
            .with_amounts(&raw.relative_floats(), weights);
    }
    let numbers =
        problem.numbers.as_ref().filter(|_| matches!(choice.response, Response::Numbers(_)));
    let clipped =
        numbers.and_then(|(values, scale)| detached(chooser, choice, values, *scale, run));
    let reach = clipped.map_or(FURTHEST_VALUE, |(reach, _)| reach);
    let plain = numbers.map(|(values, scale)| scale.plain(values, reach));
    let residuals =
        Residuals::new(plain.as_ref().unwrap_or(choice.response), &problem.weights, units);
    let mut sum = Sum::new(&predictors, residuals).at_pace(THOROUGH);

    let set = |columns: &[usize]| Set::new(&predictors, columns, choice.response.outputs());
    sum.add(&Vec::from_iter(kept.chunks(1).map(set)), run);
    let mut entered = choice.entered.clone();
    entered.retain(|(set, _)| set.columns.iter().all(|at| kept.contains(at)));
    let larger = entered.iter().filter(|(one, _)| one.columns.len() > 1);
    sum.add(&Vec::from_iter(larger.map(|(one, _)| set(&one.columns))), run);
    if chooser.max_size > 1 {
        let pairs = further_pairs(&sum, &kept[..kept.len().min(COLUMNS_PAIRED)], run);
        sum.add(&Vec::from_iter(pairs.iter().map(|(pair, _)| pair.clone())), run);
        entered.extend(pairs);
    }
    let mut model = model_of(&sum, kept, problem, whole);

    let proven = &choice.ranking[..choice.curve.best_size.min(choice.ranking.len())];
    let terms = sum.terms.iter().map(|term| {
        let set = &term.set.columns;
        let entered = entered.iter().find(|(other, _)| other.columns == *set);
        // A column that came with others has only what it tells alone.
        let alone = (choice.relevance[set[0]] - (predictors.len() as f64).ln()).max(-1e3);
        Term {
            columns: problem.names(set),
            gain: term.gain,
            evidence: entered.map_or(alone, |(_, evidence)| *evidence),
            proven: set.iter().all(|at| proven.contains(at)),
        }
    });
    let mut terms = Vec::from_iter(terms.zip(model.tables));
    terms.sort_by(|(a, _), (b, _)| b.proven.cmp(&a.proven).then(b.gain.total_cmp(&a.gain)));
    let (terms, tables) = terms.into_iter().unzip();
    model.tables = tables;
    let column = problem.target.raw.name.clone();
    (terms, model, clipped.map(|(_, rows)| Doubt::DetachedTargets { column, rows }))
}

/// How far the target's tails reach, and how many rows lie far beyond that for no reason that the
/// kept columns show. Those would decide a model of the mean.
fn detached(
    chooser: &Chooser<'_, '_>,
    choice: &Choice<'_>,
    values: &[f64],
    scale: Scale,
    run: Run<'_>,
) -> Option<(f64, usize)> {
    let reach = scale.reach_before_gap(values)?;
    let rows = (0..values.len()).filter(|&row| scale.scaled(values[row]).abs() > reach);
    let entered = choice.entered.iter().map(|(set, _)| set.clone());
    let sets = entered.filter(|set| set.columns.iter().all(|at| choice.columns.contains(at)));
    let residuals = Residuals::new(choice.response, &chooser.problem.weights, chooser.units);
    let tamed =
        Sum::new(chooser.predictors, residuals).fitted(&Vec::from_iter(sets), run).residuals;
    let share = |row: usize| f64::from(tamed.predictions[row] / choice.response.observed(row, 0));
    let shares = Vec::from_iter(rows.map(share));
    let is_stray = shares.iter().sum::<f64>() < ACCOUNTED_FOR * shares.len() as f64;
    is_stray.then_some((reach, shares.len()))
}

/// A candidate in more bins, if it is numeric and the caller did not choose them.
fn finer(
    chooser: &Chooser<'_, '_>,
    at: usize,
    whole: &NamedTable<'_>,
    run: Run<'_>,
) -> Option<Feature> {
    let Candidate { position, raw, feature } = chooser.problem.candidates[at];
    let bins = ((chooser.predictors[at].rows / ROWS_PER_BIN) as usize).min(MOST_MODEL_BINS);
    let is_free = feature.kind == Kind::Numeric && whole.columns[position].bins == Bins::Auto;
    (is_free && bins > feature.finest().levels && !run.is_over()).then(|| {
        let columns = vec![raw.clone().with_bins(Bins::Count(bins))];
        let counts = chooser.problem.screen.table.counts.clone();
        Feature::first(
            &NamedTable { columns, counts, weights: None, groups: None, series: None },
            false,
        )
    })
}

/// The pairs of the `best` columns that are no terms yet and have some support, with their evidence.
fn further_pairs(sum: &Sum<'_>, best: &[usize], run: Run<'_>) -> Vec<(Arc<Set>, f64)> {
    let pairs =
        best.iter().flat_map(|&a| best.iter().filter(move |&&b| a < b).map(move |&b| [a, b]));
    let pairs =
        Vec::from_iter(pairs.filter(|pair| sum.terms.iter().all(|term| term.set.columns != pair)));
    let cost = (pairs.len() as f64).ln();
    let supported = |pair: &[usize; 2]| {
        let set =
            (!run.is_over()).then(|| Set::new(sum.predictors, pair, sum.residuals.outputs))?;
        let support = sum.fit(&set).support;
        (support > SUPPORT_OF_A_PAIR.max(sum.floor())).then_some((set, support - cost))
    };
    if sum.is_perfect() { Vec::new() } else { pairs.par_iter().filter_map(supported).collect() }
}
