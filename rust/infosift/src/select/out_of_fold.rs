//! Predicts each row of a column from a model that did not see that row, for other jobs.

use std::borrow::Cow;

use rayon::prelude::*;

use super::constants::PARTS;
use super::fitted::{Model, model_of};
use super::folds::{Fold, folds};
use super::frame::{ModelFrame, with_fine_bins};
use super::options::SelectOptions;
use super::search::search;
use super::serial::ValidationScheme;
use crate::base::{Control, Error, Run};
use crate::coding::{NamedTable, OnCopies, Screen};

/// Codes a table once for any number of calls of [`out_of_fold`]. All its rows stay, in their order,
/// unless they have a weight or count of zero.
pub(crate) fn screened_for_models<'a>(
    table: &NamedTable<'a>,
    control: &Control,
) -> Result<Screen<'a>, Error> {
    let table = with_fine_bins(table.clone().with_series(false))?;
    let is_target = vec![false; table.columns.len()];
    Screen::new(Cow::Owned(table), &is_target, OnCopies::Ignore, control)
}

/// A column as the others predict it. Rows in which it is missing are predicted too.
pub(crate) struct OutOfFold {
    /// The positions in the table of the columns that the model uses, as they entered.
    pub(crate) columns: Vec<usize>,
    pub(crate) predicted: Predicted,
    /// As fitted on all rows, to predict those of another table.
    pub(crate) model: Model,
}

pub(crate) enum Predicted {
    /// On the scale of `relative_floats`. Far outliers are
    /// drawn in before the fit, so they hardly move it.
    Numbers(Vec<f64>),
    Classes(Probabilities),
}

/// A class is a code of the column's finest coding, other than that of missing values.
pub(crate) struct Probabilities {
    /// Row by row, for each group of classes, but only for the first of two. Only beyond 32 classes
    /// has a group more than one.
    of_groups: Vec<f32>,
    outputs: usize,
    /// For each class, its group and its share of that group's rows.
    classes: Vec<(usize, f64)>,
}

impl Probabilities {
    pub(crate) fn of(&self, row: usize, class: usize) -> f64 {
        let (group, share) = self.classes[class];
        let all = &self.of_groups[row * self.outputs..][..self.outputs];
        share * f64::from(all.get(group).map_or(1.0 - all[0], |&own| own))
    }
}

/// Finds those of the `candidates` that have evidence each alone, on all rows, and then fits their
/// sum in five folds. Columns are positions in the table; unusable ones and the target are
/// passed over. An ordinal target is read as `select` reads it.
///
/// It is `None` unless the model removes the share `least_explained` of the log loss or the squared
/// error. It is also if the column is constant or an identifier, or if time ran out.
pub(crate) fn out_of_fold(
    screen: &Screen<'_>,
    target: usize,
    candidates: &[usize],
    least_explained: f64,
    run: Run<'_>,
) -> Option<OutOfFold> {
    let (table, options) = (&screen.table, SelectOptions { max_size: 1, ..Default::default() });
    let (target, offered) = (&table.columns[target].name, |at| candidates.contains(&at));
    let mut frame = ModelFrame::new(table, screen, target, offered, options).ok()?;
    frame.predictors.iter_mut().for_each(|one| one.expects_errors = true);
    let (usable, weights) = (Vec::from_iter(0..frame.predictors.len()), &frame.weights);
    let (found, _) = search(&frame, &usable, &frame.responses, weights, run);
    // The folds take most of the time, and would not do better than this.
    let explained: f64 = found.sum.terms.iter().map(|term| term.gain).sum();
    if found.kept.is_empty() || explained < least_explained || run.is_over() {
        return None;
    }

    let (response, outputs) = (found.sum.residuals.response, found.sum.residuals.outputs);
    let of_row = |row: u32| row as usize * outputs..(row as usize + 1) * outputs;
    let fit = |fold: &Fold| {
        let mut sum = frame.sum(response, &fold.weights);
        let first_loss = sum.residuals.loss_of(&fold.held);
        sum.add(found.sum.terms.iter().map(|term| term.set.clone()), run);
        (first_loss, sum.residuals.loss_of(&fold.held), sum.residuals.predictions)
    };
    let folds = folds(&frame, weights, &ValidationScheme::INDEPENDENT, PARTS);
    // Rows without a target are in no fold, and were not seen by the search either.
    let mut predictions = found.sum.residuals.predictions.clone();
    let (mut first_loss, mut loss) = (0.0, 0.0);
    for (fold, fit) in folds.iter().zip(Vec::from_par_iter(folds.par_iter().map(fit))) {
        (first_loss, loss) = (first_loss + fit.0, loss + fit.1);
        for &(row, _) in &fold.held {
            predictions[of_row(row)].copy_from_slice(&fit.2[of_row(row)]);
        }
    }
    let predicted = if let Some(scale) = frame.scale_of(response) {
        Predicted::Numbers(predictions.into_iter().map(|z| scale.untamed(z.into())).collect())
    } else {
        let classes = frame.class_shares(response);
        Predicted::Classes(Probabilities { of_groups: predictions, outputs, classes })
    };
    let columns = found.kept.iter().map(|&at| frame.candidates[at].position).collect();
    let is_good = loss <= (1.0 - least_explained) * first_loss && !run.is_over();
    is_good.then(|| OutOfFold {
        columns,
        predicted,
        model: model_of(&found.sum.terms, response, &frame),
    })
}
