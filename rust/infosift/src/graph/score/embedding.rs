//! Turns each column into a few features, whose linear relations stand for the column's own.
//!
//! A category is its indicators. A number is its normal score, and those curves of it that other
//! columns respond to. A fixed basis would charge a straight link for curves that it does not use.

use rayon::prelude::*;

use super::features::{Regressor, leading, mean_in_gaps, unit_scale, waves};
use super::inflation::Inflation;
use crate::base::Run;
use crate::graph::constants::{
    COSINES, CURVE_LEVEL, LEAST_NEW_SHARE, LEAST_UNEXPLAINED, MOST_CURVES, MOST_DEVIATIONS,
};
use crate::graph::nodes::Node;
use crate::math::chi_square::is_rare;
use crate::math::linalg::{
    dot, extend_basis, overlaps, product, remove_span, single, subtract, unit_length,
};
use crate::math::series::sum;

/// So many partners are written out at a time, which bounds the memory.
const PARTNERS_AT_A_TIME: usize = 8;

/// A feature that a number's curves may answer to: a leading one, or how far a number is from its
/// middle.
struct Partner<'a> {
    feature: &'a Regressor<'a>,
    node: usize,
    is_spread: bool,
    /// It gives the centred feature length one.
    scale: f64,
}

/// Each node's features.
pub(crate) fn embed<'a>(
    nodes: &'a [Node],
    inflation: &Inflation,
    run: Run<'_>,
) -> Vec<Vec<Regressor<'a>>> {
    let mut features: Vec<_> = nodes.par_iter().map(|node| leading(node, nodes.len())).collect();
    let spread = |node: &Node| node.is_numeric().then(|| mean_in_gaps(node, &waves(node, 2)[2]));
    let spreads: Vec<_> = nodes.par_iter().map(spread).collect();
    let mut partners = Vec::new();
    for (node, (leading, spread)) in features.iter().zip(&spreads).enumerate() {
        for (at, feature) in leading.iter().chain(spread).enumerate() {
            let (_, scale) = mean_and_scale(&feature.values(0..nodes[node].codes.len()));
            partners.push(Partner { feature, node, is_spread: at == leading.len(), scale });
        }
    }
    let level = CURVE_LEVEL / partners.len() as f64;
    // A column and its lagged copies share their curves. Otherwise the past of a slow column could
    // not explain its curves, and any other slow column would seem to.
    let of_column = |origin: usize| {
        let copies = (0..nodes.len()).filter(|&at| nodes[at].origin.unwrap_or(at) == origin);
        let bases = Vec::from_iter(copies.map(|at| (at, basis(&nodes[at]))));
        let size = bases.iter().map(|(_, basis)| basis.len()).min()?.checked_sub(1)?;
        let fits = bases.iter().flat_map(|(at, basis)| {
            fits(&basis[..=size], *at, &partners, |other| inflation.of(*at, other), run)
        });
        let weights = best_curves(fits.collect(), size, level / bases.len() as f64);
        let curves = |(at, basis): &(usize, Vec<Vec<f64>>)| {
            (*at, Vec::from_iter(weights.iter().map(|weights| curve(&basis[1..=size], weights))))
        };
        Some(Vec::from_iter(bases.iter().map(curves)))
    };
    let is_wanted = |&at: &usize| nodes[at].is_numeric() && nodes[at].lag == 0 && !run.is_over();
    let curves = (0..nodes.len()).into_par_iter().filter(is_wanted).filter_map(of_column);
    for (at, curves) in Vec::from_par_iter(curves.flatten_iter()) {
        features[at].extend(curves);
    }
    features
}

/// Takes the weights of the curve that best fits a partner, then of the best of what is left,
/// while chance cannot explain the fit.
fn best_curves(mut fits: Vec<Vec<f64>>, size: usize, level: f64) -> Vec<Vec<f64>> {
    let mut curves = Vec::new();
    while curves.len() < size.min(MOST_CURVES) {
        let best = fits.iter().max_by(|a, b| dot(a, a).total_cmp(&dot(b, b)));
        let best = best.filter(|fit| is_rare(dot(fit, fit), (size - curves.len()) as f64, level));
        let Some(weights) = best.cloned().and_then(unit_length) else { break };
        remove_span(&mut fits, std::slice::from_ref(&weights));
        curves.push(weights);
    }
    curves
}

