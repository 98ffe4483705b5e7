//! Says where bit planes are the cheapest way to count.
//!
//! The costs are rough measurements in nanoseconds, with AVX-512 on a slow processor.

use super::intersections::CHUNKS_PER_SPAN;
use super::row_lists::CHUNK_ROWS;
use super::sets::Scan;
use crate::count::keys::Keys;
use crate::simd::WIDTH;
use crate::simd::bit_matrix::SLOTS;
use crate::table::{MOST_PLANE_LEVELS, PairCounts, Table};

/// For each row: packing, adding or unpacking it in one block.
const PACK: f64 = 11.0;
const ADD: f64 = 3.0;
const UNPACK: f64 = 7.0;
/// For each row: flagging it for a lead, filtering it by one flag, and sorting it by its key.
const FLAG: f64 = 0.6;
const FILTER: f64 = 0.35;
const SORT: f64 = 12.0;
/// Reading off the counts of one group, in one chunk and block.
const READ_OFF: f64 = 150.0;
/// Intersecting two planes: for each 32 rows, and for each group.
const WORD: f64 = 2.0;
const INTERSECTION: f64 = 45.0;
/// One term for a strip.
const TERM: f64 = 8.0;
/// Fetching the counts of pairs: for a slot, and for a plane and class of a lead. Most miss the cache.
const FETCH: f64 = 80.0;
/// Making those counts: for each 64 rows of two planes in one class.
const PAIR_WORD: f64 = 0.5;

/// The other ways: for a row and a value, for a row at most, for an entry of a table, for a set.
const OTHER_VALUE: f64 = 0.18;
const OTHER_ROW: f64 = 1.2;
const OTHER_ENTRY: f64 = 0.4;
const OTHER_SET: f64 = 100.0;

/// With fewer columns, or fewer rows in a group, the costs are not worth working out.
const FEWEST_COLUMNS: usize = 12;
const FEWEST_ROWS_PER_GROUP: usize = 8;

/// The most leads that share one packing of the blocks.
pub(crate) const MOST_LEADS: usize = if cfg!(test) { 5 } else { 256 };
/// Beyond this many, a scan ends where the columns that are left need one block less.
const ENOUGH_LEADS: usize = if cfg!(test) { 3 } else { 64 };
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

/// How many of the first of these columns should be the leads of one scan.
pub(crate) fn leads_at_once(
    table: &Table<'_>,
    parent: &Keys,
    columns: impl Iterator<Item = u32> + Clone,
) -> usize {
    let levels = columns.map(|column| table.columns[column as usize].levels());
    let all_planes: usize = levels.clone().map(|levels| levels - 1).sum();
    let odd_planes = all_planes.saturating_sub(1) % (WIDTH * SLOTS) + 1;
    let most = (MOST_LISTED_ROWS / table.rows()).clamp(4, MOST_LEADS);
    let (mut groups, mut planes) = (0, 0);
    let fits = |&(lead, levels): &(usize, usize)| {
        groups += parent.entries().unwrap_or(0) * levels;
        planes += levels - 1;
        groups <= MOST_GROUPS && (lead < ENOUGH_LEADS || planes < odd_planes + levels - 1)
    };
    levels.take(most).enumerate().take_while(fits).count()
}

/// Whether the scan beats the other ways. Here, columns without planes are passed over.
pub(crate) fn planes_pay(table: &Table<'_>, scan: Scan<'_>) -> bool {
    let costs = Costs::of(table, scan);
    costs.shared + costs.adding.min(costs.intersecting) < costs.other_ways || is_forced(table)
}

/// Whether the leads are better counted by intersecting planes than by adding rows.
pub(super) fn intersections_pay(table: &Table<'_>, scan: Scan<'_>) -> bool {
    if cfg!(test) {
        return scan.columns.len().is_multiple_of(2);
    }
    let costs = Costs::of(table, scan);
    costs.intersecting < costs.adding
}

