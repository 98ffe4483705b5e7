//! Forward selection of the terms of a regression on Z.
//!
//! Each round offers new terms that are shaped on the residuals, screens all terms, and chooses
//! greedily from the best of them. A term that helps any of the targets is removed from all.

use std::borrow::Cow;

use super::basis::Basis;
use super::covariate::Covariate;
use super::fit::Regression;
use super::shapes::{chebyshev, squashed};
use super::steps::{Direction, differences, steps};
use super::waves::Waves;
use crate::base::{Control, Error};
use crate::math::linalg::{difference, dot, overlaps, single, subtract};
use crate::math::series::sum;
use crate::mixed::categories::Categories;
use crate::mixed::constants::{
    CHANCE_SCORE, CHANGED_RESIDUAL, CUT_EVIDENCE, HOPELESS, LEAST_EVIDENCE, LINK_DEGREE,
    LINK_WIDTH, MOST_FEATURE_TERMS, MOST_IN_BOXES, MOST_ROUNDS, MOST_TERMS, PENALTY_DISCOUNT,
    PROMISING, PROMISING_SHARE, SCREENED, SCREENING_TARGETS, SHAPING_TARGETS, SHORTLIST,
};
use crate::mixed::rows::Dependence;

/// A term that keeps less than this share of its squared length is in the span of those chosen.
const IN_SPAN: f64 = 1e-6;
/// Keeps rounding errors from being fitted.
const LEAST_VARIANCE: f64 = 1e-14;

/// A regression while its terms are being chosen.
pub(crate) struct ForwardSelection<'a> {
    pub(crate) regression: Regression<'a>,
    covariates: Vec<&'a Covariate>,
    basis: Basis<'a>,
    /// The terms of the basis that were chosen or turned down.
    tried: Vec<bool>,
    /// Each term's evidence when last screened, raised as the noise has fallen since.
    scores: Vec<f64>,
    dependence: &'a Dependence,
    control: &'a Control,
}

/// What is being fitted. Features need not be fitted as closely, and get fewer and plainer terms.
#[derive(Clone, Copy)]
enum Regressand {
    Columns,
    Features,
}

/// A term on the shortlist.
struct Shortlisted {
    term: usize,
    values: Vec<f64>,
    /// The squared length of what the chosen terms leave of it.
    square: f64,
    /// Below this `square`, the term is in their span.
    least: f64,
    /// With each of the chosen terms.
    overlaps: Vec<f64>,
    /// With each residual.
    products: Vec<f64>,
}

impl<'a> ForwardSelection<'a> {
    /// Starts from an intercept for each stratum and a slope for each covariate.
    pub(crate) fn new(
        strata: &'a Categories,
        offered: impl Iterator<Item = &'a Covariate>,
        dependence: &'a Dependence,
        control: &'a Control,
    ) -> Result<Self, Error> {
        let (mut regression, mut covariates) = (Regression::new(strata), Vec::new());
        for covariate in offered {
            control.check()?;
            covariates.push(covariate);
            if !regression.is_full() {
                regression.add(covariate.slope.clone());
            }
        }
        let basis =
            if covariates.is_empty() { Basis::default() } else { Basis::new(&covariates, strata) };
        let (tried, scores) = Default::default();
        Ok(Self { regression, covariates, basis, tried, scores, dependence, control })
    }

    /// Adds the terms that explain any of `targets`, which hold no NaN, and returns their residuals.
    pub(crate) fn explain(&mut self, targets: Vec<Vec<f64>>) -> Result<Vec<Vec<f64>>, Error> {
        if self.covariates.is_empty() || targets.is_empty() {
            return Ok(Vec::new());
        }
        let originals = targets[..targets.len().min(SHAPING_TARGETS)].to_vec();
        let mut residuals = self.regression.left_of_each(targets);
        let (waves, most) = (Waves::new(&self.covariates), self.regression.size() + MOST_TERMS);
        let differences = differences(self.covariates.iter().map(|p| &p.slope[..]));
        let lines = self.covariates.iter().flat_map(|&covariate| &covariate.lines);
        let lines = Vec::from_iter(lines.chain(&differences));
        let mut searched = vec![f64::INFINITY; originals.len()];
        for round in 0..MOST_ROUNDS {
            let mut shaped = Vec::new();
            for ((original, residual), searched) in
                originals.iter().zip(&residuals).zip(&mut searched)
            {
                let (square, mut own_lines) = (dot(residual, residual), Vec::new());
                let noise = square / self.regression.residual_df().max(1) as f64;
                own_lines.extend(self.offer_links(original, residual, noise));
                if square < CHANGED_RESIDUAL * *searched {
                    let wave = waves.strongest(residual, &self.regression, self.control)?;
                    if let [cos, sin, ..] = &wave[..] {
                        let phases = cos.iter().zip(sin).map(|(cos, sin)| sin.atan2(*cos).into());
                        own_lines.push(Direction::new(&Vec::from_iter(phases)));
                    }
                    shaped.extend(wave);
                    *searched = square;
                }
                let lines = Vec::from_iter(lines.iter().copied().chain(&own_lines));
                let least = noise * CUT_EVIDENCE.max(self.regression.harmful_evidence());
                let in_boxes = round == 0 || self.covariates.len() <= MOST_IN_BOXES;
                shaped.extend(steps(&lines, residual, least, in_boxes));
            }
            let first = self.basis.len();
            self.basis.offer(shaped.into_iter().map(Cow::Owned));
            if !self.select(&mut residuals, first, most, Regressand::Columns)? {
                break;
            }
        }
        Ok(residuals)
    }

