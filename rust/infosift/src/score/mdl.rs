//! Suzuki's score: Î − df·ln(n)/2n.

use super::objective::{Line, Objective};
use super::plugin::Plugin;

pub(super) struct Mdl(pub(super) Plugin);

impl Objective for Mdl {
    fn line(&self, cells: f64) -> Line {
        self.0.penalised(self.0.degrees_of_freedom(cells) * self.0.rows.ln() / 2.0)
    }

    fn constant(&self) -> f64 {
        self.0.constant()
    }

    fn added_rows(&self, _class_rows: u64) -> Option<[f64; 2]> {
        Some([0.0; 2])
    }
}
