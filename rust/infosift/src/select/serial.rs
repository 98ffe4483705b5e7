//! Discounts the evidence of columns that follow their neighbours, when the residuals do too.
//!
//! The residuals decide and not the target: a slow driver that is in the sum costs the next column
//! nothing, and a slow remainder that a strong driver hid is allowed for once it shows.

use rayon::prelude::*;

use super::constants::{DEPTH_OF_OWN_LINK, OWN_LINK_PENALTY, SERIAL_RESIDUALS};
use super::model::{Predictor, Residuals, Resolution};
use super::problem::Problem;
use crate::math::Series;
use crate::math::linalg::dot;
use crate::table::{Code, with_codes};

/// For each candidate, how many rows hold the evidence of one. Empty if the rows are independent.
pub(super) fn inflations(
    problem: &Problem<'_>,
    predictors: &[Predictor<'_>],
    residuals: &Residuals<'_>,
) -> Vec<f64> {
    let Problem { screen, target, candidates, .. } = problem;
    let classes = target.feature.finest().column();
    let runs = || with_codes!(classes, |codes| codes.chunk_by(|a, b| a == b).count());
    let is_serial = screen.series(target.position).is_some();
    // A table that is sorted by its target has no other order.
    if !is_serial && runs() == classes.levels() {
        return Vec::new();
    }
    // Several outputs are summed with unequal weights, since their plain sum is zero.
    let of_row = |moments: &[[f32; 4]]| -> f64 {
        (1..).zip(moments).map(|(at, moment)| f64::from(at) * f64::from(moment[0])).sum()
    };
    let series = Series::new(residuals.moments.chunks(residuals.outputs).map(of_row).collect());
    let values = series.values();
    let correlation = dot(&values[1..], &values[..values.len() - 1]) / dot(values, values);
    if !(is_serial || correlation * (values.len() as f64).sqrt() >= SERIAL_RESIDUALS) {
        return Vec::new();
    }
    let inflation = |(position, predictor): (usize, &Predictor<'_>)| {
        let Some(column) = screen.series(position) else { return 1.0 };
        // A real link makes the residuals as slow as the column, which is no reason to doubt it.
        let left = unexplained(values, predictor).inflation_if_unrelated(column);
        series.inflation(column).min(left.powf(OWN_LINK_PENALTY))
    };
    candidates.par_iter().map(|column| column.position).zip(predictors).map(inflation).collect()
}

/// The values less their mean in each of the column's cells.
fn unexplained(values: &[f64], predictor: &Predictor<'_>) -> Series {
    let is_numeric = predictor.ordered > 0 && !predictor.is_ordinal;
    let Resolution { cell_of, cells } =
        predictor.at_depth(if is_numeric { DEPTH_OF_OWN_LINK } else { 5 });
    let cell_of_row: Vec<_> = with_codes!(predictor.column, |codes| codes
        .iter()
        .map(|c| cell_of[c.index()] as usize)
        .collect());
    let mut sums = vec![(0.0, 0.0); *cells];
    for (&cell, value) in cell_of_row.iter().zip(values) {
        sums[cell] = (sums[cell].0 + value, sums[cell].1 + 1.0);
    }
    let left = |(&cell, value): (&usize, &f64)| value - sums[cell].0 / sums[cell].1;
    Series::new(cell_of_row.iter().zip(values).map(left).collect())
}
