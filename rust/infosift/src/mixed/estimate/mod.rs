//! The estimators of entropy and of conditional mutual information.

mod cmih;
mod counting;
mod entropy;
mod histogram;
mod information;

pub(super) use entropy::conditional_entropy;
pub use entropy::{EntropyOptions, entropy};
pub use information::{Estimate, cmi};
pub(super) use information::{Measure, information};
