//! Ranks the columns, and decides how many of them to keep.

use std::collections::BTreeSet;
use std::sync::Arc;

use rayon::prelude::*;

use super::boosting::{Boosting, Inflations};
use super::constants::{
    NEAR_COPY, NOTHING_LEFT, PARTS, PLAIN_COPY, ROWS_HELD_OUT, STRONG_EVIDENCE,
};
use super::curve::{Curve, FoldCurve, costs, curve};
use super::folds::{Fold, folds};
use super::model::{Predictor, Residuals, Response, Set, Sum, Units};
use super::ordinal::choose_reading;
use super::problem::Problem;
use super::search::{Coverage, search};
use super::selection::HeldOut;
use super::serial::{Order, order_of};
use crate::base::Run;

/// The shares of the time that is left for the search, and then for the folds.
const SEARCH_SHARE: f64 = 0.7;
const FOLDS_SHARE: f64 = 0.8;

/// What stays the same however the rows are weighted.
pub(super) struct Chooser<'a, 't> {
    pub(super) problem: &'a Problem<'a, 't>,
    pub(super) predictors: &'a [Predictor<'a>],
    pub(super) units: Option<&'a Units>,
    pub(super) inflations: &'a Inflations<'a>,
    pub(super) given: &'a [usize],
    pub(super) max_size: usize,
    pub(super) n: Option<usize>,
}

/// The parts of a [`Selection`](super::Selection) that come before its model, by position.
pub(super) struct Choice<'a> {
    /// The reading of the target.
    pub(super) response: &'a Response,
    pub(super) columns: Vec<usize>,
    /// Those columns, and then the next best.
    pub(super) ranking: Vec<usize>,
    pub(super) curve: Curve,
    pub(super) held_out: HeldOut,
    /// The sets that entered the sum, each with its evidence.
    pub(super) entered: Vec<(Arc<Set>, f64)>,
    /// For each column, its support on the target itself.
    pub(super) relevance: Vec<f64>,
    pub(super) coverage: Coverage,
    pub(super) is_finished: bool,
    pub(super) serial: BTreeSet<usize>,
    /// The columns that count time, and did not help with later rows.
    pub(super) clocks: Vec<usize>,
}

