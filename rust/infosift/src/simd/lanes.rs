//! Counts the values of several columns at once, one byte lane for each value.
//!
//! The portable twin of these kernels is the search's histogram, which they are tested against.

use super::kernels::Kernels;

pub(crate) const LANES: usize = 32;
/// A byte shuffle can look up counts below this.
pub(crate) const SMALL: usize = 16;

/// The codes of several columns for one row, packed into bit fields.
pub(crate) type PackedRow = [u8; 16];
/// A count for each lane, modulo 256.
#[derive(Debug, Clone, Copy, Default)]
#[repr(C, align(32))]
pub(crate) struct Counts(pub(crate) [u8; LANES]);
/// A rounded term for each small count.
pub(crate) type SmallTerms = [u8; SMALL];

/// Lane i passes the rows with `row[byte[i]] & mask[i] == value[i]`.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Selector {
    pub(crate) byte: [u8; LANES],
    pub(crate) mask: [u8; LANES],
    pub(crate) value: [u8; LANES],
}

impl Selector {
    /// No lane passes anything.
    pub(crate) const NOTHING: Self = Self { byte: [0; LANES], mask: [0; LANES], value: [1; LANES] };
}

/// A selector with the rows that it reads.
pub(crate) type Test<'a> = (&'a [PackedRow], &'a Selector);

/// A span of rows with counts too large for a shuffle, in the lanes whose bits are set.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Overflow {
    pub(crate) span: u32,
    pub(crate) lanes: u32,
}

impl Kernels {
    /// Sets `running[i]` to the counts of those among the first i rows that pass all the tests,
    /// so that the counts of any span are one subtraction.
    pub(crate) fn running_counts<const N: usize>(
        self,
        tests: [Test<'_>; N],
        rows: &[u32],
        running: &mut [Counts],
    ) {
        on_kernels!(x86::running_counts(tests, rows, running));
    }

    /// Sums `T` tables over consecutive spans, each given by its end and its tables.
    ///
    /// Counts of [`SMALL`] and more are left out and noted in `overflows`, which needs a place
    /// for each span. Returns the sums by lane and the number of overflows.
    pub(crate) fn sum_small<'t, const T: usize>(
        self,
        running: &[Counts],
        spans: impl Iterator<Item = (usize, &'t [SmallTerms; T])>,
        overflows: &mut [Overflow],
    ) -> ([[u32; LANES]; T], usize) {
        on_kernels!(x86::sum_small(running, spans, overflows))
    }
}

#[cfg(all(target_arch = "x86_64", not(infosift_portable)))]
pub(super) mod x86 {
    use std::arch::x86_64::*;

    use super::{Counts, LANES, Overflow, SMALL, SmallTerms, Test};

    #[inline]
    pub(in crate::simd) fn vector(bytes: [u8; LANES]) -> __m256i {
        // SAFETY: both are 32 bytes of plain data, valid whatever the bits.
        unsafe { std::mem::transmute(bytes) }
    }

    #[inline]
    fn bytes(vector: __m256i) -> [u8; LANES] {
        // SAFETY: both are 32 bytes of plain data, valid whatever the bits.
        unsafe { std::mem::transmute(vector) }
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    pub(in crate::simd) fn in_both_halves(bytes: &[u8; 16]) -> __m256i {
        // SAFETY: the reference covers the 16 bytes read, and the load needs no alignment.
        _mm256_broadcastsi128_si256(unsafe { _mm_loadu_si128(bytes.as_ptr().cast()) })
    }

    #[target_feature(enable = "avx2")]
    pub(super) fn running_counts<const N: usize>(
        tests: [Test<'_>; N],
        rows: &[u32],
        running: &mut [Counts],
    ) {
        let tests =
            tests.map(|(packed, s)| (packed, vector(s.byte), vector(s.mask), vector(s.value)));
        let mut counts = _mm256_setzero_si256();
        running[0] = Counts::default();
        let mut count = |after: &mut Counts, row: u32| {
            let mut passed = _mm256_set1_epi8(-1);
            for (packed, byte, mask, value) in tests {
                let fields = _mm256_shuffle_epi8(in_both_halves(&packed[row as usize]), byte);
                passed = _mm256_and_si256(
                    passed,
                    _mm256_cmpeq_epi8(_mm256_and_si256(fields, mask), value),
                );
            }
            counts = _mm256_sub_epi8(counts, passed);
            *after = Counts(bytes(counts));
        };
        let (fours, rest) = rows.as_chunks::<4>();
        let (after_fours, after_rest) = running[1..=rows.len()].as_chunks_mut::<4>();
        for (after, rows) in after_fours.iter_mut().zip(fours) {
            after.iter_mut().zip(rows).for_each(|(after, &row)| count(after, row));
        }
        after_rest.iter_mut().zip(rest).for_each(|(after, &row)| count(after, row));
    }

    #[target_feature(enable = "avx2")]
    pub(super) fn sum_small<'t, const T: usize>(
        running: &[Counts],
        spans: impl Iterator<Item = (usize, &'t [SmallTerms; T])>,
        overflows: &mut [Overflow],
    ) -> ([[u32; LANES]; T], usize) {
        let zero = _mm256_setzero_si256();
        // Adding this sets the top bit of a large count, for which a shuffle gives zero.
        let to_top_bit = _mm256_set1_epi8((128 - SMALL) as i8);
        let mut sums = [[0; LANES]; T];
        // Byte pairs are added as 16-bit numbers, and their upper bytes once more apart.
        let mut partial = [(zero, zero); T];
        let (mut start, mut before, mut overflow_count) = (0, zero, 0);
        for (span, (end, tables)) in spans.enumerate() {
            let after = vector(running[end].0);
            let wrapped = _mm256_set1_epi8(-i8::from(end - start > 255));
            let counts = _mm256_or_si256(_mm256_sub_epi8(after, before), wrapped);
            let places = _mm256_adds_epu8(counts, to_top_bit);
            for ((pairs, uppers), table) in partial.iter_mut().zip(tables) {
                let terms = _mm256_shuffle_epi8(in_both_halves(table), places);
                *pairs = _mm256_add_epi16(*pairs, terms);
                *uppers = _mm256_add_epi16(*uppers, _mm256_srli_epi16::<8>(terms));
            }
            let lanes = _mm256_movemask_epi8(places) as u32;
            overflows[overflow_count] = Overflow { span: span as u32, lanes };
            overflow_count += usize::from(lanes != 0);
            (start, before) = (end, after);
            if span % 256 == 255 {
                carry(std::mem::replace(&mut partial, [(zero, zero); T]), &mut sums);
            }
        }
        carry(partial, &mut sums);
        (sums, overflow_count)
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    fn carry<const T: usize>(partial: [(__m256i, __m256i); T], sums: &mut [[u32; LANES]; T]) {
        for ((pairs, uppers), sums) in partial.into_iter().zip(sums) {
            let lowers = _mm256_sub_epi16(pairs, _mm256_slli_epi16::<8>(uppers));
            let (low, high) =
                (_mm256_unpacklo_epi16(lowers, uppers), _mm256_unpackhi_epi16(lowers, uppers));
            let in_order = [
                _mm256_permute2x128_si256::<0x20>(low, high),
                _mm256_permute2x128_si256::<0x31>(low, high),
            ];
            // SAFETY: both are 64 bytes of plain data, valid whatever the bits.
            let in_order: [u16; LANES] = unsafe { std::mem::transmute(in_order) };
            sums.iter_mut().zip(in_order).for_each(|(sum, part)| *sum += u32::from(part));
        }
    }
}
