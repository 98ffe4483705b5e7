//! Turns each column into a few features, whose linear relations stand for the column's own.
//!
//! A category is its indicators. A number is its normal score, and those curves of it that other
//! columns respond to. A fixed basis would charge a straight link for curves that it does not use.

use std::cmp::Reverse;

use rayon::prelude::*;
use statrs::function::gamma::gamma_ur;

use super::features::{Feature, correlations, remove_component};
use crate::base::Run;
use crate::graph::nodes::Node;
use crate::math::linalg::dot;
use crate::mixed::{Variable, cosines, normal_scores};

/// A rarer category has no indicator: two such could coincide by chance, and look like a law.
const LEAST_ROWS: usize = 5;
/// The categories of all columns share about this many indicators, within the bounds below.
const INDICATORS: usize = 4000;
const INDICATORS_A_COLUMN: (usize, usize) = (8, 64);
/// Numbers are cut off this many standard deviations from their mean.
const FARTHEST: f64 = 4.0;
const COSINES: usize = 6;
/// A function joins a basis if those before it leave this share of its squared length.
const LEAST_NEW_SHARE: f64 = 1e-3;
const MOST_CURVES: usize = 3;
/// The chance that a number with only straight links gets a curve.
const CURVE_LEVEL: f64 = 0.05;
/// A straight link that is tighter than this is not magnified further in the search for a curve.
const LEAST_UNEXPLAINED: f64 = 0.01;

/// Each node's features.
pub(crate) fn embed<'a>(nodes: &'a [Node<'_>], run: Run<'_>) -> Vec<Vec<Feature<'a>>> {
    let mut features: Vec<_> = nodes.par_iter().map(|node| leading(node, nodes.len())).collect();
    let spreads: Vec<_> = nodes.par_iter().map(spread).collect();
    let partners = Partners::new(&features, &spreads);
    let curves: Vec<_> = (nodes.par_iter().enumerate())
        .map(|(at, node)| match node.variable() {
            Variable::Numeric(values) if !run.is_over() => {
                let basis = basis(values, &node.quantiles, &features[at]);
                partners.curves(at, &basis, run)
            }
            _ => Vec::new(),
        })
        .collect();
    features.iter_mut().zip(curves).for_each(|(features, curves)| features.extend(curves));
    features
}

/// The codes that get an indicator in a table of so many columns, and the rows of the others.
pub(crate) fn frequent_codes(node: &Node<'_>, columns: usize) -> (Vec<u32>, usize) {
    let mut counts: Vec<_> = (0..node.levels as u32).map(|code| (code, 0)).collect();
    node.codes.iter().for_each(|&code| counts[code as usize].1 += 1);
    counts.retain(|&(_, rows)| rows >= LEAST_ROWS);
    counts.sort_by_key(|&(_, rows)| Reverse(rows));
    let most = (INDICATORS / columns).min(node.codes.len() / 20);
    counts.truncate(most.clamp(INDICATORS_A_COLUMN.0, INDICATORS_A_COLUMN.1));
    let others = node.codes.len() - counts.iter().map(|&(_, rows)| rows).sum::<usize>();
    // The commonest category is then the one that needs no indicator.
    let baseline = usize::from(others < LEAST_ROWS);
    (counts.iter().skip(baseline).map(|&(code, _)| code).collect(), others)
}

fn leading<'a>(node: &'a Node<'_>, columns: usize) -> Vec<Feature<'a>> {
    let indicator = |code| Feature::Indicator(vec![(&node.codes[..], code)]);
    if !node.is_numeric() {
        return frequent_codes(node, columns).0.into_iter().map(indicator).collect();
    }
    let missing = node.missing.iter().enumerate().filter(|(_, missing)| **missing);
    let enough = missing.map(|(row, _)| indicator(node.codes[row])).nth(LEAST_ROWS - 1);
    [Feature::from_values(&normal_scores(&node.quantiles))].into_iter().chain(enough).collect()
}

