//! How far the residuals in a table's cells lie from zero, and how far chance would put them.

use std::ops::{Add, Sub};

use super::predictor::Resolution;
use super::residuals::Residuals;
use crate::select::constants::SMOOTHING;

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

    /// A trend's statistic is n r², which cannot show how sure a close fit of few rows is. The
    /// likelihood ratio can.
    pub(crate) fn as_likelihood_ratio(self, rows: f64) -> Self {
        let most = rows * self.freedom.round().max(1.0);
        Self { value: -(most - 2.0) * (-(self.value / most).min(0.99)).ln_1p(), ..self }
    }

    /// What this statistic adds to that of a coarser table.
    pub(crate) fn beyond(self, coarser: Self) -> Self {
        Self {
            value: self.value - coarser.value,
            freedom: (self.freedom - coarser.freedom).max(1.0),
        }
    }
}

/// The statistic that most exceeds its mean, and its position.
fn best_of(all: Vec<ChiSquare>) -> (usize, ChiSquare) {
    let excess = |one: &(usize, ChiSquare)| one.1.value - one.1.freedom;
    all.into_iter().enumerate().max_by(|a, b| excess(a).total_cmp(&excess(b))).unwrap_or_default()
}

/// The sums over a cell's rows, in units where a residual's variance is its curvature.
#[derive(Debug, Clone, Copy, Default)]
struct Moments {
    residual: f64,
    curvature: f64,
    square: f64,
}

impl Add for Moments {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            residual: self.residual + other.residual,
            curvature: self.curvature + other.curvature,
            square: self.square + other.square,
        }
    }
}

impl Sub for Moments {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self {
            residual: self.residual - other.residual,
            curvature: self.curvature - other.curvature,
            square: self.square - other.square,
        }
    }
}

impl Moments {
    /// One outlier, or two rows of a rare class, would pass for evidence by the curvature alone.
    fn variance(self) -> f64 {
        self.curvature.max(0.5 * (self.curvature + self.square)) + SMOOTHING
    }

    fn newton_step(self) -> f64 {
        self.residual / (self.curvature + SMOOTHING)
    }
}

/// What a cell is held against: the sums over all rows for one output.
#[derive(Clone, Copy)]
struct Marginal {
    total: Moments,
    /// How much it counts in a statistic.
    share: f64,
    per_curvature: f64,
}

impl Marginal {
    #[inline(always)]
    fn count(&self, statistic: &mut ChiSquare, cell: Moments) {
        let Moments { residual, curvature, .. } = cell;
        let (free, variance) =
            (curvature * (1.0 - curvature * self.per_curvature), cell.variance());
        // One division serves both.
        let per_both = self.share / (variance * (curvature + SMOOTHING));
        statistic.value += residual * residual * (curvature + SMOOTHING) * per_both;
        statistic.freedom += free * variance * per_both;
    }
}

/// The residuals summed for each cell and output, less their overall mean.
pub(crate) struct CellSums {
    cells: Vec<Moments>,
    outputs: Vec<Marginal>,
}

impl CellSums {
    /// `sums` are those of the residuals' moments. `agreement` says how far the rows of one unit
    /// fall in one cell, and `inflation` how many neighbouring rows hold the evidence of one.
    pub(crate) fn new(
        sums: Vec<[f64; 4]>,
        residuals: &Residuals<'_>,
        agreement: f64,
        inflation: f64,
    ) -> Self {
        let (per_variance, per_row) = (residuals.dispersion().recip(), inflation.recip());
        let (per_deviation, correlation) =
            (per_variance.sqrt(), agreement.min(residuals.correlation));
        let cell = |&[residual, curvature, square, others]: &[f64; 4]| {
            // Kish's design effect: this many rows hold the evidence of one independent row.
            let mates = || correlation * others / curvature.max(f64::MIN_POSITIVE);
            let worth = if correlation > 0.0 { (inflation + mates()).recip() } else { per_row };
            Moments {
                residual: residual * worth * per_deviation,
                curvature: curvature * worth,
                square: square * worth * per_variance,
            }
        };
        let (mut cells, width) = (Vec::from_iter(sums.iter().map(cell)), residuals.outputs);
        let mut outputs = Vec::with_capacity(width);
        for (at, share) in residuals.output_shares().enumerate() {
            let total = cells[at..].iter().step_by(width).fold(Moments::default(), |a, &b| a + b);
            let per_curvature = total.curvature.max(f64::MIN_POSITIVE).recip();
            for cell in cells[at..].iter_mut().step_by(width) {
                cell.residual -= total.residual * (per_curvature * cell.curvature);
            }
            outputs.push(Marginal {
                total: Moments { residual: 0.0, ..total },
                share,
                per_curvature,
            });
        }
        Self { cells, outputs }
    }

    fn of_output(&self, output: usize) -> impl Iterator<Item = Moments> {
        self.cells[output..].iter().step_by(self.outputs.len()).copied()
    }

