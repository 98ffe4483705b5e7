//! Counts the values of several columns at once, one byte lane for each value.

use super::bit_matrix::swap_bits;
use super::dispatch::kernels;
use super::vector::{Vector, cast};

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

impl Default for Selector {
    /// No lane passes anything.
    fn default() -> Self {
        Self { byte: [0; LANES], mask: [0; LANES], value: [1; LANES] }
    }
}

/// A selector with the rows that it reads.
pub(crate) type Test<'a> = (&'a [PackedRow], &'a Selector);

/// A span of rows with counts too large for a shuffle, in the lanes whose bits are set.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Overflow {
    pub(crate) span: u32,
    pub(crate) lanes: u32,
}

kernels! {
    /// Sets `running[i]` to the counts of those among the first i rows that pass all the tests,
    /// so that the counts of any span are one subtraction.
    fn running_counts[const N: usize](tests: [Test<'_>; N], rows: &[u32], running: &mut [Counts])
        = running_counts::<Half, N>;

    /// Sums `T` tables over consecutive spans, each given by its end and its tables.
    ///
    /// Counts of [`SMALL`] and more are left out and noted in `overflows`, which needs a place
    /// for each span. Returns the sums by lane and the number of overflows.
    fn sum_small['t, const T: usize](
        running: &[Counts],
        spans: impl Iterator<Item = (usize, &'t [SmallTerms; T])>,
        overflows: &mut [Overflow],
    ) -> ([[u32; LANES]; T], usize) = sum_small::<Half, T>;
}

#[inline(always)]
fn running_counts<V: Vector, const N: usize>(
    tests: [Test<'_>; N],
    rows: &[u32],
    running: &mut [Counts],
) {
    let tests = tests.map(|(packed, s)| (packed, [&s.byte, &s.mask, &s.value].map(V::load)));
    let mut counts = V::splat(0);
    running[0] = Counts::default();
    let (fours, rest) = rows.as_chunks::<4>();
    let (after_fours, after_rest) = running[1..=rows.len()].as_chunks_mut::<4>();
    for (after, rows) in after_fours.iter_mut().zip(fours) {
        for at in 0..4 {
            after[at] = count_row(&mut counts, &tests, rows[at]);
        }
    }
    for (after, &row) in after_rest.iter_mut().zip(rest) {
        *after = count_row(&mut counts, &tests, row);
    }
}

#[inline(always)]
fn count_row<V: Vector>(counts: &mut V, tests: &[(&[PackedRow], [V; 3])], row: u32) -> Counts {
    let mut passed = V::splat(u32::MAX);
    for &(packed, [byte, mask, value]) in tests {
        let fields = V::splat_table(packed[row as usize]).bytes_at(byte);
        passed = passed.and(fields.and(mask).equal_bytes(value));
    }
    *counts = counts.sub_bytes(passed);
    Counts(cast(*counts))
}

/// Counts as places for a shuffle. A large one gets its top bit set, and so looks up zero.
#[inline(always)]
pub(super) fn as_places<V: Vector>(counts: V) -> V {
    counts.saturating_add_bytes(V::splat(cast([(128 - SMALL) as u8; 4])))
}

#[inline(always)]
fn sum_small<'t, V: Vector, const T: usize>(
    running: &[Counts],
    spans: impl Iterator<Item = (usize, &'t [SmallTerms; T])>,
    overflows: &mut [Overflow],
) -> ([[u32; LANES]; T], usize) {
    let (zero, mut sums) = (V::splat(0), [[0; LANES]; T]);
    // Byte pairs are added as 16-bit numbers, and their upper bytes once more apart.
    let mut partial = [(zero, zero); T];
    let (mut start, mut before, mut overflow_count) = (0, zero, 0);
    for (span, (end, tables)) in spans.enumerate() {
        let after = V::load(&running[end].0);
        let wrapped = V::splat(u32::from(end - start > 255).wrapping_neg());
        let places = as_places(after.sub_bytes(before).or(wrapped));
        for ((pairs, uppers), table) in partial.iter_mut().zip(tables) {
            let terms = V::splat_table(*table).bytes_at(places);
            (*pairs, *uppers) = (pairs.add_shorts(terms), uppers.add_shorts(terms.upper_bytes()));
        }
        let lanes = places.top_bits();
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

#[inline(always)]
fn carry<V: Vector, const T: usize>(partial: [(V, V); T], sums: &mut [[u32; LANES]; T]) {
    for ((pairs, uppers), sums) in partial.into_iter().zip(sums) {
        let lowers = pairs.sub_shorts(uppers.shift_left(8).and(V::splat(0xFF00_FF00)));
        let (even, odd) = swap_bits(lowers, uppers, 16);
        let in_order: [u16; LANES] = cast(even.interleave(odd));
        sums.iter_mut().zip(in_order).for_each(|(sum, part)| *sum += u32::from(part));
    }
}
