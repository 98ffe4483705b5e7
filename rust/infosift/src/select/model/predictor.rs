//! A candidate column, and the coarser ways to group its values.

use std::sync::OnceLock;

use super::weights::code_weights;
use crate::coding::{Coding, Kind};
use crate::math::linalg::dot_in_lanes;
use crate::math::middle_ranks;
use crate::math::ranks::normal_quantile;
use crate::select::constants::{DEPTHS, MOST_EFFECTS, ROWS_SKETCHED};
use crate::simd::vectorised;
use crate::table::{Code, level_totals, with_codes};

/// Where one code has this share of the rows, it is quicker to visit only the others.
const USUAL_SHARE: f64 = 0.8;

/// A grouping of a column's codes into cells.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Resolution {
    pub(crate) cell_of: Vec<u32>,
    pub(crate) cells: usize,
}

#[derive(Clone)]
pub(crate) struct Predictor<'a> {
    pub(crate) coding: &'a Coding,
    /// The codes below this are in the order of their values. If there are any, one more code may
    /// stand for missing values.
    pub(crate) ordered: usize,
    /// Whether the codes are ordered but few, so that they may as well be labels.
    pub(crate) is_ordinal: bool,
    /// Whether a trend is judged as if the target had wrong values, and so is less sure.
    pub(crate) expects_errors: bool,
    /// The sum of the weights.
    pub(crate) rows: f64,
    /// The weight of each code.
    sizes: Vec<f64>,
    /// For each ordered code, the normal quantile of its middle rank.
    pub(crate) normal_scores: Vec<f64>,
    /// For each ordered code, its mean value as a standard score. Only the model has them.
    pub(super) amounts: Vec<f64>,
    /// From the coarsest to the column's own codes.
    pub(crate) resolutions: Vec<Resolution>,
    /// If most rows have one code: that code, and each other row with its own.
    pub(crate) rare_rows: Option<(usize, Vec<(u32, u32)>)>,
    /// The normal scores of some rows, centred and of length one.
    sketch: OnceLock<Vec<f32>>,
}

impl<'a> Predictor<'a> {
    /// With `has_missing`, the last code stands for missing values.
    pub(crate) fn new(coding: &'a Coding, kind: Kind, has_missing: bool, weights: &[f32]) -> Self {
        let (levels, sizes) = (coding.levels, code_weights(coding, weights));
        let ordered = if kind == Kind::Categorical { 0 } else { levels - usize::from(has_missing) };
        let groupable = if ordered > 0 { ordered } else { levels };
        let coarser = (1..=DEPTHS).take_while(|depth| 1 << depth < groupable);
        let mut resolutions: Vec<_> = match ordered {
            0 => coarser.map(|depth| commonest(&sizes, 1 << depth)).collect(),
            _ => coarser.map(|depth| halved(&sizes, ordered, depth)).collect(),
        };
        resolutions.push(Resolution { cell_of: (0..levels as u32).collect(), cells: levels });
        let rows: f64 = sizes.iter().sum();
        let rare_rows = sizes.iter().position(|&size| size >= USUAL_SHARE * rows).map(|usual| {
            let rare = (0..).zip(coding.indices()).filter(|&(_, code)| code as usize != usual);
            (usual, rare.collect())
        });
        let score = |rank: f64| normal_quantile(rank.clamp(0.005, 0.995));
        Self {
            rare_rows,
            amounts: Vec::new(),
            sketch: OnceLock::new(),
            coding,
            ordered,
            is_ordinal: kind == Kind::Ordinal,
            expects_errors: false,
            rows,
            normal_scores: middle_ranks(&sizes[..ordered]).into_iter().map(score).collect(),
            resolutions,
            sizes,
        }
    }

    /// With the column's values, a term can also be a straight line in them. But not if half the rows
    /// have one value: a sparse matrix holds such a column as ranks, and must give the same model.
    pub(crate) fn with_amounts(mut self, values: &[f64], weights: &[f32]) -> Self {
        let weighted = values.iter().zip(weights).map(|(value, &weight)| value * f64::from(weight));
        let (totals, sizes): (Vec<f64>, _) =
            (level_totals(self.coding.column(), weighted), &self.sizes[..self.ordered]);
        let rows: f64 = sizes.iter().sum();
        let mean = totals[..self.ordered].iter().sum::<f64>() / rows;
        let amounts =
            Vec::from_iter(totals.iter().zip(sizes).map(|(total, size)| total / size - mean));
        let squares: f64 =
            amounts.iter().zip(sizes).map(|(amount, size)| size * amount * amount).sum();
        if squares.is_normal() && sizes.iter().all(|size| 2.0 * size < self.rows) {
            self.amounts = amounts.iter().map(|amount| amount / (squares / rows).sqrt()).collect();
        }
        self
    }

