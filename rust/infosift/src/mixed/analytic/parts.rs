//! The parts of the test, each of which sees one form of link.

use std::sync::Arc;

use super::contingency;
use super::fits::Fits;
use super::quadratic::{Design, Modifier, Product, Residual};
use super::side::{Decomposition, Features};
use super::tails::{cauchy_combination, normal_score};
use crate::base::{Control, Error};
use crate::coding::gather;
use crate::math::linalg::{dot, product, remove_span};
use crate::math::series::capped;
use crate::mixed::categories::Categories;
use crate::mixed::constants::{
    CHANGES_SHARE, COUNTS_SHARE, CURVE_SHARE, HALF_ORDERED_SHARE, LINEAR_SHARE, MODIFIED_SHARE,
    MOST_CHANGING_STRATA, MOST_LINEAR_PRODUCTS, MOST_MODIFIED, MOST_MODIFIERS, MOST_PRODUCTS,
    POWER_SHARE, RARE_LEVEL, SECOND_ORDER, SERIAL_RESIDUAL, SPREAD_SHARE,
};
use crate::mixed::regression::{Regression, Scales};
use crate::mixed::rows::{Blocks, Dependence, inflation};
use crate::mixed::variate::{Sets, Variate, joint_categories, scales};

/// What the regressions leave of X and Y. An error in the test needs both to miss the same function
/// of Z.
#[derive(Debug)]
pub(crate) struct Partialled {
    /// Those of the sides, with what dependent rows add to them.
    pub(super) features: [Arc<Features>; 2],
    pub(super) sides: [Arc<Decomposition>; 2],
    /// Whether the first side is the Y of the question.
    is_swapped: bool,
    pub(super) strata: Categories,
    pub(super) z: Vec<Arc<Variate>>,
    /// The odds that the ordinal columns of X and Y are scales.
    scale_odds: f64,
    modifiers: Vec<Modifier>,
    pub(super) slow_coefficients: f64,
    /// The p-value of the test on counts, where that applies.
    pub(super) ln_counts: Option<f64>,
    pub(super) dependence: Dependence,
}

impl Partialled {
    /// Neither the order within a set nor a swap of X and Y changes the residuals.
    pub(in crate::mixed) fn new(
        mut sets: Sets,
        dependence: &Dependence,
        fits: &Fits,
        control: &Control,
    ) -> Result<Self, Error> {
        let fingerprint = |column: &Arc<Variate>| column.fingerprint();
        // An order that depends on the contents alone makes even the rounding the same.
        sets.iter_mut().for_each(|set| set.sort_by_key(fingerprint));
        let [x, y, z] = sets;
        let is_swapped = y.iter().map(fingerprint).lt(x.iter().map(fingerprint));
        let odds = x.iter().chain(&y).filter_map(|c| Some(c.ordinal.as_ref()?.scale_odds));
        let (strata, numeric_z) = (joint_categories(&z, x[0].variable().rows()), scales(&z));
        let fit = |set| fits.side([set, &z], &strata, dependence, control);
        let sides = if is_swapped { [fit(&y)?, fit(&x)?] } else { [fit(&x)?, fit(&y)?] };

        let [x, y] = &sides;
        let mut features = [x, y].map(|side| Arc::clone(&side.features));
        let mut slow_coefficients = strata.count as f64 + 1.0;
        let blocks = dependence.blocks(&x.features.leading(), &y.features.leading());
        if let Some(blocks) = blocks {
            for (features, side) in features.iter_mut().map(Arc::make_mut).zip(&sides) {
                if matches!(blocks, Blocks::Lags(_)) && strata.count <= MOST_CHANGING_STRATA {
                    features.changes.extend(free_changes(side, &strata));
                }
                features.note_autocorrelations(blocks);
            }
            if let Some(Residual { autocorrelations: slow, .. }) = features[1].linear.first() {
                let square = dot(slow, slow) + f64::MIN_POSITIVE;
                let likeness = |term: &Vec<f64>| {
                    (dot(&blocks.autocorrelations(term), slow) / square).clamp(0.0, 1.0)
                };
                let [x, y] = [x, y].map(|side| side.terms.iter().map(likeness).sum());
                slow_coefficients += f64::max(x, y);
            }
        }
        let is_counted =
            numeric_z.is_empty() && !x.has_numbers && !y.has_numbers && blocks.is_none();
        let test_counts = || contingency::test(&x.categories, &y.categories, &strata);
        let ln_counts = is_counted.then(test_counts).flatten();
        Ok(Self {
            // The test on counts sees a link that differs among strata.
            modifiers: if ln_counts.is_none() { modifiers(&strata, &numeric_z) } else { vec![] },
            ln_counts,
            scale_odds: odds.reduce(f64::min).unwrap_or(0.0),
            dependence: dependence.clone(),
            features,
            sides,
            is_swapped,
            strata,
            z,
            slow_coefficients,
        })
    }

