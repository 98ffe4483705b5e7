//! The stopping rule: the number of columns with which the held-out loss is least.
//!
//! Each fold ranks the columns anew on its own rows. With the ranking of all rows, a column of noise
//! that happens to fit would seem to help with the held-out rows too.

use rayon::prelude::*;

use super::boosting::Boosting;
use super::constants::{
    COLUMNS_PER_ROW, COST_AMONG_MANY, COST_OF_A_COLUMN, COST_WITH_EVIDENCE, LOOK_AHEAD,
};
use super::folds::Fold;
use super::model::Response;

/// The held-out loss of one fold with no column, one, two and so on.
pub(super) struct FoldCurve<'a> {
    boosting: Boosting<'a>,
    fold: &'a Fold,
    losses: Vec<f64>,
    /// The size that the caller asked for, at which the terms are fitted in full.
    wanted: Option<usize>,
}

impl<'a> FoldCurve<'a> {
    /// `first_loss` is that of the mean alone. The given columns count only together.
    pub(super) fn new(
        boosting: Boosting<'a>,
        fold: &'a Fold,
        first_loss: f64,
        wanted: Option<usize>,
    ) -> Self {
        Self { losses: vec![first_loss; boosting.kept.len()], boosting, fold, wanted }
    }

    /// The loss at a size is taken just before one more column enters.
    fn extend(&mut self, size: usize) {
        while self.losses.len() <= size {
            if self.wanted.take_if(|wanted| self.boosting.kept.len() >= *wanted).is_some() {
                self.boosting.sum.settle(self.boosting.run);
            }
            let next = self.boosting.next();
            if self.boosting.run.is_over() {
                return;
            }
            let loss = self.boosting.sum.residuals.loss_of(&self.fold.held);
            let Some((at, fit)) = next else { return self.losses.resize(size + 1, loss) };
            self.boosting.enter(at, &fit);
            self.losses.resize(self.boosting.kept.len(), loss);
        }
    }
}

#[derive(Debug, Clone, Default)]
pub(super) struct Curve {
    /// For each size from 0, the mean over all held-out rows.
    pub(super) losses: Vec<f64>,
    pub(super) best_size: usize,
    /// Each fold's loss at that size.
    pub(super) of_folds: Vec<f64>,
}

/// For each size, the held-out log likelihood that so many columns must save. `relevance` is each
/// candidate's support on the target itself, and `found` the number that have evidence in the sum.
///
/// Beyond as many columns as have either, the odds against one more are those of the columns that
/// are left to those that are kept.
pub(super) fn costs(relevance: &[f64], found: usize, units: f64) -> Vec<f64> {
    let (columns, mut sorted) = (relevance.len() as f64, relevance.to_vec());
    sorted.sort_by(|a, b| b.total_cmp(a));
    let tells =
        |(rank, support): &(i32, f64)| *support > (columns / f64::from(*rank)).ln().max(1.0);
    let telling = (1..).zip(sorted).take_while(tells).count().min((units / 2.0) as usize);
    let width = (columns / units / COLUMNS_PER_ROW).min(1.0);
    let cost = |kept: usize| match kept {
        _ if kept < telling => COST_WITH_EVIDENCE + width * (COST_AMONG_MANY - COST_WITH_EVIDENCE),
        _ if kept < found => COST_WITH_EVIDENCE,
        _ => COST_OF_A_COLUMN * ((columns - kept as f64) / (kept + 1) as f64).ln().max(1.0),
    };
    let mut total = 0.0;
    let up_to = |kept| {
        total += cost(kept);
        total
    };
    [0.0].into_iter().chain((0..relevance.len()).map(up_to)).collect()
}

/// Seeks the best size from `least` to `most`, and goes on well past it and past `shown`, up to
/// the number of `columns`. `worth` is the share of the held-out rows that are independent.
pub(super) fn curve(
    mut folds: Vec<FoldCurve<'_>>,
    (least, most): (usize, usize),
    shown: usize,
    columns: usize,
    worth: f64,
    costs: &[f64],
) -> Curve {
    let held = folds.iter().flat_map(|fold| &fold.fold.held);
    let rows: f64 = held.map(|&(_, weight)| f64::from(weight)).sum();
    let beyond = |size: usize| ((LOOK_AHEAD.0 * size as f64) as usize + LOOK_AHEAD.1).min(columns);
    let mut curve = Curve { best_size: least, ..Curve::default() };
    while !folds.is_empty() && curve.losses.len() <= beyond(curve.best_size.max(shown)) {
        let end = beyond(curve.best_size.max(shown));
        folds.par_iter_mut().for_each(|fold| fold.extend(end));
        let reached = folds.iter().map(|fold| fold.losses.len()).fold(end + 1, usize::min);
        let mean = |size: usize| folds.iter().map(|fold| fold.losses[size]).sum::<f64>() / rows;
        curve.losses = (0..reached).map(mean).collect();
        let in_nats = |loss: f64| match folds[0].boosting.sum.residuals.response {
            Response::Classes(..) => loss,
            Response::Numbers(_) => loss.max(f64::MIN_POSITIVE).ln() / 2.0,
        };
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
