//! Beam search: extends the best few sets of each size by every candidate.

use std::collections::HashSet;
use std::time::Instant;

use super::expand::expand;
use super::sweeps::Schedule;
use crate::search::state::{Branch, Listed, Scores, SweepLimits, rank};

impl Schedule<'_> {
    /// Starts from the children of `roots`. Sets that are already listed join the beam at their
    /// size, so an interaction found by other means is built on.
    pub(super) fn beam(
        &self,
        roots: &[Branch],
        candidates: &[u32],
        width: usize,
        scores: Scores,
        pause_at: Option<Instant>,
    ) {
        let Self { context, pool, .. } = self;
        let is_candidate = |column: &u32| candidates.binary_search(column).is_ok();
        let limits = SweepLimits::up_to(context.max_size);
        let mut expansions: Vec<_> =
            roots.iter().map(|root| (root.parent.to_vec(), root.children.to_vec())).collect();
        // Where the beam is the method, a tighter test would change which sets it extends.
        let levels = candidates.iter().map(|&column| context.table.levels(column));
        let fewest_levels = match scores {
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
                    frontier.extend(children.iter().take(width).map(|child| {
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
                set.columns.iter().filter(|c| !is_candidate(c)).count() == context.given
            });
            let best = frontier.iter().map(|set| rank(set.score)).fold(f64::NEG_INFINITY, f64::max);
            let stalled = best <= last_best && listed.iter().all(|set| set.columns.len() < size);
            if stalled || context.is_over() || pause_at.is_some_and(|at| Instant::now() >= at) {
                return;
            }
            last_best = best;
            frontier.extend(listed.into_iter().filter(|set| set.columns.len() == size));
            frontier.sort();
            let mut seen = HashSet::new();
            frontier.retain(|set| seen.len() < width && seen.insert(set.columns.clone()));

            let mut parents: Vec<_> = frontier.into_iter().map(|set| set.columns).collect();
            // Prefixes begin with the given columns.
            parents.iter_mut().for_each(|columns| columns.sort_by_key(is_candidate));
            let children = expand(pool, &parents, candidates, &limits, scores);
            expansions = parents.into_iter().zip(children).collect();
        }
    }
}
