//! Keeps the counts of a tall table's sets, so that another α or another parent reads no rows.
//!
//! Every score depends on a set only through how often each count occurs, which is far less to keep
//! than its table. And nested bins are counted together: the table of the coarse ones is a margin
//! of that of the fine ones.

use std::collections::HashMap;
use std::sync::{OnceLock, PoisonError, RwLock, RwLockReadGuard};

use super::grid::Grid;
use super::keys::Keys;
use super::plan::CACHED_ROWS;
use crate::score::{Gain, Sums, Terms};
use crate::table::{Code, MOST_PLANE_LEVELS, Table, with_codes};

/// A shorter table is counted about as fast as its counts are stored.
const FEWEST_ROWS: usize = if cfg!(test) { 150 } else { 30_000 };
const ROWS_PER_ENTRY: usize = if cfg!(test) { 1 } else { 4 };
/// Columns of more values take a pass each anyway. Of those with fewer, a pass counts many at once.
const MOST_SHARING_LEVELS: usize = if cfg!(test) { 4 } else { MOST_PLANE_LEVELS };
const MOST_SHARING_COLUMNS: usize = 32;
/// A table of this many entries is counted as fast as a smaller one.
const MOST_FREE_ENTRIES: usize = 1 << 15;
const MOST_BYTES: usize = if cfg!(test) { 1 << 15 } else { 1 << 26 };
const BYTES_PER_SET: usize = 100;
/// Larger counts seldom repeat.
const COMMON_COUNTS: usize = if cfg!(test) { 20 } else { 4096 };

/// For one table, and any score.
#[derive(Default)]
pub(crate) struct CountCache {
    classes: OnceLock<Keys>,
    nestings: OnceLock<Vec<OnceLock<Option<Nesting>>>>,
    known: RwLock<Known>,
}

#[derive(Default)]
struct Known {
    by_set: HashMap<Vec<u32>, Frequencies>,
    bytes: usize,
}

/// A column's code for each code of its variable's last coding.
type Nesting = Vec<u32>;

/// For each class and then for the cells: the counts that occur, each with how often.
struct Frequencies(Vec<Vec<(u32, u32)>>);

/// One worker's working space.
#[derive(Default)]
pub(crate) struct CacheBuffers {
    grid: Grid<u32>,
    times: Vec<u32>,
}

impl CountCache {
    /// The candidates whose children are best taken from here, and the others. None if there are
    /// no such candidates.
    pub(crate) fn divide(
        &self,
        table: &Table<'_>,
        parent: &[u32],
        candidates: &[u32],
    ) -> Option<(Vec<u32>, Vec<u32>)> {
        let most_entries = most_entries(table) as f64;
        let is_tall = table.rows() >= FEWEST_ROWS && table.weights.is_none();
        if !is_tall || self.classes(table).entries().is_none() {
            return None;
        }
        let is_alone = |&column: &u32| levels(table, finest(table, column)) > MOST_SHARING_LEVELS;
        let sharing = candidates.iter().filter(|column| !is_alone(column)).count();
        let takes_all = sharing <= MOST_SHARING_COLUMNS && parent.iter().any(is_alone);
        let (known, entries) = (self.known(), table.cells(parent) * table.target.levels() as f64);
        let suits = |&column: &u32| {
            (takes_all || is_alone(&column))
                && entries * table.levels(column) <= most_entries
                && (known.bytes < MOST_BYTES || known.by_set.contains_key(&sorted(parent, column)))
        };
        Some(candidates.iter().copied().partition(suits))
            .filter(|(own, _): &(Vec<_>, _)| !own.is_empty())
    }

    /// The exact sums of a child that [`Self::divide`] chose.
    pub(crate) fn sums(
        &self,
        (table, terms): (&Table<'_>, &Terms<'_>),
        parent: &[u32],
        column: u32,
        buffers: &mut CacheBuffers,
    ) -> Sums {
        let set = sorted(parent, column);
        if !self.known().by_set.contains_key(&set) {
            let mut counted = self.refined(table, &set, column);
            let digits = counted.iter().map(|&column| table.columns[column as usize]);
            let counts = buffers.grid.count(self.classes(table), digits, |_| 1);
            self.store(table, counts, &mut counted, 0, &mut buffers.times);
        }
        self.known().by_set[&set].sums(terms)
    }

    fn known(&self) -> RwLockReadGuard<'_, Known> {
        self.known.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn classes(&self, table: &Table<'_>) -> &Keys {
        self.classes.get_or_init(|| Keys::classes(table.target))
    }

    /// None if the variable's last coding does not determine this column.
    fn nesting(&self, table: &Table<'_>, column: u32) -> Option<&Nesting> {
        let nestings = self.nestings.get_or_init(|| vec![OnceLock::new(); table.columns.len()]);
        let find = || {
            let [coarse, fine] = [column, finest(table, column)].map(|c| table.columns[c as usize]);
            let mut nesting = vec![u32::MAX; fine.levels()];
            let mut agrees = |fine: usize, coarse: u32| {
                if nesting[fine] == u32::MAX {
                    nesting[fine] = coarse;
                }
                nesting[fine] == coarse
            };
            let is_nested = with_codes!(coarse, |coarse| with_codes!(fine, |fine| {
                fine.iter().zip(coarse).all(|(f, c)| agrees(f.index(), c.index() as u32))
            }));
            is_nested.then_some(nesting)
        };
        nestings[column as usize].get_or_init(find).as_ref()
    }

