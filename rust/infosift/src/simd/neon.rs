//! Vectors of 128 bits on Arm.

use std::arch::aarch64::*;
use std::mem::transmute;

use super::vector::{Bits, TO_FRONT, Vector, cast};

const _: () = assert!(cfg!(target_endian = "little"), "build with `--cfg infosift_portable`");

#[derive(Clone, Copy)]
#[repr(transparent)]
pub(in crate::simd) struct Neon(uint32x4_t);

bits!(uint8x16_t, int8x16_t, int16x8_t, uint32x4_t, float32x4_t, uint64x2_t, Neon);

impl Vector for Neon {
    intrinsics! {
        and(a): vandq_u32, or(a): vorrq_u32, xor(a): veorq_u32, select(a, b): vbslq_u32,
        add(a): vaddq_u32, sub(a): vsubq_u32, min_unsigned(a): vminq_u32,
        max(a): vmaxq_s32, abs(): vabsq_s32, greater(a): vcgtq_s32, partial_ones(): vcntq_u8,
        to_float(): vcvtq_f32_s32, to_integer(): vcvtq_s32_f32, add_floats(a): vaddq_f32,
        mul_floats(a): vmulq_f32, div_floats(a): vdivq_f32,
        add_shorts(a): vaddq_s16, sub_shorts(a): vsubq_s16, max_shorts(a): vmaxq_s16,
        abs_shorts(): vabsq_s16, greater_shorts(a): vcgtq_s16, upper_bytes(): vshrq_n_u16::<8>,
        sub_bytes(a): vsubq_u8, saturating_add_bytes(a): vqaddq_u8,
        equal_bytes(a): vceqq_u8, greater_bytes(a): vcgtq_s8, add_longs(a): vaddq_u64,
    }

    on_registers! {
        fn splat(value: u32) -> Self { Self(vdupq_n_u32(value)) }
        fn splat_short(value: i16) -> Self { cast(vdupq_n_s16(value)) }
        fn splat_long(value: u64) -> Self { cast(vdupq_n_u64(value)) }
        fn shift_left(self, bits: u32) -> Self { Self(vshlq_u32(self.0, vdupq_n_s32(bits as i32))) }
        fn shift_right(self, bits: u32) -> Self {
            Self(vshlq_u32(self.0, vdupq_n_s32(-(bits as i32))))
        }
        fn mul_add(self, factor: Self, addend: Self) -> Self {
            cast(vfmaq_f32(cast(addend), cast(self), cast(factor)))
        }
        fn total_ones(self) -> Self { Self(vpaddlq_u16(vpaddlq_u8(cast(self)))) }
        fn sum_bytes(self) -> Self { cast(vpaddlq_u32(self.total_ones().0)) }
        fn bytes_at(self, places: Self) -> Self {
            // Any place beyond 15 would give zero.
            cast(vqtbl1q_u8(cast(self), vandq_u8(cast(places), vdupq_n_u8(0x8F))))
        }
        fn narrow(self, other: Self) -> Self {
            cast(vqmovun_high_s16(vqmovun_s16(cast(self)), cast(other)))
        }
        fn top_bits(self) -> u32 {
            let weights = Self::splat_long(0x8040_2010_0804_0201);
            let bits = vandq_u8(vcltzq_s8(cast(self)), cast(weights));
            let low_and_high = vzip1q_u8(bits, vextq_u8::<8>(bits, bits));
            vaddvq_u16(vreinterpretq_u16_u8(low_and_high)).into()
        }
        fn interleave(self, other: Self) -> [Self; 2] {
            [Self(vzip1q_u32(self.0, other.0)), Self(vzip2q_u32(self.0, other.0))]
        }
        fn keep(self, flags: Self, flag: u32, out: &mut [u32]) -> usize {
            // One sum gives the set of lanes in its low four bits, and their number above.
            let passed = vtstq_u32(flags.0, vdupq_n_u32(flag));
            let sum = vaddvq_u32(vandq_u32(passed, cast([17_u32, 18, 20, 24]))) as usize;
            let kept: [u32; 4] = cast(vqtbl1q_u8(cast(self), cast(TO_FRONT[sum % 16])));
            out[..4].copy_from_slice(&kept);
            sum / 16
        }
    }

    #[inline(always)]
    fn splat_table(table: [u8; 16]) -> Self {
        cast(table)
    }
}
