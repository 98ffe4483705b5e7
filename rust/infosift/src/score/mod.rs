//! The scores, all in one additive form.
//!
//! A set with N possible cells scores (G − offset(N)) / divisor(N). Its *gain* G is a constant,
//! plus a term for each *group* (the rows of one cell and one class), minus a term for each cell.
//! To add a score, implement [`Objective`] in a module of its own and name it in [`Score`].

mod chi2;
mod objective;
mod plugin;
mod rfi;
mod smi;
mod terms;

pub use objective::{Bound, Prior};
pub(crate) use objective::{Line, Objective};
pub(crate) use smi::smoothed;
pub(crate) use terms::{Gain, Sums, TermTable, Terms};

use crate::base::{Error, require};
use crate::math::Hypergeometric;
use plugin::{Penalty, Plugin};

/// What a search maximises, in nats.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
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

impl Score {
    pub(crate) fn fit(self, class_rows: &[u64], bound: Bound) -> Result<Box<dyn Objective>, Error> {
        let plugin = |penalty| Box::new(Plugin::new(class_rows, penalty));
        Ok(match self {
            Self::Plugin | Self::Smi { alpha: 0.0, .. } => plugin(Penalty::None),
            Self::Smi { alpha, prior } => {
                require!(
                    (1e-100..=1e100).contains(&alpha),
                    "alpha must be 0 or from 1e-100 to 1e100, not {alpha:?}"
                );
                Box::new(smi::Smi::new(class_rows, alpha, prior, bound))
            }
            Self::Rfi => Box::new(Hypergeometric::new(class_rows)),
            Self::Chi2 { level } => {
                require!(level > 0.0 && level < 1.0, "level must be between 0 and 1, not {level}");
                plugin(Penalty::Chi2(level))
            }
            Self::Mdl => plugin(Penalty::Mdl),
        })
    }
}
