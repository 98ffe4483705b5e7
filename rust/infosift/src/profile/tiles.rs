//! Sieves the sets of a tall table a tile of rows at a time, so that the rows stay in the cache.
//!
//! The sets share all columns but one, and so share each tile. Most are dismissed before half the
//! rows are read, and their cells are never made in full.

use super::partition::{Counters, StrippedPartition, is_key};
use super::sieve::{Budgets, Sieve};
use crate::base::Run;
use crate::table::{Code, Column, with_codes};

const TILE_ROWS: usize = if cfg!(test) { 128 } else { 4096 };
/// Fewer tiles than this stay in the cache anyway.
const LEAST_TILES: usize = 2;
/// Smaller cells show too little of the loss of a whole one.
const LEAST_MEAN_CELL: usize = 8;

/// A set, by the column that it adds to those that all share.
pub(super) struct Extension<'a> {
    pub(super) column: Column<'a>,
    pub(super) skipped_code: Option<usize>,
    pub(super) budgets: Budgets,
}

pub(super) fn is_worth_tiling(shared: &StrippedPartition, column: &Column<'_>) -> bool {
    let mean_size = shared.rows() / (shared.rows() - shared.repeats()).max(1);
    shared.rows() >= LEAST_TILES * TILE_ROWS
        && mean_size.min(TILE_ROWS) >= LEAST_MEAN_CELL * column.levels()
}

/// The labels of the sets that are proven to be no key and to pass all their budgets.
pub(super) fn dismissed(
    sieve: &Sieve,
    shared: &StrippedPartition,
    sets: Vec<(usize, Extension<'_>)>,
    run: Run<'_>,
) -> Vec<usize> {
    let levels = sets.iter().map(|(_, set)| set.column.levels()).max();
    let mut counters = Counters::new(levels.unwrap_or(0));
    let mut open = Vec::from_iter(sets.into_iter().map(|(label, set)| (label, set, 0)));
    let (mut rows_left, mut dismissed, mut codes) = (shared.rows(), Vec::new(), Vec::new());
    let mut tiles = shared.tiles(TILE_ROWS);
    while !open.is_empty()
        && !run.is_over()
        && let Some((rows, cells)) = tiles.next()
    {
        let (tile, share) = (sieve.take(rows), rows.len() as f64 / rows_left as f64);
        rows_left -= rows.len();
        open.retain_mut(|(label, set, repeats)| {
            codes.clear();
            with_codes!(set.column, |all| {
                codes.extend(rows.iter().map(|&row| all[row as usize].index() as u32));
            });
            let cells = cells.split(&codes, set.skipped_code, &mut counters);
            *repeats += cells.repeats();
            let keeps_pace = tile.spend(&cells, share, &mut set.budgets);
            let is_dismissed = !is_key(*repeats, set.column.rows())
                && !set.budgets.as_flattened().iter().any(|&left| left >= 0.0);
            dismissed.extend(is_dismissed.then_some(*label));
            keeps_pace && !is_dismissed
        });
    }
    dismissed
}
