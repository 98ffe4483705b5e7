//! Ranks the columns, and decides how many of them to keep.

use rayon::prelude::*;

use super::boosting::Boosting;
use super::constants::{
    FOLDS_SHARE, NEAR_COPY, NOTHING_LEFT, PARTS, PLAIN_COPY, ROWS_HELD_OUT, SEARCH_SHARE,
    STRONG_EVIDENCE,
};
use super::curve::{Curve, FoldCurve, costs, curve};
use super::folds::folds;
use super::frame::ModelFrame;
use super::model::{Response, total_weight};
use super::search::{Coverage, search};
use super::serial::ValidationScheme;
use crate::base::Run;

/// The parts of a [`Selection`](super::Selection) that come before its model, by position.
pub(super) struct Choice<'a> {
    /// The reading of the target.
    pub(super) response: &'a Response,
    pub(super) columns: Vec<usize>,
    /// Those columns, and then the next best.
    pub(super) ranking: Vec<usize>,
    pub(super) curve: Curve,
    pub(super) scheme: ValidationScheme,
    /// As it ranked the columns on all rows.
    pub(super) boosting: Boosting<'a>,
    pub(super) coverage: Coverage,
    /// The columns that count time, and did not help with later rows.
    pub(super) clocks: Vec<usize>,
}

/// A column that counts time fits the past however little it says of the future. So it is kept
/// only if every later stretch is predicted better with it than without.
pub(super) fn choose<'a>(
    frame: &'a ModelFrame<'_, '_>,
    weights: &'a [f32],
    run: Run<'a>,
) -> Choice<'a> {
    let mut usable = Vec::from_iter(0..frame.predictors.len());
    let mut with = choose_among(frame, &usable, None, weights, run);
    let mut clocks = with.scheme.clocks.clone();
    clocks.retain(|at| !frame.given.contains(at));
    usable.retain(|at| !clocks.contains(at));
    clocks.retain(|at| with.columns.contains(at));
    if clocks.is_empty() || run.is_over() {
        return with;
    }
    let without = choose_among(frame, &usable, Some(&with), weights, run);
    with.coverage.is_in_time &= without.coverage.is_in_time;
    let mut stretches = with.curve.of_folds.iter().zip(&without.curve.of_folds);
    let is_needed = stretches.all(|(with, without)| with < without);
    if is_needed || !without.coverage.is_in_time { with } else { Choice { clocks, ..without } }
}

