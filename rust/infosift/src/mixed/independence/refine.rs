//! What the default test adds to the paper's: residuals on Z, and correlations pooled over strata.

use crate::base::{Control, Error, Stream};
use crate::mixed::regression::{
    Regression, cosines, dot, legendre, normal_scores, quantiles, remove_component,
};
use crate::mixed::sample::{Axis, Order, Sample, VariableSet};

/// Only the commonest categories have a feature. The estimator still sees all of them.
const MOST_INDICATORS: usize = 16;
/// The degree of the polynomials in a column's own ranks.
const DEGREE: usize = 8;
/// The polynomial of degree j has j⁴ times this penalty, so that smooth links are found soonest.
const ROUGHNESS: f64 = 0.002;
/// The penalty on a column's normal scores and their square, which follow a curve into the tails.
const TAIL_PENALTY: f64 = 0.03;
/// The penalty on an indicator, in rows: a level this rare has half the weight of a common one.
const RARE_LEVEL: f64 = 10.0;
/// An indicator is left out if a fit with numeric terms leaves fewer rows' worth of it than this.
const LEAST_UNEXPLAINED_ROWS: f64 = 2.0;
/// Rounds of refitting with missing values filled by their fit.
const FILLING_ROUNDS: usize = 12;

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
}

impl Pooled {
    /// Q of the linear terms, of the linear and cosine terms, and of each side's polynomials with
    /// the other's linear terms. A non-linear link seldom runs both ways, so a sum would dilute it.
    pub(crate) fn observed(&self, rows: usize) -> [f64; 4] {
        self.correlations(&(0..rows as u32).collect::<Vec<_>>())
    }

    pub(crate) fn surrogate(&self, permutation: &[u32]) -> [f64; 4] {
        self.correlations(permutation).map(|q| q * self.stretch)
    }

    fn correlations(&self, permutation: &[u32]) -> [f64; 4] {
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
        [linear, linear + cosine, x_polynomial, y_polynomial].map(f64::sqrt)
    }
}

/// Replaces the numeric columns of X and Y by their residuals on Z.
pub(crate) fn refine(
    sample: &mut Sample<Axis>,
    seed: u64,
    control: &Control,
) -> Result<Pooled, Error> {
    let Sample { x, y, z } = sample;
    let mut targets: Vec<Vec<f64>> =
        x.axes.iter().chain(&y.axes).map(|axis| normal_scores(&quantiles(axis))).collect();
    let indexed = targets.len();
    targets.extend(indicators(x).chain(indicators(y)));
    let regression = Regression::fit(z, targets, indexed, control)?;

    // Local permutations keep the strata's means, so only the other terms count.
    let free = |fitted: usize| (z.rows() - fitted).max(1) as f64;
    let stretch = (free(z.categories.count) / free(regression.size())).sqrt();
    let [x, y] = [x, y].map(|set| {
        let polynomial = set.axes.iter().flat_map(|axis| polynomial(axis, &regression)).collect();
        if regression.size() > 1 {
            set.axes = set.axes.iter().filter_map(|a| residual(a, &regression, seed)).collect();
        }
        let unit = |vector| freed(vector, &regression);
        let scores = set.axes.iter().map(|axis| normal_scores(&quantiles(axis)));
        let categories = contrasts(set, &regression);
        // cos 2πu and cos 3πu
        let cosine = set.axes.iter().flat_map(|axis| cosines(&quantiles(axis), 3).split_off(1));
        Features {
            linear: scores.filter_map(unit).chain(categories).collect(),
            cosine: cosine.filter_map(unit).collect(),
            polynomial,
        }
    });
    Ok(Pooled { x, y, stretch })
}

fn indicators(set: &VariableSet<Axis>) -> impl Iterator<Item = Vec<f64>> {
    let most = match set.categories.count {
        count @ (1 | 2) => count - 1,
        _ => MOST_INDICATORS,
    };
    set.categories.largest(most).into_iter().map(|category| set.categories.indicator(category))
}

/// The indicators, freed of Z and decorrelated.
///
/// What is left of a level that Z nearly determines is mostly the ripple of the fit. X and Y share
/// that ripple and a permutation breaks it, so at full weight it would look like a dependence.
fn contrasts(set: &VariableSet<Axis>, regression: &Regression<'_>) -> Vec<Vec<f64>> {
    let least = if regression.has_numeric_terms() { LEAST_UNEXPLAINED_ROWS } else { 0.0 };
    let terms = indicators(set).filter_map(|mut category| {
        regression.remove_from(&mut category);
        (dot(&category, &category) > least).then_some((category, RARE_LEVEL))
    });
    ridge_basis(terms.collect())
}

