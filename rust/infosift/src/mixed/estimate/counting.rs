//! FP, MS and RAVK: estimators that fix a radius in XYZ and count the rows within it in XZ, YZ, Z.
//!
//! Rows whose categories differ are 1 apart along that column.

use rayon::prelude::*;
use statrs::function::gamma::digamma;

use crate::base::{Control, Error};
use crate::mixed::neighbors::{KdTree, Nearest};
use crate::mixed::options::Estimator;
use crate::mixed::sample::{Sample, VariableSet};

#[derive(Debug)]
pub(crate) struct Counting {
    estimator: Estimator,
    k: usize,
    sample: Sample<Vec<f64>>,
    yz: Space,
    z: Space,
}

/// Some of the columns, with a tree over them unless every one is constant.
#[derive(Debug)]
pub(super) struct Space {
    axes: Vec<Vec<f64>>,
    pub(super) tree: Option<KdTree>,
    rows: usize,
}

impl Space {
    pub(super) fn new(sets: &[&VariableSet<Vec<f64>>]) -> Self {
        let mut axes: Vec<Vec<f64>> = sets.iter().flat_map(|set| set.axes.clone()).collect();
        // Missing numbers are told apart by their category.
        axes.iter_mut().flatten().filter(|value| value.is_nan()).for_each(|value| *value = 0.0);
        let numeric = axes.len();
        for set in sets.iter().filter(|set| set.categories.count > 1) {
            axes.push(set.categories.codes.iter().map(|&code| code.into()).collect());
        }
        let tree = (!axes.is_empty())
            .then(|| KdTree::new(&axes).with_categorical_axes(axes.len() - numeric));
        Self { axes, tree, rows: sets[0].rows() }
    }

    pub(super) fn point<'a>(&self, row: usize, into: &'a mut Vec<f64>) -> &'a [f64] {
        into.clear();
        into.extend(self.axes.iter().map(|axis| axis[row]));
        into
    }

    /// The number of other rows no farther than `radius`.
    pub(super) fn others_within(&self, row: usize, radius: f64, point: &mut Vec<f64>) -> f64 {
        let all = match &self.tree {
            Some(tree) => tree.count_within(self.point(row, point), radius),
            None if radius < 0.0 => 0,
            None => self.rows,
        };
        all.saturating_sub(1) as f64
    }
}

impl Counting {
    pub(crate) fn new(sample: Sample<Vec<f64>>, estimator: Estimator, k: usize) -> Self {
        let (yz, z) = (Space::new(&[&sample.y, &sample.z]), Space::new(&[&sample.z]));
        Self { estimator, k, sample, yz, z }
    }

    /// The estimate when each row has its source's X.
    pub(crate) fn value(&self, permutation: &[u32], control: &Control) -> Result<f64, Error> {
        let Sample { x, y, z } = &self.sample;
        let x = x.take(permutation);
        let (xyz, xz) = (Space::new(&[&x, y, z]), Space::new(&[&x, z]));
        let Some(tree) = &xyz.tree else { return Ok(0.0) };
        let has_z = self.z.tree.is_some();

        let chunks = tree.points().par_chunks(1024).map(|rows| {
            let (mut sum, mut point, mut found) = (0.0, Vec::new(), Nearest::default());
            for row in rows.iter().map(|&row| row as usize) {
                control.check()?;
                let mut radius = tree.nearest(xyz.point(row, &mut point), self.k + 1, &mut found);
                if radius.is_infinite() {
                    return Ok(f64::NAN);
                }
                if self.estimator == Estimator::Fp {
                    radius = radius.next_down();
                }
                let mut count = |space: &Space| space.others_within(row, radius, &mut point);
                let (a, b, n) = (count(&xz), count(&self.yz), permutation.len() as f64);
                sum += match self.estimator {
                    Estimator::Fp => {
                        let c = if has_z { count(&self.z) + 1.0 } else { n };
                        digamma(self.k as f64) - digamma(a + 1.0) - digamma(b + 1.0) + digamma(c)
                    }
                    other => {
                        let c = if has_z { count(&self.z) } else { n };
                        digamma(count(&xyz))
                            + if other == Estimator::Ms {
                                digamma(c) - digamma(a) - digamma(b)
                            } else {
                                ((c + 1.0) / ((a + 1.0) * (b + 1.0))).ln()
                            }
                    }
                };
            }
            Ok(sum)
        });
        let sums: Vec<f64> = chunks.collect::<Result<_, Error>>()?;
        Ok(sums.iter().sum::<f64>() / permutation.len() as f64)
    }
}
