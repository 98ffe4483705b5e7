//! Rows that belong together, such as a patient's visits, and so hold less evidence than as many
//! independent rows.

use super::predictor::{Predictor, Resolution};
use super::weights::code_weights;
use crate::coding::Coding;

pub(crate) struct Units {
    pub(crate) count: usize,
    /// The rows of each unit that has several, and their weight.
    members: Vec<(Vec<usize>, f64)>,
    /// For each row, the weight of the other rows in its unit.
    pub(crate) others: Vec<f32>,
    /// For each column, how far rows of one unit agree in it, from 0 to 1.
    pub(crate) agreements: Vec<f64>,
}

impl Units {
    pub(crate) fn new(coding: &Coding, weights: &[f32], predictors: &[Predictor<'_>]) -> Self {
        let sizes = code_weights(coding, weights);
        let mut members = Vec::from_iter(sizes.iter().map(|&size| (Vec::new(), size)));
        let mut others = Vec::new();
        for (row, unit) in coding.indices().into_iter().enumerate() {
            members[unit as usize].0.push(row);
            others.push((sizes[unit as usize] - 1.0).max(0.0) as f32);
        }
        members.retain(|&(_, size)| size > 1.0);
        let mut units = Self { count: coding.levels, members, others, agreements: Vec::new() };
        let agreement = |predictor: &Predictor<'_>| {
            let codes = predictor.coding.indices();
            let kappa = |depth| units.kappa(&codes, predictor.at_depth(depth), weights);
            // Cutting numbers into cells hides up to a third of their correlation.
            (2.0 * kappa(1).max(kappa(usize::MAX))).clamp(0.0, 1.0)
        };
        units.agreements = predictors.iter().map(agreement).collect();
        units
    }

    /// The intraclass correlation of the residuals that have these moments, pooled over `outputs`.
    pub(crate) fn correlation(&self, moments: &[[f32; 4]], outputs: usize) -> f64 {
        let (mut products, mut most) = (0.0, 0.0);
        for (rows, size) in &self.members {
            for output in 0..outputs {
                let own = rows.iter().map(|row| moments[row * outputs + output].map(f64::from));
                let (sum, squares) =
                    own.fold((0.0, 0.0), |all, own| (all.0 + own[0], all.1 + own[2]));
                products += (sum * sum - squares) / size;
                most += squares * (size - 1.0) / size;
            }
        }
        if most > 0.0 { (products / most).clamp(0.0, 1.0) } else { 0.0 }
    }

    /// Fleiss's kappa: how much more often than by chance two rows of a unit share a cell.
    fn kappa(&self, codes: &[u32], resolution: &Resolution, weights: &[f32]) -> f64 {
        let cell = |row: usize| resolution.cell_of[codes[row] as usize] as usize;
        let (mut in_unit, mut in_all) = (vec![0.0; resolution.cells], vec![0.0; resolution.cells]);
        let (mut agreeing, mut pairs, mut total) = (0.0, 0.0, 0.0);
        for (rows, size) in &self.members {
            rows.iter().for_each(|&row| in_unit[cell(row)] += f64::from(weights[row]));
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
}
