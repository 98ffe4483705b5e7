//! Graphs and what is known of them, with no data in sight.

mod dag;
mod knowledge;
mod pdag;

pub(crate) use dag::{Dag, Interactions, arrows, is_ancestor, is_dense, squares, without};
pub(crate) use knowledge::Knowledge;
pub(crate) use pdag::Pdag;
