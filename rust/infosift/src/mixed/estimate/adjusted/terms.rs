//! Functions of Z, and a quick forward selection among them.

use crate::base::{Error, Run};
use crate::math::linalg::{
    difference, dot, double, extend_basis, overlaps, product, remove_span, single,
};
use crate::mixed::categories::Categories;
use crate::mixed::constants::{
    BOX_EVIDENCE, COSINES, EXTRA_EVIDENCE, FIT_POWERS, LEAST_TERM_EVIDENCE, MOST_CHOSEN,
    MOST_CROSSED, MOST_TERM_VALUES,
};
use crate::mixed::regression::{Direction, Regression, Scales, cosines, cycles, sevenths, steps};
use crate::mixed::sample::{Ranking, VariableSet};

/// A vector that keeps less than this share of its squared length holds nothing new.
pub(super) const NEGLIGIBLE: f64 = 1e-8;

pub(super) struct Dictionary<'a> {
    pub(super) strata: &'a Categories,
    pub(super) columns: Vec<Scales>,
    /// The week and the day, of columns that could hold times.
    cycles: Vec<Direction>,
    run: Run<'a>,
}

impl<'a> Dictionary<'a> {
    pub(super) fn new(z: &'a VariableSet<Ranking>, run: Run<'a>) -> Self {
        let columns = Vec::from_iter(z.axes.iter().map(|axis| Scales::new(&axis.values)));
        let of_column = |(axis, scales): (&Ranking, _)| cycles(&axis.values, scales);
        let cycles = z.axes.iter().zip(&columns).flat_map(of_column).take(MOST_CROSSED).collect();
        Self { strata: &z.categories, columns, cycles, run }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.columns.is_empty() && self.strata.count == 1
    }

    pub(super) fn scores(&self) -> Vec<Vec<f64>> {
        self.columns.iter().map(|column| column.scores.clone()).collect()
    }

    /// Products of the slopes with each other and with the largest strata, and curves of the ranks.
    pub(super) fn curves(&self, slopes: &[Vec<f64>]) -> Vec<Vec<f64>> {
        let most = MOST_TERM_VALUES / self.strata.codes.len();
        let slopes = &slopes[..slopes.len().min(MOST_CROSSED)];
        let largest = self.strata.largest(if self.strata.count > 1 { MOST_CROSSED } else { 0 });
        let pairs = (0..slopes.len()).flat_map(|a| (0..=a).map(move |b| (a, b)));
        let by_stratum = largest.into_iter().flat_map(|stratum| {
            let indicator = self.strata.indicator(stratum);
            [indicator.clone()]
                .into_iter()
                .chain(slopes.iter().map(move |s| product(s, &indicator)))
        });
        let products = pairs.map(|(a, b)| product(&slopes[a], &slopes[b])).chain(by_stratum);
        let degree = COSINES.min(most / self.columns.len().max(1));
        let waves = self.columns.iter().flat_map(|column| cosines(&column.quantiles, degree));
        products.take(most).chain(waves).collect()
    }

    /// The fit on all of `slopes`, and on the curves and steps that explain any of `targets`.
    pub(super) fn fit<'s>(
        &self,
        strata: &'s Categories,
        slopes: &[Vec<f64>],
        targets: &[Vec<f64>],
    ) -> Result<Regression<'s>, Error> {
        let mut fit = self.linear(strata, slopes)?;
        let line = |(column, slope): (&Scales, &Vec<f64>)| Direction {
            values: single(slope),
            ascending: column.ascending.clone(),
        };
        let lines = Vec::from_iter(self.columns.iter().zip(slopes).take(MOST_CROSSED).map(line));
        let (lines, mut offered) =
            (Vec::from_iter(lines.iter().chain(&self.cycles)), self.curves(slopes));
        let days = self.cycles.iter().flat_map(sevenths).map(|term| double(&term));
        offered.extend(days.take(MOST_TERM_VALUES / strata.codes.len()));
        for left in orthonormal(fit.left_of_each(targets.to_vec())) {
            let found = steps(&lines, &left, BOX_EVIDENCE / left.len() as f64, true);
            let room = MOST_TERM_VALUES / left.len() / targets.len();
            offered.extend(found.into_iter().take(room).map(|term| double(&term)));
        }
        self.extend(&mut fit, offered, targets)?;
        Ok(fit)
    }

    pub(super) fn linear<'s>(
        &self,
        strata: &'s Categories,
        slopes: &[Vec<f64>],
    ) -> Result<Regression<'s>, Error> {
        let mut fit = Regression::new(strata);
        for slope in slopes.iter().take((strata.codes.len() - strata.count) / 4) {
            self.run.require_time()?;
            fit.add(slope.clone());
        }
        Ok(fit)
    }

    /// Adds the best of `offered` while it has the evidence.
    ///
    /// The residuals are made orthogonal, as a small error in one would hide a close link.
    pub(super) fn extend(
        &self,
        fit: &mut Regression<'_>,
        offered: Vec<Vec<f64>>,
        targets: &[Vec<f64>],
    ) -> Result<(), Error> {
        let Some(rows) = targets.first().map(Vec::len) else { return Ok(()) };
        let choices = (offered.len() * targets.len()) as f64;
        let lengths = Vec::from_iter(offered.iter().map(|term| dot(term, term)));
        let [mut residuals, mut offered] =
            [targets.to_vec(), offered].map(|all| fit.left_of_each(all));
        for _ in 0..MOST_CHOSEN {
            self.run.require_time()?;
            residuals = orthonormal(residuals);
            let share = |(at, overlaps): (usize, Vec<f64>)| match dot(&offered[at], &offered[at]) {
                left if left <= NEGLIGIBLE * lengths[at] => 0.0,
                left => overlaps.iter().fold(0.0, |most, o| (o * o / left).max(most)),
            };
            let shares = overlaps(&offered, &residuals).into_iter().enumerate().map(share);
            let spare = rows.saturating_sub(fit.size()) as f64;
            let rank = 1.0 + fit.terms.len().saturating_sub(self.columns.len()) as f64;
            let least =
                (2.0 * (choices / (rank * rank)).ln() + EXTRA_EVIDENCE).max(LEAST_TERM_EVIDENCE);
            let best = shares.zip(0..).max_by(|a, b| a.0.total_cmp(&b.0));
            let known = fit.terms.len();
            if !best
                .is_some_and(|(share, at)| share * spare > least && fit.add(offered[at].clone()))
            {
                break;
            }
            remove_span(&mut offered, &fit.terms[known..]);
            let squares = vec![1.0; residuals.len()];
            fit.remove_terms_after(known, &mut residuals, squares);
        }
        Ok(())
    }
}

/// An orthonormal basis of the vectors' span.
pub(super) fn orthonormal(vectors: Vec<Vec<f64>>) -> Vec<Vec<f64>> {
    let mut units = Vec::new();
    vectors.into_iter().for_each(|vector| extend_basis(&mut units, vector, NEGLIGIBLE));
    units
}

/// Powers of a target's fit, which level off in its tails.
pub(super) fn links(fit: &Regression<'_>, target: &[f64]) -> Vec<Vec<f64>> {
    let fitted = difference(target, &fit.left_of(target.to_vec()));
    let bend = 4.0 * dot(&fitted, &fitted) / fitted.len() as f64 + f64::MIN_POSITIVE;
    let power = |power| fitted.iter().map(|f| (f / (bend + f * f).sqrt()).powi(power)).collect();
    (1..=FIT_POWERS).map(power).collect()
}
