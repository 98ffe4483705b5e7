//! Vectors of 128, 256 and 512 bits on x86-64.

use std::arch::x86_64::*;
use std::mem::transmute;

use super::vector::{Bits, TO_FRONT, Vector, Words, cast};

#[derive(Clone, Copy)]
#[repr(transparent)]
pub(in crate::simd) struct Sse(__m128i);

/// With `COUNTS`, the processor has AVX-512's count of ones, which works at this width too.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(in crate::simd) struct Avx2<const COUNTS: bool>(__m256i);

/// Has only the operations of the kernels on whole cache lines.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(in crate::simd) struct Avx512(__m512i);

bits!(__m128i, __m256i, __m512i, Sse, Avx512);
// SAFETY: it is a register.
unsafe impl<const COUNTS: bool> Bits for Avx2<COUNTS> {}

#[inline(always)]
fn ones_by_byte<V: Vector>(bits: V) -> V {
    let table = V::splat_table([0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4]);
    let nibbles = V::splat(0x0F0F_0F0F);
    table.bytes_at(bits.and(nibbles)).add(table.bytes_at(bits.shift_right(4).and(nibbles)))
}

/// No place lies beyond the table, or is negative as a gather takes it.
#[inline(always)]
fn within<V: Vector>(places: V, table: &[u32]) -> V {
    assert!(!table.is_empty());
    places.min_unsigned(V::splat((table.len() - 1).min(i32::MAX as usize) as u32))
}

impl Vector for Sse {
    intrinsics! {
        and(a): _mm_and_si128, or(a): _mm_or_si128, xor(a): _mm_xor_si128,
        add(a): _mm_add_epi32, sub(a): _mm_sub_epi32, min_unsigned(a): _mm_min_epu32,
        max(a): _mm_max_epi32, abs(): _mm_abs_epi32, greater(a): _mm_cmpgt_epi32,
        to_float(): _mm_cvtepi32_ps, to_integer(): _mm_cvttps_epi32, add_floats(a): _mm_add_ps,
        mul_floats(a): _mm_mul_ps, div_floats(a): _mm_div_ps,
        add_shorts(a): _mm_add_epi16, sub_shorts(a): _mm_sub_epi16, max_shorts(a): _mm_max_epi16,
        abs_shorts(): _mm_abs_epi16, greater_shorts(a): _mm_cmpgt_epi16,
        upper_bytes(): _mm_srli_epi16::<8>, narrow(a): _mm_packus_epi16,
        sub_bytes(a): _mm_sub_epi8, saturating_add_bytes(a): _mm_adds_epu8,
        equal_bytes(a): _mm_cmpeq_epi8, greater_bytes(a): _mm_cmpgt_epi8,
        bytes_at(a): _mm_shuffle_epi8, add_longs(a): _mm_add_epi64,
    }

    on_registers! {
        fn splat(value: u32) -> Self { Self(_mm_set1_epi32(value as i32)) }
        fn splat_short(value: i16) -> Self { Self(_mm_set1_epi16(value)) }
        fn splat_long(value: u64) -> Self { Self(_mm_set1_epi64x(value as i64)) }
        fn shift_left(self, bits: u32) -> Self {
            Self(_mm_sll_epi32(self.0, _mm_cvtsi32_si128(bits as i32)))
        }
        fn shift_right(self, bits: u32) -> Self {
            Self(_mm_srl_epi32(self.0, _mm_cvtsi32_si128(bits as i32)))
        }
        fn total_ones(self) -> Self {
            Self(_mm_madd_epi16(_mm_maddubs_epi16(self.0, _mm_set1_epi8(1)), _mm_set1_epi16(1)))
        }
        fn sum_bytes(self) -> Self { Self(_mm_sad_epu8(self.0, _mm_setzero_si128())) }
        fn top_bits(self) -> u32 { _mm_movemask_epi8(self.0) as u32 }
        fn interleave(self, other: Self) -> [Self; 2] {
            [Self(_mm_unpacklo_epi32(self.0, other.0)), Self(_mm_unpackhi_epi32(self.0, other.0))]
        }
        fn keep(self, flags: Self, flag: u32, out: &mut [u32]) -> usize {
            let flag = Self::splat(flag).0;
            let passed = _mm_cmpeq_epi32(_mm_and_si128(flags.0, flag), flag);
            let set = _mm_movemask_ps(_mm_castsi128_ps(passed)) as usize % 16;
            out[..4].copy_from_slice(&cast::<_, [u32; 4]>(self.bytes_at(cast(TO_FRONT[set]))));
            set.count_ones() as usize
        }
    }

