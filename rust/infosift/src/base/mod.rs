//! Errors, cancellation and seeds.

mod control;
mod error;
mod random;
#[cfg(test)]
pub(crate) mod seeded;

pub use control::Control;
pub use error::{Error, Fault};
pub(crate) use error::{listed, require};
pub(crate) use random::Stream;
