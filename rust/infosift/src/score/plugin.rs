//! Mutual information of the observed counts, which three other scores correct.

use super::objective::{Line, Objective};
use crate::math::{tally, xlogx};

#[derive(Debug, Clone, Copy)]
pub(super) struct Plugin {
    pub(super) rows: f64,
    classes: f64,
    /// n·H(Y)
    information: f64,
}

impl Plugin {
    pub(super) fn new(class_rows: &[u64]) -> Self {
        let rows = class_rows.iter().sum();
        let within: f64 = tally(class_rows).iter().map(|&(n, times)| times * xlogx(n)).sum();
        Self {
            rows: rows as f64,
            classes: class_rows.len() as f64,
            information: xlogx(rows) - within,
        }
    }

    pub(super) fn degrees_of_freedom(&self, cells: f64) -> f64 {
        (cells - 1.0) * (self.classes - 1.0)
    }

    pub(super) fn penalised(&self, penalty: f64) -> Line {
        Line { offset: penalty, divisor: self.rows }
    }
}

impl Objective for Plugin {
    fn line(&self, _cells: f64) -> Line {
        self.penalised(0.0)
    }

    fn constant(&self) -> f64 {
        self.information
    }

    fn added_rows(&self, _class_rows: u64) -> Option<[f64; 2]> {
        Some([0.0; 2])
    }
}
