//! A causal graph from a table: which columns depend on each other directly, and which way.
//!
//! ```
//! use infosift::graph::{GraphOptions, learn_graph};
//! use infosift::{Control, NamedColumn, NamedTable};
//!
//! let rain: Vec<u8> = (0..240).map(|day| u8::from(day % 3 == 0)).collect();
//! let hose: Vec<u8> = (0..240).map(|day| u8::from(day % 4 == 0)).collect();
//! let wet: Vec<u8> = rain.iter().zip(&hose).map(|(rain, hose)| rain | hose).collect();
//! let table = NamedTable::new(vec![
//!     NamedColumn::numbers("wet", &wet),
//!     NamedColumn::numbers("rain", &rain),
//!     NamedColumn::numbers("hose", &hose),
//! ])?;
//!
//! let graph = learn_graph(&table, &GraphOptions::default(), &Control::default())?;
//! assert_eq!(graph.to_string(), "rain -> wet\nhose -> wet\n");
//! # Ok::<(), infosift::Error>(())
//! ```

mod check;
mod constants;
mod edge_tests;
mod effects;
mod lags;
mod learn;
mod links;
mod nodes;
mod options;
mod orders;
mod pc;
mod resamples;
mod result;
mod scales;
mod score;
mod structure;
#[cfg(test)]
mod tests;

pub use check::{CheckOptions, Claim, GraphCheck, check_graph};
pub use learn::learn_graph;
pub use options::{Algorithm, GraphOptions};
pub use result::{Edge, Graph};
