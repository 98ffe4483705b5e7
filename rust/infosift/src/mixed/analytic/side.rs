//! The features of X or of Y, residualised on Z by a regression of their own.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::quadratic::Residual;
use crate::base::Error;
use crate::math::Series;
use crate::math::linalg::{dot, overlaps, product, ridge_basis};
use crate::mixed::categories::Categories;
use crate::mixed::constants::{
    FITTED_CURVES, LEAST_UNEXPLAINED_ROWS, LINEAR_PENALTY, MOST_INDICATORS, MOST_MULTIPLIED,
    POWER_PENALTIES, POWER_WIDTH, RARE_LEVEL, ROUGHNESS, SCREENING_TARGETS,
};
use crate::mixed::regression::{EXPLAINED, ForwardSelection, Scales, curves, squashed};
use crate::mixed::rows::Blocks;
use crate::mixed::variate::{Variate, joint_categories, scales};

/// The functions of one side whose products are tested. Each is free of Z.
#[derive(Debug, Clone)]
pub(super) struct Features {
    /// The numeric columns, and then the indicators of the commonest categories.
    pub(super) linear: Vec<Residual>,
    /// Curves in the numeric columns themselves, and products of columns.
    pub(super) curves: Vec<Residual>,
    /// Powers of the residuals.
    pub(super) powers: Vec<Residual>,
    /// If some columns are ordinal: the residuals of their numbers, and of the numeric columns.
    pub(super) ordered: Vec<Residual>,
    /// In a series, the change of the first residual, free of the changes of the terms.
    pub(super) changes: Vec<Residual>,
}

impl Features {
    pub(super) fn lists(&mut self) -> impl Iterator<Item = &mut Vec<Residual>> {
        let Self { linear, curves, powers, ordered, changes } = self;
        [linear, curves, powers, ordered, changes].into_iter()
    }

    /// The linear features, with ordinal columns as numbers.
    pub(super) fn in_order(&self) -> &[Residual] {
        if self.ordered.is_empty() { &self.linear } else { &self.ordered }
    }

    pub(super) fn note_autocorrelations(&mut self, blocks: Blocks<'_>) {
        self.lists()
            .flatten()
            .for_each(|f| f.autocorrelations = blocks.autocorrelations(&f.values));
    }

    /// The features in which a memory of earlier rows would show.
    pub(super) fn leading(&self) -> Vec<&[f64]> {
        self.linear.iter().take(4).chain(self.powers.first()).map(|f| &f.values[..]).collect()
    }
}

/// One side, parted into what Z explains and what it leaves.
#[derive(Debug)]
pub(super) struct Decomposition {
    /// The numeric terms of the regression.
    pub(super) terms: Vec<Vec<f64>>,
    pub(super) leverage_complements: Vec<f64>,
    /// Those that the columns themselves needed beyond their slopes.
    pub(super) curved: Range<usize>,
    /// The first of the columns that Z does not determine, each over the length of its residual.
    pub(super) targets: Vec<Vec<f64>>,
    pub(super) features: Arc<Features>,
    /// Whether Z leaves anything of a numeric column.
    pub(super) has_numbers: bool,
    /// The residual of the first numeric column, or else ordinal column, or else category.
    pub(super) first: Option<Vec<f64>>,
    pub(super) categories: Categories,
    pub(super) bytes: usize,
    seriality: OnceLock<f64>,
}

