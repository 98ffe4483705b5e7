//! Which columns of a table determine another, and whether a dependence survives conditioning.

mod chance;
mod control;
mod error;
pub mod profile;
mod table;

pub use control::Control;
pub use error::Error;
pub use table::Column;
