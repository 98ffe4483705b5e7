//! Sums of the rows' weights, which are kept in single precision and added in double.

use crate::coding::Coding;
use crate::table::level_totals;

pub(crate) fn total_weight(weights: &[f32]) -> f64 {
    weights.iter().copied().map(f64::from).sum()
}

pub(crate) fn code_weights(coding: &Coding, weights: &[f32]) -> Vec<f64> {
    level_totals(coding.column(), weights.iter().copied().map(f64::from))
}
