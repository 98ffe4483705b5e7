//! The parts of the test, each of which sees one form of link.

use std::sync::Arc;

use super::contingency;
use super::quadratic::{Design, Modifier, Product, Residual};
use super::side::Decomposition;
use super::tails::{cauchy_combination, normal_score};
use crate::base::{Control, Error};
use crate::coding::gather;
use crate::math::linalg::{dot, product, remove_span};
use crate::math::series::capped;
use crate::mixed::constants::{
    CHANGES_SHARE, COUNTS_SHARE, CURVE_SHARE, HALF_ORDERED_SHARE, LEAST_UNEXPLAINED_ROWS,
    LINEAR_SHARE, MODIFIED_SHARE, MOST_CHANGING_STRATA, MOST_LINEAR_PRODUCTS, MOST_MODIFIED,
    MOST_MODIFIERS, MOST_PRODUCTS, POWER_SHARE, RARE_LEVEL, SECOND_ORDER, SERIAL_RESIDUAL,
    SPREAD_SHARE,
};
use crate::mixed::regression::{Regression, Scales};
use crate::mixed::rows::{Blocks, Dependence, inflation};
use crate::mixed::sample::Categories;
use crate::mixed::variate::{Variate, scales};

/// One side's features, free of Z.
#[derive(Debug, Clone)]
pub(super) struct Features {
    pub(super) linear: Vec<Residual>,
    curves: Vec<Residual>,
    powers: Vec<Residual>,
    /// If some columns are ordinal: the residuals of their numbers, and of the numeric columns.
    ordered: Vec<Residual>,
    /// In a series, the change of the first residual, free of the changes of the terms.
    pub(super) changes: Vec<Residual>,
}

impl Features {
    fn new(side: &Decomposition) -> Self {
        let features =
            |vectors: &[Vec<f64>]| Vec::from_iter(vectors.iter().cloned().map(Residual::new));
        let least = if side.terms.is_empty() { 0.0 } else { LEAST_UNEXPLAINED_ROWS };
        let indicators = features(&side.indicators).into_iter().zip(&side.commonest).filter_map(
            |(mut feature, category)| {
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
            },
        );
        let mut linear = features(&side.residuals);
        let mut ordered = features(&side.ordered);
        if !ordered.is_empty() {
            ordered.extend_from_slice(&linear);
        }
        linear.extend(indicators);
        let (curves, powers) = (features(&side.curves), features(&side.powers));
        Self { linear, curves, powers, ordered, changes: Vec::new() }
    }

    pub(super) fn all(&mut self) -> impl Iterator<Item = &mut Residual> {
        let Self { linear, curves, powers, ordered, changes } = self;
        [linear, curves, powers, ordered, changes].into_iter().flatten()
    }

    pub(super) fn drop_empty(&mut self) {
        let Self { linear, curves, powers, ordered, changes } = self;
        for features in [linear, curves, powers, ordered, changes] {
            features.retain(|feature| feature.square > 0.0);
        }
    }

    /// The linear features, with ordinal columns as numbers.
    pub(super) fn in_order(&self) -> &[Residual] {
        if self.ordered.is_empty() { &self.linear } else { &self.ordered }
    }

    pub(super) fn note_autocorrelations(&mut self, blocks: Blocks<'_>) {
        self.all().for_each(|f| f.autocorrelations = blocks.autocorrelations(&f.values));
    }

    /// The features in which a memory of earlier rows would show.
    fn leading(&self) -> Vec<&[f64]> {
        self.linear.iter().take(4).chain(self.powers.first()).map(|f| &f.values[..]).collect()
    }
}

/// What the regressions leave of X and Y. An error in the test needs both to miss the same function
/// of Z.
#[derive(Debug)]
pub(crate) struct Partialled {
    pub(super) x: Features,
    pub(super) y: Features,
    pub(super) sides: [Arc<Decomposition>; 2],
    /// Whether `x` and the first side are the Y of the question.
    is_swapped: bool,
    pub(super) strata: Categories,
    pub(super) z: Vec<Arc<Variate>>,
    /// The odds that the ordinal columns of X and Y are scales.
    scale_odds: f64,
    modifiers: Vec<Modifier>,
    pub(super) leverage_complements: Vec<f64>,
    pub(super) slow_coefficients: f64,
    /// The p-value of the test on counts, where that applies.
    pub(super) ln_counts: Option<f64>,
    pub(super) dependence: Dependence,
}

