//! What all the workers of one search share.

use std::sync::OnceLock;

use super::branch::Child;
use super::top_k::TopK;
use crate::base::Run;
use crate::count::{AtomTables, CountCache, EmptySet, KernelTables};
use crate::score::{Gain, Objective, Terms};
use crate::search::options::Options;
use crate::table::{MAX_CELLS, Table};

const ORDER_SCALE: Gain = 1024;

pub(crate) struct SearchContext<'a> {
    pub(crate) table: &'a Table<'a>,
    pub(crate) options: &'a Options,
    pub(crate) objective: &'a dyn Objective,
    pub(crate) terms: &'a Terms<'a>,
    pub(crate) kernel_tables: Option<&'a KernelTables>,
    /// Made when a subtree is first counted from atoms.
    pub(crate) atom_tables: &'a OnceLock<AtomTables>,
    pub(crate) empty_set: EmptySet<'a>,
    pub(crate) cache: &'a CountCache,
    /// For each column, its [`order_weight`].
    pub(crate) order_weights: &'a [Gain],
    pub(crate) top_k: &'a TopK,
    /// Each choice of codings for the given variables.
    pub(crate) starts: &'a [Vec<u32>],
    /// Sorted, and without the given variables.
    pub(crate) candidates: &'a [u32],
    /// The number of variables that every set starts with.
    pub(crate) given: usize,
    pub(crate) max_size: usize,
    pub(crate) run: Run<'a>,
}

impl<'a> SearchContext<'a> {
    /// The same search on this table, or on weighted rows of it, which the cache passes over.
    pub(crate) fn on(&self, table: &'a Table<'a>) -> Self {
        Self { table, empty_set: EmptySet::new(table, self.terms), ..*self }
    }

    /// The potential of the empty set.
    pub(crate) fn highest_potential(&self) -> Gain {
        let classes = self.table.class_rows.iter().zip(&self.terms.kind_of_class);
        classes.map(|(&rows, &kind)| self.terms.kinds[kind as usize].potential.at(rows)).sum()
    }

    /// Least left to gain first: the strong columns go to branches that end early, and the later
    /// branches lack them.
    pub(crate) fn place_in_order(&self, child: &Child) -> Gain {
        (child.potential - child.gain) / ORDER_SCALE * self.order_weights[child.column as usize]
    }

    pub(crate) fn is_over(&self) -> bool {
        self.run.is_over()
    }

    /// The highest score that a potential allows with `fewest` cells or more.
    pub(crate) fn best_score(&self, potential: Gain, fewest: f64) -> f64 {
        let potential = self.terms.potential_in_nats(potential);
        best_score(self.objective, potential, fewest) + self.terms.rounding()
    }
}

/// Many values end a branch early too, so they move a column up in the order.
pub(crate) fn order_weight(levels: usize) -> Gain {
    (ORDER_SCALE as f64 * (levels as f64).powf(-0.125)) as Gain
}

/// Maximises the bound over the number of cells. Each round moves to the cells at which the score
/// so far is easiest to reach, which is Newton-Raphson on the least potential as a function of
/// the score; so it needs no concavity of the bound itself.
pub(crate) fn best_score(objective: &dyn Objective, potential: f64, fewest: f64) -> f64 {
    let at = |cells: f64| objective.bound_line(cells.max(fewest).min(MAX_CELLS)).score(potential);
    let mut best = at(fewest);
    for _ in 0..100 {
        let next = at(objective.easiest_cells(best));
        if next <= best {
            break;
        }
        best = next;
    }
    best
}
