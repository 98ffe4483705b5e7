//! A column of few values as bit planes: for each value, one bit for each row.

use super::column::{Code, Column, with_codes};
use crate::simd::bit_matrix::ROWS_PER_VECTOR;
use crate::simd::{Words, as_lanes, vectorised};

/// A column of more values has no planes. They would take over twice the room of its codes.
pub(crate) const MOST_PLANE_LEVELS: usize = 17;

/// The planes of all values but the commonest, whose counts follow by subtraction.
#[derive(Debug, Clone)]
pub(crate) struct BitPlanes {
    words: Vec<Words>,
    vectors_per_plane: usize,
    pub(crate) commonest: usize,
}

impl BitPlanes {
    pub(crate) fn new(column: Column<'_>) -> Self {
        let vectors_per_plane = column.rows().div_ceil(ROWS_PER_VECTOR);
        let mut words = vec![Words::default(); column.levels() * vectors_per_plane];
        let planes = words.chunks_exact_mut(vectors_per_plane).enumerate();
        let sizes = planes.map(|(value, plane)| {
            with_codes!(column, |codes| vectorised(
                #[inline(always)]
                || mark(codes, value, plane)
            ))
        });
        let (_, commonest) = sizes.zip(0..).max().unwrap_or((0, 0));
        words.drain(commonest * vectors_per_plane..(commonest + 1) * vectors_per_plane);
        words.shrink_to_fit();
        Self { words, vectors_per_plane, commonest }
    }

    pub(crate) fn planes(&self) -> impl Iterator<Item = &[Words]> {
        self.words.chunks_exact(self.vectors_per_plane)
    }

    /// The planes end to end.
    pub(super) fn longs(&self) -> &[u64] {
        as_lanes(&self.words)
    }
}

/// Sets the bits of the rows that have the value, and counts them.
#[inline(always)]
fn mark<C: Code>(codes: &[C], value: usize, plane: &mut [Words]) -> usize {
    let mut rows = 0;
    for (codes, vector) in codes.chunks(ROWS_PER_VECTOR).zip(plane) {
        let mut flags = [0_u8; ROWS_PER_VECTOR];
        for (flag, code) in flags.iter_mut().zip(codes) {
            *flag = u8::from(code.index() as u8 == value as u8);
        }
        for (word, flags) in vector.0.iter_mut().zip(flags.as_chunks::<32>().0) {
            for (byte, flags) in flags.as_chunks().0.iter().enumerate() {
                // The product gathers the low bit of each of eight bytes in its top byte.
                let bits = u64::from_le_bytes(*flags).wrapping_mul(0x0102_0408_1020_4080) >> 56;
                *word |= (bits as u32) << (8 * byte);
            }
        }
        rows += vector.0.iter().map(|word| word.count_ones() as usize).sum::<usize>();
    }
    rows
}