impl Partialled {
    /// The side at `first` plays the part of X.
    pub(super) fn new(
        sides: [Arc<Decomposition>; 2],
        first: usize,
        scale_odds: f64,
        strata: Categories,
        z: &[Arc<Variate>],
        dependence: &Dependence,
    ) -> Self {
        let (x, y, numeric_z) = (&sides[first], &sides[1 - first], &scales(z));
        // A row's product is shrunk by both fits, but the sum's variance only by the terms in common.
        let complements = x.leverage_complements.iter().zip(&y.leverage_complements);
        let mut found = Self {
            x: Features::new(x),
            y: Features::new(y),
            sides: [Arc::clone(x), Arc::clone(y)],
            is_swapped: first == 1,
            strata: strata.clone(),
            z: z.to_vec(),
            scale_odds,
            modifiers: Vec::new(),
            leverage_complements: complements.map(|(a, b)| a.max(*b)).collect(),
            slow_coefficients: strata.count as f64 + 1.0,
            ln_counts: None,
            dependence: dependence.clone(),
        };
        let blocks = dependence.blocks(&found.x.leading(), &found.y.leading());
        if matches!(blocks, Some(Blocks::Lags(_))) && strata.count <= MOST_CHANGING_STRATA {
            for (side, own) in [(&mut found.x, x), (&mut found.y, y)] {
                let first = side.in_order().first().map(|first| changes(&first.values));
                let mut first = Vec::from_iter(first);
                remove_span(&mut first, &changes_of_terms(&own.terms, &strata));
                let first = first.into_iter().map(capped).map(Residual::new);
                side.changes = first.filter(|f| f.square > 1e-12).collect();
            }
        }
        if let Some(blocks) = blocks {
            found.x.note_autocorrelations(blocks);
            found.y.note_autocorrelations(blocks);
            if let Some(Residual { autocorrelations: slow, .. }) = found.y.linear.first() {
                let likeness = |term: &Vec<f64>| {
                    dot(&blocks.autocorrelations(term), slow)
                        / (dot(slow, slow) + f64::MIN_POSITIVE)
                };
                let slow = |side: &Decomposition| {
                    side.terms.iter().map(|term| likeness(term).clamp(0.0, 1.0)).sum()
                };
                found.slow_coefficients += f64::max(slow(x), slow(y));
            }
        }
        let has_numbers =
            !(numeric_z.is_empty() && x.residuals.is_empty() && y.residuals.is_empty());
        if !has_numbers && blocks.is_none() {
            found.ln_counts = contingency::test(&x.categories, &y.categories, &strata);
        }
        // The test on counts sees a link that differs among strata.
        if found.ln_counts.is_none() {
            found.modifiers = modifiers(&strata, numeric_z);
        }
        found
    }

    /// Whether X or Y is constant, or determined by Z.
    pub(crate) fn is_empty(&self) -> bool {
        self.x.linear.is_empty() || self.y.linear.is_empty()
    }

    /// Whether the residual of X or of Y follows its neighbours, but for steps at `starts`.
    pub(crate) fn is_serial(&self, starts: &[usize]) -> bool {
        self.sides.iter().any(|side| side.seriality(starts) >= SERIAL_RESIDUAL)
    }

    /// The first residual of X, at 0, or of Y.
    pub(crate) fn first(&self, side: usize) -> Option<&Vec<f64>> {
        self.sides[side ^ usize::from(self.is_swapped)].first()
    }

    /// The most by which dependent rows multiply the variance of a leading product.
    pub(crate) fn inflation(&self) -> f64 {
        let [x, y] =
            [&self.x, &self.y].map(|side| &side.in_order()[..side.in_order().len().min(4)]);
        let each = pairs(x, y).map(|(x, y, _)| inflation(&x.autocorrelations, &y.autocorrelations));
        each.fold(1.0, f64::max)
    }