fn mean_and_scale(values: &[f64]) -> (f64, f64) {
    let total = sum(values);
    (total / values.len() as f64, unit_scale(total, dot(values, values), values.len()))
}

/// Its sign is of no matter.
fn curve(basis: &[Vec<f64>], weights: &[f64]) -> Regressor<'static> {
    let mut values = vec![0.0; basis[0].len()];
    subtract(&mut values, basis, weights, 0);
    Regressor::Values(single(&values))
}

/// Values with mean 0 and deviation 1, cut off far from the mean, and 0 where missing.
fn standardised(values: &[f64]) -> Vec<f64> {
    let largest = values.iter().fold(0.0, |most, v| if v.abs() > most { v.abs() } else { most });
    let values = Vec::from_iter(values.iter().map(|value| value / largest));
    let present = || values.iter().filter(|value| !value.is_nan());
    let rows = present().count() as f64;
    let mean = present().sum::<f64>() / rows;
    let deviation = (present().map(|value| (value - mean).powi(2)).sum::<f64>() / rows).sqrt();
    let cut = |z: f64| if z.is_nan() { 0.0 } else { z.clamp(-MOST_DEVIATIONS, MOST_DEVIATIONS) };
    values.iter().map(|value| cut((value - mean) / deviation)).collect()
}

/// Orthonormal smooth functions of a number, which have mean 0 and are 0 in its gaps. The first is
/// its normal score.
fn basis(node: &Node) -> Vec<Vec<f64>> {
    let (mut functions, mut units) = (waves(node, COSINES), Vec::new());
    let [scores, _] = node.transforms();
    functions.splice(1..1, [scores.clone(), product(scores, scores)]);
    functions.push(standardised(&node.values));
    functions.into_iter().for_each(|one| extend_basis(&mut units, one, LEAST_NEW_SHARE));
    units.into_iter().skip(1).collect()
}

/// For each partner of a node, a normal deviate for each function of its basis but the first.
fn fits(
    basis: &[Vec<f64>],
    node: usize,
    partners: &[Partner<'_>],
    inflation: impl Fn(usize) -> f64,
    run: Run<'_>,
) -> Vec<Vec<f64>> {
    let (rows, level) = (basis[0].len(), CURVE_LEVEL / partners.len() as f64);
    // The functions are judged in the single precision of a feature.
    let basis = Vec::from_iter(basis.iter().map(|unit| {
        let mut values = Regressor::Values(single(unit)).values(0..rows);
        let (mean, scale) = mean_and_scale(&values);
        values.iter_mut().for_each(|value| *value = (*value - mean) * scale);
        values
    }));
    let others = Vec::from_iter(partners.iter().filter(|partner| partner.node != node));
    let products = |some: &[&Partner<'_>]| {
        overlaps(&Vec::from_iter(some.iter().map(|one| one.feature.values(0..rows))), &basis)
    };
    let in_time = others.chunks(PARTNERS_AT_A_TIME).take_while(|_| !run.is_over());
    let (mut fits, mut related) = (Vec::new(), None);
    for (partner, mut fit) in others.iter().zip(in_time.flat_map(products)) {
        // The spreads of two numbers move together whenever the numbers do.
        if partner.is_spread && related == Some(partner.node) {
            continue;
        }
        let straight = (fit.remove(0) * partner.scale).powi(2);
        let effective_rows = rows as f64 / inflation(partner.node);
        let scale = (effective_rows / (1.0 - straight).max(LEAST_UNEXPLAINED)).sqrt();
        fit.iter_mut().for_each(|deviate| *deviate *= partner.scale * scale);
        let tests = [(rows as f64 * straight, 1), (dot(&fit, &fit), fit.len())];
        if !partner.is_spread && tests.iter().any(|&(own, free)| is_rare(own, free as f64, level)) {
            related = Some(partner.node);
        }
        fits.push(fit);
    }
    fits
}
