//! The search by score, over orders of the columns.

mod boss;
mod by_score;
mod checks;
mod interactions;
mod parents;

pub(crate) use by_score::by_score;
#[cfg(test)]
pub(crate) use {boss::Boss, parents::Criterion};
