//! The time limit and the caller's control, as one thing to ask.

use std::time::{Duration, Instant};

use crate::base::Control;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Budget<'a> {
    pub(crate) control: &'a Control,
    deadline: Option<Instant>,
}

impl<'a> Budget<'a> {
    pub(crate) fn new(control: &'a Control, limit: Option<Duration>) -> Self {
        Self { control, deadline: limit.and_then(|limit| Instant::now().checked_add(limit)) }
    }

    pub(crate) fn left(&self) -> Option<Duration> {
        self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()))
    }

    /// A budget for one step, which leaves time for those that follow.
    pub(crate) fn share(&self, share: f64) -> Self {
        Self::new(self.control, self.left().map(|left| left.mul_f64(share)))
    }

    /// Whether the time has passed or the call was cancelled. Once true, it stays true.
    pub(crate) fn is_spent(&self) -> bool {
        self.control.check().is_err() || self.left() == Some(Duration::ZERO)
    }
}
