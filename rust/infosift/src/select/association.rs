//! How much of one variable's variation the cells of another explain, with no model between them.

use super::constants::ISOLATION_EVIDENCE;
use super::model::{ChiSquare, Predictor, Resolution};
use crate::table::{Code, with_codes};

/// What is to be explained, row by row.
pub(super) enum Outcome {
    /// Each row's class, and the number of classes.
    Classes(Vec<u8>, usize),
    /// Ranks, as shares of the rows.
    Ranks(Vec<f32>),
}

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

impl Outcome {
    /// A column's ranks or commonest categories, in the rows that the weights belong to.
    pub(super) fn of(
        predictor: &Predictor<'_>,
        rows: impl Iterator<Item = usize>,
        weights: &[f32],
    ) -> Self {
        let codes: Vec<_> =
            with_codes!(predictor.column, |codes| rows.map(|row| codes[row].index()).collect());
        if predictor.ordered > 0 {
            let values = Vec::from_iter(codes.into_iter().map(|code| code as f64));
            return Self::Ranks(ranks(&values, weights));
        }
        let Resolution { cell_of, cells } = predictor.at_depth(5);
        Self::Classes(codes.into_iter().map(|code| cell_of[code] as u8).collect(), *cells)
    }

    /// `units` is the number of independent observations that the rows hold.
    pub(super) fn association<C: Code>(
        &self,
        cell_of_row: &[C],
        cells: usize,
        weights: &[f32],
        units: f64,
    ) -> Association {
        let outputs = match self {
            Self::Classes(_, classes) => *classes,
            Self::Ranks(_) => 1,
        };
        let (mut sizes, mut sums) = (vec![0.0; cells], vec![0.0; cells * outputs]);
        let mut squares = 0.0;
        for (row, (cell, &weight)) in cell_of_row.iter().zip(weights).enumerate() {
            let (cell, weight) = (cell.index(), f64::from(weight));
            sizes[cell] += weight;
            match self {
                Self::Classes(class_of, _) => {
                    sums[cell * outputs + usize::from(class_of[row])] += weight;
                }
                Self::Ranks(ranks) => {
                    let rank = f64::from(ranks[row]);
                    (sums[cell], squares) =
                        (sums[cell] + weight * rank, squares + weight * rank * rank);
                }
            }
        }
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

/// Each value's middle rank, as a share of the weight. NaN comes last.
pub(super) fn ranks(values: &[f64], weights: &[f32]) -> Vec<f32> {
    let mut sorted: Vec<_> = values.iter().copied().map(crate::math::sort_key).zip(0..).collect();
    sorted.sort_unstable();
    let weight = |rows: &[(u64, usize)]| rows.iter().map(|r| f64::from(weights[r.1])).sum::<f64>();
    let (total, mut below, mut ranks) = (weight(&sorted), 0.0, vec![0.0; values.len()]);
    for equal in sorted.chunk_by(|a, b| a.0 == b.0) {
        let share = weight(equal) / total;
        equal.iter().for_each(|&(_, row)| ranks[row] = (below + share / 2.0) as f32);
        below += share;
    }
    ranks
}
