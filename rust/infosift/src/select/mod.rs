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
//! # Ok::<(), infosift::Error>(())
//! ```

mod association;
mod boosting;
mod constants;
mod model;
mod options;
mod ordinal;
mod problem;
mod run;
mod scan;
mod selection;
mod serial;
mod stability;
mod suspects;
#[cfg(test)]
mod tests;

pub use options::SelectOptions;
pub use run::select;
pub use selection::{Leak, Loss, Selection, Suspect, Term};
