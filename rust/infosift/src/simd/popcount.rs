//! Counts the rows that bitsets share with four others at once.
//!
//! The portable twin of this kernel is in `count::bitsets`, and it is tested against that.

use super::kernels::Kernels;

impl Kernels {
    /// For each of four interleaved bitsets, the number of bits that it shares with `set`.
    #[inline]
    pub(crate) fn count_shared(self, planes: &[[u64; 4]], set: &[u64]) -> [u64; 4] {
        on_kernels!(x86::count_shared(planes, set))
    }
}

#[cfg(all(target_arch = "x86_64", not(infosift_portable)))]
mod x86 {
    use std::arch::x86_64::*;
    use std::mem::transmute;

    /// A byte gains at most 8 from each word, and must stay under 256.
    const WORDS_AT_A_TIME: usize = 31;

    #[inline]
    #[target_feature(enable = "avx2")]
    pub(super) fn count_shared(planes: &[[u64; 4]], set: &[u64]) -> [u64; 4] {
        let ones_in_nibble = _mm256_broadcastsi128_si256(_mm_setr_epi8(
            0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4,
        ));
        let (nibble, zero) = (_mm256_set1_epi8(15), _mm256_setzero_si256());
        let ones = |bits| _mm256_shuffle_epi8(ones_in_nibble, _mm256_and_si256(bits, nibble));
        let mut totals = zero;
        for (planes, set) in planes.chunks(WORDS_AT_A_TIME).zip(set.chunks(WORDS_AT_A_TIME)) {
            let mut bytes = zero;
            for (&planes, &word) in planes.iter().zip(set) {
                // SAFETY: both are 32 bytes of plain data, valid whatever the bits.
                let planes: __m256i = unsafe { transmute(planes) };
                let shared = _mm256_and_si256(planes, _mm256_set1_epi64x(word as i64));
                let both = _mm256_add_epi8(ones(shared), ones(_mm256_srli_epi16::<4>(shared)));
                bytes = _mm256_add_epi8(bytes, both);
            }
            totals = _mm256_add_epi64(totals, _mm256_sad_epu8(bytes, zero));
        }
        // SAFETY: as above.
        unsafe { transmute(totals) }
    }
}
