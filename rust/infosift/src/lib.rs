//! Select features, find wrong cells and learn causal graphs in tables of mixed data.
//!
//! | Question | Call | Takes |
//! |---|---|---|
//! | Which sets of columns best determine a target? | [`search::discover`] | A [`NamedTable`] |
//! | The same, on your own bins and at your own α? | [`search::search`] | [`Column`]s |
//! | Which columns does a model of a target need? | [`select::select`] | A [`NamedTable`] |
//! | Which columns nearly determine which others? | [`profile::profile_table`] | A [`NamedTable`] |
//! | Which cells are wrong, and what should they hold? | [`rules::find_errors`] | A [`NamedTable`] |
//! | What should later batches of a table obey? | [`checks::draft_checks`] | A [`NamedTable`] |
//! | How much do X and Y share, given Z? | [`mixed::cmi`] | [`mixed::Variable`]s |
//! | Are X and Y independent given Z? | [`mixed::ci_test`] | [`mixed::Variable`]s |
//!
//! Each module starts with an example. Columns are borrowed slices, and information is in nats.
//! Reading files is left to the caller. Options and named results can be serialised with [serde].
//!
//! # Options
//! Option types may gain fields, so start from `default()` and set those you need.
//!
//! # Threads
//! Calls run on the current [rayon] pool, and their answers do not depend on its size. Another
//! thread can watch or cancel a call through its [`Control`].
//!
//! ```
//! use infosift::search::{Options, Table, search};
//! use infosift::{Column, Control, Error};
//!
//! let columns = [Column::new(&[0, 0, 1, 1])?, Column::new(&[0, 1, 0, 1])?];
//! let table = Table::new(&columns, Column::new(&[1, 1, 0, 0])?)?;
//! let mut options = Options::default();
//! options.k = 1;
//! let control = Control::default();
//!
//! let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build()?;
//! let found = pool.install(|| search(&table, &options, &control))?;
//! assert_eq!(found.dependencies[0].columns, [0]);
//!
//! control.cancel();
//! assert_eq!(search(&table, &options, &control), Err(Error::Cancelled));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Processors
//! Vector kernels for x86-64 and Arm are chosen at run time. Building with
//! `RUSTFLAGS="--cfg infosift_portable"` leaves only plain Rust.

mod base;
pub mod checks;
#[doc(hidden)]
pub mod coding;
mod count;
pub mod graph;
mod math;
pub mod mixed;
pub mod profile;
pub mod rules;
mod score;
pub mod search;
pub mod select;
mod simd;
mod table;

pub use base::{Control, Doubt, Error, Fault, Progress};
pub use coding::{Bins, Edge, Kind, NamedColumn, NamedTable, Number, Unusable};
pub use table::Column;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
