//! The table that a set of columns would add to the sum, in the shape with the most evidence.

use super::predictor::{Predictor, Resolution};
use super::residuals::Residuals;
use super::set::Set;
use super::statistic::{CellSums, ChiSquare};
use crate::select::constants::{BLEND, DISTINCT_CUTS, LEAST_IN_A_BLEND, LONGEST_STEP_IN_LOG_ODDS};
use crate::table::with_codes;

pub(crate) struct BaseLearner {
    /// The log-likelihood ratio, less the log of the number of shapes tried. For several columns,
    /// it is that of the one that adds least to the others.
    pub(crate) support: f64,
    shapes: Vec<Tried>,
    is_for_model: bool,
    sums: CellSums,
    /// For several columns, each row's cell.
    keys: Vec<u32>,
}

#[derive(Clone, Copy)]
enum Shape {
    /// A free effect for each cell of this resolution of one column, or this grid of several.
    Free(usize),
    /// One code against the others; with it all those before it, if `cumulative`.
    Split { at: usize, cumulative: bool },
    /// In proportion to the normal scores of one column, or to the product of those of several.
    Trend,
    /// In proportion to the values themselves.
    Line,
    /// A pair's cells, cut once in each column just after this cell.
    Quadrants(usize),
}

type Tried = (f64, ChiSquare, Shape);

impl BaseLearner {
    /// `inflation` is the number of neighbouring rows that hold the evidence of one.
    pub(crate) fn best(
        set: &Set<'_>,
        residuals: &Residuals<'_>,
        inflation: f64,
        is_for_model: bool,
    ) -> Self {
        let agreement = residuals.units.map_or(0.0, |units| {
            set.columns.iter().map(|&at| units.agreements[at]).fold(0.0, f64::max)
        });
        let scaled = |sums| CellSums::new(sums, residuals, agreement, inflation);
        let (sums, keys, tried);
        if set.parts.is_empty() {
            (sums, keys) = (scaled(residuals.sums_by(set.members[0])), Vec::new());
            tried = of_one(set.members[0], &sums);
        } else {
            keys = set.joint_cells();
            sums = scaled(residuals.sums_in(&keys, set.cells()));
            tried = of_several(set, &sums, is_for_model);
        }
        let support = tried.iter().map(|one| one.0).fold(f64::MIN, f64::max);
        Self { support, shapes: tried, is_for_model, sums, keys }
    }

    /// Adds this share of the table to the predictions, and corrects their mean. Returns what was
    /// added for each of the set's cells and each output.
    pub(crate) fn apply(
        &self,
        set: &Set<'_>,
        rate: f64,
        residuals: &mut Residuals<'_>,
    ) -> Vec<f64> {
        let first = set.members[0];
        let steps = |shape| match shape {
            Shape::Free(at) if !set.parts.is_empty() => self.sums.steps(&set.grids[at].merge),
            Shape::Free(at) if first.is_ordinal => self.sums.steps(&first.resolutions[at]),
            Shape::Free(at) => joined_steps(&self.sums, &first.resolutions[at], first.ordered),
            Shape::Split { at, cumulative } => {
                let inside = |code| u32::from(code == at || (cumulative && code < at));
                let cell_of = (0..first.coding.levels).map(inside).collect();
                self.sums.steps(&Resolution { cell_of, cells: 2 })
            }
            Shape::Trend if set.parts.is_empty() => self.sums.trend_steps(&first.normal_scores),
            Shape::Trend => self.sums.trend_steps(&products(set)),
            Shape::Line => self.sums.trend_steps(&first.amounts),
            Shape::Quadrants(last) => {
                let inner = set.parts[1].cells;
                let quadrant = |at: usize| {
                    2 * u32::from(at / inner > last / inner) + u32::from(at % inner > last % inner)
                };
                let cell_of = (0..set.cells()).map(quadrant).collect();
                self.sums.steps(&Resolution { cell_of, cells: 4 })
            }
        };
        let weight = |support: f64| match self.is_for_model {
            true => (BLEND * (support - self.support)).exp(),
            false => f64::from(support == self.support),
        };
        let (mut table, mut total) = (vec![0.0; set.cells() * residuals.outputs], 0.0);
        for &(support, statistic, shape) in
            self.shapes.iter().filter(|one| weight(one.0) > LEAST_IN_A_BLEND)
        {
            let share = weight(support) * statistic.reliability();
            table.iter_mut().zip(steps(shape)).for_each(|(sum, step)| *sum += share * step);
            total += weight(support);
        }
        let longest = residuals.response.classes().map_or(f64::MAX, |_| LONGEST_STEP_IN_LOG_ODDS);
        let scale = residuals.dispersion().sqrt() / total.max(1.0);
        let means = residuals.totals.iter().map(|total| total[0] / (total[1] + 1.0));
        let means = Vec::from_iter(means.zip(residuals.output_shares()));
        for (step, (mean, share)) in table.iter_mut().zip(means.iter().cycle()) {
            *step =
                share * (mean.clamp(-1.0, 1.0) + rate * (scale * *step).clamp(-longest, longest));
        }
        match set.parts.len() {
            0 => with_codes!(first.coding.column(), |codes| residuals.add(codes, &table)),
            _ => residuals.add(&self.keys, &table),
        }
        table
    }
}

