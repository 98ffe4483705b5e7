//! The scores, all in one additive form.
//!
//! A set with N possible cells scores (G − offset(N)) / divisor(N). Its *gain* G is a constant,
//! plus a term for each *group* (the rows of one cell and one class), minus a term for each cell.
//! To add a score, implement [`Objective`] in a module of its own and name it in [`Score`].

mod chi2;
mod mdl;
mod plugin;
mod rfi;
mod smi;
mod terms;

pub(crate) use smi::smoothed;
pub(crate) use terms::{Gain, Sums, TermTable, Terms};

use super::Bound;
use crate::error::{Error, require};

/// What a search maximises, in nats.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Score {
    /// Smoothed mutual information (Pennerath, Mandros, Vreeken 2020): that of the full table of
    /// counts, empty cells included, once each cell has `alpha` more rows per class.
    Smi {
        /// Zero, or from 1e-100 to 1e100.
        alpha: f64,
        /// How the added rows are spread over the classes.
        prior: Prior,
    },
    /// Mutual information less its mean over all permutations of the target (Mandros, Boley,
    /// Vreeken 2017).
    Rfi,
    /// Mutual information less the χ² quantile that chance reaches (Vinh, Chan, Bailey 2014).
    Chi2 {
        /// The quantile's level, strictly between 0 and 1.
        level: f64,
    },
    /// Mutual information less ln(n)/2n for each degree of freedom (Suzuki).
    Mdl,
    /// Mutual information of the observed counts.
    Plugin,
}

/// How [`Score::Smi`] spreads its added rows over the classes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Prior {
    /// Evenly, as in the paper.
    Uniform,
    /// As the target's rows are spread.
    Marginal,
}

/// Turns a gain into a score, for one number of possible cells.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Line {
    pub(crate) offset: f64,
    pub(crate) divisor: f64,
}

impl Line {
    pub(crate) fn score(self, gain: f64) -> f64 {
        (gain - self.offset) / self.divisor
    }

    pub(crate) fn gain(self, score: f64) -> f64 {
        score * self.divisor + self.offset
    }
}

/// A score fitted to one target.
///
/// The bounds rest on two facts that every implementation must keep. Splitting a cell never
/// lowers the gain's shortfall from the plug-in gain, and the terms are convex and zero at zero.
pub(crate) trait Objective: Sync {
    fn line(&self, cells: f64) -> Line;

    fn constant(&self) -> f64;

    /// The term of a group of `count` rows, whose class has `class_rows` rows in all.
    fn group_term(&self, _class_rows: u64, count: u64) -> f64 {
        xlogx(count)
    }

    /// Whether [`Self::group_term`] looks at `class_rows`.
    fn varies_by_class(&self) -> bool {
        false
    }

    fn cell_term(&self, count: u64) -> f64 {
        xlogx(count)
    }

    /// Summed over the groups of a set and added to the constant, this gives its *potential*.
    /// No superset with N cells scores above `bound_line(N).score(potential)`.
    ///
    /// The default is the purity bound: no refinement beats a split of each cell by class.
    fn potential_term(&self, class_rows: u64, count: u64) -> f64 {
        self.group_term(class_rows, count) - self.cell_term(count)
    }

    fn bound_line(&self, cells: f64) -> Line {
        self.line(cells)
    }

    /// The number of cells at which the least potential reaches `score`. That potential must
    /// fall up to this number and rise beyond it.
    fn easiest_cells(&self, _score: f64) -> f64 {
        1.0
    }
}

impl Score {
    pub(crate) fn fit(self, class_rows: &[u64], bound: Bound) -> Result<Box<dyn Objective>, Error> {
        let plugin = plugin::Plugin::new(class_rows);
        Ok(match self {
            Self::Plugin | Self::Smi { alpha: 0.0, .. } => Box::new(plugin),
            Self::Smi { alpha, prior } => {
                require!(
                    (1e-100..=1e100).contains(&alpha),
                    "alpha must be 0 or from 1e-100 to 1e100, not {alpha:?}"
                );
                Box::new(smi::Smi::new(class_rows, alpha, prior, bound))
            }
            Self::Rfi => Box::new(rfi::Rfi::new(class_rows, plugin)),
            Self::Chi2 { level } => {
                require!(level > 0.0 && level < 1.0, "level must be between 0 and 1, not {level}");
                Box::new(chi2::Chi2::new(plugin, level))
            }
            Self::Mdl => Box::new(mdl::Mdl(plugin)),
        })
    }
}

pub(crate) fn xlogx(count: u64) -> f64 {
    if count < 2 { 0.0 } else { count as f64 * (count as f64).ln() }
}

/// Each distinct value in rising order, with the number of times that it occurs.
pub(crate) fn tally(values: &[u64]) -> Vec<(u64, f64)> {
    let mut sorted = values.to_vec();
    sorted.sort_unstable();
    sorted.chunk_by(u64::eq).map(|run| (run[0], run.len() as f64)).collect()
}
