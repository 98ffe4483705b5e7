//! Work that is yet to be done, and the record of work that was.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use crate::score::Gain;

/// A scored child of a set, whose own supersets may still enter the list.
#[derive(Debug, Clone, Copy, serde::Serialize, serde::Deserialize)]
pub(crate) struct Child {
    pub(crate) column: u32,
    /// Its gain and its score, or upper bounds on them.
    pub(crate) gain: Gain,
    pub(crate) score: f64,
    /// Bounds the gain of all its supersets.
    pub(crate) potential: Gain,
    /// Bounds the gain of those that add only its later siblings.
    pub(crate) ceiling: Gain,
}

/// The sets that add to `parent` one of the `leads` among its children, and some of that lead's
/// later siblings.
///
/// A *lead* is a child whose supersets are still to be searched.
#[derive(Debug, Clone, serde::Serialize, serde::Deserialize)]
pub(crate) struct Branch {
    pub(crate) parent: Arc<[u32]>,
    pub(crate) children: Arc<[Child]>,
    pub(crate) leads: Range<usize>,
}

impl Branch {
    /// With every child as a lead but the last, which has no later sibling.
    pub(crate) fn whole(parent: &[u32], children: &[Child]) -> Self {
        Self {
            parent: parent.into(),
            children: children.into(),
            leads: 0..children.len().saturating_sub(1),
        }
    }

    /// Whether it holds all that is below its parent, and that has more than the `given` columns.
    /// One worker then takes it all, and may share work between the leads.
    pub(crate) fn is_subtree(&self, given: usize) -> bool {
        self.parent.len() > given && self.leads.len() + 1 == self.children.len()
    }
}

/// What a pass did, and what its size limit kept it from.
#[derive(Debug, Clone, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct SweepTally {
    pub(crate) scored: u64,
    pub(crate) pruned: u64,
    /// About how many sets the next size holds.
    pub(crate) beyond: u64,
    /// The highest potential beyond the limit, by the bits of the fewest cells that go with it.
    pub(crate) potentials_beyond: BTreeMap<u64, Gain>,
    /// No set that only the tolerance ruled out scores above this.
    pub(crate) forgone: Option<f64>,
}

impl SweepTally {
    pub(crate) fn note_potential(&mut self, cells_bits: u64, potential: Gain) {
        let highest = self.potentials_beyond.entry(cells_bits).or_insert(potential);
        *highest = potential.max(*highest);
    }

    pub(crate) fn add(&mut self, other: Self) {
        self.scored += other.scored;
        self.pruned += other.pruned;
        self.beyond += other.beyond;
        self.forgone = self.forgone.into_iter().chain(other.forgone).reduce(f64::max);
        for (cells_bits, potential) in other.potentials_beyond {
            self.note_potential(cells_bits, potential);
        }
    }
}
