//! Discounts the evidence of columns that follow their neighbours, when the residuals do too.
//!
//! The residuals decide and not the target: a slow driver that is in the sum costs the next column
//! nothing, and a slow remainder that a strong driver hid is allowed for once it shows.

use rayon::prelude::*;

use super::constants::SERIAL_RESIDUALS;
use super::model::Residuals;
use super::problem::Problem;
use crate::math::Series;
use crate::math::linalg::dot;
use crate::table::with_codes;

/// For each candidate, how many rows hold the evidence of one. Empty if the rows are independent.
pub(super) fn inflations(problem: &Problem<'_>, residuals: &Residuals<'_>) -> Vec<f64> {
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
    candidates.par_iter().map(|column| screen.inflation_with(&series, column.position)).collect()
}
