//! Takes out of a column what Z explains of it.

mod basis;
mod fit;
mod shapes;

pub(crate) use fit::{Regression, dot, remove_component};
pub(crate) use shapes::{cosines, legendre, normal_scores, quantiles};
