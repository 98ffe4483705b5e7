//! Checks that are drafted from a good table, and that later batches must pass.
//!
//! ```
//! use infosift::checks::{BatchOptions, DraftOptions, check_batch, draft_checks};
//! use infosift::{Control, NamedColumn, NamedTable};
//!
//! let euros = Vec::from_iter((0..500).map(|row| f64::from(row * 37 % 101) + 0.5));
//! let cents = Vec::from_iter(euros.iter().map(|euros| euros * 100.0));
//! let good = NamedTable::new(vec![NamedColumn::numbers("price", &euros)])?;
//! let broken = NamedTable::new(vec![NamedColumn::numbers("price", &cents)])?;
//!
//! let (mut options, control) = (BatchOptions::default(), Control::default());
//! options.checks = draft_checks(&good, &DraftOptions::default(), &control)?.checks;
//! assert!(check_batch(&good, &options, &control)?.iter().all(|outcome| !outcome.fails));
//! assert!(check_batch(&broken, &options, &control)?.iter().any(|outcome| outcome.fails));
//! # Ok::<(), infosift::Error>(())
//! ```

mod batch;
mod bounds;
mod check;
mod constants;
mod dependencies;
mod draft;
mod growing;
mod marks;
mod shares;

pub use batch::{BatchOptions, Compliance, check_batch};
pub use check::{Check, Constraint};
pub use dependencies::Lookup;
pub use draft::{Draft, DraftOptions, draft_checks};
