//! The rows of each group of a set, in chunks whose matrix of bits stays in the cache.

use std::ops::Range;

use crate::simd::bit_matrix::{Groups, ROWS_PER_VECTOR, RowFilter, SLOTS};
use crate::simd::{InstructionSet, WIDTH, Words, vectorised};
use crate::table::{Code, Table, with_codes};

/// The matrix of a chunk takes 64 bytes a row, and should fit the second-level cache.
pub(super) const CHUNK_VECTORS: usize = if cfg!(test) { 1 } else { 8 };
pub(super) const CHUNK_ROWS: usize = CHUNK_VECTORS * ROWS_PER_VECTOR;

#[derive(Default)]
pub(super) struct RowLists {
    /// Sorted by chunk and group, and numbered from 1 in each chunk. Zeros fill up each list to
    /// whole vectors. What follows the last list is stale.
    pub(super) rows: Vec<u32>,
    /// In vectors: where the list of each chunk and group begins, and where the last ends.
    bounds: Vec<u32>,
    /// The groups that have lists.
    pub(super) listed: usize,
    /// The rows of every group, listed or not.
    pub(super) sizes: Vec<u32>,
}

/// Working space: for each row, a bit for each group or for each value of a few columns.
#[derive(Default)]
pub(super) struct Flags {
    by_row: Vec<u32>,
    as_listed: Vec<u32>,
}

impl RowLists {
    pub(super) fn bounds(&self, chunk: usize) -> &[u32] {
        &self.bounds[chunk * self.listed..][..=self.listed]
    }

    /// Counts these slots of one chunk for each listed group. The first chunk starts from zero.
    pub(super) fn count(
        &self,
        on: InstructionSet,
        matrix: &[Words],
        chunk: usize,
        slots: Range<usize>,
        counts: &mut Vec<Words>,
    ) {
        counts.resize(counts.len().max(self.sizes.len() * slots.end), Words::default());
        let groups = Groups { rows: &self.rows, bounds: self.bounds(chunk), slots };
        on.count_rows(matrix, &groups, chunk > 0, counts);
    }

    fn clear(&mut self, listed: usize) {
        self.bounds.clear();
        self.bounds.push(0);
        self.listed = listed;
        self.sizes.clear();
        self.sizes.resize(listed, 0);
    }

    /// Lists all rows by their keys, which are below `groups`.
    pub(super) fn sort(
        &mut self,
        keys: &[u16],
        groups: usize,
        flags: &mut Flags,
        on: InstructionSet,
    ) {
        self.clear(groups);
        for keys in keys.chunks(CHUNK_ROWS) {
            if groups <= SLOTS { self.filter_chunk(keys, flags, on) } else { self.sort_chunk(keys) }
        }
    }

    /// One pass of vectors for each of a few groups is faster than moving rows one by one.
    fn filter_chunk(&mut self, keys: &[u16], flags: &mut Flags, on: InstructionSet) {
        let (Flags { by_row: flags, as_listed: rows }, room) =
            (flags, keys.len().next_multiple_of(WIDTH));
        flags.clear();
        flags.extend(keys.iter().map(|&key| 1 << key));
        flags.resize(room, 0);
        rows.clear();
        rows.extend(1..room as u32 + 1);
        let bounds = &[0, (room / WIDTH) as u32];
        for group in 0..self.listed {
            self.append(&RowFilter { rows, flags, bounds, flag: 1 << group }, group, on);
        }
    }

    fn sort_chunk(&mut self, keys: &[u16]) {
        let (mut cursors, mut end) = (vec![0_usize; self.listed], self.end());
        keys.iter().for_each(|&key| cursors[usize::from(key)] += 1);
        self.rows.truncate(end);
        for (cursor, size) in cursors.iter_mut().zip(&mut self.sizes) {
            *size += *cursor as u32;
            end += std::mem::replace(cursor, end).next_multiple_of(WIDTH);
            self.bounds.push((end / WIDTH) as u32);
        }
        self.rows.resize(end, 0);
        for (row, &key) in (1..).zip(keys) {
            self.rows[cursors[usize::from(key)]] = row;
            cursors[usize::from(key)] += 1;
        }
    }

