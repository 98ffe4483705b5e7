//! Takes out of a column what Z explains of it.

mod basis;
mod fit;
mod predictor;
mod selection;
mod shapes;
mod waves;

pub(crate) use fit::Regression;
pub(crate) use predictor::{Predictor, Scales};
pub(crate) use selection::ForwardSelection;
pub(crate) use shapes::{cosines, curves, normal_scores, squashed};
