//! The table that a set of columns would add to the sum, in the shape with the most evidence.

use super::predictor::{Predictor, Resolution};
use super::residuals::Residuals;
use super::response::Response;
use super::set::Set;
use super::statistic::{CellSums, ChiSquare};
use crate::count::sum_by_cell;
use crate::select::constants::LONGEST_STEP_IN_LOG_ODDS;
use crate::table::with_codes;

pub(crate) struct Fit {
    /// The log-likelihood ratio, less the log of the number of shapes tried. For several columns,
    /// it is that of the one that adds least to the others.
    pub(crate) support: f64,
    statistic: ChiSquare,
    shape: Shape,
    sums: CellSums,
    /// For several columns, each row's cell.
    keys: Vec<u32>,
}

#[derive(Clone, Copy)]
enum Shape {
    /// A free effect for each cell of this resolution of one column, or this grid of several.
    Free(usize),
    /// One code against the others; with it all those before it, if `cumulative`.
    Split {
        at: usize,
        cumulative: bool,
    },
    Trend,
}

type Tried = (f64, ChiSquare, Shape);

impl Fit {
    /// `inflation` is the number of neighbouring rows that hold the evidence of one.
    pub(crate) fn best(
        predictors: &[Predictor<'_>],
        set: &Set,
        residuals: &Residuals<'_>,
        inflation: f64,
    ) -> Self {
        let agreement = residuals.units.map_or(0.0, |units| {
            set.columns.iter().map(|&at| units.agreements[at]).fold(0.0, f64::max)
        });
        let scaled = |sums| CellSums::new(sums, residuals, agreement, inflation);
        let (sums, keys, tried);
        if let (&[only], []) = (&set.columns[..], &set.parts[..]) {
            (sums, keys) = (scaled(residuals.sums_by(&predictors[only])), Vec::new());
            tried = of_one(&predictors[only], &sums);
        } else {
            keys = set.joint_cells(predictors);
            let cells = set.cells(predictors);
            sums = scaled(sum_by_cell(&keys, cells, &residuals.moments, residuals.outputs));
            tried = of_several(set, &sums);
        }
        let (support, statistic, shape) = tried;
        Self { support, statistic, shape, sums, keys }
    }

    /// Adds this share of the table to the predictions, and corrects their mean. Returns what was
    /// added for each of the set's cells and each output.
    pub(crate) fn apply(
        &self,
        predictors: &[Predictor<'_>],
        set: &Set,
        rate: f64,
        residuals: &mut Residuals<'_>,
    ) -> Vec<f64> {
        let first = &predictors[set.columns[0]];
        let mut table = match self.shape {
            Shape::Free(at) if !set.parts.is_empty() => self.sums.steps(&set.grids[at].merge),
            Shape::Free(at) => {
                let mut steps = self.sums.steps(&first.resolutions[at]);
                if !first.is_ordinal {
                    join_middles(
                        &mut steps,
                        &first.resolutions[at].cell_of[..first.ordered],
                        residuals.outputs,
                    );
                }
                steps
            }
            Shape::Split { at, cumulative } => {
                let inside = |code| u32::from(code == at || (cumulative && code < at));
                let cell_of = (0..first.column.levels()).map(inside).collect();
                self.sums.steps(&Resolution { cell_of, cells: 2 })
            }
            Shape::Trend => self.sums.trend_steps(&first.normal_scores),
        };
        let longest = match residuals.response {
            Response::Classes(..) => LONGEST_STEP_IN_LOG_ODDS,
            Response::Numbers(_) => f64::INFINITY,
        };
        let scale = self.statistic.reliability() * residuals.dispersion().sqrt();
        let means = residuals.totals.iter().map(|total| total[0] / (total[1] + 1.0));
        let means = Vec::from_iter(means.zip(residuals.output_shares()));
        for (step, (mean, share)) in table.iter_mut().zip(means.iter().cycle()) {
            *step =
                share * (mean.clamp(-1.0, 1.0) + rate * (scale * *step).clamp(-longest, longest));
        }
        match set.parts.len() {
            0 => with_codes!(first.column, |codes| residuals.add(codes, &table)),
            _ => residuals.add(&self.keys, &table),
        }
        table
    }
}

/// Turns the stairs of some ordered cells into lines between their middles, since the effect of an
/// amount is mostly smooth. A split can still make a jump.
fn join_middles(steps: &mut [f64], cell_of: &[u32], outputs: usize) {
    let mut end = 0;
    let middles = Vec::from_iter(cell_of.chunk_by(|a, b| a == b).map(|cell| {
        end += cell.len();
        end - 1 - cell.len() / 2
    }));
    for (from, to) in middles.iter().zip(middles.iter().skip(1)) {
        for output in 0..outputs {
            let (first, last) = (steps[from * outputs + output], steps[to * outputs + output]);
            for code in from + 1..*to {
                let share = (code - from) as f64 / (to - from) as f64;
                steps[code * outputs + output] = first + share * (last - first);
            }
        }
    }
}

/// Tries a trend, a split in two, and a free effect for each cell at each resolution.
fn of_one(predictor: &Predictor<'_>, sums: &CellSums) -> Tried {
    let levels = predictor.column.levels();
    let tried = |statistic: ChiSquare, shape, shapes: f64| {
        (statistic.log_ratio() - shapes.ln(), statistic, shape)
    };
    let split = |cumulative: bool, shapes: f64| {
        let (at, statistic) = sums.best_split(cumulative);
        tried(statistic, Shape::Split { at, cumulative }, shapes)
    };
    let (coarser, shapes) = (predictor.resolutions.len() - 1, predictor.resolutions.len() as f64);
    let free =
        |at| tried(sums.merged(&predictor.resolutions[at]).statistic(), Shape::Free(at), shapes);
    let own = tried(sums.statistic(), Shape::Free(coarser), shapes);
    let mut best = (0..coarser).map(free).fold(own, better);
    if levels > 2 && (predictor.ordered <= 1 || predictor.is_ordinal) {
        best = better(best, split(false, levels as f64));
    }
    if levels > 2 && predictor.ordered > 1 {
        // Neighbouring cuts are much alike, so they count as fewer tries.
        best = better(best, split(true, 1.5 * (levels as f64).sqrt()));
        best = better(best, tried(sums.trend(&predictor.normal_scores), Shape::Trend, 1.0));
    }
    best
}

fn of_several(set: &Set, finest: &CellSums) -> Tried {
    let tried = set.grids.iter().enumerate().map(|(at, grid)| {
        let sums = finest.merged(&grid.merge);
        let statistic = sums.statistic();
        let added = |margin| statistic.beyond(sums.merged(margin).statistic()).log_ratio();
        let weakest = grid.margins.iter().map(added).fold(statistic.log_ratio(), f64::min);
        (weakest - grid.cost, statistic, Shape::Free(at))
    });
    tried.reduce(better).expect("the coarsest grid is always kept")
}

fn better(one: Tried, other: Tried) -> Tried {
    if other.0 > one.0 { other } else { one }
}
