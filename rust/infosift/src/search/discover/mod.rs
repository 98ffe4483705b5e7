//! A search on named raw columns, with the bins and α chosen from the data.

mod discovery;
mod options;
mod problem;
mod run;

pub use discovery::{ColumnReport, Discovery, LeftOut, NamedSet};
pub use options::{DiscoverOptions, Scoring};
pub use run::discover;
#[cfg(feature = "cluster")]
pub(crate) use {problem::CodedTable, run::discover_with};
