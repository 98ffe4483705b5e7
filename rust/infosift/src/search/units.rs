//! Assesses sets on rows that are not one observation each: rows that have weights, that come in
//! units such as patients, or that follow their neighbours.

use std::collections::BTreeMap;

use super::assess::concentration;
use super::constants::{DESIGN_MARGIN, GRID, LEAST_MEAN_COUNT};
use crate::coding::Coding;
use crate::math::log_gamma;

/// Weights as whole counts, and the count of one effective row, which is a power of two.
///
/// Multiplying all counts and α by one number leaves the smoothed score as it is.
pub(super) fn as_counts(effective_weights: &[f64]) -> (Vec<u64>, f64) {
    let mean = effective_weights.iter().sum::<f64>() / effective_weights.len() as f64;
    let counts_per_row = (LEAST_MEAN_COUNT / mean).log2().ceil().exp2();
    let count = |weight: &f64| ((weight * counts_per_row).round() as u64).max(1);
    (effective_weights.iter().map(count).collect(), counts_per_row)
}

/// Rows with their units, classes and weights. The weights add up to the effective number of units.
pub(super) struct Observations {
    /// In the order of their units and classes. Each is a cell of its own, numbered as in the table.
    rows: Vec<Row>,
    /// Each class's share of the weight.
    shares: Vec<f64>,
    /// For each class, at each concentration.
    log_gamma_of_priors: Vec<[f64; GRID]>,
    /// The same rows without their units, if they have any.
    apart: Option<Box<Self>>,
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
        let apart = units.map(|_| Box::new(Self::new(target, None, counts, are_weights)));
        let classes = target.indices();
        let units = units.map_or_else(|| (0..classes.len() as u32).collect(), Coding::indices);
        let (mut totals, mut sizes) = (vec![0.0; units.len()], vec![0.0; units.len()]);
        let row = |(at, (unit, class)): (usize, (u32, u32))| {
            let weight = counts.map_or(1.0, |counts| counts[at] as f64);
            totals[unit as usize] += weight;
            sizes[unit as usize] += if are_weights { 1.0 } else { weight };
            Row { cell: at as u32, unit, class, weight }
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
        rows.sort_by_key(|row| (row.unit, row.class));
        let logs = |share: &f64| std::array::from_fn(|at| log_gamma(concentration(at) * share));
        Self { rows, log_gamma_of_priors: shares.iter().map(logs).collect(), shares, apart }
    }

    /// The rows in the order of their cells, then of their units and classes. Each run of
    /// `inflation` rows becomes one unit.
    fn by_cell(&self, cells: &Coding, inflation: f64) -> Vec<Row> {
        let (mut rows, mut next, mut end) = (self.rows.clone(), cells.sizes(), 0);
        next.iter_mut().for_each(|place| end += std::mem::replace(place, end));
        let (cells, scale) = (cells.indices(), inflation.recip());
        for row in &self.rows {
            let (cell, unit) = (cells[row.cell as usize], (f64::from(row.unit) * scale) as u32);
            rows[next[cell as usize] as usize] =
                Row { cell, unit, weight: row.weight * scale, ..*row };
            next[cell as usize] += 1;
        }
        if inflation > 1.0 {
            let units = rows.chunk_by_mut(|a, b| (a.cell, a.unit) == (b.cell, b.unit));
            units.for_each(|unit| unit.sort_unstable_by_key(|row| row.class));
        }
        rows
    }

