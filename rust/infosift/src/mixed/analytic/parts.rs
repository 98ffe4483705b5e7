//! The parts of the test, each of which sees one form of link.

use rand::Rng;

use super::contingency;
use super::quadratic::{Design, Feature, Modifier, Product};
use super::side::Side;
use super::tails::{cauchy_combination, normal_score};
use crate::base::{Control, Error};
use crate::math::linalg::{dot, product};
use crate::mixed::regression::{Regression, Scales, is_misfit};
use crate::mixed::rows::{Blocks, Dependence, looks_serial};
use crate::mixed::sample::Categories;

// The shares of the level. A part that has no products leaves its share to the others. The
// other parts see links that the linear one cannot, and those they see with little of the level.
const LINEAR_SHARE: f64 = 0.74;
const CURVE_SHARE: f64 = 0.065;
const POWER_SHARE: f64 = 0.02;
const SPREAD_SHARE: f64 = 0.045;
const MODIFIED_SHARE: f64 = 0.045;
const COUNTS_SHARE: f64 = 0.74;

/// A part keeps this many of its heaviest products, as its time grows with their square.
const MOST_LINEAR_PRODUCTS: usize = 64;
const MOST_PRODUCTS: usize = 32;
/// A category with this many rows in doubt has half the weight of a common one.
const RARE_LEVEL: f64 = 5.0;
/// An indicator is left out if a fit with numeric terms leaves fewer rows' worth of it than this.
/// What is left then is mostly the ripple of the fit, which X and Y share.
const LEAST_UNEXPLAINED_ROWS: f64 = 2.0;
/// A link may differ in each of this many of the largest strata, and with as many numeric columns.
const MOST_MODIFIERS: usize = 16;
/// The link between this many of each side's linear features may be modified.
const MOST_MODIFIED: usize = 4;
/// The weight of a square or a product of Z's columns as a modifier, where a column has 1.
const SECOND_ORDER: f64 = 0.4;

/// One side's features, free of the terms of both sides.
#[derive(Debug, Clone)]
struct Features {
    linear: Vec<Feature>,
    curves: Vec<Feature>,
    powers: Vec<Feature>,
}

impl Features {
    /// `side` is free of the first `known` terms of `regression` already.
    fn new(side: &Side, regression: &Regression<'_>, known: usize) -> Self {
        let freed = |vectors: &[Vec<f64>]| {
            let mut vectors = vectors.to_vec();
            regression.remove_rest_from(known, &mut vectors);
            vectors.into_iter().map(|values| {
                let square = dot(&values, &values);
                Feature {
                    values,
                    weight: square,
                    square,
                    variances: None,
                    autocorrelations: Vec::new(),
                }
            })
        };
        let all = |vectors| Vec::from_iter(freed(vectors).filter(|feature| feature.square > 0.0));
        let least = if regression.has_numeric_terms() { LEAST_UNEXPLAINED_ROWS } else { 0.0 };
        let indicators =
            freed(&side.indicators).zip(&side.commonest).filter_map(|(mut feature, category)| {
                let variances =
                    feature.values.iter().zip(&side.categories.codes).map(|(left, code)| {
                        let chance = (f64::from(code == category) - left).clamp(0.0, 1.0);
                        chance * (1.0 - chance)
                    });
                let mut shares: Vec<f64> = variances.collect();
                let scale = (shares.iter().sum::<f64>() + f64::MIN_POSITIVE).recip();
                shares.iter_mut().for_each(|share| *share *= scale);
                feature.variances = Some(shares);
                feature.weight = feature.square / (feature.square + RARE_LEVEL);
                (feature.square > least).then_some(feature)
            });
        let mut linear = all(&side.residuals);
        linear.extend(indicators);
        Self { linear, curves: all(&side.curves), powers: all(&side.powers) }
    }

    fn all(&mut self) -> impl Iterator<Item = &mut Feature> {
        self.linear.iter_mut().chain(&mut self.curves).chain(&mut self.powers)
    }

    fn note_autocorrelations(&mut self, blocks: Blocks<'_>) {
        self.all().for_each(|f| f.autocorrelations = blocks.autocorrelations(&f.values));
    }

