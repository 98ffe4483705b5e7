//! Whether an ordinal column is read as labels or as numbers.
//!
//! In X and Y a test tries both. In Z, labels hold it fixed for certain, but many cells use up
//! the rows, so numbers take their place where they explain as much.

use std::sync::Arc;

use super::categories::Categories;
use super::constants::{CELL_EFFECT, ROWS_PER_CELL, SCALE_ODDS};
use super::question::Question;
use super::regression::Regression;
use super::variate::{Variate, joint_categories, scales};
use crate::math::linalg::{dot, product};

/// Reads the ordinal columns of Z for a test.
pub(super) fn read_condition(question: &mut Question) {
    let ([x, y, z], rows) = (&question.sets, question.rows);
    let Some((numbers, cells)) = as_numbers_if_sparse(z, 1.0, rows) else { return };
    let strata = joint_categories(&numbers, rows);
    let mut fit = Regression::new(&strata);
    for values in scales(&numbers).into_iter().map(|scales| scales.working()) {
        fit.add(values.to_vec());
        fit.add(product(values, values));
    }
    let is_missed = |column: &Arc<Variate>| {
        cell_effect(&fit.left_of(column.in_order().leading_feature()), &cells) > CELL_EFFECT
    };
    if 2 * cells.lone_rows() > rows || !x.iter().chain(y).any(is_missed) {
        question.sets[2] = numbers;
    }
}

/// Counts in sparse cells overstate the information, and a scale's neighbours do not.
pub(super) fn read_for_estimate(question: &mut Question) {
    if let Some((numbers, _)) = as_numbers_if_sparse(&question.sets[2], 1.0, question.rows) {
        question.sets[2] = numbers;
    }
    let all = as_numbers_if_sparse(&question.sets.concat(), SCALE_ODDS, question.rows);
    let numbers = all.into_iter().flat_map(|(numbers, _)| numbers);
    question.sets.iter_mut().flatten().zip(numbers).for_each(|(column, read)| *column = read);
}

/// The set with the numbers of its ordinal columns that have these odds, and the cells of its
/// labels. `None` if it has no such column, or if the cells are well filled.
fn as_numbers_if_sparse(
    set: &[Arc<Variate>],
    least_odds: f64,
    rows: usize,
) -> Option<(Vec<Arc<Variate>>, Categories)> {
    let numbers = |column: &Arc<Variate>| {
        let scale = column.ordinal.as_ref().filter(|ordinal| ordinal.scale_odds >= least_odds);
        scale.map(|ordinal| Arc::clone(&ordinal.numbers))
    };
    set.iter().find_map(numbers)?;
    let cells = joint_categories(set, rows);
    let read = set.iter().map(|column| numbers(column).unwrap_or_else(|| Arc::clone(column)));
    (cells.count * ROWS_PER_CELL > rows).then(|| (read.collect(), cells))
}

/// A normal score for the residuals being alike within each cell.
pub(super) fn cell_effect(residuals: &[f64], cells: &Categories) -> f64 {
    let powers = cells.sums(|row| [1, 2, 4].map(|power| residuals[row].powi(power)));
    // The sum of the products of different rows, and its variance.
    let products: f64 = powers.iter().map(|[sum, squares, _]| sum * sum - squares).sum();
    let variance: f64 = powers.iter().map(|[_, s, fourths]| 2.0 * (s * s - fourths)).sum();
    products / (variance + 1e-12 * dot(residuals, residuals).powi(2)).sqrt()
}
