//! The estimators of entropy and of conditional mutual information.

mod adjusted;
mod cmih;
mod counting;
mod digamma;
mod entropy;
mod histogram;
mod information;
mod interval;

pub(super) use entropy::conditional_entropy;
pub use entropy::{EntropyOptions, entropy};
pub use information::{Estimate, cmi};
pub(super) use information::{Measure, information};
pub use interval::{Interval, IntervalOptions, cmi_interval};
pub(super) use interval::{inflation, interval};
