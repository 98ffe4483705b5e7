//! Counts a set's full table, empty entries included, in one pass over the rows as they lie.
//!
//! A row's *key* is its codes read as the digits of one number, which is its place in the table.

use std::ops::{Add, AddAssign, BitOr, Mul};

use crate::simd::vectorised;
use crate::table::{Code, Column, with_codes};

const ROWS_AT_A_TIME: usize = if cfg!(test) { 100 } else { 2048 };
/// A table with fewer entries has 16-bit keys.
const NARROW_ENTRIES: usize = 1 << 16;

/// The narrower a key is, the more rows one instruction takes.
trait Key: Copy + Default + Add<Output = Self> + Mul<Output = Self> + From<u16> + Into<u32> {
    fn narrowed(value: usize) -> Self;
}

impl Key for u16 {
    fn narrowed(value: usize) -> Self {
        value as Self
    }
}

impl Key for u32 {
    fn narrowed(value: usize) -> Self {
        value as Self
    }
}

/// The keys of the leading digits that several tables share.
#[derive(Default)]
pub(crate) struct Prefix {
    keys: Vec<u16>,
    entries: usize,
}

impl Prefix {
    /// Takes as many of the digits as fit, and returns how many that is.
    pub(crate) fn set(&mut self, rows: usize, digits: &[Column<'_>]) -> usize {
        self.entries = 1;
        let fits = |digit: &&Column<'_>| {
            let entries = self.entries * digit.levels();
            (entries < NARROW_ENTRIES).then(|| self.entries = entries).is_some()
        };
        let taken = digits.iter().take_while(fits).count();
        self.keys.resize(rows, 0);
        vectorised(
            #[inline(always)]
            || {
                for (block, keys) in self.keys.chunks_mut(ROWS_AT_A_TIME).enumerate() {
                    keys.fill(0);
                    append_digits(keys, block * ROWS_AT_A_TIME, &digits[..taken]);
                }
            },
        );
        taken
    }
}

#[inline(always)]
fn append_digits<K: Key>(keys: &mut [K], first_row: usize, digits: &[Column<'_>]) {
    for digit in digits {
        let levels = K::narrowed(digit.levels());
        with_codes!(digit, |codes| for (key, code) in keys.iter_mut().zip(&codes[first_row..]) {
            *key = *key * levels + K::narrowed(code.index());
        });
    }
}

/// Plain rows fit 32 bits, and weighted ones need 64.
pub(crate) trait Count:
    Copy + Default + AddAssign + BitOr<Output = Self> + Into<u64>
{
}

impl Count for u32 {}
impl Count for u64 {}

/// A table of counts, with the buffers that fill it.
#[derive(Default)]
pub(crate) struct Grid<C> {
    counts: Vec<C>,
    narrow: Vec<u16>,
    wide: Vec<u32>,
}

impl<C: Count> Grid<C> {
    /// Counts by the prefix and further digits. The entries must number under 2³².
    pub(crate) fn count(
        &mut self,
        prefix: &Prefix,
        digits: &[Column<'_>],
        weight: impl Fn(usize) -> C,
    ) -> &mut [C] {
        let entries = digits.iter().map(Column::levels).product::<usize>() * prefix.entries;
        self.counts.clear();
        self.counts.resize(entries, C::default());
        vectorised(
            #[inline(always)]
            || match entries {
                ..NARROW_ENTRIES => {
                    tally(prefix, digits, &mut self.narrow, &mut self.counts, weight)
                }
                _ => tally(prefix, digits, &mut self.wide, &mut self.counts, weight),
            },
        );
        &mut self.counts
    }
}

#[inline(always)]
fn tally<K: Key, C: AddAssign>(
    prefix: &Prefix,
    digits: &[Column<'_>],
    keys: &mut Vec<K>,
    counts: &mut [C],
    weight: impl Fn(usize) -> C,
) {
    keys.resize(ROWS_AT_A_TIME, K::default());
    for (first_row, leading) in
        (0..).step_by(ROWS_AT_A_TIME).zip(prefix.keys.chunks(ROWS_AT_A_TIME))
    {
        let keys = &mut keys[..leading.len()];
        keys.iter_mut().zip(leading).for_each(|(key, &leading)| *key = leading.into());
        append_digits(keys, first_row, digits);
        // Neighbouring rows often agree, and would wait for each other's increments.
        let part = keys.len() / 4;
        let parts: [&[K]; 4] = std::array::from_fn(|at| &keys[at * part..][..part]);
        for row in 0..part {
            for (at, keys) in parts.iter().enumerate() {
                counts[keys[row].into() as usize] += weight(first_row + at * part + row);
            }
        }
        for (row, &key) in keys.iter().enumerate().skip(4 * part) {
            counts[key.into() as usize] += weight(first_row + row);
        }
    }
}
