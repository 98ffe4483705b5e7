//! The functions of Z from which the regression chooses its terms.

use std::ops::Range;

use super::shapes::{cosines, hermite, normal_scores, quantiles};
use crate::mixed::sample::{Axis, VariableSet};

/// Cosines of up to this many half-periods over a column's ranks.
const COSINES: usize = 12;
/// The slope and the first cosines of two columns are multiplied in pairs.
const PAIRED_SHAPES: usize = 4;
/// With more columns than this, only their slopes are paired.
const MOST_FULLY_PAIRED: usize = 8;
/// With more columns than this, none are paired.
const MOST_PAIRED: usize = 40;
/// The largest strata also get terms of their own.
const CURVED_STRATA: usize = 12;
/// The most terms that span all the numeric columns at once.
const MOST_JOINT_TERMS: usize = 130;
const HIGHEST_JOINT_DEGREE: usize = 10;
/// Those terms fade as exp(−a|s|²) in the normal scores s. This is a.
const FADING: f64 = 0.15;

/// Each term is a product of factors. Products are not stored, so memory is linear in the columns.
pub(crate) struct Basis {
    factors: Vec<Vec<f64>>,
    terms: Vec<Vec<usize>>,
    /// For each numeric column, the factors that are its slope and then its cosines.
    shapes: Vec<Range<usize>>,
}

impl Basis {
    pub(crate) fn new(z: &VariableSet<Axis>) -> Self {
        let mut basis = Self { factors: Vec::new(), terms: Vec::new(), shapes: Vec::new() };
        basis.shapes =
            z.axes.iter().map(|axis| basis.add_cosines(&quantiles(axis), COSINES)).collect();

        // Ranks squeeze the tails, so cosines over the normal scores are offered too.
        for column in 0..z.axes.len() {
            let scores = basis.slope(column);
            let top = scores.iter().fold(0.0, |m: f64, s| m.max(s.abs())) * 1.05;
            let u: Vec<f64> = scores.iter().map(|s| 0.5 + s / top / 2.0).collect();
            basis.add_cosines(&u, COSINES);
        }
        basis.add_pairs(z);
        basis.add_joint_terms();
        basis
    }

    pub(crate) fn len(&self) -> usize {
        self.terms.len()
    }

    /// The normal scores of a numeric column.
    pub(crate) fn slope(&self, column: usize) -> &[f64] {
        &self.factors[self.shapes[column].start]
    }

    pub(crate) fn write(&self, term: usize, into: &mut Vec<f64>) {
        let factors = &self.terms[term];
        into.clone_from(&self.factors[factors[0]]);
        for &factor in &factors[1..] {
            into.iter_mut().zip(&self.factors[factor]).for_each(|(value, by)| *value *= by);
        }
    }

    /// Offers a slope and `count` cosines, and returns their factors.
    pub(crate) fn add_cosines(&mut self, quantiles: &[f64], count: usize) -> Range<usize> {
        let added =
            self.store([normal_scores(quantiles)].into_iter().chain(cosines(quantiles, count)));
        self.terms.extend(added.clone().map(|factor| vec![factor]));
        added
    }

    /// Offers each column's first shapes times those of another, and within each large stratum.
    fn add_pairs(&mut self, z: &VariableSet<Axis>) {
        let paired = match z.axes.len() {
            ..=MOST_FULLY_PAIRED => PAIRED_SHAPES,
            columns => usize::from(columns <= MOST_PAIRED),
        };
        let firsts: Vec<_> = self.shapes.iter().map(|all| all.clone().take(paired)).collect();
        for (a, b) in (0..firsts.len()).flat_map(|a| (0..a).map(move |b| (a, b))) {
            for shape in firsts[a].clone() {
                self.terms.extend(firsts[b].clone().map(|other| vec![shape, other]));
            }
        }
        if z.categories.count > 1 {
            let largest = z.categories.largest(CURVED_STRATA).into_iter();
            for indicator in self.store(largest.map(|stratum| z.categories.indicator(stratum))) {
                let shapes = firsts.iter().cloned().flatten();
                self.terms.extend(shapes.map(|shape| vec![shape, indicator]));
            }
        }
    }

    /// Offers the leading eigenfunctions of a Gaussian kernel on independent normal scores.
    ///
    /// They are products of Hermite functions. Those up to a total degree span the same space
    /// however the columns are rotated, so a ridge is followed as well in one direction as another.
    fn add_joint_terms(&mut self) {
        let columns = self.shapes.len();
        let (mut degree, mut count) = (0, 1);
        while degree < HIGHEST_JOINT_DEGREE {
            count = count * (columns + degree + 1) / (degree + 1);
            if count > MOST_JOINT_TERMS {
                break;
            }
            degree += 1;
        }
        if columns < 2 || degree < 2 {
            return;
        }
        let square = |row: usize| (0..columns).map(|c| self.slope(c)[row].powi(2)).sum::<f64>();
        let envelope = (0..self.slope(0).len()).map(|row| (-FADING * square(row)).exp()).collect();
        // Each term, with the degree that it has left to spend on later columns.
        let mut terms = vec![(Vec::from_iter(self.store([envelope])), degree)];
        for column in 0..columns {
            let scaled = self.slope(column).iter().map(|s| s * (1.0 + 4.0 * FADING).sqrt());
            let polynomials = self.store(hermite(scaled, degree));
            for (term, left) in terms.clone() {
                let longer = polynomials.clone().map(|factor| [&term[..], &[factor]].concat());
                terms.extend(longer.zip((0..left).rev()));
            }
        }
        self.terms.extend(terms.into_iter().map(|(term, _)| term));
    }

    fn store(&mut self, factors: impl IntoIterator<Item = Vec<f64>>) -> Range<usize> {
        let start = self.factors.len();
        self.factors.extend(factors);
        start..self.factors.len()
    }
}
