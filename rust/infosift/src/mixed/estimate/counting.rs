//! FP, MS and RAVK: estimators that fix a radius in XYZ and count the rows within it in XZ, YZ, Z.
//!
//! Rows whose categories differ are 1 apart along that column.

use super::digamma::digamma;
use crate::base::{Error, Run};
use crate::mixed::neighbors::KdTree;
use crate::mixed::options::Estimator;
use crate::mixed::sample::VariableSet;

#[derive(Debug)]
pub(in crate::mixed) struct Counting {
    estimator: Estimator,
    k: usize,
    sample: [VariableSet; 3],
    yz: KdTree,
    /// `None` if Z is constant.
    z: Option<KdTree>,
}

impl Counting {
    pub(super) fn new(sample: [VariableSet; 3], estimator: Estimator, k: usize) -> Self {
        let [_, y, z] = &sample;
        let (yz, z) = (tree(&[y, z]), (!z.is_constant()).then(|| tree(&[z])));
        Self { estimator, k, sample, yz, z }
    }

    /// The estimate when each row has its source's X.
    pub(super) fn value(&self, sources: &[u32], run: Run<'_>) -> Result<f64, Error> {
        if self.sample.iter().all(VariableSet::is_constant) {
            return Ok(0.0);
        }
        let ([x, y, z], rows) = (&self.sample, sources.len());
        let x = x.moved(sources);
        let xyz = tree(&[&x, y, z]);
        let mut radii = xyz.radii(self.k, run)?;
        if radii.contains(&f64::INFINITY) {
            return Ok(f64::NAN);
        }
        // FP counts the rows strictly within the radius, and the row itself.
        let is_strict = self.estimator == Estimator::Fp;
        if is_strict {
            radii.iter_mut().for_each(|radius| *radius = radius.next_down());
        }
        let count = |tree: &KdTree| tree.others_within(&radii, run);
        let (in_xz, in_yz) = (count(&tree(&[&x, z]))?, count(&self.yz)?);
        let in_z = self.z.as_ref().map_or(Ok(vec![rows - usize::from(is_strict); rows]), count)?;
        let in_xyz = if is_strict { vec![self.k; rows] } else { count(&xyz)? };
        let margins = |[a, b, c]: [usize; 3]| match self.estimator {
            Estimator::Fp => digamma(c + 1) - digamma(a + 1) - digamma(b + 1),
            Estimator::Ms => digamma(c) - digamma(a) - digamma(b),
            _ => ((c + 1) as f64 / ((a + 1) as f64 * (b + 1) as f64)).ln(),
        };
        let term = |row: usize| digamma(in_xyz[row]) + margins([in_xz[row], in_yz[row], in_z[row]]);
        Ok((0..rows).map(term).sum::<f64>() / rows as f64)
    }
}

fn tree(sets: &[&VariableSet]) -> KdTree {
    let VariableSet { categories, mut axes } = VariableSet::joined(sets);
    // Missing numbers are told apart by their category.
    axes.iter_mut().flatten().filter(|value| value.is_nan()).for_each(|value| *value = 0.0);
    if categories.count == 1 && !axes.is_empty() {
        return KdTree::new(axes);
    }
    axes.push(categories.codes.into_iter().map(f64::from).collect());
    KdTree::new(axes).with_categorical_axis()
}
