//! How much of the target some cells explain, if that is beyond chance.

use crate::select::association::{Association, Outcome, ranks};
use crate::select::constants::{MOST_STRETCHES, SUSPECT_EVIDENCE, UNITS_PER_STRETCH};
use crate::table::Code;

/// The target, to hold cells against.
pub(super) struct LeakTarget<'a> {
    pub(super) outcome: Outcome,
    pub(super) weights: &'a [f32],
    pub(super) units: f64,
}

impl LeakTarget<'_> {
    /// Nothing, unless the evidence survives this many tries.
    pub(super) fn by<C: Code>(&self, cell_of_row: &[C], cells: usize, tries: f64) -> Association {
        let found = self.outcome.association(cell_of_row, cells, self.weights, self.units);
        if found.evidence >= SUSPECT_EVIDENCE + tries.ln() { found } else { Association::default() }
    }

    /// The share that is explained by where a value lies among all, in equal stretches.
    pub(super) fn by_position(&self, values: &[f64]) -> f64 {
        let stretches = (self.units / UNITS_PER_STRETCH).clamp(2.0, MOST_STRETCHES).floor();
        let stretch = |rank: f32| (f64::from(rank) * stretches).min(stretches - 1.0) as u8;
        let cells: Vec<_> = ranks(values, self.weights).into_iter().map(stretch).collect();
        self.by(&cells, stretches as usize, 1.0).overall
    }

    pub(super) fn classes(&self) -> Option<usize> {
        match self.outcome {
            Outcome::Classes(_, classes) => Some(classes),
            Outcome::Ranks(_) => None,
        }
    }
}
