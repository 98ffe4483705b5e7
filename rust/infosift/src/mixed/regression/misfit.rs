//! A check that the regression took out all that X and Y share through Z.

use rand::seq::SliceRandom;

use crate::base::Stream;
use crate::math::linalg::dot;
use crate::mixed::constants::{MISFIT_EVIDENCE, MISFIT_NEIGHBORS};
use crate::mixed::sample::Categories;

/// Whether a row's residual of X follows the residuals of Y at its neighbours in Z.
///
/// A link between X and Y joins only the values of one row, so that is a function of Z which both
/// fits missed. `quantiles` are those of Z's numeric columns.
pub(crate) fn is_misfit(x: &[f64], y: &[f64], strata: &Categories, quantiles: &[&[f64]]) -> bool {
    if quantiles.is_empty() {
        return false;
    }
    // Morton's order: the leading bits of the columns, interleaved.
    let bits = || (0..16).rev().flat_map(|bit| quantiles.iter().map(move |u| (bit, u))).take(32);
    let mut keys: Vec<u64> = strata.codes.iter().map(|&stratum| stratum.into()).collect();
    for (bit, column) in bits() {
        for (key, u) in keys.iter_mut().zip(*column) {
            *key = *key << 1 | u64::from((u * 65536.0) as u16 >> bit & 1);
        }
    }
    let mut order: Vec<(u64, usize)> = keys.into_iter().zip(0..).collect();
    // In a sorted table, rows that tie in Z would be alike if they kept their order.
    order.shuffle(&mut Stream::Ties(0).open(0));
    order.sort_by_key(|&(key, _)| key);
    let terms: Vec<f64> = (order.windows(MISFIT_NEIGHBORS + 1))
        .map(|near| near[1..].iter().map(|b| x[near[0].1] * y[b.1] + y[near[0].1] * x[b.1]).sum())
        .collect();
    terms.iter().sum::<f64>() * dot(x, y).signum() > MISFIT_EVIDENCE * dot(&terms, &terms).sqrt()
}
