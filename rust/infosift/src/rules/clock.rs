//! Remembers whether any work was left out for lack of time.

use std::sync::OnceLock;

use crate::base::Run;

pub(super) struct Clock<'a> {
    pub(super) run: Run<'a>,
    /// The first stage that left work out.
    pub(super) stopped_in: OnceLock<&'static str>,
}

impl Clock<'_> {
    pub(super) fn cut_short(&self) {
        self.stopped_in.get_or_init(|| self.run.control.progress().stage);
    }

    /// Ask only before work that is left out if the answer is no.
    pub(super) fn has_time(&self) -> bool {
        let is_over = self.run.is_over();
        if is_over {
            self.cut_short();
        }
        !is_over
    }
}
