//! How far the residuals in a table's cells lie from zero, and how far chance would put them.

use std::ops::{Add, Sub};

use super::predictor::Resolution;
use super::residuals::Residuals;
use crate::count::sum_by_cell;
use crate::select::constants::SMOOTHING;
use crate::table::Code;

/// A statistic Σ G² / (H + λ), and its mean on residuals that are noise.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct ChiSquare {
    pub(crate) value: f64,
    pub(crate) freedom: f64,
}

impl ChiSquare {
    /// The log of the likelihood ratio of normal effects, of the likeliest size, against none.
    ///
    /// It is also Chernoff's bound: chance reaches x with probability under e⁻ˣ. A statistic under
    /// its mean gets a negative sign, so that it still has a rank.
    pub(crate) fn log_ratio(self) -> f64 {
        if self.freedom < 1e-9 {
            return f64::MIN;
        }
        let ratio = (self.value / self.freedom).max(1e-9);
        (self.freedom / 2.0 * (ratio - 1.0 - ratio.ln())).copysign(ratio - 1.0)
    }

    /// James and Stein's share of the cells' estimates that is not chance.
    pub(crate) fn reliability(self) -> f64 {
        (1.0 - self.freedom / self.value).max(0.1)
    }

    /// What this statistic adds to that of a coarser table.
    pub(crate) fn beyond(self, coarser: Self) -> Self {
        Self {
            value: self.value - coarser.value,
            freedom: (self.freedom - coarser.freedom).max(1.0),
        }
    }
}

/// The sums over a cell's rows, in units where a residual's variance is its curvature.
#[derive(Debug, Clone, Copy, Default)]
struct Cell {
    residual: f64,
    curvature: f64,
    square: f64,
}

impl Add for Cell {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            residual: self.residual + other.residual,
            curvature: self.curvature + other.curvature,
            square: self.square + other.square,
        }
    }
}

impl Sub for Cell {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self {
            residual: self.residual - other.residual,
            curvature: self.curvature - other.curvature,
            square: self.square - other.square,
        }
    }
}

impl Cell {
    /// One outlier, or two rows of a rare class, would pass for evidence by the curvature alone.
    fn variance(self) -> f64 {
        self.curvature.max(f64::midpoint(self.curvature, self.square)) + SMOOTHING
    }

    fn newton_step(self) -> f64 {
        self.residual / (self.curvature + SMOOTHING)
    }
}

/// The residuals summed for each cell and output, less their overall mean.
#[derive(Clone)]
pub(crate) struct CellSums<'a> {
    cells: Vec<Cell>,
    totals: Vec<Cell>,
    output_shares: &'a [f64],
}

impl<'a> CellSums<'a> {
    /// `agreement` says how far the rows of one unit fall in one cell, and `inflation` how many
    /// neighbouring rows hold the evidence of one.
    pub(crate) fn new<C: Code>(
        cell_of_row: &[C],
        cells: usize,
        residuals: &Residuals<'_>,
        agreement: f64,
        inflation: f64,
        output_shares: &'a [f64],
    ) -> Self {
        let (outputs, dispersion) = (residuals.outputs, residuals.dispersion());
        let correlation = agreement.min(residuals.correlation);
        let cell = |[residual, curvature, square, others]: [f64; 4]| {
            // Kish's design effect: this many rows hold the evidence of one independent row.
            let effect = inflation + correlation * others / curvature.max(f64::MIN_POSITIVE);
            Cell {
                residual: residual / (effect * dispersion.sqrt()),
                curvature: curvature / effect,
                square: square / (effect * dispersion),
            }
        };
        let sums = sum_by_cell(cell_of_row, cells, &residuals.moments, outputs);
        let mut cells: Vec<_> = sums.into_iter().map(cell).collect();
        let mut totals = vec![Cell::default(); outputs];
        for (output, total) in totals.iter_mut().enumerate() {
            *total = cells[output..].iter().step_by(outputs).fold(*total, |sum, &cell| sum + cell);
            total.curvature = total.curvature.max(f64::MIN_POSITIVE);
            let mean = std::mem::take(&mut total.residual) / total.curvature;
            for cell in cells[output..].iter_mut().step_by(outputs) {
                cell.residual -= mean * cell.curvature;
            }
        }
        Self { cells, totals, output_shares }
    }

