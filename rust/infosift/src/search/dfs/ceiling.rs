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

use super::payoff::PayoffTracker;
use crate::count::{ConditionalEntropy, PrefixCache};
use crate::score::Gain;
use crate::search::state::{Child, SearchContext};

/// Fewer children are searched sooner than their ceilings are computed.
const FEWEST_CHILDREN: usize = 4;
/// With more rows than this, the splits of one parent could overrun the time limit.
const ROWS_WORTH_A_CLOCK: usize = 10_000;
/// A split visits the rows out of order. For each this many that it moves, it misses the cache
/// enough to take as long as counting one more set, up to a limit.
const ROWS_PER_EXTRA_SET: usize = 15_000;
const MOST_EXTRA_SETS: usize = 60;

pub(crate) struct Ceilings {
    conditional_entropy: ConditionalEntropy,
    /// For each child: its demand, and the highest up to it.
    demands: Vec<(Gain, Gain)>,
    /// In sets counted.
    payoffs: PayoffTracker,
}

impl Ceilings {
    pub(crate) fn new() -> Self {
        Self {
            conditional_entropy: ConditionalEntropy::default(),
            demands: Vec::new(),
            payoffs: PayoffTracker::optimistic(),
        }
    }

    /// Forgets where ceilings did not pay.
    pub(crate) fn forget(&mut self) {
        self.payoffs = PayoffTracker::optimistic();
    }

    /// Lowers the children's ceilings for as long as that can bring one under its `demand`.
    pub(crate) fn lower(
        &mut self,
        context: &SearchContext<'_>,
        prefixes: &mut PrefixCache<'_>,
        children: &mut [Child],
        demand: impl FnMut(&Child) -> Gain,
    ) {
        let (SearchContext { table, terms, .. }, size) = (context, prefixes.columns().len());
        if children.len() < FEWEST_CHILDREN || !self.payoffs.allow(size) {
            return;
        }
        prefixes.settle_but(0);
        let gain = self.conditional_entropy.start(prefixes.partition(), table, terms);
        let headroom = gain + self.conditional_entropy.value();
        let (mut saved, is_tall) = (0, table.rows() > ROWS_WORTH_A_CLOCK);
        self.demands.clear();
        self.demands.extend(children.iter().map(demand).scan(Gain::MIN, |most, own| {
            *most = own.max(*most);
            Some((own, *most))
        }));
        let from_last = children.iter_mut().zip(&self.demands).rev().enumerate();
        let mut ceiling = gain;
        for (later, (child, &(demand, most_so_far))) in from_last {
            if ceiling >= most_so_far || (is_tall && context.is_over()) {
                break;
            }
            self.conditional_entropy.split(&table.minority(child.column), table, &terms.xlogx);
            ceiling = headroom - self.conditional_entropy.value();
            let is_cut = ceiling < demand && child.ceiling >= demand;
            let moved = if is_tall { table.rows() - table.commonest_rows(child.column) } else { 0 };
            saved += if is_cut { later.min(10).pow(2) as i32 / 2 } else { 0 };
            saved -= 1 + (moved / ROWS_PER_EXTRA_SET).min(MOST_EXTRA_SETS) as i32;
            child.ceiling = child.ceiling.min(ceiling);
        }
        self.payoffs.record(size, saved);
    }
}
