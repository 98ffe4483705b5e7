//! The running prediction for each row, and what it still misses.

use std::ops::Add;

use rayon::prelude::*;

use super::predictor::Predictor;
use super::response::Response;
use super::units::Units;
use super::weights::total_weight;
use crate::count::sum_by_cell;
use crate::math::linalg::dot_in_lanes;
use crate::select::constants::{LEAST_DISPERSION, LEAST_PROBABILITY};
use crate::simd::vectorised;
use crate::table::{Code, with_codes};

/// Few enough to stay in the cache, and to be summed in single precision.
const ROWS_PER_CHUNK: usize = 512;
/// Fewer are not worth handing to another thread.
const CHUNKS_PER_TASK: usize = 16;
/// Among so few cells, a row would often wait for the one before it to be added to the same sum.
const FEW_CELLS: usize = 48;

pub(crate) struct Residuals<'a> {
    pub(crate) response: &'a Response,
    pub(crate) weights: &'a [f32],
    pub(crate) units: Option<&'a Units>,
    pub(crate) outputs: usize,
    /// Probabilities or means, row by row.
    pub(crate) predictions: Vec<f32>,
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
        let means = response.means(weights);
        let (outputs, predictions) = (means.len(), means.repeat(weights.len()));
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
        let size = ROWS_PER_CHUNK * outputs;
        let mut sums = vec![[0.0; 4]; self.moments.len().div_ceil(size) * outputs];
        let chunks = self.predictions.par_chunks_mut(size).zip(self.moments.par_chunks_mut(size));
        let chunks = chunks.zip(sums.par_chunks_mut(outputs)).with_min_len(CHUNKS_PER_TASK);
        let losses = chunks.enumerate().map(|(at, ((predictions, moments), sums))| {
            let rows = at * ROWS_PER_CHUNK..weights.len().min((at + 1) * ROWS_PER_CHUNK);
            let (cells, weights) = (&cell_of_row[rows.clone()], &weights[rows.clone()]);
            let others = units.map_or(&[0.0; ROWS_PER_CHUNK][..], |all| &all.others[rows.clone()]);
            let chunk = RowChunk { cells, weights, others, predictions, moments };
            let loss = vectorised(
                #[inline(always)]
                || match response {
                    Response::Numbers(values) => chunk.of_numbers(&values[rows], &table),
                    Response::Classes(classes, ..=2) => chunk.of_two(&classes[rows], &table),
                    Response::Classes(classes, _) => chunk.of_many(&classes[rows], &table),
                },
            );
            for (output, sum) in sums.iter_mut().enumerate() {
                *sum = match outputs {
                    1 => sum_of(moments),
                    _ => moments[output..].iter().step_by(outputs).fold([0.0; 4], plus),
                };
            }
            f64::from(loss)
        });
        // They are added in order, so that no sum depends on the number of threads.
        let losses: Vec<_> = losses.collect();
        self.totals = sum_by_cell(&vec![0_u8; losses.len()], 1, &sums, outputs);
        self.loss = if is_numeric { self.totals[0][2] } else { losses.iter().sum() };
        if let Some(units) = units {
            self.correlation = self.correlation.max(units.correlation(&self.moments, outputs));
        }
    }

    /// The sums of the moments for each cell and output.
    pub(crate) fn sums_in<C: Code>(&self, cell_of_row: &[C], cells: usize) -> Vec<[f64; 4]> {
        if self.outputs > 1 || cells > FEW_CELLS {
            return sum_by_cell(cell_of_row, cells, &self.moments, self.outputs);
        }
        let (fours, moments) = (cell_of_row.as_chunks::<4>(), self.moments.as_chunks::<4>());
        let mut parts = vec![[[0.0; 4]; 4]; cells];
        vectorised(
            #[inline(always)]
            || add_in_parts(&mut parts, fours.0, moments.0),
        );
        let rest = sum_by_cell(fours.1, cells, moments.1, 1).into_iter();
        rest.zip(parts).map(|(rest, parts)| parts.iter().fold(rest, plus)).collect()
    }

    /// The same for a column's codes.
    pub(crate) fn sums_by(&self, predictor: &Predictor<'_>) -> Vec<[f64; 4]> {
        let (levels, outputs) = (predictor.coding.levels, self.outputs);
        let Some((usual, rare)) = &predictor.rare_rows else {
            return with_codes!(predictor.coding.column(), |codes| self.sums_in(codes, levels));
        };
        // The usual code has what the others leave.
        let mut sums = vec![[0.0; 4]; levels * outputs];
        for (output, total) in self.totals.iter().enumerate() {
            let mut rest = *total;
            for &(row, code) in rare {
                let moment = self.moments[row as usize * outputs + output].map(f64::from);
                let sum = &mut sums[code as usize * outputs + output];
                *sum = plus(*sum, &moment);
                rest = std::array::from_fn(|at| rest[at] - moment[at]);
            }
            sums[usual * outputs + output] =
                [rest[0], rest[1].max(0.0), rest[2].max(0.0), rest[3].max(0.0)];
        }
        sums
    }

    /// The loss of these rows, each with its weight.
    pub(crate) fn loss_of(&self, rows: &[(u32, f32)]) -> f64 {
        let loss = |row: usize| match self.response {
            Response::Numbers(values) => (values[row] - self.predictions[row]).powi(2),
            Response::Classes(classes, _) => {
                let all = &self.predictions[row * self.outputs..][..self.outputs];
                let own = all.get(usize::from(classes[row])).map_or(1.0 - all[0], |&p| p);
                -ln(own.max(LEAST_PROBABILITY))
            }
        };
        rows.iter().map(|&(row, weight)| f64::from(weight * loss(row as usize))).sum()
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
        let share = move |own: f64| if self.outputs == 1 { 1.0 } else { 1.0 - own / all };
        self.totals.iter().map(move |total| share(total[1]))
    }

    /// The number of independent observations.
    pub(crate) fn units(&self) -> f64 {
        let rows = total_weight(self.weights);
        self.units.map_or(rows, |units| rows.min(units.count as f64))
    }

    pub(crate) fn curvature(&self) -> f64 {
        self.totals.iter().map(|total| total[1]).sum()
    }
}

