//! Depth-first branch and bound on one thread.

mod by_atoms;
mod ceiling;
mod last_level;
mod merge;
mod payoff;
mod worker;

pub(crate) use worker::Worker;
