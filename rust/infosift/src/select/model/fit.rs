//! The table that a set of columns would add to the sum, in the shape with the most evidence.

use super::predictor::{Predictor, Resolution};
use super::residuals::Residuals;
use super::response::Response;
use super::statistic::{CellSums, ChiSquare};
use crate::select::constants::{JOINT_DEPTHS, LONGEST_STEP_IN_LOG_ODDS, MOST_CELLS_PER_ROW};
use crate::table::{Code, with_codes};

pub(crate) struct Fit {
    /// The log-likelihood ratio, less the log of the number of shapes tried.
    pub(crate) support: f64,
    /// For several columns, the support for the one that adds least to the others.
    pub(crate) weakest: f64,
    statistic: ChiSquare,
    /// The Newton step for each cell and output.
    steps: Vec<f64>,
    /// For several columns, what gives the cells. One column has its own codes.
    grid: Option<Grid>,
}

/// How the columns of a joint table are cut.
#[derive(Clone, Copy)]
struct Grid {
    depth: usize,
    /// Whether ordinal columns keep their own values, as labels do.
    as_labels: bool,
}

impl Fit {
    /// `inflation` is the number of neighbouring rows that hold the evidence of one.
    pub(crate) fn best(
        predictors: &[Predictor<'_>],
        set: &[usize],
        residuals: &Residuals<'_>,
        inflation: f64,
    ) -> Self {
        let shares = &residuals.output_shares();
        let agreement = (residuals.units)
            .map_or(0.0, |units| set.iter().map(|&at| units.agreements[at]).fold(0.0, f64::max));
        if let [only] = *set {
            let column = predictors[only].column;
            let sums = with_codes!(column, |codes| {
                CellSums::new(codes, column.levels(), residuals, agreement, inflation, shares)
            });
            return Self::of_one(&predictors[only], &sums);
        }
        let most = (MOST_CELLS_PER_ROW * predictors[0].rows).max(256.0);
        let may_be_labels = |&at: &usize| predictors[at].is_ordinal && predictors[at].ordered > 4;
        // Each table comes with the number of shapes that its reading of the columns tries.
        let mut tables: Vec<(Grid, Vec<&Resolution>, usize)> = Vec::new();
        for as_labels in set.iter().any(may_be_labels).then_some(true).into_iter().chain([false]) {
            let grids = JOINT_DEPTHS.map(|depth| Grid { depth, as_labels });
            let mut grids = Vec::from(grids.map(|grid| (grid, resolutions(predictors, set, grid))));
            grids.dedup_by(|finer, coarser| finer.1 == coarser.1);
            grids.retain(|(grid, parts)| grid.depth == 1 || cells(parts) as f64 <= most);
            let shapes = grids.len();
            grids.retain(|(_, parts)| tables.iter().all(|table| table.1 != *parts));
            tables.extend(grids.into_iter().map(|(grid, parts)| (grid, parts, shapes)));
        }
        let fits = tables.iter().map(|(grid, parts, shapes)| {
            let (keys, cost) = (joint_cells(predictors, set, parts), (*shapes as f64).ln());
            let sums = CellSums::new(&keys, cells(parts), residuals, agreement, inflation, shares);
            let statistic = sums.statistic();
            let added = |at| statistic.beyond(sums.merged(&without(parts, at)).statistic());
            let weakest = (0..set.len()).map(|at| added(at).log_ratio()).fold(f64::MAX, f64::min);
            let support = statistic.log_ratio() - cost;
            let weakest = support.min(weakest - cost);
            Self { support, weakest, statistic, steps: sums.steps(), grid: Some(*grid) }
        });
        fits.reduce(Self::or_better).expect("the coarsest table is always kept")
    }

    /// Tries a trend, a split in two, and a free effect for each cell at each resolution.
    fn of_one(predictor: &Predictor<'_>, sums: &CellSums<'_>) -> Self {
        let levels = predictor.column.levels();
        let fit = |statistic: ChiSquare, steps, shapes: f64| {
            let support = statistic.log_ratio() - shapes.ln();
            Self { support, weakest: support, statistic, steps, grid: None }
        };
        let free = |resolution: &Resolution, shapes| {
            let merged = sums.merged(resolution);
            let steps = merged.steps();
            let outputs = steps.len() / resolution.cells;
            let of_code = |&cell: &u32| &steps[cell as usize * outputs..][..outputs];
            let steps = resolution.cell_of.iter().flat_map(of_code).copied().collect();
            fit(merged.statistic(), steps, shapes)
        };
        let split = |cumulative: bool, shapes: f64| {
            let ratios = sums.splits(cumulative).map(ChiSquare::log_ratio).enumerate();
            let at = ratios.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |best| best.0);
            let inside = |code| u32::from(code == at || (cumulative && code < at));
            free(&Resolution { cell_of: (0..levels).map(inside).collect(), cells: 2 }, shapes)
        };
        let shapes = predictor.resolutions.len() as f64;
        let tables = predictor.resolutions.iter().map(|resolution| free(resolution, shapes));
        let mut best = tables.reduce(Self::or_better).expect("a column has its own resolution");
        if levels > 2 && (predictor.ordered <= 1 || predictor.is_ordinal) {
            best = best.or_better(split(false, levels as f64));
        }
        if levels > 2 && predictor.ordered > 1 {
            let (statistic, steps) = sums.trend(&predictor.normal_scores);
            // Neighbouring cuts are much alike, so they count as fewer tries.
            let cuts = 1.5 * (levels as f64).sqrt();
            best = best.or_better(split(true, cuts)).or_better(fit(statistic, steps, 1.0));
        }
        best
    }

