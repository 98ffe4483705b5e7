//! The functions of Z from which the regression chooses its terms.

use std::borrow::Cow;
use std::ops::Range;

use super::cosines::Cosines;
use super::covariate::Covariate;
use super::shapes::hermite;
use crate::base::{Control, Error};
use crate::math::linalg::{CHUNK_ROWS, dot_in_lanes, double, single};
use crate::mixed::categories::Categories;
use crate::mixed::constants::{
    CURVED_STRATA, FADING, MOST_FADED_DEGREE, MOST_FADED_TERMS, MOST_FULLY_PAIRED,
    MOST_PLAIN_DEGREE, MOST_PLAIN_TERMS, PAIRED_SHAPES,
};
use crate::simd::vectorised;

/// Each term is a product of factors. Products are not stored, so memory is linear in the columns.
#[derive(Default)]
pub(super) struct Basis<'a> {
    /// Their terms come first.
    cosines: Vec<&'a Cosines>,
    factors: Vec<Cow<'a, [f32]>>,
    terms: Vec<Vec<usize>>,
    /// The squared lengths of the terms that have been screened.
    squares: Vec<f64>,
}

impl<'a> Basis<'a> {
    pub(super) fn new(covariates: &[&'a Covariate], strata: &Categories) -> Self {
        let cosines = covariates.iter().flat_map(|covariate| &covariate.cosines).collect();
        let mut basis = Self { cosines, ..Self::default() };
        let shapes = |covariate: &&'a Covariate| {
            basis.offer(covariate.shapes.iter().map(|shape| Cow::Borrowed(&shape[..])))
        };
        let paired = if covariates.len() <= MOST_FULLY_PAIRED { PAIRED_SHAPES } else { 1 };
        let firsts: Vec<_> =
            covariates.iter().map(shapes).map(|all| all.start..all.start + paired).collect();
        if paired > 1 {
            basis.add_pairs(&firsts);
        }
        if strata.count > 1 {
            let largest = strata.largest(CURVED_STRATA).into_iter();
            for indicator in basis.store(largest.map(|s| single(&strata.indicator(s)).into())) {
                let shapes = firsts.iter().cloned().flatten();
                basis.terms.extend(shapes.map(|shape| vec![shape, indicator]));
            }
        }
        basis.add_polynomials(covariates, MOST_PLAIN_DEGREE, MOST_PLAIN_TERMS, 0.0);
        if covariates.len() > 1 {
            basis.add_polynomials(covariates, MOST_FADED_DEGREE, MOST_FADED_TERMS, FADING);
        }
        basis
    }

    pub(super) fn len(&self) -> usize {
        self.cosines.iter().map(|family| family.degrees.len()).sum::<usize>() + self.terms.len()
    }

    pub(super) fn term(&self, term: usize) -> Vec<f64> {
        let mut cosines = self.cosines.iter().flat_map(|c| c.degrees.iter().map(move |d| (c, d.0)));
        if let Some((family, degree)) = cosines.nth(term) {
            return double(&family.term(degree));
        }
        let factors = &self.terms[term + self.terms.len() - self.len()];
        let mut values = double(&self.factors[factors[0]]);
        for &factor in &factors[1..] {
            values.iter_mut().zip(&*self.factors[factor]).for_each(|(v, &by)| *v *= f64::from(by));
        }
        values
    }

    /// Offers each of these as a term, and returns their numbers as factors.
    pub(super) fn offer(&mut self, terms: impl Iterator<Item = Cow<'a, [f32]>>) -> Range<usize> {
        let added = self.store(terms);
        self.terms.extend(added.clone().map(|factor| vec![factor]));
        added
    }

