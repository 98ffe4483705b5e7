//! The joint categories of several columns.

use std::collections::HashMap;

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

    pub(crate) fn cells(&self) -> Lists {
        let mut starts = vec![0];
        for size in self.sizes() {
            starts.push(starts[starts.len() - 1] + size);
        }
        let (mut next, mut rows) = (starts.clone(), vec![0; self.codes.len()]);
        for (row, &code) in self.codes.iter().enumerate() {
            rows[next[code as usize]] = row as u32;
            next[code as usize] += 1;
        }
        Lists { rows, starts }
    }
}

/// Lists of row numbers, end to end.
#[derive(Debug, Clone)]
pub(crate) struct Lists {
    pub(crate) rows: Vec<u32>,
    /// Where each list starts, and then where the last ends.
    pub(crate) starts: Vec<usize>,
}

impl Lists {
    pub(crate) fn new() -> Self {
        Self { rows: Vec::new(), starts: vec![0] }
    }

    pub(crate) fn push(&mut self, rows: &[u32]) {
        self.rows.extend_from_slice(rows);
        self.starts.push(self.rows.len());
    }

    pub(crate) fn get(&self, list: usize) -> &[u32] {
        &self.rows[self.starts[list]..self.starts[list + 1]]
    }

    pub(crate) fn get_mut(&mut self, list: usize) -> &mut [u32] {
        &mut self.rows[self.starts[list]..self.starts[list + 1]]
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &[u32]> {
        self.starts.windows(2).map(|ends| &self.rows[ends[0]..ends[1]])
    }
}
