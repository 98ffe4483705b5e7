//! Nearest neighbours under the max-norm.

mod kd_tree;
mod radii;

pub(crate) use kd_tree::KdTree;
pub(crate) use radii::{Coordinate, Points};
