//! The stopping rule: the number of columns with which the held-out loss is least.
//!
//! Each fold ranks the columns anew on its own rows. With the ranking of all rows, a column of noise
//! that happens to fit would seem to help with the held-out rows too.

use std::iter::successors;
use std::ops::RangeInclusive;
use std::sync::Arc;

use rayon::prelude::*;

use super::boosting::Boosting;
use super::constants::{
    COLUMNS_AHEAD, COST_AMONG_MANY, COST_IF_TELLING, COST_OF_A_COLUMN, COST_PER_SUPPORT,
    FREE_FROM_SUPPORT, LEAST_COST, ROUGH, SIZES_REFITTED, TIMES_AHEAD, WORTH_REFITTING,
};
use super::model::{Residuals, Set, Sum};

/// The held-out loss of one fold with no column, one, two and so on.
pub(super) struct FoldCurve<'a> {
    pub(super) boosting: Boosting<'a>,
    /// Each row that is held out, with its weight.
    pub(super) held: &'a [(u32, f32)],
    pub(super) losses: Vec<f64>,
}

impl FoldCurve<'_> {
    /// The loss at a size is taken just before one more column enters.
    fn extend(&mut self, size: usize) {
        while self.losses.len() <= size && !self.boosting.run.is_over() {
            let next = self.boosting.next();
            if self.boosting.run.is_over() {
                return;
            }
            let loss = self.boosting.sum.residuals.loss_of(self.held);
            let Some((at, fit)) = next else { return self.losses.resize(size + 1, loss) };
            self.boosting.enter(at, &fit);
            self.losses.resize(self.boosting.kept.len(), loss);
        }
    }

    /// The held-out loss of the first columns of this `ranking`, when they are fitted in full, for each
    /// of the rising `sizes` that is reached in time.
    fn refitted(&self, ranking: &[usize], sizes: &[usize]) -> Vec<f64> {
        let Boosting { sum: grown, run, .. } = &self.boosting;
        let Residuals { response, weights, units, .. } = grown.residuals;
        let mut sum = Sum::new(grown.predictors, Residuals::new(response, weights, units));
        sum.pace = ROUGH;
        let mut waiting = Vec::from_iter(grown.terms.iter().map(|term| term.set.clone()));
        let at_size = |&size: &usize| {
            let first = &ranking[..size.min(ranking.len())];
            let is_within =
                |set: &mut Arc<Set<'_>>| set.columns.iter().all(|at| first.contains(at));
            sum.add(waiting.extract_if(.., is_within), *run);
            (!run.is_over()).then(|| sum.residuals.loss_of(self.held))
        };
        sizes.iter().map_while(at_size).collect()
    }
}

