//! Counts a lead's children by intersecting planes, which suits columns too few to fill a block.
//!
//! A row of the matrix costs the same to add however few of its slots are wanted. So here the rows
//! of each group are turned back into planes, once for all leads, and each wanted slot is
//! intersected with each plane of a lead.

use std::ops::Range;

use super::row_lists::RowLists;
use crate::simd::bit_matrix::WORDS_AT_ONCE;
use crate::simd::{InstructionSet, WIDTH, Words};

/// The chunks whose planes are kept and counted together, as longer planes count faster.
pub(super) const CHUNKS_PER_SPAN: usize = if cfg!(test) { 2 } else { 4 };

/// Where a lead's own planes lie in the block, and the slots that hold its later columns.
pub(super) struct LeadPlace {
    pub(super) slots: Range<usize>,
    pub(super) lane: usize,
    pub(super) wanted: Range<usize>,
}

#[derive(Default)]
pub(super) struct Intersections {
    /// For each group and slot. A lane of a vector holds 32 rows.
    planes: Vec<Vec<Words>>,
    /// The planes of all leads within one group.
    masks: Vec<u32>,
}

impl Intersections {
    /// Takes in the rows of one chunk, whose matrix has `stride` slots in use.
    pub(super) fn append(
        &mut self,
        on: InstructionSet,
        (matrix, stride): (&[Words], usize),
        parent: &RowLists,
        chunk: usize,
    ) {
        self.planes.resize_with(parent.listed * stride, Vec::new);
        if chunk.is_multiple_of(CHUNKS_PER_SPAN) {
            self.planes.iter_mut().for_each(Vec::clear);
        }
        for (list, planes) in parent.bounds(chunk).windows(2).zip(self.planes.chunks_mut(stride)) {
            let rows = &parent.rows[list[0] as usize * WIDTH..list[1] as usize * WIDTH];
            on.unpack_rows(matrix, rows, planes);
        }
    }

    /// Adds the present span to each lead's counts, which are laid out as its lists would be.
    pub(super) fn count(
        &mut self,
        on: InstructionSet,
        stride: usize,
        leads: &[LeadPlace],
        counts: &mut [Vec<Words>],
    ) {
        let groups = self.planes.len() / stride;
        for (group, planes) in self.planes.chunks_mut(stride).enumerate() {
            let words = planes[0].len().next_multiple_of(WORDS_AT_ONCE);
            if words == 0 {
                continue;
            }
            planes.iter_mut().for_each(|plane| plane.resize(words, Words::default()));
            self.masks.clear();
            for LeadPlace { slots, lane, .. } in leads {
                for plane in &planes[slots.clone()] {
                    self.masks.extend(plane.iter().map(|vector| vector.0[*lane % WIDTH]));
                }
            }
            // In this order a plane stays in the first-level cache for all the leads.
            for (slot, plane) in planes.iter().enumerate() {
                let mut masks = &self.masks[..];
                for (lead, counts) in leads.iter().zip(&mut *counts) {
                    let own = masks.split_off(..lead.slots.len() * words).unwrap_or_default();
                    for part in (0..lead.slots.len()).filter(|_| lead.wanted.contains(&slot)) {
                        let count = &mut counts[(part * groups + group) * stride + slot];
                        on.count_common(plane, &own[part * words..][..words], count);
                    }
                }
            }
        }
    }
}
