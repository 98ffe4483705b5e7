//! Rows that belong together, such as a patient's visits, and so hold less evidence than as many
//! independent rows.

use super::predictor::{Predictor, Resolution};
use crate::table::{Code, Column, level_totals, with_codes};

pub(crate) struct Units {
    /// The rows, unit by unit.
    rows: Vec<u32>,
    unit_of: Vec<u32>,
    /// The weight of each unit's rows.
    sizes: Vec<f64>,
    /// For each row, the weight of the other rows in its unit.
    pub(crate) others: Vec<f32>,
    /// For each column, how far rows of one unit agree in it, from 0 to 1.
    pub(crate) agreements: Vec<f64>,
}

impl Units {
    pub(crate) fn new(units: Column<'_>, weights: &[f32], predictors: &[Predictor<'_>]) -> Self {
        let unit_of: Vec<_> =
            with_codes!(units, |codes| codes.iter().map(|code| code.index() as u32).collect());
        let mut rows: Vec<_> = (0..unit_of.len() as u32).collect();
        rows.sort_by_key(|&row| unit_of[row as usize]);
        let sizes: Vec<f64> = level_totals(units, weights.iter().copied().map(f64::from));
        let others =
            unit_of.iter().map(|&unit| (sizes[unit as usize] - 1.0).max(0.0) as f32).collect();
        let mut units = Self { rows, unit_of, sizes, others, agreements: Vec::new() };
        let agreement = |predictor: &Predictor<'_>| {
            let kappa = |depth| units.kappa(predictor.column, predictor.at_depth(depth), weights);
            // Cutting numbers into cells hides up to a third of their correlation.
            (2.0 * kappa(1).max(kappa(usize::MAX))).clamp(0.0, 1.0)
        };
        units.agreements = predictors.iter().map(agreement).collect();
        units
    }

    pub(crate) fn count(&self) -> usize {
        self.sizes.len()
    }

    pub(crate) fn of(&self, row: usize) -> usize {
        self.unit_of[row] as usize
    }

    /// The intraclass correlation of values with mean zero, pooled over `outputs`.
    pub(crate) fn correlation(
        &self,
        weights: &[f32],
        outputs: usize,
        value: impl Fn(usize, usize) -> f64,
    ) -> f64 {
        let (mut products, mut most) = (0.0, 0.0);
        for (rows, size) in self.with_several_rows() {
            for output in 0..outputs {
                let (sum, squares) = rows.iter().fold((0.0, 0.0), |(sum, squares), &row| {
                    let (weight, value) = (weights[row as usize], value(row as usize, output));
                    (sum + f64::from(weight) * value, squares + f64::from(weight) * value * value)
                });
                products += (sum * sum - squares) / size;
                most += squares * (size - 1.0) / size;
            }
        }
        if most > 0.0 { (products / most).clamp(0.0, 1.0) } else { 0.0 }
    }

    /// Fleiss's kappa: how much more often than by chance two rows of a unit share a cell.
    fn kappa(&self, column: Column<'_>, resolution: &Resolution, weights: &[f32]) -> f64 {
        let cell = |row: u32| {
            resolution.cell_of[with_codes!(column, |codes| codes[row as usize].index())] as usize
        };
        let (mut in_unit, mut in_all) = (vec![0.0; resolution.cells], vec![0.0; resolution.cells]);
        let (mut agreeing, mut pairs, mut total) = (0.0, 0.0, 0.0);
        for (rows, size) in self.with_several_rows() {
            rows.iter().for_each(|&row| in_unit[cell(row)] += f64::from(weights[row as usize]));
            for &row in rows {
                let count = std::mem::take(&mut in_unit[cell(row)]);
                agreeing += count * (count - 1.0) / size;
                in_all[cell(row)] += count;
            }
            (pairs, total) = (pairs + size - 1.0, total + size);
        }
        let chance: f64 = in_all.iter().map(|count| (count / total).powi(2)).sum();
        if pairs > 0.0 && chance < 1.0 { (agreeing / pairs - chance) / (1.0 - chance) } else { 0.0 }
    }

    fn with_several_rows(&self) -> impl Iterator<Item = (&[u32], f64)> {
        let units = self.rows.chunk_by(|&a, &b| self.of(a as usize) == self.of(b as usize));
        units.zip(self.sizes.iter().copied()).filter(|&(_, size)| size > 1.0)
    }
}