    pub(crate) fn merged(&self, resolution: &Resolution) -> Self {
        let width = self.outputs.len();
        let mut cells = vec![Moments::default(); resolution.cells * width];
        if width == 1 {
            for (&part, &cell) in self.cells.iter().zip(&resolution.cell_of) {
                cells[cell as usize] = cells[cell as usize] + part;
            }
        } else {
            for (parts, &cell) in self.cells.chunks_exact(width).zip(&resolution.cell_of) {
                for (sum, &part) in cells[cell as usize * width..].iter_mut().zip(parts) {
                    *sum = *sum + part;
                }
            }
        }
        Self { cells, outputs: self.outputs.clone() }
    }

    /// For a free effect in every cell.
    pub(crate) fn statistic(&self) -> ChiSquare {
        let mut statistic = ChiSquare::default();
        for (at, output) in self.outputs.iter().enumerate() {
            self.of_output(at).for_each(|cell| output.count(&mut statistic, cell));
        }
        statistic
    }

    /// For each cell and output, the Newton step of the coarser cell that it lies in.
    pub(crate) fn steps(&self, resolution: &Resolution) -> Vec<f64> {
        let steps =
            Vec::from_iter(self.merged(resolution).cells.into_iter().map(Moments::newton_step));
        let width = self.outputs.len();
        let of_cell = |&cell: &u32| &steps[cell as usize * width..][..width];
        resolution.cell_of.iter().flat_map(of_cell).copied().collect()
    }

    /// The cell that stands furthest apart from the others; with it all the cells before it, if
    /// `cumulative`.
    pub(crate) fn best_split(&self, cumulative: bool) -> (usize, ChiSquare) {
        let mut splits = vec![ChiSquare::default(); self.cells.len() / self.outputs.len()];
        for (at, output) in self.outputs.iter().enumerate() {
            let mut inside = Moments::default();
            for (statistic, cell) in splits.iter_mut().zip(self.of_output(at)) {
                inside = if cumulative { inside + cell } else { cell };
                output.count(statistic, inside);
                output.count(statistic, output.total - inside);
            }
        }
        best_of(splits)
    }

    pub(crate) fn has_rows(&self, cell: usize) -> bool {
        self.cells[cell * self.outputs.len()].curvature > 0.0
    }

    /// The last cell of the first quadrant, where cutting a table with rows of `inner` cells tells most.
    pub(crate) fn best_quadrants(&self, inner: usize) -> (usize, ChiSquare) {
        let mut cuts = vec![ChiSquare::default(); self.cells.len() / self.outputs.len()];
        for (at, output) in self.outputs.iter().enumerate() {
            let (mut corners, mut row) = (Vec::from_iter(self.of_output(at)), Moments::default());
            for cell in 0..corners.len() {
                row = if cell % inner == 0 { corners[cell] } else { row + corners[cell] };
                corners[cell] = if cell < inner { row } else { row + corners[cell - inner] };
            }
            for (cell, statistic) in cuts.iter_mut().enumerate() {
                let (own, top) = (corners[cell], corners[cell / inner * inner + inner - 1]);
                let left = corners[corners.len() - inner + cell % inner];
                for part in [own, top - own, left - own, output.total - top - left + own] {
                    output.count(statistic, part);
                }
            }
        }
        best_of(cuts)
    }

    /// The sums for an effect in proportion to the first cells' `scores`, and the scores' mean.
    fn slope(&self, output: usize, scores: &[f64]) -> (Moments, f64) {
        let cells = || self.of_output(output).zip(scores);
        let (weight, moment) = cells().fold((0.0, 0.0), |(weight, moment), (cell, score)| {
            (weight + cell.curvature, moment + cell.curvature * score)
        });
        let mean = moment / weight.max(f64::MIN_POSITIVE);
        let slope = cells().fold(Moments::default(), |sum, (cell, score)| {
            let x = score - mean;
            sum + Moments {
                residual: cell.residual * x,
                curvature: cell.curvature * x * x,
                square: cell.square * x * x,
            }
        });
        (slope, mean)
    }

    /// It `is_robust` if it allows for outliers in rows with much leverage.
    pub(crate) fn trend(&self, scores: &[f64], is_robust: bool) -> ChiSquare {
        let mut statistic = ChiSquare::default();
        for (at, Marginal { share, .. }) in self.outputs.iter().enumerate() {
            let (slope, _) = self.slope(at, scores);
            statistic.value += share * slope.residual * slope.residual
                / if is_robust { slope.variance() } else { slope.curvature + SMOOTHING };
            statistic.freedom += share * slope.curvature / (slope.curvature + SMOOTHING);
        }
        statistic
    }

    pub(crate) fn trend_steps(&self, scores: &[f64]) -> Vec<f64> {
        let (width, mut steps) = (self.outputs.len(), vec![0.0; self.cells.len()]);
        for output in 0..width {
            let (slope, mean) = self.slope(output, scores);
            for (step, score) in steps[output..].iter_mut().step_by(width).zip(scores) {
                *step = slope.newton_step() * (score - mean);
            }
        }
        steps
    }
}
