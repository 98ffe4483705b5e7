//! One look at a table for all jobs: which rows count, which columns are of no use, and how the
//! rows hang together.

mod constants;
mod copies;
mod dummies;
mod judgements;
mod screened;
mod serial;
mod sort_keys;
#[cfg(test)]
mod tests;

pub(crate) use constants::NOTABLE_INFLATION;
pub use screened::Unusable;
pub(crate) use screened::{OnCopies, Screen};
