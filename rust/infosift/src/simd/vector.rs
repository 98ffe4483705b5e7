//! The one trait that kernels are written over.
//!
//! Its own methods define each operation in plain Rust. A processor's type overrides them with its
//! instructions, and only the dispatcher may name such a type.

use std::array::from_fn;
use std::{ptr, slice};

/// Defines methods that are one intrinsic each, with the operands in the same order.
#[allow(unused_macros)]
macro_rules! intrinsics {
    ($($name:ident($($operand:ident),*): $intrinsic:expr),* $(,)?) => {$(
        #[inline(always)]
        #[allow(clippy::missing_transmute_annotations, clippy::useless_transmute)]
        fn $name(self, $($operand: Self),*) -> Self {
            // SAFETY: the type is used only where its instructions were detected, these touch no
            // memory, and registers of one size are valid whatever their bits.
            unsafe { transmute($intrinsic(transmute(self), $(transmute($operand)),*)) }
        }
    )*};
}

/// Defines methods whose only unsafe steps are intrinsics on registers.
#[allow(unused_macros)]
macro_rules! on_registers {
    ($(fn $name:ident $parameters:tt -> $result:ty $body:block)*) => {$(
        #[inline(always)]
        fn $name $parameters -> $result {
            // SAFETY: the type is used only where its instructions were detected, and the
            // intrinsics touch no memory.
            unsafe { $body }
        }
    )*};
}

/// The 32-bit lanes of a cache line.
pub(crate) const WIDTH: usize = 16;

/// A cache line in memory, and the plain vector of the width of AVX-512.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[repr(C, align(64))]
pub(crate) struct Words(pub(crate) [u32; WIDTH]);

#[derive(Clone, Copy)]
#[repr(C, align(32))]
pub(super) struct HalfWords([u32; WIDTH / 2]);

/// A vector of twice the width.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Pair<V>(V, V);

/// Data that can be read as any other of its size.
///
/// # Safety
/// The type has no padding, and is valid whatever its bits.
pub(crate) unsafe trait Bits: Copy {}

macro_rules! bits {
    ($($type:ty),*) => {$(
        // SAFETY: these are numbers and registers, or arrays that fill their alignment.
        unsafe impl Bits for $type {}
    )*};
}
bits!(i8, u8, i16, u16, i32, u32, f32, u64, Words, HalfWords);
// SAFETY: an array has no padding of its own.
unsafe impl<T: Bits, const N: usize> Bits for [T; N] {}
// SAFETY: nor have two fields of one type.
unsafe impl<V: Bits> Bits for Pair<V> {}

#[inline(always)]
pub(super) fn cast<A: Bits, B: Bits>(from: A) -> B {
    union Either<A: Copy, B: Copy> {
        from: A,
        to: B,
    }
    const { assert!(size_of::<A>() == size_of::<B>()) };
    // SAFETY: both are `Bits` of one size.
    unsafe { Either { from }.to }
}

/// The same bytes as lanes of a narrower type.
#[inline(always)]
pub(crate) fn as_lanes<T: Bits, V: Bits>(all: &[V]) -> &[T] {
    const { assert!(align_of::<T>() <= align_of::<V>()) };
    // SAFETY: both are `Bits`, and the lanes are aligned and lie within the slice.
    unsafe { slice::from_raw_parts(all.as_ptr().cast(), size_of_val(all) / size_of::<T>()) }
}

#[inline(always)]
pub(super) fn as_lanes_mut<T: Bits, V: Bits>(one: &mut V) -> &mut [T] {
    const { assert!(align_of::<T>() <= align_of::<V>()) };
    // SAFETY: likewise.
    unsafe { slice::from_raw_parts_mut(ptr::from_mut(one).cast(), size_of::<V>() / size_of::<T>()) }
}

#[inline(always)]
fn each_lane<T: Bits, V: Vector>([mut one, mut other]: [V; 2], with: impl Fn(T, T) -> T) -> V {
    let (ones, others) = (as_lanes_mut(&mut one), as_lanes_mut(&mut other));
    for lane in 0..ones.len() {
        ones[lane] = with(ones[lane], others[lane]);
    }
    one
}

