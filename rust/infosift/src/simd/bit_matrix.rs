//! Counts 512 bit planes at once, by adding up rows of a matrix of bits.
//!
//! A row of the matrix is one vector. Each lane belongs to one column of a *strip* of sixteen, and
//! each of the lane's 32 bits, a *slot*, to one value. Carry-save adders sum a row in about two
//! logic operations (Harley and Seal's method), and keep the sums as a vector for each binary digit.

use std::ops::Range;
use std::slice::from_ref;

use super::dispatch::kernels;
use super::vector::{MOST_PARTIAL_ONES, Vector, WIDTH, Words, as_lanes, as_lanes_mut};

/// The bits of a lane.
pub(crate) const SLOTS: usize = 32;
/// The rows of a bit plane that one vector holds.
pub(crate) const ROWS_PER_VECTOR: usize = WIDTH * SLOTS;

/// Planes that are intersected have a multiple of this many words.
pub(crate) const WORDS_AT_ONCE: usize = 8;

/// The bit plane of each lane. One that has ended counts as zeros.
pub(crate) type Slot<'a> = [&'a [Words]; WIDTH];

/// Lists of rows of a matrix whose first row is all zeros. That row fills each list up to whole
/// vectors, and a list has fewer than 2¹⁶ rows.
pub(crate) struct Groups<'a> {
    pub(crate) rows: &'a [u32],
    /// In vectors: where each list begins, and where the last ends.
    pub(crate) bounds: &'a [u32],
    /// The slots to count. Each group has a place for these and all before them.
    pub(crate) slots: Range<usize>,
}

/// Lists as in [`Groups`], but from the first bound on, with the flags of each row. Those that have
/// `flag` pass.
pub(crate) struct RowFilter<'a> {
    pub(crate) rows: &'a [u32],
    pub(crate) flags: &'a [u32],
    pub(crate) bounds: &'a [u32],
    pub(crate) flag: u32,
}

