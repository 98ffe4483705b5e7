//! The time limit of an estimate, which has nothing to show until it is whole.

use crate::base::{Error, Run, require};

impl Run<'_> {
    /// An error once the call was cancelled or its time has passed.
    pub(super) fn require_time(self) -> Result<(), Error> {
        let is_over = self.is_over();
        self.control.check()?;
        require!(
            !is_over,
            "time_limit passed before the estimate was finished, and a part of one says nothing; \
             raise time_limit or set it to None, or take a sample of the rows"
        );
        Ok(())
    }
}
