//! Rows sorted into cells and, within each cell, by class.

#[cfg(test)]
use crate::score::Gain;
use crate::score::{Sums, Terms};
use crate::table::{Code, Table, level_starts, scatter, with_codes};

/// The rows of one cell that have one class. They end at `end` and begin where the last ended.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Group {
    pub(crate) end: u32,
    /// Which of [`Terms::kinds`] applies to its class.
    pub(crate) kind: u32,
    /// The position of its cell.
    pub(crate) cell: u32,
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
    rows: Vec<u32>,
    groups: Vec<Group>,
    cells: Vec<Cell>,
    cell_count: usize,
}

/// Working space for [`Partition::set_to_split`].
#[derive(Default)]
pub(crate) struct Scratch {
    cursors: Vec<u32>,
    marks: Vec<u32>,
}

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
        let mut rows = vec![0; table.rows()];
        with_codes!(table.target, |classes| scatter(
            0..rows.len() as u32,
            classes,
            &mut cursors,
            &mut rows
        ));
        let groups: Vec<_> = (cursors.iter().zip(&terms.kind_of_class))
            .map(|(&end, &kind)| Group { end, kind, cell: 0 })
            .collect();
        let cells = vec![Cell { end: rows.len() as u32, groups_end: groups.len() as u32 }];
        Self { rows, groups, cells, cell_count: 1 }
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

    pub(crate) fn rows(&self) -> &[u32] {
        &self.rows[..self.extent().end as usize]
    }

    /// Each group with its rows.
    fn spans(&self) -> impl Iterator<Item = (&Group, &[u32])> {
        let mut start = 0;
        let span = move |group: &Group| {
            std::mem::replace(&mut start, group.end) as usize..group.end as usize
        };
        self.groups().iter().zip(self.groups().iter().map(span).map(|span| &self.rows[span]))
    }

    /// Becomes `parent` with each cell split by `column`.
    ///
    /// A stable sort by the column leaves the rows of each new cell together and in class order.
    /// The three ways differ in how they learn where the new groups end.
    pub(crate) fn set_to_split(
        &mut self,
        parent: &Self,
        table: &Table<'_>,
        column: u32,
        scratch: &mut Scratch,
    ) {
        let starts = table.level_starts(column);
        let pieces = parent.groups().len().saturating_mul(starts.len());
        let most_groups = pieces.min(parent.rows().len()) + 1;
        let mut child = Builder {
            rows: at_least(&mut self.rows, table.rows()),
            groups: at_least(&mut self.groups, most_groups),
            cells: at_least(&mut self.cells, most_groups),
            row_count: 0,
            group_count: 0,
            cell_count: 0,
        };
        with_codes!(table.columns[column as usize], |codes| match starts.len() {
            2 => child.split_in_two(parent, codes, starts[1], scratch),
            ..=256 if pieces <= 3 * parent.rows().len() =>
                child.split_by_group(parent, codes, starts, scratch),
            _ => child.split_by_row(parent, codes, starts, scratch),
        });
        self.cell_count = child.cell_count;
    }

    #[cfg(test)]
    pub(crate) fn split_by(mut self, table: &Table<'_>, columns: &[u32]) -> Self {
        let (mut next, mut scratch) = (Self::default(), Scratch::default());
        for &column in columns {
            next.set_to_split(&self, table, column, &mut scratch);
            std::mem::swap(&mut self, &mut next);
        }
        self
    }

    /// The rows that each span stands for, given where each ends.
    fn sizes(
        &self,
        table: &Table<'_>,
        ends: impl Iterator<Item = u32>,
    ) -> impl Iterator<Item = u64> {
        let mut start = 0;
        ends.map(move |end| {
            let rows = std::mem::replace(&mut start, end as usize)..end as usize;
            match table.weights {
                None => rows.len() as u64,
                Some(weights) => self.rows[rows].iter().map(|&row| weights[row as usize]).sum(),
            }
        })
    }

    pub(crate) fn group_sizes(&self, table: &Table<'_>) -> impl Iterator<Item = u64> {
        self.sizes(table, self.groups().iter().map(|group| group.end))
    }

    pub(crate) fn cell_sizes(&self, table: &Table<'_>) -> impl Iterator<Item = u64> {
        self.sizes(table, self.cells().iter().map(|cell| cell.end))
    }

    pub(crate) fn sums(&self, table: &Table<'_>, terms: &Terms<'_>) -> Sums {
        let groups = self.groups().iter().zip(self.group_sizes(table));
        groups.map(|(group, rows)| terms.pair(group.kind as usize, rows)).sum::<Sums>()
            + self.cell_sizes(table).map(|rows| terms.pair(terms.cell_kind(), rows)).sum()
    }

    /// n·H(Y | cells)
    #[cfg(test)]
    pub(crate) fn conditional_entropy(&self, table: &Table<'_>, terms: &Terms<'_>) -> Gain {
        self.cell_sizes(table).map(|rows| terms.xlogx.at(rows)).sum::<Gain>()
            - self.group_sizes(table).map(|rows| terms.xlogx.at(rows)).sum::<Gain>()
    }
}

