//! The counts of one set's table against the target, without the labels.

use super::grid::{Count, Grid};
use super::keys::Keys;
use crate::coding::cell_keys;
use crate::table::Table;

/// Takes the rows of each group with its class, and those of each cell with none.
pub(crate) trait Take: FnMut(Option<usize>, &[u64]) {}

impl<F: FnMut(Option<usize>, &[u64])> Take for F {}

pub(crate) struct Contingency {
    classes: Keys,
    plain: Grid<u32>,
    weighted: Grid<u64>,
}

impl Contingency {
    pub(crate) fn new(table: &Table<'_>) -> Self {
        Self {
            classes: Keys::classes(table.target),
            plain: Grid::default(),
            weighted: Grid::default(),
        }
    }

    /// Hands over the counts that are not zero, some at a time and in no particular order.
    pub(crate) fn counts(&mut self, table: &Table<'_>, set: &[u32], take: impl Take) {
        let classes = table.target.levels();
        let entries = table.cells(set) * classes as f64;
        let most = (8 * table.rows()).clamp(1 << 12, 1 << 25) as f64;
        if entries > most || set.is_empty() || self.classes.entries().is_none() {
            return by_sorting(table, set, take);
        }
        let (keys, digits) = (&self.classes, set.iter().map(|&c| table.columns[c as usize]));
        match table.weights {
            None => hand_over(self.plain.count(keys, digits, |_| 1), classes, take),
            Some(weights) => {
                hand_over(self.weighted.count(keys, digits, |row| weights[row]), classes, take)
            }
        }
    }
}

fn hand_over<C: Count>(counts: &mut [C], classes: usize, mut take: impl Take) {
    let mut occupied = [0; 256];
    let mut take_occupied = |class, counts: &[C]| {
        for run in counts.chunks(255) {
            let mut found = 0_u8;
            for &count in run {
                occupied[usize::from(found)] = count.into();
                found += u8::from(count.into() > 0);
            }
            take(class, &occupied[..found.into()]);
        }
    };
    let (in_cell, others) = counts.split_at_mut(counts.len() / classes);
    take_occupied(Some(0), in_cell);
    for (class, in_class) in (1..).zip(others.chunks(in_cell.len())) {
        take_occupied(Some(class), in_class);
        in_cell.iter_mut().zip(in_class).for_each(|(total, &count)| *total += count);
    }
    take_occupied(None, in_cell);
}

fn by_sorting(table: &Table<'_>, set: &[u32], mut take: impl Take) {
    let classes = table.target.levels() as u64;
    let weight = |&(_, row): &(u64, u32)| table.weights.map_or(1, |weights| weights[row as usize]);
    // The class is the last digit.
    let digits = set.iter().map(|&column| table.columns[column as usize]).chain([table.target]);
    let (keys, _) = cell_keys(table.rows(), digits, |_, _| false);
    let mut keyed = Vec::from_iter(keys.into_iter().zip(0..));
    keyed.sort_unstable_by_key(|&(key, _)| key);
    for cell in keyed.chunk_by(|a, b| a.0 / classes == b.0 / classes) {
        for group in cell.chunk_by(|a, b| a.0 == b.0) {
            take(Some((group[0].0 % classes) as usize), &[group.iter().map(weight).sum()]);
        }
        take(None, &[cell.iter().map(weight).sum()]);
    }
}
