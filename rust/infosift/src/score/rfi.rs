//! Reliable mutual information: Î − E₀.
//!
//! Permuting the target keeps each cell's size, so E₀ is a sum over cells. Each cell is charged
//! what its group terms would add up to by chance.

use super::objective::{Line, Objective};
use super::plugin::Plugin;
use crate::math::Hypergeometric;

pub(super) struct Rfi {
    plugin: Plugin,
    hypergeometric: Hypergeometric,
}

impl Rfi {
    pub(super) fn new(class_rows: &[u64], plugin: Plugin) -> Self {
        Self { plugin, hypergeometric: Hypergeometric::new(class_rows) }
    }
}

impl Objective for Rfi {
    fn line(&self, cells: f64) -> Line {
        self.plugin.line(cells)
    }

    fn constant(&self) -> f64 {
        0.0
    }

    fn cell_term(&self, count: u64) -> f64 {
        self.hypergeometric.expected_xlogx(count)
    }
}
