//! Scores the cells of a column set against one target.

use std::mem::take;

use super::measure::Measure;
use super::partition::{StrippedPartition, Tally};
use crate::math::Hypergeometric;
use crate::table::{Code, Column, with_codes};

/// Scores are rounded to this many steps, so that the order of summation breaks no tie.
const SCORE_STEPS: f64 = 1e12;
/// A score this close to a bar reaches it.
pub(super) const TOLERANCE: f64 = 1e-11;

/// A column with at least two classes among the rows where it is present.
pub(super) struct Target<'a> {
    column: Column<'a>,
    missing: Option<usize>,
    measure: Measure,
    entropy: f64,
    /// The chance that two different rows are of different classes.
    disagreement: f64,
    /// The score of the empty set, if the measure gives it one.
    pub(super) free_score: Option<f64>,
    hypergeometric: Hypergeometric,
}

/// The cells of one column set, with the summary that every target reads.
pub(super) struct Determinant {
    cells: StrippedPartition,
    size_counts: Vec<(u32, u32)>,
}

impl Determinant {
    pub(super) fn new(cells: StrippedPartition) -> Self {
        Self { size_counts: cells.size_counts(), cells }
    }

    fn sum_over_cells(&self, term: impl Fn(u32) -> f64) -> f64 {
        self.size_counts.iter().map(|&(size, cells)| f64::from(cells) * term(size)).sum()
    }
}

impl<'a> Target<'a> {
    pub(super) fn new(column: Column<'a>, missing: Option<u32>, measure: Measure) -> Option<Self> {
        let missing = missing.map(|code| code as usize);
        let mut counts = vec![0_u64; column.levels()];
        with_codes!(column, |codes| codes.iter().for_each(|code| counts[code.index()] += 1));
        if let Some(code) = missing {
            counts.remove(code);
        }
        if counts.len() < 2 {
            return None;
        }
        let rows = counts.iter().sum::<u64>() as f64;
        let loss = |measure: Measure| measure.loss(counts.iter().map(|&count| count as u32));
        Some(Self {
            column,
            missing,
            measure,
            entropy: loss(Measure::Rfi) / rows,
            disagreement: loss(Measure::Mu) / (rows - 1.0),
            free_score: (measure == Measure::G3).then(|| 1.0 - loss(Measure::G3) / (rows - 1.0)),
            hypergeometric: Hypergeometric::new(&counts),
        })
    }

    /// The score, if it reaches `bar` and chance alone would break `least_breaks` rows.
    pub(super) fn score(
        &self,
        determinant: &Determinant,
        bar: f64,
        least_breaks: f64,
        tally: &mut Tally,
    ) -> Option<f64> {
        let could_fail =
            |cells: &StrippedPartition| cells.repeats() as f64 * self.disagreement >= least_breaks;
        if !could_fail(&determinant.cells) {
            return None;
        }
        // Scores are clipped at 0, so no loss is too large for a bar of 0.
        let shortfall = if bar > TOLERANCE { 1.0 - bar + 2.0 * TOLERANCE } else { f64::INFINITY };
        let budget = shortfall * self.baseline_bound(determinant);
        let loss = self.loss(self.measure, &determinant.cells, budget, tally)?;

        let present = self
            .missing
            .map(|code| Determinant::new(determinant.cells.without(&self.column, code)));
        let determinant = present.as_ref().unwrap_or(determinant);
        if !could_fail(&determinant.cells) {
            return None;
        }
        let score =
            if loss > 0.0 { (1.0 - loss / self.baseline(determinant)).max(0.0) } else { 1.0 };
        let score = (score * SCORE_STEPS).round() / SCORE_STEPS;
        (score >= bar - TOLERANCE).then_some(score)
    }

    pub(super) fn violations(&self, determinant: &Determinant, tally: &mut Tally) -> usize {
        self.loss(Measure::G3, &determinant.cells, f64::INFINITY, tally).unwrap_or(0.0) as usize
    }

    /// The loss at which the score is 0.
    fn baseline(&self, determinant: &Determinant) -> f64 {
        let repeats = determinant.cells.repeats() as f64;
        match self.measure {
            Measure::Rfi => determinant.sum_over_cells(|size| {
                f64::from(size) * f64::from(size).ln()
                    - self.hypergeometric.expected_xlogx(size.into())
            }),
            Measure::Mu => repeats * self.disagreement,
            Measure::G3 => repeats,
        }
    }

    /// At least the baseline, with or without the missing rows, and far cheaper for RFI′⁺.
    fn baseline_bound(&self, determinant: &Determinant) -> f64 {
        match self.measure {
            // Entropy is concave, so a random cell has on average no more than the whole column.
            Measure::Rfi => determinant
                .sum_over_cells(|size| f64::from(size) * f64::from(size).ln().min(self.entropy)),
            Measure::Mu | Measure::G3 => self.baseline(determinant),
        }
    }

    /// The loss, unless it passes `budget`. For most rules it does within a few cells.
    fn loss(
        &self,
        measure: Measure,
        cells: &StrippedPartition,
        budget: f64,
        tally: &mut Tally,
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
