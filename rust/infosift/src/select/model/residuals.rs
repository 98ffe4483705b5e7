//! The running prediction for each row, and what it still misses.

use rayon::prelude::*;

use super::response::Response;
use super::units::Units;
use crate::select::constants::LEAST_PROBABILITY;
use crate::table::Code;

/// Fixed, so that the sums do not depend on the number of threads.
const ROWS_PER_TASK: usize = 16_384;

pub(crate) struct Residuals<'a> {
    pub(crate) response: &'a Response,
    pub(crate) weights: &'a [f32],
    pub(crate) units: Option<&'a Units>,
    pub(crate) outputs: usize,
    /// Probabilities or means, row by row.
    predictions: Vec<f32>,
    /// For each prediction, times its row's weight: the residual, the loss's curvature, the squared
    /// residual, and the curvature times the other rows of its unit.
    pub(crate) moments: Vec<[f32; 4]>,
    /// The sums of the moments for each output.
    pub(crate) totals: Vec<[f64; 4]>,
    /// The log loss or the squared error.
    pub(crate) loss: f64,
    /// The largest correlation so far among the residuals of a unit. Fitting a column that is
    /// constant in each unit hides some of it.
    pub(crate) correlation: f64,
}

impl<'a> Residuals<'a> {
    /// Predicts the mean for every row.
    pub(crate) fn new(
        response: &'a Response,
        weights: &'a [f32],
        units: Option<&'a Units>,
    ) -> Self {
        let outputs = response.outputs();
        let total: f64 = weights.iter().copied().map(f64::from).sum();
        let mean = |output| {
            let rows = weights.iter().enumerate();
            let parts =
                rows.map(|(row, weight)| f64::from(weight * response.observed(row, output)));
            (parts.sum::<f64>() / total.max(f64::MIN_POSITIVE)) as f32
        };
        let predictions = (0..outputs).map(mean).collect::<Vec<_>>().repeat(weights.len());
        let mut residuals = Self {
            response,
            weights,
            units,
            outputs,
            moments: vec![[0.0; 4]; predictions.len()],
            predictions,
            totals: Vec::new(),
            loss: 0.0,
            correlation: 0.0,
        };
        residuals.add(&vec![0_u8; weights.len()], &vec![0.0; outputs]);
        residuals
    }

    /// Adds a table, with an entry for each cell and output, to the log-odds or the means.
    pub(crate) fn add<C: Code>(&mut self, cell_of_row: &[C], table: &[f64]) {
        let Self { response, weights, units, outputs, .. } = *self;
        let is_numeric = matches!(response, Response::Numbers(_));
        let table: Vec<_> =
            table.iter().map(|&step| (if is_numeric { step } else { step.exp() }) as f32).collect();
        let update = |(chunk, (predictions, moments)): (usize, (&mut [f32], &mut [[f32; 4]]))| {
            let (mut totals, mut loss) = (vec![[0.0; 4]; outputs], 0.0);
            let rows = predictions.chunks_exact_mut(outputs).zip(moments.chunks_exact_mut(outputs));
            for (row, (predictions, moments)) in (chunk * ROWS_PER_TASK..).zip(rows) {
                step(
                    predictions,
                    &table[cell_of_row[row].index() * outputs..][..outputs],
                    is_numeric,
                );
                let (weight, others) = (weights[row], units.map_or(0.0, |units| units.others(row)));
                let parts = predictions.iter().zip(moments.iter_mut()).zip(&mut totals);
                for (output, ((&p, moment), total)) in parts.enumerate() {
                    let residual = response.observed(row, output) - p;
                    let curvature = if is_numeric { 1.0 } else { p * (1.0 - p) };
                    *moment = [residual, curvature, residual * residual, curvature * others]
                        .map(|value| weight * value);
                    *total = std::array::from_fn(|at| total[at] + f64::from(moment[at]));
                }
                loss += f64::from(match response {
                    Response::Numbers(_) => moments[0][2],
                    Response::Classes(classes, _) => {
                        let p = predictions.get(usize::from(classes[row]));
                        -weight * p.map_or(1.0 - predictions[0], |&p| p).max(LEAST_PROBABILITY).ln()
                    }
                });
            }
            (totals, loss)
        };
        let size = ROWS_PER_TASK * outputs;
        let chunks = self.predictions.par_chunks_mut(size).zip(self.moments.par_chunks_mut(size));
        (self.totals, self.loss) = (vec![[0.0; 4]; outputs], 0.0);
        for (totals, loss) in chunks.enumerate().map(update).collect::<Vec<_>>() {
            for (sum, part) in self.totals.iter_mut().zip(totals) {
                *sum = std::array::from_fn(|at| sum[at] + part[at]);
            }
            self.loss += loss;
        }
        if let Some(units) = units {
            let residual = |row, output| {
                f64::from(response.observed(row, output) - self.predictions[row * outputs + output])
            };
            self.correlation = self.correlation.max(units.correlation(weights, outputs, residual));
        }
    }

    /// The variance of a residual for each unit of curvature.
    pub(crate) fn dispersion(&self) -> f64 {
        let sum = |moment: usize| self.totals.iter().map(|total| total[moment]).sum::<f64>();
        let dispersion = (sum(2) / sum(1)).max(f64::MIN_POSITIVE);
        match self.response {
            Response::Classes(..) => dispersion.min(1.0),
            Response::Numbers(_) => dispersion,
        }
    }

    /// How much each output counts in a χ² statistic. The residuals of a row add up to zero over
    /// the classes, so the outputs have one degree of freedom fewer than their number.
    pub(crate) fn output_shares(&self) -> Vec<f64> {
        let all = self.curvature().max(f64::MIN_POSITIVE);
        match self.outputs {
            1 => vec![1.0],
            _ => self.totals.iter().map(|total| 1.0 - total[1] / all).collect(),
        }
    }

    /// The number of independent observations.
    pub(crate) fn units(&self) -> f64 {
        let rows = self.weights.iter().copied().map(f64::from).sum();
        self.units.map_or(rows, |units| f64::min(units.count() as f64, rows))
    }

    pub(crate) fn curvature(&self) -> f64 {
        self.totals.iter().map(|total| total[1]).sum()
    }
}

/// Adds to a mean, or multiplies the odds.
#[inline(always)]
fn step(predictions: &mut [f32], steps: &[f32], is_numeric: bool) {
    match predictions {
        [mean] if is_numeric => *mean += steps[0],
        [p] => {
            let scaled = *p * steps[0];
            *p = (scaled / (scaled + (1.0 - *p))).clamp(LEAST_PROBABILITY, 1.0 - LEAST_PROBABILITY);
        }
        _ => {
            predictions.iter_mut().zip(steps).for_each(|(p, odds)| *p *= odds);
            let scale = predictions.iter().sum::<f32>().recip();
            predictions.iter_mut().for_each(|p| *p = (*p * scale).max(LEAST_PROBABILITY));
        }
    }
}
