//! What every long call shares: cancellation, a deadline, and progress in named stages.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::error::{Error, require};

/// The default time limit of every job.
pub(crate) const TIME_LIMIT: Option<Duration> = Some(Duration::from_secs(60));

/// Lets another thread cancel a long call and read how far it has come.
///
/// Calls run on the current rayon pool; use `rayon::ThreadPool::install` to choose the threads.
#[derive(Debug, Default)]
pub struct Control {
    cancelled: AtomicBool,
    done: AtomicU64,
    /// Its `done` is the work of the stages before it.
    stage: Mutex<Progress>,
}

/// How far the current stage of a call has come.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// What the call is doing, such as "coding columns". Empty before it starts.
    pub stage: &'static str,
    /// The units of work that this stage has finished.
    pub done: u64,
    /// All its units, where they are known beforehand.
    pub total: Option<u64>,
}

impl Control {
    /// Makes the call return [`Error::Cancelled`] soon.
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    /// Units of work finished so far, in all stages together.
    pub fn done(&self) -> u64 {
        self.done.load(Relaxed)
    }

    /// The current stage.
    pub fn progress(&self) -> Progress {
        let stage = self.stage.lock().unwrap_or_else(PoisonError::into_inner);
        Progress { done: self.done() - stage.done, ..*stage }
    }

    pub(crate) fn begin(&self, stage: &'static str, total: Option<usize>) {
        let mut current = self.stage.lock().unwrap_or_else(PoisonError::into_inner);
        *current = Progress { stage, done: self.done(), total: total.map(|total| total as u64) };
    }

    pub(crate) fn advance(&self, units: u64) {
        self.done.fetch_add(units, Relaxed);
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        if self.cancelled.load(Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }
}

/// One call, or one step of it: the caller's control, and when the work must stop.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Run<'a> {
    pub(crate) control: &'a Control,
    pub(crate) deadline: Option<Instant>,
}

impl<'a> Run<'a> {
    pub(crate) fn new(control: &'a Control, time_limit: Option<Duration>) -> Self {
        Self { control, deadline: time_limit.and_then(|limit| Instant::now().checked_add(limit)) }
    }

    pub(crate) fn time_left(self) -> Option<Duration> {
        self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()))
    }

    /// A step that may take this share of the time that is left.
    pub(crate) fn share(self, share: f64) -> Self {
        Self::new(self.control, self.time_left().map(|left| left.mul_f64(share)))
    }

    /// Whether the time has passed or the call was cancelled. Once true, it stays true.
    pub(crate) fn is_over(self) -> bool {
        self.control.check().is_err() || self.time_left() == Some(Duration::ZERO)
    }

    /// An error once [`Self::is_over`], for an estimate, which has nothing to show until it is whole.
    pub(crate) fn require_time(self) -> Result<(), Error> {
        let is_over = self.is_over();
        self.control.check()?;
        require!(
            !is_over,
            "time_limit passed before the estimate was finished, and a part of one says nothing; \
             raise time_limit or set it to None, or take a sample of the rows"
        );
        Ok(())
    }

    /// Whether work that began at `started`, and has come this far, is plainly too slow to finish.
    pub(crate) fn is_out_of_reach(self, started: Instant, share_done: f64) -> bool {
        self.deadline.is_some_and(|deadline| {
            let allowed = deadline.saturating_duration_since(started).as_secs_f64();
            let share_spent = started.elapsed().as_secs_f64() / allowed;
            share_spent > 0.1 && share_spent > 5.0 * share_done
        })
    }
}

/// Serialises a time limit as a number of seconds. One too long to hold is no limit.
pub(crate) mod seconds {
    use std::time::Duration;

    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub(crate) fn serialize<S: Serializer>(
        limit: &Option<Duration>,
        to: S,
    ) -> Result<S::Ok, S::Error> {
        limit.map(|limit| limit.as_secs_f64()).serialize(to)
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(
        from: D,
    ) -> Result<Option<Duration>, D::Error> {
        let seconds = Option::<f64>::deserialize(from)?;
        Ok(seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds.max(0.0)).ok()))
    }
}