/// A split partition in the making. Its loops avoid branching on the data, which with cells of
/// a few rows would cost most of the time.
struct Builder<'a> {
    rows: &'a mut [u32],
    groups: &'a mut [Group],
    cells: &'a mut [Cell],
    row_count: u32,
    group_count: usize,
    cell_count: usize,
}

impl Builder<'_> {
    /// Notes for every row how many zeros precede it.
    fn split_in_two<C: Code>(
        &mut self,
        parent: &Partition,
        codes: &[C],
        first_one: u32,
        scratch: &mut Scratch,
    ) {
        let zeros_up_to = at_least(&mut scratch.marks, parent.rows().len());
        // Two cursors fit in registers, where an increment need not wait for the last store.
        let (mut zero, mut one) = (0, first_one as usize);
        for (&row, zeros) in parent.rows().iter().zip(&mut *zeros_up_to) {
            let code = codes[row as usize].index();
            self.rows[std::hint::select_unpredictable(code == 0, zero, one)] = row;
            (zero, one) = (zero + 1 - code, one + code);
            *zeros = zero as u32;
        }
        let zeros = |group: &Group| zeros_up_to[group.end as usize - 1];
        self.add_level(0, parent.groups().iter().map(|group| (group, zeros(group))));
        self.add_level(
            first_one,
            parent.groups().iter().map(|group| (group, group.end - zeros(group))),
        );
    }

    /// Notes after every group where each level's cursor stands.
    fn split_by_group<C: Code>(
        &mut self,
        parent: &Partition,
        codes: &[C],
        starts: &[u32],
        scratch: &mut Scratch,
    ) {
        let (mut cursors, levels) = ([0; 256], starts.len());
        cursors[..levels].copy_from_slice(starts);
        let marks = at_least(&mut scratch.marks, parent.groups().len() * levels + 8);
        for (at, (_, rows)) in (0..).step_by(levels).zip(parent.spans()) {
            scatter(rows.iter().copied(), codes, &mut cursors, self.rows);
            // Copies of a fixed length need no call; what runs over is overwritten next.
            for eight in (0..levels).step_by(8) {
                marks[at + eight..][..8].copy_from_slice(&cursors[eight..][..8]);
            }
        }
        for (level, &start) in starts.iter().enumerate() {
            let ends = marks.chunks_exact(levels).map(|marks| marks[level] - start);
            self.add_level(start, parent.groups().iter().zip(ends));
        }
    }

    /// Notes for every row the group that it came from. This takes no time for empty pieces.
    fn split_by_row<C: Code>(
        &mut self,
        parent: &Partition,
        codes: &[C],
        starts: &[u32],
        scratch: &mut Scratch,
    ) {
        starts.clone_into(&mut scratch.cursors);
        let origins = at_least(&mut scratch.marks, self.rows.len());
        let (groups, mut origin) = (parent.groups(), 0);
        for (passed, &row) in (1..).zip(parent.rows()) {
            let cursor = &mut scratch.cursors[codes[row as usize].index()];
            (self.rows[*cursor as usize], origins[*cursor as usize]) = (row, origin as u32);
            *cursor += 1;
            origin += usize::from(groups[origin].end == passed);
        }
        for (&start, &end) in starts.iter().zip(&scratch.cursors) {
            let origins = &origins[start as usize..end as usize];
            let mut last_end = 0;
            let pieces = origins.iter().enumerate().map(|(at, origin)| {
                let is_last = origins.get(at + 1) != Some(origin);
                last_end = std::hint::select_unpredictable(is_last, at as u32 + 1, last_end);
                (&groups[*origin as usize], last_end)
            });
            self.add_level(start, pieces);
        }
    }

    /// Appends the rows of one level, which lie from `start` on. Each piece is an old group and
    /// the number of the level's rows up to its end; empty pieces leave no trace.
    #[inline]
    fn add_level<'g>(&mut self, start: u32, pieces: impl Iterator<Item = (&'g Group, u32)>) {
        let (first_group, mut rows) = (self.group_count, 0);
        let mut group_count = first_group;
        for (old, end) in pieces {
            self.groups[group_count] = Group { end: self.row_count + end, ..*old };
            group_count += usize::from(std::mem::replace(&mut rows, end) != end);
        }
        if rows == 0 {
            return;
        }
        if start != self.row_count {
            self.rows.copy_within(start as usize..(start + rows) as usize, self.row_count as usize);
        }
        let (mut cell, mut old_cell) = (self.cell_count, self.groups[first_group].cell);
        for (groups_end, group) in
            (first_group as u32 + 1..).zip(&mut self.groups[first_group..group_count])
        {
            cell += usize::from(std::mem::replace(&mut old_cell, group.cell) != group.cell);
            group.cell = cell as u32;
            self.cells[cell] = Cell { end: group.end, groups_end };
        }
        (self.row_count, self.group_count, self.cell_count) =
            (self.row_count + rows, group_count, cell + 1);
    }
}