    /// Each cell's mean normal score, centred. Two labels have an order as good as any.
    pub(super) fn scores_of(&self, part: &Resolution) -> Vec<f64> {
        let mut sums = vec![(0.0, f64::MIN_POSITIVE); part.cells];
        let scores = if self.sizes.len() == 2 { &[-1.0, 1.0][..] } else { &self.normal_scores };
        for ((&cell, score), size) in part.cell_of.iter().zip(scores).zip(&self.sizes) {
            sums[cell as usize].0 += score * size;
            sums[cell as usize].1 += size;
        }
        let mean = sums.iter().map(|one| one.0).sum::<f64>() / self.rows;
        sums.into_iter().map(|(sum, size)| sum / size - mean).collect()
    }

    /// That of the normal scores in some of the rows, if both columns are ordered. It is 1 if one
    /// is the other under other labels.
    pub(crate) fn squared_correlation(&self, other: &Self) -> Option<f32> {
        if self.ordered <= 1 || other.ordered <= 1 {
            return self.coding.is_twin_of(other.coding).then_some(1.0);
        }
        let (own, theirs) = (self.sketch(), other.sketch());
        let correlation = vectorised(
            #[inline(always)]
            || dot_in_lanes(own, theirs),
        );
        Some(correlation.powi(2))
    }

    /// The commonest categories and one cell for the rest, if they are too many for a table.
    pub(super) fn pooled(&self, outputs: usize) -> Option<Resolution> {
        let is_too_long = self.ordered == 0 && self.sizes.len() * outputs > MOST_EFFECTS;
        is_too_long.then(|| commonest(&self.sizes, MOST_EFFECTS / outputs))
    }

    fn sketch(&self) -> &[f32] {
        self.sketch.get_or_init(|| {
            let column = self.coding.column();
            let (rows, taken) = (column.rows(), column.rows().min(ROWS_SKETCHED));
            let score = |at: usize| {
                let code = with_codes!(column, |codes| codes[at * rows / taken].index());
                self.normal_scores.get(code).map_or(0.0, |&score| score as f32)
            };
            let mut scores = Vec::from_iter((0..taken).map(score));
            let mean = scores.iter().sum::<f32>() / taken as f32;
            scores.iter_mut().for_each(|score| *score -= mean);
            // The 0.001 keeps the rounding errors of a constant from passing for a shape.
            let length = (dot_in_lanes(&scores, &scores) + 1e-3).sqrt();
            scores.into_iter().map(|score| score / length).collect()
        })
    }

    /// The finest resolution with at most 2^`depth` cells for the values that are not missing.
    pub(crate) fn at_depth(&self, depth: usize) -> &Resolution {
        &self.resolutions[depth.min(self.resolutions.len()) - 1]
    }
}

/// A cell for each of the commonest categories, and the last for all the others.
fn commonest(rows: &[f64], cells: usize) -> Resolution {
    let mut codes: Vec<_> = (0..rows.len()).collect();
    codes.sort_by(|&a, &b| rows[b].total_cmp(&rows[a]));
    let mut cell_of = vec![0; rows.len()];
    for (rank, code) in codes.into_iter().enumerate() {
        cell_of[code] = rank.min(cells - 1) as u32;
    }
    Resolution { cell_of, cells }
}

/// Cuts the ordered codes nearest to their median, and each part again, `depth` times in all.
fn halved(rows: &[f64], ordered: usize, depth: usize) -> Resolution {
    let mut bounds = vec![0, ordered, rows.len()];
    for _ in 0..depth {
        let medians = bounds.windows(2).filter_map(|part| {
            let rows = &rows[part[0]..part[1]];
            let mut excess = rows.iter().sum::<f64>() / 2.0;
            let imbalance = rows.split_last()?.1.iter().map(|rows| {
                excess -= rows;
                excess.abs()
            });
            Some((part[0] + 1..).zip(imbalance).min_by(|a, b| a.1.total_cmp(&b.1))?.0)
        });
        bounds.extend(medians.collect::<Vec<_>>());
        bounds.sort_unstable();
        bounds.dedup();
    }
    let cell_of = (0..rows.len()).map(|code| bounds.partition_point(|&b| b <= code) as u32 - 1);
    Resolution { cell_of: cell_of.collect(), cells: bounds.len() - 1 }
}