    /// Becomes a copy of `whole` in which some groups are empty.
    pub(super) fn copy_without(&mut self, whole: &Self, is_left_out: impl Fn(usize) -> bool) {
        self.clear(whole.listed);
        self.sizes.copy_from_slice(&whole.sizes);
        self.rows.clear();
        for (list, group) in whole.bounds.windows(2).zip((0..whole.listed).cycle()) {
            if is_left_out(group) {
                self.sizes[group] = 0;
            } else {
                self.rows.extend(&whole.rows[list[0] as usize * WIDTH..list[1] as usize * WIDTH]);
            }
            self.bounds.push((self.rows.len() / WIDTH) as u32);
        }
    }

    fn end(&self) -> usize {
        self.bounds[self.bounds.len() - 1] as usize * WIDTH
    }

    /// Lists the rows that pass, for the groups from `first_group` on.
    fn append(&mut self, filter: &RowFilter<'_>, first_group: usize, on: InstructionSet) {
        self.rows.resize(self.rows.len().max(self.end() + filter.rows.len() + WIDTH), 0);
        on.filter_rows(filter, &mut self.rows, &mut self.bounds, &mut self.sizes[first_group..]);
    }

    /// Splits these groups by each column. Its lists get a part for each value but the commonest,
    /// and then the sizes of the part that has the commonest.
    pub(super) fn split(
        &self,
        table: &Table<'_>,
        mut splits: &mut [(u32, &mut Self)],
        flags: &mut Flags,
        on: InstructionSet,
    ) {
        let levels = |column: u32| table.columns[column as usize].levels();
        while !splits.is_empty() {
            let mut bits = 0;
            let fits = |(column, _): &&(u32, _)| {
                bits += levels(*column);
                bits <= SLOTS
            };
            let fitting = splits.iter().take_while(fits).count();
            let batch = splits.split_off_mut(..fitting).unwrap_or_default();
            for (column, lists) in batch.iter_mut() {
                lists.clear(self.listed * (levels(*column) - 1));
            }
            for chunk in 0..table.rows().div_ceil(CHUNK_ROWS) {
                self.split_chunk(table, chunk, batch, flags, on);
            }
            batch.iter_mut().for_each(|(_, lists)| lists.add_last_part(self));
        }
    }

    /// Becomes a split of `parent` that has no lists, from the sizes of all parts but the last.
    pub(super) fn set_sizes(&mut self, parent: &Self, sizes: impl Iterator<Item = u32>) {
        self.clear(0);
        self.sizes.extend(sizes);
        self.listed = self.sizes.len();
        self.add_last_part(parent);
    }

    pub(super) fn add_last_part(&mut self, parent: &Self) {
        self.sizes.extend(&parent.sizes);
        let (parts, last) = self.sizes.split_at_mut(self.listed);
        for part in parts.chunks_exact(parent.listed) {
            last.iter_mut().zip(part).for_each(|(left, size)| *left -= size);
        }
    }

    fn split_chunk(
        &self,
        table: &Table<'_>,
        chunk: usize,
        batch: &mut [(u32, &mut Self)],
        flags: &mut Flags,
        on: InstructionSet,
    ) {
        let bounds = self.bounds(chunk);
        let rows = &self.rows[bounds[0] as usize * WIDTH..bounds[self.listed] as usize * WIDTH];
        let flags = flags.of(table, batch.iter().map(|(column, _)| *column), chunk, rows);
        let mut first_bit = 0;
        for (column, lists) in batch {
            let (levels, commonest) =
                (table.columns[*column as usize].levels(), table.bit_planes(*column).commonest);
            for (part, value) in (0..levels).filter(|&value| value != commonest).enumerate() {
                let filter = RowFilter { rows, flags, bounds, flag: 1 << (first_bit + value) };
                lists.append(&filter, part * self.listed, on);
            }
            first_bit += levels;
        }
    }
}

impl Flags {
    /// The flags of these rows of a chunk. Those that only fill up a list have none.
    fn of(
        &mut self,
        table: &Table<'_>,
        columns: impl Iterator<Item = u32>,
        chunk: usize,
        rows: &[u32],
    ) -> &[u32] {
        self.by_row.clear();
        self.by_row.resize(1 + CHUNK_ROWS.min(table.rows()), 0);
        let mut first_bit = 1_u32;
        for column in columns.map(|column| table.columns[column as usize]) {
            with_codes!(column, |codes| vectorised(
                #[inline(always)]
                || for (flags, code) in
                    self.by_row[1..].iter_mut().zip(&codes[chunk * CHUNK_ROWS..])
                {
                    *flags |= first_bit << code.index();
                }
            ));
            first_bit <<= column.levels();
        }
        self.as_listed.clear();
        self.as_listed.extend(rows.iter().map(|&row| self.by_row[row as usize]));
        &self.as_listed
    }
}
