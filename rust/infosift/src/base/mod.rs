//! Errors, doubts, seeds, and the running of a long call.

mod doubt;
mod error;
mod random;
mod run;
#[cfg(test)]
pub(crate) mod seeded;

pub use doubt::Doubt;
pub use error::{Error, Fault};
pub(crate) use error::{listed, require};
pub(crate) use random::Stream;
pub use run::{Control, Progress};
pub(crate) use run::{Run, TIME_LIMIT, seconds};
