//! Stopping and watching a long call from another thread.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use super::error::Error;

/// Lets another thread cancel a long call and read how far it has come.
///
/// Calls run on the current rayon pool; use `rayon::ThreadPool::install` to choose the threads.
#[derive(Debug, Default)]
pub struct Control {
    cancelled: AtomicBool,
    done: AtomicU64,
}

impl Control {
    /// Makes the call return [`Error::Cancelled`] soon.
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    /// Units of work finished so far: sets scored in a search, permutations in a test.
    pub fn done(&self) -> u64 {
        self.done.load(Relaxed)
    }

    pub(crate) fn advance(&self, units: u64) {
        self.done.fetch_add(units, Relaxed);
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        if self.cancelled.load(Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }
}
