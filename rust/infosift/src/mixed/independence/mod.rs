//! Tests of conditional independence.

mod permutation;
mod permutation_test;
mod result;
mod test;

#[cfg(test)]
pub(crate) use permutation::Permuter;
pub use permutation_test::PreparedTest;
pub use result::TestResult;
pub use test::ci_test;
pub(super) use test::test;
