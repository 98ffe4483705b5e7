//! A test of conditional independence whose p-value comes from a formula.
//!
//! X and Y are each turned into features that are residualised on Z (`side`). Means of their
//! products are tested in several parts (`parts`, `quadratic`), and the parts' p-values are joined
//! (`tails`). Categories alone also get a test on their counts (`contingency`). What both
//! regressions missed is allowed for by comparing rows that are alike in Z (`misfit`, `matching`).

mod contingency;
mod fits;
mod matching;
mod misfit;
mod parts;
mod quadratic;
mod side;
mod tails;

pub(super) use fits::Fits;
pub(super) use misfit::NormalScore;
pub(super) use parts::Partialled;
pub(super) use tails::two_sided_tail;