impl<'a> Chooser<'a, '_> {
    /// A column that counts time fits the past however little it says of the future. So it is kept
    /// only if every later stretch is predicted better with it than without.
    pub(super) fn choose(&self, weights: &[f32], run: Run<'_>) -> Choice<'a> {
        let all = Vec::from_iter(0..self.predictors.len());
        let (with, order) = self.choose_among(&all, None, weights, run);
        let mut clocks = order.clocks.clone();
        clocks.retain(|at| !self.given.contains(at));
        if !clocks.iter().any(|at| with.columns.contains(at)) || run.is_over() {
            return with;
        }
        let others = Vec::from_iter(all.into_iter().filter(|at| !clocks.contains(at)));
        let (without, _) = self.choose_among(&others, Some((with.response, order)), weights, run);
        let mut stretches = with.curve.of_folds.iter().zip(&without.curve.of_folds);
        if !without.is_finished || stretches.all(|(with, without)| with < without) {
            return Choice { is_finished: with.is_finished && without.is_finished, ..with };
        }
        clocks.retain(|at| with.columns.contains(at));
        Choice { clocks, ..without }
    }

    /// The terms that have evidence among the `usable` columns, on the best of these readings.
    pub(super) fn search<'b>(
        &'b self,
        usable: &[usize],
        responses: &'b [Response],
        weights: &'b [f32],
        run: Run<'b>,
    ) -> (Boosting<'b>, Coverage) {
        let singles = self.singles(usable);
        let start = |response| {
            let sum = Sum::new(self.predictors, Residuals::new(response, weights, self.units));
            Boosting::new(sum, &singles, self.given, true, self.inflations, run)
        };
        let search = |mut boosting: Boosting<'b>| {
            let coverage = search(&mut boosting, usable, self.max_size);
            (boosting, coverage)
        };
        match responses {
            [classes, numbers] => choose_reading(start(classes), start(numbers), search),
            only => search(start(&only[0])),
        }
    }

    fn singles(&self, columns: &[usize]) -> Vec<Arc<Set>> {
        columns
            .iter()
            .map(|&at| Set::new(self.predictors, &[at], self.problem.responses[0].outputs()))
            .collect()
    }

    fn choose_among(
        &self,
        usable: &[usize],
        settled: Option<(&'a Response, Order)>,
        weights: &[f32],
        run: Run<'_>,
    ) -> (Choice<'a>, Order) {
        let all = &self.problem.responses[..];
        let responses = settled.as_ref().map_or(all, |one| std::slice::from_ref(one.0));
        let (mut boosting, coverage) =
            self.search(usable, responses, weights, run.share(SEARCH_SHARE));
        let response = &all[usize::from(!std::ptr::eq(boosting.sum.residuals.response, &all[0]))];
        let order =
            settled.map_or_else(|| order_of(self.problem, &boosting.sum.residuals), |one| one.1);
        let (mut ranking, strong) = self.ranked(&boosting);
        let found = ranking.len();

        // Where no term has evidence, the least held-out loss would be chance.
        let is_noise = boosting.sum.terms.len() == self.given.len();
        let gain: f64 = boosting.sum.terms.iter().map(|term| term.gain).sum();
        let is_settled = matches!(response, Response::Classes(..)) && 1.0 - gain < NOTHING_LEFT;
        let sizes = (strong, if is_noise || is_settled { strong } else { usable.len() });
        let interactions = boosting.sum.terms.iter().map(|term| term.set.clone());
        let mut sets = self.singles(usable);
        sets.extend(interactions.filter(|set| set.columns.len() > 1));
        let (units, for_folds) = (boosting.sum.residuals.units(), run.share(FOLDS_SHARE));
        let count = ((PARTS as f64 * ROWS_HELD_OUT / units).ceil() as usize).clamp(1, PARTS);
        let folds = match for_folds.is_over() {
            true => Vec::new(),
            false => folds(self.problem, weights, order.held_out, order.falls, count),
        };
        // The folds discount the slow columns that the search left out, as it did.
        let mut inflations = boosting.inflations.clone();
        inflations
            .iter_mut()
            .zip(&boosting.is_kept)
            .filter(|one| *one.1)
            .for_each(|one| *one.0 = 1.0);
        let judge = &|_: &Residuals<'_>| inflations.clone();
        let start = |fold| self.fold_curve(fold, response, &sets, judge, for_folds);
        let mut folds: Vec<_> = folds.par_iter().map(start).collect();
        let supports = Vec::from_iter(ranking.iter().map(|&at| boosting.entry_supports[at]));
        let worth = units / order.inflation / weights.iter().copied().map(f64::from).sum::<f64>();
        let mut curve = curve(
            &mut folds,
            sizes,
            self.n.unwrap_or(0),
            usable.len(),
            worth,
            &costs(&boosting.relevance, &supports, units, boosting.width),
        );
        let is_finished = coverage.is_in_time && !for_folds.is_over();
        if for_folds.is_over() || curve.losses.is_empty() {
            curve.best_size = curve.best_size.max(found);
        }

        let size = self.n.unwrap_or(curve.best_size).min(usable.len());
        curve.refit(&folds, self.given.len().max(1)..=size, |fold| self.ranked(fold).0);
        drop(folds);
        let ranks = size.max(curve.losses.len().saturating_sub(1));
        boosting.run = run;
        if found < ranks {
            boosting.ask_for_no_evidence();
        }
        while let Some((at, fit)) = (boosting.kept.len() < ranks).then(|| boosting.next()).flatten()
        {
            boosting.enter(at, &fit);
        }
        // Out of time, one ranking must serve for all that are still wanted.
        ranking.extend(boosting.kept[found..].iter().copied().chain(boosting.waiting()));
        ranking.truncate(ranks.max(found));
        // A copy without evidence can have lowered the held-out loss only by chance.
        for place in (found..curve.best_size.min(ranking.len())).rev() {
            if self.is_copy(ranking[place], &ranking[..place], PLAIN_COPY) {
                let end = curve.best_size.min(ranking.len());
                ranking[place..end].rotate_left(1);
                curve.best_size -= 1;
            }
        }
        let size = if self.n.is_some() { size } else { curve.best_size };
        let sets = boosting.sum.terms.iter().map(|term| term.set.clone());
        let choice = Choice {
            response,
            columns: ranking[..size].to_vec(),
            ranking,
            curve,
            held_out: order.held_out,
            entered: sets.zip(boosting.evidence.iter().copied()).collect(),
            relevance: boosting.relevance,
            coverage,
            is_finished,
            serial: boosting.serial,
            clocks: Vec::new(),
        };
        (choice, order)
    }

    fn fold_curve<'b>(
        &'b self,
        fold: &'b Fold,
        response: &'b Response,
        sets: &[Arc<Set>],
        judge: &'b Inflations<'b>,
        run: Run<'b>,
    ) -> FoldCurve<'b> {
        let sum = Sum::new(self.predictors, Residuals::new(response, &fold.weights, self.units));
        let first_loss = sum.residuals.loss_of(&fold.held);
        FoldCurve::new(Boosting::new(sum, sets, self.given, false, judge, run), fold, first_loss)
    }

    fn is_copy(&self, column: usize, better: &[usize], share: f32) -> bool {
        better.iter().any(|&at| {
            self.predictors[column].squared_correlation(&self.predictors[at]) >= Some(share)
        })
    }

    /// The columns of the terms: the given ones, those that gain most, and last the near copies of
    /// better ones. Also how many of them it takes to have all with strong evidence.
    fn ranked(&self, boosting: &Boosting<'_>) -> (Vec<usize>, usize) {
        let (mut gains, mut is_strong) =
            (vec![0.0; self.predictors.len()], vec![false; self.predictors.len()]);
        for (term, &evidence) in boosting.sum.terms.iter().zip(&boosting.evidence) {
            // A term is lost with any of its columns, so each of them has its whole gain.
            for &at in &term.set.columns {
                gains[at] += term.gain.max(0.0);
                is_strong[at] |= evidence >= STRONG_EVIDENCE;
            }
        }
        let mut by_gain = boosting.kept[self.given.len()..].to_vec();
        by_gain.sort_by(|&a, &b| gains[b].total_cmp(&gains[a]));
        let (mut ranking, mut copies) = (self.given.to_vec(), Vec::new());
        for at in by_gain {
            if self.is_copy(at, &ranking, NEAR_COPY) { &mut copies } else { &mut ranking }.push(at);
        }
        ranking.extend(copies);
        let strong = ranking.iter().rposition(|&at| is_strong[at]).map_or(0, |last| last + 1);
        (ranking, strong.max(self.given.len()))
    }
}