    #[inline(always)]
    fn splat_table(table: [u8; 16]) -> Self {
        cast(table)
    }

    #[inline(always)]
    fn partial_ones(self) -> Self {
        ones_by_byte(self)
    }
}

/// For each byte, the places of its ones, one to a byte.
static PLACES: [u64; 256] = {
    let (mut places, mut byte) = ([0; 256], 1_usize);
    while byte < 256 {
        places[byte] = places[byte & (byte - 1)] << 8 | byte.trailing_zeros() as u64;
        byte += 1;
    }
    places
};

impl<const COUNTS: bool> Vector for Avx2<COUNTS> {
    intrinsics! {
        and(a): _mm256_and_si256, or(a): _mm256_or_si256, xor(a): _mm256_xor_si256,
        add(a): _mm256_add_epi32, sub(a): _mm256_sub_epi32, min_unsigned(a): _mm256_min_epu32,
        max(a): _mm256_max_epi32, abs(): _mm256_abs_epi32, greater(a): _mm256_cmpgt_epi32,
        to_float(): _mm256_cvtepi32_ps, to_integer(): _mm256_cvttps_epi32,
        add_floats(a): _mm256_add_ps, mul_add(a, b): _mm256_fmadd_ps,
        mul_floats(a): _mm256_mul_ps, div_floats(a): _mm256_div_ps,
        add_shorts(a): _mm256_add_epi16, sub_shorts(a): _mm256_sub_epi16,
        max_shorts(a): _mm256_max_epi16, abs_shorts(): _mm256_abs_epi16,
        greater_shorts(a): _mm256_cmpgt_epi16,
        upper_bytes(): _mm256_srli_epi16::<8>, narrow(a): _mm256_packus_epi16,
        sub_bytes(a): _mm256_sub_epi8, saturating_add_bytes(a): _mm256_adds_epu8,
        equal_bytes(a): _mm256_cmpeq_epi8, greater_bytes(a): _mm256_cmpgt_epi8,
        bytes_at(a): _mm256_shuffle_epi8, add_longs(a): _mm256_add_epi64,
    }

    on_registers! {
        fn splat(value: u32) -> Self { Self(_mm256_set1_epi32(value as i32)) }
        fn splat_short(value: i16) -> Self { Self(_mm256_set1_epi16(value)) }
        fn splat_long(value: u64) -> Self { Self(_mm256_set1_epi64x(value as i64)) }
        fn splat_table(table: [u8; 16]) -> Self { Self(_mm256_broadcastsi128_si256(cast(table))) }
        fn shift_left(self, bits: u32) -> Self {
            Self(_mm256_sllv_epi32(self.0, Self::splat(bits).0))
        }
        fn shift_right(self, bits: u32) -> Self {
            Self(_mm256_srlv_epi32(self.0, Self::splat(bits).0))
        }
        fn partial_ones(self) -> Self {
            if COUNTS { Self(_mm256_popcnt_epi32(self.0)) } else { ones_by_byte(self) }
        }
        fn total_ones(self) -> Self {
            let shorts = _mm256_maddubs_epi16(self.0, _mm256_set1_epi8(1));
            if COUNTS { self } else { Self(_mm256_madd_epi16(shorts, _mm256_set1_epi16(1))) }
        }
        fn sum_bytes(self) -> Self { Self(_mm256_sad_epu8(self.0, _mm256_setzero_si256())) }
        fn top_bits(self) -> u32 { _mm256_movemask_epi8(self.0) as u32 }
        fn interleave(self, other: Self) -> [Self; 2] {
            let low = _mm256_unpacklo_epi32(self.0, other.0);
            let high = _mm256_unpackhi_epi32(self.0, other.0);
            [
                Self(_mm256_permute2x128_si256::<0x20>(low, high)),
                Self(_mm256_permute2x128_si256::<0x31>(low, high)),
            ]
        }
        fn keep(self, flags: Self, flag: u32, out: &mut [u32]) -> usize {
            let signs = flags.shift_left(flag.leading_zeros());
            let set = _mm256_movemask_ps(_mm256_castsi256_ps(signs.0)) as u8;
            let places = _mm256_cvtepu8_epi32(_mm_cvtsi64_si128(PLACES[usize::from(set)] as i64));
            let kept: [u32; 8] = cast(_mm256_permutevar8x32_epi32(self.0, places));
            out[..8].copy_from_slice(&kept);
            set.count_ones() as usize
        }
    }

