//! The estimators of entropy and of conditional mutual information.

mod cmih;
mod counting;
mod entropy;
mod histogram;
mod information;

pub use entropy::{EntropyOptions, entropy, entropy_typed};
pub(crate) use information::Measure;
pub use information::{Estimate, cmi, cmi_typed};