fn rows_held(folds: &[FoldCurve<'_>]) -> f64 {
    folds.iter().flat_map(|fold| fold.held).map(|&(_, weight)| f64::from(weight)).sum()
}

#[derive(Debug, Clone, Default)]
pub(super) struct Curve {
    /// For each size from 0, the mean over all held-out rows.
    pub(super) losses: Vec<f64>,
    pub(super) best_size: usize,
    /// Each fold's loss at that size.
    pub(super) of_folds: Vec<f64>,
}

impl Curve {
    /// While columns still enter, the earlier ones are fitted only in part, so the loss is higher than
    /// they could reach. This lowers it at these `sizes`, by each fold's own `ranking`.
    pub(super) fn refit(
        &mut self,
        folds: &[FoldCurve<'_>],
        sizes: RangeInclusive<usize>,
        ranking: impl Fn(&Boosting<'_>) -> Vec<usize> + Sync,
    ) {
        let (least, last) = (self.losses.iter().copied().fold(f64::MAX, f64::min), *sizes.end());
        let is_high = |size: &usize| {
            self.losses.get(*size).is_some_and(|&loss| loss > WORTH_REFITTING * least)
        };
        let next =
            |&size: &usize| (size < last).then(|| last.min(size + 1 + size / SIZES_REFITTED));
        let mut sizes = Vec::from_iter(successors(Some(*sizes.start()), next));
        sizes.retain(|size| *size <= last && is_high(size));
        let of_fold = |fold: &FoldCurve<'_>| match sizes.is_empty() || fold.boosting.run.is_over() {
            true => Vec::new(),
            false => fold.refitted(&ranking(&fold.boosting), &sizes),
        };
        let losses: Vec<_> = folds.par_iter().map(of_fold).collect();
        let rows = rows_held(folds);
        for (at, &size) in sizes.iter().enumerate() {
            let Some(total) = losses.iter().map(|fold| fold.get(at)).sum::<Option<f64>>() else {
                break;
            };
            // A model of more columns can do as well, by leaving them out.
            let larger = self.losses[size..].iter_mut().take(last + 1 - size);
            larger.for_each(|loss| *loss = loss.min((total / rows).max(least)));
        }
    }
}

/// For each size, the held-out log likelihood that so many columns must save. `relevance` is each
/// candidate's support on the target itself, and `found` has the support of each that has evidence
/// in the sum, by rank.
///
/// Beyond as many columns as have either, the odds against one more are those of the columns that
/// are left to those that are kept.
pub(super) fn costs(relevance: &[f64], found: &[f64], units: f64, width: f64) -> Vec<f64> {
    let (columns, mut sorted) = (relevance.len() as f64, relevance.to_vec());
    sorted.sort_by(|a, b| b.total_cmp(a));
    let tells =
        |(rank, support): &(i32, f64)| *support > (columns / f64::from(*rank)).ln().max(1.0);
    let telling = (1..).zip(sorted).take_while(tells).count().min((units / 2.0) as usize);
    let lacking = |kept: usize| found.get(kept).map_or(f64::MAX, |own| FREE_FROM_SUPPORT - own);
    let own = |kept: usize| (COST_PER_SUPPORT * lacking(kept)).clamp(LEAST_COST, COST_IF_TELLING);
    let cost = |kept: usize| match kept {
        _ if kept < telling => own(kept) + width * (COST_AMONG_MANY - own(kept)),
        _ if kept < found.len() => own(kept),
        _ => COST_OF_A_COLUMN * ((columns - kept as f64) / (kept + 1) as f64).ln().max(1.0),
    };
    let mut totals = vec![0.0];
    (0..relevance.len()).for_each(|kept| totals.push(totals[kept] + cost(kept)));
    totals
}

/// Seeks the best size from `least` to `most`, and goes on well past it and past `shown`, up to
/// the number of `columns`. `worth` is the share of the held-out rows that are independent.
pub(super) fn curve(
    folds: &mut [FoldCurve<'_>],
    (least, most): (usize, usize),
    shown: usize,
    columns: usize,
    worth: f64,
    costs: &[f64],
) -> Curve {
    let rows = rows_held(folds);
    let beyond = |size: usize| ((TIMES_AHEAD * size as f64) as usize + COLUMNS_AHEAD).min(columns);
    let mut curve = Curve { best_size: least, ..Curve::default() };
    while !folds.is_empty() && curve.losses.len() <= beyond(curve.best_size.max(shown)) {
        let end = beyond(curve.best_size.max(shown));
        folds.par_iter_mut().for_each(|fold| fold.extend(end));
        let reached = folds.iter().map(|fold| fold.losses.len()).fold(end + 1, usize::min);
        let mean = |size: usize| folds.iter().map(|fold| fold.losses[size]).sum::<f64>() / rows;
        curve.losses = (0..reached).map(mean).collect();
        let has_classes = folds[0].boosting.sum.residuals.response.classes().is_some();
        let in_nats = |x: f64| if has_classes { x } else { x.max(f64::MIN_POSITIVE).ln() / 2.0 };
        let cost = |size: usize| worth * rows * in_nats(curve.losses[size]) + costs[size];
        let best = (least..reached.min(most + 1)).min_by(|&a, &b| cost(a).total_cmp(&cost(b)));
        curve.best_size = best.unwrap_or(least);
        curve.of_folds =
            folds.iter().filter_map(|fold| fold.losses.get(curve.best_size).copied()).collect();
        if reached <= end {
            break;
        }
    }
    curve
}
