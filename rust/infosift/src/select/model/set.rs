//! One to three columns, and the ways to cut them into a table.

use std::f64::consts::LN_2;
use std::sync::Arc;

use super::predictor::{Predictor, Resolution};
use crate::select::constants::{DEPTHS, JOINT_DEPTHS, MOST_CELLS_PER_ROW};
use crate::table::{Code, with_codes};

pub(crate) struct Set<'a> {
    /// Rising positions among the predictors.
    pub(crate) columns: Vec<usize>,
    /// Those predictors.
    pub(crate) members: Vec<&'a Predictor<'a>>,
    /// For several columns, the finest cut of each. The rows are summed once, in the cells that
    /// these give. One column has its own codes and no parts, unless it has too many categories.
    pub(crate) parts: Vec<Resolution>,
    pub(super) grids: Vec<Tabulation>,
}

/// One way to cut the columns of a joint table.
pub(super) struct Tabulation {
    /// From the finest cells to its own.
    pub(super) merge: Resolution,
    /// For each column, from its own cells to those of the other columns.
    pub(super) margins: Vec<Resolution>,
    /// The log of the number of grids that its reading of the columns tries.
    pub(super) cost: f64,
}

impl<'a> Set<'a> {
    pub(crate) fn new(all: &'a [Predictor<'a>], columns: &[usize], outputs: usize) -> Arc<Self> {
        let members = Vec::from_iter(columns.iter().map(|&at| &all[at]));
        let pooled = if let [only] = members[..] { only.pooled(outputs) } else { None };
        let cuts = match (&members[..], &pooled) {
            ([only], Some(pooled)) => {
                [only.at_depth(DEPTHS), pooled].map(|cut| (vec![cut], LN_2)).into()
            }
            ([_], None) => Vec::new(),
            _ => cuts(&members),
        };
        let finest = |at: usize| cuts.iter().map(|cut| cut.0[at]).max_by_key(|part| part.cells);
        let parts = Vec::from_iter((0..columns.len()).filter_map(finest).cloned());
        let grid = |(own, cost): &(Vec<&Resolution>, f64)| Tabulation {
            merge: merged(&parts, own),
            margins: (0..own.len()).map(|at| without(own, at)).collect(),
            cost: *cost,
        };
        let grids = cuts.iter().map(grid).collect();
        Arc::new(Self { columns: columns.into(), members, parts, grids })
    }

    /// How its table cuts each column: into its part, or else into its own codes.
    pub(crate) fn sides(&self) -> &[Resolution] {
        let own = self.members[0].at_depth(usize::MAX);
        if self.parts.is_empty() { std::slice::from_ref(own) } else { &self.parts }
    }

    pub(crate) fn cells(&self) -> usize {
        self.sides().iter().map(|side| side.cells).product()
    }

    /// Each row's cell. The last column changes fastest.
    pub(crate) fn joint_cells(&self) -> Vec<u32> {
        let (mut keys, mut stride) = (vec![0; self.members[0].coding.column().rows()], 1);
        for (member, part) in self.members.iter().zip(self.sides()).rev() {
            // With room for every byte, the look-up of one needs no check.
            let mut offsets = Vec::from_iter(part.cell_of.iter().map(|cell| cell * stride));
            offsets.resize(offsets.len().max(256), 0);
            assert!(offsets.len() >= 256);
            with_codes!(member.coding.column(), |codes| {
                keys.iter_mut().zip(codes).for_each(|(key, code)| *key += offsets[code.index()]);
            });
            stride *= part.cells as u32;
        }
        keys
    }
}

/// The resolutions of the columns in each grid, and its cost.
fn cuts<'a>(set: &[&'a Predictor<'_>]) -> Vec<(Vec<&'a Resolution>, f64)> {
    let (most, deepest) = ((MOST_CELLS_PER_ROW * set[0].rows).max(256.0), 7 - set.len());
    // Merging categories that have no order mostly loses their effects, so they stay fine.
    let at_depth = |depth: usize, as_labels: bool| {
        let of = |predictor: &&'a Predictor<'_>| {
            let holds_labels = predictor.ordered == 0 || (as_labels && predictor.is_ordinal);
            predictor.at_depth(if holds_labels { deepest } else { depth })
        };
        Vec::from_iter(set.iter().map(of))
    };
    let may_be_labels = |one: &&Predictor<'_>| one.is_ordinal && one.ordered > 4;
    let mut cuts: Vec<(Vec<&Resolution>, f64)> = Vec::new();
    for as_labels in set.iter().any(may_be_labels).then_some(true).into_iter().chain([false]) {
        let depths = JOINT_DEPTHS.into_iter().filter(|&depth| depth <= deepest);
        let grids = depths.map(|depth| (depth, at_depth(depth, as_labels)));
        let grids = grids.filter(|(depth, parts)| *depth == 1 || cells(parts) as f64 <= most);
        let mut grids = Vec::from_iter(grids.map(|grid| grid.1));
        grids.dedup();
        let cost = (grids.len() as f64).ln();
        grids.retain(|parts| cuts.iter().all(|cut| cut.0 != *parts));
        cuts.extend(grids.into_iter().map(|parts| (parts, cost)));
    }
    cuts
}

fn cells(parts: &[&Resolution]) -> usize {
    parts.iter().map(|part| part.cells).product()
}

/// From the joint cells of some resolutions to those of coarser ones, in which they are nested.
fn merged(fine: &[Resolution], coarse: &[&Resolution]) -> Resolution {
    let mut cell_of = vec![0];
    for (fine, coarse) in fine.iter().zip(coarse) {
        let mut own = vec![0; fine.cells];
        fine.cell_of.iter().zip(&coarse.cell_of).for_each(|(&from, &to)| own[from as usize] = to);
        let split = |&outer: &u32| own.iter().map(move |cell| outer * coarse.cells as u32 + cell);
        cell_of = cell_of.iter().flat_map(split).collect();
    }
    Resolution { cell_of, cells: cells(coarse) }
}

/// Merges the joint cells that differ only in the part at this position.
fn without(parts: &[&Resolution], position: usize) -> Resolution {
    let (inner, dropped) = (cells(&parts[position + 1..]), parts[position].cells);
    let merge = |key: usize| (key / (inner * dropped) * inner + key % inner) as u32;
    Resolution { cell_of: (0..cells(parts)).map(merge).collect(), cells: cells(parts) / dropped }
}
