//! Beam search: extends the best few sets of each size by every candidate.

use std::collections::HashSet;
use std::time::Instant;

use super::expand::expand;
use super::worker_pool::WorkerPool;
use crate::search::state::{Branch, Listed, Scores, SweepLimits, rank};

pub(crate) struct Beam<'a> {
    pub(crate) candidates: &'a [u32],
    pub(crate) width: usize,
    pub(crate) scores: Scores,
    pub(crate) pause_at: Option<Instant>,
}

impl Beam<'_> {
    /// Starts from the children of `roots`. Sets that are already listed join the beam at their
    /// size, so an interaction found by other means is built on.
    pub(crate) fn run(&self, pool: &WorkerPool<'_>, roots: &[Branch]) {
        let context = pool.context;
        let limits = SweepLimits::up_to(context.max_size);
        let mut expansions: Vec<_> =
            roots.iter().map(|root| (root.parent.to_vec(), root.children.to_vec())).collect();
        // Where the beam is the method, a tighter test would change which sets it extends.
        let levels = self.candidates.iter().map(|&column| context.table.levels(column));
        let fewest_levels = match self.scores {
            Scores::Exact | Scores::Unlisted => 2.0,
            Scores::Bounded => levels.fold(f64::INFINITY, f64::min),
        };
        let mut last_best = f64::NEG_INFINITY;
        let parent_size = roots.first().map_or(context.given, |root| root.parent.len());
        for size in parent_size + 1..context.max_size {
            let mut frontier = Vec::new();
            pool.with_worker(|worker| {
                worker.threshold.refresh();
                for (parent, children) in &mut expansions {
                    let cells = context.table.cells(parent) * fewest_levels;
                    children.retain(|child| {
                        let fewest = cells * context.table.levels(child.column);
                        child.potential >= worker.threshold.demand(size + 1, fewest, f64::INFINITY)
                    });
                    children.sort_unstable_by(|a, b| {
                        rank(b.score).total_cmp(&rank(a.score)).then(a.column.cmp(&b.column))
                    });
                    frontier.extend(children.iter().take(self.width).map(|child| {
                        Listed::new(
                            context.table,
                            [parent, &[child.column][..]].concat(),
                            child.score,
                        )
                    }));
                }
            });
            let mut listed = context.top_k.sets();
            // A search within some of the columns shares its list with other searches.
            listed.retain(|set| {
                set.columns.iter().filter(|c| !self.is_candidate(**c)).count() == context.given
            });
            let best = frontier.iter().map(|set| rank(set.score)).fold(f64::NEG_INFINITY, f64::max);
            let stalled = best <= last_best && listed.iter().all(|set| set.columns.len() < size);
            if stalled || context.is_over() || self.pause_at.is_some_and(|at| Instant::now() >= at)
            {
                return;
            }
            last_best = best;
            frontier.extend(listed.into_iter().filter(|set| set.columns.len() == size));
            frontier.sort();
            let mut seen = HashSet::new();
            frontier.retain(|set| seen.len() < self.width && seen.insert(set.columns.clone()));

            let parents: Vec<_> =
                frontier.into_iter().map(|set| self.given_first(set.columns)).collect();
            let children = expand(pool, &parents, self.candidates, &limits, self.scores);
            expansions = parents.into_iter().zip(children).collect();
        }
    }

    fn is_candidate(&self, column: u32) -> bool {
        self.candidates.binary_search(&column).is_ok()
    }

    /// Prefixes begin with the given columns.
    fn given_first(&self, mut columns: Vec<u32>) -> Vec<u32> {
        columns.sort_by_key(|&column| self.is_candidate(column));
        columns
    }
}
