//! Sixteen counted sets: bounds on their sums, and the exact sums of the few that need them.

use super::bounds::{coarse, fine, for_each_count};
use crate::score::{Gain, Sums, Terms};
use crate::simd::strip_sums::{LaneSums, StripCounts};

/// A *strip* is the sets that one pass of a vector kernel scores: each adds to the same set one of
/// up to sixteen columns with the same number of values.
pub(crate) struct Strip<'a> {
    /// The position of each lane's column among those scanned, rising.
    pub(crate) positions: &'a [u32],
    pub(super) counts: StripCounts<'a>,
    pub(super) terms: &'a Terms<'a>,
    /// Bounds on the gains and on the potentials.
    pub(super) sums: &'a [LaneSums; 2],
}

impl Strip<'_> {
    pub(crate) fn levels(&self) -> f64 {
        (self.counts.counted + 1) as f64
    }

    /// Bounds the sums of all the sets.
    pub(crate) fn highest(&self) -> Sums {
        Sums { gain: fine(self.sums[0].highest), potential: fine(self.sums[1].highest) }
    }

    pub(crate) fn bound(&self, lane: usize) -> Sums {
        Sums { gain: fine(self.sums[0].lanes[lane]), potential: fine(self.sums[1].lanes[lane]) }
    }

    /// How many of the sets may have this potential.
    pub(crate) fn reaching(&self, potential: Gain) -> usize {
        let least = coarse(potential);
        let lanes = self.sums[1].lanes.iter().map(|&lane| u32::from(lane >= least));
        self.positions.len().min(lanes.sum::<u32>() as usize)
    }

    pub(crate) fn exact(&self, lane: usize) -> Sums {
        let mut sums = Sums::default();
        for_each_count(&self.counts, self.terms, lane, |kind, count| {
            sums += self.terms.pair(kind, count.into());
        });
        sums
    }
}
