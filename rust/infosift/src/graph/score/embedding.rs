//! Turns each column into a few features, whose linear relations stand for the column's own.
//!
//! A category is its indicators. A number is its normal score, and those curves of it that other
//! columns respond to. A fixed basis would charge a straight link for curves that it does not use.

use rayon::prelude::*;

use super::features::{Regressor, correlations, leading, mean_in_gaps};
use super::inflation::Inflation;
use crate::base::Run;
use crate::graph::constants::{
    COSINES, CURVE_LEVEL, LEAST_NEW_SHARE, LEAST_UNEXPLAINED, MOST_CURVES, MOST_DEVIATIONS,
};
use crate::graph::nodes::Node;
use crate::math::chi_square::is_rare;
use crate::math::linalg::{dot, extend_basis, remove_span, unit_length};
use crate::mixed::{cosines, normal_scores};

/// Each node's features.
pub(crate) fn embed<'a>(
    nodes: &'a [Node],
    inflation: &Inflation,
    run: Run<'_>,
) -> Vec<Vec<Regressor<'a>>> {
    let mut features: Vec<_> = nodes.par_iter().map(|node| leading(node, nodes.len())).collect();
    let spreads: Vec<_> = nodes.par_iter().map(spread).collect();
    let partners = Partners::new(&features, &spreads);
    // A column and its lagged copies share their curves. Otherwise the past of a slow column could
    // not explain its curves, and any other slow column would seem to.
    let of_column = |origin: usize| {
        let copies = (0..nodes.len()).filter(|&at| nodes[at].origin == Some(origin));
        let bases =
            Vec::from_iter([origin].into_iter().chain(copies).map(|at| (at, basis(&nodes[at]))));
        let size = bases.iter().map(|(_, basis)| basis.len()).min().unwrap_or(0);
        let fits =
            bases.iter().flat_map(|(at, basis)| partners.fits(*at, &basis[..size], inflation, run));
        let weights = best_curves(fits.collect(), size, partners.level() / bases.len() as f64);
        let curve = |basis: &[Vec<f64>], weights: &Vec<f64>| {
            let value = |row| basis.iter().zip(weights).map(|(unit, w)| unit[row] * w).sum::<f64>();
            Regressor::Values((0..basis[0].len()).map(|row| value(row) as f32).collect())
        };
        let curves = |(at, basis): &(usize, Vec<_>)| {
            (*at, Vec::from_iter(weights.iter().map(|w| curve(basis, w))))
        };
        Vec::from_iter(bases.iter().map(curves))
    };
    let is_wanted = |&at: &usize| nodes[at].is_numeric() && nodes[at].lag == 0 && !run.is_over();
    let curves = Vec::from_par_iter(
        (0..nodes.len()).into_par_iter().filter(is_wanted).flat_map_iter(of_column),
    );
    curves.into_iter().for_each(|(at, curves)| features[at].extend(curves));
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

/// How far a number is from the middle.
fn spread(node: &Node) -> Option<Regressor<'static>> {
    node.is_numeric().then(|| mean_in_gaps(node, cosines(&node.quantiles, 2).swap_remove(1)))
}

/// Values with mean 0 and deviation 1, cut off far from the mean, and 0 where missing.
fn standardised(values: &[f64]) -> Vec<f64> {
    let present = || values.iter().filter(|value| !value.is_nan());
    let (rows, largest) = (present().count() as f64, present().fold(0.0, |a, b| b.abs().max(a)));
    let mean = present().map(|value| value / largest).sum::<f64>() / rows;
    let variance = present().map(|value| (value / largest - mean).powi(2)).sum::<f64>() / rows;
    let scores = values.iter().map(|value| (value / largest - mean) / variance.sqrt());
    scores
        .map(|z| if z.is_nan() { 0.0 } else { z.clamp(-MOST_DEVIATIONS, MOST_DEVIATIONS) })
        .collect()
}

/// Orthonormal smooth functions of a number, which are 0 in its gaps and uncorrelated with its
/// leading features.
fn basis(node: &Node) -> Vec<Vec<f64>> {
    let (scores, mut units) = (normal_scores(&node.quantiles), Vec::new());
    let present = node.values.iter().map(|value| f64::from(!value.is_nan())).collect();
    let squares = scores.iter().map(|z| z * z).collect();
    extend_basis(&mut units, present, LEAST_NEW_SHARE);
    extend_basis(&mut units, scores, LEAST_NEW_SHARE);
    let known = units.len();
    let waves = cosines(&node.quantiles, COSINES);
    for function in [squares].into_iter().chain(waves).chain([standardised(&node.values)]) {
        extend_basis(&mut units, function, LEAST_NEW_SHARE);
    }
    units.split_off(known)
}

/// The features that a number's curves may answer to: the leading ones and the spreads.
struct Partners<'a> {
    features: Vec<&'a Regressor<'a>>,
    /// For each feature, its node and whether it is a spread.
    owners: Vec<(usize, bool)>,
}

impl<'a> Partners<'a> {
    fn new(leading: &'a [Vec<Regressor<'a>>], spreads: &'a [Option<Regressor<'a>>]) -> Self {
        let (features, owners) = (leading.iter().zip(spreads).enumerate())
            .flat_map(|(node, (leading, spread))| {
                let spread = spread.iter().map(move |feature| (feature, (node, true)));
                leading.iter().map(move |feature| (feature, (node, false))).chain(spread)
            })
            .unzip();
        Self { features, owners }
    }

    fn level(&self) -> f64 {
        CURVE_LEVEL / self.features.len() as f64
    }

    /// For each partner, a normal deviate for each function of the node's basis.
    fn fits(
        &self,
        node: usize,
        basis: &[Vec<f64>],
        inflation: &Inflation,
        run: Run<'_>,
    ) -> Vec<Vec<f64>> {
        let Some(rows) = basis.first().map(Vec::len) else { return Vec::new() };
        let offered: Vec<_> = basis.iter().map(|unit| Regressor::from_values(unit)).collect();
        let own = self.owners.iter().position(|&(owner, _)| owner == node).unwrap_or(0);
        let all: Vec<_> =
            (self.features.iter().copied()).chain([self.features[own]]).chain(&offered).collect();
        let table = correlations(&all, self.features.len(), rows, run);
        let (straight, curved) = (&table[0], &table[1..]);

        let is_beyond_chance = |square, free: usize| is_rare(square, free as f64, self.level());
        let (mut fits, mut related) = (Vec::<Vec<f64>>::new(), None);
        for (at, &(owner, is_spread)) in self.owners.iter().enumerate() {
            let effective_rows = rows as f64 / inflation.of(node, owner);
            let scale =
                (effective_rows / (1.0 - straight[at].powi(2)).max(LEAST_UNEXPLAINED)).sqrt();
            let fit: Vec<_> = curved.iter().map(|row| row[at] * scale).collect();
            // The spreads of two numbers move together whenever the numbers do.
            if owner != node && !(is_spread && related == Some(owner)) {
                if is_beyond_chance(rows as f64 * straight[at].powi(2), 1)
                    || is_beyond_chance(dot(&fit, &fit), basis.len())
                {
                    related = Some(owner);
                }
                fits.push(fit);
            }
        }
        fits
    }
}
