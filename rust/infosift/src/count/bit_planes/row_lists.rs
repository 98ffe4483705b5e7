//! The rows of each group of a set, in chunks whose matrix of bits stays in the cache.

use crate::simd::bit_matrix::{ROWS_PER_VECTOR, SLOTS};
use crate::table::BitPlanes;

/// The matrix of a chunk takes 64 bytes a row, and should fit the second-level cache.
pub(super) const CHUNK_VECTORS: usize = if cfg!(test) { 1 } else { 8 };
pub(super) const CHUNK_ROWS: usize = CHUNK_VECTORS * ROWS_PER_VECTOR;

#[derive(Default)]
pub(super) struct RowLists {
    /// Counted from the start of their chunk, and sorted by chunk and group.
    pub(super) rows: Vec<u16>,
    /// Where the rows of each chunk and group begin, and where the last end.
    bounds: Vec<u32>,
    /// The groups that have lists.
    pub(super) listed: usize,
    /// The rows of every group, listed or not.
    pub(super) sizes: Vec<u32>,
}

/// Working space for [`RowLists`].
#[derive(Default)]
pub(super) struct Buckets {
    rows: Vec<u16>,
    cursors: Vec<u32>,
}

impl RowLists {
    pub(super) fn bounds(&self, chunk: usize) -> &[u32] {
        &self.bounds[chunk * self.listed..][..=self.listed]
    }

    fn clear(&mut self, listed: usize) {
        self.rows.clear();
        self.bounds.clear();
        self.bounds.push(0);
        self.listed = listed;
        self.sizes.clear();
        self.sizes.resize(listed, 0);
    }

    /// Lists all rows by their keys, which are below `groups`.
    pub(super) fn sort(&mut self, keys: &[u16], groups: usize, buckets: &mut Buckets) {
        self.clear(groups);
        self.rows.resize(keys.len(), 0);
        let (cursors, mut end) = (&mut buckets.cursors, 0);
        for keys in keys.chunks(CHUNK_ROWS) {
            cursors.clear();
            cursors.resize(groups, 0);
            keys.iter().for_each(|&key| cursors[usize::from(key)] += 1);
            for (cursor, size) in cursors.iter_mut().zip(&mut self.sizes) {
                *size += *cursor;
                end += std::mem::replace(cursor, end);
                self.bounds.push(end);
            }
            for (row, &key) in keys.iter().enumerate() {
                append(&mut self.rows, &mut cursors[usize::from(key)], row);
            }
        }
    }

    /// Splits the groups of `parent` by a column: first the part with each plane's value, and
    /// last, without lists, the part with the commonest.
    pub(super) fn split(
        &mut self,
        parent: &Self,
        keys: &[u16],
        column: &BitPlanes,
        Buckets { rows, cursors }: &mut Buckets,
    ) {
        self.clear(parent.listed * column.planes().len());
        rows.resize(CHUNK_ROWS, 0);
        for (chunk, keys) in keys.chunks(CHUNK_ROWS).enumerate() {
            // A group's bucket has room for all its rows, so one pass is enough.
            let starts = parent.bounds(chunk).iter().map(|at| at - (chunk * CHUNK_ROWS) as u32);
            for (plane, sizes) in column.planes().zip(self.sizes.chunks_exact_mut(parent.listed)) {
                cursors.clear();
                cursors.extend(starts.clone());
                let vectors = plane[chunk * CHUNK_VECTORS..].iter().take(CHUNK_VECTORS);
                let words = vectors.flat_map(|vector| vector.0.as_chunks::<2>().0);
                for (first, &[low, high]) in (0..).step_by(2 * SLOTS).zip(words) {
                    let mut bits = u64::from(high) << SLOTS | u64::from(low);
                    while bits != 0 {
                        let row = first + bits.trailing_zeros() as usize;
                        append(rows, &mut cursors[usize::from(keys[row])], row);
                        bits &= bits - 1;
                    }
                }
                for ((size, start), &end) in sizes.iter_mut().zip(starts.clone()).zip(&*cursors) {
                    *size += end - start;
                    self.rows.extend(&rows[start as usize..end as usize]);
                    self.bounds.push(self.rows.len() as u32);
                }
            }
        }
        for (group, size) in parent.sizes.iter().enumerate() {
            let listed = self.sizes[group..self.listed].iter().step_by(parent.listed);
            self.sizes.push(size - listed.sum::<u32>());
        }
    }
}

#[inline(always)]
fn append(rows: &mut [u16], cursor: &mut u32, row: usize) {
    rows[*cursor as usize] = row as u16;
    *cursor += 1;
}
