//! Smoothed mutual information.
//!
//! With h(a, c) = (c + a)·ln(1 + c/a), m added rows a cell and class shares q:
//!
//! ```text
//! G = Σ_groups h(m·q_y, n_xy) − Σ_cells h(m, n_x)
//! Φ = Σ_classes h(N·m·q_y, n_y) − h(N·m, n)          SMI = (G − Φ) / (n + N·m)
//! ```
//!
//! The paper's bound keeps only the first sum of each line.

use super::objective::{Bound, Line, Objective, Prior};
use crate::math::{rising_root, tally};

/// With this many added rows for each real one, Φ's slope is lost in rounding and Φ/T < 1e-13.
const MOST_DILUTION: f64 = 1e7;

pub(super) struct Smi {
    rows: f64,
    added_per_cell: f64,
    alpha: f64,
    prior: Prior,
    /// Φ, and what stands for it in the bound.
    offset: Vec<Pooled>,
    bound_offset: Vec<Pooled>,
    papers_bound: bool,
}

/// The term `times`·h(N·m·`share`, `rows`).
#[derive(Clone, Copy)]
struct Pooled {
    times: f64,
    share: f64,
    rows: f64,
}

/// h(a, c)
pub(crate) fn smoothed(added: f64, count: f64) -> f64 {
    (count + added) * (count / added).ln_1p()
}

impl Smi {
    pub(super) fn new(class_rows: &[u64], alpha: f64, prior: Prior, bound: Bound) -> Self {
        let rows = class_rows.iter().sum::<u64>() as f64;
        let classes = class_rows.len() as f64;
        let by_class: Vec<_> = (tally(class_rows).into_iter())
            .map(|(count, times)| {
                let share = match prior {
                    Prior::Uniform => 1.0 / classes,
                    Prior::Marginal => count as f64 / rows,
                };
                Pooled { times, share, rows: count as f64 }
            })
            .collect();
        let offset = match prior {
            Prior::Uniform => [&by_class[..], &[Pooled { times: -1.0, share: 1.0, rows }]].concat(),
            Prior::Marginal => Vec::new(),
        };
        let papers_bound = bound == Bound::Paper;
        let bound_offset = if papers_bound { by_class } else { offset.clone() };
        let added_per_cell = alpha * classes;
        Self { rows, added_per_cell, alpha, prior, offset, bound_offset, papers_bound }
    }

    fn added_to_group(&self, class_rows: u64) -> f64 {
        match self.prior {
            Prior::Uniform => self.alpha,
            Prior::Marginal => self.added_per_cell * class_rows as f64 / self.rows,
        }
    }

    fn line_from(&self, offset: &[Pooled], cells: f64) -> Line {
        let added = cells * self.added_per_cell;
        Line {
            offset: offset.iter().map(|t| t.times * smoothed(added * t.share, t.rows)).sum(),
            divisor: self.rows + added,
        }
    }
}

impl Objective for Smi {
    fn line(&self, cells: f64) -> Line {
        self.line_from(&self.offset, cells)
    }

    fn group_term(&self, class_rows: u64, count: u64) -> f64 {
        smoothed(self.added_to_group(class_rows), count as f64)
    }

    fn added_rows(&self, class_rows: u64) -> Option<[f64; 2]> {
        (!self.papers_bound).then(|| [self.added_to_group(class_rows), self.added_per_cell])
    }

    fn varies_by_class(&self) -> bool {
        self.prior == Prior::Marginal
    }

    fn cell_term(&self, count: u64) -> f64 {
        smoothed(self.added_per_cell, count as f64)
    }

    fn potential_term(&self, class_rows: u64, count: u64) -> f64 {
        let charge = if self.papers_bound { 0.0 } else { self.cell_term(count) };
        self.group_term(class_rows, count) - charge
    }

    fn bound_line(&self, cells: f64) -> Line {
        self.line_from(&self.bound_offset, cells)
    }

    /// Minimises the convex score·T + Φ over the logarithm of the added rows N·m.
    fn easiest_cells(&self, score: f64) -> f64 {
        if score <= 0.0 {
            return f64::INFINITY;
        }
        let slope_and_curvature = |log_added: f64| {
            self.bound_offset.iter().fold((score, 0.0), |(slope, curvature), term| {
                let ratio = term.rows / (log_added.exp() * term.share);
                let weight = term.times * term.share;
                (
                    slope + weight * (ratio.ln_1p() - ratio),
                    curvature + weight * ratio * (ratio / (1.0 + ratio)),
                )
            })
        };
        let fewest = self.added_per_cell.ln();
        let most = (self.rows * MOST_DILUTION).ln();
        if fewest >= most || slope_and_curvature(fewest).0 >= 0.0 {
            return 1.0;
        }
        rising_root(slope_and_curvature, fewest, most, self.rows.ln()).exp() / self.added_per_cell
    }
}
