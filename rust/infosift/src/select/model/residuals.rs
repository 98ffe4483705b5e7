//! The running prediction for each row, and what it still misses.

use rayon::prelude::*;

use super::predictor::Predictor;
use super::response::Response;
use super::units::Units;
use crate::count::sum_by_cell;
use crate::math::linalg::dot_in_lanes;
use crate::select::constants::{LEAST_DISPERSION, LEAST_PROBABILITY};
use crate::simd::vectorised;
use crate::table::{Code, with_codes};

/// Fixed, so that the sums do not depend on the number of threads.
const ROWS_PER_TASK: usize = 16_384;
/// Few enough to stay in the cache, and to be summed in single precision.
const ROWS_PER_BLOCK: usize = 512;

pub(crate) struct Residuals<'a> {
    pub(crate) response: &'a Response,
    pub(crate) weights: &'a [f32],
    pub(crate) units: Option<&'a Units>,
    pub(crate) outputs: usize,
    /// Probabilities or means, row by row.
    pub(crate) predictions: Vec<f32>,
    /// What every row was predicted at first.
    pub(crate) means: Vec<f32>,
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
        let mut sums = vec![0.0; outputs.max(2)];
        for (row, &weight) in weights.iter().enumerate() {
            match response {
                Response::Classes(classes, _) => {
                    sums[usize::from(classes[row])] += f64::from(weight)
                }
                Response::Numbers(values) => sums[0] += f64::from(weight * values[row]),
            }
        }
        let means = Vec::from_iter(
            sums[..outputs].iter().map(|sum| (sum / total.max(f64::MIN_POSITIVE)) as f32),
        );
        let predictions = means.repeat(weights.len());
        let mut residuals = Self {
            response,
            weights,
            units,
            outputs,
            moments: vec![[0.0; 4]; predictions.len()],
            predictions,
            means,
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
        let update = |(task, (predictions, moments)): (usize, (&mut [f32], &mut [[f32; 4]]))| {
            let (mut totals, mut loss) = (vec![[0.0; 4]; outputs], 0.0);
            let size = ROWS_PER_BLOCK * outputs;
            let firsts = (task * ROWS_PER_TASK..).step_by(ROWS_PER_BLOCK);
            for (first, (predictions, moments)) in
                firsts.zip(predictions.chunks_mut(size).zip(moments.chunks_mut(size)))
            {
                let rows = first..first + predictions.len() / outputs;
                let block = Block {
                    cells: &cell_of_row[rows.clone()],
                    weights: &weights[rows.clone()],
                    others: units
                        .map_or(&[0.0; ROWS_PER_BLOCK], |units| &units.others[rows.clone()]),
                    predictions,
                    moments,
                };
                loss += f64::from(vectorised(
                    #[inline(always)]
                    || match response {
                        Response::Numbers(values) => block.of_numbers(&values[rows], &table),
                        Response::Classes(classes, ..=2) => block.of_two(&classes[rows], &table),
                        Response::Classes(classes, _) => block.of_many(&classes[rows], &table),
                    },
                ));
                for (output, total) in totals.iter_mut().enumerate() {
                    let sum = match outputs {
                        1 => sum_of(moments),
                        _ => moments[output..].iter().step_by(outputs).fold([0.0; 4], plus),
                    };
                    *total = std::array::from_fn(|at| total[at] + f64::from(sum[at]));
                }
            }
            (totals, loss)
        };
        let size = ROWS_PER_TASK * outputs;
        let parts: Vec<_> = if weights.len() <= ROWS_PER_TASK {
            vec![update((0, (&mut self.predictions, &mut self.moments)))]
        } else {
            let tasks =
                self.predictions.par_chunks_mut(size).zip(self.moments.par_chunks_mut(size));
            tasks.enumerate().map(update).collect()
        };
        (self.totals, self.loss) = (vec![[0.0; 4]; outputs], 0.0);
        for (totals, loss) in parts {
            for (sum, part) in self.totals.iter_mut().zip(totals) {
                *sum = std::array::from_fn(|at| sum[at] + part[at]);
            }
            self.loss += loss;
        }
        if is_numeric {
            self.loss = self.totals[0][2];
        }
        if let Some(units) = units {
            let residual = |row, output| {
                f64::from(response.observed(row, output) - self.predictions[row * outputs + output])
            };
            self.correlation = self.correlation.max(units.correlation(weights, outputs, residual));
        }
    }

    /// The sums of the moments for each of a column's codes, and each output.
    pub(crate) fn sums_by(&self, predictor: &Predictor<'_>) -> Vec<[f64; 4]> {
        let (levels, outputs) = (predictor.column.levels(), self.outputs);
        let Some((usual, rare)) = &predictor.rare_rows else {
            return with_codes!(predictor.column, |codes| {
                sum_by_cell(codes, levels, &self.moments, outputs)
            });
        };
        // The usual code has what the others leave.
        let mut sums = vec![[0.0; 4]; levels * outputs];
        for (output, total) in self.totals.iter().enumerate() {
            let mut rest = *total;
            for &(row, code) in rare {
                let moment = self.moments[row as usize * outputs + output].map(f64::from);
                let sum = &mut sums[code as usize * outputs + output];
                *sum = std::array::from_fn(|at| sum[at] + moment[at]);
                rest = std::array::from_fn(|at| rest[at] - moment[at]);
            }
            sums[usual * outputs + output] =
                [rest[0], rest[1].max(0.0), rest[2].max(0.0), rest[3].max(0.0)];
        }
        sums
    }

    /// The loss of these rows, each with its weight.
    pub(crate) fn loss_of(&self, rows: &[(u32, f32)]) -> f64 {
        let loss = |&(row, weight): &(u32, f32)| {
            let predictions = &self.predictions[row as usize * self.outputs..][..self.outputs];
            f64::from(
                weight
                    * match self.response {
                        Response::Numbers(values) => {
                            (values[row as usize] - predictions[0]).powi(2)
                        }
                        Response::Classes(classes, _) => {
                            let p = predictions.get(usize::from(classes[row as usize]));
                            -ln(p.map_or(1.0 - predictions[0], |&p| p).max(LEAST_PROBABILITY))
                        }
                    },
            )
        };
        rows.iter().map(loss).sum()
    }

    /// The variance of a residual for each unit of curvature.
    pub(crate) fn dispersion(&self) -> f64 {
        let sum = |moment: usize| self.totals.iter().map(|total| total[moment]).sum::<f64>();
        let dispersion = (sum(2) / sum(1)).max(f64::MIN_POSITIVE);
        match self.response {
            Response::Classes(..) => dispersion.clamp(LEAST_DISPERSION, 1.0),
            Response::Numbers(_) => dispersion,
        }
    }

    /// How much each output counts in a χ² statistic. The residuals of a row add up to zero over
    /// the classes, so the outputs have one degree of freedom fewer than their number.
    pub(crate) fn output_shares(&self) -> impl Iterator<Item = f64> {
        let all = self.curvature().max(f64::MIN_POSITIVE);
        self.totals
            .iter()
            .map(move |total| if self.outputs == 1 { 1.0 } else { 1.0 - total[1] / all })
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

/// Some rows that take a step. Each way to do so returns their log loss, if they have classes.
struct Block<'a, C> {
    cells: &'a [C],
    weights: &'a [f32],
    others: &'a [f32],
    predictions: &'a mut [f32],
    moments: &'a mut [[f32; 4]],
}

