//! Which columns of a table determine another, and whether a dependence survives conditioning.

mod chance;
#[doc(hidden)]
pub mod coding;
mod control;
mod error;
pub mod mixed;
pub mod profile;
pub mod search;
mod simd;
mod table;

pub use control::Control;
pub use error::Error;
pub use table::Column;
