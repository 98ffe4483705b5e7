//! The caller's columns, as ranks and joint categories.

mod categories;
mod row_order;
mod variables;

pub(crate) use crate::math::ranks::{Order, normal_draws, normal_quantile};
pub(crate) use categories::{Categories, Lists};
pub(crate) use row_order::row_order;
pub use variables::Variable;
pub(crate) use variables::{Ranking, Sample, Sides, VariableSet, check, check_size, varies};