    #[inline(always)]
    fn look_up(self, table: &[u32]) -> Self {
        // SAFETY: AVX2 was detected, and every place lies within the table.
        unsafe { Self(_mm256_i32gather_epi32::<4>(table.as_ptr().cast(), within(self, table).0)) }
    }
}

// The constants of `ternarylogic` are truth tables of three inputs.
impl Vector for Avx512 {
    intrinsics! {
        and(a): _mm512_and_si512, or(a): _mm512_or_si512, xor(a): _mm512_xor_si512,
        add(a): _mm512_add_epi32, sub(a): _mm512_sub_epi32, min_unsigned(a): _mm512_min_epu32,
        to_float(): _mm512_cvtepi32_ps, to_integer(): _mm512_cvttps_epi32,
        add_floats(a): _mm512_add_ps, mul_add(a, b): _mm512_fmadd_ps,
        mul_floats(a): _mm512_mul_ps, div_floats(a): _mm512_div_ps,
        select(a, b): _mm512_ternarylogic_epi32::<0xCA>, partial_ones(): _mm512_popcnt_epi32,
    }

    on_registers! {
        fn splat(value: u32) -> Self { Self(_mm512_set1_epi32(value as i32)) }
        fn shift_left(self, bits: u32) -> Self {
            Self(_mm512_sllv_epi32(self.0, Self::splat(bits).0))
        }
        fn shift_right(self, bits: u32) -> Self {
            Self(_mm512_srlv_epi32(self.0, Self::splat(bits).0))
        }
        fn add_bits(self, one: Self, other: Self) -> (Self, Self) {
            let low = _mm512_ternarylogic_epi32::<0x96>(self.0, one.0, other.0);
            // The carry follows from `low` too, which frees the register of `self`.
            (Self(low), Self(_mm512_ternarylogic_epi32::<0xD4>(one.0, other.0, low)))
        }
        fn add_common_bits(self, one: [Self; 2], other: [Self; 2]) -> (Self, Self) {
            let odd = _mm512_ternarylogic_epi32::<0x78>(self.0, one[0].0, one[1].0);
            let low = _mm512_ternarylogic_epi32::<0x78>(odd, other[0].0, other[1].0);
            (Self(low), Self(_mm512_ternarylogic_epi32::<0x74>(self.0, odd, low)))
        }
        fn interleave(self, other: Self) -> [Self; 2] {
            let low = Self::load(&Words([0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23]));
            let high = low.add(Self::splat(8));
            [
                Self(_mm512_permutex2var_epi32(self.0, low.0, other.0)),
                Self(_mm512_permutex2var_epi32(self.0, high.0, other.0)),
            ]
        }
        fn keep(self, flags: Self, flag: u32, out: &mut [u32]) -> usize {
            let set = _mm512_test_epi32_mask(flags.0, Self::splat(flag).0);
            let kept = Self(_mm512_mask_compress_epi32(self.0, set, self.0));
            out[..16].copy_from_slice(&kept.words().0);
            set.count_ones() as usize
        }
    }

    #[inline(always)]
    fn look_up(self, table: &[u32]) -> Self {
        // SAFETY: AVX-512 was detected, and every place lies within the table.
        unsafe { Self(_mm512_i32gather_epi32::<4>(within(self, table).0, table.as_ptr().cast())) }
    }
}