    /// The statistic once each row has the residuals of X of its source.
    ///
    /// In dependent rows, whole units or blocks trade places, and cannot keep their bounds if they
    /// differ in size. The statistic is studentised, and has the same distribution regardless.
    pub(crate) fn surrogate(&self, sources: &[u32], control: &Control) -> Result<f64, Error> {
        let (rows, mut x) = (sources.len(), self.x.clone());
        for vector in x.all().flat_map(|f| [Some(&mut f.values), f.variances.as_mut()]).flatten() {
            *vector = gather(vector, sources);
        }
        // The moved rows had no part in the fit, but for the mean of a stratum that they kept to.
        let design = match self.blocks() {
            Some(blocks) => {
                x.note_autocorrelations(blocks);
                Design::new(&vec![1.0 - 1.0 / rows as f64; rows], Some(blocks), 2.0)
            }
            None => self.design(&Regression::new(&self.strata).leverage_complements()),
        };
        let ln_counts = self.ln_counts.and_then(|_| {
            let [x, y] = self.sides.each_ref().map(|side| &side.categories);
            let moved = Categories { codes: gather(&x.codes, sources), ..*x };
            contingency::test(&moved, y, &self.strata)
        });
        self.test([&x, &self.y], ln_counts, &design, control)
    }

    /// How the rows of both X and Y depend on one another, if they do.
    pub(crate) fn blocks(&self) -> Option<Blocks<'_>> {
        self.dependence.blocks(&self.x.leading(), &self.y.leading())
    }

    /// The p-value of all the parts, as a two-sided normal score.
    pub(super) fn test(
        &self,
        [x, y]: [&Features; 2],
        ln_counts: Option<f64>,
        design: &Design<'_>,
        control: &Control,
    ) -> Result<f64, Error> {
        if x.linear.is_empty() || y.linear.is_empty() {
            return Ok(0.0);
        }
        let [a, b] = [x, y].map(|side| &side.linear[..side.linear.len().min(MOST_MODIFIED)]);
        let modified =
            pairs(a, b).flat_map(|(x, y, _)| self.modifiers.iter().map(move |by| (x, y, Some(by))));
        let mut found = Vec::from_iter(ln_counts.map(|ln| (COUNTS_SHARE, ln)));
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
        let unordered: f64 = found.iter().map(|&(share, _)| share).sum();
        let ordered = match (x.ordered.is_empty(), y.ordered.is_empty()) {
            (true, true) => 0,
            (false, false) => 3,
            _ => 1,
        };
        let parts = [
            (self.scale_odds, x.in_order(), y.in_order()),
            (HALF_ORDERED_SHARE, &x.ordered, &y.linear),
            (HALF_ORDERED_SHARE, &x.linear, &y.ordered),
        ];
        for (share, x, y) in parts.into_iter().take(ordered) {
            found.extend(design.test(pairs(x, y), MOST_PRODUCTS).map(|ln| (share * unordered, ln)));
        }
        let all: f64 = found.iter().map(|&(share, _)| share).sum();
        let changes = design.test(pairs(&x.changes, &y.changes), 1);
        found.extend(changes.map(|ln| (CHANGES_SHARE * all, ln)));
        Ok(normal_score(cauchy_combination(&found)))
    }
}

/// Each value less the one before, and 0 for the first.
pub(super) fn changes(values: &[f64]) -> Vec<f64> {
    [0.0].into_iter().chain(values.windows(2).map(|pair| pair[1] - pair[0])).collect()
}

/// An orthonormal basis of the changes of the terms and strata, with a constant for a drift.
///
/// Slow rows fit the coefficients badly, so both residuals keep a part of each term, and their
/// changes would agree through it.
fn changes_of_terms(terms: &[Vec<f64>], strata: &Categories) -> Vec<Vec<f64>> {
    let rows = strata.codes.len();
    let all_rows = Categories::single(rows);
    let mut fit = Regression::new(&all_rows);
    let indicators = (1..strata.count as u32).map(|s| strata.indicator(s));
    for term in terms.iter().cloned().chain(indicators) {
        fit.terms.extend(fit.orthonormal(changes(&term)));
    }
    fit.terms.push(vec![(rows as f64).sqrt().recip(); rows]);
    fit.terms
}

fn pairs<'a>(x: &'a [Residual], y: &'a [Residual]) -> impl Iterator<Item = Product<'a>> {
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
