//! Counts 512 bit planes at once, by adding up rows of a matrix of bits.
//!
//! A row of the matrix is one vector. Each lane belongs to one column of a *strip* of sixteen, and
//! each of the lane's 32 bits, a *slot*, to one value. Carry-save adders sum a row in about two
//! logic operations (Harley and Seal's method), and keep the sums as a vector for each binary digit.

use super::vector::{InstructionSet, Vector, WIDTH, Words, on_vectors};

/// The bits of a lane.
pub(crate) const SLOTS: usize = 32;
/// The rows of a bit plane that one vector holds.
pub(crate) const ROWS_PER_VECTOR: usize = WIDTH * SLOTS;

/// The bit plane of each lane. One that has ended counts as zeros.
pub(crate) type Slot<'a> = [&'a [Words]; WIDTH];

impl InstructionSet {
    on_vectors! {
        /// Fills `matrix` with rows of the planes, from their vector number `first` on.
        fn pack_rows(slots: &[Slot<'_>], first: usize, matrix: &mut [[Words; ROWS_PER_VECTOR]])
    }

    on_vectors! {
        /// For each group of `rows`, which has fewer than 2¹⁶, adds the ones of each slot to that
        /// group's equal share of `counts`. Group g is `rows[bounds[g]..bounds[g + 1]]`.
        fn count_rows(matrix: &[Words], rows: &[u16], bounds: &[u32], counts: &mut [Words])
    }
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
fn shuffled<V: Vector>(square: [V; WIDTH]) -> [V; WIDTH] {
    let mut next = square;
    for at in 0..WIDTH / 2 {
        [next[2 * at], next[2 * at + 1]] = square[at].interleave(square[at + WIDTH / 2]);
    }
    next
}

/// Exchanges the odd runs of `run` bits of `low` with the even runs of `high`.
#[inline(always)]
fn swap_bits<V: Vector>(low: V, high: V, run: u32) -> (V, V) {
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
fn count_rows<V: Vector>(matrix: &[Words], rows: &[u16], bounds: &[u32], counts: &mut [Words]) {
    let slots = counts.len() / (bounds.len() - 1);
    for (bounds, counts) in bounds.windows(2).zip(counts.chunks_exact_mut(slots)) {
        let rows = &rows[bounds[0] as usize..bounds[1] as usize];
        if rows.is_empty() {
            continue;
        }
        let mut digits = sum_rows::<V>(matrix, rows);
        transpose_bits(&mut digits);
        let (low, high) = counts.split_at_mut(slots.min(16));
        for (count, both) in low.iter_mut().zip(&digits) {
            *count = V::load(count).add(both.and(V::splat(0xFFFF))).words();
        }
        for (count, both) in high.iter_mut().zip(&digits) {
            *count = V::load(count).add(both.shift_right(16)).words();
        }
    }
}

/// The binary digits of the sum at every place, lowest first.
#[inline(always)]
fn sum_rows<V: Vector>(matrix: &[Words], rows: &[u16]) -> [V; 16] {
    let zero = V::splat(0);
    let (mut low, mut digits) = ([zero; 4], [zero; 16]);
    for rows in rows.chunks(256) {
        let (mut sixteens, (whole, rest)) = ([zero; 16], rows.as_chunks::<16>());
        for (carry, rows) in sixteens.iter_mut().zip(whole) {
            *carry = add_sixteen(
                &mut low,
                #[inline(always)]
                |at| V::load(&matrix[usize::from(rows[at])]),
            );
        }
        if !rest.is_empty() {
            sixteens[whole.len()] = add_sixteen(
                &mut low,
                #[inline(always)]
                |at| match rest.get(at) {
                    Some(&row) => V::load(&matrix[usize::from(row)]),
                    None => zero,
                },
            );
        }
        let mut carry = add_sixteen(
            &mut digits.as_chunks_mut().0[1],
            #[inline(always)]
            |at| sixteens[at],
        );
        for digit in &mut digits[8..] {
            (*digit, carry) = (digit.xor(carry), digit.and(carry));
        }
    }
    digits[..4].copy_from_slice(&low);
    digits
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

#[cfg(test)]
mod tests {
    use std::array::from_fn;

    use super::*;

    /// The search's tests have short chunks, so the high digits are tested here.
    #[test]
    fn counts_are_right_up_to_the_largest_group() {
        let row = |row: u32| Words(from_fn(|lane| (row * 0x0101_0107) << lane | 1 << 31));
        let matrix: Vec<_> = (0..200).map(row).collect();
        for length in [0, 15, 16, 255, 256, 257, 4096, 65_535] {
            let rows: Vec<_> = (0..length).map(|at| (at * 7 % 200) as u16).collect();
            let ones = |slot: usize, lane: usize| -> u32 {
                rows.iter().map(|&row| matrix[usize::from(row)].0[lane] >> slot & 1).sum()
            };
            let expected: [_; SLOTS] = from_fn(|slot| Words(from_fn(|lane| 1 + ones(slot, lane))));
            for instructions in InstructionSet::available() {
                let mut counts = [Words([1; WIDTH]); SLOTS];
                instructions.count_rows(&matrix, &rows, &[0, length], &mut counts);
                assert_eq!(counts, expected, "{instructions:?} on {length} rows");
            }
        }
    }
}
