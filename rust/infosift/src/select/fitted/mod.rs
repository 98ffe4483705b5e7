//! The model that a selection leaves behind.

mod additive;
mod axis;
mod tables;

pub use additive::{EffectTable, Model, Side};
pub use axis::Axis;
pub(super) use tables::model_of;
