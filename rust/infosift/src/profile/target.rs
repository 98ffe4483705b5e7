//! Scores the cells of a column set against one target.

use std::mem::take;
use std::sync::OnceLock;

use super::constants::{SCORE_STEPS, TOLERANCE};
use super::gaps::Gaps;
use super::measure::Measure;
use super::partition::{Counters, StrippedPartition};
use crate::math::{Hypergeometric, xlogx};
use crate::table::{Column, level_totals, with_codes};

/// Budgets are this much too large, so that no error of rounding rejects a rule.
const MARGIN: f64 = 1.0 + 1e-6;
/// To bound a baseline in few steps, cells are put in bands with these largest sizes.
const BANDS: [u32; 8] = [2, 4, 8, 16, 32, 256, 4096, u32::MAX];
/// Up to this size, the entropy of a random cell is cheap to work out.
const SMALL_CELL: u32 = 32;

/// A column with at least two classes among the rows where it is present.
pub(super) struct Target<'a> {
    pub(super) column: Column<'a>,
    pub(super) missing: Option<usize>,
    measure: Measure,
    /// Those where it is present.
    rows: f64,
    pub(super) entropy: f64,
    /// For each band, at least the mean entropy of a random cell. Worked out on first use.
    cell_entropies: OnceLock<[f64; BANDS.len()]>,
    /// The chance that two different rows are of different classes.
    disagreement: f64,
    /// The score of the empty set, if the measure gives it one.
    pub(super) free_score: Option<f64>,
    hypergeometric: Hypergeometric,
}

/// The cells of one column set, with the summary that every target reads.
pub(super) struct Determinant {
    /// The rows left out for lacking one of the set's columns, and their number.
    pub(super) gaps: Gaps,
    left_out: usize,
    /// A rule could have failed if chance alone would break this many rows.
    least_breaks: f64,
    pub(super) cells: StrippedPartition,
    size_counts: Vec<(u32, u32)>,
    /// For each band, its rows, and their loss if no two shared a class.
    bands: [(f64, f64); BANDS.len()],
}

impl Determinant {
    pub(super) fn new(cells: StrippedPartition, gaps: Gaps, least_breaks: f64) -> Self {
        let (size_counts, mut bands) = (cells.size_counts(), [(0.0, 0.0); BANDS.len()]);
        for &(size, cells) in &size_counts {
            let (rows, loss) = &mut bands[BANDS.partition_point(|&largest| largest < size)];
            *rows += f64::from(cells * size);
            *loss += f64::from(cells) * xlogx(size.into());
        }
        Self { left_out: gaps.count(), gaps, least_breaks, cells, size_counts, bands }
    }
}

impl<'a> Target<'a> {
    /// The column on the rows outside `gaps`, which decide the shares of its classes.
    pub(super) fn new(
        column: Column<'a>,
        missing: Option<usize>,
        measure: Measure,
        gaps: Option<&Gaps>,
    ) -> Option<Self> {
        let is_counted = |row: usize| gaps.is_none_or(|gaps| !gaps.contains(row));
        let mut counts = level_totals(column, (0..column.rows()).map(is_counted).map(u64::from));
        if let Some(code) = missing {
            counts.remove(code);
        }
        counts.retain(|&count| count > 0);
        if counts.len() < 2 {
            return None;
        }
        let rows = counts.iter().sum::<u64>() as f64;
        let loss = |measure: Measure| measure.loss(counts.iter().map(|&count| count as u32));
        Some(Self {
            column,
            missing,
            measure,
            rows,
            entropy: loss(Measure::Rfi) / rows,
            cell_entropies: OnceLock::new(),
            disagreement: loss(Measure::Mu) / (rows - 1.0),
            free_score: (measure == Measure::G3).then(|| 1.0 - loss(Measure::G3) / (rows - 1.0)),
            hypergeometric: Hypergeometric::new(&counts),
        })
    }