    fn by_cell(&self) -> impl Iterator<Item = &[Cell]> {
        self.cells.chunks_exact(self.totals.len())
    }

    pub(crate) fn merged(&self, resolution: &Resolution) -> Self {
        let outputs = self.totals.len();
        let mut cells = vec![Cell::default(); resolution.cells * outputs];
        for (parts, &cell) in self.by_cell().zip(&resolution.cell_of) {
            for (sum, &part) in cells[cell as usize * outputs..].iter_mut().zip(parts) {
                *sum = *sum + part;
            }
        }
        Self { cells, totals: self.totals.clone(), output_shares: self.output_shares }
    }

    /// For a free effect in every cell.
    pub(crate) fn statistic(&self) -> ChiSquare {
        let mut statistic = ChiSquare::default();
        for cells in self.by_cell() {
            (cells.iter().enumerate()).for_each(|(at, &cell)| self.count(&mut statistic, at, cell));
        }
        statistic
    }

    fn count(&self, statistic: &mut ChiSquare, output: usize, cell: Cell) {
        let (share, Cell { residual, curvature, .. }) = (self.output_shares[output], cell);
        let free = curvature * (1.0 - curvature / self.totals[output].curvature);
        statistic.value += share * residual * residual / cell.variance();
        statistic.freedom += share * free / (curvature + SMOOTHING);
    }

    /// The Newton step for each cell and output.
    pub(crate) fn steps(&self) -> Vec<f64> {
        self.cells.iter().map(|cell| cell.newton_step()).collect()
    }

    /// For each cell, the statistic that sets it apart from the others; with it all the cells
    /// before it, if `cumulative`.
    pub(crate) fn splits(&self, cumulative: bool) -> impl Iterator<Item = ChiSquare> {
        let mut inside = vec![Cell::default(); self.totals.len()];
        self.by_cell().map(move |cells| {
            let mut statistic = ChiSquare::default();
            for (output, (inside, &cell)) in inside.iter_mut().zip(cells).enumerate() {
                *inside = if cumulative { *inside + cell } else { cell };
                self.count(&mut statistic, output, *inside);
                self.count(&mut statistic, output, self.totals[output] - *inside);
            }
            statistic
        })
    }

    /// The statistic and the steps for an effect in proportion to the first cells' `scores`.
    pub(crate) fn trend(&self, scores: &[f64]) -> (ChiSquare, Vec<f64>) {
        let outputs = self.totals.len();
        let (mut statistic, mut steps) = (ChiSquare::default(), vec![0.0; self.cells.len()]);
        for (output, share) in self.output_shares.iter().enumerate() {
            let cells = || self.by_cell().map(|cells| cells[output]).zip(scores);
            let weight: f64 = cells().map(|(cell, _)| cell.curvature).sum();
            let mean = cells().map(|(cell, score)| cell.curvature * score).sum::<f64>()
                / weight.max(f64::MIN_POSITIVE);
            let slope = cells().fold(Cell::default(), |sum, (cell, score)| {
                let x = score - mean;
                sum + Cell {
                    residual: cell.residual * x,
                    curvature: cell.curvature * x * x,
                    square: cell.square * x * x,
                }
            });
            statistic.value += share * slope.residual * slope.residual / slope.variance();
            statistic.freedom += share * slope.curvature / (slope.curvature + SMOOTHING);
            for (step, score) in steps[output..].iter_mut().step_by(outputs).zip(scores) {
                *step = slope.newton_step() * (score - mean);
            }
        }
        (statistic, steps)
    }
}
