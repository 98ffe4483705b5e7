//! How well a set of parents accounts for a column.

mod bdeu;
mod embedding;
mod features;
mod gaussian;
mod inflation;
mod local;

pub(crate) use bdeu::Bdeu;
#[cfg(test)]
pub(crate) use embedding::embed;
pub(crate) use features::{
    Indicator, Regressor, correlations, is_pooled, leading, mean_in_gaps, products, waves,
};
pub(crate) use gaussian::BasisBic;
pub(crate) use inflation::{Deflated, Inflation};
pub(crate) use local::{LocalScore, edge_cost};
