//! A space of functions of Z, and the projection that removes it from a column.

use super::covariate::Scales;
use crate::math::linalg::{dot, remove_span, subtract, unit_length};
use crate::math::series::sum;
use crate::mixed::categories::Categories;
use crate::mixed::constants::{FILLING_ROUNDS, LEAST_EVIDENCE, LEAST_HARM};

/// A vector that keeps less than this share of its squared length is taken to be explained.
pub(crate) const EXPLAINED: f64 = 1e-10;
/// One that keeps less than this share has lost two digits, and is projected again.
const TWICE_PROJECTED: f64 = 1e-4;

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

    /// What the fit leaves of each vector. One that is wholly explained becomes exactly 0.
    pub(crate) fn left_of_each(&self, mut vectors: Vec<Vec<f64>>) -> Vec<Vec<f64>> {
        let mut squares = Vec::new();
        for vector in &mut vectors {
            squares.push(dot(vector, vector));
            self.centre(vector);
        }
        self.remove_terms_after(0, &mut vectors, squares);
        vectors
    }

    /// The vectors are free of the first `known` terms, and once had these squared lengths.
    pub(crate) fn remove_terms_after(
        &self,
        known: usize,
        vectors: &mut [Vec<f64>],
        squares: Vec<f64>,
    ) {
        remove_span(vectors, &self.terms[known..]);
        for (vector, before) in vectors.iter_mut().zip(squares) {
            if dot(vector, vector) <= EXPLAINED * before {
                vector.fill(0.0);
            }
        }
    }

    /// What the fit leaves of `vector`.
    pub(crate) fn left_of(&self, vector: Vec<f64>) -> Vec<f64> {
        self.left_of_each(vec![vector]).swap_remove(0)
    }

    /// The same at unit length, unless nothing is left.
    pub(crate) fn residualised(&self, vector: Vec<f64>) -> Option<Vec<f64>> {
        unit_length(self.left_of(vector))
    }

    /// Each term [residualised](Self::residualised), with its penalty.
    pub(crate) fn residualised_terms(&self, terms: Vec<(Vec<f64>, f64)>) -> Vec<(Vec<f64>, f64)> {
        let (vectors, penalties): (_, Vec<_>) = terms.into_iter().unzip();
        let each = self.left_of_each(vectors).into_iter().zip(penalties);
        each.filter_map(|(vector, penalty)| Some((unit_length(vector)?, penalty))).collect()
    }

    /// Adds a term, unless the fit explains it already. Says whether it did.
    pub(crate) fn add(&mut self, term: Vec<f64>) -> bool {
        let before = dot(&term, &term);
        self.finished(self.left_of(term), before).map(|unit| self.terms.push(unit)).is_some()
    }

    /// What is left of a centred term at unit length, given its `overlaps` with the terms.
    pub(super) fn orthonormal(&self, mut term: Vec<f64>, overlaps: &[f64]) -> Option<Vec<f64>> {
        let before = dot(&term, &term);
        subtract(&mut term, &self.terms, overlaps, 0);
        self.finished(term, before)
    }

    /// A second pass removes what rounding left, which would grow from one term to the next.
    fn finished(&self, left: Vec<f64>, before: f64) -> Option<Vec<f64>> {
        match dot(&left, &left) {
            square if square <= EXPLAINED * before => None,
            square if square < TWICE_PROJECTED * before => self.residualised(left),
            _ => unit_length(left),
        }
    }

    /// The residual of a column, nearly as if the rows that lack it had no part in the fit.
    pub(crate) fn residual(&self, column: &Scales) -> Vec<f64> {
        let (mut filled, mut values) = (column.working().to_vec(), Vec::new());
        let missing =
            Vec::from_iter((0..filled.len()).filter(|&row| column.quantiles[row].is_nan()));
        for _ in 0..if missing.is_empty() { 1 } else { FILLING_ROUNDS } {
            values = self.left_of(filled.clone());
            missing.iter().for_each(|&row| filled[row] -= values[row]);
        }
        values
    }

    /// For each row, the share of its noise that stays in its residual: 1 less its leverage.
    pub(crate) fn leverage_complements(&self) -> Vec<f64> {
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
            let mean = sum(vector) / vector.len() as f64;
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

    pub(super) fn residual_df(&self) -> usize {
        self.strata.codes.len() - self.size()
    }

    /// A term of this squared t statistic on both sides, if left out, moves a test by one standard
    /// error. The costly searches stop below it.
    pub(super) fn harmful_evidence(&self) -> f64 {
        (self.residual_df() as f64).sqrt()
    }

    /// No term is chosen with a smaller squared t statistic.
    pub(crate) fn least_evidence(&self) -> f64 {
        LEAST_EVIDENCE.max(LEAST_HARM * self.harmful_evidence())
    }

    pub(super) fn is_full(&self) -> bool {
        4 * (self.terms.len() + 1) > self.residual_df()
    }
}
