//! Mutual information Î of the observed counts, less a penalty on the degrees of freedom df.

use super::chi2;
use super::objective::{Line, Objective};
use crate::math::{tally, xlogx};

pub(super) enum Penalty {
    None,
    /// Suzuki's score: Î − df·ln(n)/2n.
    Mdl,
    /// The score of Vinh, Chan and Bailey: Î − q/2n, with q the quantile of χ²(df) at this level.
    Chi2(f64),
}

pub(super) struct Plugin {
    penalty: Penalty,
    rows: f64,
    classes: f64,
    /// n·H(Y)
    information: f64,
}

impl Plugin {
    pub(super) fn new(class_rows: &[u64], penalty: Penalty) -> Self {
        let (rows, classes) = (class_rows.iter().sum(), class_rows.len() as f64);
        let within: f64 = tally(class_rows).iter().map(|&(n, times)| times * xlogx(n)).sum();
        Self { penalty, rows: rows as f64, classes, information: xlogx(rows) - within }
    }
}

impl Objective for Plugin {
    fn line(&self, cells: f64) -> Line {
        let freedom = (cells - 1.0) * (self.classes - 1.0);
        let offset = match self.penalty {
            Penalty::None => 0.0,
            Penalty::Mdl => freedom * self.rows.ln() / 2.0,
            Penalty::Chi2(level) => chi2::quantile(freedom, level) / 2.0,
        };
        Line { offset, divisor: self.rows }
    }

    fn constant(&self) -> f64 {
        self.information
    }

    fn added_rows(&self, _class_rows: u64) -> Option<[f64; 2]> {
        Some([0.0; 2])
    }
}
