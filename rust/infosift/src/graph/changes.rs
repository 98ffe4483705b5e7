//! A test on the changes from row to row. The levels of slow series hold little evidence, but
//! each of their steps holds some.

use statrs::function::erf::erfc;

use super::constants::LEAST_NEW_SHARE;
use super::nodes::Node;
use super::score::leading;
use crate::math::Series;
use crate::math::linalg::{dot, extend_basis, product, remove_span};

/// The normal score and p-value of a straight link between the changes of two numbers, beyond
/// those of the given nodes. `None` if either has no change left.
pub(crate) fn test_of_changes(ends: [&Node; 2], given: &[&Node]) -> Option<(f64, f64)> {
    let rows = ends[0].codes.len();
    let all = || ends.iter().chain(given);
    let has_row = |row: usize| all().all(|node| Some(node.codes[row]) != node.gap);
    let steps = Vec::from_iter((1..rows).filter(|&row| has_row(row - 1) && has_row(row)));
    let changes = |values: &[f64]| Vec::from_iter(steps.iter().map(|&i| values[i] - values[i - 1]));

    let (mut units, mut values) = (Vec::new(), Vec::new());
    extend_basis(&mut units, vec![1.0; steps.len()], LEAST_NEW_SHARE);
    for node in given {
        if node.is_numeric() {
            extend_basis(&mut units, changes(&node.values), LEAST_NEW_SHARE);
        }
        for feature in leading(node, usize::MAX) {
            feature.fill(0..rows, &mut values);
            extend_basis(&mut units, changes(&values), LEAST_NEW_SHARE);
        }
    }
    let mut sides = ends.map(|node| changes(&node.values));
    let before = sides.each_ref().map(|side| dot(side, side));
    remove_span(&mut sides, &units);
    sides.iter().zip(before).all(|(side, before)| dot(side, side) > 1e-12 * before).then_some(())?;
    let products = product(&sides[0], &sides[1]);
    let [a, b] = sides.map(Series::new);
    // The products' own squares allow for steps that come in the same rows, as a panel's do.
    let variance = dot(&products, &products) * a.inflation_if_unrelated(&b);
    let score = products.iter().sum::<f64>().abs() / variance.sqrt();
    score.is_finite().then(|| (score, erfc(score / std::f64::consts::SQRT_2)))
}
