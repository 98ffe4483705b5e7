//! How much of one variable's variation the cells of another explain, with no model between them.

use super::constants::ISOLATION_EVIDENCE;
use super::model::{ChiSquare, Response, code_weights};
use crate::coding::{Coding, gather};
use crate::math::linalg::single;
use crate::math::middle_ranks;
use crate::table::{Code, with_codes};

/// Each share is an R², adjusted for the number of cells.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Association {
    /// For classes, this is Goodman and Kruskal's τ.
    pub(super) overall: f64,
    /// For the class that is explained best, against the rest. For ranks, the share of what cells
    /// of these sizes would explain if they did not overlap.
    pub(super) sharpest: f64,
    /// The largest share of a class's rows that fill a cell on their own, if that is no chance.
    pub(super) isolated: f64,
    /// The log odds against chance.
    pub(super) evidence: f64,
}

impl Response {
    /// Numbers must be [`ranks`]. `units` is the number of independent observations in the rows.
    pub(super) fn association(&self, cells: &Coding, weights: &[f32], units: f64) -> Association {
        let outputs = self.classes().unwrap_or(1);
        let (mut sizes, mut sums) = (vec![0.0; cells.levels], vec![0.0; cells.levels * outputs]);
        let mut squares = 0.0;
        with_codes!(cells.column(), |cells| {
            for (row, (cell, &weight)) in cells.iter().zip(weights).enumerate() {
                let (class, weight) = (self.class(row), f64::from(weight));
                let value = f64::from(self.observed(row, class));
                sizes[cell.index()] += weight;
                sums[cell.index() * outputs + class] += weight * value;
                squares += weight * value * value;
            }
        });
        let total: f64 = sizes.iter().sum();
        let filled = sizes.iter().filter(|&&size| size > 0.0).count() as f64;
        if filled < 2.0 || filled >= units {
            return Association::default();
        }
        let adjusted = |share: f64| 1.0 - (1.0 - share) * (units - 1.0) / (units - filled);
        let mut found = Association::default();
        let (mut all_between, mut all_spread, mut varying, mut entropy) = (0.0, 0.0, 0.0, 0.0);
        for output in 0..outputs {
            let cells =
                || sums[output..].iter().step_by(outputs).zip(&sizes).filter(|c| *c.1 > 0.0);
            let mean = cells().map(|(sum, _)| sum).sum::<f64>() / total;
            let between: f64 = cells().map(|(sum, size)| (sum - mean * size).powi(2) / size).sum();
            let second_moment = if outputs == 1 { squares / total } else { mean };
            let spread = total * (second_moment - mean * mean);
            if spread <= 1e-12 * total {
                continue;
            }
            (all_between, all_spread) = (all_between + between, all_spread + spread);
            varying += 1.0;
            if outputs == 1 {
                let cubes: f64 = sizes.iter().map(|size| (size / total).powi(3)).sum();
                (found.sharpest, entropy) = (12.0 * between / total / (1.0 - cubes), f64::INFINITY);
                continue;
            }
            entropy -= mean * mean.ln();
            // Any sparse column may happen to mark a class of one or two rows.
            if -units * mean * mean.ln() >= ISOLATION_EVIDENCE {
                found.sharpest = found.sharpest.max(adjusted(between / spread));
            }
            let alone = cells().filter(|(sum, size)| sum >= size).map(|(sum, _)| sum / total);
            let alone = alone.fold(0.0, f64::max);
            if -units * alone * mean.ln() >= ISOLATION_EVIDENCE {
                found.isolated = found.isolated.max(alone / mean);
            }
        }
        if varying == 0.0 {
            return Association::default();
        }
        let (share, free) = (all_between / all_spread, f64::max(varying - 1.0, 1.0));
        let statistic = ChiSquare { value: units * share * free, freedom: (filled - 1.0) * free };
        // The χ² law overstates the evidence about a rare class, which its entropy bounds.
        let evidence = statistic.log_ratio().min(units * entropy);
        Association { overall: adjusted(share), evidence, ..found }
    }
}

/// Each row's middle rank by its code, as a share of the weight.
pub(super) fn ranks(coding: &Coding, weights: &[f32]) -> Vec<f32> {
    gather(&single(&middle_ranks(&code_weights(coding, weights))), &coding.indices())
}
