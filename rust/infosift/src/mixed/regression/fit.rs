//! A space of functions of Z, and the projection that removes it from a column.

use super::algebra::{dot, remove_component, ridge_basis, unit_length};
use crate::mixed::sample::Categories;

/// A vector that keeps less than this share of its squared length is taken to be explained.
const EXPLAINED: f64 = 1e-10;
/// Rounds of refitting with missing values filled by their fit.
const FILLING_ROUNDS: usize = 12;

/// An intercept for each stratum, and some terms in the numeric columns.
pub(crate) struct Regression<'a> {
    strata: &'a Categories,
    sizes: Vec<usize>,
    /// Orthonormal, and centred in each stratum.
    pub(crate) terms: Vec<Vec<f64>>,
}

impl<'a> Regression<'a> {
    pub(crate) fn new(strata: &'a Categories) -> Self {
        Self { strata, sizes: strata.sizes(), terms: Vec::new() }
    }

    /// The number of fitted coefficients.
    pub(crate) fn size(&self) -> usize {
        self.strata.count + self.terms.len()
    }

    pub(crate) fn has_numeric_terms(&self) -> bool {
        !self.terms.is_empty()
    }

    /// Subtracts the fit. A vector that is wholly explained becomes exactly 0.
    pub(crate) fn remove_from(&self, vector: &mut [f64]) {
        let before = dot(vector, vector);
        self.centre(vector);
        self.remove_terms_after(0, vector, before);
    }

    /// The same for a vector that is free of the intercepts and of the first `known` terms.
    pub(crate) fn remove_rest_from(&self, known: usize, vector: &mut [f64]) {
        self.remove_terms_after(known, vector, dot(vector, vector));
    }

    fn remove_terms_after(&self, known: usize, vector: &mut [f64], before: f64) {
        self.terms[known..].iter().for_each(|unit| remove_component(vector, unit));
        if dot(vector, vector) <= EXPLAINED * before {
            vector.fill(0.0);
        }
    }

    /// What the fit leaves of `vector`, at unit length, unless it leaves nothing.
    pub(crate) fn freed(&self, mut vector: Vec<f64>) -> Option<Vec<f64>> {
        self.remove_from(&mut vector);
        unit_length(vector)
    }

    /// The [`ridge_basis`] of what the fit leaves of these terms.
    pub(crate) fn freed_ridge(&self, terms: Vec<(Vec<f64>, f64)>) -> Vec<Vec<f64>> {
        let freed = terms.into_iter().filter_map(|(f, penalty)| Some((self.freed(f)?, penalty)));
        ridge_basis(freed.collect())
    }

    /// The residual of a column, nearly as if the `missing` rows had no part in the fit.
    pub(crate) fn residual(&self, column: &[f64], missing: &[usize]) -> Vec<f64> {
        let (mut filled, mut values) = (column.to_vec(), Vec::new());
        for _ in 0..if missing.is_empty() { 1 } else { FILLING_ROUNDS } {
            values.clone_from(&filled);
            self.remove_from(&mut values);
            missing.iter().for_each(|&row| filled[row] -= values[row]);
        }
        values
    }

    /// For each row, the share of its noise that stays in its residual: 1 less its leverage.
    pub(crate) fn spare_shares(&self) -> Vec<f64> {
        let by_stratum: Vec<f64> = self.sizes.iter().map(|&size| 1.0 - 1.0 / size as f64).collect();
        let mut shares: Vec<f64> =
            self.strata.codes.iter().map(|&stratum| by_stratum[stratum as usize]).collect();
        for unit in &self.terms {
            shares.iter_mut().zip(unit).for_each(|(share, value)| *share -= value * value);
        }
        shares
    }

    pub(super) fn centre(&self, vector: &mut [f64]) {
        if self.strata.count == 1 {
            let (chunks, rest) = vector.as_chunks::<8>();
            let sums = chunks.iter().fold([0.0; 8], |a, b| std::array::from_fn(|i| a[i] + b[i]));
            let mean = sums.iter().chain(rest).sum::<f64>() / vector.len() as f64;
            return vector.iter_mut().for_each(|value| *value -= mean);
        }
        let mut means = vec![0.0; self.strata.count];
        for (value, &stratum) in vector.iter().zip(&self.strata.codes) {
            means[stratum as usize] += value;
        }
        means.iter_mut().zip(&self.sizes).for_each(|(sum, &size)| *sum /= size as f64);
        for (value, &stratum) in vector.iter_mut().zip(&self.strata.codes) {
            *value -= means[stratum as usize];
        }
    }

    pub(super) fn spare_rows(&self) -> usize {
        self.strata.codes.len() - self.size()
    }

    pub(super) fn is_full(&self) -> bool {
        4 * (self.terms.len() + 1) > self.spare_rows()
    }
}