/// An `earlier` choice settles how the target is read and which rows are held out.
fn choose_among<'a>(
    frame: &'a ModelFrame<'_, '_>,
    usable: &[usize],
    earlier: Option<&Choice<'a>>,
    weights: &'a [f32],
    run: Run<'a>,
) -> Choice<'a> {
    let (given, n) = (&frame.given, frame.options.n);
    let responses = earlier.map_or(&frame.responses[..], |one| std::slice::from_ref(one.response));
    let (mut boosting, mut coverage) =
        search(frame, usable, responses, weights, run.share(SEARCH_SHARE));
    let (residuals, terms) = (&boosting.sum.residuals, &boosting.sum.terms);
    let (response, units) = (residuals.response, residuals.units());
    let scheme =
        earlier.map_or_else(|| ValidationScheme::new(frame, residuals), |one| one.scheme.clone());
    let (mut ranking, strong) = ranked(frame, &boosting);
    let found = ranking.len();

    // Where no term has evidence, the least held-out loss would be chance.
    let is_noise = terms.len() == given.len();
    let gain: f64 = terms.iter().map(|term| term.gain).sum();
    let is_settled = response.classes().is_some() && 1.0 - gain < NOTHING_LEFT;
    let sizes = (strong, if is_noise || is_settled { strong } else { usable.len() });
    let mut sets = frame.singles(usable);
    sets.extend(terms.iter().map(|term| term.set.clone()).filter(|set| set.columns.len() > 1));
    let for_folds = run.share(FOLDS_SHARE);
    let count = ((PARTS as f64 * ROWS_HELD_OUT / units).ceil() as usize).clamp(1, PARTS);
    let folds =
        if for_folds.is_over() { Vec::new() } else { folds(frame, weights, &scheme, count) };
    // The folds discount the slow columns that the search left out, as it did.
    let columns = boosting.inflations.iter().zip(&boosting.is_kept);
    let inflations =
        Vec::from_iter(columns.map(|(&own, &is_kept)| if is_kept { 1.0 } else { own }));
    let folds = folds.par_iter().filter(|_| !for_folds.is_over()).map(|fold| {
        let sum = frame.sum(response, &fold.weights);
        // The given columns count only together.
        let losses = vec![sum.residuals.loss_of(&fold.held); given.len()];
        let boosting =
            Boosting::new(sum, &sets, given, false, Box::new(|_| inflations.clone()), for_folds);
        FoldCurve { boosting, held: &fold.held, losses }
    });
    let mut folds: Vec<_> = folds.collect();
    let supports = Vec::from_iter(ranking.iter().map(|&at| boosting.entry_supports[at]));
    let costs = costs(&boosting.relevance, &supports, units, boosting.width);
    let worth = units / scheme.inflation / total_weight(weights);
    let mut curve = curve(&mut folds, sizes, n.unwrap_or(0), usable.len(), worth, &costs);
    coverage.is_in_time &= !for_folds.is_over();
    if for_folds.is_over() || curve.losses.is_empty() {
        curve.best_size = curve.best_size.max(found);
    }

    let size = n.unwrap_or(curve.best_size).min(usable.len());
    curve.refit(&folds, given.len().max(1)..=size, |fold| ranked(frame, fold).0);
    drop(folds);
    let ranks = size.max(curve.losses.len().saturating_sub(1));
    boosting.run = run;
    if found < ranks {
        boosting.ask_for_no_evidence();
        boosting.grow(ranks);
    }
    // Out of time, one ranking must serve for all that are still wanted.
    ranking.extend(boosting.kept[found..].iter().copied().chain(boosting.waiting()));
    ranking.truncate(ranks.max(found));
    // A copy without evidence can have lowered the held-out loss only by chance.
    for place in (found..curve.best_size.min(ranking.len())).rev() {
        if boosting.sum.is_copy(ranking[place], &ranking[..place], PLAIN_COPY) {
            let end = curve.best_size.min(ranking.len());
            ranking[place..end].rotate_left(1);
            curve.best_size -= 1;
        }
    }
    let columns = ranking[..if n.is_some() { size } else { curve.best_size }].to_vec();
    Choice { response, columns, ranking, curve, scheme, boosting, coverage, clocks: Vec::new() }
}

/// The columns of the terms: the given ones, those that gain most, and last the near copies of
/// better ones. Also how many of them it takes to have all with strong evidence.
fn ranked(frame: &ModelFrame<'_, '_>, boosting: &Boosting<'_>) -> (Vec<usize>, usize) {
    let (columns, given) = (frame.predictors.len(), &frame.given);
    let (mut gains, mut is_strong) = (vec![0.0; columns], vec![false; columns]);
    for (term, &evidence) in boosting.sum.terms.iter().zip(&boosting.evidence) {
        // A term is lost with any of its columns, so each of them has its whole gain.
        for &at in &term.set.columns {
            gains[at] += term.gain.max(0.0);
            is_strong[at] |= evidence >= STRONG_EVIDENCE;
        }
    }
    let mut by_gain = boosting.kept[given.len()..].to_vec();
    by_gain.sort_by(|&a, &b| gains[b].total_cmp(&gains[a]));
    let (mut ranking, mut copies) = (given.clone(), Vec::new());
    for at in by_gain {
        let is_copy = boosting.sum.is_copy(at, &ranking, NEAR_COPY);
        if is_copy { &mut copies } else { &mut ranking }.push(at);
    }
    ranking.extend(copies);
    let strong = ranking.iter().rposition(|&at| is_strong[at]).map_or(0, |last| last + 1);
    (ranking, strong.max(given.len()))
}
