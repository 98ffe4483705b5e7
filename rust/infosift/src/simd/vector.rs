//! Sixteen 32-bit lanes, in plain Rust, AVX2 and AVX-512, so that a kernel is written once.

/// The lanes of a vector.
pub(crate) const WIDTH: usize = 16;

/// A vector in memory, which fills one cache line. Its operations are the portable twins.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[repr(C, align(64))]
pub(crate) struct Words(pub(crate) [u32; WIDTH]);

/// The instructions that a kernel runs on. A value proves that the processor has them.
#[derive(Debug, Clone, Copy)]
pub(crate) struct InstructionSet(pub(super) Instructions);

#[derive(Debug, Clone, Copy)]
pub(super) enum Instructions {
    Portable,
    #[cfg(all(target_arch = "x86_64", not(infosift_portable)))]
    Avx2,
    #[cfg(all(target_arch = "x86_64", not(infosift_portable)))]
    Avx512,
}

impl InstructionSet {
    /// All that the processor has, widest first.
    pub(crate) fn available() -> impl Iterator<Item = Self> {
        let all = [
            #[cfg(all(target_arch = "x86_64", not(infosift_portable)))]
            detected!("avx512f", "avx512bw", "popcnt").then_some(Instructions::Avx512),
            #[cfg(all(target_arch = "x86_64", not(infosift_portable)))]
            detected!("avx2", "fma", "popcnt").then_some(Instructions::Avx2),
            Some(Instructions::Portable),
        ];
        all.into_iter().flatten().map(Self)
    }

    pub(crate) fn widest() -> Self {
        Self::available().next().unwrap_or(Self(Instructions::Portable))
    }
}

