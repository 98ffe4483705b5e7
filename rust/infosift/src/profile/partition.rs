//! The cells of rows that agree on a set of columns.

use std::mem::replace;

use super::constants::ROWS_PER_KEY_REPEAT;
use crate::table::{Code, Column, with_codes};

/// A partition of the rows without its one-row cells, which can break no rule.
#[derive(Debug, Default)]
pub(super) struct StrippedPartition {
    /// Row numbers, cell by cell.
    rows: Vec<u32>,
    /// Each is at least 2.
    sizes: Vec<u32>,
}

/// A counter for each code of the widest column. All are zero between uses.
pub(super) struct Counters {
    counts: Vec<u32>,
    seen: Vec<u32>,
}

impl Counters {
    pub(super) fn new(levels: usize) -> Self {
        Self { counts: vec![0; levels], seen: vec![0; levels + 1] }
    }

    /// Counts the codes of `rows`. Returns the counters, and the codes whose counters to clear.
    #[inline]
    pub(super) fn count<C: Code>(&mut self, codes: &[C], rows: &[u32]) -> (&mut [u32], &[u32]) {
        let mut distinct = 0;
        for &row in rows {
            let code = codes[row as usize].index();
            // Written always and kept only if new, as a branch here would be unpredictable.
            self.seen[distinct] = code as u32;
            distinct += usize::from(self.counts[code] == 0);
            self.counts[code] += 1;
        }
        (&mut self.counts, &self.seen[..distinct])
    }
}

impl StrippedPartition {
    /// All rows together: the cells of the empty set.
    pub(super) fn whole(rows: usize) -> Self {
        let mut whole = Self::default();
        whole.push(0..rows as u32);
        whole
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &[u32]> {
        let mut rest = &self.rows[..];
        self.sizes.iter().map(move |&size| {
            let cell;
            (cell, rest) = rest.split_at(size as usize);
            cell
        })
    }

    /// Runs of `length` rows, each with its cells by position in the run. A cell may be cut.
    pub(super) fn tiles(&self, length: usize) -> impl Iterator<Item = (&[u32], Self)> {
        let (mut sizes, mut rest_of_cell) = (self.sizes.iter(), 0);
        self.rows.chunks(length).map(move |rows| {
            let (mut cells, mut start) = (Self::default(), 0);
            while start < rows.len() as u32 {
                if rest_of_cell == 0 {
                    rest_of_cell = *sizes.next().expect("each row is in a cell");
                }
                let size = rest_of_cell.min(rows.len() as u32 - start);
                cells.push(start..start + size);
                (start, rest_of_cell) = (start + size, rest_of_cell - size);
            }
            (rows, cells)
        })
    }

    pub(super) fn rows(&self) -> usize {
        self.rows.len()
    }

    fn largest(&self) -> usize {
        self.sizes.iter().max().map_or(0, |&size| size as usize)
    }

    /// The rows that are not the first of their cell.
    pub(super) fn repeats(&self) -> usize {
        self.rows.len() - self.sizes.len()
    }

    /// The pairs of rows that share a cell.
    pub(super) fn pairs(&self) -> f64 {
        self.sizes.iter().map(|&size| f64::from(size) * f64::from(size - 1) / 2.0).sum()
    }

    /// Each size of cell in ascending order, with the number of cells that have it.
    pub(super) fn size_counts(&self) -> Vec<(u32, u32)> {
        let mut counts = vec![0; self.largest() + 1];
        for &size in &self.sizes {
            counts[size as usize] += 1;
        }
        (0..).zip(counts).filter(|&(_, count)| count > 0).collect()
    }

    /// The cells that agree on `codes` as well, less the rows that hold `skipped_code`.
    pub(super) fn split<C: Code>(
        &self,
        codes: &[C],
        skipped_code: Option<usize>,
        tally: &mut Counters,
    ) -> Self {
        // Rows that are skipped, or left alone in their cell, go to spare slots past the end.
        let spare = self.rows.len();
        let Counters { counts, seen } = tally;
        let (mut places, mut sizes, mut kept) = (vec![0; spare], Vec::new(), 0);
        let mut unplaced = &mut places[..];
        // No store here has an address that waits for a counter, which would more than double the time.
        for cell in self.iter() {
            let places = unplaced.split_off_mut(..cell.len()).expect("each row has a place");
            let mut distinct = 0;
            for (&row, place) in cell.iter().zip(&mut *places) {
                let code = codes[row as usize].index();
                *place = counts[code];
                counts[code] += 1;
                if *place == 0 {
                    seen[distinct] = code as u32;
                    distinct += 1;
                }
            }
            for &code in &seen[..distinct] {
                let size = replace(&mut counts[code as usize], spare as u32);
                if size > 1 && Some(code as usize) != skipped_code {
                    counts[code as usize] = kept;
                    sizes.push(size);
                    kept += size;
                }
            }
            for (&row, place) in cell.iter().zip(places) {
                *place += counts[codes[row as usize].index()];
            }
            seen[..distinct].iter().for_each(|&code| counts[code as usize] = 0);
        }
        let mut rows = vec![0; spare + skipped_code.map_or(1, |_| self.largest())];
        places.into_iter().zip(&self.rows).for_each(|(place, &row)| rows[place as usize] = row);
        rows.truncate(kept as usize);
        Self { rows, sizes }
    }

    /// These cells less the rows where `column` holds `code`.
    pub(super) fn without(&self, column: &Column<'_>, code: usize) -> Self {
        let mut kept = Self::default();
        with_codes!(column, |codes| for cell in self.iter() {
            kept.push(cell.iter().copied().filter(|&row| codes[row as usize].index() != code));
        });
        kept
    }

    fn push(&mut self, cell: impl Iterator<Item = u32>) {
        let start = self.rows.len();
        self.rows.extend(cell);
        match self.rows.len() - start {
            0 | 1 => self.rows.truncate(start),
            size => self.sizes.push(size as u32),
        }
    }
}

pub(super) fn is_key(repeats: usize, rows: usize) -> bool {
    repeats <= rows / ROWS_PER_KEY_REPEAT
}
