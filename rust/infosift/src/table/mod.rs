//! Coded columns, and the layouts in which they are counted.

mod bit_planes;
mod by_value;
mod column;
mod packed;
mod pair_counts;
mod target;

pub(crate) use bit_planes::MOST_PLANE_LEVELS;
pub(crate) use by_value::{Minority, level_rows, level_starts, level_totals, scatter};
pub use column::Column;
pub(crate) use column::{Code, Codes, MAX_ROWS, every_code_occurs, require_rows, with_codes};
pub(crate) use packed::{Field, Packed};
pub(crate) use pair_counts::PairCounts;
pub use target::Table;
pub(crate) use target::{MAX_CELLS, MAX_WEIGHT};
