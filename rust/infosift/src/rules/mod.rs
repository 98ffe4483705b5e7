//! The wrong cells of a table, each with a probability, a cause and perhaps a repair.
//!
//! ```
//! use infosift::rules::{ErrorOptions, FindingKind, Repair, find_errors};
//! use infosift::{Control, NamedColumn, NamedTable};
//!
//! let zip = [3011, 3012, 8010, 5020].repeat(20);
//! let mut city = ["Bern", "Bern", "Graz", "Salzburg"].repeat(20);
//! city[7] = "Salzbrug";
//! let table = NamedTable::new(vec![
//!     NamedColumn::numbers("zip", &zip),
//!     NamedColumn::texts("city", city.iter().copied().map(Some)),
//! ])?;
//!
//! let found = find_errors(&table, &ErrorOptions::default(), &Control::default())?;
//! let cell = &found.cells[0];
//! assert_eq!((cell.row, &*cell.column, cell.kind), (7, "city", FindingKind::Typo));
//! assert_eq!(cell.repair, Some(Repair::AsInRow(3)));
//! # Ok::<(), infosift::Error>(())
//! ```

// | Step | File |
// |---|---|
// | Cells that are wrong by their form alone | `text/form.rs`, `text/units.rs` |
// | Which rules to try | `candidates.rs` |
// | What a rule expects of each group of rows | `groups.rs`, `rule.rs` |
// | Whether its exceptions are errors | `judge.rs`, `mixture.rs` |
// | Which cell of a row explains the rules that the row breaks | `blame.rs` |
// | Exceptions that another column accounts for | `conditions.rs` |
// | Rare values that are spelled like common ones | `text/spelling.rs`, `typos.rs` |
// | Values for the gaps | `gaps.rs` |
// | Sums, products and orders of dates | `arithmetic.rs` |
// | Which repairs are safe to make unasked | `text/likeness.rs`, `kinds.rs` |
// | Numbers and dates that stand apart | `amounts.rs`, `measurements.rs`, `detached.rs` |
// | Running numbers out of sequence, and keys that were copied | `keys.rs` |
// | Numbers and labels that the rest of their row speaks against | `predictions.rs`, `scales.rs`, `labels.rs` |
// | The cell to list in a row that breaks a sum, a product or an order | `equations.rs` |
// | Probabilities that the table bears out | `calibration.rs` |
// | Rows to show beside a finding | `witnesses.rs` |

mod amounts;
pub(crate) mod arithmetic;
mod blame;
mod calibration;
mod candidates;
mod conditions;
mod confirmed;
mod constants;
mod detached;
mod equations;
mod find;
mod findings;
mod gaps;
mod groups;
mod inspection;
mod judge;
mod keys;
mod kinds;
mod labels;
mod measurements;
mod mixture;
mod options;
mod predictions;
mod rule;
mod scales;
mod table;
#[cfg(test)]
mod tests;
mod text;
mod typos;
mod witnesses;

pub use arithmetic::{Form, Relation};
pub use find::find_errors;
pub use findings::{Cause, FindingKind, Repair};
#[doc(hidden)]
pub use kinds::kind_of_respelling;
pub use options::{Confirmed, ErrorOptions, Errors, UnseenKey, UsedRule, WrongCell};
