//! Takes out of a column what Z explains of it.

mod basis;
mod cosines;
mod covariate;
mod fit;
mod selection;
mod shapes;
mod steps;
mod waves;

pub(crate) use covariate::{Covariate, Scales, cycles, sevenths};
pub(crate) use fit::{EXPLAINED, Regression};
pub(crate) use selection::ForwardSelection;
pub(crate) use shapes::{cosines, curves, normal_scores, squashed};
pub(crate) use steps::{Direction, steps};