    /// For each term, its squared length and then its dot product with each of `vectors`. A term
    /// that was screened before gets products of 0 unless `is_due`, by its number and its factors.
    pub(super) fn products(
        &mut self,
        vectors: &[Vec<f32>],
        is_due: impl Fn(usize, usize) -> bool,
        control: &Control,
    ) -> Result<Vec<f64>, Error> {
        let (rows, width) = (vectors[0].len(), vectors.len() + 1);
        let (mut sums, mut buffer) = (vec![0.0; self.terms.len() * width], [0.0; CHUNK_ROWS]);
        let (known, first) = (self.squares.len(), self.len() - self.terms.len());
        for start in (0..rows).step_by(CHUNK_ROWS) {
            control.check()?;
            let chunk = start..rows.min(start + CHUNK_ROWS);
            vectorised(
                #[inline(always)]
                || {
                    let each = self.terms.iter().zip(sums.chunks_mut(width));
                    for (number, (factors, sums)) in each.enumerate() {
                        if number < known && !is_due(first + number, factors.len()) {
                            continue;
                        }
                        let factor = |at: usize| &self.factors[factors[at]][chunk.clone()];
                        let (mut term, product) = (factor(0), &mut buffer[..chunk.len()]);
                        if factors.len() > 1 {
                            let second = factor(1);
                            for row in 0..product.len().min(term.len()).min(second.len()) {
                                product[row] = term[row] * second[row];
                            }
                            for further in (2..factors.len()).map(factor) {
                                product
                                    .iter_mut()
                                    .zip(further)
                                    .for_each(|(value, by)| *value *= by);
                            }
                            term = product;
                        }
                        if number >= known {
                            sums[0] += f64::from(dot_in_lanes(term, term));
                        }
                        for (sum, vector) in sums[1..].iter_mut().zip(vectors) {
                            *sum += f64::from(dot_in_lanes(term, &vector[chunk.clone()]));
                        }
                    }
                },
            );
        }
        self.squares.extend(sums.iter().step_by(width).skip(known));
        sums.iter_mut().step_by(width).zip(&self.squares).for_each(|(sum, square)| *sum = *square);
        let mut all = Vec::new();
        for family in &self.cosines {
            let mut products = Vec::from_iter(vectors.iter().map(|vector| family.products(vector)));
            for &(_, square) in &family.degrees {
                all.push(square);
                all.extend(products.iter_mut().filter_map(Iterator::next));
            }
        }
        Ok([all, sums].concat())
    }

    /// Offers each column's first shapes times those of another.
    fn add_pairs(&mut self, firsts: &[Range<usize>]) {
        for (a, b) in (0..firsts.len()).flat_map(|a| (0..a).map(move |b| (a, b))) {
            for shape in firsts[a].clone() {
                self.terms.extend(firsts[b].clone().map(|other| vec![shape, other]));
            }
        }
    }

    /// Offers the products of Hermite's polynomials up to a total degree, times exp(−a|s|²).
    /// The degree is lowered until they number at `most` so many.
    ///
    /// They span the same space however the columns are rotated, so a ridge is followed as well in
    /// one direction as another. With a > 0 they are the eigenfunctions of a Gaussian kernel.
    fn add_polynomials(
        &mut self,
        covariates: &[&Covariate],
        degree: usize,
        most: usize,
        fading: f64,
    ) {
        let count =
            |degree: usize| (1..=degree).fold(1, |count, d| count * (covariates.len() + d) / d);
        let degree = (1..=degree).take_while(|&degree| count(degree) <= most).count();
        if degree < 2 {
            return;
        }
        let square = |row: usize| covariates.iter().map(|p| p.slope[row].powi(2)).sum::<f64>();
        let fade = |row: usize| ((-fading * square(row)) as f32).exp();
        let envelope = (fading > 0.0).then(|| (0..covariates[0].slope.len()).map(fade).collect());
        // Each term, with the degree that it has left to spend on later columns.
        let mut terms = vec![(Vec::from_iter(self.store(envelope.into_iter())), degree)];
        for covariate in covariates {
            let scaled = covariate.slope.iter().map(|s| s * (1.0 + 4.0 * fading).sqrt());
            let polynomials = self.store(hermite(scaled, degree).iter().map(|p| single(p).into()));
            for (term, left) in terms.clone() {
                let longer = polynomials.clone().map(|factor| [&term[..], &[factor]].concat());
                terms.extend(longer.zip((0..left).rev()));
            }
        }
        self.terms.extend(terms.into_iter().map(|(term, _)| term).filter(|term| !term.is_empty()));
    }

    fn store(&mut self, factors: impl Iterator<Item = Cow<'a, [f32]>>) -> Range<usize> {
        let start = self.factors.len();
        self.factors.extend(factors);
        start..self.factors.len()
    }
}