kernels! {
    /// Fills `matrix` with rows of the planes, from their vector number `first` on.
    fn pack_rows(slots: &[Slot<'_>], first: usize, matrix: &mut [[Words; ROWS_PER_VECTOR]])
        = pack_rows::<Line>;

    /// Appends one list of rows to the plane of each slot, 32 rows to a lane.
    fn unpack_rows(matrix: &[Words], rows: &[u32], planes: &mut [Vec<Words>]) = unpack_rows::<Line>;

    /// Raises each lane of `count` by the ones that its plane has in common with `mask`.
    fn count_common(planes: &[Words], mask: &[u32], count: &mut Words) = count_common::<Line>;

    /// Appends the lists of the rows that pass to `rows`, which needs room for them and one
    /// vector more. `bounds` gets their ends, and `sizes` grow by their lengths.
    fn filter_rows(
        filter: &RowFilter<'_>,
        rows: &mut [u32],
        bounds: &mut Vec<u32>,
        sizes: &mut [u32],
    ) = filter_rows::<Line>;

    /// Sets or raises each group's count of the ones in each slot.
    fn count_rows(matrix: &[Words], groups: &Groups<'_>, raise: bool, counts: &mut [Words])
        = count_rows::<Part>;

    /// Starts `rest` with what is left of `whole` without the parts, each of which is as long.
    /// Of the places of each group, only `slots` are set.
    fn subtract_parts(whole: &[Words], parts: &[Words], rest: &mut [Words], slots: Range<usize>)
        = subtract_parts::<Line>;

    /// Sets one cell's counts to what the other cells leave of `totals`. Each cell has a place for
    /// each slot of `places`, whose lanes say where their totals are. Only those from `first` on
    /// are set.
    fn complete_cell(totals: &[u32], places: &[Words], first: usize, cell: usize, counts: &mut [Words])
        = complete_cell::<Line>;
}

#[inline(always)]
fn pack_rows<V: Vector>(slots: &[Slot<'_>], first: usize, matrix: &mut [[Words; ROWS_PER_VECTOR]]) {
    for (at, rows) in (first..).zip(matrix) {
        let (by_word, _) = rows.as_chunks_mut::<SLOTS>();
        for (slot, planes) in slots.iter().enumerate() {
            let mut square = [V::splat(0); WIDTH];
            for lane in 0..WIDTH {
                square[lane] = V::load(planes[lane].get(at).unwrap_or(&Words([0; WIDTH])));
            }
            // Four perfect shuffles transpose a square of sixteen.
            let square = shuffled(shuffled(shuffled(shuffled(square))));
            for word in 0..WIDTH {
                by_word[word][slot] = square[word].words();
            }
        }
        // Slots that are not in use keep stale bits, which no count takes in.
        for rows in by_word {
            let (low, high) = rows.split_at_mut(SLOTS / 2);
            for (low, high) in low.iter_mut().zip(high) {
                let (first, second) = swap_bits(V::load(low), V::load(high), 16);
                (*low, *high) = (first.words(), second.words());
            }
            for half in rows.as_chunks_mut::<16>().0 {
                let mut square = [V::splat(0); 16];
                for row in 0..16 {
                    square[row] = V::load(&half[row]);
                }
                transpose_bits(&mut square);
                for row in 0..16 {
                    half[row] = square[row].words();
                }
            }
        }
    }
}

#[inline(always)]
fn unpack_rows<V: Vector>(matrix: &[Words], rows: &[u32], planes: &mut [Vec<Words>]) {
    for rows in rows.as_chunks::<16>().0.chunks(2) {
        let (low, high) = (&rows[0], rows.get(1).unwrap_or(&[0; 16]));
        for (half, planes) in planes.chunks_mut(16).enumerate() {
            let mut square = [V::splat(0); 16];
            for (at, both) in square.iter_mut().enumerate() {
                let (low, high) = (&matrix[low[at] as usize], &matrix[high[at] as usize]);
                let (first, second) = swap_bits(V::load(low), V::load(high), 16);
                *both = if half == 0 { first } else { second };
            }
            transpose_bits(&mut square);
            for (plane, words) in planes.iter_mut().zip(&square) {
                plane.push(words.words());
            }
        }
    }
}

#[inline(always)]
fn count_common<V: Vector>(planes: &[Words], mask: &[u32], count: &mut Words) {
    #[inline(always)]
    fn add_four<V: Vector>(digits: &mut [V; 3], planes: &[Words], mask: &[u32]) -> V {
        let mut twos = [V::splat(0); 2];
        for (at, carry) in twos.iter_mut().enumerate() {
            let one = [V::load(&planes[2 * at]), V::splat(mask[2 * at])];
            let other = [V::load(&planes[2 * at + 1]), V::splat(mask[2 * at + 1])];
            (digits[0], *carry) = digits[0].add_common_bits(one, other);
        }
        let fours;
        (digits[1], fours) = digits[1].add_bits(twos[0], twos[1]);
        fours
    }
    let (mut digits, mut total) = ([V::splat(0); 3], V::load(count));
    let (planes, masks) =
        (planes.as_chunks::<WORDS_AT_ONCE>().0, mask.as_chunks::<WORDS_AT_ONCE>().0);
    for (planes, masks) in planes.chunks(MOST_PARTIAL_ONES).zip(masks.chunks(MOST_PARTIAL_ONES)) {
        let mut partial = V::splat(0);
        for (planes, mask) in planes.iter().zip(masks) {
            let one = add_four(&mut digits, &planes[..4], &mask[..4]);
            let other = add_four(&mut digits, &planes[4..], &mask[4..]);
            let eights;
            (digits[2], eights) = digits[2].add_bits(one, other);
            partial = partial.add(eights.partial_ones());
        }
        total = total.add(partial.total_ones().shift_left(3));
    }
    let mut partial = V::splat(0);
    for digit in [digits[2], digits[1], digits[0]] {
        partial = partial.add(partial).add(digit.partial_ones());
    }
    *count = total.add(partial.total_ones()).words();
}

#[inline(always)]
fn shuffled<V: Vector>(square: [V; WIDTH]) -> [V; WIDTH] {
    let mut next = square;
    for at in 0..WIDTH / 2 {
        [next[2 * at], next[2 * at + 1]] = square[at].interleave(square[at + WIDTH / 2]);
    }
    next
}

/// Exchanges the odd runs of `run` bits of `low` with the even runs of `high`.
#[inline(always)]
pub(super) fn swap_bits<V: Vector>(low: V, high: V, run: u32) -> (V, V) {
    let even = V::splat(u32::MAX / ((1 << run) + 1));
    (even.select(low, high.shift_left(run)), even.select(low.shift_right(run), high))
}

/// In each half of each lane, bit j of vector i becomes bit i of vector j.
#[inline(always)]
fn transpose_bits<V: Vector>(square: &mut [V; 16]) {
    #[inline(always)]
    fn step<V: Vector>(square: &mut [V; 16], run: usize) {
        for pair in 0..8 {
            let at = pair / run * 2 * run + pair % run;
            (square[at], square[at + run]) = swap_bits(square[at], square[at + run], run as u32);
        }
    }
    step(square, 8);
    step(square, 4);
    step(square, 2);
    step(square, 1);
}

#[inline(always)]
fn filter_rows<V: Vector>(
    filter: &RowFilter<'_>,
    kept: &mut [u32],
    ends: &mut Vec<u32>,
    sizes: &mut [u32],
) {
    let RowFilter { rows, flags, bounds, flag } = *filter;
    let (rows, flags) = (rows.as_chunks().0, flags.as_chunks().0);
    let mut start = ends[ends.len() - 1] as usize * WIDTH;
    for (list, size) in bounds.windows(2).zip(sizes) {
        let list = (list[0] - bounds[0]) as usize..(list[1] - bounds[0]) as usize;
        let mut end = start;
        let (rows, more_rows) = rows[list.clone()].as_chunks::<4>();
        let (flags, more_flags) = flags[list].as_chunks::<4>();
        // Some processors hold a load back until the places of earlier stores are known.
        for (rows, flags) in rows.iter().zip(flags) {
            let mut loaded = [(V::splat(0), V::splat(0)); 4];
            for (at, loaded) in loaded.iter_mut().enumerate() {
                *loaded = (V::load(&Words(rows[at])), V::load(&Words(flags[at])));
            }
            let room = &mut kept[end..end + 4 * WIDTH];
            let mut taken = 0;
            for (rows, flags) in loaded {
                taken += rows.keep(flags, flag, &mut room[taken..][..WIDTH]);
            }
            end += taken;
        }
        for (&rows, &flags) in more_rows.iter().zip(more_flags) {
            let room = &mut kept[end..][..WIDTH];
            end += V::load(&Words(rows)).keep(V::load(&Words(flags)), flag, room);
        }
        kept[end..end + WIDTH].fill(0);
        *size += (end - start) as u32;
        start = end.next_multiple_of(WIDTH);
        ends.push((start / WIDTH) as u32);
    }
}

#[inline(always)]
fn count_rows<V: Vector>(matrix: &[Words], groups: &Groups<'_>, raise: bool, counts: &mut [Words]) {
    let (rows, stride) = (groups.rows.as_chunks().0, groups.slots.end);
    for (group, list) in groups.bounds.windows(2).enumerate() {
        let counts = &mut counts[group * stride..][groups.slots.clone()];
        if list[0] == list[1] {
            if !raise {
                counts.fill(Words::default());
            }
            continue;
        }
        for part in 0..size_of::<Words>() / size_of::<V>() {
            let mut digits = sum_rows::<V>(matrix, part, &rows[list[0] as usize..list[1] as usize]);
            transpose_bits(&mut digits);
            // Each half of a lane now holds the count of one slot.
            for (slot, count) in groups.slots.clone().zip(&mut *counts) {
                let (both, count) = (digits[slot % 16], &mut as_lanes_mut::<V, _>(count)[part]);
                let new = if slot < 16 { both.and(V::splat(0xFFFF)) } else { both.shift_right(16) };
                *count = if raise { count.add(new) } else { new };
            }
        }
    }
}

/// The binary digits of the sum at every place, lowest first.
#[inline(always)]
fn sum_rows<V: Vector>(matrix: &[Words], part: usize, rows: &[[u32; 16]]) -> [V; 16] {
    let zero = V::splat(0);
    let (mut low, mut middle, mut high) = ([zero; 4], [zero; 4], [zero; 8]);
    for rows in rows.chunks(15) {
        // Fifteen carries fit in four digits.
        let mut sixteens = [zero; 4];
        for rows in rows {
            let mut carry = add_sixteen(
                &mut low,
                #[inline(always)]
                |at| as_lanes(from_ref(&matrix[rows[at] as usize]))[part],
            );
            for digit in &mut sixteens {
                (*digit, carry) = (digit.xor(carry), digit.and(carry));
            }
        }
        let mut carry = zero;
        for (digit, added) in middle.iter_mut().zip(sixteens) {
            (*digit, carry) = digit.add_bits(added, carry);
        }
        for digit in &mut high {
            (*digit, carry) = (digit.xor(carry), digit.and(carry));
        }
    }
    let mut digits = [zero; 16];
    digits[..4].copy_from_slice(&low);
    digits[4..8].copy_from_slice(&middle);
    digits[8..].copy_from_slice(&high);
    digits
}

#[inline(always)]
fn subtract_parts<V: Vector>(
    whole: &[Words],
    parts: &[Words],
    rest: &mut [Words],
    slots: Range<usize>,
) {
    let mut group = 0;
    while group < whole.len() {
        let span = group + slots.start..group + slots.end;
        let (rest, first) = (&mut rest[span.clone()], &parts[span.clone()]);
        for ((rest, total), part) in rest.iter_mut().zip(&whole[span.clone()]).zip(first) {
            *rest = V::load(total).sub(V::load(part)).words();
        }
        let mut start = span.start + whole.len();
        while let Some(part) = parts.get(start..start + slots.len()) {
            for (rest, part) in rest.iter_mut().zip(part) {
                *rest = V::load(rest).sub(V::load(part)).words();
            }
            start += whole.len();
        }
        group += slots.end;
    }
}

#[inline(always)]
fn complete_cell<V: Vector>(
    totals: &[u32],
    places: &[Words],
    first: usize,
    cell: usize,
    counts: &mut [Words],
) {
    for slot in first..places.len() {
        let own = cell * places.len() + slot;
        let mut left = V::load(&places[slot]).look_up(totals).add(V::load(&counts[own]));
        let mut at = slot;
        while let Some(count) = counts.get(at) {
            (left, at) = (left.sub(V::load(count)), at + places.len());
        }
        counts[own] = left.words();
    }
}

/// Adds sixteen bits to four binary digits, and returns the carry.
#[inline(always)]
fn add_sixteen<V: Vector>(digits: &mut [V; 4], bit: impl Fn(usize) -> V) -> V {
    #[inline(always)]
    fn add<V: Vector>(digit: &mut V, one: V, other: V) -> V {
        let carry;
        (*digit, carry) = digit.add_bits(one, other);
        carry
    }
    #[inline(always)]
    fn add_four<V: Vector>(digits: &mut [V; 4], bit: &impl Fn(usize) -> V, first: usize) -> V {
        let one = add(&mut digits[0], bit(first), bit(first + 1));
        let other = add(&mut digits[0], bit(first + 2), bit(first + 3));
        add(&mut digits[1], one, other)
    }
    let (one, other) = (add_four(digits, &bit, 0), add_four(digits, &bit, 4));
    let eights = add(&mut digits[2], one, other);
    let (one, other) = (add_four(digits, &bit, 8), add_four(digits, &bit, 12));
    let more_eights = add(&mut digits[2], one, other);
    add(&mut digits[3], eights, more_eights)
}