    /// Whether X or Y is constant, or determined by Z.
    pub(crate) fn is_empty(&self) -> bool {
        self.features.iter().any(|side| side.linear.is_empty())
    }

    /// Whether the residual of X or of Y follows its neighbours, but for steps at `starts`.
    pub(crate) fn is_serial(&self, starts: &[usize]) -> bool {
        self.sides.iter().any(|side| side.seriality(starts) >= SERIAL_RESIDUAL)
    }

    /// The first residual of X, at 0, or of Y.
    pub(crate) fn first(&self, side: usize) -> Option<&Vec<f64>> {
        self.sides[side ^ usize::from(self.is_swapped)].first.as_ref()
    }

    /// The most by which dependent rows multiply the variance of a leading product.
    pub(crate) fn inflation(&self) -> f64 {
        let [x, y] = self.features.each_ref().map(|side| side.in_order());
        let each = pairs(&x[..x.len().min(4)], &y[..y.len().min(4)])
            .map(|(x, y, _)| inflation(&x.autocorrelations, &y.autocorrelations));
        each.fold(1.0, f64::max)
    }

    /// The statistic once each row has the residuals of X of its source.
    ///
    /// In dependent rows, whole units or blocks trade places, and cannot keep their bounds if they
    /// differ in size. The statistic is studentised, and has the same distribution regardless.
    pub(crate) fn surrogate(&self, sources: &[u32], control: &Control) -> Result<f64, Error> {
        let (rows, mut x) = (sources.len(), Features::clone(&self.features[0]));
        for feature in x.lists().flatten() {
            feature.values = gather(&feature.values, sources);
            feature.variances = feature.variances.as_ref().map(|shares| gather(shares, sources));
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
        self.test([&x, &self.features[1]], ln_counts, &design, control)
    }

    /// How the rows of both X and Y depend on one another, if they do.
    pub(crate) fn blocks(&self) -> Option<Blocks<'_>> {
        self.dependence.blocks(&self.features[0].leading(), &self.features[1].leading())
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

/// The changes of a side's first residual, free of those of its terms and strata and of a drift.
///
/// Slow rows fit the coefficients badly, so both residuals keep a part of each term, and their
/// changes would agree through it.
fn free_changes(side: &Decomposition, strata: &Categories) -> Option<Residual> {
    let mut first = changes(&side.features.in_order().first()?.values);
    let all_rows = Categories::single(first.len());
    let mut fit = Regression::new(&all_rows);
    let indicators = (1..strata.count as u32).map(|s| strata.indicator(s));
    for term in side.terms.iter().cloned().chain(indicators) {
        fit.add(changes(&term));
    }
    fit.terms.push(vec![(first.len() as f64).sqrt().recip(); first.len()]);
    remove_span(std::slice::from_mut(&mut first), &fit.terms);
    Some(Residual::new(capped(first))).filter(|left| left.square > 1e-12)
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
