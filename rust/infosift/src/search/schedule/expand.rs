//! Scores the children of a few sets on all threads, where there are no subtrees to share yet.

use rayon::prelude::*;

use super::worker_pool::WorkerPool;
use crate::search::dfs::Worker;
use crate::search::state::{Child, Scores, SweepLimits};

/// Rows × sets that are worth a second thread and a second copy of the parent's partition.
const WORK_PER_SHARE: usize = if cfg!(test) { 100 } else { 500_000 };

/// The children of each parent by the candidates that code none of its variables. Some are
/// missing if the search is over. Beyond single columns, so are those whose cells are too many for
/// any gain to bring them or a superset into the list.
pub(crate) fn expand(
    pool: &WorkerPool<'_>,
    parents: &[Vec<u32>],
    candidates: &[u32],
    limits: &SweepLimits<'_>,
    scores: Scores,
) -> Vec<Vec<Child>> {
    let (table, limits) = (pool.context.table, &SweepLimits { may_recur: true, ..*limits });
    let threads_each = rayon::current_num_threads().div_ceil(parents.len().max(1));
    let shares = threads_each.min(table.rows() * candidates.len() / WORK_PER_SHARE + 1);
    let expand_one = |(position, parent): (usize, &Vec<u32>)| {
        // The first parent is always begun, so that even the shortest time limit gives a result.
        if position > 0 && pool.context.is_over() {
            return Vec::new();
        }
        let is_new =
            |column: &u32| parent.iter().all(|&c| table.variable(c) != table.variable(*column));
        let mut candidates: Vec<_> = candidates.iter().copied().filter(is_new).collect();
        if parent.len() > pool.context.given {
            let (cells, most) = (table.cells(parent), pool.context.highest_potential());
            pool.with_worker(|Worker { threshold, .. }| {
                threshold.refresh();
                candidates.retain(|&column| {
                    let fewest = cells * table.levels(column);
                    most >= threshold.demand(parent.len() + 1, fewest, f64::INFINITY)
                });
            });
        }
        let share = |candidates: &[u32]| {
            let mut children = Vec::with_capacity(candidates.len());
            pool.with_worker(|worker| {
                worker.prefixes.seek(parent);
                let _ = worker.score_children(candidates, limits, scores, &mut children);
            });
            children
        };
        candidates
            .par_chunks(candidates.len().div_ceil(shares).max(1))
            .flat_map_iter(share)
            .collect()
    };
    parents.par_iter().enumerate().map(expand_one).collect()
}
