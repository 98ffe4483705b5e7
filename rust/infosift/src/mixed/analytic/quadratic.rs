//! One part of the test: a weighted sum of squared, standardised sums of products of features.

use super::tails::ln_tail;
use crate::math::linalg::{dot, gram, product};
use crate::mixed::constants::{LEAST_SPARE_EVIDENCE, RAISED, RARE_MEETINGS};
use crate::mixed::rows::{Blocks, inflation};

/// A function of one side that is free of Z.
#[derive(Debug, Clone)]
pub(super) struct Residual {
    pub(super) values: Vec<f64>,
    pub(super) weight: f64,
    /// The sum of the squared values.
    pub(super) square: f64,
    /// For an indicator, each row's share of its variance. Others are expected to vary evenly.
    pub(super) variances: Option<Vec<f64>>,
    /// Empty if the rows are independent.
    pub(super) autocorrelations: Vec<f64>,
}

impl Residual {
    pub(super) fn new(values: Vec<f64>) -> Self {
        let square = dot(&values, &values);
        Self { values, weight: square, square, variances: None, autocorrelations: Vec::new() }
    }
}

/// A function of Z by which a product is multiplied, and its weight.
pub(super) type Modifier = (Vec<f64>, f64);

/// A feature of X, one of Y, and perhaps a function of Z.
pub(super) type Product<'a> = (&'a Residual, &'a Residual, Option<&'a Modifier>);

/// What the regression and the order of the rows do to the variance of a sum of products.
pub(super) struct Design<'a> {
    /// 1 / √(1 − leverage), which makes up for the fit as in the HC2 covariance.
    stretch: Vec<f64>,
    /// The rows less the coefficients.
    residual_df: f64,
    blocks: Option<Blocks<'a>>,
    /// The coefficients whose terms vary as slowly as the residuals. Each uses up a block of rows.
    slow_coefficients: f64,
}

impl<'a> Design<'a> {
    pub(super) fn new(
        leverage_complements: &[f64],
        blocks: Option<Blocks<'a>>,
        slow_coefficients: f64,
    ) -> Self {
        let stretch =
            |&share: &f64| if share > 1e-9 { share.max(0.01).sqrt().recip() } else { 0.0 };
        Self {
            stretch: leverage_complements.iter().map(stretch).collect(),
            residual_df: leverage_complements.iter().sum::<f64>().max(1.0),
            blocks,
            slow_coefficients,
        }
    }

    /// ln p for the hypothesis that the `most` heaviest products have mean 0, unless all are 0.
    pub(super) fn test<'p>(
        &self,
        products: impl Iterator<Item = Product<'p>>,
        most: usize,
    ) -> Option<f64> {
        let mut products: Vec<_> =
            products.map(|factors| (factors, self.weight(&factors))).collect();
        products.sort_by(|a, b| b.1.total_cmp(&a.1));
        let (mut statistic, mut scaled, mut weights) = (0.0, Vec::new(), Vec::new());
        for (factors, weight) in products.into_iter().take(most) {
            let (sum, mut terms, variance) = self.sum(&factors);
            if variance > 0.0 {
                let scale = (weight / variance).sqrt();
                terms.iter_mut().for_each(|term| *term *= scale);
                statistic += weight * self.as_normal(sum * sum / variance);
                scaled.push(terms);
                weights.push(weight);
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
        (cubes > 0.0).then(|| ln_tail(excess, 2.0 * squares, 8.0 * cubes))
    }

    /// A variance from a few units is uncertain, so a squared score is Student's and not normal.
    /// This is Wallace's (1959) normal score of the same tail.
    fn as_normal(&self, square: f64) -> f64 {
        let Some(Blocks::Units(units)) = self.blocks else { return square };
        let freedom = (units.count - 1) as f64;
        let correction = (8.0 * freedom + 1.0) / (8.0 * freedom + 3.0);
        correction * correction * freedom * (square / freedom).ln_1p()
    }

    fn weight(&self, &(x, y, modifier): &Product<'_>) -> f64 {
        let meetings = x
            .variances
            .as_ref()
            .zip(y.variances.as_ref())
            .map(|(a, b)| dot(a, b) * x.square * y.square);
        let evidence = meetings.map_or(1.0, |meetings| meetings / (meetings + RARE_MEETINGS));
        evidence * x.weight * y.weight * modifier.map_or(1.0, |modifier| modifier.1)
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
            let terms: Vec<f64> = rows.map(|((x, y), stretch)| (x * y - mean) * stretch).collect();
            let found = dot(&terms, &terms);
            return (sum, terms, found + RAISED * (expected - found).max(0.0));
        };
        let terms = blocks.sums(&product(&x.values, y_values));
        let inflation = inflation(&x.autocorrelations, &y.autocorrelations);
        let spare = 1.0 - self.slow_coefficients * (inflation - 1.0) / rows;
        let variance = dot(&terms, &terms).max(expected * inflation);
        (sum, terms, variance / spare.max(LEAST_SPARE_EVIDENCE))
    }

    /// The variance of the sum in independent rows, from each feature's own variances.
    fn expected_variance(&self, x: &Residual, y: &Residual, modifier: Option<&Modifier>) -> f64 {
        let modifier = modifier.map(|(values, _)| values);
        let overlap = match (&x.variances, &y.variances, modifier) {
            (Some(a), Some(b), _) => {
                let modified = modifier.map(|by| product(by, &self.stretch));
                let stretch = modified.as_ref().unwrap_or(&self.stretch);
                dot(&product(a, stretch), &product(b, stretch))
            }
            (Some(shares), _, Some(by)) | (_, Some(shares), Some(by)) => {
                dot(&product(shares, by), by) / self.residual_df
            }
            (None, None, Some(by)) => dot(by, by) / by.len() as f64 / self.residual_df,
            (_, _, None) => self.residual_df.recip(),
        };
        overlap * x.square * y.square
    }
}

