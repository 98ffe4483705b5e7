//! The order of work, and its division among threads.

mod beam;
mod expand;
mod forecast;
mod local_search;
mod request;
mod stopping;
mod sweeps;
mod worker_pool;

pub use request::search;
pub(crate) use request::search_with;
#[cfg(feature = "cluster")]
pub(crate) use {request::with_context, sweeps::Explore, worker_pool::WorkerPool};
