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
//! nested, and splitting the cells by one column each computes them, last sibling first.

use super::account::Accounts;
use super::branch::Child;
use super::engine::Engine;
use super::impurity::Impurity;
use super::path::Path;
use super::score::Gain;

/// A smaller family is searched sooner than its ceilings are computed.
const FEWEST_CHILDREN: usize = 4;
/// With more rows than this, the splits of one family could overrun the time limit.
const ROWS_WORTH_A_CLOCK: usize = 10_000;

pub(crate) struct Ceilings {
    impurity: Impurity,
    /// For each child: its demand, and the highest up to it.
    demands: Vec<(Gain, Gain)>,
    /// In columns added.
    accounts: Accounts,
}

impl Ceilings {
    pub(crate) fn new() -> Self {
        Self { impurity: Impurity::default(), demands: Vec::new(), accounts: Accounts::hopeful() }
    }

    /// Lowers the children's ceilings for as long as that can bring one under its `demand`.
    pub(crate) fn lower(
        &mut self,
        engine: &Engine<'_>,
        path: &mut Path<'_>,
        children: &mut [Child],
        demand: impl FnMut(&Child) -> Gain,
    ) {
        let (Engine { table, terms, .. }, size) = (engine, path.columns().len());
        if children.len() < FEWEST_CHILDREN || !self.accounts.allow(size) {
            return;
        }
        path.settle_but(0);
        let gain = self.impurity.start(path.partition(), table, terms);
        let headroom = gain + self.impurity.value();
        let (mut saved, is_tall) = (0, table.rows() > ROWS_WORTH_A_CLOCK);
        self.demands.clear();
        self.demands.extend(children.iter().map(demand).scan(Gain::MIN, |most, own| {
            *most = own.max(*most);
            Some((own, *most))
        }));
        let from_last = children.iter_mut().zip(&self.demands).rev().enumerate();
        let mut ceiling = gain;
        for (later, (child, &(demand, most_so_far))) in from_last {
            if ceiling >= most_so_far || (is_tall && engine.is_over()) {
                break;
            }
            self.impurity.split(&table.minority(child.column), table, &terms.xlogx);
            ceiling = headroom - self.impurity.value();
            let is_cut = ceiling < demand && child.ceiling >= demand;
            saved += if is_cut { later.min(10).pow(2) as i32 / 2 } else { 0 } - 1;
            child.ceiling = child.ceiling.min(ceiling);
        }
        self.accounts.book(size, saved);
    }
}
