//! What the default test adds to the paper's: residuals on Z, and correlations pooled over strata.

use crate::base::{Control, Error, Stream};
use crate::coding::gather;
use crate::math::linalg::{dot, ridge_basis};
use crate::mixed::regression::{
    ForwardSelection, Predictor, Regression, Scales, cosines, curves, is_misfit, normal_scores,
    quantiles,
};
use crate::mixed::rows::Dependence;
use crate::mixed::sample::{Axis, Order, Sample, VariableSet};

/// Only the commonest categories have a feature. The estimator still sees all of them.
const MOST_INDICATORS: usize = 16;
/// The penalty on rough [`curves`].
const ROUGHNESS: f64 = 0.002;
/// The penalty on an indicator, in rows: a level this rare has half the weight of a common one.
const RARE_LEVEL: f64 = 10.0;
/// An indicator is left out if a fit with numeric terms leaves fewer rows' worth of it than this.
const LEAST_UNEXPLAINED_ROWS: f64 = 2.0;

/// Q = √Σ (f·g)², over features f of X and g of Y that are free of Z.
///
/// It sums evidence over strata that are each too small for a neighbour search.
#[derive(Debug)]
pub(crate) struct Pooled {
    x: Features,
    y: Features,
    /// Residuals lie in a space of fewer dimensions than there are rows, where their products
    /// vary more than those of permuted residuals do. This factor makes up for it.
    stretch: f64,
    /// Whether Z still predicts both sides.
    pub(crate) misfit: bool,
}

#[derive(Debug)]
struct Features {
    /// Each residual's normal scores, of unit length, and the [`contrasts`] of the categories.
    linear: Vec<Vec<f64>>,
    /// Two cosines over each residual's rank, of unit length.
    cosine: Vec<Vec<f64>>,
    /// Polynomials in each column's own rank and normal score, as a [`ridge_basis`].
    ///
    /// If Y follows a curve in X, and X moves with Z, then Y follows no one curve in X's residual.
    /// The regression was not fitted to these, so they meet only the other's linear terms.
    polynomial: Vec<Vec<f64>>,
    /// If some columns are ordinal: their values, and the normal scores of the numeric residuals.
    ordered: Vec<Vec<f64>>,
}

impl Pooled {
    /// Q of the linear terms, of the linear and cosine terms, and of each side's polynomials with
    /// the other's linear terms. A non-linear link seldom runs both ways, so a sum would dilute it.
    /// Last comes Q of the ordered terms.
    pub(crate) fn observed(&self, rows: usize) -> [f64; 5] {
        self.correlations(&(0..rows as u32).collect::<Vec<_>>())
    }

    pub(crate) fn surrogate(&self, permutation: &[u32]) -> [f64; 5] {
        self.correlations(permutation).map(|q| q * self.stretch)
    }

    fn correlations(&self, permutation: &[u32]) -> [f64; 5] {
        let Self { x, y, .. } = self;
        let squares =
            |f: &[f64], all: &[Vec<f64>]| -> f64 { all.iter().map(|g| dot(f, g).powi(2)).sum() };
        let [mut linear, mut cosine, mut x_polynomial, mut y_polynomial] = [0.0; 4];
        let mut moved = vec![0.0; permutation.len()];
        for (number, f) in x.linear.iter().chain(&x.cosine).enumerate() {
            moved
                .iter_mut()
                .zip(permutation)
                .for_each(|(slot, &source)| *slot = f[source as usize]);
            cosine += squares(&moved, &y.cosine);
            if number < x.linear.len() {
                linear += squares(&moved, &y.linear);
                y_polynomial += squares(&moved, &y.polynomial);
            } else {
                cosine += squares(&moved, &y.linear);
            }
        }
        // One linear term of Y is moved back, which saves moving each polynomial of X.
        for g in y.linear.iter().filter(|_| !x.polynomial.is_empty()) {
            moved.fill(0.0);
            g.iter().zip(permutation).for_each(|(value, &source)| moved[source as usize] += value);
            x_polynomial += squares(&moved, &x.polynomial);
        }
        // A constant part would put a floor under the statistic, so an absent one repeats another.
        let [x_polynomial, y_polynomial] = match (x.polynomial.is_empty(), y.polynomial.is_empty())
        {
            (false, false) => [x_polynomial, y_polynomial],
            (true, true) => [linear; 2],
            _ => [x_polynomial + y_polynomial; 2],
        };
        let mut ordered = x_polynomial;
        if !(x.ordered.is_empty() && y.ordered.is_empty()) {
            let [fs, gs] =
                [x, y].map(|s| if s.ordered.is_empty() { &s.linear } else { &s.ordered });
            ordered = fs.iter().map(|f| squares(&gather(f, permutation), gs)).sum();
        }
        [linear, linear + cosine, x_polynomial, y_polynomial, ordered].map(f64::sqrt)
    }
}

