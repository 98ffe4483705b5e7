//! How much of the target some cells explain, if that is beyond chance.

use crate::base::Run;
use crate::coding::{Coding, NamedColumn};
use crate::select::association::{Association, ranks};
use crate::select::constants::{MOST_STRETCHES, SUSPECT_EVIDENCE, UNITS_PER_STRETCH};
use crate::select::frame::ModelFrame;
use crate::select::model::Response;
use crate::select::selection::{Leak, Suspect};

/// The target, to hold cells against.
pub(super) struct LeakTarget<'a> {
    pub(super) frame: &'a ModelFrame<'a, 'a>,
    /// Its classes, or else its ranks.
    pub(super) response: Response,
    pub(super) units: f64,
    pub(super) run: Run<'a>,
}

impl LeakTarget<'_> {
    /// Nothing, unless the evidence survives this many tries.
    pub(super) fn by(&self, cells: &Coding, tries: f64) -> Association {
        let found = self.response.association(cells, &self.frame.weights, self.units);
        if found.evidence >= SUSPECT_EVIDENCE + tries.ln() { found } else { Association::default() }
    }

    /// The share that is explained by where a code lies among all, in equal stretches.
    pub(super) fn by_position(&self, coding: &Coding) -> f64 {
        let stretches = (self.units / UNITS_PER_STRETCH).clamp(2.0, MOST_STRETCHES).floor();
        let stretch = |rank: f32| (f64::from(rank) * stretches).min(stretches - 1.0) as usize;
        let cells = ranks(coding, &self.frame.weights).into_iter().map(stretch);
        self.by(&Coding::new(stretches as usize, cells), 1.0).overall
    }
}

impl Suspect {
    pub(super) fn new(columns: &[&NamedColumn<'_>], leak: Leak, explained: f64) -> Self {
        Self { columns: columns.iter().map(|one| one.name.clone()).collect(), leak, explained }
    }
}
