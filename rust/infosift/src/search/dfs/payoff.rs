//! Books whether an optional step pays, so that a worker mostly skips it where it does not.

/// While the step does not pay at some size, only one parent in this many tries it.
const RETRY_INTERVAL: u32 = if cfg!(test) { 2 } else { 48 };
const MOST_CREDIT: i32 = 200;
const MOST_DEBT: i32 = 10;

/// What the step has saved less what it cost, by the size of the set.
pub(crate) struct PayoffTracker {
    by_size: Vec<Payoff>,
    opening_credit: i32,
}

#[derive(Clone, Copy)]
struct Payoff {
    credit: i32,
    parents: u32,
}

impl PayoffTracker {
    pub(crate) fn new(first_parents_try: bool) -> Self {
        Self { by_size: Vec::new(), opening_credit: if first_parents_try { MOST_DEBT } else { -1 } }
    }

    pub(crate) fn allow(&mut self, size: usize) -> bool {
        if self.by_size.len() <= size {
            self.by_size.resize(size + 1, Payoff { credit: self.opening_credit, parents: 0 });
        }
        let payoff = &mut self.by_size[size];
        payoff.parents = payoff.parents.wrapping_add(1);
        payoff.credit >= 0 || payoff.parents.is_multiple_of(RETRY_INTERVAL)
    }

    /// Books a step that was [allowed](Self::allow).
    pub(crate) fn record(&mut self, size: usize, saved: i32) {
        let credit = &mut self.by_size[size].credit;
        *credit = credit.saturating_add(saved).clamp(-MOST_DEBT, MOST_CREDIT);
    }
}
