//! Functions of a row, and their correlations.

use std::cmp::Reverse;
use std::ops::Range;

use rayon::prelude::*;

use crate::base::Run;
use crate::graph::constants::{
    INDICATORS, LEAST_INDICATORS_A_COLUMN, LEAST_ROWS_AN_INDICATOR, MOST_INDICATORS_A_COLUMN,
    MOST_PRODUCTS,
};
use crate::graph::nodes::Node;
use crate::math::linalg::{dot, double, single};

/// So many rows of a few hundred features stay in the processor's cache.
const ROWS_AT_A_TIME: usize = 512;

/// A feature that the score regresses on.
pub(crate) enum Regressor<'a> {
    Values(Vec<f32>),
    Product(Vec<Indicator<'a>>),
}

/// Whether a node has this code, less the mean of that. It is 0 where the node is skipped.
#[derive(Clone, Copy)]
pub(crate) struct Indicator<'a> {
    pub(crate) node: &'a Node,
    pub(crate) code: u32,
    pub(crate) mean: f64,
}

impl Regressor<'_> {
    pub(crate) fn values(&self, rows: Range<usize>) -> Vec<f64> {
        let indicators = match self {
            Self::Values(values) => return double(&values[rows]),
            Self::Product(indicators) => indicators,
        };
        let mut values = vec![1.0; rows.len()];
        for &Indicator { node, code, mean } in indicators {
            let skipped = node.skipped.unwrap_or(u32::MAX);
            for (value, &own) in values.iter_mut().zip(&node.codes[rows.clone()]) {
                let otherwise = if own == skipped { 0.0 } else { -mean };
                *value *= if own == code { 1.0 - mean } else { otherwise };
            }
        }
        values
    }
}

/// A node's indicators in a table of so many columns, and the rows of the codes that get none.
fn indicators(node: &Node, columns: usize) -> (Vec<Indicator<'_>>, usize) {
    let sizes = node.coding.sizes().into_iter().take(node.levels()).map(|rows| rows as usize);
    let mut counts: Vec<_> = (0..).zip(sizes).collect();
    let rows_of = |counts: &[(u32, usize)]| counts.iter().map(|&(_, rows)| rows).sum::<usize>();
    let present = rows_of(&counts);
    counts.retain(|&(_, rows)| rows >= LEAST_ROWS_AN_INDICATOR);
    counts.sort_by_key(|&(_, rows)| Reverse(rows));
    let most = (INDICATORS / columns).min(present / 20);
    counts.truncate(most.clamp(LEAST_INDICATORS_A_COLUMN, MOST_INDICATORS_A_COLUMN));
    let others = present - rows_of(&counts);
    // The commonest category is then the one that needs no indicator.
    let baseline = usize::from(others < LEAST_ROWS_AN_INDICATOR);
    let indicator = |(code, rows)| Indicator { node, code, mean: rows as f64 / present as f64 };
    (counts.into_iter().skip(baseline).map(indicator).collect(), others)
}

/// Whether it is a category of which over a twentieth of the rows have no indicator.
pub(crate) fn is_pooled(node: &Node, columns: usize) -> bool {
    !node.is_numeric() && 20 * indicators(node, columns).1 > node.codes.len().max(200)
}

/// The products of the indicators of two or more of these nodes, unless they are too many.
pub(crate) fn products<'a>(
    nodes: impl Iterator<Item = &'a Node>,
    columns: usize,
) -> Option<Vec<Regressor<'a>>> {
    let mut products = vec![Vec::new()];
    for node in nodes {
        let (own, before) = (indicators(node, columns).0, products.clone());
        for one in own {
            products.extend(before.iter().map(|factors| [factors, &[one][..]].concat()));
        }
    }
    products.retain(|factors| factors.len() > 1);
    (products.len() <= MOST_PRODUCTS)
        .then(|| products.into_iter().map(Regressor::Product).collect())
}

