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

mod association;
mod boosting;
mod choice;
mod constants;
mod curve;
mod final_fit;
mod fitted;
mod folds;
mod frame;
mod model;
mod options;
mod ordinal;
mod out_of_fold;
mod run;
mod scan;
mod search;
mod selection;
mod serial;
mod stability;
mod suspects;
#[cfg(test)]
mod tests;

pub use fitted::{Axis, EffectTable, Model, Side};
pub use options::SelectOptions;
pub(crate) use out_of_fold::{OutOfFold, Predicted, out_of_fold, screened_for_models};
pub use run::select;
pub use selection::{CurvePoint, HeldOut, Leak, Loss, Selection, Suspect, Term};
