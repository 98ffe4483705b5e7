//! Sixteen counted sets: bounds on their sums, and the exact sums of the few that need them.

use super::coarse_terms::{coarse, fine};
use crate::score::{Gain, Sums, Terms};
use crate::simd::strip_sums::{LaneSums, StripCounts};

/// The sets that add to one set each of up to sixteen columns with the same number of values.
pub(crate) struct Strip<'a> {
    /// The position of each lane's column among those scanned, rising.
    pub(crate) positions: &'a [u32],
    pub(super) counts: StripCounts<'a>,
    pub(super) terms: &'a Terms<'a>,
    pub(super) gains: LaneSums,
    pub(super) potentials: LaneSums,
}

impl Strip<'_> {
    pub(crate) fn levels(&self) -> f64 {
        (self.counts.counted + 1) as f64
    }

    /// Bounds the sums of all the sets.
    pub(crate) fn highest(&self) -> Sums {
        Sums { gain: fine(self.gains.highest), potential: fine(self.potentials.highest) }
    }

    pub(crate) fn bound(&self, lane: usize) -> Sums {
        Sums { gain: fine(self.gains.lanes[lane]), potential: fine(self.potentials.lanes[lane]) }
    }

    /// How many of the sets may have this potential.
    pub(crate) fn reaching(&self, potential: Gain) -> usize {
        let least = coarse(potential);
        let lanes = self.potentials.lanes.iter().map(|&lane| u32::from(lane >= least));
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

/// Visits the kind and the rows of each group and each cell of one lane's set.
pub(super) fn for_each_count(
    strip: &StripCounts<'_>,
    terms: &Terms<'_>,
    lane: usize,
    mut visit: impl FnMut(usize, u32),
) {
    let StripCounts { sizes, cells, kind_of_class, counts, stride, counted } = *strip;
    let parts = (0..sizes.len()).step_by(cells * kind_of_class.len());
    for cell in parts.flat_map(|part| part..part + cells) {
        for value in 0..=counted {
            let mut in_cell = 0;
            for (class, &kind) in kind_of_class.iter().enumerate() {
                let group = cell + class * cells;
                let counts = &counts[group * stride..][..counted];
                let count = match counts.get(value) {
                    Some(counts) => counts.0[lane],
                    None => sizes[group] - counts.iter().map(|counts| counts.0[lane]).sum::<u32>(),
                };
                visit(kind as usize, count);
                in_cell += count;
            }
            visit(terms.cell_kind(), in_cell);
        }
    }
}
