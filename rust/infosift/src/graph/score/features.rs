//! Functions of a row, and their correlations.

use std::ops::Range;

use rayon::prelude::*;

use crate::base::Run;
use crate::math::linalg::dot;

/// So many rows of a few hundred features stay in the processor's cache.
const ROWS_AT_A_TIME: usize = 512;

#[derive(Clone)]
pub(crate) enum Feature<'a> {
    Values(Vec<f32>),
    /// 1 where each of these columns has its code, else 0.
    Indicator(Vec<(&'a [u32], u32)>),
}

impl Feature<'_> {
    pub(crate) fn from_values(values: &[f64]) -> Self {
        Self::Values(values.iter().map(|&value| value as f32).collect())
    }

    pub(crate) fn fill(&self, rows: Range<usize>, out: &mut Vec<f64>) {
        out.clear();
        match self {
            Self::Values(values) => out.extend(values[rows].iter().map(|&value| f64::from(value))),
            Self::Indicator(conditions) => {
                out.resize(rows.len(), 1.0);
                for (codes, wanted) in conditions {
                    for (value, code) in out.iter_mut().zip(&codes[rows.clone()]) {
                        *value = if code == wanted { *value } else { 0.0 };
                    }
                }
            }
        }
    }
}

/// For each feature from `first` on, its correlations with itself and those before it.
/// A constant feature has zeros. If the budget runs out, later rows are left out.
pub(crate) fn correlations(
    features: &[&Feature<'_>],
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

/// Takes out of a vector its part along one of length 1.
pub(crate) fn remove_component(vector: &mut [f64], unit: &[f64]) {
    let weight = dot(vector, unit);
    vector.iter_mut().zip(unit).for_each(|(value, unit)| *value -= weight * unit);
}
