//! Sums rounded terms over a full table of counts, 32 entries at a time.

use super::dispatch::kernels;
use super::lanes::{LANES, SmallTerms, as_places};
use super::vector::{Vector, cast};

/// A table of counts: a *plane* of `cells` entries for each class, and then 32 more of any value.
/// Each cell holds fewer than 2¹⁵ rows over all the planes.
pub(crate) struct Planes<'a> {
    pub(crate) counts: &'a [u16],
    pub(crate) cells: usize,
    pub(crate) kind_of_class: &'a [u32],
    /// Two tables for each kind of class.
    pub(crate) group_terms: &'a [[SmallTerms; 2]],
    pub(crate) cell_terms: &'a SmallTerms,
}

/// A count too large for a shuffle. The kind after the last stands for a cell's total.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Large {
    pub(crate) kind: u16,
    pub(crate) count: u16,
}

kernels! {
    /// Sums each class's two tables over its plane, and the cells' table over the planes' total.
    ///
    /// Large counts are left out and noted in `large`, which needs 32 places to spare. Returns the
    /// three sums and the number of large counts.
    fn sum_planes(planes: &Planes<'_>, large: &mut [Large]) -> ([i64; 3], usize)
        = sum_planes::<Half>;
}

/// Which count each lane holds once two vectors are narrowed into one.
const NARROWED_ORDER: [u8; LANES] = [
    0, 1, 2, 3, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 8, 9, 10, 11, 12, 13, 14, 15, 24, 25,
    26, 27, 28, 29, 30, 31,
];

#[inline(always)]
fn sum_planes<V: Vector>(planes: &Planes<'_>, large: &mut [Large]) -> ([i64; 3], usize) {
    #[inline(always)]
    fn add<V: Vector>(sum: &mut V, table: &SmallTerms, places: V) {
        *sum = sum.add_longs(V::splat_table(*table).bytes_at(places).sum_bytes());
    }
    let Planes { counts, cells, kind_of_class, group_terms, cell_terms } = *planes;
    let (mut sums, mut found) = ([V::splat(0); 3], 0);
    for first in (0..cells).step_by(LANES) {
        let left = V::splat((cells - first).min(LANES) as u32 * 0x0101_0101);
        let within = left.greater_bytes(V::load(&NARROWED_ORDER));
        let mut totals = [V::splat(0); 2];
        for (class, &kind) in kind_of_class.iter().enumerate() {
            let counts = &counts[first + class * cells..].as_chunks::<LANES>().0[0];
            let places = places(counts, within, kind as u16, large, &mut found);
            let ([gain, potential], [low, high]) = (&group_terms[kind as usize], cast(*counts));
            add(&mut sums[0], gain, places);
            add(&mut sums[1], potential, places);
            totals = [totals[0].add_shorts(low), totals[1].add_shorts(high)];
        }
        let places = places(&cast(totals), within, group_terms.len() as u16, large, &mut found);
        add(&mut sums[2], cell_terms, places);
    }
    (cast::<_, [[u64; 4]; 3]>(sums).map(|[a, b, c, d]| (a + b + c + d) as i64), found)
}

/// The small counts as places for a shuffle. The large ones are noted, and look up zero.
#[inline(always)]
fn places<V: Vector>(
    counts: &[u16; LANES],
    within: V,
    kind: u16,
    large: &mut [Large],
    found: &mut usize,
) -> V {
    let [low, high]: [V; 2] = cast(*counts);
    let places = as_places(low.narrow(high).and(within));
    let lanes = places.top_bits();
    if lanes != 0 {
        note_large(counts, lanes, kind, &mut large[*found..*found + LANES]);
        *found += lanes.count_ones() as usize;
    }
    places
}

/// Writes four at a time, needed or not, as a branch for each would seldom be foreseen.
#[inline(always)]
fn note_large(counts: &[u16; LANES], mut lanes: u32, kind: u16, room: &mut [Large]) {
    let mut next = 0;
    while lanes != 0 {
        for place in &mut room[next..next + 4] {
            let at = NARROWED_ORDER[lanes.trailing_zeros() as usize % LANES];
            *place = Large { kind, count: counts[usize::from(at) % LANES] };
            lanes &= lanes.wrapping_sub(1);
        }
        next += 4;
    }
}
