//! Frenzel and Pompe's estimate, with neighbours sought among the rows of the same categories.

use std::mem::replace;

use rand::Rng;
use rayon::prelude::*;
use statrs::function::gamma::digamma;

use super::constants::{MOST_NEIGHBORS, ROWS_PER_NEIGHBOR};
use crate::base::{Control, Error, Stream};
use crate::mixed::estimate::counting::Space;
use crate::mixed::neighbors::Nearest;
use crate::mixed::sample::{Categories, Order, Sample, VariableSet};
use crate::simd::vectorised;

/// Numbers are shrunk to lie within this of 0, as categories that differ are 1 apart.
const FARTHEST: f64 = 0.2;
/// This radius takes in a row's whole cell, and no other.
const WHOLE_CELL: f64 = 0.5;
/// Each number moves by less than this, so that no two distances are the same.
const JITTER: f64 = 1e-11;
/// Up to this many rows, a scan along the second axis counts faster than a tree does.
const MOST_SCANNED_ROWS: usize = 50_000;

/// Some set must have an axis.
pub(super) fn information(
    sample: &Sample<Vec<f64>>,
    share: f64,
    seed: u64,
    control: &Control,
) -> Result<f64, Error> {
    let Sample { mut x, mut y, mut z } = sample.clone();
    let values = x.axes.iter().chain(&y.axes).chain(&z.axes).flatten();
    let unit = values.fold(1.0, |most, value| value.abs().max(most)) / FARTHEST;
    let mut rng = Stream::Jitter.open(seed);
    for value in x.axes.iter_mut().chain(&mut y.axes).chain(&mut z.axes).flatten() {
        // Missing numbers are told apart by their category.
        *value = if value.is_nan() { 0.0 } else { *value / unit } + JITTER * rng.random::<f64>();
    }
    let cells = z.categories.split(&x.categories.codes).split(&y.categories.codes);
    let (xyz, sizes) = (Space::new(&[&x, &y, &z]), cells.sizes());
    let [xz, yz, z] = [Margin::new(&[&x, &z]), Margin::new(&[&y, &z]), Margin::new(&[&z])];
    let Some(tree) = &xyz.tree else { return Ok(0.0) };
    let digammas = (1..=sample.rows())
        .scan(digamma(1.0), |next, m| Some(replace(next, *next + 1.0 / m as f64)));
    let digammas = Vec::from_iter(digammas);

    let chunks = tree.points().par_chunks(1024).map(|rows| {
        let (mut sum, mut point, mut found) = (0.0, Vec::new(), Nearest::default());
        for row in rows.iter().map(|&row| row as usize) {
            control.check()?;
            let size = sizes[cells.codes[row] as usize];
            let k = (size as f64 / (share * ROWS_PER_NEIGHBOR)).ceil() as usize;
            let k = k.min(MOST_NEIGHBORS).min(size - 1).max(1);
            let radius = match size {
                1 => WHOLE_CELL,
                _ => tree.nearest(xyz.point(row, &mut point), k + 1, &mut found).next_down(),
            };
            // A row with k twins counts them all, which takes the jitter's noise away.
            let (has_twins, radius) = (radius < 2.0 * JITTER, radius.max(2.0 * JITTER));
            let joint =
                if has_twins { xyz.others_within(row, radius, &mut point) as usize } else { k - 1 };
            let mut term =
                |margin: &Margin| digammas[margin.others_within(row, radius, &mut point)];
            sum += digammas[joint] + term(&z) - term(&xz) - term(&yz);
        }
        Ok(sum)
    });
    let sums: Vec<f64> = chunks.collect::<Result<_, Error>>()?;
    Ok(sums.iter().sum::<f64>() / sample.rows() as f64)
}

/// Some of the sets, ready to count the rows near each.
enum Margin {
    /// Each row's cell, and each cell's points in the order of their first axis.
    Sorted {
        cells: Vec<u32>,
        axes: Vec<Vec<f64>>,
        by_cell: Vec<[Vec<f64>; 2]>,
    },
    Tree(Space),
}

impl Margin {
    fn new(sets: &[&VariableSet<Vec<f64>>]) -> Self {
        let (rows, mut axes) =
            (sets[0].rows(), Vec::from_iter(sets.iter().flat_map(|set| set.axes.clone())));
        if axes.len() > if rows > MOST_SCANNED_ROWS { 1 } else { 2 } {
            return Self::Tree(Space::new(sets));
        }
        axes.resize(axes.len().max(1), vec![0.0; rows]);
        let cells =
            sets.iter().fold(Categories::single(rows), |all, set| all.split(&set.categories.codes));
        let mut by_cell = vec![[const { Vec::new() }; 2]; cells.count];
        for row in Order::new(&axes[0]).present_rows().map(|row| row as usize) {
            let lists = by_cell[cells.codes[row] as usize].iter_mut();
            lists.zip(&axes).for_each(|(list, axis)| list.push(axis[row]));
        }
        Self::Sorted { cells: cells.codes, axes, by_cell }
    }

    /// The other rows of the same cell that are no farther than `radius`.
    fn others_within(&self, row: usize, radius: f64, point: &mut Vec<f64>) -> usize {
        let ([first, second], axes) = match self {
            Self::Tree(space) => return space.others_within(row, radius, point) as usize,
            Self::Sorted { cells, axes, by_cell } => (&by_cell[cells[row] as usize], axes),
        };
        let start = first.partition_point(|value| axes[0][row] - value > radius);
        let end = first.partition_point(|value| value - axes[0][row] <= radius);
        let Some(own) = axes.get(1).map(|axis| axis[row]) else { return end - start - 1 };
        vectorised(
            #[inline(always)]
            || second[start..end].iter().filter(|&value| (value - own).abs() <= radius).count() - 1,
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sorted_margins_count_as_the_tree_does() {
        let axis = |step: f64| {
            (0..300).map(|row| (step * f64::from(row / 2).powi(2)).sin() / 5.0).collect()
        };
        let categories =
            Categories::single(300).split(&Vec::from_iter((0..300).map(|row| row % 3)));
        for count in 0..3 {
            let set = VariableSet {
                categories: categories.clone(),
                axes: [1.0, 1.3].map(axis)[..count].to_vec(),
            };
            let margins = [Margin::new(&[&set]), Margin::Tree(Space::new(&[&set]))];
            for (row, radius) in (0..300).zip([0.0, 0.01, 0.1, WHOLE_CELL].into_iter().cycle()) {
                let [sorted, tree] =
                    margins.each_ref().map(|m| m.others_within(row, radius, &mut Vec::new()));
                assert_eq!(sorted, tree);
            }
        }
    }
}
