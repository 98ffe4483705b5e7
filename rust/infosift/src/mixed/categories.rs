//! The joint categories of several columns.

use std::collections::HashMap;

use rand::Rng;
use rand::seq::SliceRandom;

use crate::coding::gather;
use crate::math::ranks::fingerprint;

/// Dense codes, numbered in order of first appearance so that labels do not matter.
#[derive(Debug, Clone)]
pub(crate) struct Categories {
    pub(crate) codes: Vec<u32>,
    pub(crate) count: usize,
}

impl Categories {
    /// All rows in one category.
    pub(crate) fn single(rows: usize) -> Self {
        Self { codes: vec![0; rows], count: 1 }
    }

    pub(crate) fn of(labels: &[u32]) -> Self {
        Self::single(labels.len()).split(labels)
    }

    /// Those of these rows, numbered anew.
    pub(crate) fn take(&self, rows: &[u32]) -> Self {
        Self::of(&gather(&self.codes, rows))
    }

    /// These categories, split further by a label for each row.
    pub(crate) fn split(&self, labels: &[u32]) -> Self {
        let width = labels.iter().max().map_or(1, |&most| u64::from(most) + 1);
        let pairs = (self.codes.iter().zip(labels))
            .map(|(&code, &label)| u64::from(code) * width + u64::from(label));
        let mut count = 0;
        let mut number = |slot: &mut u32| {
            if *slot == u32::MAX {
                *slot = count;
                count += 1;
            }
            *slot
        };
        let possible = self.count as u64 * width;
        let codes = if possible <= 4 * labels.len() as u64 {
            let mut slots = vec![u32::MAX; possible as usize];
            pairs.map(|pair| number(&mut slots[pair as usize])).collect()
        } else {
            let mut slots = HashMap::new();
            pairs.map(|pair| number(slots.entry(pair).or_insert(u32::MAX))).collect()
        };
        Self { codes, count: count as usize }
    }

    pub(crate) fn sizes(&self) -> Vec<usize> {
        let mut sizes = vec![0; self.count];
        for &code in &self.codes {
            sizes[code as usize] += 1;
        }
        sizes
    }

    /// For each category, the sums of its rows' terms.
    pub(crate) fn sums<const N: usize>(&self, terms: impl Fn(usize) -> [f64; N]) -> Vec<[f64; N]> {
        let mut sums = vec![[0.0; N]; self.count];
        for (row, &code) in self.codes.iter().enumerate() {
            sums[code as usize].iter_mut().zip(terms(row)).for_each(|(sum, term)| *sum += term);
        }
        sums
    }

    /// For each of the `strata`, the sizes of the categories that lie within it.
    pub(crate) fn sizes_within(&self, strata: &Self) -> Vec<Vec<u64>> {
        let mut sizes = vec![Vec::new(); strata.count];
        for (row, size) in self.first_rows().zip(self.sizes()) {
            sizes[strata.codes[row] as usize].push(size as u64);
        }
        sizes
    }

    /// The first row of each category, in order.
    pub(crate) fn first_rows(&self) -> impl Iterator<Item = usize> {
        let mut next = 0;
        (0..self.codes.len()).filter(move |&row| {
            let is_first = self.codes[row] == next;
            next += u32::from(is_first);
            is_first
        })
    }

    /// A hash that no renaming of the categories changes.
    pub(crate) fn fingerprint(&self) -> u64 {
        fingerprint((0..).zip(self.codes.iter().copied()))
    }

    /// The number of rows that have a category to themselves.
    pub(crate) fn lone_rows(&self) -> usize {
        self.sizes().into_iter().filter(|&size| size == 1).count()
    }

    /// Up to `most` of the categories, from the commonest down.
    pub(crate) fn largest(&self, most: usize) -> Vec<u32> {
        let sizes = self.sizes();
        let mut categories: Vec<u32> = (0..self.count as u32).collect();
        categories.sort_by_key(|&category| std::cmp::Reverse(sizes[category as usize]));
        categories.truncate(most);
        categories
    }

    pub(crate) fn indicator(&self, category: u32) -> Vec<f64> {
        self.codes.iter().map(|&code| f64::from(code == category)).collect()
    }

    /// The rows of each category.
    pub(crate) fn cells(&self) -> Vec<Vec<u32>> {
        let mut cells = Vec::from_iter(self.sizes().into_iter().map(Vec::with_capacity));
        self.codes.iter().zip(0..).for_each(|(&code, row)| cells[code as usize].push(row));
        cells
    }
}

/// For each row, its source in a uniform shuffle within each of the cells, which hold all rows.
pub(crate) fn shuffle_within(cells: &[Vec<u32>], rng: &mut impl Rng) -> Vec<u32> {
    let (rows, mut start) = (cells.concat(), 0);
    let mut sources = rows.clone();
    for cell in cells {
        sources[start..][..cell.len()].shuffle(rng);
        start += cell.len();
    }
    scatter(sources, &rows)
}

/// Undoes [`gather`]: puts each value at its row. `rows` hold each row once.
pub(crate) fn scatter<T: Clone + Default>(
    values: impl IntoIterator<Item = T>,
    rows: &[u32],
) -> Vec<T> {
    let mut by_row = vec![T::default(); rows.len()];
    rows.iter().zip(values).for_each(|(&row, value)| by_row[row as usize] = value);
    by_row
}
