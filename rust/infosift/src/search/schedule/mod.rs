//! The order of work, and its division among threads.

mod beam;
mod expand;
mod request;
mod sweeps;
mod worker_pool;

pub use request::search;
pub(crate) use request::{Request, search_with};
pub(crate) use worker_pool::WorkerPool;