    /// The log Bayes factor and, if it is wanted, the share explained when each unit is predicted
    /// from the others. Each is at its best concentration.
    pub(super) fn assess(&self, coding: &Coding, inflation: f64, explains: bool) -> (f64, f64) {
        let weight = |rows: &[Row]| rows.iter().map(|row| row.weight).sum::<f64>();
        let (rows, shares) = (self.by_cell(coding, inflation), &self.shares);
        let information = weight(&rows) * shares.iter().map(|p| -p * p.ln()).sum::<f64>();
        let (mut sizes, mut counts, mut predictions) =
            (WeightedSum::default(), WeightedSum::default(), WeightedSum::default());
        let (mut in_cell, mut groups) = (vec![0.0; shares.len()], vec![0.0; shares.len()]);
        let mut by_shares = 0.0;
        for cell in rows.chunk_by(|a, b| a.cell == b.cell) {
            let (size, units) = (weight(cell), || cell.chunk_by(|a, b| a.unit == b.unit));
            cell.iter().for_each(|row| in_cell[row.class as usize] += row.weight);
            for unit in units().filter(|_| explains) {
                let others = (size - weight(unit)).max(0.0);
                for alike in unit.chunk_by(|a, b| a.class == b.class) {
                    let (own, class) = (weight(alike), alike[0].class as usize);
                    let agreeing = (in_cell[class] - own).max(0.0);
                    predictions.add([agreeing, others, shares[class]], own);
                }
            }
            // A cell of a few heavy units holds only its own effective number of them.
            let scale = (size / units().map(|unit| weight(unit).powi(2)).sum::<f64>()).min(1.0);
            sizes.add([scale * size], 1.0);
            for class in cell.iter().map(|row| row.class as usize) {
                let count = scale * std::mem::take(&mut in_cell[class]);
                if count > 0.0 {
                    counts.add([count, shares[class]], 1.0);
                    groups[class] += 1.0;
                    by_shares += count * shares[class].ln();
                }
            }
        }
        let (cells, best) = (sizes.weight(), |sums: [f64; GRID]| sums.into_iter().reduce(f64::max));
        let of_sizes = sizes.sums(|[size], prior| log_gamma(size + prior));
        let of_counts = counts.sums(|[count, share], prior| log_gamma(count + prior * share));
        let odds = std::array::from_fn(|step| {
            let priors = self.log_gamma_of_priors.iter().zip(&groups);
            let of_priors: f64 = priors.map(|(logs, groups)| groups * logs[step]).sum();
            cells * log_gamma(concentration(step)) - of_priors + of_counts[step] - of_sizes[step]
        });
        let likelihood = predictions.sums(|[agreeing, others, share], prior| {
            ((agreeing + prior * share) / (others + prior)).ln()
        });
        let [odds, likelihood] = [odds, likelihood].map(|sums| best(sums).unwrap_or_default());
        // Rows that vary within their units hold more than one observation a unit.
        let of_rows = self.apart.as_ref().map_or(f64::MIN, |apart| {
            apart.assess(coding, DESIGN_MARGIN * self.design_effect(&rows), false).0
        });
        ((odds - by_shares).max(of_rows), (information + likelihood) / information)
    }

    /// Rao and Scott's: the χ² that the units' own tables add up to, over that of the single rows.
    /// It is about 1 if either side is new in each row, and a unit's size if its rows are copies.
    fn design_effect(&self, by_cell: &[Row]) -> f64 {
        let (total, squared) = (by_cell.len() as f64, |rows: &[Row]| (rows.len() as f64).powi(2));
        let mut rarities = vec![0.0; self.shares.len()];
        by_cell.iter().for_each(|row| rarities[row.class as usize] += 1.0);
        rarities.iter_mut().for_each(|rows| *rows = total / *rows);
        let within = |unit: &[Row]| {
            let classes = unit.chunk_by(|a, b| a.class == b.class);
            let each = classes.map(|alike| squared(alike) * rarities[alike[0].class as usize]);
            each.sum::<f64>() - squared(unit)
        };
        let by_unit =
            |rows: &[Row]| rows.chunk_by(|a, b| a.unit == b.unit).map(within).sum::<f64>();
        let (mut of_units, mut of_rows) = (-by_unit(&self.rows), 0.0);
        for cell in by_cell.chunk_by(|a, b| a.cell == b.cell) {
            let rarity = total / cell.len() as f64;
            of_units += rarity * by_unit(cell);
            of_rows += (rarity - 1.0) * cell.chunks(1).map(within).sum::<f64>();
        }
        (of_units / of_rows).max(1.0)
    }
}

/// The arguments and the weight of each term of a sum.
#[derive(Default)]
struct WeightedSum<const N: usize>(BTreeMap<[u64; N], f64>);

impl<const N: usize> WeightedSum<N> {
    /// Cells repeat their counts, and logarithms are dear, so equal terms are joined.
    fn add(&mut self, arguments: [f64; N], weight: f64) {
        *self.0.entry(arguments.map(f64::to_bits)).or_default() += weight;
    }

    fn weight(&self) -> f64 {
        self.0.values().sum()
    }

    /// At each concentration.
    fn sums(&self, term: impl Fn([f64; N], f64) -> f64) -> [f64; GRID] {
        std::array::from_fn(|step| {
            let terms = self.0.iter().map(|(bits, weight)| (bits.map(f64::from_bits), weight));
            terms.map(|(arguments, weight)| weight * term(arguments, concentration(step))).sum()
        })
    }
}
