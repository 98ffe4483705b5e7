//! Decides when a worker counts a subtree by [`Atoms`], and moves them along with it.
//!
//! Atoms pay where many rows are alike or ceilings cut often, which shows only on the way. So a
//! worker keeps a balance, and goes back to counting rows when that runs low.

use super::worker::Worker;
use crate::count::{AtomTables, AtomTerms, Atoms};
use crate::score::Bound;
use crate::search::state::{Child, SearchContext, SweepLimits};

/// A smaller subtree is over before its atoms are sorted.
const FEWEST_CHILDREN: usize = if cfg!(test) { 3 } else { 5 };
const FEWEST_SIZES: usize = 3;
/// Columns of more values leave few rows alike, and their full tables are quicker to count.
const MOST_MEAN_LEVELS: f64 = 5.5;

/// Rough costs, in cycles a row and an atom.
const SORT: f64 = 80.0;
const ATOM: f64 = 12.0;
/// In cycles a cell of a child, and a parent counted from rows.
const CELL: f64 = 1.5;
const PARENT: f64 = 1500.0;
/// A lead that is cut saves its own children and some of theirs.
const PARENTS_PER_CUT: f64 = 1.5;
/// Limits of the balance, and what each parent counted from rows adds to it.
const MOST_DEBT: f64 = if cfg!(test) { 200.0 } else { 400.0 };
const MOST_CREDIT: f64 = 4000.0;
const RECOVERY: f64 = if cfg!(test) { 100.0 } else { 0.25 };

impl Worker<'_> {
    /// Starts the atoms for the current set's subtree, if it suits them.
    pub(super) fn start_atoms(&mut self, children: &[Child], limits: &SweepLimits<'_>) -> bool {
        let SearchContext { table, terms, atom_tables, options, .. } = *self.context;
        let set = self.prefixes.columns();
        let columns = children.iter().map(|child| child.column);
        let levels = columns.clone().map(|column| table.levels(column));
        let suits = options.bound == Bound::Ceiling
            && self.atoms_balance >= 0.0
            && children.len() >= FEWEST_CHILDREN
            && set.len() + FEWEST_SIZES <= limits.size_limit
            && levels.sum::<f64>() <= MOST_MEAN_LEVELS * children.len() as f64
            && Atoms::can_hold(table, columns.clone().chain(set.iter().copied()));
        if suits {
            let tables = atom_tables.get_or_init(|| AtomTables::new(table, terms));
            self.atoms_balance -= SORT;
            self.atoms.start(table, AtomTerms { tables, terms }, set, &Vec::from_iter(columns));
        }
        suits
    }

    /// A child of the current set, under the ceiling that the atoms give it if there are any.
    pub(super) fn tightened(&self, child: Child) -> Child {
        if !self.atoms.is_active() {
            return child;
        }
        Child { ceiling: child.ceiling.min(self.atoms.ceiling(child.column)), ..child }
    }

    /// Moves the atoms on to the lead, which is the first that remains, if it has candidates left.
    pub(super) fn advance_atoms(&mut self, remaining: &[Child], limits: &SweepLimits<'_>) {
        let is_wanted = !self.candidates.is_empty();
        if !self.atoms.is_active() {
            let recovered = if is_wanted { RECOVERY } else { 0.0 };
            self.atoms_balance = (self.atoms_balance + recovered).min(MOST_CREDIT);
            return;
        }
        if is_wanted {
            self.narrow(remaining);
        }
        if self.prefixes.columns().len() + 2 <= limits.size_limit {
            self.atoms_balance = (self.atoms_balance + self.saving(remaining)).min(MOST_CREDIT);
        }
        if self.atoms_balance < -MOST_DEBT {
            self.atoms.stop();
        } else if !self.candidates.is_empty() {
            self.atoms.push(remaining[0].column);
        }
    }

    /// What counting the lead's children from rows would cost, less what the atoms do.
    fn saving(&self, remaining: &[Child]) -> f64 {
        let (table, candidates) = (self.context.table, &self.candidates);
        let (atoms, cells) = self.atoms.extent();
        let rows = table.rows() as f64;
        let from_rows = |children: usize, levels: f64| {
            (2.0 + 1.5 * children as f64).min(8.0 + 0.15 * levels) + PARENT / rows
        };
        if candidates.is_empty() {
            return PARENTS_PER_CUT * from_rows(remaining.len() - 1, 2.0 * remaining.len() as f64);
        }
        let levels: f64 = candidates.iter().map(|&column| table.levels(column)).sum();
        let cells = (cells as f64 * table.levels(remaining[0].column)).min(atoms as f64);
        from_rows(candidates.len(), levels) - (ATOM * atoms as f64 + CELL * cells * levels) / rows
    }

    /// Gives up the siblings before the lead, and keeps the candidates that the lower ceilings
    /// leave viable.
    fn narrow(&mut self, remaining: &[Child]) {
        self.atoms.narrow(remaining.iter().map(|child| child.column));
        let (lead, chosen) = (self.tightened(remaining[0]), self.candidates.len());
        let Self { context, prefixes, threshold, candidates, .. } = self;
        let (table, size) = (context.table, prefixes.columns().len() + 2);
        let cells = prefixes.cells() * table.levels(lead.column);
        let most_cells = candidates.iter().fold(cells, |all, &column| all * table.levels(column));
        candidates.retain(|&column| {
            let ceiling = lead.ceiling.min(self.atoms.ceiling(column));
            threshold.keeps(ceiling, size, cells * table.levels(column), most_cells)
        });
        self.tally.pruned += (chosen - candidates.len()) as u64;
    }
}
