//! The k sets of columns that best determine a target, proven best.
//!
//! [`discover`] takes named columns as they are, and [`explain`] shows the rule that one set gives.
//! [`associations`] assesses every pair of columns. [`search`] takes codes and a fixed score:
//!
//! ```
//! use infosift::search::{Options, Table, search};
//! use infosift::{Column, Control};
//!
//! let bit = |place: u32| (0..64).map(|row| row >> place & 1).collect::<Vec<u32>>();
//! let (a, noise, b) = (bit(0), bit(1), bit(2));
//! let xor: Vec<u32> = a.iter().zip(&b).map(|(a, b)| a ^ b).collect();
//!
//! let columns = [Column::new(&a)?, Column::new(&noise)?, Column::new(&b)?];
//! let table = Table::new(&columns, Column::new(&xor)?)?;
//! let found = search(&table, &Options::default(), &Control::default())?;
//! assert!(found.exact);
//! assert_eq!(found.dependencies[0].columns, [0, 2]);
//! # Ok::<(), infosift::Error>(())
//! ```

mod assess;
mod associations;
#[cfg(feature = "cluster")]
#[doc(hidden)]
pub mod cluster;
mod constants;
mod dfs;
mod discover;
mod options;
mod schedule;
mod state;
#[cfg(test)]
mod tests;
mod units;

pub use associations::{AssociationOptions, Associations, associations};
pub use constants::{CHANCE_EVIDENCE, MAX_K};
pub use discover::{
    ColumnReport, DiscoverOptions, Discovery, ExplainOptions, Explanation, NamedSet, Scoring,
    discover, explain,
};
pub use options::{Dependency, Found, Method, Options};
pub use schedule::search;

pub use crate::score::{Bound, Prior, Score};
pub use crate::table::Table;