    /// The features in which a memory of earlier rows would show.
    fn leading(&self) -> Vec<&[f64]> {
        self.linear.iter().take(4).chain(self.powers.first()).map(|f| &f.values[..]).collect()
    }
}

/// X and Y, with all that either's regression chose taken out of both. An error in the test then
/// needs both regressions to miss the same function of Z.
#[derive(Debug)]
pub(crate) struct Residuals {
    x: Features,
    y: Features,
    modifiers: Vec<Modifier>,
    spare_shares: Vec<f64>,
    slow_coefficients: f64,
    /// The p-value of the test on counts, where that applies.
    ln_counts: Option<f64>,
    dependence: Dependence,
}

impl Residuals {
    pub(super) fn new(
        [x, y]: [&Side; 2],
        strata: &Categories,
        numeric_z: &[&Scales],
        dependence: &Dependence,
    ) -> Self {
        let (x, y) = if y.terms.len() > x.terms.len() { (y, x) } else { (x, y) };
        let mut regression = Regression::new(strata);
        regression.terms.clone_from(&x.terms);
        // Both sides start from the same slopes.
        for term in y.terms.iter().filter(|term| !x.terms.contains(term)) {
            regression.terms.extend(regression.orthonormal(term.clone()));
        }
        let mut found = Self {
            x: Features::new(x, &regression, x.terms.len()),
            y: Features::new(y, &regression, 0),
            modifiers: Vec::new(),
            spare_shares: regression.spare_shares(),
            slow_coefficients: strata.count as f64 + 1.0,
            ln_counts: None,
            dependence: dependence.clone(),
        };
        let blocks = dependence.blocks(&found.x.leading(), &found.y.leading());
        if let Some(blocks) = blocks {
            found.x.note_autocorrelations(blocks);
            found.y.note_autocorrelations(blocks);
            if let Some(Feature { autocorrelations: slow, .. }) = found.y.linear.first() {
                let likeness = |term: &Vec<f64>| {
                    dot(&blocks.autocorrelations(term), slow)
                        / (dot(slow, slow) + f64::MIN_POSITIVE)
                };
                found.slow_coefficients +=
                    regression.terms.iter().map(|term| likeness(term).clamp(0.0, 1.0)).sum::<f64>();
            }
        }
        let has_numbers =
            !(numeric_z.is_empty() && x.residuals.is_empty() && y.residuals.is_empty());
        if !has_numbers && blocks.is_none() {
            found.ln_counts = contingency::test(&x.categories, &y.categories, strata);
        }
        // The test on counts sees a link that differs among strata.
        if found.ln_counts.is_none() {
            found.modifiers = modifiers(strata, numeric_z);
        }
        found
    }

    /// Whether X or Y is constant, or determined by Z.
    pub(crate) fn is_empty(&self) -> bool {
        self.x.linear.is_empty() || self.y.linear.is_empty()
    }

    pub(crate) fn looks_serial(&self) -> bool {
        let [x, y] =
            [&self.x, &self.y].map(|side| Vec::from_iter(side.linear.iter().map(|f| &f.values)));
        matches!(self.dependence, Dependence::None) && looks_serial(&x, &y)
    }

    /// Whether Z still predicts both sides. In dependent rows, neighbours agree anyway.
    pub(super) fn is_misfit(&self, strata: &Categories, numeric_z: &[&Scales]) -> bool {
        let quantiles: Vec<&[f64]> = numeric_z.iter().map(|scales| &scales.quantiles[..]).collect();
        let first = self.x.linear.first().zip(self.y.linear.first());
        first.is_some_and(|(x, y)| is_misfit(&x.values, &y.values, strata, &quantiles))
            && !self.has_blocks()
    }

    /// Whether the rows of both X and Y depend on one another.
    pub(crate) fn has_blocks(&self) -> bool {
        self.blocks().is_some()
    }

    pub(super) fn ln_pvalue(&self, control: &Control) -> Result<f64, Error> {
        self.test(
            &self.x,
            &Design::new(&self.spare_shares, self.blocks(), self.slow_coefficients),
            control,
        )
    }

