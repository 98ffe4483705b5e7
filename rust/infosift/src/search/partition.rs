//! Rows sorted into cells and, within each cell, by class.

use super::score::{Gain, Terms};
use super::table::{Table, level_starts};
use crate::table::{Code, with_codes};

/// A row of the table, and the position of its group.
#[derive(Debug, Clone, Copy, Default)]
#[repr(C, align(8))]
pub(crate) struct Entry {
    pub(crate) row: u32,
    group: u32,
}

/// The rows of one cell that have one class. They end at `end` and begin where the last ended.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Group {
    pub(crate) end: u32,
    /// Which of [`Terms::kinds`] applies to its class.
    pub(crate) kind: u32,
    cell: u32,
}

/// Where a cell's rows and groups end.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Cell {
    pub(crate) end: u32,
    pub(crate) groups_end: u32,
}

/// The buffers only ever grow, so refining into a used partition allocates nothing.
#[derive(Debug, Clone, Default)]
pub(crate) struct Partition {
    entries: Vec<Entry>,
    groups: Vec<Group>,
    cells: Vec<Cell>,
    cell_count: usize,
}

/// Working space for [`Partition::refine`].
#[derive(Default)]
pub(crate) struct Cursors(Vec<u32>);

fn at_least<T: Clone + Default>(buffer: &mut Vec<T>, length: usize) -> &mut [T] {
    if buffer.len() < length {
        buffer.resize(length, T::default());
    }
    &mut buffer[..length]
}

impl Partition {
    /// The partition by no column: one cell.
    pub(crate) fn whole(table: &Table<'_>, terms: &Terms<'_>) -> Self {
        let mut cursors = level_starts(table.target);
        let mut entries = vec![Entry::default(); table.rows()];
        with_codes!(table.target, |classes| for (row, class) in classes.iter().enumerate() {
            let cursor = &mut cursors[class.index()];
            entries[*cursor as usize] = Entry { row: row as u32, group: class.index() as u32 };
            *cursor += 1;
        });
        let groups: Vec<_> = (cursors.iter().zip(&terms.kind_of_class))
            .map(|(&end, &kind)| Group { end, kind, cell: 0 })
            .collect();
        let cells = vec![Cell { end: entries.len() as u32, groups_end: groups.len() as u32 }];
        Self { entries, groups, cells, cell_count: 1 }
    }

    pub(crate) fn cells(&self) -> &[Cell] {
        &self.cells[..self.cell_count]
    }

    fn extent(&self) -> Cell {
        self.cells().last().copied().unwrap_or_default()
    }

    pub(crate) fn groups(&self) -> &[Group] {
        &self.groups[..self.extent().groups_end as usize]
    }

    pub(crate) fn entries(&self) -> &[Entry] {
        &self.entries[..self.extent().end as usize]
    }

    /// Becomes `parent` with each cell split by `column`.
    ///
    /// A stable sort by the column leaves the rows of each new cell together and in class order.
    /// No step branches on the data, which with cells of a few rows would cost most of the time.
    pub(crate) fn refine(
        &mut self,
        parent: &Self,
        table: &Table<'_>,
        column: u32,
        cursors: &mut Cursors,
    ) {
        let starts = table.level_starts(column);
        let ends = &mut cursors.0;
        starts.clone_into(ends);
        let entries = at_least(&mut self.entries, table.rows());
        with_codes!(table.columns[column as usize], |codes| {
            sort_by_code(parent.entries(), codes, ends, entries);
        });

        let most = (parent.groups().len().saturating_mul(starts.len())).min(parent.entries().len());
        let groups = at_least(&mut self.groups, most + 1);
        let cells = at_least(&mut self.cells, most + 1);
        let (mut rows, mut group_count, mut cell_count) = (0, 0, 0);
        for (&start, &end) in starts.iter().zip(ends.iter()).filter(|(start, end)| start < end) {
            let (start, end, first_row) = (start as usize, end as usize, rows);
            if start != rows {
                entries.copy_within(start..end, rows);
            }
            rows += end - start;
            let first_group = group_count;
            group_count =
                find_groups(&mut entries[first_row..rows], first_row, groups, group_count);

            let mut last_cell = parent.groups[groups[first_group].cell as usize].cell;
            for (position, group) in (first_group..).zip(&mut groups[first_group..group_count]) {
                let old = parent.groups[group.cell as usize];
                cell_count += usize::from(old.cell != last_cell);
                last_cell = old.cell;
                *group = Group { end: group.end, kind: old.kind, cell: cell_count as u32 };
                cells[cell_count] = Cell { end: group.end, groups_end: position as u32 + 1 };
            }
            cell_count += 1;
        }
        self.cell_count = cell_count;
    }