    /// Adds terms for functions of the targets, from those that are on offer by now.
    pub(crate) fn explain_features(&mut self, features: Vec<Vec<f64>>) -> Result<(), Error> {
        if !self.covariates.is_empty() && !features.is_empty() {
            let most = self.regression.size() + MOST_FEATURE_TERMS;
            let mut residuals = self.regression.left_of_each(features);
            self.select(&mut residuals, self.basis.len(), most, Regressand::Features)?;
        }
        Ok(())
    }

    /// A column is seldom additive in Z. Curves in its fitted values stand in for the unknown link,
    /// as do steps along the line that is returned.
    fn offer_links(&mut self, original: &[f64], residual: &[f64], noise: f64) -> Option<Direction> {
        let (mut fitted, mean) =
            (difference(original, residual), sum(original) / original.len() as f64);
        fitted.iter_mut().for_each(|value| *value -= mean);
        // The fitted values of one slope are that column itself, whose curves are on offer.
        if self.regression.size() <= 2 || dot(&fitted, &fitted) <= 2.0 * LEAST_EVIDENCE * noise {
            return None;
        }
        let links = chebyshev(squashed(&fitted, LINK_WIDTH).into_iter(), LINK_DEGREE);
        self.basis.offer(links.iter().map(|link| single(link).into()));
        Some(Direction::new(&fitted))
    }

    /// Chooses from one shortlist until the regression has `most` coefficients, and says whether
    /// another round is worth its time. The terms from `shaped` on are shortlisted unseen.
    fn select(
        &mut self,
        residuals: &mut [Vec<f64>],
        shaped: usize,
        most: usize,
        regressand: Regressand,
    ) -> Result<bool, Error> {
        let has_room = |fit: &Regression<'_>| fit.size() < most && !fit.is_full();
        if !has_room(&self.regression) {
            return Ok(false);
        }
        let least = self.least_evidence(residuals.len());
        let least = match regressand {
            Regressand::Columns => least,
            Regressand::Features => least.max(self.regression.harmful_evidence() / 2.0),
        };
        let mut variances = self.variances(residuals);
        let mut candidates =
            self.shortlist(residuals, &variances, shaped, SCREENED * least, regressand)?;
        let notable = PROMISING_SHARE * self.regression.residual_df() as f64;
        let (notable, mut promising) = (notable.min(self.regression.harmful_evidence()), false);
        while has_room(&self.regression) {
            self.control.check()?;
            let least = self.least_evidence(residuals.len());
            let score = |c: &Shortlisted| evidence(&c.products, &variances) / c.square;
            candidates.retain(|c| c.square > c.least && score(c) > HOPELESS * least);
            let scores = candidates.iter().map(score);
            let best = scores.enumerate().max_by(|a, b| a.1.total_cmp(&b.1));
            let Some((index, score)) = best.filter(|&(_, score)| score > least) else { break };
            let chosen = candidates.swap_remove(index);
            self.tried[chosen.term] = true;
            let Some(unit) = self.regression.orthonormal(chosen.values, &chosen.overlaps) else {
                continue;
            };
            let weights: Vec<f64> = residuals.iter().map(|residual| dot(residual, &unit)).collect();
            let inflated = (variances.iter().zip(&*residuals))
                .map(|(variance, residual)| variance * self.dependence.inflation(&unit, residual));
            if evidence(&weights, &inflated.collect::<Vec<_>>()) <= least {
                continue;
            }
            promising |= score > (PROMISING * least).max(notable);
            let (spare, mut gain) = (self.regression.residual_df() as f64, 1.0f64);
            for ((residual, variance), &weight) in
                residuals.iter_mut().zip(&mut variances).zip(&weights)
            {
                subtract(residual, std::slice::from_ref(&unit), &[weight], 0);
                let left =
                    (*variance * spare - weight * weight).max(0.0) / (spare - 1.0) + LEAST_VARIANCE;
                (gain, *variance) = (gain.max(*variance / left), left);
            }
            self.scores.iter_mut().for_each(|score| *score *= gain);
            for candidate in &mut candidates {
                let overlap = dot(&candidate.values, &unit);
                candidate.square -= overlap * overlap;
                candidate.overlaps.push(overlap);
                let products = candidate.products.iter_mut().zip(&weights);
                products.for_each(|(product, weight)| *product -= overlap * weight);
            }
            self.regression.terms.push(unit);
        }
        Ok(promising)
    }

