//! Takes out of a column what Z explains of it.

mod basis;
mod cosines;
mod fit;
mod predictor;
mod selection;
mod shapes;
mod steps;
mod waves;

pub(crate) use fit::{EXPLAINED, Regression};
pub(crate) use predictor::{Predictor, Scales, cycles, sevenths};
pub(crate) use selection::ForwardSelection;
pub(crate) use shapes::{cosines, curves, normal_scores, squashed};
pub(crate) use steps::{Line, steps};
