//! A score's terms rounded up to 32 bits, and computed when first needed.

use crate::score::{Gain, Sums, Terms};
use crate::simd::strip_sums::{TermsByCount, entry};
use crate::table::Table;

/// Sums of terms stay near 2⁶⁰ at most, so their coarse sums fit with room to spare.
const DROPPED_BITS: u32 = 31;

/// The least coarse number that is at least this gain.
pub(super) fn coarse(gain: Gain) -> i32 {
    (gain.saturating_add((1 << DROPPED_BITS) - 1) >> DROPPED_BITS)
        .clamp(i32::MIN.into(), i32::MAX.into()) as i32
}

pub(super) fn fine(coarse: i32) -> Gain {
    Gain::from(coarse) << DROPPED_BITS
}

/// For each kind of class, and last for the cells.
pub(super) fn unknown_terms(table: &Table<'_>, terms: &Terms<'_>) -> Vec<TermsByCount> {
    let mut most_rows = vec![0; terms.cell_kind()];
    for (&rows, &kind) in table.class_rows.iter().zip(&terms.kind_of_class) {
        most_rows[kind as usize] = most_rows[kind as usize].max(rows as usize);
    }
    // Pages of zeros take no memory until they are written.
    let unknown = |rows: usize| [vec![0; rows + 1], vec![0; rows + 1]];
    most_rows.into_iter().chain([table.rows()]).map(unknown).collect()
}

pub(super) fn learn(known: &mut [TermsByCount], terms: &Terms<'_>, kind: usize, count: u32) {
    let ([gains, potentials], at) = (&mut known[kind], count as usize);
    if gains[at] == 0 {
        let Sums { gain, potential } = terms.pair(kind, count.into());
        (gains[at], potentials[at]) = (entry(coarse(gain)), entry(coarse(potential)));
    }
}
