//! From named raw columns to dense codes: kinds, categories and bins.
//!
//! What the crate's root does not export is there for the Python package alone.

mod bins;
mod categories;
mod codes;
mod distinct;
mod feature;
mod named;
mod quantiles;
mod values;

pub use bins::{Bins, bin_codes};
pub(crate) use categories::joint;
pub use categories::small_integer_codes;
pub use codes::{CodeVec, Coding, Edge};
pub use distinct::distinct_rows;
pub use feature::Feature;
pub use named::{Kind, NamedColumn, NamedTable};
pub use quantiles::{Quantiles, Value};
pub use values::Number;