/// Turns the stairs of the first `ordered` codes' cells into lines between their middles, since the
/// effect of an amount is mostly smooth. A split can still make a jump. Cells without rows are
/// passed over.
fn joined_steps(sums: &CellSums, resolution: &Resolution, ordered: usize) -> Vec<f64> {
    let (mut steps, merged) = (sums.steps(resolution), sums.merged(resolution));
    let (cell_of, outputs) =
        (&resolution.cell_of[..ordered], steps.len() / resolution.cell_of.len());
    let mut end = 0;
    let middles = Vec::from_iter(cell_of.chunk_by(|a, b| a == b).filter_map(|cell| {
        end += cell.len();
        merged.has_rows(cell[0] as usize).then_some(end - 1 - cell.len() / 2)
    }));
    let Some(last) = middles.len().checked_sub(1) else { return steps };
    for code in 0..ordered {
        let next = middles.partition_point(|&middle| middle <= code);
        let (from, to) = (middles[next.saturating_sub(1)], middles[next.min(last)]);
        let share = if from < to { (code - from) as f64 / (to - from) as f64 } else { 0.0 };
        for output in 0..outputs {
            let [before, after] = [from, to].map(|middle| steps[middle * outputs + output]);
            steps[code * outputs + output] = before + share * (after - before);
        }
    }
    steps
}

/// Tries a trend, a split in two, and a free effect for each cell at each resolution.
fn of_one(predictor: &Predictor<'_>, sums: &CellSums) -> Vec<Tried> {
    let levels = predictor.coding.levels;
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
    let mut all = Vec::with_capacity(coarser + 5);
    all.extend((0..coarser).map(free).chain([own]));
    if levels > 2 && (predictor.ordered <= 1 || predictor.is_ordinal) {
        all.push(split(false, levels as f64));
    }
    if levels > 2 && predictor.ordered > 1 {
        // Neighbouring cuts are much alike, so they count as fewer tries.
        all.push(split(true, 1.5 * (levels as f64).sqrt()));
        // No row has much leverage on the ranks of many values, so no outlier can pass for a trend.
        let trend = |is_robust| sums.trend(&predictor.normal_scores, is_robust);
        let trend = match predictor.expects_errors {
            true => trend(true),
            false => trend(predictor.is_ordinal).as_likelihood_ratio(predictor.rows),
        };
        all.push(tried(trend, Shape::Trend, 1.0));
        if !predictor.amounts.is_empty() {
            let line = sums.trend(&predictor.amounts, true);
            all.push(tried(line.as_likelihood_ratio(predictor.rows), Shape::Line, 1.0));
        }
    }
    all
}

/// For each joint cell, the product of its columns' normal scores.
fn products(set: &Set<'_>) -> Vec<f64> {
    let mut products = vec![1.0];
    for (member, part) in set.members.iter().zip(&set.parts) {
        let scores = member.scores_of(part);
        let times = |outer: f64| scores.iter().map(move |score| outer * score);
        products = products.into_iter().flat_map(times).collect();
    }
    products
}

fn of_several(set: &Set<'_>, finest: &CellSums, is_for_model: bool) -> Vec<Tried> {
    let tried = set.grids.iter().enumerate().map(|(at, grid)| {
        let sums = finest.merged(&grid.merge);
        let statistic = sums.statistic();
        let added = |margin| statistic.beyond(sums.merged(margin).statistic()).log_ratio();
        let weakest = grid.margins.iter().map(added).fold(statistic.log_ratio(), f64::min);
        (weakest - grid.cost, statistic, Shape::Free(at))
    });
    let mut all = Vec::from_iter(tried);
    if is_for_model && set.columns.len() > 1 {
        let statistic = finest.trend(&products(set), true);
        all.push((statistic.log_ratio(), statistic, Shape::Trend));
    }
    if is_for_model && let [_, inner] = &set.parts[..] {
        let (last, statistic) = finest.best_quadrants(inner.cells);
        let cost = DISTINCT_CUTS * (set.cells() as f64).ln();
        all.push((statistic.log_ratio() - cost, statistic, Shape::Quadrants(last)));
    }
    all
}
