//! Beam search: extends the best few sets of each size by every candidate.

use std::collections::HashSet;
use std::time::Instant;

use super::branch::Branch;
use super::crew::Crew;
use super::family::score_families;
use super::pass::{Pass, Scores};
use super::top::{Listed, rank};

pub(crate) struct Beam<'a> {
    pub(crate) candidates: &'a [u32],
    pub(crate) width: usize,
    pub(crate) scores: Scores,
    pub(crate) pause_at: Option<Instant>,
}

impl Beam<'_> {
    /// Starts from the children of `roots`. Sets that are already listed join the beam at their
    /// size, so an interaction found by other means is built on.
    pub(crate) fn run(&self, crew: &Crew<'_>, roots: &[Branch]) {
        let engine = crew.engine;
        let pass = Pass::up_to(engine.max_size);
        let mut families: Vec<_> =
            roots.iter().map(|root| (root.parent.to_vec(), root.children.to_vec())).collect();
        let mut last_best = f64::NEG_INFINITY;
        for size in engine.given + 1..engine.max_size {
            let mut level = Vec::new();
            crew.with_worker(|worker| {
                worker.bar.refresh();
                for (parent, children) in &mut families {
                    let cells = engine.table.cells(parent) * 2.0;
                    children.retain(|child| {
                        let fewest = cells * engine.table.levels(child.column);
                        child.potential >= worker.bar.demand(size + 1, fewest, f64::INFINITY)
                    });
                    children.sort_unstable_by(|a, b| {
                        rank(b.score).total_cmp(&rank(a.score)).then(a.column.cmp(&b.column))
                    });
                    level.extend(children.iter().take(self.width).map(|child| {
                        Listed::new(
                            engine.table,
                            [parent, &[child.column][..]].concat(),
                            child.score,
                        )
                    }));
                }
            });
            let mut listed = engine.top.sets();
            // A search within some of the columns shares its list with other searches.
            listed.retain(|set| {
                set.columns.iter().filter(|c| !self.is_candidate(**c)).count() == engine.given
            });
            let best = level.iter().map(|set| rank(set.score)).fold(f64::NEG_INFINITY, f64::max);
            let stalled = best <= last_best && listed.iter().all(|set| set.columns.len() < size);
            if stalled || engine.is_over() || self.pause_at.is_some_and(|at| Instant::now() >= at) {
                return;
            }
            last_best = best;
            level.extend(listed.into_iter().filter(|set| set.columns.len() == size));
            level.sort();
            let mut seen = HashSet::new();
            level.retain(|set| seen.len() < self.width && seen.insert(set.columns.clone()));

            let parents: Vec<_> =
                level.into_iter().map(|set| self.given_first(set.columns)).collect();
            let children = score_families(crew, &parents, self.candidates, &pass, self.scores);
            families = parents.into_iter().zip(children).collect();
        }
    }

    fn is_candidate(&self, column: u32) -> bool {
        self.candidates.binary_search(&column).is_ok()
    }

    /// Paths begin with the given columns.
    fn given_first(&self, mut columns: Vec<u32>) -> Vec<u32> {
        columns.sort_by_key(|&column| self.is_candidate(column));
        columns
    }
}
