//! Sorts columns into strips of sixteen, and strips into blocks that fill one matrix of bits.

use std::ops::Range;

use super::intersections::LeadPlace;
use crate::simd::WIDTH;
use crate::simd::bit_matrix::SLOTS;
use crate::table::Table;

/// Up to sixteen columns with the same number of values.
pub(super) struct StripPlace {
    members: Range<usize>,
    /// One for each value but the commonest.
    pub(super) slots: Range<usize>,
}

#[derive(Default)]
pub(super) struct Layout {
    /// Positions among the columns, by their number of values and then rising.
    positions: Vec<u32>,
    strips: Vec<StripPlace>,
}

impl Layout {
    pub(super) fn arrange(&mut self, table: &Table<'_>, columns: &[u32]) {
        let levels = |position: &u32| table.columns[columns[*position as usize] as usize].levels();
        self.positions.clear();
        self.positions.extend(0..columns.len() as u32);
        self.positions.sort_by_key(levels);
        self.strips.clear();
        let (mut member, mut slot) = (0, 0);
        let alike = self.positions.chunk_by(|a, b| levels(a) == levels(b));
        for members in alike.flat_map(|positions| positions.chunks(WIDTH)) {
            let planes = levels(&members[0]) - 1;
            if slot + planes > SLOTS {
                slot = 0;
            }
            let (members, slots) = (member..member + members.len(), slot..slot + planes);
            (member, slot) = (members.end, slots.end);
            self.strips.push(StripPlace { members, slots });
        }
    }

    pub(super) fn blocks(&self) -> impl Iterator<Item = &[StripPlace]> {
        self.strips.chunk_by(|_, next| next.slots.start > 0)
    }

    pub(super) fn positions(&self, strip: &StripPlace) -> &[u32] {
        &self.positions[strip.members.clone()]
    }

    /// Whether the strip has a column beyond this position.
    pub(super) fn reaches_past(&self, strip: &StripPlace, position: usize) -> bool {
        self.positions[strip.members.end - 1] as usize > position
    }

    /// The slots of a block from the first strip on that has a column beyond this position.
    pub(super) fn wanted(&self, block: &[StripPlace], position: usize) -> Range<usize> {
        let end = block[block.len() - 1].slots.end;
        let first = block.iter().find(|strip| self.reaches_past(strip, position));
        first.map_or(end, |strip| strip.slots.start)..end
    }

    /// Where the column at this position lies, if all columns are in one block.
    pub(super) fn place(&self, position: usize) -> Option<LeadPlace> {
        self.strips.iter().find_map(|strip| {
            let lane = self.positions(strip).binary_search(&(position as u32)).ok()?;
            let wanted = self.wanted(&self.strips, position);
            Some(LeadPlace { slots: strip.slots.clone(), lane, wanted })
        })
    }

    /// For each slot and lane of a block, its item among the planes of the column at its position.
    pub(super) fn by_slot<T: Copy, Planes: Iterator<Item = T>>(
        &self,
        block: &[StripPlace],
        unused: T,
        planes_at: impl Fn(usize) -> Planes,
    ) -> Vec<[T; WIDTH]> {
        let mut slots = vec![[unused; WIDTH]; block[block.len() - 1].slots.end];
        for strip in block {
            for (lane, &position) in self.positions(strip).iter().enumerate() {
                let planes = planes_at(position as usize);
                for (slot, plane) in slots[strip.slots.clone()].iter_mut().zip(planes) {
                    slot[lane] = plane;
                }
            }
        }
        slots
    }
}
