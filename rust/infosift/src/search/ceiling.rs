//! The ceiling bound: a branch can gain no more than all its columns together reveal.
//!
//! A score's gain falls short of the plug-in gain by an amount that refinement never lowers. So
//! for X ⊆ Z ⊆ X ∪ C,
//!
//! ```text
//! G(Z) ≤ G(X) + n·H(Y | X) − n·H(Y | X ∪ C)
//! ```
//!
//! Siblings come strongest first, so the later ones lack the strong columns. Their sets X ∪ C are
//! nested, and one refinement each computes them, last sibling first.

use super::branch::Child;
use super::engine::Engine;
use super::impurity::Impurity;
use super::path::Path;
use super::score::Gain;

/// A smaller family is searched sooner than its ceilings are computed.
const FEWEST_CHILDREN: usize = 4;
/// While ceilings do not pay at some size, only one family in this many tries them.
const RETRY_INTERVAL: u32 = 48;
const MOST_CREDIT: i32 = 200;
/// With more rows than this, the refinements of one family could overrun the time limit.
const ROWS_WORTH_A_CLOCK: usize = 10_000;

#[derive(Default)]
pub(crate) struct Ceilings {
    impurity: Impurity,
    /// For each child: its demand, and the highest up to it.
    demands: Vec<(Gain, Gain)>,
    accounts: Vec<Account>,
}

/// What ceilings have saved among the sets of one size, less what they cost, in refinements.
#[derive(Clone, Copy, Default)]
struct Account {
    credit: i32,
    families: u32,
}

impl Account {
    fn allows(&mut self) -> bool {
        self.families = self.families.wrapping_add(1);
        self.credit >= 0 || self.families.is_multiple_of(RETRY_INTERVAL)
    }

    fn book(&mut self, saved: i32) {
        self.credit = (self.credit + saved).clamp(-MOST_CREDIT / 20, MOST_CREDIT);
    }
}

impl Ceilings {
    /// Lowers the children's ceilings for as long as that can bring one under its `demand`.
    pub(crate) fn lower(
        &mut self,
        engine: &Engine<'_>,
        path: &mut Path<'_>,
        children: &mut [Child],
        inherited_impurity: Gain,
        demand: impl FnMut(&Child) -> Gain,
    ) {
        let (Engine { table, terms, .. }, size) = (engine, path.columns().len());
        if self.accounts.len() <= size {
            self.accounts.resize(size + 1, Account { credit: MOST_CREDIT / 20, families: 0 });
        }
        let mut refining = children.len() >= FEWEST_CHILDREN && self.accounts[size].allows();
        if !refining && inherited_impurity == 0 {
            return;
        }
        path.settle_but(0);
        let parent = path.partition();
        let mut impurity = if refining {
            self.impurity.start(parent, table, &terms.xlogx);
            self.impurity.value()
        } else {
            parent.impurity(table, terms)
        };
        let headroom = parent.sums(table, terms).gain + impurity;
        let (mut saved, is_tall) = (0, table.rows() > ROWS_WORTH_A_CLOCK);
        self.demands.clear();
        self.demands.extend(children.iter().map(demand).scan(Gain::MIN, |most, own| {
            *most = own.max(*most);
            Some((own, *most))
        }));
        let from_last = children.iter_mut().zip(&self.demands).rev().enumerate();
        for (later, (child, &(demand, most_so_far))) in from_last {
            refining &= headroom - impurity < most_so_far && !(is_tall && engine.is_over());
            child.impurity = inherited_impurity;
            if refining {
                self.impurity.split(&table.minority(child.column), table, &terms.xlogx);
                impurity = self.impurity.value();
                child.impurity = impurity;
                let is_cut = headroom - impurity < demand && child.ceiling >= demand;
                saved += if is_cut { later.min(10).pow(2) as i32 / 2 } else { 0 } - 1;
            }
            child.ceiling = child.ceiling.min(headroom - child.impurity);
        }
        self.accounts[size].book(saved);
    }
}