    /// Forgets the cells that hold one class only: no refinement adds to their impurity.
    pub(crate) fn drop_pure_cells(&mut self) {
        let (mut from, mut to, mut kept) = (Cell::default(), Cell::default(), 0);
        for position in 0..self.cell_count {
            let cell = self.cells[position];
            if cell.groups_end - from.groups_end > 1 {
                let (rows_gone, groups_gone) = (from.end - to.end, from.groups_end - to.groups_end);
                for at in from.end..cell.end {
                    let Entry { row, group } = self.entries[at as usize];
                    self.entries[(at - rows_gone) as usize] =
                        Entry { row, group: group - groups_gone };
                }
                for at in from.groups_end..cell.groups_end {
                    let Group { end, kind, .. } = self.groups[at as usize];
                    self.groups[(at - groups_gone) as usize] =
                        Group { end: end - rows_gone, kind, cell: kept as u32 };
                }
                to = Cell { end: cell.end - rows_gone, groups_end: cell.groups_end - groups_gone };
                self.cells[kept] = to;
                kept += 1;
            }
            from = cell;
        }
        self.cell_count = kept;
    }

    /// Σ_groups `group_term`(kind, rows) − Σ_cells `cell_term`(rows)
    fn sum(
        &self,
        table: &Table<'_>,
        group_term: impl Fn(u32, u64) -> Gain,
        cell_term: impl Fn(u64) -> Gain,
    ) -> Gain {
        let rows_to = |end: u32, start: &mut u32| {
            let span = std::mem::replace(start, end) as usize..end as usize;
            match table.weights {
                None => span.len() as u64,
                Some(weights) => self.entries[span].iter().map(|e| weights[e.row as usize]).sum(),
            }
        };
        let (mut group_start, mut cell_start) = (0, 0);
        let groups =
            self.groups().iter().map(|g| group_term(g.kind, rows_to(g.end, &mut group_start)));
        let cells = self.cells().iter().map(|cell| cell_term(rows_to(cell.end, &mut cell_start)));
        groups.sum::<Gain>() - cells.sum::<Gain>()
    }

    pub(crate) fn gain(&self, table: &Table<'_>, terms: &Terms<'_>) -> Gain {
        let group_term = |kind, rows| terms.kinds[kind as usize].gain.at(rows);
        self.sum(table, group_term, |rows| terms.cell.at(rows))
    }

    pub(crate) fn potential(&self, table: &Table<'_>, terms: &Terms<'_>) -> Gain {
        self.sum(table, |kind, rows| terms.kinds[kind as usize].potential.at(rows), |_| 0)
    }

    /// n·H(Y | cells)
    pub(crate) fn impurity(&self, table: &Table<'_>, terms: &Terms<'_>) -> Gain {
        -self.sum(table, |_, rows| terms.xlogx.at(rows), |rows| terms.xlogx.at(rows))
    }
}

/// Copies each entry to the cursor of its code, and moves that cursor on.
fn sort_by_code<C: Code>(from: &[Entry], codes: &[C], cursors: &mut [u32], to: &mut [Entry]) {
    if let [zeros, ones] = cursors {
        // Two cursors fit in registers, where an increment need not wait for the last store.
        let (mut zero, mut one) = (*zeros as usize, *ones as usize);
        for &entry in from {
            let code = codes[entry.row as usize].index();
            to[std::hint::select_unpredictable(code == 0, zero, one)] = entry;
            (zero, one) = (zero + 1 - code, one + code);
        }
        (*zeros, *ones) = (zero as u32, one as u32);
        return;
    }
    for &entry in from {
        let cursor = &mut cursors[codes[entry.row as usize].index()];
        to[*cursor as usize] = entry;
        *cursor += 1;
    }
}

/// Starts a group, from position `count` on, wherever the old group changes; returns the new
/// count. Each new group's `cell` is left holding the position of its old group.
fn find_groups(
    entries: &mut [Entry],
    first_row: usize,
    groups: &mut [Group],
    mut count: usize,
) -> usize {
    let mut last = entries[0].group;
    for (end, entry) in (first_row as u32 + 1..).zip(entries) {
        count += usize::from(entry.group != last);
        last = std::mem::replace(&mut entry.group, count as u32);
        let group = &mut groups[count];
        (group.end, group.cell) = (end, last);
    }
    count + 1
}