/// Hands `$define` the operations that work lane by lane, each with its type of lane. Sums wrap,
/// and a comparison gives all ones where it holds.
macro_rules! lanewise {
    ($define:ident) => {
        $define! {
            and(other): u32 = |a, b| a & b;
            or(other): u32 = |a, b| a | b;
            xor(other): u32 = |a, b| a ^ b;
            add(other): u32 = u32::wrapping_add;
            sub(other): u32 = u32::wrapping_sub;
            min_unsigned(other): u32 = u32::min;
            max(other): i32 = i32::max;
            abs(): i32 = |a, _| a.wrapping_abs();
            greater(other): i32 = |a, b| -i32::from(a > b);
            /// Each lane's ones, in a form that may be added up [`MOST_PARTIAL_ONES`] times.
            partial_ones(): u32 = |a, _| a.count_ones();
            /// Turns such sums into numbers.
            total_ones(): u32 = |a, _| a;

            to_float(): i32 = |a, _| cast(a as f32);
            /// Rounds toward zero. Beyond the range, processors differ.
            to_integer(): f32 = |a, _| cast(a as i32);
            add_floats(other): f32 = |a, b| a + b;
            mul_floats(other): f32 = |a, b| a * b;
            div_floats(other): f32 = |a, b| a / b;

            add_shorts(other): i16 = i16::wrapping_add;
            sub_shorts(other): i16 = i16::wrapping_sub;
            max_shorts(other): i16 = i16::max;
            abs_shorts(): i16 = |a, _| a.wrapping_abs();
            greater_shorts(other): i16 = |a, b| -i16::from(a > b);
            upper_bytes(): u16 = |a, _| a >> 8;

            sub_bytes(other): u8 = u8::wrapping_sub;
            saturating_add_bytes(other): u8 = u8::saturating_add;
            equal_bytes(other): i8 = |a, b| -i8::from(a == b);
            greater_bytes(other): i8 = |a, b| -i8::from(a > b);
            sum_bytes(): u64 = |a, _| a.to_ne_bytes().into_iter().map(u64::from).sum();
            add_longs(other): u64 = u64::wrapping_add;

            /// Within each 16 bytes. A place that has its top bit gives zero.
            bytes_at(places): [u8; 16] = |table, places| {
                places.map(|place| if place < 128 { table[usize::from(place % 16)] } else { 0 })
            };
            /// Within each 16 bytes: the shorts of this and then of the other, clamped to bytes.
            narrow(other): [i16; 8] = |a, b| {
                cast::<[u8; 16], _>(from_fn(|at| [a, b][at / 8][at % 8].clamp(0, 255) as u8))
            };
        }
    };
}

/// A byte gains at most 8 each time, and must stay under 256.
pub(super) const MOST_PARTIAL_ONES: usize = 31;

macro_rules! in_plain_rust {
    ($($(#[$doc:meta])* $name:ident($($other:ident)?): $lane:ty = $operation:expr;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        fn $name(self $(, $other: Self)?) -> Self {
            let [.., last] = [self $(, $other)?];
            each_lane::<$lane, _>([self, last], $operation)
        }
    )*};
    ($($name:ident: $lane:ty),*) => {$(
        #[inline(always)]
        fn $name(value: $lane) -> Self {
            // SAFETY: a vector is valid whatever its bits.
            each_lane([unsafe { std::mem::zeroed() }; 2], |_, _| value)
        }
    )*};
}

/// Lanes have 32 bits, unless an operation names bytes, shorts or longs.
pub(crate) trait Vector: Bits {
    lanewise!(in_plain_rust);
    in_plain_rust!(splat: u32, splat_short: i16, splat_long: u64, splat_table: [u8; 16]);

    #[inline(always)]
    fn load<T: Bits>(from: &T) -> Self {
        cast(*from)
    }

    #[inline(always)]
    fn words(self) -> Words {
        cast(self)
    }

    #[inline(always)]
    fn shift_left(self, bits: u32) -> Self {
        each_lane([self; 2], |word: u32, _| word << bits)
    }

    #[inline(always)]
    fn shift_right(self, bits: u32) -> Self {
        each_lane([self; 2], |word: u32, _| word >> bits)
    }