#[cfg(test)]
mod tests {
    use statrs::distribution::{ContinuousCDF, StudentsT};
    use statrs::function::erf::erfc;

    use super::*;
    use crate::mixed::categories::Categories;

    fn feature(step: f64) -> Residual {
        let values: Vec<f64> =
            (0..60).map(|row| (step * f64::from(row / 2).powi(2)).sin()).collect();
        let square = dot(&values, &values);
        Residual { values, weight: 0.7, square, variances: None, autocorrelations: vec![0.5] }
    }

    #[test]
    fn one_product_is_a_z_test_by_row_and_a_t_test_by_unit() {
        let (x, y) = (feature(1.0), feature(1.001));
        let products = product(&x.values, &y.values);
        let (sum, expected) = (products.iter().sum::<f64>(), x.square * y.square / 54.0);
        let squares = |size: usize| -> f64 {
            products
                .chunks(size)
                .map(|unit| unit.iter().map(|p| p - sum / 60.0).sum::<f64>().powi(2))
                .sum()
        };
        let by_row = (squares(1) / 0.9).max((squares(1) / 0.9 + 2.0 * expected) / 3.0);
        let by_unit = (squares(6) * 10.0 / 9.0).max(1.25 * expected) / (1.0 - 3.0 * 0.25 / 60.0);
        let units = Categories::single(60).split(&Vec::from_iter((0..60).map(|row| row / 6)));
        let normal = erfc(sum.abs() / (2.0 * by_row).sqrt());
        let student = 2.0 * StudentsT::new(0.0, 1.0, 9.0).unwrap().sf(sum.abs() / by_unit.sqrt());
        for (blocks, p, within) in
            [(None, normal, 1e-6), (Some(Blocks::Units(&units)), student, 0.05)]
        {
            let design = Design::new(&[0.9; 60], blocks, 3.0);
            let once = design.test([(&x, &y, None)].into_iter(), 9).unwrap();
            assert!(p < 0.05 && (once - p.ln()).abs() < within, "{once} {p}");
        }
        // A modifier that is 2 everywhere doubles both the sum and its spread.
        let (design, twice) = (Design::new(&[0.9; 60], None, 0.0), (vec![2.0; 60], 0.3));
        let [plain, modified] =
            [None, Some(&twice)].map(|by| design.test([(&x, &y, by)].into_iter(), 9).unwrap());
        assert!((plain - modified).abs() < 1e-9);
    }
}
