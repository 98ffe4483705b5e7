//! One part of the test: a weighted sum of squared, standardised sums of products of features.

use super::tails::ln_tail;
use crate::mixed::regression::{dot, gram, product};
use crate::mixed::rows::{Blocks, inflation};

/// A variance that the products put below its expected value is raised by this share of the gap.
///
/// Two rare events that never met give products that hardly vary, and would look dependent. With
/// this share, the statistic agrees to second order with the likelihood ratio of a Poisson count.
const RAISED: f64 = 2.0 / 3.0;
/// Dependent rows leave at least this share of their evidence to the residuals.
const LEAST_SPARE_EVIDENCE: f64 = 0.25;

/// A function of one side that is free of Z.
#[derive(Debug, Clone)]
pub(super) struct Feature {
    pub(super) values: Vec<f64>,
    pub(super) weight: f64,
    /// For an indicator, its variance in each row. Others are expected to vary evenly.
    pub(super) variances: Option<Vec<f64>>,
    /// Empty if the rows are independent.
    pub(super) autocorrelations: Vec<f64>,
}

/// A function of Z by which a product is multiplied, and its weight.
pub(super) type Modifier = (Vec<f64>, f64);

/// A feature of X, one of Y, and perhaps a function of Z.
pub(super) type Product<'a> = (&'a Feature, &'a Feature, Option<&'a Modifier>);

pub(super) fn weight((x, y, modifier): &Product<'_>) -> f64 {
    x.weight * y.weight * modifier.map_or(1.0, |modifier| modifier.1)
}

/// What the regression and the order of the rows do to the variance of a sum of products.
pub(super) struct Design<'a> {
    /// The variance of a residual in each row, scaled to sum to 1.
    even: Vec<f64>,
    /// 1 / √(1 − leverage), which makes up for the fit as in the HC2 covariance.
    stretch: Vec<f64>,
    coefficients: usize,
    blocks: Option<Blocks<'a>>,
}

impl<'a> Design<'a> {
    pub(super) fn new(spare_shares: &[f64], blocks: Option<Blocks<'a>>) -> Self {
        let spare: f64 = spare_shares.iter().sum();
        Self {
            even: spare_shares.iter().map(|share| share.max(0.0) / spare).collect(),
            stretch: spare_shares.iter().map(|share| share.max(0.01).sqrt().recip()).collect(),
            coefficients: (spare_shares.len() as f64 - spare).round() as usize,
            blocks,
        }
    }

    /// ln p for the hypothesis that all these products have mean 0, unless all are 0.
    pub(super) fn test(&self, products: &[Product<'_>]) -> Option<f64> {
        let (mut statistic, mut scaled, mut weights) = (0.0, Vec::new(), Vec::new());
        for factors in products {
            let (sum, mut terms, variance) = self.sum(factors);
            if variance > 0.0 {
                let scale = (weight(factors) / variance).sqrt();
                terms.iter_mut().for_each(|term| *term *= scale);
                statistic += (sum * scale).powi(2);
                scaled.push(terms);
                weights.push(weight(factors));
            }
        }
        let mut covariance = gram(&scaled);
        weights.iter().enumerate().for_each(|(k, &weight)| covariance[k][k] = weight);
        // A quadratic form in normal variables has cumulants tr C, 2 tr C² and 8 tr C³.
        let (mut squares, mut cubes) = (0.0, 0.0);
        for row in &covariance {
            squares += dot(row, row);
            cubes += row.iter().zip(&covariance).map(|(c, other)| c * dot(row, other)).sum::<f64>();
        }
        let excess = statistic - weights.iter().sum::<f64>();
        (squares > 0.0).then(|| ln_tail(excess, 2.0 * squares, 8.0 * cubes))
    }

    /// The sum of a product, terms whose dot products estimate covariances, and its variance.
    fn sum(&self, &(x, y, modifier): &Product<'_>) -> (f64, Vec<f64>, f64) {
        let modified = modifier.map(|(values, _)| product(values, &y.values));
        let y_values = modified.as_ref().unwrap_or(&y.values);
        let (sum, rows) = (dot(&x.values, y_values), x.values.len() as f64);
        let expected = self.expected_variance(x, y, modifier);
        let Some(blocks) = self.blocks else {
            let mean = sum / rows;
            let rows = x.values.iter().zip(y_values).zip(&self.stretch);
            // A row that the fit explains wholly has no product, and no part in the mean.
            let centred = |product: f64| if product == 0.0 { 0.0 } else { product - mean };
            let terms: Vec<f64> = rows.map(|((x, y), stretch)| centred(x * y) * stretch).collect();
            let found = dot(&terms, &terms);
            return (sum, terms, found + RAISED * (expected - found).max(0.0));
        };
        let terms = blocks.sums(&product(&x.values, y_values));
        let inflation = inflation(&x.autocorrelations, &y.autocorrelations);
        // Each coefficient, and each side's autocorrelation, uses up a whole block of rows.
        let spare = 1.0 - (self.coefficients + 2) as f64 * (inflation - 1.0) / rows;
        let variance = dot(&terms, &terms).max(expected * inflation);
        (sum, terms, variance / spare.max(LEAST_SPARE_EVIDENCE))
    }

    /// The variance of the sum in independent rows, from each feature's own variances.
    fn expected_variance(&self, x: &Feature, y: &Feature, modifier: Option<&Modifier>) -> f64 {
        let scale =
            |f: &Feature| f.variances.as_ref().map_or_else(|| dot(&f.values, &f.values), |_| 1.0);
        let sum = match (&x.variances, &y.variances, modifier) {
            (None, None, None) => 1.0 / (self.even.len() - self.coefficients) as f64,
            (x, y, _) => {
                let modified = modifier.map(|(values, _)| product(values, &self.stretch));
                let stretch = modified.as_ref().unwrap_or(&self.stretch);
                let [x, y] = [x, y].map(|v| product(v.as_ref().unwrap_or(&self.even), stretch));
                dot(&x, &y)
            }
        };
        sum * scale(x) * scale(y)
    }
}