/// Replaces the numeric columns of X and Y by their residuals on Z.
pub(crate) fn refine(
    sample: &mut Sample<Axis>,
    ordinal: [Vec<&Scales>; 2],
    seed: u64,
    control: &Control,
) -> Result<Pooled, Error> {
    let Sample { x, y, z } = sample;
    let mut targets: Vec<Vec<f64>> =
        x.axes.iter().chain(&y.axes).map(|axis| normal_scores(&quantiles(axis))).collect();
    targets.extend(ordinal.iter().flatten().map(|scales| scales.scores.clone()));
    targets.extend(indicators(x).chain(indicators(y)));
    let scales: Vec<_> = z.axes.iter().map(|axis| Scales::new(&axis.values)).collect();
    let predictors: Vec<_> = scales.iter().map(Predictor::on_ranks).collect();
    let mut selection = ForwardSelection::new(
        &z.categories,
        predictors.iter().collect(),
        &Dependence::None,
        control,
    )
    .thorough();
    selection.explain(targets)?;
    let regression = selection.regression;

    // Local permutations keep the strata's means, so only the other terms count.
    let free = |fitted: usize| (z.rows() - fitted).max(1) as f64;
    let stretch = (free(z.categories.count) / free(regression.size())).sqrt();
    let [x, y] = [(x, &ordinal[0]), (y, &ordinal[1])].map(|(set, ordinal)| {
        let polynomial = set.axes.iter().flat_map(|axis| polynomial(axis, &regression)).collect();
        if regression.size() > 1 {
            set.axes = set.axes.iter().filter_map(|a| residual(a, &regression, seed)).collect();
        }
        let unit = |vector| regression.residualised(vector);
        let scores = set.axes.iter().map(|axis| normal_scores(&quantiles(axis)));
        let categories = contrasts(set, &regression);
        // cos 2πu and cos 3πu
        let cosine = set.axes.iter().flat_map(|axis| cosines(&quantiles(axis), 3).split_off(1));
        let scores = Vec::from_iter(scores.filter_map(unit));
        let orders = ordinal.iter().map(|o| regression.residual(&o.scores, &o.missing_rows()));
        let mut ordered =
            Vec::from_iter(orders.filter_map(unit).filter(|_| !categories.is_empty()));
        if !ordered.is_empty() {
            ordered.extend_from_slice(&scores);
        }
        Features {
            ordered,
            linear: scores.into_iter().chain(categories).collect(),
            cosine: cosine.filter_map(unit).collect(),
            polynomial,
        }
    });
    let quantiles: Vec<&[f64]> = scales.iter().map(|scales| &scales.quantiles[..]).collect();
    let misfit = (x.linear.first().zip(y.linear.first()))
        .is_some_and(|(x, y)| is_misfit(x, y, &z.categories, &quantiles));
    Ok(Pooled { x, y, stretch, misfit })
}

fn indicators(set: &VariableSet<Axis>) -> impl Iterator<Item = Vec<f64>> {
    let most = match set.categories.count {
        count @ (1 | 2) => count - 1,
        _ => MOST_INDICATORS,
    };
    set.categories.largest(most).into_iter().map(|category| set.categories.indicator(category))
}