/// The axis of residuals, or `None` if Z explains the column wholly.
fn residual(axis: &Axis, regression: &Regression<'_>, seed: u64) -> Option<Axis> {
    let missing: Vec<usize> = (0..axis.values.len()).filter(|&r| axis.values[r].is_nan()).collect();
    let (mut filled, mut values) = (normal_scores(&quantiles(axis)), Vec::new());
    for _ in 0..if missing.is_empty() { 1 } else { FILLING_ROUNDS } {
        values.clone_from(&filled);
        regression.remove_from(&mut values);
        missing.iter().for_each(|&row| filled[row] -= values[row]);
    }
    if values.iter().all(|&value| value == 0.0) {
        return None;
    }
    missing.iter().for_each(|&row| values[row] = f64::NAN);
    let ranks = Order::new(&values).ranks(&mut Stream::ResidualTies(axis.number).open(seed));
    Some(Axis { values, ranks, number: axis.number })
}

/// What the regression leaves of `vector`, at unit length, unless it leaves nothing.
fn freed(mut vector: Vec<f64>, regression: &Regression<'_>) -> Option<Vec<f64>> {
    regression.remove_from(&mut vector);
    unit_length(vector)
}

fn unit_length(mut vector: Vec<f64>) -> Option<Vec<f64>> {
    let factor = dot(&vector, &vector).sqrt().recip();
    vector.iter_mut().for_each(|value| *value *= factor);
    factor.is_finite().then_some(vector)
}

fn polynomial(axis: &Axis, regression: &Regression<'_>) -> Vec<Vec<f64>> {
    let quantiles = quantiles(axis);
    let scores = normal_scores(&quantiles);
    let squares = scores.iter().map(|score| score * score).collect();
    let tails = [(scores, TAIL_PENALTY), (squares, TAIL_PENALTY)];
    let penalties = (1..).map(|degree| ROUGHNESS * f64::from(degree).powi(4));
    let terms = legendre(&quantiles, DEGREE).into_iter().zip(penalties).chain(tails);
    ridge_basis(terms.filter_map(|(f, penalty)| Some((freed(f, regression)?, penalty))).collect())
}

/// Vectors f for which Σ (f·g)² is the sum of squares of g that a ridge regression explains.
///
/// Each term comes with its penalty. Terms that are freed of Z can be nearly collinear, and
/// their plain correlations would count one direction many times and the others hardly at all.
fn ridge_basis(terms: Vec<(Vec<f64>, f64)>) -> Vec<Vec<f64>> {
    let (count, mut basis) = (terms.len(), Vec::<Vec<f64>>::new());
    for (number, (mut term, penalty)) in terms.into_iter().enumerate() {
        // A penalty is one more row, in which only its own term is not 0.
        term.reserve_exact(count);
        term.extend((0..count).map(|row| if row == number { penalty.sqrt() } else { 0.0 }));
        basis.iter().for_each(|unit| remove_component(&mut term, unit));
        basis.extend(unit_length(term));
    }
    basis.iter_mut().for_each(|vector| vector.truncate(vector.len() - count));
    basis
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use rand::Rng;

    use super::*;
    use crate::mixed::sample::Sides;
    use crate::mixed::tests::{untied_sets, variables};

    #[test]
    fn a_ridge_basis_explains_what_the_normal_equations_do() {
        let (a, b, g) = ([1.0, 2.0, -1.0], [1.0, 1.5, -0.5], [0.3, -1.0, 2.0]);
        let (aa, bb, ab) = (dot(&a, &a) + 0.1, dot(&b, &b) + 0.7, dot(&a, &b));
        let (ag, bg) = (dot(&a, &g), dot(&b, &g));
        let expected = (bb * ag * ag - 2.0 * ab * ag * bg + aa * bg * bg) / (aa * bb - ab * ab);
        let basis = ridge_basis(vec![(a.to_vec(), 0.1), (b.to_vec(), 0.7)]);
        let found: f64 = basis.iter().map(|f| dot(f, &g).powi(2)).sum();
        assert!((found - expected).abs() < 1e-12);
    }

    proptest! {
        #![proptest_config(crate::base::seeded::config(40))]

        #[test]
        fn pooled_correlations_equal_their_definition(sets in untied_sets(120), seed: u64) {
            let [x, y, z] = sets.each_ref().map(variables);
            let mut sample = Sample::new([&x, &y, &z], Sides::AsGiven, seed)?;
            let pooled = refine(&mut sample, seed, &Control::default())?;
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
