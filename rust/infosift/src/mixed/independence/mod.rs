//! Tests of conditional independence.

mod local;
mod permutation;
mod permutation_test;
mod refine;
mod test;

#[cfg(test)]
pub(crate) use permutation::Permuter;
pub use permutation_test::PreparedTest;
pub use test::{TestResult, ci_test, ci_test_typed, ci_test_with_rows};
