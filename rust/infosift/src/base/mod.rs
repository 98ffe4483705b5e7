//! Errors, cancellation and seeds.

mod control;
mod error;
mod random;
#[cfg(test)]
pub(crate) mod seeded;

pub use control::Control;
pub use error::Error;
pub(crate) use error::require;
pub(crate) use random::Stream;