    /// A loss beyond which the score misses `bar`. `None` if the rule could not have failed.
    pub(super) fn budget(&self, determinant: &Determinant, bar: f64) -> Option<f64> {
        let repeats = determinant.cells.repeats() as f64;
        // Leaving rows out raises the entropy and the disagreement by at most this factor.
        let growth = (self.rows - 1.0) / (self.rows - determinant.left_out as f64 - 1.0).max(1.0);
        if repeats * self.disagreement * growth < determinant.least_breaks {
            return None;
        }
        // At least the baseline, with or without the missing rows, and far cheaper for RFI′⁺.
        let bound = match self.measure {
            Measure::Rfi => {
                let entropies = match determinant.left_out {
                    0 => *self.cell_entropies.get_or_init(|| self.mean_cell_entropies()),
                    _ => [self.entropy * growth; BANDS.len()],
                };
                let bands = determinant.bands.iter().zip(entropies);
                bands.map(|(&(rows, most), mean)| most.min(rows * mean)).sum()
            }
            Measure::Mu => repeats * (self.disagreement * growth).min(1.0),
            Measure::G3 => repeats,
        };
        Some(budget(bar, bound).min(self.loose_budget(bar)))
    }

    /// The same whatever the cells and the rows left out, as no baseline passes that of one cell
    /// with all rows.
    pub(super) fn loose_budget(&self, bar: f64) -> f64 {
        let per_row = match self.measure {
            Measure::Rfi => self.entropy,
            Measure::Mu => self.disagreement,
            Measure::G3 => 1.0,
        };
        budget(bar, self.rows * per_row)
    }

    /// The score, if it reaches `bar` and the rule could have failed.
    pub(super) fn score(
        &self,
        determinant: &Determinant,
        bar: f64,
        budget: f64,
        tally: &mut Counters,
    ) -> Option<f64> {
        let Determinant { cells, gaps, left_out, least_breaks, .. } = determinant;
        let loss = self.loss(self.measure, cells, budget, tally)?;

        let target = match left_out {
            0 => self,
            _ => &Self::new(self.column, self.missing, self.measure, Some(gaps))?,
        };
        let present = self.missing.map(|code| cells.without(&self.column, code));
        let repeats = present.as_ref().unwrap_or(cells).repeats() as f64;
        if repeats * target.disagreement < *least_breaks {
            return None;
        }
        // The loss at which the score is 0.
        let of_size =
            |&(size, cells): &(u32, u32)| f64::from(cells) * target.random_cell_loss(size);
        let baseline = || match (self.measure, &present) {
            (Measure::Rfi, Some(cells)) => cells.size_counts().iter().map(of_size).sum(),
            (Measure::Rfi, None) => determinant.size_counts.iter().map(of_size).sum(),
            (Measure::Mu, _) => repeats * target.disagreement,
            (Measure::G3, _) => repeats,
        };
        let score = if loss > 0.0 { (1.0 - loss / baseline()).max(0.0) } else { 1.0 };
        let score = (score * SCORE_STEPS).round() / SCORE_STEPS;
        (score >= bar - TOLERANCE).then_some(score)
    }

    pub(super) fn violations(&self, determinant: &Determinant, tally: &mut Counters) -> usize {
        self.loss(Measure::G3, &determinant.cells, f64::INFINITY, tally).unwrap_or(0.0) as usize
    }

    fn random_cell_loss(&self, size: u32) -> f64 {
        xlogx(size.into()) - self.hypergeometric.expected_xlogx(size.into())
    }

    /// Entropy is concave, so a random cell's mean grows with its size, up to the whole column's.
    fn mean_cell_entropies(&self) -> [f64; BANDS.len()] {
        BANDS.map(|size| match size <= SMALL_CELL && f64::from(size) < self.rows {
            true => self.random_cell_loss(size) / f64::from(size),
            false => self.entropy,
        })
    }

    /// The loss, unless it passes `budget`. For most rules it does within a few cells.
    fn loss(
        &self,
        measure: Measure,
        cells: &StrippedPartition,
        budget: f64,
        tally: &mut Counters,
    ) -> Option<f64> {
        let mut loss = 0.0;
        with_codes!(self.column, |codes| for cell in cells.iter() {
            let (counts, seen) = tally.count(codes, cell);
            if let Some(code) = self.missing {
                counts[code] = 0;
            }
            loss += measure.loss(seen.iter().map(|&code| take(&mut counts[code as usize])));
            if loss > budget {
                return None;
            }
        });
        Some(loss)
    }
}

fn budget(bar: f64, baseline: f64) -> f64 {
    // Scores are clipped at 0, so no loss is too large for a bar of 0.
    if bar > TOLERANCE { (1.0 - bar + 2.0 * TOLERANCE) * baseline * MARGIN } else { f64::INFINITY }
}
