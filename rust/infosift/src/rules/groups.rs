//! Groups of rows that share a key, and the values that a target takes in each.

use super::table::MISSING;
use crate::table::scatter;

/// Each row's group, and a number above all groups.
type Grouping = (Vec<u32>, usize);

/// Numbers the distinct keys of several columns. A row that lacks any of them is [`MISSING`].
pub(super) fn group_rows(columns: impl Iterator<Item = Grouping>) -> Grouping {
    columns.reduce(refine).expect("a key has a column")
}

/// Sorts the rows by group, so that one small table serves to number the codes within each.
fn refine((groups, count): Grouping, (codes, levels): Grouping) -> Grouping {
    let complete = || (0..groups.len()).filter(|&row| groups[row].max(codes[row]) != MISSING);
    let mut next = vec![0_u32; count + 1];
    complete().for_each(|row| next[groups[row] as usize + 1] += 1);
    (0..count).for_each(|group| next[group + 1] += next[group]);
    let mut sorted = vec![0_u32; next[count] as usize];
    scatter(complete().map(|row| row as u32), &groups, &mut next, &mut sorted);
    let (mut refined, mut total) = (vec![MISSING; groups.len()], 0);
    let mut latest = vec![(MISSING, 0); levels];
    for row in sorted.into_iter().map(|row| row as usize) {
        let (group, number) = &mut latest[codes[row] as usize];
        if *group != groups[row] {
            (*group, *number) = (groups[row], total);
            total += 1;
        }
        refined[row] = *number;
    }
    (refined, total as usize)
}

/// The rows of one key that have a target.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Stratum {
    pub(super) rows: u32,
    /// The commonest target, or [`MISSING`] if there is no row.
    pub(super) mode: u32,
    /// The rows that hold it.
    pub(super) agreeing: u32,
}

impl Stratum {
    pub(super) const EMPTY: Self = Self { rows: 0, mode: MISSING, agreeing: 0 };
}

/// The rows of a group that share a value other than its mode.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Exception {
    pub(super) group: u32,
    pub(super) value: u32,
    pub(super) rows: u32,
}

/// Every group, and the exceptions in order of group and value. `cells` yields each row's group
/// and target. A tie goes to the value with the greater `counts`, then to the lower code.
pub(super) fn tabulate(
    cells: impl Iterator<Item = (u32, u32)> + Clone,
    group_count: usize,
    counts: &[u32],
) -> (Vec<Stratum>, Vec<Exception>) {
    // Boyer and Moore's vote finds each majority, so only the rows that differ need sorting.
    let mut groups = vec![Stratum::EMPTY; group_count];
    for (group, value) in cells.clone() {
        let group = &mut groups[group as usize];
        if group.agreeing == 0 {
            group.mode = value;
        }
        group.agreeing = if group.mode == value { group.agreeing + 1 } else { group.agreeing - 1 };
        group.rows += 1;
    }
    groups.iter_mut().for_each(|group| group.agreeing = group.rows);
    let mut others = Vec::new();
    for (group, value) in cells.filter(|&(group, value)| groups[group as usize].mode != value) {
        others.push(u64::from(group) << 32 | u64::from(value));
    }
    others.sort_unstable();
    others.iter().for_each(|&key| groups[(key >> 32) as usize].agreeing -= 1);

    let rank = |rows: u32, value: u32| (rows, counts[value as usize], std::cmp::Reverse(value));
    let mut exceptions = Vec::from_iter(others.chunk_by(|a, b| a == b).map(|run| {
        let (position, mut value, mut rows) = (run[0] >> 32, run[0] as u32, run.len() as u32);
        let group = &mut groups[position as usize];
        if rank(rows, value) > rank(group.agreeing, group.mode) {
            std::mem::swap(&mut value, &mut group.mode);
            std::mem::swap(&mut rows, &mut group.agreeing);
        }
        Exception { group: position as u32, value, rows }
    }));
    exceptions.sort_by_key(|exception| (exception.group, exception.value));
    (groups, exceptions)
}
