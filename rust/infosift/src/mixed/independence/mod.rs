//! Tests of conditional independence.

mod permutation;
mod permutation_test;
mod refine;

#[cfg(test)]
pub(crate) use permutation::Permuter;
pub use permutation_test::{PreparedTest, TestResult, ci_test, ci_test_typed};
