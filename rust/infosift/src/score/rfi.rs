//! Reliable mutual information: Î − E₀.
//!
//! Permuting the target keeps each cell's size, so E₀ is a sum over cells. Each cell is charged
//! what its group terms would add up to by chance.

use super::objective::{Line, Objective};
use crate::math::Hypergeometric;

pub(super) struct Rfi(pub(super) Hypergeometric);

impl Objective for Rfi {
    fn line(&self, _cells: f64) -> Line {
        Line { offset: 0.0, divisor: self.0.rows as f64 }
    }

    fn constant(&self) -> f64 {
        0.0
    }

    fn cell_term(&self, count: u64) -> f64 {
        self.0.expected_xlogx(count)
    }
}