impl Decomposition {
    pub(super) fn new(
        set: &[Arc<Variate>],
        mut selection: ForwardSelection<'_>,
    ) -> Result<Self, Error> {
        let (numeric, rows) = (scales(set), set[0].variable().rows());
        let ordinal = set.iter().filter_map(|column| column.ordinal.as_ref()?.numbers.scales());
        let categories = joint_categories(set, rows);
        let count = if categories.count > 2 { MOST_INDICATORS } else { categories.count - 1 };
        let commonest = categories.largest(count);
        let indicators: Vec<_> = commonest.iter().map(|&c| categories.indicator(c)).collect();
        let numbers = numeric.iter().copied().chain(ordinal.clone());
        let targets = numbers.map(|s| s.working().to_vec()).chain(indicators.iter().cloned());
        let slopes = selection.regression.terms.len();
        let left = selection.explain(targets.clone().collect())?;
        let curved = slopes..selection.regression.terms.len();
        let scaled = |(target, left): (Vec<f64>, Vec<f64>)| {
            let length = dot(&left, &left).sqrt();
            (length * length > EXPLAINED * dot(&target, &target))
                .then(|| target.iter().map(|value| value / length).collect())
        };
        let targets: Vec<_> =
            targets.zip(left).filter_map(scaled).take(SCREENING_TARGETS).collect();

        let (mut residuals, mut powers, mut own_curves) = (Vec::new(), Vec::new(), Vec::new());
        // A product of features is biased only if both are fitted badly.
        let mut fitted = Vec::new();
        for scales in &numeric {
            let residual = selection.regression.residual(scales);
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
        for values in products(&numeric, &indicators) {
            fitted.push(values.clone());
            own_curves.push((values, LINEAR_PENALTY));
        }
        selection.explain_features(fitted)?;

        let regression = selection.regression;
        let whitened = |terms| Vec::from_iter(ridge_basis(terms).into_iter().map(Residual::new));
        let ordered = ordinal.map(|scales| (regression.residual(scales), LINEAR_PENALTY)).collect();
        let [residuals, powers, ordered, curves] =
            [residuals, powers, ordered, own_curves].map(|all| regression.residualised_terms(all));
        let count = residuals.len();
        let mut linear = whitened(residuals.into_iter().chain(powers).collect());
        let (powers, curves) = (linear.split_off(count), whitened(curves));
        let mut ordered = whitened(ordered);
        if !ordered.is_empty() {
            ordered.extend_from_slice(&linear);
        }
        let indicators = regression.left_of_each(indicators);
        let first =
            linear.iter().chain(&ordered).map(|f| &f.values).chain(&indicators).next().cloned();
        let least = if regression.terms.is_empty() { 0.0 } else { LEAST_UNEXPLAINED_ROWS };
        let indicators =
            indicators.into_iter().zip(commonest).map(|(left, c)| indicator(left, &categories, c));
        linear.extend(indicators.filter(|feature| feature.square > least));

        let mut features = Features { linear, curves, powers, ordered, changes: Vec::new() };
        let of_features = features.lists().flatten().map(|f| 1 + f.variances.iter().count());
        let vectors = of_features.sum::<usize>() + regression.terms.len() + targets.len() + 3;
        Ok(Self {
            leverage_complements: regression.leverage_complements(),
            terms: regression.terms,
            curved,
            targets,
            features: Arc::new(features),
            has_numbers: count > 0,
            first,
            categories,
            bytes: vectors * rows * size_of::<f64>(),
            seriality: OnceLock::new(),
        })
    }

    /// A normal score for the first residual following its neighbours, but for steps at `starts`.
    pub(super) fn seriality(&self, starts: &[usize]) -> f64 {
        let score = || self.first.clone().map_or(0.0, |left| Series::new(left).seriality(starts));
        if starts.is_empty() { *self.seriality.get_or_init(score) } else { score() }
    }

    /// Each term's greatest squared t statistic for the columns of this side.
    pub(super) fn evidence(&self, terms: &[Vec<f64>]) -> impl Iterator<Item = f64> {
        let rows = self.categories.codes.len() as f64;
        let greatest =
            move |products: Vec<f64>| products.iter().fold(0.0, |most, p| (rows * p * p).max(most));
        overlaps(terms, &self.targets).into_iter().map(greatest)
    }
}

/// The feature of one category, from what the fit has `left` of its indicator.
fn indicator(left: Vec<f64>, categories: &Categories, category: u32) -> Residual {
    let mut shares = Vec::from_iter(left.iter().zip(&categories.codes).map(|(left, &code)| {
        let chance = (f64::from(code == category) - left).clamp(0.0, 1.0);
        chance * (1.0 - chance)
    }));
    let scale = (shares.iter().sum::<f64>() + f64::MIN_POSITIVE).recip();
    shares.iter_mut().for_each(|share| *share *= scale);
    let plain = Residual::new(left);
    Residual {
        weight: plain.square / (plain.square + RARE_LEVEL),
        variances: Some(shares),
        ..plain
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