/// How far a number is from the middle.
fn spread(node: &Node<'_>) -> Option<Feature<'static>> {
    node.is_numeric().then(|| Feature::from_values(&cosines(&node.quantiles, 2)[1]))
}

/// Values with mean 0 and deviation 1, cut off far from the mean, and 0 where missing.
fn standardised(values: &[f64]) -> Vec<f64> {
    let present = || values.iter().filter(|value| !value.is_nan());
    let (rows, largest) = (present().count() as f64, present().fold(0.0, |a, b| b.abs().max(a)));
    let mean = present().map(|value| value / largest).sum::<f64>() / rows;
    let variance = present().map(|value| (value / largest - mean).powi(2)).sum::<f64>() / rows;
    let scores = values.iter().map(|value| (value / largest - mean) / variance.sqrt());
    scores.map(|z| if z.is_nan() { 0.0 } else { z.clamp(-FARTHEST, FARTHEST) }).collect()
}

/// Orthonormal smooth functions of a number, uncorrelated with its leading features.
fn basis(values: &[f64], quantiles: &[f64], leading: &[Feature<'_>]) -> Vec<Vec<f64>> {
    let mut functions = vec![vec![1.0; values.len()]];
    for feature in leading {
        functions.push(Vec::new());
        functions.last_mut().into_iter().for_each(|out| feature.fill(0..values.len(), out));
    }
    let scores = normal_scores(quantiles);
    functions.push(scores.iter().map(|z| z * z).collect());
    functions.extend(cosines(quantiles, COSINES));
    functions.extend([scores, standardised(values)]);

    let (mut units, mut skipped) = (Vec::<Vec<f64>>::new(), 0);
    for (at, mut function) in functions.into_iter().enumerate() {
        let before = dot(&function, &function);
        units.iter().for_each(|unit| remove_component(&mut function, unit));
        let length = dot(&function, &function);
        if length > LEAST_NEW_SHARE * before {
            function.iter_mut().for_each(|value| *value /= length.sqrt());
            units.push(function);
            skipped += usize::from(at <= leading.len());
        }
    }
    units.split_off(skipped)
}

/// The features that a number's curves may answer to: the leading ones and the spreads.
struct Partners<'a> {
    features: Vec<&'a Feature<'a>>,
    /// For each feature, its node and whether it is a spread.
    owners: Vec<(usize, bool)>,
}

impl<'a> Partners<'a> {
    fn new(leading: &'a [Vec<Feature<'a>>], spreads: &'a [Option<Feature<'a>>]) -> Self {
        let (features, owners) = (leading.iter().zip(spreads).enumerate())
            .flat_map(|(node, (leading, spread))| {
                let spread = spread.iter().map(move |feature| (feature, (node, true)));
                leading.iter().map(move |feature| (feature, (node, false))).chain(spread)
            })
            .unzip();
        Self { features, owners }
    }

    /// Takes the curve that best fits a partner, then the best of what is left, while chance
    /// cannot explain the fit.
    fn curves(&self, node: usize, basis: &[Vec<f64>], run: Run<'_>) -> Vec<Feature<'static>> {
        let Some(rows) = basis.first().map(Vec::len) else { return Vec::new() };
        let offered: Vec<_> = basis.iter().map(|unit| Feature::from_values(unit)).collect();
        let own = self.owners.iter().position(|&(owner, _)| owner == node).unwrap_or(0);
        let all: Vec<_> =
            (self.features.iter().copied()).chain([self.features[own]]).chain(&offered).collect();
        let table = correlations(&all, self.features.len(), rows, run);
        let (straight, curved) = (&table[0], &table[1..]);

        let level = CURVE_LEVEL / self.features.len() as f64;
        let is_beyond_chance = |square: f64, free: usize| {
            square > 1.0 && gamma_ur(free as f64 / 2.0, square / 2.0) < level
        };
        // For each partner, a normal deviate for each function of the basis.
        let (mut fits, mut related) = (Vec::<Vec<f64>>::new(), None);
        for (at, &(owner, is_spread)) in self.owners.iter().enumerate() {
            let scale = (rows as f64 / (1.0 - straight[at].powi(2)).max(LEAST_UNEXPLAINED)).sqrt();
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
        let mut curves = Vec::new();
        while curves.len() < basis.len().min(MOST_CURVES) {
            let best = fits.iter().max_by(|a, b| dot(a, a).total_cmp(&dot(b, b)));
            let free = basis.len() - curves.len();
            let Some(best) = best.filter(|fit| is_beyond_chance(dot(fit, fit), free)) else {
                break;
            };
            let weights: Vec<_> = best.iter().map(|z| z / dot(best, best).sqrt()).collect();
            fits.iter_mut().for_each(|fit| remove_component(fit, &weights));
            let value =
                |row| basis.iter().zip(&weights).map(|(unit, w)| unit[row] * w).sum::<f64>();
            curves.push(Feature::Values((0..rows).map(|row| value(row) as f32).collect()));
        }
        curves
    }
}
