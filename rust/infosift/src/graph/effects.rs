//! How much of a column's variation each of its parents adds, and in which direction.

use std::cmp::Reverse;

use super::constants::{
    COSINES, LEAST_COMPLETE_ROWS, LEAST_VARIANCE, MOST_INDICATORS_A_COLUMN, MOST_PRODUCTS,
    MOST_ROWS_MEASURED, ROWS_A_TERM, STRAIGHT_SHARE,
};
use super::nodes::Node;
use super::score::{Indicator, Regressor, correlations, leading, mean_in_gaps, products, waves};
use crate::base::Run;

#[derive(Clone, Copy)]
pub(super) struct Effect {
    pub(super) strength: f64,
    pub(super) sign: i8,
}

/// Regresses the child on curves and indicators of its parents. A parent's strength is by how much
/// the adjusted R² falls without it: that of a number's normal scores, or for categories Goodman
/// and Kruskal's τ. `joint` has sets of places among the parents that act together.
///
/// `None` once the run is over.
pub(super) fn effects(
    child: &Node,
    parents: &[&Node],
    joint: &[Vec<usize>],
    run: Run<'_>,
) -> Option<Vec<Effect>> {
    (!run.is_over()).then_some(())?;
    let rows = rows_in_use(&[&[child], parents].concat());
    let (child, parents) =
        (child.take(&rows), Vec::from_iter(parents.iter().map(|p| p.take(&rows))));
    let most = rows.len() / ROWS_A_TERM / parents.len().max(1);

    // Each term comes with the parents that it needs.
    let (mut terms, mut needs) = (Vec::new(), Vec::new());
    for (at, parent) in parents.iter().enumerate() {
        terms.extend(outcomes(parent, most).into_iter().map(|(term, _)| term));
        if parent.is_numeric() && most > 1 {
            let waves = waves(parent, most.min(COSINES));
            terms.extend(waves[1..].iter().map(|wave| mean_in_gaps(parent, wave)));
        }
        needs.resize(terms.len(), vec![at]);
    }
    let labels = Vec::from_iter((0..parents.len()).filter(|&at| !parents[at].is_numeric()));
    let pairs = (0..labels.len()).flat_map(|b| (0..b).map(move |a| [a, b]));
    for set in joint.iter().cloned().chain(pairs.map(|pair| pair.map(|at| labels[at]).into())) {
        let products = products(set.iter().map(|&at| &parents[at]), parents.len());
        let room = (rows.len() / ROWS_A_TERM).min(4 * MOST_PRODUCTS).saturating_sub(terms.len());
        terms.extend(products.filter(|products| products.len() <= room).into_iter().flatten());
        needs.resize(terms.len(), set);
    }
    let (targets, weights): (Vec<_>, Vec<_>) = outcomes(&child, usize::MAX).into_iter().unzip();
    terms.extend(targets);
    let table = correlations(&terms, 0, rows.len(), run);
    let entries = |a: usize| Vec::from_iter((0..terms.len()).map(|b| table[a.max(b)][a.min(b)]));
    let (table, first) = (Vec::from_iter((0..terms.len()).map(entries)), needs.len());

    let unexplained = |left: &[Vec<f64>], used: usize| {
        let share = (first..).zip(&weights).map(|(at, weight)| weight * left[at][at]).sum::<f64>()
            / weights.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        share * (rows.len() - 1) as f64 / rows.len().saturating_sub(1 + used).max(1) as f64
    };
    let effect = |at: usize| {
        let (own, others): (Vec<_>, Vec<_>) = (0..first).partition(|&t| needs[t].contains(&at));
        let mut left = table.clone();
        let used = others.into_iter().filter(|&term| take_out(&mut left, term)).count();
        let (without, variance) = (unexplained(&left, used), left[own[0]][own[0]]);
        let covariance = left[own[0]][first];
        let more = own.into_iter().filter(|&term| take_out(&mut left, term)).count();
        let strength = (without - unexplained(&left, used + more)).clamp(0.0, 1.0);
        let is_straight = variance > LEAST_VARIANCE
            && covariance * covariance / variance > STRAIGHT_SHARE * strength
            && strength > 0.0;
        let has_sign = is_straight && child.has_order() && parents[at].has_order();
        (!run.is_over())
            .then(|| Effect { strength, sign: i8::from(has_sign) * covariance.signum() as i8 })
    };
    (0..parents.len()).map(effect).collect()
}

/// Those that have the whole family if they are enough, and of very many an even spread.
fn rows_in_use(family: &[&Node]) -> Vec<u32> {
    let all = 0..family[0].codes.len() as u32;
    let is_complete = |&row: &u32| family.iter().all(|n| Some(n.codes[row as usize]) != n.skipped);
    let mut rows = Vec::from_iter(all.clone().filter(is_complete));
    if rows.len() < LEAST_COMPLETE_ROWS.min(all.len() / 2) {
        rows = all.collect();
    }
    let kept = rows.len().min(MOST_ROWS_MEASURED);
    (0..kept).map(|at| rows[at * rows.len() / kept]).collect()
}

/// A number's normal score, or the indicators of about so many categories, with their variances.
/// If the node has an order, the first rises with it.
fn outcomes(node: &Node, most: usize) -> Vec<(Regressor<'_>, f64)> {
    if node.is_numeric() {
        return leading(node, 1).into_iter().map(|feature| (feature, 1.0)).collect();
    }
    let mut counts = Vec::from_iter((0..).zip(node.coding.sizes()).take(node.levels()));
    if counts.len() == 2 {
        counts.remove(0);
    }
    counts.sort_by_key(|&(_, rows)| Reverse(rows));
    counts.truncate(most.saturating_mul(2).clamp(3, MOST_INDICATORS_A_COLUMN));
    let outcome = |(code, rows)| {
        let mean = f64::from(rows) / node.codes.len() as f64;
        (Regressor::Product(vec![Indicator { node, code, mean }]), mean * (1.0 - mean))
    };
    counts.into_iter().map(outcome).collect()
}

/// Turns covariances into those given one more term, and says whether that term was new.
fn take_out(covariances: &mut [Vec<f64>], term: usize) -> bool {
    let own = covariances[term].clone();
    let is_new = own[term] > LEAST_VARIANCE;
    for row in covariances.iter_mut().filter(|_| is_new) {
        let weight = row[term] / own[term];
        row.iter_mut().zip(&own).for_each(|(value, own)| *value -= weight * own);
    }
    is_new
}
