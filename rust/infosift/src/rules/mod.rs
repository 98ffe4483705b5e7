//! The wrong cells of a table, each with a probability, a cause and perhaps a repair.
//!
//! This module serves the Python package, and is no public interface of the crate.
//!
//! | Step | File |
//! |---|---|
//! | Cells that are wrong by their form alone | `text/form.rs`, `text/units.rs` |
//! | Which rules to try | `candidates.rs` |
//! | What a rule expects of each group of rows | `groups.rs`, `rule.rs` |
//! | Whether its exceptions are errors | `judge.rs`, `mixture.rs` |
//! | Which cell of a row explains the rules that the row breaks | `blame.rs` |
//! | Exceptions that another column accounts for | `conditions.rs` |
//! | Rare values that are spelled like common ones | `text/spelling.rs`, `typos.rs` |
//! | Values for the gaps | `gaps.rs` |
//! | Which repairs are safe to make unasked | `text/likeness.rs`, `kinds.rs` |

mod blame;
mod candidates;
mod conditions;
mod find;
mod findings;
mod gaps;
mod groups;
mod judge;
mod kinds;
mod mixture;
mod rule;
mod table;
#[cfg(test)]
mod tests;
mod text;
mod typos;

pub use find::{Confirmed, Options, find_errors};
pub use findings::{Cause, Errors, Finding, Kind, Suggestion, UsedRule};
pub use kinds::kind_of_respelling;
pub use table::{LabelledColumn, MISSING};
