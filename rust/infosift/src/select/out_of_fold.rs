//! Predicts each row of a column from a model that did not see that row, for other jobs.

use std::borrow::Cow;

use rayon::prelude::*;

use super::choice::Chooser;
use super::constants::PARTS;
use super::fitted::{Model, model_of};
use super::folds::folds;
use super::model::{Residuals, Response, Sum};
use super::problem::{Problem, with_fine_bins};
use super::selection::HeldOut;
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
    /// Row by row, for each group of classes. Only beyond 32 classes has a group more than one.
    of_groups: Vec<f32>,
    groups: usize,
    /// For each class, its group and its share of that group's rows.
    classes: Vec<(usize, f64)>,
}

impl Probabilities {
    pub(crate) fn of(&self, row: usize, class: usize) -> f64 {
        let (group, share) = self.classes[class];
        share * f64::from(self.of_groups[row * self.groups + group])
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
    let mut problem = Problem::new(screen, &screen.table.columns[target].name).ok()?;
    problem.candidates.retain(|one| candidates.contains(&one.position));
    let mut predictors = problem.predictors();
    predictors.iter_mut().for_each(|one| one.expects_errors = true);
    let (problem, predictors) = (&problem, &predictors);
    let (inflations, weights) = (&|_: &Residuals<'_>| Vec::new(), &problem.weights);
    let chooser =
        Chooser { problem, predictors, units: None, inflations, given: &[], max_size: 1, n: None };
    let usable = Vec::from_iter(0..predictors.len());
    let (found, _) = chooser.search(&usable, &problem.responses, weights, run);
    if found.kept.is_empty() || run.is_over() {
        return None;
    }

    let sets = Vec::from_iter(found.sum.terms.iter().map(|term| term.set.clone()));
    let (response, outputs) = (found.sum.residuals.response, found.sum.residuals.outputs);
    // The folds take most of the time, and would not do better than this.
    let all = Vec::from_iter((0..).zip(weights.iter().copied()).filter(|row| row.1 > 0.0));
    let at_first = Residuals::new(response, weights, None).loss_of(&all);
    if found.sum.residuals.loss_of(&all) > (1.0 - least_explained) * at_first {
        return None;
    }
    let folds = folds(problem, weights, HeldOut::Rows, false, PARTS);
    let fits: Vec<_> = (folds.par_iter())
        .map(|fold| {
            let sum = Sum::new(predictors, Residuals::new(response, &fold.weights, None));
            let first_loss = sum.residuals.loss_of(&fold.held);
            let residuals = sum.fitted(&sets, run).residuals;
            let of_row = |&(row, _): &(u32, f32)| {
                &residuals.predictions[row as usize * outputs..][..outputs]
            };
            let predictions = Vec::from_iter(fold.held.iter().flat_map(of_row).copied());
            (first_loss, residuals.loss_of(&fold.held), predictions)
        })
        .collect();
    // Rows without a target are in no fold, and were not seen by the search either.
    let (mut predictions, mut first_loss, mut loss) =
        (found.sum.residuals.predictions.clone(), 0.0, 0.0);
    for (fold, fit) in folds.iter().zip(fits) {
        (first_loss, loss) = (first_loss + fit.0, loss + fit.1);
        for (&(row, _), own) in fold.held.iter().zip(fit.2.chunks_exact(outputs)) {
            predictions[row as usize * outputs..][..outputs].copy_from_slice(own);
        }
    }
    let predicted = match response {
        Response::Classes(group_of, groups) => {
            Predicted::Classes(probabilities(problem, group_of, *groups, predictions))
        }
        Response::Numbers(_) => {
            let scale = problem.numbers.as_ref()?.1;
            Predicted::Numbers(predictions.into_iter().map(|z| scale.untamed(z.into())).collect())
        }
    };
    let columns = found.kept.iter().map(|&at| problem.candidates[at].position).collect();
    let model = model_of(
        &found.sum,
        &Vec::from_iter(sets.iter().flat_map(|set| set.columns.clone())),
        problem,
        &screen.table,
    );
    let is_good = loss <= (1.0 - least_explained) * first_loss && !run.is_over();
    is_good.then_some(OutOfFold { columns, predicted, model })
}

fn probabilities(
    problem: &Problem<'_, '_>,
    group_of: &[u8],
    groups: usize,
    predictions: Vec<f32>,
) -> Probabilities {
    let coding = problem.target.feature.finest();
    let classes = coding.levels - usize::from(problem.target.raw.missing().is_some());
    let firsts = coding.first_rows().into_iter().take(classes);
    let classes =
        Vec::from_iter(firsts.map(|row| usize::from(group_of[row as usize])).zip(coding.sizes()));
    let mut sizes = vec![0.0; groups];
    classes.iter().for_each(|&(group, size)| sizes[group] += f64::from(size));
    Probabilities {
        of_groups: if groups > 2 {
            predictions
        } else {
            predictions.iter().flat_map(|&p| [p, 1.0 - p]).collect()
        },
        groups,
        classes: classes
            .into_iter()
            .map(|(group, size)| (group, f64::from(size) / sizes[group]))
            .collect(),
    }
}