/// Some rows that take a step. Each way to do so returns their log loss, if they have classes.
struct RowChunk<'a, C> {
    cells: &'a [C],
    weights: &'a [f32],
    others: &'a [f32],
    predictions: &'a mut [f32],
    moments: &'a mut [[f32; 4]],
}

#[inline(always)]
fn moment(residual: f32, curvature: f32, weight: f32, others: f32) -> [f32; 4] {
    let (residuals, curvatures) = (weight * residual, weight * curvature);
    [residuals, curvatures, residuals * residual, curvatures * others]
}

impl<C: Code> RowChunk<'_, C> {
    /// Looked up apart, so that the arithmetic vectorises.
    #[inline(always)]
    fn steps(&self, table: &[f32]) -> [f32; ROWS_PER_CHUNK] {
        let mut steps = [0.0; ROWS_PER_CHUNK];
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

#[inline(always)]
fn plus<T: Copy + Add<Output = T>>(sum: [T; 4], part: &[T; 4]) -> [T; 4] {
    [sum[0] + part[0], sum[1] + part[1], sum[2] + part[2], sum[3] + part[3]]
}

/// Each of four rows in turn goes to a part of its own in its cell.
#[inline(always)]
fn add_in_parts<C: Code>(parts: &mut [[[f64; 4]; 4]], cells: &[[C; 4]], rows: &[[[f32; 4]; 4]]) {
    for (cells, rows) in cells.iter().zip(rows) {
        for at in 0..4 {
            let (part, [a, b, c, d]) = (&mut parts[cells[at].index()][at], rows[at]);
            *part = plus(*part, &[a.into(), b.into(), c.into(), d.into()]);
        }
    }
}

/// In four parts, which do not wait for each other.
fn sum_of(moments: &[[f32; 4]]) -> [f32; 4] {
    let (fours, rest) = moments.as_chunks::<4>();
    let add = |sums: [_; 4], four: &[_; 4]| std::array::from_fn(|at| plus(sums[at], &four[at]));
    let parts = fours.iter().fold([[0.0; 4]; 4], add);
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