/// What it saves to leave this share of the parent's rows uncounted, and take their counts from
/// those of the pairs.
pub(super) fn saving_by_pairs(table: &Table<'_>, scan: Scan<'_>, share: f64) -> f64 {
    if cfg!(test) {
        return if scan.leads.len().is_multiple_of(3) { 0.0 } else { f64::INFINITY };
    }
    let costs = Costs::of(table, scan);
    share * costs.adding.min(costs.intersecting) - costs.fetching
}

pub(super) fn cost_of_pairs(table: &Table<'_>, pairs: &PairCounts) -> f64 {
    let counts = pairs.planes().pow(2) / 2 * table.target.levels();
    counts as f64 * (table.rows() as f64 / 64.0 * PAIR_WORD + 1.0)
}

struct Costs {
    /// Counting the parent, and summing all terms.
    shared: f64,
    /// The two ways to count the leads.
    adding: f64,
    intersecting: f64,
    fetching: f64,
    other_ways: f64,
}

impl Costs {
    fn of(table: &Table<'_>, scan: Scan<'_>) -> Self {
        let mut by_levels = [0_usize; MOST_PLANE_LEVELS + 1];
        for &column in scan.columns.iter().filter(|&&column| has_planes(table, column)) {
            by_levels[table.columns[column as usize].levels()] += 1;
        }
        let (rows, groups) = (table.rows() as f64, scan.parent.entries().unwrap_or(0) as f64);
        let (mut slots, mut strip_values, mut values, mut other_counting) = (0.0, 0.0, 0.0, 0.0);
        for (levels, &columns) in by_levels.iter().enumerate().skip(2) {
            let (levels, strips) = (levels as f64, columns.div_ceil(WIDTH) as f64);
            slots += strips * (levels - 1.0);
            strip_values += strips * levels;
            values += columns as f64 * levels;
            other_counting +=
                columns as f64 * (rows * OTHER_ROW.min(OTHER_VALUE * levels) + OTHER_SET);
        }
        let (blocks, chunks) = ((slots / SLOTS as f64).ceil(), (rows / CHUNK_ROWS as f64).ceil());
        let spans = (chunks / CHUNKS_PER_SPAN as f64).ceil();
        let terms = 1.0 + f64::from(scan.with_potentials) + 1.0 / table.target.levels() as f64;
        let adding = |rows: f64, groups: f64| blocks * (rows * ADD + groups * chunks * READ_OFF);
        let summing = |groups: f64| groups * strip_values * terms * TERM;
        let other_ways = |groups: f64| other_counting + groups * values * OTHER_ENTRY;

        let mut costs = Self {
            shared: rows * (SORT.min(groups * FILTER) + blocks * PACK) + adding(rows, groups),
            adding: 0.0,
            intersecting: if blocks > 1.0 { f64::INFINITY } else { rows * UNPACK },
            fetching: 0.0,
            other_ways: 0.0,
        };
        if scan.leads.is_empty() {
            costs.shared += summing(groups);
            costs.other_ways = other_ways(groups);
        }
        for &lead in scan.leads {
            let levels = table.levels(scan.columns[lead]);
            let (planes, later) =
                (levels - 1.0, 1.0 - (lead + 1) as f64 / scan.columns.len() as f64);
            // A guess at the rows that do not have the commonest value.
            let listed = 0.75 * rows * planes / levels;
            // On average half a strip holds earlier columns.
            let wanted = later + 0.5 * (WIDTH as f64 / scan.columns.len() as f64).min(1.0);
            costs.shared += wanted * summing(groups * levels);
            costs.adding += rows * (FLAG + planes * FILTER) + adding(listed, groups * planes);
            costs.intersecting += (planes * (wanted * slots + 1.0))
                * (rows / SLOTS as f64 * WORD + groups * spans * INTERSECTION);
            costs.fetching +=
                planes * wanted * slots * (table.target.levels() as f64 * FETCH + groups);
            costs.other_ways += later * other_ways(groups * levels) + rows * OTHER_ROW;
        }
        costs
    }
}
