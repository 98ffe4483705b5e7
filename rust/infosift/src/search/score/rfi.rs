//! Reliable mutual information: Î − E₀.
//!
//! Permuting the target keeps each cell's size, so E₀ is a sum over cells. Each cell is charged
//! what its group terms would add up to by chance.

use super::{Line, Objective, plugin::Plugin};
use crate::chance::Chance;

pub(super) struct Rfi {
    plugin: Plugin,
    chance: Chance,
}

impl Rfi {
    pub(super) fn new(class_rows: &[u64], plugin: Plugin) -> Self {
        Self { plugin, chance: Chance::new(class_rows) }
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
        self.chance.expected_xlogx(count)
    }
}
