//! What the default test adds to the paper's: residuals on Z, and correlations pooled over strata.

use super::order::Order;
use super::random::Stream;
use super::regression::{Regression, dot, quantiles, shapes};
use super::sample::{Axis, Group, Sample};
use crate::{Control, Error};

/// Only the commonest levels have a feature. The estimator still sees all of them.
const MOST_INDICATORS: usize = 16;
/// Rounds of refitting with missing values filled by their fit.
const FILLING_ROUNDS: usize = 12;

/// Q = √Σ (f·g)², over features f of X and g of Y that have unit length and are free of Z.
///
/// It sums evidence over strata that are each too small for a neighbour search.
#[derive(Debug)]
pub(super) struct Pooled {
    x: Features,
    y: Features,
    /// Residuals lie in a space of fewer dimensions than there are rows, where their products
    /// vary more than those of permuted residuals do. This factor makes up for it.
    stretch: f64,
}

#[derive(Debug)]
struct Features {
    /// Those that measure a trend come first, then those that measure a bend.
    vectors: Vec<Vec<f64>>,
    trends: usize,
}

impl Pooled {
    /// Q over the features that measure trends, and Q over all.
    pub(super) fn observed(&self) -> [f64; 2] {
        let identity: Vec<u32> = (0..self.x.vectors.first().map_or(0, Vec::len) as u32).collect();
        self.correlations(&identity)
    }

    pub(super) fn surrogate(&self, donors: &[u32]) -> [f64; 2] {
        self.correlations(donors).map(|q| q * self.stretch)
    }

    fn correlations(&self, donors: &[u32]) -> [f64; 2] {
        let (mut sums, mut moved) = ([0.0; 2], Vec::new());
        for (i, f) in self.x.vectors.iter().enumerate() {
            moved.clear();
            moved.extend(donors.iter().map(|&donor| f[donor as usize]));
            for (j, g) in self.y.vectors.iter().enumerate() {
                let square = dot(&moved, g).powi(2);
                sums[0] += if i < self.x.trends && j < self.y.trends { square } else { 0.0 };
                sums[1] += square;
            }
        }
        sums.map(f64::sqrt)
    }
}

/// Replaces the numeric columns of X and Y by residuals, if Z has a numeric column.
pub(super) fn refine(
    sample: &mut Sample<Axis>,
    seed: u64,
    control: &Control,
) -> Result<Pooled, Error> {
    let Sample { x, y, z } = sample;
    let mut targets: Vec<Vec<f64>> = x.axes.iter().chain(&y.axes).map(normal_scores).collect();
    let indexed = targets.len();
    targets.extend(indicators(x).chain(indicators(y)));
    let regression = Regression::fit(z, targets, indexed, control)?;

    let mut stretch = 1.0;
    if !z.axes.is_empty() {
        for group in [&mut *x, &mut *y] {
            group.axes = group.axes.iter().filter_map(|a| residual(a, &regression, seed)).collect();
        }
        // Local permutations keep the strata's means, so only the other terms count.
        let free = (z.rows() - z.levels.count) as f64;
        stretch = (free / (z.rows() - regression.size()).max(1) as f64).sqrt();
    }
    Ok(Pooled { x: features(x, &regression), y: features(y, &regression), stretch })
}

fn normal_scores(axis: &Axis) -> Vec<f64> {
    shapes(&quantiles(axis), 1).remove(0)
}

fn indicators(group: &Group<Axis>) -> impl Iterator<Item = Vec<f64>> {
    let most = match group.levels.count {
        count @ (1 | 2) => count - 1,
        _ => MOST_INDICATORS,
    };
    group.levels.largest(most).into_iter().map(|level| group.levels.indicator(level))
}

/// The axis of residuals, or `None` if Z explains the column wholly.
fn residual(axis: &Axis, regression: &Regression<'_>, seed: u64) -> Option<Axis> {
    let missing: Vec<usize> = (0..axis.values.len()).filter(|&r| axis.values[r].is_nan()).collect();
    let (mut filled, mut values) = (normal_scores(axis), Vec::new());
    for _ in 0..if missing.is_empty() { 1 } else { FILLING_ROUNDS } {
        values.clone_from(&filled);
        regression.remove_from(&mut values);
        missing.iter().for_each(|&row| filled[row] -= values[row]);
    }
    if values.iter().all(|&value| value == 0.0) {
        return None;
    }
    missing.iter().for_each(|&row| values[row] = f64::NAN);
    let ranks = Order::new(&values).ranks(&mut Stream::ResidualTies(axis.number).open(seed));
    Some(Axis { values, ranks, number: axis.number })
}

fn features(group: &Group<Axis>, regression: &Regression<'_>) -> Features {
    let unit = |mut vector: Vec<f64>| {
        regression.remove_from(&mut vector);
        let length = dot(&vector, &vector).sqrt();
        (length > 0.0).then(|| vector.iter().map(|value| value / length).collect())
    };
    let ranks = group.axes.iter().map(|axis| {
        quantiles(axis).iter().map(|u| if u.is_nan() { 0.0 } else { u - 0.5 }).collect()
    });
    let mut vectors: Vec<Vec<f64>> = ranks.chain(indicators(group)).filter_map(unit).collect();
    let trends = vectors.len();
    // cos 2πu and cos 3πu
    let bends = group.axes.iter().flat_map(|axis| shapes(&quantiles(axis), 4).split_off(2));
    vectors.extend(bends.filter_map(unit));
    Features { vectors, trends }
}
