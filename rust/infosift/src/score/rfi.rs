//! Reliable mutual information: Î − E₀.
//!
//! Permuting the target keeps each cell's size, so E₀ is a sum over cells. Each cell is charged
//! what its group terms would add up to by chance.

use super::objective::{Line, Objective};
use crate::math::Hypergeometric;

impl Objective for Hypergeometric {
    fn line(&self, _cells: f64) -> Line {
        Line { offset: 0.0, divisor: self.rows as f64 }
    }

    fn cell_term(&self, count: u64) -> f64 {
        self.expected_xlogx(count)
    }
}
