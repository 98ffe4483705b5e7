//! Which columns of a table determine another, and whether a dependence survives conditioning.

mod control;
mod error;

pub use control::Control;
pub use error::Error;
