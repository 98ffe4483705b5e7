//! Follows n·H(Y | cells) while columns split the cells further.
//!
//! A column's commonest value stays where it is, and only the other rows move. The weak columns
//! that ceilings add are often those with few other rows.

use super::partition::Partition;
use crate::score::{Gain, TermTable, Terms};
use crate::table::{Minority, Table};

/// Numbered parts of the rows, with the sum of n·ln n over their sizes.
#[derive(Default)]
struct Parts {
    sizes: Vec<u64>,
    sum: Gain,
    /// What is leaving each part. All zero between splits.
    leaving: Vec<u64>,
    /// The parts that something is leaving, and the part that it went to from each.
    touched: Vec<u32>,
    successors: Vec<u32>,
    count: usize,
}

impl Parts {
    fn reset(&mut self, count: usize) {
        (self.count, self.sum) = (count, 0);
        self.make_room();
        self.sizes[..count].fill(0);
    }

    /// For each part to split in two, and for a write beyond that is undone.
    fn make_room(&mut self) {
        if self.sizes.len() <= 2 * self.count {
            self.sizes.resize(2 * self.count + 1, 0);
            self.leaving.resize(self.count + 1, 0);
            self.touched.resize(self.count + 1, 0);
            self.successors.resize(self.count + 1, 0);
        }
    }

    /// Notes amounts that leave their parts together, and returns how many parts they are from.
    #[inline]
    fn gather(&mut self, amounts: impl Iterator<Item = (u32, u64)>) -> usize {
        let (leaving, touched, mut found) = (&mut self.leaving[..], &mut self.touched[..], 0);
        for (part, amount) in amounts {
            let left = &mut leaving[part as usize];
            touched[found] = part;
            found += usize::from(*left == 0);
            *left += amount;
        }
        found
    }

    /// Gives what leaves each part a part of its own, unless that is all of it.
    #[inline]
    fn split(&mut self, found: usize, xlogx: &TermTable<'_>) {
        let (sizes, leaving) = (&mut self.sizes[..], &mut self.leaving[..]);
        let (successors, mut count, mut sum) = (&mut self.successors[..], self.count, self.sum);
        for &part in &self.touched[..found] {
            let (size, gone) = (sizes[part as usize], std::mem::take(&mut leaving[part as usize]));
            sum += xlogx.at(gone) + xlogx.at(size - gone) - xlogx.at(size);
            let successor = std::hint::select_unpredictable(gone == size, part, count as u32);
            sizes[part as usize] = size - gone;
            sizes[successor as usize] = gone;
            successors[part as usize] = successor;
            count += usize::from(gone != size);
        }
        (self.count, self.sum) = (count, sum);
    }
}

#[derive(Default)]
pub(crate) struct ConditionalEntropy {
    groups: Parts,
    cells: Parts,
    group_of_row: Vec<u32>,
    cell_of_group: Vec<u32>,
    /// By position in a partition. All false between uses.
    ends_group: Vec<bool>,
}

impl ConditionalEntropy {
    pub(crate) fn value(&self) -> Gain {
        self.cells.sum - self.groups.sum
    }

    pub(crate) fn group_sizes(&self) -> &[u64] {
        &self.groups.sizes[..self.groups.count]
    }

    pub(crate) fn a_row_of_each_group(&self) -> Vec<u32> {
        let mut rows = vec![0; self.groups.count];
        (0..).zip(&self.group_of_row).for_each(|(row, &group)| rows[group as usize] = row);
        rows
    }

    /// Returns the partition's gain, as the sizes are at hand.
    pub(crate) fn start(&mut self, from: &Partition, table: &Table<'_>, terms: &Terms<'_>) -> Gain {
        let Self { groups, cells, group_of_row, cell_of_group, ends_group } = self;
        groups.reset(from.groups().len());
        cells.reset(from.cells().len());
        group_of_row.resize(table.rows(), 0);
        cell_of_group.resize(groups.sizes.len(), 0);
        // Counting the ends of groups takes no branch, where a loop for each would.
        ends_group.resize(table.rows(), false);
        from.groups().iter().for_each(|group| ends_group[group.end as usize - 1] = true);
        let sizes = &mut groups.sizes[..];
        let (mut group, mut total) = (0, 0);
        for (&row, is_end) in from.rows().iter().zip(ends_group) {
            total += table.weights.map_or(1, |weights| weights[row as usize]);
            (group_of_row[row as usize], sizes[group]) = (group as u32, total);
            group += usize::from(std::mem::take(is_end));
        }
        let (mut gain, mut before) = (0, 0);
        for ((group, size), cell) in from.groups().iter().zip(sizes).zip(cell_of_group) {
            *size -= std::mem::replace(&mut before, *size);
            *cell = group.cell;
            cells.sizes[group.cell as usize] += *size;
            groups.sum += terms.xlogx.at(*size);
            gain += terms.kinds[group.kind as usize].gain.at(*size);
        }
        for &size in &cells.sizes[..cells.count] {
            cells.sum += terms.xlogx.at(size);
            gain -= terms.cell.at(size);
        }
        gain
    }

    pub(crate) fn split(&mut self, by: &Minority, table: &Table<'_>, xlogx: &TermTable<'_>) {
        let Self { groups, cells, group_of_row, cell_of_group, .. } = self;
        for rows in by.levels() {
            groups.make_room();
            cells.make_room();
            cell_of_group.resize(groups.sizes.len(), 0);
            let moving = rows.iter().map(|&row| (group_of_row[row as usize], row as usize));
            let found = match table.weights {
                None => groups.gather(moving.map(|(group, _)| (group, 1))),
                Some(weights) => groups.gather(moving.map(|(group, row)| (group, weights[row]))),
            };
            let touched = groups.touched[..found].iter().map(|&group| group as usize);
            let cells_found = cells.gather(touched.map(|g| (cell_of_group[g], groups.leaving[g])));
            cells.split(cells_found, xlogx);
            groups.split(found, xlogx);
            for &group in &groups.touched[..found] {
                cell_of_group[groups.successors[group as usize] as usize] =
                    cells.successors[cell_of_group[group as usize] as usize];
            }
            for &row in rows {
                let group = &mut group_of_row[row as usize];
                *group = groups.successors[*group as usize];
            }
        }
    }
}
