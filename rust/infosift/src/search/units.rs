//! Assesses sets on rows that are not one observation each: rows that have weights, that come in
//! units such as patients, or that follow their neighbours.

use statrs::function::gamma::ln_gamma;

use super::assess::{GRID, concentration};
use crate::coding::Coding;

/// Rows with their units, classes and weights. The weights add up to the effective number of units.
pub(super) struct Observations {
    rows: Vec<Row>,
    /// Each class's share of the weight.
    shares: Vec<f64>,
}

#[derive(Clone, Copy)]
struct Row {
    cell: u32,
    unit: u32,
    class: u32,
    weight: f64,
}

impl Observations {
    /// The rows of a unit share one observation. If `are_weights`, it has their mean weight;
    /// otherwise `counts` only say how they share it. Without `units`, each row is one.
    pub(super) fn new(
        target: &Coding,
        units: Option<&Coding>,
        counts: Option<&[u64]>,
        are_weights: bool,
    ) -> Self {
        let classes = target.indices();
        let units = units.map_or_else(|| (0..classes.len() as u32).collect(), Coding::indices);
        let (mut totals, mut sizes) = (vec![0.0; units.len()], vec![0.0; units.len()]);
        let row = |(at, (unit, class)): (usize, (u32, u32))| {
            let weight = counts.map_or(1.0, |counts| counts[at] as f64);
            totals[unit as usize] += weight;
            sizes[unit as usize] += if are_weights { 1.0 } else { weight };
            Row { cell: 0, unit, class, weight }
        };
        let mut rows = Vec::from_iter(units.into_iter().zip(classes).enumerate().map(row));
        let means = || totals.iter().zip(&sizes).filter(|(_, n)| **n > 0.0).map(|(w, n)| w / n);
        let total: f64 = means().sum();
        let to_effective = total / means().map(|mean| mean * mean).sum::<f64>();
        let mut shares = vec![0.0; target.levels];
        for row in &mut rows {
            row.weight /= sizes[row.unit as usize];
            shares[row.class as usize] += row.weight / total;
            row.weight *= to_effective;
        }
        Self { rows, shares }
    }

    /// The rows in the order of their cells, then of their units and classes. Each run of
    /// `inflation` rows becomes one unit.
    fn by_cell(&self, cells: &Coding, inflation: f64) -> Vec<Row> {
        let row = |(row, cell): (&Row, u32)| Row {
            cell,
            unit: (f64::from(row.unit) / inflation) as u32,
            weight: row.weight / inflation,
            ..*row
        };
        let mut rows = Vec::from_iter(self.rows.iter().zip(cells.indices()).map(row));
        rows.sort_unstable_by_key(|row| (row.cell, row.unit, row.class));
        rows
    }

    /// The log Bayes factor and, if it is wanted, the share explained when each unit is predicted
    /// from the others. Each is at its best concentration.
    pub(super) fn assess(&self, cells: &Coding, inflation: f64, explains: bool) -> (f64, f64) {
        let weight = |rows: &[Row]| rows.iter().map(|row| row.weight).sum::<f64>();
        let (rows, shares) = (self.by_cell(cells, inflation), &self.shares);
        let information = weight(&rows) * shares.iter().map(|p| -p * p.ln()).sum::<f64>();
        let (mut odds, mut gains) = ([0.0; GRID], [information; GRID]);
        let mut in_cell = vec![0.0; shares.len()];
        let add = |grid: &mut [f64; GRID], term: &dyn Fn(f64) -> f64| {
            grid.iter_mut().enumerate().for_each(|(step, sum)| *sum += term(concentration(step)));
        };
        for cell in rows.chunk_by(|a, b| a.cell == b.cell) {
            let (size, units) = (weight(cell), || cell.chunk_by(|a, b| a.unit == b.unit));
            cell.iter().for_each(|row| in_cell[row.class as usize] += row.weight);
            for unit in units().filter(|_| explains) {
                let others = (size - weight(unit)).max(0.0);
                for alike in unit.chunk_by(|a, b| a.class == b.class) {
                    let (own, class) = (weight(alike), alike[0].class as usize);
                    let (agreeing, share) = ((in_cell[class] - own).max(0.0), shares[class]);
                    add(&mut gains, &|prior| {
                        own * ((agreeing + prior * share) / (others + prior)).ln()
                    });
                }
            }
            // A cell of a few heavy units holds only its own effective number of them.
            let scale = (size / units().map(|unit| weight(unit).powi(2)).sum::<f64>()).min(1.0);
            add(&mut odds, &|prior| ln_gamma(prior) - ln_gamma(scale * size + prior));
            for class in cell.iter().map(|row| row.class as usize) {
                let (count, share) = (scale * std::mem::take(&mut in_cell[class]), shares[class]);
                if count > 0.0 {
                    let by_chance = count * share.ln();
                    add(&mut odds, &|prior| {
                        ln_gamma(count + prior * share) - ln_gamma(prior * share) - by_chance
                    });
                }
            }
        }
        let best = |grid: [f64; GRID]| grid.into_iter().fold(f64::NEG_INFINITY, f64::max);
        (best(odds), best(gains) / information)
    }
}
