//! Says when enough work has been done to make a look at the time worthwhile.

use super::context::SearchContext;

/// Rows × sets between two looks at the clock: some tens of microseconds.
const WORK_PER_POLL: usize = if cfg!(test) { 200 } else { 200_000 };

#[derive(Default)]
pub(crate) struct Clock {
    work: usize,
    unreported_sets: u64,
    ticked: bool,
}

impl Clock {
    /// Whether it has looked at the time since the last call.
    pub(crate) fn take_tick(&mut self) -> bool {
        std::mem::take(&mut self.ticked)
    }

    /// For sets that together cost as much as counting `rows` rows.
    pub(crate) fn is_over_after(
        &mut self,
        sets: u64,
        rows: usize,
        context: &SearchContext<'_>,
    ) -> bool {
        self.work += rows + 50;
        self.unreported_sets += sets;
        if self.work < WORK_PER_POLL {
            return false;
        }
        context.run.control.advance(self.unreported_sets);
        *self = Self { ticked: true, ..Self::default() };
        context.is_over()
    }
}