    /// The set in finer codings: of the `added` column wherever they fit, since its siblings
    /// include them, and of the others where they cost nothing.
    fn refined(&self, table: &Table<'_>, set: &[u32], added: u32) -> Vec<u32> {
        let (mut set, most) = (set.to_vec(), most_entries(table));
        let mut places = Vec::from_iter(0..set.len());
        places.sort_by_key(|&at| set[at] != added);
        for at in places {
            let (column, fine) = (set[at], finest(table, set[at]));
            let entries = table.cells(&set) * table.target.levels() as f64;
            let most = if column == added { most } else { most.min(MOST_FREE_ENTRIES) };
            let fits = entries / table.levels(column) * table.levels(fine) <= most as f64;
            if fine != column && fits && self.nesting(table, column).is_some() {
                set[at] = fine;
            }
        }
        set
    }

    /// Stores a set, and those that have coarser codings from the place `first` on.
    fn store(
        &self,
        table: &Table<'_>,
        counts: &[u32],
        set: &mut [u32],
        first: usize,
        times: &mut Vec<u32>,
    ) {
        if !self.known().by_set.contains_key(set) {
            let frequencies = Frequencies::new(counts, table.target.levels(), times);
            let mut known = self.known.write().unwrap_or_else(PoisonError::into_inner);
            known.bytes += BYTES_PER_SET + frequencies.bytes();
            known.by_set.insert(set.to_vec(), frequencies);
        }
        for at in first..set.len() {
            let fine = set[at];
            let run = set[at + 1..].iter().map(|&column| levels(table, column)).product();
            for coarse in (0..fine).rev().take_while(|&column| finest(table, column) == fine) {
                if let Some(nesting) = self.nesting(table, coarse) {
                    set[at] = coarse;
                    let margin = coarsened(counts, nesting, levels(table, coarse), run);
                    self.store(table, &margin, set, at + 1, times);
                }
            }
            set[at] = fine;
        }
    }
}

impl Frequencies {
    /// Of a table whose first digit is the class. `times` is all zero between uses.
    fn new(counts: &[u32], classes: usize, times: &mut Vec<u32>) -> Self {
        times.resize(COMMON_COUNTS, 0);
        let mut in_cell = vec![0; counts.len() / classes];
        let mut tally = |counts: &[u32]| {
            let mut seen = Vec::new();
            for &count in counts {
                match times.get_mut(count as usize) {
                    Some(times @ 1..) => *times += 1,
                    Some(times) => seen.push((count, std::mem::replace(times, 1))),
                    None => seen.push((count, 1)),
                }
            }
            for (count, own) in &mut seen {
                *own = times.get_mut(*count as usize).map_or(1, std::mem::take);
            }
            seen.shrink_to_fit();
            seen
        };
        let mut parts = Vec::with_capacity(classes + 1);
        for in_class in counts.chunks_exact(in_cell.len()) {
            in_cell.iter_mut().zip(in_class).for_each(|(total, count)| *total += count);
            parts.push(tally(in_class));
        }
        parts.push(tally(&in_cell));
        Self(parts)
    }

    fn bytes(&self) -> usize {
        self.0.iter().map(|part| size_of_val(part) + size_of_val(&part[..])).sum()
    }

    fn sums(&self, terms: &Terms<'_>) -> Sums {
        let kinds = terms.kind_of_class.iter().map(|&kind| kind as usize);
        let sum = |(part, kind): (&Vec<(u32, u32)>, usize)| -> Sums {
            let term = |&(count, times): &(u32, u32)| {
                let (one, times) = (terms.pair(kind, count.into()), Gain::from(times));
                Sums { gain: one.gain * times, potential: one.potential * times }
            };
            part.iter().map(term).sum()
        };
        self.0.iter().zip(kinds.chain([terms.cell_kind()])).map(sum).sum()
    }
}

/// Merges the values of one digit, each of which spans `run` entries, into `levels` values.
fn coarsened(counts: &[u32], nesting: &Nesting, levels: usize, run: usize) -> Vec<u32> {
    let mut margin = vec![0; counts.len() / nesting.len() * levels];
    let blocks = counts.chunks_exact(nesting.len() * run);
    for (fine, coarse) in blocks.zip(margin.chunks_exact_mut(levels * run)) {
        for (counts, &code) in fine.chunks_exact(run).zip(nesting) {
            let sums = &mut coarse[code as usize * run..];
            sums.iter_mut().zip(counts).for_each(|(sum, count)| *sum += count);
        }
    }
    margin
}

/// Where sorted rows would leave the processor's cache, even a table as long as they are is quicker.
fn most_entries(table: &Table<'_>) -> usize {
    table.rows() / if table.rows() > CACHED_ROWS { 1 } else { ROWS_PER_ENTRY }
}

fn levels(table: &Table<'_>, column: u32) -> usize {
    table.columns[column as usize].levels()
}

/// The last coding of the column's variable.
fn finest(table: &Table<'_>, column: u32) -> u32 {
    let later = table.variables[column as usize + 1..].iter();
    column + later.take_while(|&&variable| variable == table.variable(column)).count() as u32
}

fn sorted(parent: &[u32], column: u32) -> Vec<u32> {
    let mut set = [parent, &[column]].concat();
    set.sort_unstable();
    set
}
