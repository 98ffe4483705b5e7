//! Removes from columns what Z explains of their means.
//!
//! A local permutation is exact only if X has the same distribution at neighbouring Z, and with
//! several numeric columns neighbours are far apart. Residuals depend far less on Z.
//!
//! The fit has an intercept for each stratum and a slope for each numeric column. Further terms
//! are chosen greedily from a basis of smooth functions. A term that helps any of
//! the columns is removed from all, so what is left out matters little to both X and Y.

use super::basis::Basis;
use crate::base::{Control, Error};
use crate::mixed::sample::{Axis, Categories, Order, VariableSet};

/// The cosines that are offered over a column's fitted values.
const LINK_COSINES: usize = 6;
/// The most terms in one round of selection.
const MOST_TERMS: usize = 80;
/// A term is chosen if the squares of its two largest t statistics add up to more than this.
const LEAST_EVIDENCE: f64 = 6.0;
/// A vector that keeps less than this share of its squared length is taken to be explained.
const EXPLAINED: f64 = 1e-10;

/// Eight sums, so that the loop vectorises.
pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (a, b) in a.iter().zip(b) {
        (0..8).for_each(|lane| sums[lane] += a[lane] * b[lane]);
    }
    sums.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
}

pub(crate) fn remove_component(vector: &mut [f64], unit: &[f64]) {
    let weight = dot(vector, unit);
    vector.iter_mut().zip(unit).for_each(|(value, unit)| *value -= weight * unit);
}

/// A fitted space of functions of Z.
pub(crate) struct Regression<'a> {
    strata: &'a Categories,
    sizes: Vec<usize>,
    /// Orthonormal, and centred in each stratum.
    chosen: Vec<Vec<f64>>,
}

impl<'a> Regression<'a> {
    /// Chooses the terms that explain any of `targets`, which hold no NaN.
    ///
    /// The first `indexed` of them are numeric.
    pub(crate) fn fit(
        z: &'a VariableSet<Axis>,
        mut targets: Vec<Vec<f64>>,
        indexed: usize,
        control: &Control,
    ) -> Result<Self, Error> {
        let mut fit =
            Self { strata: &z.categories, sizes: z.categories.sizes(), chosen: Vec::new() };
        if z.axes.is_empty() {
            return Ok(fit);
        }
        let originals = targets[..indexed].to_vec();
        targets.iter_mut().for_each(|target| fit.centre(target));
        let mut basis = Basis::new(z);
        for column in 0..z.axes.len() {
            control.check()?;
            fit.add(basis.slope(column).to_vec(), &mut targets);
        }
        fit.select(&basis, &mut targets, control)?;

        // A column is seldom additive in Z on the scale of its ranks. Cosines over its fitted
        // values stand in for the unknown link.
        if z.axes.len() > 1 || z.categories.count > 1 {
            for (original, residual) in originals.iter().zip(&targets) {
                let fitted: Vec<f64> = original.iter().zip(residual).map(|(a, b)| a - b).collect();
                basis.add_cosines(&Order::new(&fitted).quantiles(), LINK_COSINES);
            }
            fit.select(&basis, &mut targets, control)?;
        }
        Ok(fit)
    }

    /// The number of fitted coefficients.
    pub(crate) fn size(&self) -> usize {
        self.strata.count + self.chosen.len()
    }

    pub(crate) fn has_numeric_terms(&self) -> bool {
        !self.chosen.is_empty()
    }

    /// Subtracts the fit. A vector that is wholly explained becomes exactly 0.
    pub(crate) fn remove_from(&self, vector: &mut [f64]) {
        let before = dot(vector, vector);
        self.centre(vector);
        self.chosen.iter().for_each(|unit| remove_component(vector, unit));
        if dot(vector, vector) <= EXPLAINED * before {
            vector.fill(0.0);
        }
    }

    fn centre(&self, vector: &mut [f64]) {
        let mut means = vec![0.0; self.strata.count];
        for (value, &stratum) in vector.iter().zip(&self.strata.codes) {
            means[stratum as usize] += value;
        }
        means.iter_mut().zip(&self.sizes).for_each(|(sum, &size)| *sum /= size as f64);
        for (value, &stratum) in vector.iter_mut().zip(&self.strata.codes) {
            *value -= means[stratum as usize];
        }
    }

    fn spare_rows(&self) -> usize {
        self.strata.codes.len() - self.size()
    }

    fn is_full(&self) -> bool {
        4 * (self.chosen.len() + 1) > self.spare_rows()
    }

    /// Adds a term unless it is in the span already or the rows are too few.
    fn add(&mut self, mut term: Vec<f64>, residuals: &mut [Vec<f64>]) {
        self.remove_from(&mut term);
        let length = dot(&term, &term).sqrt();
        if length > 0.0 && !self.is_full() {
            term.iter_mut().for_each(|value| *value /= length);
            residuals.iter_mut().for_each(|residual| remove_component(residual, &term));
            self.chosen.push(term);
        }
    }

    /// Adds the term with the largest t statistics on the residuals, while one stands out.
    fn select(
        &mut self,
        basis: &Basis,
        residuals: &mut [Vec<f64>],
        control: &Control,
    ) -> Result<(), Error> {
        let mut buffer = Vec::new();
        let mut candidates = Vec::new();
        for term in 0..basis.len() {
            control.check()?;
            basis.write(term, &mut buffer);
            let least = 1e-6 * dot(&buffer, &buffer);
            self.centre(&mut buffer);
            let products = residuals.iter().map(|residual| dot(&buffer, residual)).collect();
            let square = dot(&buffer, &buffer);
            candidates.push(Candidate { term, square, least, products });
        }
        let (mut accounted, mut weights) = (0, Vec::new());
        let mut added = 0;
        while added < MOST_TERMS && !self.is_full() {
            for candidate in &mut candidates {
                control.check()?;
                basis.write(candidate.term, &mut buffer);
                for unit in &self.chosen[accounted..] {
                    let overlap = dot(&buffer, unit);
                    candidate.square -= overlap * overlap;
                    let products = candidate.products.iter_mut().zip(&weights);
                    products.for_each(|(product, weight)| *product -= overlap * weight);
                }
            }
            accounted = self.chosen.len();
            candidates.retain(|candidate| candidate.square > candidate.least);

            let variances: Vec<f64> =
                residuals.iter().map(|r| dot(r, r) / self.spare_rows() as f64 + 1e-14).collect();
            let t_squared = |candidate: &Candidate| {
                let each = candidate.products.iter().zip(&variances).map(|(p, v)| p * p / v);
                let (a, b) = each.fold((0.0f64, 0.0f64), |(a, b), t| (a.max(t), b.max(a.min(t))));
                (a + b) / candidate.square
            };
            let best =
                candidates.iter().map(t_squared).enumerate().max_by(|a, b| a.1.total_cmp(&b.1));
            let Some((index, _)) = best.filter(|&(_, score)| score > LEAST_EVIDENCE) else { break };
            let chosen = candidates.remove(index);
            weights = chosen.products.iter().map(|p| p / chosen.square.sqrt()).collect();
            basis.write(chosen.term, &mut buffer);
            self.add(buffer.clone(), residuals);
            added += 1;
        }
        Ok(())
    }
}

/// A term, and what is left of it beside the chosen ones.
struct Candidate {
    term: usize,
    square: f64,
    /// Below this `square`, the term is in the span.
    least: f64,
    /// With each residual.
    products: Vec<f64>,
}
