//! Sums rounded terms over a full table of counts, 32 entries at a time.
//!
//! The portable twin of this kernel is the search's exact sum, which it is tested against.

use super::kernels::Kernels;
use super::lanes::SmallTerms;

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

impl Kernels {
    /// Sums each class's two tables over its plane, and the cells' table over the planes' total.
    ///
    /// Large counts are left out and noted in `large`, which needs 32 places to spare. Returns the
    /// three sums and the number of large counts.
    pub(crate) fn sum_planes(self, planes: &Planes<'_>, large: &mut [Large]) -> ([i64; 3], usize) {
        on_kernels!(x86::sum_planes(planes, large))
    }
}

#[cfg(all(target_arch = "x86_64", not(infosift_portable)))]
mod x86 {
    use std::arch::x86_64::*;
    use std::mem::transmute;

    use super::{Large, Planes, SmallTerms};
    use crate::simd::lanes::x86::{in_both_halves, vector};
    use crate::simd::lanes::{LANES, SMALL};

    /// Which count each lane holds once two vectors are packed into one.
    const PACKED_ORDER: [u8; LANES] = [
        0, 1, 2, 3, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 8, 9, 10, 11, 12, 13, 14, 15, 24,
        25, 26, 27, 28, 29, 30, 31,
    ];

    #[target_feature(enable = "avx2,bmi1,popcnt")]
    pub(super) fn sum_planes(planes: &Planes<'_>, large: &mut [Large]) -> ([i64; 3], usize) {
        let Planes { counts, cells, kind_of_class, group_terms, cell_terms } = *planes;
        let zero = _mm256_setzero_si256();
        let add = |sum: &mut __m256i, table: &SmallTerms, places| {
            let terms = _mm256_shuffle_epi8(in_both_halves(table), places);
            *sum = _mm256_add_epi64(*sum, _mm256_sad_epu8(terms, zero));
        };
        let (mut sums, mut found) = ([zero; 3], 0);
        for first in (0..cells).step_by(LANES) {
            let left = _mm256_set1_epi8((cells - first).min(LANES) as i8);
            let within = _mm256_cmpgt_epi8(left, vector(PACKED_ORDER));
            let mut totals = [zero; 2];
            for (class, &kind) in kind_of_class.iter().enumerate() {
                let counts = &counts[first + class * cells..].as_chunks::<LANES>().0[0];
                let (places, [gain, potential]) = (
                    places(counts, within, kind as u16, large, &mut found),
                    &group_terms[kind as usize],
                );
                add(&mut sums[0], gain, places);
                add(&mut sums[1], potential, places);
                totals = [0, 1].map(|half| _mm256_add_epi16(totals[half], halves(*counts)[half]));
            }
            // SAFETY: both are 64 bytes of plain data, valid whatever the bits.
            let totals: [u16; LANES] = unsafe { transmute(totals) };
            let places = places(&totals, within, group_terms.len() as u16, large, &mut found);
            add(&mut sums[2], cell_terms, places);
        }
        // SAFETY: both are 96 bytes of plain data, valid whatever the bits.
        let sums: [[i64; 4]; 3] = unsafe { transmute(sums) };
        (sums.map(|[a, b, c, d]| a + b + c + d), found)
    }

    /// The small counts as places for a shuffle. The large ones are noted, and look up zero.
    #[inline]
    #[target_feature(enable = "avx2,bmi1,popcnt")]
    fn places(
        counts: &[u16; LANES],
        within: __m256i,
        kind: u16,
        large: &mut [Large],
        found: &mut usize,
    ) -> __m256i {
        let [low, high] = halves(*counts);
        let small = _mm256_and_si256(_mm256_packus_epi16(low, high), within);
        let places = _mm256_adds_epu8(small, _mm256_set1_epi8((128 - SMALL) as i8));
        let lanes = _mm256_movemask_epi8(places) as u32;
        if lanes != 0 {
            note_large(counts, lanes, kind, &mut large[*found..*found + LANES]);
            *found += lanes.count_ones() as usize;
        }
        places
    }

    #[inline]
    fn halves(counts: [u16; LANES]) -> [__m256i; 2] {
        // SAFETY: both are 64 bytes of plain data, valid whatever the bits.
        unsafe { transmute(counts) }
    }

    /// Writes four at a time, needed or not, as a branch for each would seldom be foreseen.
    #[inline]
    #[target_feature(enable = "bmi1")]
    fn note_large(counts: &[u16; LANES], mut lanes: u32, kind: u16, room: &mut [Large]) {
        let mut next = 0;
        while lanes != 0 {
            for place in &mut room[next..next + 4] {
                let at = PACKED_ORDER[lanes.trailing_zeros() as usize % LANES];
                *place = Large { kind, count: counts[usize::from(at) % LANES] };
                lanes &= lanes.wrapping_sub(1);
            }
            next += 4;
        }
    }
}
