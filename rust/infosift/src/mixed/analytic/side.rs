//! The features of X or of Y, residualised on Z by a regression of their own.

use std::ops::Range;
use std::sync::OnceLock;

use crate::base::Error;
use crate::math::Series;
use crate::math::linalg::{dot, overlaps, product, ridge_basis};
use crate::mixed::constants::{
    FITTED_CURVES, LINEAR_PENALTY, MOST_INDICATORS, MOST_MULTIPLIED, POWER_PENALTIES, POWER_WIDTH,
    ROUGHNESS, SCREENING_TARGETS,
};
use crate::mixed::regression::{EXPLAINED, ForwardSelection, Scales, curves, squashed};
use crate::mixed::sample::Categories;

/// Each vector is free of `terms`, and its squared length is its weight in a test.
#[derive(Debug)]
pub(super) struct Decomposition {
    /// The numeric terms of the regression.
    pub(super) terms: Vec<Vec<f64>>,
    pub(super) leverage_complements: Vec<f64>,
    /// Those that the columns themselves needed beyond their slopes.
    pub(super) curved: Range<usize>,
    /// The first of the columns that Z does not determine, each over the length of its residual.
    pub(super) targets: Vec<Vec<f64>>,
    /// The residuals of the numeric columns.
    pub(super) residuals: Vec<Vec<f64>>,
    /// The residuals of the ordinal columns' numbers.
    pub(super) ordered: Vec<Vec<f64>>,
    /// Curves in the numeric columns themselves, and products of columns.
    pub(super) curves: Vec<Vec<f64>>,
    /// Powers of the residuals.
    pub(super) powers: Vec<Vec<f64>>,
    pub(super) categories: Categories,
    pub(super) commonest: Vec<u32>,
    /// The residuals of those categories' indicators, which are not scaled.
    pub(super) indicators: Vec<Vec<f64>>,
    seriality: OnceLock<f64>,
}

impl Decomposition {
    pub(super) fn new(
        numeric: &[&Scales],
        ordinal: &[&Scales],
        categories: Categories,
        mut selection: ForwardSelection<'_>,
    ) -> Result<Self, Error> {
        let count = if categories.count > 2 { MOST_INDICATORS } else { categories.count - 1 };
        let commonest = categories.largest(count);
        let mut indicators: Vec<_> = commonest.iter().map(|&c| categories.indicator(c)).collect();
        let values: Vec<&[f64]> = numeric.iter().map(|scales| scales.working()).collect();
        let targets = numeric
            .iter()
            .chain(ordinal)
            .map(|s| s.working().to_vec())
            .chain(indicators.iter().cloned());
        let slopes = selection.regression.terms.len();
        let left = selection.explain(targets.clone().collect())?;
        let curved = slopes..selection.regression.terms.len();
        let scaled = |(target, left): (Vec<f64>, Vec<f64>)| {
            let length = dot(&left, &left).sqrt();
            (length * length > EXPLAINED * dot(&target, &target))
                .then(|| target.iter().map(|value| value / length).collect())
        };
        let targets = targets.zip(left).filter_map(scaled).take(SCREENING_TARGETS).collect();

        let (mut residuals, mut powers, mut own_curves) = (Vec::new(), Vec::new(), Vec::new());
        // A product of features is biased only if both are fitted badly.
        let mut fitted = Vec::new();
        for (scales, values) in numeric.iter().zip(values) {
            let residual = selection.regression.residual(values, &scales.missing_rows());
            if dot(&residual, &residual) > 0.0 {
                let base = squashed(&residual, POWER_WIDTH);
                let mut power = base.clone();
                for penalty in POWER_PENALTIES {
                    power = product(&power, &base);
                    powers.push((power.clone(), penalty));
                }
                residuals.push((residual, LINEAR_PENALTY));
                let curves = curves(&scales.quantiles, &scales.scores, ROUGHNESS);
                fitted.push(product(&base, &base));
                fitted.extend(FITTED_CURVES.map(|curve| curves[curve].0.clone()));
                own_curves.extend(curves);
            }
        }
        for values in products(numeric, &indicators) {
            fitted.push(values.clone());
            own_curves.push((values, LINEAR_PENALTY));
        }
        selection.explain_features(fitted)?;

        let regression = selection.regression;
        let (linear, powers) =
            (regression.residualised_terms(residuals), regression.residualised_terms(powers));
        let count = linear.len();
        let mut residuals = ridge_basis(linear.into_iter().chain(powers).collect());
        regression.remove_from(&mut indicators);
        let ordered = ordinal.iter().map(|s| regression.residual(s.working(), &s.missing_rows()));
        Ok(Self {
            ordered: ridge_basis(
                regression.residualised_terms(ordered.map(|o| (o, LINEAR_PENALTY)).collect()),
            ),
            seriality: OnceLock::new(),
            powers: residuals.split_off(count),
            residuals,
            curves: ridge_basis(regression.residualised_terms(own_curves)),
            leverage_complements: regression.leverage_complements(),
            terms: regression.terms,
            curved,
            targets,
            categories,
            commonest,
            indicators,
        })
    }

    pub(super) fn first(&self) -> Option<&Vec<f64>> {
        self.residuals.iter().chain(&self.ordered).chain(&self.indicators).next()
    }

    /// A normal score for the first residual following its neighbours, but for steps at `starts`.
    pub(super) fn seriality(&self, starts: &[usize]) -> f64 {
        let score =
            || self.first().map_or(0.0, |values| Series::new(values.clone()).seriality(starts));
        if starts.is_empty() { *self.seriality.get_or_init(score) } else { score() }
    }

    /// Each term's greatest squared t statistic for the columns of this side.
    pub(super) fn evidence(&self, terms: &[Vec<f64>]) -> impl Iterator<Item = f64> {
        let rows = self.categories.codes.len() as f64;
        let greatest =
            move |products: Vec<f64>| products.iter().fold(0.0, |most, p| (rows * p * p).max(most));
        overlaps(terms, &self.targets).into_iter().map(greatest)
    }

    pub(super) fn bytes(&self) -> usize {
        let lists = [
            &self.terms,
            &self.residuals,
            &self.ordered,
            &self.curves,
            &self.powers,
            &self.targets,
        ];
        let vectors = lists.map(Vec::len).iter().sum::<usize>() + self.indicators.len() + 2;
        vectors * self.categories.codes.len() * size_of::<f64>()
    }
}

/// The products of two or more columns, which show a link that no column has alone.
///
/// The categories count as one column: the indicator of the commonest.
fn products(numeric: &[&Scales], indicators: &[Vec<f64>]) -> impl Iterator<Item = Vec<f64>> {
    let mut all: Vec<(Vec<f64>, bool)> = Vec::new();
    if (2..=MOST_MULTIPLIED).contains(&(numeric.len() + indicators.len().min(1))) {
        let centred = indicators.first().map(|indicator| {
            let share = dot(indicator, indicator) / indicator.len() as f64;
            indicator.iter().map(|value| value - share).collect()
        });
        for factor in numeric.iter().map(|scales| squashed(&scales.scores, 1.0)).chain(centred) {
            let longer: Vec<_> = all.iter().map(|(f, _)| (product(f, &factor), true)).collect();
            all.extend(longer.into_iter().chain([(factor, false)]));
        }
    }
    all.into_iter().filter_map(|(values, is_product)| is_product.then_some(values))
}
