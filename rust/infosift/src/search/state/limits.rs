//! What a worker is told to do with its branches.

use std::time::Instant;

use super::top_k::{Listed, rank};

/// The rules of one pass over some branches.
#[derive(Debug, Clone, Copy)]
pub(crate) struct SweepLimits<'a> {
    /// Larger sets are only tallied.
    pub(crate) size_limit: usize,
    /// When to hand back what is left.
    pub(crate) pause_at: Option<Instant>,
    /// For minimal sets only: the list of all sizes below the limit, best first. Smaller sets are
    /// not offered again, and one at the limit must outrank its listed subsets.
    pub(crate) smaller: Option<&'a [Listed]>,
    /// Later passes are likely to score the same sets again.
    pub(crate) may_recur: bool,
}

impl SweepLimits<'_> {
    pub(crate) fn up_to(size_limit: usize) -> Self {
        Self { size_limit, pause_at: None, smaller: None, may_recur: false }
    }

    /// The rank of the best listed subset of these sorted variables, if only minimal sets count.
    pub(crate) fn best_subset(&self, variables: &[u32]) -> Option<f64> {
        let is_within =
            |set: &&Listed| set.variables.iter().all(|v| variables.binary_search(v).is_ok());
        self.smaller?.iter().find(is_within).map(|set| rank(set.score))
    }
}

/// Whether children that cannot enter the list get their exact sums all the same. Bounds vary with
/// the way of counting, so with the threads and the processor.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scores {
    Exact,
    Bounded,
    /// Exact, and not offered to the list.
    Unlisted,
}
