//! One to three columns, and the ways to cut them into a table.

use std::sync::Arc;

use super::predictor::{Predictor, Resolution};
use crate::select::constants::{JOINT_DEPTHS, MOST_CELLS_PER_ROW};
use crate::table::{Code, with_codes};

pub(crate) struct Set {
    /// Rising positions among the predictors.
    pub(crate) columns: Vec<usize>,
    /// For several columns, the finest cut of each. The rows are summed once, in the cells that
    /// these give. One column has its own codes and no parts, unless it has too many categories.
    pub(crate) parts: Vec<Resolution>,
    pub(super) grids: Vec<Grid>,
}

/// One way to cut the columns of a joint table.
pub(super) struct Grid {
    /// From the finest cells to its own.
    pub(super) merge: Resolution,
    /// For each column, from its own cells to those of the other columns.
    pub(super) margins: Vec<Resolution>,
    /// The log of the number of grids that its reading of the columns tries.
    pub(super) cost: f64,
}

impl Set {
    pub(crate) fn new(
        predictors: &[Predictor<'_>],
        columns: &[usize],
        outputs: usize,
    ) -> Arc<Self> {
        let mut set = Self { columns: columns.into(), parts: Vec::new(), grids: Vec::new() };
        let first = &predictors[columns[0]];
        let pooled = (columns.len() == 1).then(|| first.pooled(outputs)).flatten();
        if columns.len() > 1 || pooled.is_some() {
            let cuts = match &pooled {
                Some(pooled) => {
                    [first.at_depth(5), pooled].map(|cut| (vec![cut], 2_f64.ln())).into()
                }
                None => cuts(predictors, columns),
            };
            let finest = |at: usize| cuts.iter().map(|cut| cut.0[at]).max_by_key(|part| part.cells);
            set.parts = (0..columns.len()).filter_map(finest).cloned().collect();
            let grid = |(parts, cost): &(Vec<&Resolution>, f64)| Grid {
                merge: merged(&set.parts, parts),
                margins: (0..parts.len()).map(|at| without(parts, at)).collect(),
                cost: *cost,
            };
            set.grids = cuts.iter().map(grid).collect();
        }
        Arc::new(set)
    }

    pub(crate) fn cells(&self, predictors: &[Predictor<'_>]) -> usize {
        match self.parts[..] {
            [] => predictors[self.columns[0]].column.levels(),
            _ => self.parts.iter().map(|part| part.cells).product(),
        }
    }

    /// Each row's cell, where there are parts. The last column changes fastest.
    pub(crate) fn joint_cells(&self, predictors: &[Predictor<'_>]) -> Vec<u32> {
        let (mut keys, mut stride) = (vec![0; predictors[0].column.rows()], 1);
        for (&at, part) in self.columns.iter().zip(&self.parts).rev() {
            // With room for every byte, the look-up of one needs no check.
            let mut offsets = Vec::from_iter(part.cell_of.iter().map(|cell| cell * stride));
            offsets.resize(offsets.len().max(256), 0);
            assert!(offsets.len() >= 256);
            with_codes!(predictors[at].column, |codes| {
                keys.iter_mut().zip(codes).for_each(|(key, code)| *key += offsets[code.index()]);
            });
            stride *= part.cells as u32;
        }
        keys
    }
}

/// The resolutions of the columns in each grid, and its cost.
fn cuts<'a>(predictors: &'a [Predictor<'_>], set: &[usize]) -> Vec<(Vec<&'a Resolution>, f64)> {
    let (most, deepest) = ((MOST_CELLS_PER_ROW * predictors[0].rows).max(256.0), 7 - set.len());
    // Merging categories that have no order mostly loses their effects, so they stay fine.
    let at_depth = |depth: usize, as_labels: bool| {
        let of = |predictor: &'a Predictor<'_>| {
            let holds_labels = predictor.ordered == 0 || (as_labels && predictor.is_ordinal);
            predictor.at_depth(if holds_labels { deepest } else { depth })
        };
        Vec::from_iter(set.iter().map(|&at| of(&predictors[at])))
    };
    let may_be_labels = |&at: &usize| predictors[at].is_ordinal && predictors[at].ordered > 4;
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
