//! Fits the kept columns anew, more finely than serves to choose them. That is the model.

use std::sync::Arc;

use rayon::prelude::*;

use super::choice::Choice;
use super::constants::{
    ACCOUNTED_FOR, COLUMNS_PAIRED, FURTHEST_VALUE, MOST_MODEL_BINS, ROWS_PER_BIN,
    SUPPORT_OF_A_PAIR, THOROUGH,
};
use super::fitted::{Model, model_of};
use super::frame::{Candidate, ModelFrame};
use super::model::{Set, Sum};
use super::selection::Term;
use crate::base::{Doubt, Run};
use crate::coding::{Bins, Feature, Kind, NamedTable};

/// A numeric target is fitted with its tails. The best term comes first.
pub(super) fn fitted(
    frame: &ModelFrame<'_, '_>,
    choice: &Choice<'_>,
    run: Run<'_>,
) -> (Vec<Term>, Model, Option<Doubt>) {
    let (kept, weights) = (&choice.columns, &frame.weights);
    let ordered = kept.par_iter().filter(|&&at| frame.predictors[at].ordered > 2);
    let finer: Vec<_> = ordered.map(|&at| (at, finer(frame, at, run))).collect();
    let mut predictors = frame.predictors.clone();
    for (at, finer) in &finer {
        let own = frame.candidates[*at];
        let own = Candidate { feature: finer.as_ref().unwrap_or(own.feature), ..own };
        predictors[*at] = own.predictor(weights).with_amounts(&own.raw.relative_floats(), weights);
    }
    let clipped = detached(frame, choice, run);
    let reach = clipped.map_or(FURTHEST_VALUE, |(reach, _)| reach);
    let plain = frame.scale_of(choice.response).map(|scale| scale.plain(reach));
    let response = plain.as_ref().unwrap_or(choice.response);
    let (mut terms, mut entered) = (Vec::new(), choice.boosting.entered(kept));
    // With many classes, even the residuals of the mean take a while.
    if !kept.is_empty() {
        let mut sum = frame.sum(response, weights);
        (sum.predictors, sum.pace) = (&predictors, THOROUGH);
        let set = |columns: &[usize]| Set::new(&predictors, columns, response.outputs());
        sum.add(kept.chunks(1).map(set), run);
        let larger = entered.iter().filter(|(one, _)| one.columns.len() > 1);
        sum.add(larger.map(|(one, _)| set(&one.columns)), run);
        if frame.options.max_size > 1 && !sum.is_perfect() {
            let pairs = further_pairs(&sum, &kept[..kept.len().min(COLUMNS_PAIRED)], run);
            sum.add(pairs.iter().map(|(pair, _)| pair.clone()), run);
            entered.extend(pairs);
        }
        terms = sum.terms;
    }
    let mut model = model_of(&terms, response, frame);

    let proven = &choice.ranking[..choice.curve.best_size.min(choice.ranking.len())];
    let terms = terms.iter().map(|term| {
        let set = &term.set.columns;
        let entered = entered.iter().find(|(other, _)| other.columns == *set);
        // A column that came with others has only what it tells alone.
        let alone = (choice.boosting.relevance[set[0]] - (predictors.len() as f64).ln()).max(-1e3);
        Term {
            columns: frame.names(set),
            gain: term.gain,
            evidence: entered.map_or(alone, |(_, evidence)| *evidence),
            proven: set.iter().all(|at| proven.contains(at)),
        }
    });
    let mut terms = Vec::from_iter(terms.zip(model.tables));
    terms.sort_by(|(a, _), (b, _)| b.proven.cmp(&a.proven).then(b.gain.total_cmp(&a.gain)));
    let (terms, tables) = terms.into_iter().unzip();
    model.tables = tables;
    let column = frame.target.raw.name.clone();
    (terms, model, clipped.map(|(_, rows)| Doubt::DetachedTargets { column, rows }))
}

/// How far a numeric target's tails reach, and how many rows lie far beyond that for no reason that
/// the kept columns show. Those would decide a model of the mean.
fn detached(frame: &ModelFrame<'_, '_>, choice: &Choice<'_>, run: Run<'_>) -> Option<(f64, usize)> {
    let scale = frame.scale_of(choice.response)?;
    let reach = scale.reach_before_gap()?;
    let rows = (0..frame.weights.len()).filter(|&row| scale.scaled[row].abs() > reach);
    let mut tamed = frame.sum(choice.response, &frame.weights);
    tamed.add(choice.boosting.entered(&choice.columns).into_iter().map(|(set, _)| set), run);
    let share = |row: usize| tamed.residuals.predictions[row] / choice.response.observed(row, 0);
    let shares = Vec::from_iter(rows.map(share).map(f64::from));
    let is_stray = shares.iter().sum::<f64>() < ACCOUNTED_FOR * shares.len() as f64;
    is_stray.then_some((reach, shares.len()))
}

/// A candidate in more bins, if it is numeric and the caller did not choose them.
fn finer(frame: &ModelFrame<'_, '_>, at: usize, run: Run<'_>) -> Option<Feature> {
    let Candidate { position, raw, feature } = frame.candidates[at];
    let bins = ((frame.predictors[at].rows / ROWS_PER_BIN) as usize).min(MOST_MODEL_BINS);
    let is_free = feature.kind == Kind::Numeric && frame.whole.columns[position].bins == Bins::Auto;
    (is_free && bins > feature.finest().levels && !run.is_over()).then(|| {
        let columns = vec![raw.clone().with_bins(Bins::Count(bins))];
        let counts = frame.screen.table.counts.clone();
        let alone = NamedTable { columns, counts, weights: None, groups: None, series: None };
        Feature::first(&alone, false)
    })
}

/// The pairs of the `best` columns that are no terms yet and have some support, with their evidence.
fn further_pairs<'a>(sum: &Sum<'a>, best: &[usize], run: Run<'_>) -> Vec<(Arc<Set<'a>>, f64)> {
    let mut pairs = Vec::from_iter(best.iter().flat_map(|&a| best.iter().map(move |&b| [a, b])));
    pairs.retain(|&[a, b]| a < b && sum.terms.iter().all(|term| term.set.columns != [a, b]));
    let cost = (pairs.len() as f64).ln();
    let supported = |pair: &[usize; 2]| {
        let set = Set::new(sum.predictors, pair, sum.residuals.outputs);
        let support = sum.fit(&set).support;
        (support > SUPPORT_OF_A_PAIR.max(sum.floor())).then_some((set, support - cost))
    };
    pairs.par_iter().filter(|_| !run.is_over()).filter_map(supported).collect()
}
