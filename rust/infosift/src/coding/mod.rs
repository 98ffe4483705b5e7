//! From named raw columns to dense codes: kinds, categories and bins.
//!
//! What the crate's root does not export is there for the Python package alone.

mod bins;
mod categories;
mod cells;
mod codes;
mod distinct;
mod feature;
mod floats;
mod named;
mod quantiles;
mod screen;
mod values;

pub use bins::Bins;
pub(crate) use cells::{cell_keys, cells, exact_coding};
pub use codes::{CodeVec, Coding, Edge};
pub(crate) use distinct::distinct_rows;
pub use feature::Feature;
pub use named::{Kind, NamedColumn, NamedTable};
pub use screen::Unusable;
pub(crate) use screen::{NOTABLE_INFLATION, OnCopies, Screen};
pub use values::Number;
pub(crate) use values::{gather, rows_present};
