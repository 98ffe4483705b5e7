//! Frenzel and Pompe's estimate, with neighbours sought among the rows of the same categories.

use rand::Rng;
use rayon::prelude::*;
use statrs::function::gamma::digamma;

use super::constants::{MOST_NEIGHBORS, ROWS_PER_NEIGHBOR};
use crate::base::{Control, Error, Stream};
use crate::mixed::estimate::counting::Space;
use crate::mixed::neighbors::Nearest;
use crate::mixed::sample::Sample;

/// Numbers are shrunk to lie within this of 0, as categories that differ are 1 apart.
const FARTHEST: f64 = 0.2;
/// This radius takes in a row's whole cell, and no other.
const WHOLE_CELL: f64 = 0.5;
/// Each number moves by less than this, so that no two distances are the same.
const JITTER: f64 = 1e-11;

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
        *value = *value / unit + JITTER * rng.random::<f64>();
    }
    let cells = z.categories.split(&x.categories.codes).split(&y.categories.codes);
    let (xyz, sizes) = (Space::new(&[&x, &y, &z]), cells.sizes());
    let [xz, yz, z] = [Space::new(&[&x, &z]), Space::new(&[&y, &z]), Space::new(&[&z])];
    let Some(tree) = &xyz.tree else { return Ok(0.0) };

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
            let mut term = |space: &Space| {
                digamma(space.others_within(row, radius.max(2.0 * JITTER), &mut point) + 1.0)
            };
            let joint = if radius < 2.0 * JITTER { term(&xyz) } else { digamma(k as f64) };
            sum += joint + term(&z) - term(&xz) - term(&yz);
        }
        Ok(sum)
    });
    let sums: Vec<f64> = chunks.collect::<Result<_, Error>>()?;
    Ok(sums.iter().sum::<f64>() / sample.rows() as f64)
}
