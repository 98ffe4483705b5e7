//! A sum of small tables that is fitted to the target, and the evidence for one more table.

mod feature;
mod fit;
mod residuals;
mod response;
mod statistic;
mod units;

pub(crate) use feature::{Feature, Resolution};
pub(crate) use fit::Fit;
pub(crate) use residuals::Residuals;
pub(crate) use response::{MOST_CLASSES, Response};
pub(crate) use statistic::ChiSquare;
pub(crate) use units::Units;
