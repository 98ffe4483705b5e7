//! What a search knows: its list, its threshold and the work that is left.

mod branch;
mod clock;
mod context;
mod limits;
mod threshold;
mod top_k;

pub(crate) use branch::{Branch, Child, SweepTally};
pub(crate) use clock::Clock;
#[cfg(test)]
pub(crate) use context::best_score;
pub(crate) use context::{SearchContext, order_weight};
pub(crate) use limits::{Scores, SweepLimits};
pub(crate) use threshold::{MinScore, Threshold};
pub(crate) use top_k::{KthBest, Listed, TopK, rank};
