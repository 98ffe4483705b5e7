//! Says where bit planes are the cheapest way to count. The costs are rough measurements, in cycles.

use super::row_lists::CHUNK_ROWS;
use super::scan::Scan;
use crate::count::keys::Keys;
use crate::simd::WIDTH;
use crate::simd::bit_matrix::SLOTS;
use crate::table::{MOST_PLANE_LEVELS, Table};

/// For each row: listing it for the parent or for a lead, and packing or adding it in one block.
const SORT: f64 = 6.0;
const SPLIT: f64 = 4.0;
const PACK: f64 = 12.0;
const ADD: f64 = 2.5;
/// Reading off the counts of one group, in one chunk and block.
const READ_OFF: f64 = 200.0;
/// Looking up one term for a strip.
const LOOK_UP: f64 = 14.0;

/// The other ways: for a row and a value, for a row at most, for an entry of a table, for a set.
const OTHER_VALUE: f64 = 0.1;
const OTHER_ROW: f64 = 1.0;
const OTHER_ENTRY: f64 = 0.3;
const OTHER_SET: f64 = 100.0;

/// With fewer columns, or fewer rows in a group, the costs are not worth working out.
const FEWEST_COLUMNS: usize = 12;
const FEWEST_ROWS_PER_GROUP: usize = 8;

/// The most leads that share one packing of the blocks.
pub(crate) const MOST_LEADS: usize = if cfg!(test) { 5 } else { 64 };
/// What the leads of one scan may hold: up to four bytes for a row, and up to 2 kB for a group.
const MOST_LISTED_ROWS: usize = 1 << 23;
const MOST_GROUPS: usize = 4096;

pub(crate) fn has_planes(table: &Table<'_>, column: u32) -> bool {
    (2..=MOST_PLANE_LEVELS).contains(&table.columns[column as usize].levels())
}

/// Tests have tables too small for planes to pay, so one in three takes them wherever it can.
fn is_forced(table: &Table<'_>) -> bool {
    cfg!(test) && table.rows().is_multiple_of(3)
}

/// A quick check that must come before any other use of planes.
pub(crate) fn planes_may_pay(table: &Table<'_>, parent: &Keys, columns: usize) -> bool {
    let is_large =
        |groups| columns >= FEWEST_COLUMNS && table.rows() >= groups * FEWEST_ROWS_PER_GROUP;
    let suits = |groups| groups <= MOST_GROUPS && (is_large(groups) || is_forced(table));
    table.weights.is_none() && parent.entries().is_some_and(suits)
}

/// How many of these leads fit in one scan.
pub(crate) fn leads_at_once(
    table: &Table<'_>,
    parent: &Keys,
    leads: impl Iterator<Item = u32>,
) -> usize {
    let (most, mut groups) = ((MOST_LISTED_ROWS / table.rows()).clamp(4, MOST_LEADS), 0);
    let fits = |&lead: &u32| {
        groups += parent.entries().unwrap_or(0) * table.columns[lead as usize].levels();
        groups <= MOST_GROUPS
    };
    leads.take(most).take_while(fits).count()
}

/// Whether the scan beats the other ways. Here, columns without planes are passed over.
pub(crate) fn planes_pay(table: &Table<'_>, scan: Scan<'_>) -> bool {
    let mut by_levels = [0_usize; MOST_PLANE_LEVELS + 1];
    for &column in scan.columns.iter().filter(|&&column| has_planes(table, column)) {
        by_levels[table.columns[column as usize].levels()] += 1;
    }
    let (rows, groups) = (table.rows() as f64, scan.parent.entries().unwrap_or(0) as f64);
    let (mut slots, mut strip_values, mut values, mut other_counting) = (0, 0.0, 0.0, 0.0);
    for (levels, &columns) in by_levels.iter().enumerate().skip(2) {
        slots += columns.div_ceil(WIDTH) * (levels - 1);
        strip_values += (columns.div_ceil(WIDTH) * levels) as f64;
        values += (columns * levels) as f64;
        let per_row = OTHER_ROW.min(OTHER_VALUE * levels as f64);
        other_counting += columns as f64 * (rows * per_row + OTHER_SET);
    }
    let (blocks, chunks) = (slots.div_ceil(SLOTS) as f64, table.rows().div_ceil(CHUNK_ROWS) as f64);
    let terms = 1.0 + f64::from(scan.with_potentials) + 1.0 / table.target.levels() as f64;
    let adding = |rows: f64, groups: f64| blocks * (rows * ADD + groups * chunks * READ_OFF);
    let saving = |groups: f64| {
        other_counting + groups * (values * OTHER_ENTRY - strip_values * terms * LOOK_UP)
    };
    let saving_on_lead = |&lead: &usize| {
        let levels = table.levels(scan.columns[lead]);
        let later = 1.0 - (lead + 1) as f64 / scan.columns.len() as f64;
        // A guess at the rows that do not have the commonest value.
        let listed = rows * 0.75 * (1.0 - 1.0 / levels);
        later * saving(groups * levels) + rows * OTHER_ROW
            - listed * SPLIT
            - adding(listed, groups * (levels - 1.0))
    };
    let saved = match scan.leads {
        [] => saving(groups),
        leads => leads.iter().map(saving_on_lead).sum(),
    };
    saved > rows * (SORT + blocks * PACK) + adding(rows, groups) || is_forced(table)
}
