//! How well a set of parents accounts for a column.

mod bdeu;
mod embedding;
mod features;
mod gaussian;
mod local;

pub(crate) use bdeu::Bdeu;
pub(crate) use gaussian::BasisBic;
pub(crate) use local::LocalScore;
#[cfg(test)]
pub(crate) use {bdeu::PRIOR_ROWS, embedding::embed, features::remove_component};