    pub(crate) fn statistic(&self, control: &Control) -> Result<f64, Error> {
        self.ln_pvalue(control).map(normal_score)
    }

    /// The statistic after whole units or blocks of X have traded places at random.
    pub(crate) fn surrogate(&self, rng: &mut impl Rng, control: &Control) -> Result<f64, Error> {
        let (rows, mut x) = (self.spare_shares.len(), self.x.clone());
        if let Some(blocks) = self.blocks() {
            let permutation = blocks.permutation(rows, rng);
            for vector in
                x.all().flat_map(|f| [Some(&mut f.values), f.variances.as_mut()]).flatten()
            {
                *vector = permutation.iter().map(|&source| vector[source as usize]).collect();
            }
            x.note_autocorrelations(blocks);
        }
        // The moved rows had no part in the fit.
        let design = Design::new(&vec![1.0 - 1.0 / rows as f64; rows], self.blocks(), 2.0);
        self.test(&x, &design, control).map(normal_score)
    }

    fn blocks(&self) -> Option<Blocks<'_>> {
        self.dependence.blocks(&self.x.leading(), &self.y.leading())
    }

    fn test(&self, x: &Features, design: &Design<'_>, control: &Control) -> Result<f64, Error> {
        if self.is_empty() {
            return Ok(0.0);
        }
        let y = &self.y;
        let [a, b] = [x, y].map(|side| &side.linear[..side.linear.len().min(MOST_MODIFIED)]);
        let modified =
            pairs(a, b).flat_map(|(x, y, _)| self.modifiers.iter().map(move |by| (x, y, Some(by))));
        let mut found = Vec::from_iter(self.ln_counts.map(|ln| (COUNTS_SHARE, ln)));
        found.extend(design.test(modified, MOST_PRODUCTS).map(|ln| (MODIFIED_SHARE, ln)));
        for (share, x, y, most) in [
            (LINEAR_SHARE, &x.linear, &y.linear, MOST_LINEAR_PRODUCTS),
            (CURVE_SHARE, &x.curves, &y.linear, MOST_PRODUCTS),
            (CURVE_SHARE, &x.linear, &y.curves, MOST_PRODUCTS),
            (POWER_SHARE, &x.powers, &y.linear, MOST_PRODUCTS),
            (POWER_SHARE, &x.linear, &y.powers, MOST_PRODUCTS),
            (SPREAD_SHARE, &x.powers, &y.powers, MOST_PRODUCTS),
        ] {
            control.check()?;
            found.extend(design.test(pairs(x, y), most).map(|ln| (share, ln)));
        }
        Ok(cauchy_combination(&found))
    }
}

fn pairs<'a>(x: &'a [Feature], y: &'a [Feature]) -> impl Iterator<Item = Product<'a>> {
    x.iter().flat_map(move |x| y.iter().map(move |y| (x, y, None)))
}

/// The functions of Z with which the sign of a link may turn.
fn modifiers(strata: &Categories, numeric: &[&Scales]) -> Vec<Modifier> {
    let centred = |u: &f64| if u.is_nan() { 0.0 } else { 2.0 * u - 1.0 };
    let ranks: Vec<Vec<f64>> = (numeric.iter().take(MOST_MODIFIERS))
        .map(|scales| scales.quantiles.iter().map(centred).collect())
        .collect();
    let mut modifiers: Vec<Modifier> = ranks.iter().map(|rank| (rank.clone(), 1.0)).collect();
    for (a, rank) in ranks.iter().enumerate().filter(|_| ranks.len() <= 3) {
        modifiers.push((rank.iter().map(|r| r * r - 1.0 / 3.0).collect(), SECOND_ORDER));
        modifiers.extend(ranks[..a].iter().map(|other| (product(rank, other), SECOND_ORDER)));
    }
    for stratum in strata.largest(if strata.count > 1 { MOST_MODIFIERS } else { 0 }) {
        let indicator = strata.indicator(stratum);
        let rows = dot(&indicator, &indicator);
        modifiers.push((indicator, rows / (rows + 4.0 * RARE_LEVEL)));
    }
    modifiers
}
