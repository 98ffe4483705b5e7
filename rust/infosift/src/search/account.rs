//! Books whether an optional step pays, so that a worker mostly skips it where it does not.

/// While the step does not pay at some size, only one family in this many tries it.
const RETRY_INTERVAL: u32 = if cfg!(test) { 2 } else { 48 };
const MOST_CREDIT: i32 = 200;
const MOST_DEBT: i32 = 10;

/// What the step has saved less what it cost, by the size of the set.
pub(crate) struct Accounts {
    by_size: Vec<Account>,
    opening_credit: i32,
}

#[derive(Clone, Copy)]
struct Account {
    credit: i32,
    families: u32,
}

impl Accounts {
    /// The first families take the step.
    pub(crate) fn hopeful() -> Self {
        Self { by_size: Vec::new(), opening_credit: MOST_DEBT }
    }

    /// The first families skip it.
    pub(crate) fn wary() -> Self {
        Self { by_size: Vec::new(), opening_credit: -1 }
    }

    pub(crate) fn allow(&mut self, size: usize) -> bool {
        if self.by_size.len() <= size {
            self.by_size.resize(size + 1, Account { credit: self.opening_credit, families: 0 });
        }
        let account = &mut self.by_size[size];
        account.families = account.families.wrapping_add(1);
        account.credit >= 0 || account.families.is_multiple_of(RETRY_INTERVAL)
    }

    /// Books a step that was [allowed](Self::allow).
    pub(crate) fn book(&mut self, size: usize, saved: i32) {
        let credit = &mut self.by_size[size].credit;
        *credit = credit.saturating_add(saved).clamp(-MOST_DEBT, MOST_CREDIT);
    }
}