#[inline(always)]
fn moment(residual: f32, curvature: f32, weight: f32, others: f32) -> [f32; 4] {
    [
        weight * residual,
        weight * curvature,
        weight * residual * residual,
        weight * curvature * others,
    ]
}

impl<C: Code> Block<'_, C> {
    /// Looked up apart, so that the arithmetic vectorises.
    #[inline(always)]
    fn steps(&self, table: &[f32]) -> [f32; ROWS_PER_BLOCK] {
        let mut steps = [0.0; ROWS_PER_BLOCK];
        steps.iter_mut().zip(self.cells).for_each(|(step, cell)| *step = table[cell.index()]);
        steps
    }

    #[inline(always)]
    fn of_numbers(self, values: &[f32], table: &[f32]) -> f32 {
        let steps = self.steps(table);
        let rows = self.predictions.iter_mut().zip(self.moments).zip(values.iter().zip(&steps));
        for (((mean, own), (value, step)), (&weight, &others)) in
            rows.zip(self.weights.iter().zip(self.others))
        {
            *mean += step;
            *own = moment(value - *mean, 1.0, weight, others);
        }
        0.0
    }

    #[inline(always)]
    fn of_two(self, classes: &[u8], odds: &[f32]) -> f32 {
        let mut steps = self.steps(odds);
        let rows =
            self.predictions.iter_mut().zip(self.moments).zip(classes.iter().zip(&mut steps));
        for (((p, own), (&class, step)), (&weight, &others)) in
            rows.zip(self.weights.iter().zip(self.others))
        {
            let scaled = *p * *step;
            *p = (scaled / (scaled + (1.0 - *p))).clamp(LEAST_PROBABILITY, 1.0 - LEAST_PROBABILITY);
            let observed = f32::from(u8::from(class == 0));
            *own = moment(observed - *p, *p * (1.0 - *p), weight, others);
            *step = -ln((1.0 - observed - *p).abs());
        }
        dot_in_lanes(&steps[..self.weights.len()], self.weights)
    }

    #[inline(always)]
    fn of_many(self, classes: &[u8], odds: &[f32]) -> f32 {
        let (outputs, mut loss) = (self.predictions.len() / classes.len(), 0.0);
        let rows =
            self.predictions.chunks_exact_mut(outputs).zip(self.moments.chunks_exact_mut(outputs));
        for (row, (predictions, moments)) in rows.enumerate() {
            let steps = &odds[self.cells[row].index() * outputs..][..outputs];
            predictions.iter_mut().zip(steps).for_each(|(p, odds)| *p *= odds);
            let (scale, class) =
                (predictions.iter().sum::<f32>().recip(), usize::from(classes[row]));
            for (output, (p, own)) in predictions.iter_mut().zip(moments).enumerate() {
                *p = (*p * scale).max(LEAST_PROBABILITY);
                let observed = f32::from(u8::from(class == output));
                *own = moment(observed - *p, *p * (1.0 - *p), self.weights[row], self.others[row]);
            }
            loss -= self.weights[row] * ln(predictions[class]);
        }
        loss
    }
}

fn plus(sum: [f32; 4], part: &[f32; 4]) -> [f32; 4] {
    std::array::from_fn(|at| sum[at] + part[at])
}

/// In four parts, which do not wait for each other.
fn sum_of(moments: &[[f32; 4]]) -> [f32; 4] {
    let (fours, rest) = moments.as_chunks::<4>();
    let parts = fours
        .iter()
        .fold([[0.0; 4]; 4], |sums, four| std::array::from_fn(|at| plus(sums[at], &four[at])));
    parts.iter().chain(rest).fold([0.0; 4], plus)
}

/// The logarithm of a positive number, to single precision, in a form that vectorises.
#[inline(always)]
fn ln(x: f32) -> f32 {
    let exponent = (x.to_bits() as i32 - std::f32::consts::FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    let mantissa = f32::from_bits((x.to_bits() as i32 - (exponent << 23)) as u32);
    let s = (mantissa - 1.0) / (mantissa + 1.0);
    let series = 2.0 + s * s * (2.0 / 3.0 + s * s * (2.0 / 5.0 + s * s * (2.0 / 7.0)));
    exponent as f32 * std::f32::consts::LN_2 + s * series
}