/// Defines a method of [`InstructionSet`] that calls the generic function of the same name.
macro_rules! on_vectors {
    ($(#[$doc:meta])* fn $name:ident($($argument:ident: $type:ty),* $(,)?) $(-> $result:ty)?) => {
        $(#[$doc])*
        pub(crate) fn $name(self, $($argument: $type),*) $(-> $result)? {
            use $crate::simd::vector::{self, Instructions};
            match self.0 {
                Instructions::Portable => $name::<vector::Words>($($argument),*),
                #[cfg(all(target_arch = "x86_64", not(infosift_portable)))]
                Instructions::Avx2 => {
                    #[target_feature(enable = "avx2,fma,popcnt")]
                    fn compiled($($argument: $type),*) $(-> $result)? {
                        $name::<vector::x86::Avx2>($($argument),*)
                    }
                    // SAFETY: this instruction set exists only where those were detected.
                    unsafe { compiled($($argument),*) }
                }
                #[cfg(all(target_arch = "x86_64", not(infosift_portable)))]
                Instructions::Avx512 => {
                    #[target_feature(enable = "avx512f,avx512bw,popcnt")]
                    fn compiled($($argument: $type),*) $(-> $result)? {
                        $name::<vector::x86::Avx512>($($argument),*)
                    }
                    // SAFETY: this instruction set exists only where those were detected.
                    unsafe { compiled($($argument),*) }
                }
            }
        }
    };
}
pub(super) use on_vectors;

/// Operations lane by lane. Sums wrap, and numbers are unsigned.
pub(super) trait Vector: Copy {
    fn load(words: &Words) -> Self;
    fn words(self) -> Words;
    fn and(self, other: Self) -> Self;
    fn xor(self, other: Self) -> Self;
    fn add(self, other: Self) -> Self;
    fn sub(self, other: Self) -> Self;
    fn min(self, other: Self) -> Self;
    fn count_ones(self) -> Self;
    fn shift_left(self, bits: u32) -> Self;
    fn shift_right(self, bits: u32) -> Self;
    /// The lanes of both in turn.
    fn interleave(self, other: Self) -> [Self; 2];
    /// The entries at these places, or the last entry for a place beyond it.
    fn look_up(self, table: &[u32]) -> Self;
    /// Writes the lanes whose `flags` have the one bit of `flag` to the front of `out`, and counts
    /// them. The rest of `out` gets any values.
    fn keep(self, flags: Self, flag: u32, out: &mut [u32; WIDTH]) -> usize;

    /// These take lanes for the bits of an `f32`. Integers are signed, and rounded toward zero.
    fn to_float(self) -> Self;
    fn to_integer(self) -> Self;
    fn add_float(self, other: Self) -> Self;
    /// Rounds once or twice.
    fn mul_add(self, factor: Self, addend: Self) -> Self;

    #[inline(always)]
    fn splat(word: u32) -> Self {
        Self::load(&Words([word; WIDTH]))
    }

    /// The bits of `set` where this has ones, and of `clear` elsewhere.
    #[inline(always)]
    fn select(self, set: Self, clear: Self) -> Self {
        set.xor(clear).and(self).xor(clear)
    }

    /// A carry-save adder: the low and the high bit of the sum of three bits, at every place.
    #[inline(always)]
    fn add_bits(self, one: Self, other: Self) -> (Self, Self) {
        let odd = one.xor(other);
        (self.xor(odd), odd.select(self, one))
    }

    /// The same for the bits that each pair has in common.
    #[inline(always)]
    fn add_common_bits(self, one: [Self; 2], other: [Self; 2]) -> (Self, Self) {
        self.add_bits(one[0].and(one[1]), other[0].and(other[1]))
    }
}

impl Words {
    #[inline(always)]
    fn with(mut self, other: Self, operation: impl Fn(u32, u32) -> u32) -> Self {
        for lane in 0..WIDTH {
            self.0[lane] = operation(self.0[lane], other.0[lane]);
        }
        self
    }
}

macro_rules! portable {
    ($($name:ident: $operation:expr),*) => {$(
        #[inline(always)]
        fn $name(self, other: Self) -> Self {
            self.with(other, $operation)
        }
    )*};
}

impl Vector for Words {
    portable!(and: |a, b| a & b, xor: |a, b| a ^ b, min: u32::min);
    portable!(add_float: |a, b| (f32::from_bits(a) + f32::from_bits(b)).to_bits());
    portable!(add: u32::wrapping_add, sub: u32::wrapping_sub);

    #[inline(always)]
    fn load(words: &Words) -> Self {
        *words
    }

    #[inline(always)]
    fn words(self) -> Words {
        self
    }

    #[inline(always)]
    fn count_ones(self) -> Self {
        self.with(self, |word, _| word.count_ones())
    }

    #[inline(always)]
    fn shift_left(self, bits: u32) -> Self {
        self.with(self, |word, _| word << bits)
    }

    #[inline(always)]
    fn shift_right(self, bits: u32) -> Self {
        self.with(self, |word, _| word >> bits)
    }

    #[inline(always)]
    fn interleave(self, other: Self) -> [Self; 2] {
        let mut halves = [self; 2];
        for lane in 0..WIDTH {
            let half = &mut halves[2 * lane / WIDTH].0;
            (half[2 * lane % WIDTH], half[2 * lane % WIDTH + 1]) = (self.0[lane], other.0[lane]);
        }
        halves
    }

    #[inline(always)]
    fn look_up(self, table: &[u32]) -> Self {
        self.with(self, |place, _| table[(place as usize).min(table.len() - 1)])
    }

    #[inline(always)]
    fn keep(self, flags: Self, flag: u32, out: &mut [u32; WIDTH]) -> usize {
        let mut count = 0;
        for (word, flags) in self.0.into_iter().zip(flags.0) {
            out[count % WIDTH] = word;
            count += usize::from(flags & flag != 0);
        }
        count
    }

    #[inline(always)]
    fn to_float(self) -> Self {
        self.with(self, |word, _| (word as i32 as f32).to_bits())
    }

    #[inline(always)]
    fn to_integer(self) -> Self {
        self.with(self, |bits, _| f32::from_bits(bits) as i32 as u32)
    }

    #[inline(always)]
    fn mul_add(self, factor: Self, addend: Self) -> Self {
        let product = |a, b| (f32::from_bits(a) * f32::from_bits(b)).to_bits();
        self.with(factor, product).add_float(addend)
    }
}

/// Only [`on_vectors`] may name these types, and it does so where their instructions exist.
#[cfg(all(target_arch = "x86_64", not(infosift_portable)))]
pub(super) mod x86 {
    use std::arch::x86_64::*;
    use std::mem::transmute;

    use super::{Vector, WIDTH, Words};

    #[derive(Clone, Copy)]
    pub(in crate::simd) struct Avx2([__m256i; 2]);

    #[derive(Clone, Copy)]
    pub(in crate::simd) struct Avx512(__m512i);

    /// The last place of a table, as a gather takes it.
    #[inline(always)]
    fn last_place(table: &[u32]) -> u32 {
        assert!(!table.is_empty());
        (table.len() - 1).min(i32::MAX as usize) as u32
    }

    macro_rules! plain_data {
        () => {
            #[inline(always)]
            fn load(words: &Words) -> Self {
                // SAFETY: both are 64 bytes of plain data, valid whatever the bits.
                unsafe { transmute(*words) }
            }

            #[inline(always)]
            fn words(self) -> Words {
                // SAFETY: both are 64 bytes of plain data, valid whatever the bits.
                unsafe { transmute(self) }
            }
        };
    }

    macro_rules! avx2 {
        ($($name:ident: $intrinsic:ident),*) => {$(
            #[inline(always)]
            fn $name(self, Self([low, high]): Self) -> Self {
                // SAFETY: this type is used only where AVX2 was detected.
                unsafe { Self([$intrinsic(self.0[0], low), $intrinsic(self.0[1], high)]) }
            }
        )*};
    }

    macro_rules! avx512 {
        ($($name:ident: $intrinsic:ident),*) => {$(
            #[inline(always)]
            fn $name(self, other: Self) -> Self {
                // SAFETY: this type is used only where AVX-512 was detected.
                unsafe { Self($intrinsic(self.0, other.0)) }
            }
        )*};
    }

    impl Avx2 {
        avx2!(left_by: _mm256_sllv_epi32, right_by: _mm256_srlv_epi32);
        avx2!(bytes_at: _mm256_shuffle_epi8);
        avx2!(sum_bytes: _mm256_maddubs_epi16, sum_halves: _mm256_madd_epi16);
    }

    impl Avx512 {
        avx512!(left_by: _mm512_sllv_epi32, right_by: _mm512_srlv_epi32);
        avx512!(bytes_at: _mm512_shuffle_epi8);
        avx512!(sum_bytes: _mm512_maddubs_epi16, sum_halves: _mm512_madd_epi16);
    }

    /// Defines methods on floats, whose intrinsics take each argument as the type in brackets.
    macro_rules! floats {
        ($each:ident; $($name:ident($($argument:ident),*): $intrinsic:ident[$type:ty]),*) => {$(
            #[inline(always)]
            fn $name(self, $($argument: Self),*) -> Self {
                // SAFETY: this type is used only where its instructions were detected, and vectors
                // of one size are plain data, valid whatever the bits.
                unsafe { $each!($intrinsic, $type, self $(, $argument)*) }
            }
        )*};
    }

    macro_rules! halves {
        ($intrinsic:ident, $type:ty, $($vector:expr),*) => {
            transmute::<[_; 2], Self>([
                $intrinsic($(transmute::<Self, [$type; 2]>($vector)[0]),*),
                $intrinsic($(transmute::<Self, [$type; 2]>($vector)[1]),*),
            ])
        };
    }

    macro_rules! whole {
        ($intrinsic:ident, $type:ty, $($vector:expr),*) => {
            transmute::<[_; 1], Self>([$intrinsic($(transmute::<Self, $type>($vector)),*)])
        };
    }

    /// A byte for each number below sixteen, once for each 128 bits.
    const ONES_IN_NIBBLE: Words = {
        let [a, b, c] = [0x0201_0100, 0x0302_0201, 0x0403_0302];
        Words([a, b, b, c, a, b, b, c, a, b, b, c, a, b, b, c])
    };

    /// For each byte, the places of its ones, one to a byte.
    static PLACES: [u64; 256] = {
        let (mut places, mut byte) = ([0; 256], 1_usize);
        while byte < 256 {
            places[byte] = places[byte & (byte - 1)] << 8 | byte.trailing_zeros() as u64;
            byte += 1;
        }
        places
    };

    macro_rules! shifts_and_counts {
        () => {
            #[inline(always)]
            fn shift_left(self, bits: u32) -> Self {
                self.left_by(Self::splat(bits))
            }

            #[inline(always)]
            fn shift_right(self, bits: u32) -> Self {
                self.right_by(Self::splat(bits))
            }

            #[inline(always)]
            fn count_ones(self) -> Self {
                let (table, nibbles) = (Self::load(&ONES_IN_NIBBLE), Self::splat(0x0F0F_0F0F));
                let low = table.bytes_at(self.and(nibbles));
                let bytes = low.add(table.bytes_at(self.shift_right(4).and(nibbles)));
                bytes.sum_bytes(Self::splat(0x0101_0101)).sum_halves(Self::splat(0x0001_0001))
            }
        };
    }

    impl Vector for Avx2 {
        plain_data!();
        shifts_and_counts!();
        avx2!(and: _mm256_and_si256, xor: _mm256_xor_si256, min: _mm256_min_epu32);
        avx2!(add: _mm256_add_epi32, sub: _mm256_sub_epi32);
        floats!(halves; to_float(): _mm256_cvtepi32_ps[__m256i], to_integer(): _mm256_cvttps_epi32[__m256]);
        floats!(halves; add_float(a): _mm256_add_ps[__m256], mul_add(a, b): _mm256_fmadd_ps[__m256]);

        #[inline(always)]
        fn keep(self, flags: Self, flag: u32, out: &mut [u32; WIDTH]) -> usize {
            #[inline]
            #[target_feature(enable = "avx2,popcnt")]
            fn half(words: __m256i, signs: __m256i) -> ([u32; 8], usize) {
                let ones = _mm256_movemask_ps(_mm256_castsi256_ps(signs)) as u8;
                let places =
                    _mm256_cvtepu8_epi32(_mm_cvtsi64_si128(PLACES[usize::from(ones)] as i64));
                let kept = _mm256_permutevar8x32_epi32(words, places);
                // SAFETY: both are 32 bytes of plain data, valid whatever the bits.
                (unsafe { transmute::<__m256i, [u32; 8]>(kept) }, ones.count_ones() as usize)
            }
            let Self(signs) = flags.shift_left(flag.leading_zeros());
            // SAFETY: this type is used only where its instructions were detected.
            let ((low, lows), (high, highs)) =
                unsafe { (half(self.0[0], signs[0]), half(self.0[1], signs[1])) };
            out[..8].copy_from_slice(&low);
            out[lows..lows + 8].copy_from_slice(&high);
            lows + highs
        }

        #[inline(always)]
        fn interleave(self, other: Self) -> [Self; 2] {
            #[inline]
            #[target_feature(enable = "avx2")]
            fn half(one: __m256i, other: __m256i) -> Avx2 {
                let low = _mm256_unpacklo_epi32(one, other);
                let high = _mm256_unpackhi_epi32(one, other);
                Avx2([
                    _mm256_permute2x128_si256::<0x20>(low, high),
                    _mm256_permute2x128_si256::<0x31>(low, high),
                ])
            }
            // SAFETY: this type is used only where AVX2 was detected.
            unsafe { [half(self.0[0], other.0[0]), half(self.0[1], other.0[1])] }
        }

        #[inline(always)]
        fn look_up(self, table: &[u32]) -> Self {
            let Self([low, high]) = self.min(Self::splat(last_place(table)));
            // SAFETY: AVX2 was detected, and every place lies within the table.
            unsafe {
                Self([
                    _mm256_i32gather_epi32::<4>(table.as_ptr().cast(), low),
                    _mm256_i32gather_epi32::<4>(table.as_ptr().cast(), high),
                ])
            }
        }
    }

    impl Vector for Avx512 {
        plain_data!();
        shifts_and_counts!();
        avx512!(and: _mm512_and_si512, xor: _mm512_xor_si512, min: _mm512_min_epu32);
        avx512!(add: _mm512_add_epi32, sub: _mm512_sub_epi32);
        floats!(whole; to_float(): _mm512_cvtepi32_ps[__m512i], to_integer(): _mm512_cvttps_epi32[__m512]);
        floats!(whole; add_float(a): _mm512_add_ps[__m512], mul_add(a, b): _mm512_fmadd_ps[__m512]);

        #[inline(always)]
        fn keep(self, flags: Self, flag: u32, out: &mut [u32; WIDTH]) -> usize {
            // SAFETY: this type is used only where AVX-512 was detected.
            let lanes = unsafe { _mm512_test_epi32_mask(flags.0, Self::splat(flag).0) };
            // SAFETY: likewise.
            *out = Self(unsafe { _mm512_mask_compress_epi32(self.0, lanes, self.0) }).words().0;
            lanes.count_ones() as usize
        }

        #[inline(always)]
        fn interleave(self, other: Self) -> [Self; 2] {
            let low = Self::load(&Words([0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23]));
            let high = low.add(Self::splat(8));
            // SAFETY: this type is used only where AVX-512 was detected.
            unsafe {
                [
                    Self(_mm512_permutex2var_epi32(self.0, low.0, other.0)),
                    Self(_mm512_permutex2var_epi32(self.0, high.0, other.0)),
                ]
            }
        }

        #[inline(always)]
        fn look_up(self, table: &[u32]) -> Self {
            let places = self.min(Self::splat(last_place(table)));
            // SAFETY: AVX-512 was detected, and every place lies within the table.
            unsafe { Self(_mm512_i32gather_epi32::<4>(places.0, table.as_ptr().cast())) }
        }

        // The constants below are truth tables of three inputs.
        #[inline(always)]
        fn select(self, set: Self, clear: Self) -> Self {
            // SAFETY: this type is used only where AVX-512 was detected.
            unsafe { Self(_mm512_ternarylogic_epi32::<0xCA>(self.0, set.0, clear.0)) }
        }

        #[inline(always)]
        fn add_common_bits(self, one: [Self; 2], other: [Self; 2]) -> (Self, Self) {
            // SAFETY: this type is used only where AVX-512 was detected.
            unsafe {
                let odd = _mm512_ternarylogic_epi32::<0x78>(self.0, one[0].0, one[1].0);
                let low = _mm512_ternarylogic_epi32::<0x78>(odd, other[0].0, other[1].0);
                (Self(low), Self(_mm512_ternarylogic_epi32::<0x74>(self.0, odd, low)))
            }
        }

        #[inline(always)]
        fn add_bits(self, one: Self, other: Self) -> (Self, Self) {
            // SAFETY: this type is used only where AVX-512 was detected.
            unsafe {
                let low = _mm512_ternarylogic_epi32::<0x96>(self.0, one.0, other.0);
                // The carry follows from `low` too, which frees the register of `self`.
                (Self(low), Self(_mm512_ternarylogic_epi32::<0xD4>(one.0, other.0, low)))
            }
        }
    }
}