/// The indicators, residualised on Z and decorrelated.
///
/// What is left of a level that Z nearly determines is mostly the ripple of the fit. X and Y share
/// that ripple and a permutation breaks it, so at full weight it would look like a dependence.
fn contrasts(set: &VariableSet<Axis>, regression: &Regression<'_>) -> Vec<Vec<f64>> {
    let least = if regression.has_numeric_terms() { LEAST_UNEXPLAINED_ROWS } else { 0.0 };
    let terms = indicators(set).filter_map(|category| {
        let category = regression.left_of(category);
        (dot(&category, &category) > least).then_some((category, RARE_LEVEL))
    });
    ridge_basis(terms.collect())
}

/// The axis of residuals, or `None` if Z explains the column wholly.
fn residual(axis: &Axis, regression: &Regression<'_>, seed: u64) -> Option<Axis> {
    let missing: Vec<usize> = (0..axis.values.len()).filter(|&r| axis.values[r].is_nan()).collect();
    let mut values = regression.residual(&normal_scores(&quantiles(axis)), &missing);
    if values.iter().all(|&value| value == 0.0) {
        return None;
    }
    missing.iter().for_each(|&row| values[row] = f64::NAN);
    let ranks = Order::new(&values).ranks(&mut Stream::ResidualTies(axis.number).open(seed));
    Some(Axis { values, ranks, number: axis.number })
}

fn polynomial(axis: &Axis, regression: &Regression<'_>) -> Vec<Vec<f64>> {
    let quantiles = quantiles(axis);
    ridge_basis(regression.residualised_terms(curves(
        &quantiles,
        &normal_scores(&quantiles),
        ROUGHNESS,
    )))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use rand::Rng;

    use super::*;
    use crate::mixed::sample::Sides;
    use crate::mixed::tests::{untied_sets, variables};

    proptest! {
        #![proptest_config(crate::base::seeded::config(40))]

        #[test]
        fn pooled_correlations_equal_their_definition(sets in untied_sets(120), seed: u64) {
            let [x, y, z] = sets.each_ref().map(variables);
            let (mut sample, _) = Sample::new([&x, &y, &z], Sides::AsGiven, seed);
            let pooled = refine(&mut sample, Default::default(), seed, &Control::default())?;
            let (rows, mut rng) = (sample.rows(), Stream::Surrogate(0).open(seed));
            let permutation: Vec<u32> = (0..rows).map(|_| rng.random_range(0..rows as u32)).collect();

            let squares = |fs: &[Vec<f64>], gs: &[Vec<f64>]| -> f64 {
                let product = |f: &[f64], g: &[f64]| -> f64 {
                    (0..rows).map(|row| f[permutation[row] as usize] * g[row]).sum()
                };
                fs.iter().flat_map(|f| gs.iter().map(move |g| product(f, g).powi(2))).sum()
            };
            let Pooled { x, y, .. } = &pooled;
            let both = |side: &Features| [&side.linear[..], &side.cosine].concat();
            let linear = squares(&x.linear, &y.linear);
            let if_any = |one: &Features, q| (!one.polynomial.is_empty()).then_some(q);
            let x_polynomial = if_any(x, squares(&x.polynomial, &y.linear));
            let y_polynomial = if_any(y, squares(&x.linear, &y.polynomial));
            let expected = [
                linear,
                squares(&both(x), &both(y)),
                x_polynomial.or(y_polynomial).unwrap_or(linear),
                y_polynomial.or(x_polynomial).unwrap_or(linear),
            ];
            for (found, expected) in pooled.correlations(&permutation).into_iter().zip(expected) {
                prop_assert!((found * found - expected).abs() < 1e-10);
            }

            let strata = &sample.z.categories;
            for stratum in (0..strata.count as u32).map(|category| strata.indicator(category)) {
                for feature in both(x).iter().chain(&x.polynomial) {
                    prop_assert!(dot(feature, &stratum).abs() < 1e-6);
                }
            }
        }
    }
}
