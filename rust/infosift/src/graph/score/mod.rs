//! How well a set of parents accounts for a column.

mod bdeu;
mod embedding;
mod features;
mod gaussian;
mod local;

pub(crate) use bdeu::Bdeu;
#[cfg(test)]
pub(crate) use embedding::embed;
pub(crate) use gaussian::BasisBic;
pub(crate) use local::LocalScore;
#[cfg(test)]
pub(crate) use {bdeu::PRIOR_ROWS, features::remove_component};
