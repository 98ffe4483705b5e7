//! A search on named raw columns, with the bins and α chosen from the data.

mod auto;
mod coded;
mod discovery;
mod explain;
mod options;
mod problem;
mod run;

pub use discovery::{ColumnReport, Discovery, NamedSet};
pub use explain::{ExplainOptions, Explanation, explain};
pub use options::{DiscoverOptions, Scoring};
pub use run::discover;
#[cfg(feature = "cluster")]
pub(crate) use {coded::CodedTable, problem::Roles, run::search_roles};
