//! Which columns does a model of the target need?
//!
//! [`select`] explains the target by a sum of small tables, each over one to three columns, and
//! scans every such set for what the sum still misses.
//!
//! ```
//! use infosift::select::{SelectOptions, select};
//! use infosift::{Control, NamedColumn, NamedTable};
//!
//! let digit = |place: u32| Vec::from_iter((0..1000).map(|number| number / place % 10));
//! let (ones, tens, hundreds) = (digit(1), digit(10), digit(100));
//! let total = Vec::from_iter(ones.iter().zip(&hundreds).map(|(a, b)| a + 2 * b));
//! let table = NamedTable::new(vec![
//!     NamedColumn::numbers("ones", &ones),
//!     NamedColumn::numbers("tens", &tens),
//!     NamedColumn::numbers("hundreds", &hundreds),
//!     NamedColumn::numbers("total", &total),
//! ])?;
//! let kept = select(&table, "total", &SelectOptions::default(), &Control::default())?;
//! assert_eq!(kept.columns, ["hundreds", "ones"]);
//!
//! let (ones, hundreds) = (NamedColumn::numbers("ones", &[3]), NamedColumn::numbers("hundreds", &[5]));
//! let predicted = kept.model.predict(&NamedTable::new(vec![ones, hundreds])?)?;
//! assert!((predicted[0] - 13.0).abs() < 0.2);
//! # Ok::<(), infosift::Error>(())
//! ```
//!
//! The sum is the selection's [`Model`], which is plain data that serde can store.

// For the crate's other jobs, which predict one column after another from the rest:
//
//     let screen = select::screened_for_models(&table, control)?;  // once
//     if let Some(model) = select::out_of_fold(&screen, target, &candidates, max_size, run) {
//         model.columns; model.explained;
//         match model.predicted {
//             Predicted::Numbers(means) => means[row],
//             Predicted::Classes(p) => (p.of(row, code), p.likeliest(row)),
//         }
//     }
//
// Each row is predicted by a model that was fitted without it. There are no suspects, curve or
// stability, and with a `max_size` of 1 no scan. `out_of_fold.rs` has the details.

mod association;
mod boosting;
mod choice;
mod constants;
mod curve;
mod fitted;
mod folds;
mod model;
mod options;
mod ordinal;
#[allow(dead_code, reason = "`find_errors` is its only caller")]
mod out_of_fold;
mod problem;
mod run;
mod scan;
mod search;
mod selection;
mod serial;
mod stability;
mod suspects;
#[cfg(test)]
mod tests;

pub use fitted::{Axis, Model, Side, Table};
pub use options::SelectOptions;
#[allow(unused_imports, reason = "`find_errors` is their only caller")]
pub(crate) use out_of_fold::{
    OutOfFold, Predicted, Probabilities, out_of_fold, screened_for_models,
};
pub use run::select;
pub use selection::{CurvePoint, HeldOut, Leak, Loss, Selection, Suspect, Term};