    fn or_better(self, other: Self) -> Self {
        if other.weakest > self.weakest { other } else { self }
    }

    /// Adds this share of the table to the predictions, and corrects their mean.
    pub(crate) fn apply(
        &self,
        predictors: &[Predictor<'_>],
        set: &[usize],
        rate: f64,
        residuals: &mut Residuals<'_>,
    ) {
        let longest = match residuals.response {
            Response::Classes(..) => LONGEST_STEP_IN_LOG_ODDS,
            Response::Numbers(_) => f64::INFINITY,
        };
        let scale = self.statistic.reliability() * residuals.dispersion().sqrt();
        let means = residuals.totals.iter().map(|total| total[0] / (total[1] + 1.0));
        let means = means.zip(residuals.output_shares()).cycle();
        let table: Vec<_> = (self.steps.iter().zip(means))
            .map(|(step, (mean, share))| {
                share * (mean.clamp(-1.0, 1.0) + rate * (scale * step).clamp(-longest, longest))
            })
            .collect();
        match self.grid {
            None => with_codes!(predictors[set[0]].column, |codes| residuals.add(codes, &table)),
            Some(grid) => {
                let parts = resolutions(predictors, set, grid);
                residuals.add(&joint_cells(predictors, set, &parts), &table);
            }
        }
    }
}

/// Merging categories that have no order mostly loses their effects, so they stay fine.
fn resolutions<'a>(
    predictors: &'a [Predictor<'_>],
    set: &[usize],
    grid: Grid,
) -> Vec<&'a Resolution> {
    let of = |predictor: &'a Predictor<'_>| {
        let holds_labels = predictor.ordered == 0 || (grid.as_labels && predictor.is_ordinal);
        predictor.at_depth(if holds_labels { 7 - set.len() } else { grid.depth })
    };
    set.iter().map(|&at| of(&predictors[at])).collect()
}

fn cells(parts: &[&Resolution]) -> usize {
    parts.iter().map(|part| part.cells).product()
}

fn joint_cells(predictors: &[Predictor<'_>], set: &[usize], parts: &[&Resolution]) -> Vec<u32> {
    let mut keys = vec![0; predictors[0].column.rows()];
    for (&at, part) in set.iter().zip(parts) {
        with_codes!(predictors[at].column, |codes| for (key, code) in keys.iter_mut().zip(codes) {
            *key = *key * part.cells as u32 + part.cell_of[code.index()];
        });
    }
    keys
}

/// Merges the joint cells that differ only in the part at this position.
fn without(parts: &[&Resolution], position: usize) -> Resolution {
    let (inner, dropped) = (cells(&parts[position + 1..]), parts[position].cells);
    let merge = |key: usize| (key / (inner * dropped) * inner + key % inner) as u32;
    Resolution { cell_of: (0..cells(parts)).map(merge).collect(), cells: cells(parts) / dropped }
}
