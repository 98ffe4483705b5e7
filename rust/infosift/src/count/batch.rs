//! Assigns the values of some columns to the lanes of one vector.

use std::ops::Range;

use crate::simd::lanes::{LANES, Selector};
use crate::table::Field;

/// Columns of one window. With a *partner*, each has a lane for every pair of its value and the
/// partner's, which counts the partner's children without a partition by the partner.
#[derive(Default)]
pub(super) struct Batch {
    /// Each column with its lanes.
    pub(super) members: Vec<(u32, Range<usize>)>,
    pub(super) selector: Selector,
    pub(super) partner_selector: Selector,
    pub(super) member_of_lane: [u8; LANES],
    pub(super) lanes: usize,
}

pub(super) fn lanes_for(field: Field, partner: Option<Field>) -> usize {
    usize::from(field.levels) * partner.map_or(1, |partner| usize::from(partner.levels))
}

impl Batch {
    pub(super) fn has_room_for(&self, field: Field, partner: Option<Field>) -> bool {
        self.lanes + lanes_for(field, partner) <= LANES
    }

    pub(super) fn add(&mut self, column: u32, field: Field, partner: Option<Field>) {
        let first = self.lanes;
        if let (0, Some(partner)) = (first, partner) {
            (self.partner_selector.byte, self.partner_selector.mask) =
                ([partner.byte; LANES], [partner.mask; LANES]);
        }
        let (partner_levels, partner_shift) =
            partner.map_or((1, 0), |partner| (partner.levels, partner.shift));
        for partner_code in 0..partner_levels {
            for code in 0..field.levels {
                let lane = self.lanes % LANES;
                self.selector.byte[lane] = field.byte;
                self.selector.mask[lane] = field.mask;
                self.selector.value[lane] = code << field.shift;
                self.partner_selector.value[lane] = partner_code << partner_shift;
                self.member_of_lane[lane] = self.members.len() as u8;
                self.lanes += 1;
            }
        }
        self.members.push((column, first..self.lanes));
    }

    pub(super) fn clear(&mut self) {
        self.members.clear();
        (self.selector, self.lanes) = (Selector::default(), 0);
    }
}
