//! A sum of small tables that is fitted to the target, and the evidence for one more table.

mod fit;
mod predictor;
mod residuals;
mod response;
mod set;
mod statistic;
mod sum;
mod units;
mod weights;

pub(crate) use fit::BaseLearner;
pub(crate) use predictor::{Predictor, Resolution};
pub(crate) use residuals::Residuals;
pub(crate) use response::{Response, Scale};
pub(crate) use set::Set;
pub(crate) use statistic::ChiSquare;
pub(crate) use sum::{Entry, Sum};
pub(crate) use units::Units;
pub(crate) use weights::{code_weights, total_weight};
