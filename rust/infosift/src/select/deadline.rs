//! When a selection must stop.

use std::time::{Duration, Instant};

use crate::base::Control;

#[derive(Clone, Copy)]
pub(crate) struct Deadline<'a> {
    pub(crate) control: &'a Control,
    at: Option<Instant>,
}

impl<'a> Deadline<'a> {
    pub(crate) fn after(limit: Option<Duration>, control: &'a Control) -> Self {
        Self { control, at: limit.and_then(|limit| Instant::now().checked_add(limit)) }
    }

    /// The deadline after this share of the time that is left.
    pub(crate) fn share(self, share: f64) -> Self {
        let now = Instant::now();
        Self {
            at: self.at.map(|at| now + at.saturating_duration_since(now).mul_f64(share)),
            ..self
        }
    }

    /// Whether work that began at `started`, and has come this far, is plainly too slow to finish.
    pub(crate) fn is_out_of_reach(self, started: Instant, share_done: f64) -> bool {
        self.at.is_some_and(|at| {
            let allowed = at.saturating_duration_since(started).as_secs_f64();
            let share_spent = started.elapsed().as_secs_f64() / allowed;
            share_spent > 0.1 && share_spent > 5.0 * share_done
        })
    }

    /// A cancelled call is over too.
    pub(crate) fn is_over(self) -> bool {
        self.control.check().is_err() || self.at.is_some_and(|at| Instant::now() >= at)
    }
}
