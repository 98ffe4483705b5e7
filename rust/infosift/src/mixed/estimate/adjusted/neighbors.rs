//! Frenzel and Pompe's estimate, with neighbours sought among the rows of the same categories.

use rand::Rng;
use rayon::prelude::*;

use crate::base::{Error, Run, Stream};
use crate::coding::gather;
use crate::math::Order;
use crate::mixed::categories::scatter;
use crate::mixed::constants::{JITTER, JITTERED_WITHIN, MOST_NEIGHBORS, ROWS_PER_NEIGHBOR};
use crate::mixed::estimate::digamma::digamma;
use crate::mixed::neighbors::KdTree;
use crate::mixed::sample::VariableSet;
use crate::simd::vectorised;

/// Up to this many rows, a scan along the second axis counts faster than a tree does.
const MOST_SCANNED_ROWS: usize = 50_000;

/// Some set must have an axis.
pub(super) fn information(
    mut sets: [VariableSet; 3],
    share: f64,
    seed: u64,
    run: Run<'_>,
) -> Result<f64, Error> {
    let values = sets.iter().flat_map(|set| &set.axes).flatten();
    let unit = values.fold(1.0, |most, value| value.abs().max(most)) / JITTERED_WITHIN;
    let mut rng = Stream::Jitter.open(seed);
    for value in sets.iter_mut().flat_map(|set| &mut set.axes).flatten() {
        // Missing numbers are told apart by their category.
        *value = if value.is_nan() { 0.0 } else { *value / unit } + JITTER * rng.random::<f64>();
    }

    let [x, y, z] = &sets;
    let xyz = VariableSet::joined(&[x, y, z]);
    let in_joint = by_cell(&xyz, |rows, axes| {
        let k = (rows.len() as f64 / (share * ROWS_PER_NEIGHBOR)).ceil() as usize;
        let (k, tree) = (k.min(MOST_NEIGHBORS).min(rows.len() - 1).max(1), KdTree::new(axes));
        let own = tree.radii(k, run)?;
        // A row with k twins counts them all, which takes the jitter's noise away.
        let has_twins = |radius: &f64| *radius <= 2.0 * JITTER;
        let twins = match own.iter().any(has_twins) {
            true => tree.others_within(&vec![2.0 * JITTER; rows.len()], run)?,
            false => Vec::new(),
        };
        let others = |at: usize| if has_twins(&own[at]) { twins[at] } else { k - 1 };
        let radius = |at: usize| own[at].next_down().max(2.0 * JITTER);
        Ok((0..rows.len()).map(|at| (radius(at), others(at))).collect())
    })?;
    let (radii, in_joint): (Vec<_>, Vec<_>) = in_joint.into_iter().unzip();
    let sum = |others: Vec<usize>| others.into_iter().map(|m| digamma(m + 1)).sum::<f64>();
    let [xz, yz] = [x, y].map(|side| others_within(&VariableSet::joined(&[side, z]), &radii, run));
    let z = others_within(z, &radii, run)?;
    Ok((sum(in_joint) + sum(z) - sum(xz?) - sum(yz?)) / radii.len() as f64)
}

/// For each row, the other rows of its cell that are no farther than its radius.
fn others_within(set: &VariableSet, radii: &[f64], run: Run<'_>) -> Result<Vec<usize>, Error> {
    by_cell(set, |rows, axes| {
        let radii = gather(radii, rows);
        if axes.len() > if rows.len() > MOST_SCANNED_ROWS { 1 } else { 2 } {
            return KdTree::new(axes).others_within(&radii, run);
        }
        run.require_time()?;
        let Some(first) = axes.first() else { return Ok(vec![rows.len() - 1; rows.len()]) };
        let order = Vec::from_iter(Order::new(first).present_rows());
        let sorted = Vec::from_iter(axes.iter().map(|axis| gather(axis, &order)));
        let count = |(at, radius): (usize, f64)| {
            let start = sorted[0].partition_point(|value| first[at] - value > radius);
            let end = sorted[0].partition_point(|value| value - first[at] <= radius);
            let Some(own) = axes.get(1).map(|axis| axis[at]) else { return end - start - 1 };
            vectorised(
                #[inline(always)]
                || sorted[1][start..end].iter().filter(|&v| (v - own).abs() <= radius).count() - 1,
            )
        };
        Ok(radii.into_par_iter().enumerate().with_min_len(1024).map(count).collect())
    })
}

/// What `find` gives for the rows and axes of each of the set's cells, in the order of all rows.
fn by_cell<T: Clone + Default + Send>(
    set: &VariableSet,
    find: impl Fn(&[u32], Vec<Vec<f64>>) -> Result<Vec<T>, Error> + Sync,
) -> Result<Vec<T>, Error> {
    let cells = set.categories.cells();
    let axes = |rows: &[u32]| set.axes.iter().map(|axis| gather(axis, rows)).collect();
    let found = cells.par_iter().map(|rows| find(rows, axes(rows)));
    Ok(scatter(found.collect::<Result<Vec<_>, _>>()?.concat(), &cells.concat()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Control;
    use crate::mixed::categories::Categories;

    #[test]
    fn sorted_margins_count_as_by_definition() {
        let axis = |step: f64| {
            (0..300).map(|row| (step * f64::from(row / 2).powi(2)).sin() / 5.0).collect()
        };
        let categories = Categories::of(&Vec::from_iter((0..300).map(|row| row % 3)));
        let radii = [0.0, 0.01, 0.1, f64::MAX].repeat(75);
        for count in 0..3 {
            let axes: Vec<Vec<f64>> = [1.0, 1.3].map(axis)[..count].to_vec();
            let set = VariableSet { categories: categories.clone(), axes };
            let found = others_within(&set, &radii, Run::new(&Control::default(), None)).unwrap();
            for (row, radius) in radii.iter().enumerate() {
                let is_near =
                    |&other: &usize| set.axes.iter().all(|a| (a[other] - a[row]).abs() <= *radius);
                assert_eq!(found[row] + 1, (row % 3..300).step_by(3).filter(is_near).count());
            }
        }
    }
}
