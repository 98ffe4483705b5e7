//! Functions of a row, and their correlations.

use std::ops::Range;

use rayon::prelude::*;

use crate::base::Run;
use crate::graph::nodes::Node;
use crate::math::linalg::dot;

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
    pub(crate) fn from_values(values: &[f64]) -> Self {
        Self::Values(values.iter().map(|&value| value as f32).collect())
    }

    pub(crate) fn fill(&self, rows: Range<usize>, out: &mut Vec<f64>) {
        out.clear();
        match self {
            Self::Values(values) => out.extend(values[rows].iter().map(|&value| f64::from(value))),
            Self::Product(indicators) => {
                out.resize(rows.len(), 1.0);
                for &Indicator { node, code, mean } in indicators {
                    let skipped = node.skipped.unwrap_or(u32::MAX);
                    for (value, &own) in out.iter_mut().zip(&node.codes[rows.clone()]) {
                        let otherwise = if own == skipped { 0.0 } else { -mean };
                        *value *= if own == code { 1.0 - mean } else { otherwise };
                    }
                }
            }
        }
    }
}

/// For each feature from `first` on, its correlations with itself and those before it.
/// A constant feature has zeros. If the budget runs out, later rows are left out.
pub(crate) fn correlations(
    features: &[&Regressor<'_>],
    first: usize,
    rows: usize,
    run: Run<'_>,
) -> Vec<Vec<f64>> {
    let mut products: Vec<_> = (first..features.len()).map(|i| vec![0.0; i + 1]).collect();
    let (mut chunks, mut seen) = (vec![Vec::new(); features.len()], 0);
    let mut moments = vec![(0.0, 0.0); features.len()];
    while seen < rows && (seen == 0 || !run.is_over()) {
        let range = seen..rows.min(seen + ROWS_AT_A_TIME);
        for ((feature, chunk), (sum, squares)) in features.iter().zip(&mut chunks).zip(&mut moments)
        {
            feature.fill(range.clone(), chunk);
            *sum += total(chunk);
            *squares += dot(chunk, chunk);
        }
        products.par_iter_mut().zip(&chunks[first..]).with_min_len(8).for_each(|(row, own)| {
            row.iter_mut().zip(&chunks).for_each(|(sum, other)| *sum += dot(own, other));
        });
        seen = range.end;
    }
    let scale = |&(sum, squares): &(f64, f64)| {
        let spread = squares - sum * sum / seen as f64;
        if spread > 1e-9 * squares { spread.sqrt().recip() } else { 0.0 }
    };
    let scales: Vec<_> = moments.iter().map(scale).collect();
    for (i, row) in (first..).zip(&mut products) {
        for (j, product) in row.iter_mut().enumerate() {
            *product -= moments[i].0 * moments[j].0 / seen as f64;
            *product *= scales[i] * scales[j];
        }
    }
    products
}

fn total(chunk: &[f64]) -> f64 {
    dot(chunk, &[1.0; ROWS_AT_A_TIME][..chunk.len()])
}