    /// The terms that look best before their overlap with the chosen ones is known.
    fn shortlist(
        &mut self,
        residuals: &[Vec<f64>],
        variances: &[f64],
        shaped: usize,
        least: f64,
        regressand: Regressand,
    ) -> Result<Vec<Shortlisted>, Error> {
        self.tried.resize(self.basis.len(), false);
        let rounded: Vec<Vec<f32>> =
            residuals.iter().take(SCREENING_TARGETS).map(|residual| single(residual)).collect();
        let is_due = |term: usize, factors: usize| match regressand {
            Regressand::Columns => factors == 1 || self.scores[term] > CHANCE_SCORE,
            Regressand::Features => factors <= 2,
        };
        let sums = self.basis.products(&rounded, is_due, self.control)?;
        let scores = sums.chunks(rounded.len() + 1).map(|s| evidence(&s[1..], variances) / s[0]);
        self.scores.resize(self.basis.len(), 0.0);
        self.scores
            .iter_mut()
            .zip(scores.clone())
            .for_each(|(last, score)| *last = if score > 0.0 { score } else { *last });
        let mut best: Vec<(usize, f64)> = (0..shaped).zip(scores).collect();
        best.retain(|&(term, score)| score > least && score.is_finite() && !self.tried[term]);
        best.sort_by(|a, b| b.1.total_cmp(&a.1));
        let terms = best.into_iter().take(SHORTLIST).map(|(term, _)| term);
        let terms: Vec<usize> = terms.chain(shaped..self.basis.len()).collect();
        let (mut vectors, mut least) = (Vec::new(), Vec::new());
        for &term in &terms {
            self.control.check()?;
            let mut values = self.basis.term(term);
            least.push(IN_SPAN * dot(&values, &values));
            self.regression.centre(&mut values);
            vectors.push(values);
        }
        let sums = overlaps(&vectors, &self.regression.terms)
            .into_iter()
            .zip(overlaps(&vectors, residuals));
        let each = terms.into_iter().zip(vectors).zip(least).zip(sums);
        let candidates = each.map(|(((term, values), least), (chosen, products))| {
            let square = dot(&values, &values) - dot(&chosen, &chosen);
            Shortlisted { term, values, square, least, overlaps: chosen, products }
        });
        Ok(candidates.collect())
    }

    /// A term is chosen if the squares of its two largest t statistics add up to more than this.
    fn least_evidence(&self, targets: usize) -> f64 {
        let chosen = self.regression.terms.len().saturating_sub(self.covariates.len());
        let for_one = 2.0 * (self.basis.len() as f64 / (chosen + 1) as f64).ln() - PENALTY_DISCOUNT;
        // The largest of more statistics are larger by chance.
        for_one.max(self.regression.least_evidence()) + 4.0 * (targets as f64).ln()
    }

    fn variances(&self, residuals: &[Vec<f64>]) -> Vec<f64> {
        let spare = self.regression.residual_df() as f64;
        residuals.iter().map(|residual| dot(residual, residual) / spare + LEAST_VARIANCE).collect()
    }
}

/// The sum of the two largest squared t statistics of a term of unit length.
fn evidence(products: &[f64], variances: &[f64]) -> f64 {
    let each = products.iter().zip(variances).map(|(p, v)| p * p / v);
    let (a, b) = each.fold((0.0f64, 0.0f64), |(a, b), t| (a.max(t), b.max(a.min(t))));
    a + b
}
