//! Depth-first branch and bound on one thread.

mod ceiling;
mod merge;
mod payoff;
mod worker;

pub(crate) use worker::Worker;
