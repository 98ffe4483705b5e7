//! The fitted sum of tables, as data that can be stored, and its predictions.

use rayon::prelude::*;

use super::axis::Axis;
use crate::base::{Error, require};
use crate::coding::NamedTable;

/// Predicts the target as an intercept and one effect from each of some small tables.
///
/// That sum is the *link*: the prediction itself for numbers, the log odds of the second class
/// for two classes, and for more classes one score for each, whose softmax is the prediction.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Model {
    /// The target, with a cell for each class. `None` if it was read as numbers.
    pub classes: Option<Axis>,
    /// One for each part of the link.
    pub intercept: Vec<f64>,
    /// For each part of the link, which of a cell's effects it takes. Merged classes share one.
    pub effect_of_part: Vec<usize>,
    /// The columns that it needs.
    pub axes: Vec<Axis>,
    /// One for each term.
    pub tables: Vec<EffectTable>,
}

/// The effects of one to three columns. Over the fitted rows their mean is zero, and with several
/// columns it is so within each cell of each of them.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct EffectTable {
    /// One for each column.
    pub sides: Vec<Side>,
    /// For each cell in turn, its effect or effects. The last side changes fastest.
    pub effects: Vec<f64>,
    /// The weight of the fitted rows in each cell.
    pub rows: Vec<f64>,
}

impl EffectTable {
    /// The number of effects in a cell.
    pub(super) fn width(&self) -> usize {
        self.effects.len().checked_div(self.rows.len()).unwrap_or(0)
    }
}

/// How an [`EffectTable`] cuts one of its columns.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Side {
    /// A position among the [`Model::axes`].
    pub axis: usize,
    /// For each cell of that axis, its place on this side.
    pub place_of_cell: Vec<u32>,
    /// The number of places.
    pub places: usize,
}

impl Model {
    /// For each row in turn, a number or the probability of each class.
    ///
    /// Columns are found by name, and others are ignored. A number that was not seen gets the
    /// effect of the nearest one that was. A new category gets the mean effect, which is none, and
    /// so does a gap in a column that had none.
    ///
    /// # Errors
    /// If a column is lacking or holds another sort of values than it did, or the model is damaged.
    pub fn predict(&self, table: &NamedTable<'_>) -> Result<Vec<f64>, Error> {
        let cells = self.read(table)?;
        let mut links = self.intercept.repeat(table.rows());
        self.tables.iter().for_each(|one| self.add(one, &cells, &mut links));
        if self.classes.is_none() {
            return Ok(links);
        }
        if let [_] = self.intercept[..] {
            links = links.into_iter().flat_map(|log_odds| [0.0, log_odds]).collect();
        }
        for scores in links.chunks_exact_mut(self.intercept.len().max(2)) {
            let highest = scores.iter().copied().fold(f64::MIN, f64::max);
            scores.iter_mut().for_each(|score| *score = (*score - highest).exp());
            let total: f64 = scores.iter().sum();
            scores.iter_mut().for_each(|score| *score /= total);
        }
        Ok(links)
    }

    /// For each table, what it adds to each part of each row's link.
    ///
    /// # Errors
    /// As for [`Self::predict`].
    pub fn contributions(&self, table: &NamedTable<'_>) -> Result<Vec<Vec<f64>>, Error> {
        let cells = self.read(table)?;
        let of_table = |one: &EffectTable| {
            let mut links = vec![0.0; table.rows() * self.intercept.len()];
            self.add(one, &cells, &mut links);
            links
        };
        Ok(self.tables.par_iter().map(of_table).collect())
    }

    fn add(&self, table: &EffectTable, cells: &[Vec<Option<u32>>], links: &mut [f64]) {
        let width = table.width();
        for (row, link) in links.chunks_exact_mut(self.intercept.len()).enumerate() {
            let cell = table.sides.iter().try_fold(0, |outer, side| {
                let place = side.place_of_cell[cells[side.axis][row]? as usize];
                Some(outer * side.places + place as usize)
            });
            let Some(cell) = cell else { continue };
            for (part, at) in link.iter_mut().zip(&self.effect_of_part) {
                *part += table.effects[cell * width + at];
            }
        }
    }

    /// For each axis, each row's cell.
    fn read(&self, table: &NamedTable<'_>) -> Result<Vec<Vec<Option<u32>>>, Error> {
        require!(
            self.is_whole(),
            "the model is damaged: its parts do not fit each other; fit it again"
        );
        let of_axis = |axis @ Axis { name, .. }: &Axis| {
            let column = table.columns.iter().find(|column| column.name == *name);
            let lacking = || format!("the model needs column {name:?}, which the table lacks");
            axis.read(column.ok_or_else(|| Error::Input(lacking()))?)
        };
        self.axes.par_iter().map(of_axis).collect::<Vec<_>>().into_iter().collect()
    }

    /// A stored model may have been changed.
    fn is_whole(&self) -> bool {
        let axis_fits = |axis: &Axis| {
            axis.least.len() == axis.most.len() && axis.texts.len() <= axis.most.len()
        };
        let side_fits = |side: &Side| {
            self.axes.get(side.axis).is_some_and(|axis| axis.cells() == side.place_of_cell.len())
                && side.place_of_cell.iter().all(|&place| (place as usize) < side.places)
        };
        let table_fits = |table: &EffectTable| {
            let cells =
                table.sides.iter().fold(1_usize, |cells, side| cells.saturating_mul(side.places));
            table.sides.iter().all(side_fits)
                && cells == table.rows.len().max(1)
                && self.effect_of_part.iter().all(|&at| at < table.width())
        };
        self.effect_of_part.len() == self.intercept.len()
            && !self.intercept.is_empty()
            && self.axes.iter().all(axis_fits)
            && self.tables.iter().all(table_fits)
    }
}