    /// On floats. Rounds once or twice.
    #[inline(always)]
    fn mul_add(self, factor: Self, addend: Self) -> Self {
        self.mul_floats(factor).add_floats(addend)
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

    /// The lanes of both in turn.
    #[inline(always)]
    fn interleave(mut self, mut other: Self) -> [Self; 2] {
        let (mut both, width) = (Pair(self, other), size_of::<Self>() / 4);
        for lane in 0..width {
            as_lanes_mut(&mut both)[lane] =
                [as_lanes_mut::<u32, _>(&mut self)[lane], as_lanes_mut(&mut other)[lane]];
        }
        [both.0, both.1]
    }

    /// The entries at these places, or the last entry for a place beyond it.
    #[inline(always)]
    fn look_up(self, table: &[u32]) -> Self {
        each_lane([self; 2], |place: u32, _| table[(place as usize).min(table.len() - 1)])
    }

    /// Writes the lanes whose `flags` have the one bit of `flag` to the front of `out`, and counts
    /// them. `out` needs room for all lanes, and the rest of that room gets any values.
    #[inline(always)]
    fn keep(mut self, mut flags: Self, flag: u32, out: &mut [u32]) -> usize {
        let mut count = 0;
        for (&mut word, flags) in
            as_lanes_mut(&mut self).iter_mut().zip(as_lanes_mut::<u32, _>(&mut flags))
        {
            out[count] = word;
            count += usize::from(*flags & flag != 0);
        }
        count
    }

    /// The top bit of each of up to 32 bytes, the first lowest.
    #[inline(always)]
    fn top_bits(mut self) -> u32 {
        as_lanes_mut::<u8, _>(&mut self)
            .iter()
            .rfold(0, |bits, byte| bits << 1 | u32::from(byte >> 7))
    }
}

impl Vector for Words {}
impl Vector for HalfWords {}

macro_rules! on_both {
    ($($(#[$doc:meta])* $name:ident($($other:ident),*) $(: $lane:ty = $operation:expr)?;)*) => {$(
        #[inline(always)]
        fn $name(self $(, $other: Self)*) -> Self {
            Self(self.0.$name($($other.0),*), self.1.$name($($other.1),*))
        }
    )*};
    ($($name:ident: $lane:ty),*) => {$(
        #[inline(always)]
        fn $name(value: $lane) -> Self {
            Self(V::$name(value), V::$name(value))
        }
    )*};
}

impl<V: Vector> Vector for Pair<V> {
    lanewise!(on_both);
    on_both!(mul_add(factor, addend); select(set, clear););
    on_both!(splat: u32, splat_short: i16, splat_long: u64, splat_table: [u8; 16]);

    #[inline(always)]
    fn shift_left(self, bits: u32) -> Self {
        Self(self.0.shift_left(bits), self.1.shift_left(bits))
    }

    #[inline(always)]
    fn shift_right(self, bits: u32) -> Self {
        Self(self.0.shift_right(bits), self.1.shift_right(bits))
    }

    #[inline(always)]
    fn interleave(self, other: Self) -> [Self; 2] {
        let ([a, b], [c, d]) = (self.0.interleave(other.0), self.1.interleave(other.1));
        [Self(a, b), Self(c, d)]
    }

    #[inline(always)]
    fn look_up(self, table: &[u32]) -> Self {
        Self(self.0.look_up(table), self.1.look_up(table))
    }

    #[inline(always)]
    fn keep(self, flags: Self, flag: u32, out: &mut [u32]) -> usize {
        let first = self.0.keep(flags.0, flag, out);
        first + self.1.keep(flags.1, flag, &mut out[first..])
    }

    #[inline(always)]
    fn top_bits(self) -> u32 {
        self.0.top_bits() | self.1.top_bits() << size_of::<V>()
    }
}

/// For each set of four lanes, the byte shuffle that moves them to the front.
#[allow(dead_code)]
pub(super) static TO_FRONT: [[u32; 4]; 16] = {
    let (mut shuffles, mut set) = ([[0; 4]; 16], 1_usize);
    while set < 16 {
        let ([a, b, c, _], lane) = (shuffles[set & (set - 1)], set.trailing_zeros());
        shuffles[set] = [0x0302_0100 + lane * 0x0404_0404, a, b, c];
        set += 1;
    }
    shuffles
};
