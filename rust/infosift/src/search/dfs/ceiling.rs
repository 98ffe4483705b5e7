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

use super::worker::{Worker, reach};
use crate::score::{Bound, Gain};
use crate::search::state::{Child, SearchContext, SweepLimits};

/// Fewer children are searched sooner than their ceilings are computed.
const FEWEST_CHILDREN: usize = 4;
/// With more rows than this, the splits of one parent could overrun the time limit.
const ROWS_WORTH_A_CLOCK: usize = 10_000;
/// A split visits the rows out of order. For each this many that it moves, it misses the cache
/// enough to take as long as counting one more set, up to a limit.
const ROWS_PER_EXTRA_SET: usize = 15_000;
const MOST_EXTRA_SETS: usize = 60;

impl Worker<'_> {
    /// Lowers the children's ceilings for as long as that can bring one under its demand.
    pub(super) fn lower_ceilings(&mut self, children: &mut [Child], limits: &SweepLimits<'_>) {
        let size = self.prefixes.columns().len();
        if self.context.options.bound != Bound::Ceiling
            || size + 2 > limits.size_limit
            || self.is_wide_last_level(children)
            || children.len() < FEWEST_CHILDREN
            || !self.ceiling_payoffs.allow(size)
        {
            return;
        }
        let Self { context, prefixes, threshold, entropy, .. } = self;
        let (SearchContext { table, terms, .. }, cells) = (*context, prefixes.cells());
        let (fewest_levels, most_cells) = reach(context, cells, children);
        let demand = |lead: &Child| {
            let fewest = cells * table.levels(lead.column) * fewest_levels;
            threshold.demand(size + 2, fewest, most_cells)
        };
        prefixes.settle_but(0);
        let gain = entropy.start(prefixes.partition(), table, terms);
        let headroom = gain + entropy.value();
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
            entropy.split(&table.minority(child.column), table, &terms.xlogx);
            ceiling = headroom - entropy.value();
            let is_cut = ceiling < demand && child.ceiling >= demand;
            let moved = if is_tall { table.rows() - table.commonest_rows(child.column) } else { 0 };
            saved += if is_cut { later.min(10).pow(2) as i32 / 2 } else { 0 };
            saved -= 1 + (moved / ROWS_PER_EXTRA_SET).min(MOST_EXTRA_SETS) as i32;
            child.ceiling = child.ceiling.min(ceiling);
        }
        self.ceiling_payoffs.record(size, saved);
    }
}
