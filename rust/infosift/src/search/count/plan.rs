//! Chooses how to count each child. The costs are rough measurements, in cycles a row.

use super::batch::lanes_for;
use super::dense::most_joint_entries;
use super::packed::{Field, Packed};
use crate::search::table::Table;
use crate::simd::lanes::LANES;

const REFINEMENT: f64 = 5.0;
const LANE: f64 = 0.12;
const HISTOGRAM: f64 = 4.0;
const GRID_PASS: f64 = 0.9;
const GRID_DIGIT: f64 = 0.1;
/// These two are in cycles a table, and an entry of it.
const GRID_SETUP: f64 = if cfg!(test) { 0.0 } else { 800.0 };
const GRID_ENTRY: f64 = 0.8;
const MOST_GRID_ENTRIES: f64 = (1 << 22) as f64;
/// A partition visits the rows out of order. Beyond this many they have left the cache.
const CACHED_ROWS: usize = 200_000;
const UNCACHED: f64 = 4.0;
/// Counting this many more lanes takes about as long as refining a partition.
const LANES_PER_REFINEMENT: usize = 40;

/// The candidates of one family, by the way to count them.
#[derive(Default)]
pub(crate) struct Plan {
    pub(crate) by_grid: Vec<u32>,
    pub(crate) by_partition: Vec<u32>,
}

impl Plan {
    pub(super) fn choose(
        &mut self,
        table: &Table<'_>,
        packed: Option<&Packed>,
        parent_cells: f64,
        candidates: &[u32],
    ) {
        self.by_grid.clear();
        self.by_partition.clear();
        let (rows, entries) = (table.rows() as f64, parent_cells * table.target.levels() as f64);
        if entries > rows {
            return self.by_partition.extend(candidates);
        }
        let slowdown = if table.rows() > CACHED_ROWS { UNCACHED } else { 1.0 };
        let joint_room = most_joint_entries(table.rows()) as f64 / entries;
        let mut saved_by_partition = -REFINEMENT * slowdown;
        for &column in candidates {
            let levels = table.levels(column);
            let has_lanes = packed.is_some_and(|packed| packed.fields[column as usize].is_some());
            let sorted = slowdown * if has_lanes { LANE * levels } else { HISTOGRAM };
            let shared_by = if joint_room > levels { joint_room.log(levels).floor() } else { 1.0 };
            let grid = match entries * levels {
                ..=MOST_GRID_ENTRIES => {
                    GRID_PASS / shared_by
                        + GRID_DIGIT
                        + (GRID_SETUP + GRID_ENTRY * entries * levels) / rows
                }
                _ => f64::INFINITY,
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
    }
}

/// Whether counting pairs with `lead` takes so few more vectors that it beats refining by it.
pub(crate) fn can_lead(packed: &Packed, lead: u32, candidates: &[u32]) -> bool {
    let Some(lead) = packed.fields[lead as usize] else { return false };
    let fits = |&field: &Field| lanes_for(field, Some(lead)) <= LANES;
    let lanes = candidates.iter().try_fold(0, |lanes, &column| {
        Some(lanes + lanes_for(packed.fields[column as usize].filter(fits)?, None))
    });
    lanes.is_some_and(|lanes| lanes * (usize::from(lead.levels) - 1) <= LANES_PER_REFINEMENT)
}