/// The features that a node has whatever the other columns are.
pub(crate) fn leading(node: &Node, columns: usize) -> Vec<Regressor<'_>> {
    let alone = |indicator| Regressor::Product(vec![indicator]);
    if !node.is_numeric() {
        return indicators(node, columns).0.into_iter().map(alone).collect();
    }
    let is_common =
        |&gap: &u32| node.coding.sizes()[gap as usize] as usize >= LEAST_ROWS_AN_INDICATOR;
    let gap = node.gap.filter(|_| node.skipped.is_none()).filter(is_common);
    let gap = gap.map(|code| alone(Indicator { node, code, mean: 0.0 }));
    let [scores, _] = node.transforms();
    [mean_in_gaps(node, scores)].into_iter().chain(gap).collect()
}

/// 1 and then cos πju of a number's quantiles u, for so many j from 1. All are 0 in its gaps.
pub(crate) fn waves(node: &Node, count: usize) -> Vec<Vec<f64>> {
    let present = node.values.iter().map(|value| f64::from(!value.is_nan())).collect();
    let [_, wave] = node.transforms();
    let mut all = vec![present, wave.clone()];
    for last in 1..count {
        let rows = all[1].iter().zip(&all[last]).zip(&all[last - 1]);
        all.push(rows.map(|((first, last), before)| 2.0 * first * last - before).collect());
    }
    all
}

/// Fills the gaps of a function that is 0 there, so that it says nothing of being missing.
pub(crate) fn mean_in_gaps(node: &Node, function: &[f64]) -> Regressor<'static> {
    let mut filled = single(function);
    if node.gap.is_some() {
        let present = node.values.iter().filter(|value| !value.is_nan()).count();
        let mean = function.iter().sum::<f64>() / present.max(1) as f64;
        let gaps = filled.iter_mut().zip(&node.values).filter(|(_, value)| value.is_nan());
        gaps.for_each(|(own, _)| *own = mean as f32);
    }
    Regressor::Values(filled)
}

/// The factor that gives length one to centred values with these sums. It is 0 for a constant.
pub(crate) fn unit_scale(sum: f64, squares: f64, rows: usize) -> f64 {
    let spread = squares - sum * sum / rows as f64;
    if spread > 1e-9 * squares { spread.sqrt().recip() } else { 0.0 }
}

/// For each feature from `first` on, its correlations with itself and those before it.
/// A constant feature has zeros. If the budget runs out, later rows are left out.
pub(crate) fn correlations(
    features: &[Regressor<'_>],
    first: usize,
    rows: usize,
    run: Run<'_>,
) -> Vec<Vec<f64>> {
    let mut products: Vec<_> = (first..features.len()).map(|i| vec![0.0; i + 1]).collect();
    let (mut moments, mut seen) = (vec![(0.0, 0.0); features.len()], 0);
    while seen < rows && (seen == 0 || !run.is_over()) {
        let range = seen..rows.min(seen + ROWS_AT_A_TIME);
        let chunks = Vec::from_iter(features.iter().map(|feature| feature.values(range.clone())));
        for (chunk, (sum, squares)) in chunks.iter().zip(&mut moments) {
            *sum += dot(chunk, &[1.0; ROWS_AT_A_TIME][..chunk.len()]);
            *squares += dot(chunk, chunk);
        }
        products.par_iter_mut().zip(&chunks[first..]).with_min_len(8).for_each(|(row, own)| {
            row.iter_mut().zip(&chunks).for_each(|(sum, other)| *sum += dot(own, other));
        });
        seen = range.end;
    }
    let scales = Vec::from_iter(moments.iter().map(|&(sum, all)| unit_scale(sum, all, seen)));
    for (i, row) in (first..).zip(&mut products) {
        for (j, product) in row.iter_mut().enumerate() {
            *product -= moments[i].0 * moments[j].0 / seen as f64;
            *product *= scales[i] * scales[j];
        }
    }
    products
}
