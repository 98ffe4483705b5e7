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
use super::partition::Partition;
use super::path::Path;
use super::score::Gain;

#[derive(Default)]
pub(crate) struct Ceilings {
    current: Partition,
    next: Partition,
}

impl Ceilings {
    /// Lowers the children's ceilings for as long as that can bring one under `demand`.
    pub(crate) fn lower(
        &mut self,
        engine: &Engine<'_>,
        path: &mut Path<'_>,
        children: &mut [Child],
        inherited_impurity: Gain,
        demand: Gain,
    ) {
        let Engine { table, terms, .. } = engine;
        let min_children: usize = 3;
        if children.len() < min_children && inherited_impurity == 0 {
            return;
        }
        let mut cursors = std::mem::take(&mut path.cursors);
        let parent = path.partition();
        let mut impurity = parent.impurity(table, terms);
        let headroom = parent.gain(table, terms) + impurity;
        let mut refining = children.len() >= min_children;
        for (refined, child) in children.iter_mut().rev().enumerate() {
            refining &= headroom - impurity < demand;
            child.impurity = inherited_impurity;
            if refining {
                let from = if refined == 0 { parent } else { &self.current };
                self.next.refine(from, table, child.column, &mut cursors);
                std::mem::swap(&mut self.current, &mut self.next);
                self.current.drop_pure_cells();
                impurity = self.current.impurity(table, terms);
                child.impurity = impurity;
            }
            child.ceiling = child.ceiling.min(headroom - child.impurity);
        }
        path.cursors = cursors;
    }
}
