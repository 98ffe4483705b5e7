//! The table that a set of columns would add to the sum, in the shape with the most evidence.

use super::feature::{Feature, Resolution};
use super::residuals::Residuals;
use super::response::Response;
use super::statistic::{ChiSquare, Sums};
use crate::table::{Code, with_codes};

/// The depths at which ordered columns are tried together.
const JOINT_DEPTHS: [usize; 4] = [1, 2, 3, 5];
/// A joint table has at most this many cells for each row. A larger one would be mostly empty.
const MOST_CELLS_PER_ROW: f64 = 2.0;
/// Newton's method overshoots where a rare class fills a cell.
const LONGEST_STEP_IN_LOG_ODDS: f64 = 4.0;

pub(crate) struct Fit {
    /// The log-likelihood ratio, less the log of the number of shapes tried.
    pub(crate) support: f64,
    /// For several columns, the support for the one that adds least to the others.
    pub(crate) weakest: f64,
    statistic: ChiSquare,
    /// The Newton step for each cell and output.
    steps: Vec<f64>,
    /// For several columns, the depth that gives the cells. One column has its own codes.
    depth: Option<usize>,
}

impl Fit {
    pub(crate) fn best(features: &[Feature<'_>], set: &[usize], residuals: &Residuals<'_>) -> Self {
        let shares = &residuals.output_shares();
        let agreement = (residuals.units)
            .map_or(0.0, |units| set.iter().map(|&at| units.agreements[at]).fold(0.0, f64::max));
        if let [only] = *set {
            let column = features[only].column;
            let sums = with_codes!(column, |codes| {
                Sums::new(codes, column.levels(), residuals, agreement, shares)
            });
            return Self::of_one(&features[only], &sums);
        }
        let mut tables: Vec<_> = JOINT_DEPTHS.map(|at| (at, resolutions(features, set, at))).into();
        tables.dedup_by(|finer, coarser| finer.1 == coarser.1);
        let cells = |parts: &[&Resolution]| parts.iter().map(|part| part.cells).product::<usize>();
        let most = (MOST_CELLS_PER_ROW * features[0].rows).max(256.0);
        tables.retain(|(depth, parts)| *depth == 1 || cells(parts) as f64 <= most);
        let cost = (tables.len() as f64).ln();
        let fits = tables.iter().map(|(depth, parts)| {
            let keys = joint_cells(features, set, parts);
            let sums = Sums::new(&keys, cells(parts), residuals, agreement, shares);
            let statistic = sums.statistic();
            let added = |at| statistic.beyond(sums.merged(&without(parts, at)).statistic());
            let weakest = (0..set.len()).map(|at| added(at).log_ratio()).fold(f64::MAX, f64::min);
            let support = statistic.log_ratio() - cost;
            let weakest = support.min(weakest - cost);
            Self { support, weakest, statistic, steps: sums.steps(), depth: Some(*depth) }
        });
        fits.reduce(Self::or_better).expect("the coarsest table is always kept")
    }

    /// Tries a trend, a split in two, and a free effect for each cell at each resolution.
    fn of_one(feature: &Feature<'_>, sums: &Sums<'_>) -> Self {
        let levels = feature.column.levels();
        let fit = |statistic: ChiSquare, steps, shapes: f64| {
            let support = statistic.log_ratio() - shapes.ln();
            Self { support, weakest: support, statistic, steps, depth: None }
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
        let shapes = feature.resolutions.len() as f64;
        let tables = feature.resolutions.iter().map(|resolution| free(resolution, shapes));
        let best = tables.reduce(Self::or_better).expect("a column has its own resolution");
        match (levels, feature.ordered) {
            (..=2, _) => best,
            (_, ..=1) => best.or_better(split(false, levels as f64)),
            _ => {
                let (statistic, steps) = sums.trend(&feature.normal_scores);
                // Neighbouring cuts are much alike, so they count as fewer tries.
                let cuts = 1.5 * (levels as f64).sqrt();
                best.or_better(split(true, cuts)).or_better(fit(statistic, steps, 1.0))
            }
        }
    }

    fn or_better(self, other: Self) -> Self {
        if other.weakest > self.weakest { other } else { self }
    }

    /// Adds this share of the table to the predictions, and corrects their mean.
    pub(crate) fn apply(
        &self,
        features: &[Feature<'_>],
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
        match self.depth {
            None => with_codes!(features[set[0]].column, |codes| residuals.add(codes, &table)),
            Some(depth) => {
                let parts = resolutions(features, set, depth);
                residuals.add(&joint_cells(features, set, &parts), &table);
            }
        }
    }
}

/// Merging categories that have no order mostly loses their effects, so they stay fine.
fn resolutions<'a>(
    features: &'a [Feature<'_>],
    set: &[usize],
    depth: usize,
) -> Vec<&'a Resolution> {
    let of = |&at: &usize| match features[at].ordered {
        0 => features[at].at_depth(7 - set.len()),
        _ => features[at].at_depth(depth),
    };
    set.iter().map(of).collect()
}

fn joint_cells(features: &[Feature<'_>], set: &[usize], parts: &[&Resolution]) -> Vec<u32> {
    let mut keys = vec![0; features[0].column.rows()];
    for (&at, part) in set.iter().zip(parts) {
        with_codes!(features[at].column, |codes| for (key, code) in keys.iter_mut().zip(codes) {
            *key = *key * part.cells as u32 + part.cell_of[code.index()];
        });
    }
    keys
}

/// Merges the joint cells that differ only in the part at this position.
fn without(parts: &[&Resolution], position: usize) -> Resolution {
    let cells = |parts: &[&Resolution]| parts.iter().map(|part| part.cells).product::<usize>();
    let (inner, dropped) = (cells(&parts[position + 1..]), parts[position].cells);
    let merge = |key: usize| (key / (inner * dropped) * inner + key % inner) as u32;
    Resolution { cell_of: (0..cells(parts)).map(merge).collect(), cells: cells(parts) / dropped }
}
