//! Chooses how to count each child. The costs are rough measurements, in cycles a row.

use super::batch::lanes_for;
use super::bit_planes::{Scan, has_planes, planes_may_pay, planes_pay};
use super::dense::{is_short, most_joint_entries};
use super::keys::Keys;
use crate::simd::lanes::LANES;
use crate::table::{Field, Packed, Table};

const REFINEMENT: f64 = 6.0;
const LANE: f64 = 0.1;
const HISTOGRAM: f64 = 4.0;
const GRID_PASS: f64 = 0.9;
const GRID_DIGIT: f64 = 0.1;
const COMPACTION: f64 = 2.0;
/// In cycles a table.
const GRID_SETUP: f64 = 200.0;
/// In cycles an entry of a table.
const EXACT_ENTRY: f64 = 0.8;
const ROUNDED_ENTRY: f64 = 0.2;
const COMPACTED_ENTRY: f64 = 0.6;

const MOST_GRID_ENTRIES: f64 = (1 << 22) as f64;
/// A partition visits the rows out of order. Beyond this many they have left the cache.
pub(super) const CACHED_ROWS: usize = 200_000;
const UNCACHED: f64 = 4.0;
/// Counting this many more lanes takes about as long as refining a partition.
const LANES_PER_SPLIT: usize = 40;

/// The candidates of one parent, by the way to count them.
#[derive(Default)]
pub(super) struct Plan {
    pub(super) by_grid: Vec<u32>,
    pub(super) by_partition: Vec<u32>,
    pub(super) by_planes: Vec<u32>,
    /// Whether the grids should do without the parent's empty cells.
    pub(super) compact: bool,
}

impl Plan {
    /// `packed` is there if the lanes can be used, and `can_round` says if short grids' terms can be.
    pub(super) fn choose(
        &mut self,
        table: &Table<'_>,
        packed: Option<&Packed>,
        can_round: bool,
        parent: &Keys,
        candidates: &[u32],
    ) {
        self.by_grid.clear();
        self.by_partition.clear();
        self.by_planes.clear();
        self.compact = false;
        let scan = Scan::of_children(parent, candidates);
        let others: Vec<u32>;
        let mut candidates = candidates;
        if planes_may_pay(table, parent, candidates.len()) && planes_pay(table, scan) {
            (self.by_planes, others) = candidates.iter().partition(|&&c| has_planes(table, c));
            candidates = &others;
        }
        let Some(entries) = parent.entries() else { return self.by_partition.extend(candidates) };
        let (rows, entries) = (table.rows() as f64, entries as f64);
        let per_entry = |column: u32| match can_round && is_short(table, column) {
            true => ROUNDED_ENTRY / rows,
            false => EXACT_ENTRY / rows,
        };

        // A guess: some cells are empty, and the others hold a few rows each.
        let compacted = 0.5 * entries.min(0.4 * rows * table.target.levels() as f64);
        let compaction = COMPACTION + COMPACTED_ENTRY * entries / rows;
        let per_parent_entry: f64 =
            candidates.iter().map(|&c| table.levels(c) * per_entry(c)).sum();
        let compact = !parent.is_compact() && (entries - compacted) * per_parent_entry > compaction;
        let (likely_entries, compaction) =
            if compact { (compacted, compaction) } else { (entries, 0.0) };

        let slowdown = if table.rows() > CACHED_ROWS { UNCACHED } else { 1.0 };
        let joint_room = most_joint_entries(table.rows()) as f64 / entries;
        let per_table = GRID_DIGIT + GRID_SETUP / rows;
        let mut saved_by_partition = compaction - REFINEMENT * slowdown;
        for &column in candidates {
            let levels = table.levels(column);
            let has_lanes = packed.is_some_and(|packed| packed.fields[column as usize].is_some());
            let sorted = slowdown * if has_lanes { LANE * levels } else { HISTOGRAM };
            let is_joint = joint_room > levels * levels;
            let limits = if is_joint { GRID_PASS / joint_room.log(levels) } else { GRID_PASS };
            let grid = if entries * levels <= MOST_GRID_ENTRIES {
                limits + per_table + per_entry(column) * likely_entries * levels
            } else {
                f64::INFINITY
            };
            if grid <= sorted {
                self.by_grid.push(column);
            } else {
                self.by_partition.push(column);
                saved_by_partition += grid - sorted;
            }
        }
        if saved_by_partition <= 0.0 {
            self.by_grid.append(&mut self.by_partition);
        }
        self.compact = compact && !self.by_grid.is_empty();
    }
}

/// Whether counting pairs with `partner` takes so few more vectors that it beats splitting by it.
pub(crate) fn can_pair(packed: &Packed, partner: u32, candidates: &[u32]) -> bool {
    let Some(partner) = packed.fields[partner as usize] else { return false };
    let fits = |&field: &Field| lanes_for(field, Some(partner)) <= LANES;
    let lanes = candidates.iter().try_fold(0, |lanes, &column| {
        Some(lanes + lanes_for(packed.fields[column as usize].filter(fits)?, None))
    });
    lanes.is_some_and(|lanes| lanes * (usize::from(partner.levels) - 1) <= LANES_PER_SPLIT)
}
