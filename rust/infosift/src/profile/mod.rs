//! The minimal approximate dependencies of every column of a table.
//!
//! ```
//! use infosift::profile::{Options, profile_table};
//! use infosift::{Control, NamedColumn, NamedTable};
//!
//! let id = Vec::from_iter(0..40);
//! let zip = Vec::from_iter(id.iter().map(|id| 3000 + id % 4));
//! let city = ["Bern", "Bern", "Thun", "Biel"].repeat(10);
//! let table = NamedTable::new(vec![
//!     NamedColumn::numbers("zip", &zip),
//!     NamedColumn::categories("city", city.into_iter().map(Some)),
//!     NamedColumn::numbers("id", &id),
//! ])?;
//!
//! let found = profile_table(&table, &Options::default(), &Control::default())?.profile;
//! let best = &found.rules[0];
//! assert_eq!((&best.columns[..], best.target, best.score), (&[0][..], 1, 1.0));
//! assert_eq!(found.keys[0].columns, [2]);
//! # Ok::<(), infosift::Error>(())
//! ```

mod constants;
mod cover;
mod gaps;
mod lattice;
mod measure;
mod named;
mod options;
mod partition;
mod sieve;
mod target;
#[cfg(test)]
mod tests;
mod tiles;

pub use cover::Cover;
pub use lattice::profile;
pub(crate) use lattice::search;
pub use measure::Measure;
pub use named::{TableProfile, profile_table};
pub use options::{Key, Options, Profile, Rule};
