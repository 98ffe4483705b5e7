//! Local search: improves the list by adding or swapping one column at a time.

use std::collections::BTreeSet;

use super::expand::expand;
use super::sweeps::Schedule;
use crate::search::constants::MOST_CENTRES;
use crate::search::state::{Scores, SweepLimits};

impl Schedule<'_> {
    /// Scores the neighbours of the best listed sets until those sets stay the same. What it lists
    /// does not depend on the threads.
    pub(super) fn improve(&self) {
        let Self { context, pool, candidates, .. } = self;
        let is_candidate = |column: &u32| candidates.binary_search(column).is_ok();
        let mut expanded = BTreeSet::new();
        while !context.is_over() {
            let mut parents = BTreeSet::new();
            for set in context.top_k.sets().into_iter().take(MOST_CENTRES) {
                let mut columns = set.columns;
                // Prefixes begin with the given columns.
                columns.sort_by_key(is_candidate);
                let without = |set: &[u32], at: usize| [&set[..at], &set[at + 1..]].concat();
                parents.extend((context.given..columns.len()).map(|at| without(&columns, at)));
                parents.extend((columns.len() < context.max_size).then_some(columns));
            }
            let parents: Vec<_> =
                parents.into_iter().filter(|p| expanded.insert(p.clone())).collect();
            if parents.is_empty() {
                return;
            }
            expand(
                pool,
                &parents,
                candidates,
                &SweepLimits::up_to(context.max_size),
                Scores::Bounded,
            );
        }
    }
}
