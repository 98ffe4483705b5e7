//! Assigns the values of some columns to the lanes of one vector.

use std::ops::Range;

use super::packed::Field;
use crate::simd::lanes::{LANES, Selector};

/// Columns of one window. With a *lead*, each has a lane for every pair of its own value and the
/// lead's, which counts the lead's children without a partition by the lead.
pub(super) struct Batch {
    /// Each column with its lanes.
    pub(super) members: Vec<(u32, Range<usize>)>,
    pub(super) selector: Selector,
    pub(super) lead_selector: Selector,
    pub(super) member_of_lane: [u8; LANES],
    pub(super) lanes: usize,
}

impl Default for Batch {
    fn default() -> Self {
        Self {
            members: Vec::new(),
            selector: Selector::NOTHING,
            lead_selector: Selector::NOTHING,
            member_of_lane: [0; LANES],
            lanes: 0,
        }
    }
}

pub(super) fn lanes_for(field: Field, lead: Option<Field>) -> usize {
    usize::from(field.levels) * lead.map_or(1, |lead| usize::from(lead.levels))
}

impl Batch {
    pub(super) fn has_room_for(&self, field: Field, lead: Option<Field>) -> bool {
        self.lanes + lanes_for(field, lead) <= LANES
    }

    pub(super) fn add(&mut self, column: u32, field: Field, lead: Option<Field>) {
        let first = self.lanes;
        if let (0, Some(lead)) = (first, lead) {
            (self.lead_selector.byte, self.lead_selector.mask) =
                ([lead.byte; LANES], [lead.mask; LANES]);
        }
        let (lead_levels, lead_shift) = lead.map_or((1, 0), |lead| (lead.levels, lead.shift));
        for lead_code in 0..lead_levels {
            for code in 0..field.levels {
                let lane = self.lanes % LANES;
                self.selector.byte[lane] = field.byte;
                self.selector.mask[lane] = field.mask;
                self.selector.value[lane] = code << field.shift;
                self.lead_selector.value[lane] = lead_code << lead_shift;
                self.member_of_lane[lane] = self.members.len() as u8;
                self.lanes += 1;
            }
        }
        self.members.push((column, first..self.lanes));
    }

    pub(super) fn clear(&mut self) {
        self.members.clear();
        (self.selector, self.lanes) = (Selector::NOTHING, 0);
    }
}
