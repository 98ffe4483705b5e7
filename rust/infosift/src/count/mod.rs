//! Every way to count the cells of a set of columns.

mod atoms;
mod batch;
pub(crate) mod bit_planes;
mod bitsets;
mod cache;
mod conditional_entropy;
mod contingency;
mod counter;
mod dense;
mod grid;
mod histogram;
mod keys;
mod lanes;
mod partition;
mod plan;
mod prefix_cache;
mod rounded;
mod sums;

pub(crate) use atoms::{AtomTables, AtomTerms, Atoms};
pub(crate) use bitsets::{BitSlices, LARGEST_VALUE, Tally};
pub(crate) use cache::{CacheBuffers, CountCache};
pub(crate) use conditional_entropy::ConditionalEntropy;
pub(crate) use contingency::Contingency;
pub(crate) use counter::Counter;
#[cfg(test)]
pub(crate) use partition::Partition;
pub(crate) use prefix_cache::{EmptySet, PrefixCache};
pub(crate) use rounded::KernelTables;
pub(crate) use sums::sum_by_cell;
#[cfg(test)]
pub(crate) use {keys::Keys, keys::Renumbering, plan::can_pair, rounded::Visit};
