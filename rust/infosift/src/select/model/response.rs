//! The target in the form that is fitted.

use rand::seq::SliceRandom;

use super::weights::{code_weights, total_weight};
use crate::base::Stream;
use crate::coding::{Coding, gather};
use crate::select::constants::{DETACHED, LONGEST_TAIL, MOST_CLASSES};

pub(crate) enum Response {
    /// Each row's class, and the number of classes.
    Classes(Vec<u8>, usize),
    /// Numbers near zero, of a size near one.
    Numbers(Vec<f32>),
}

/// Where a numeric target lies, and how wide its middle nine tenths are. Both are halved, so that
/// no difference overflows.
pub(crate) struct Scale {
    middle: f64,
    width: f64,
    /// Each row's value, in widths from the middle.
    pub(crate) scaled: Vec<f64>,
}

impl Scale {
    /// The values are finite, and not all equal.
    pub(crate) fn of(values: &[f64], weights: &[f32]) -> Self {
        let mut sorted: Vec<_> = values.iter().map(|v| v / 2.0).zip(weights).collect();
        sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let total = total_weight(weights);
        let quantile = |share: f64| {
            let mut left = share * total;
            let reached = sorted.iter().find(|(_, weight)| {
                left -= f64::from(**weight);
                left <= 0.0
            });
            reached.unwrap_or(&sorted[sorted.len() - 1]).0
        };
        let ranges = [0.05, 0.01, 0.001].map(|tail| (quantile(tail), quantile(1.0 - tail)));
        let (low, high) = (ranges.into_iter().find(|(low, high)| low < high))
            .unwrap_or((sorted[0].0, sorted[sorted.len() - 1].0));
        let (middle, width) = (low / 2.0 + high / 2.0, (high - low).max(f64::MIN_POSITIVE));
        Self { middle, width, scaled: values.iter().map(|v| (v / 2.0 - middle) / width).collect() }
    }

    /// Values far beyond the middle are drawn in on a log scale, so that a few outliers do not
    /// decide the selection.
    pub(crate) fn tamed(&self) -> Response {
        let tamed = |z: f64| if z.abs() > 1.0 { (1.0 + z.abs().ln() / 2.0).copysign(z) } else { z };
        Response::Numbers(self.scaled.iter().map(|z| tamed(z.clamp(-1e6, 1e6)) as f32).collect())
    }

    /// The value that a tamed one came from.
    pub(crate) fn untamed(&self, z: f64) -> f64 {
        self.value(if z.abs() > 1.0 { (2.0 * z.abs() - 2.0).exp().copysign(z) } else { z })
    }

    /// For a model of the mean, which the tails are part of as far as `reach`.
    pub(crate) fn plain(&self, reach: f64) -> Response {
        Response::Numbers(self.scaled.iter().map(|z| z.clamp(-reach, reach) as f32).collect())
    }

    /// How far the tails reach before the first detached value, if there is one.
    pub(crate) fn reach_before_gap(&self) -> Option<f64> {
        let far = self.scaled.iter().map(|z| z.abs()).filter(|&z| z > 1.0);
        let mut far = Vec::from_iter(far.chain([1.0]));
        far.sort_unstable_by(f64::total_cmp);
        let is_gap = |pair: &&[f64]| pair[1] > LONGEST_TAIL.min(DETACHED * pair[0]);
        far.windows(2).find(is_gap).map(|pair| pair[0])
    }

    /// The value that a plain one came from.
    pub(crate) fn value(&self, z: f64) -> f64 {
        2.0 * (self.middle + z * self.width)
    }

    /// The difference of values that a difference of one stands for.
    pub(crate) fn unit(&self) -> f64 {
        2.0 * self.width
    }
}

impl Response {
    /// Each class in turn, from the heaviest, joins the lightest of the merged ones. Ties are
    /// scattered, as labels in order often follow a column that merging would then hide.
    pub(crate) fn of_classes(coding: &Coding, weights: &[f32]) -> Self {
        let mut merged = Vec::from_iter((0..coding.levels).map(|class| class as u8));
        if coding.levels > MOST_CLASSES {
            let totals = code_weights(coding, weights);
            let mut order = Vec::from_iter(0..coding.levels);
            order.shuffle(&mut Stream::Classes.open(0));
            order.sort_by(|&a, &b| totals[b].total_cmp(&totals[a]));
            let mut loads = [0.0_f64; MOST_CLASSES];
            for class in order {
                let lightest = (0..MOST_CLASSES).min_by(|&a, &b| loads[a].total_cmp(&loads[b]));
                merged[class] = lightest.unwrap_or(0) as u8;
                loads[usize::from(merged[class])] += totals[class];
            }
        }
        Self::Classes(gather(&merged, &coding.indices()), coding.levels.min(MOST_CLASSES))
    }

    /// The number of classes, unless it holds numbers.
    pub(crate) fn classes(&self) -> Option<usize> {
        if let Self::Classes(_, classes) = *self { Some(classes) } else { None }
    }

    /// Numbers are all of one class.
    #[inline(always)]
    pub(crate) fn class(&self, row: usize) -> usize {
        if let Self::Classes(class_of, _) = self { class_of[row].into() } else { 0 }
    }

    /// The number of predictions for each row. Two classes need only one.
    pub(crate) fn outputs(&self) -> usize {
        self.classes().filter(|&classes| classes > 2).unwrap_or(1)
    }

    /// For each output, what every row is predicted at first.
    pub(crate) fn means(&self, weights: &[f32]) -> Vec<f32> {
        let (mut sums, total) = ([0.0; MOST_CLASSES], total_weight(weights).max(f64::MIN_POSITIVE));
        for (row, &weight) in weights.iter().enumerate() {
            sums[self.class(row)] += f64::from(weight * self.observed(row, self.class(row)));
        }
        sums[..self.outputs()].iter().map(|sum| (sum / total) as f32).collect()
    }

    /// What a perfect prediction would be.
    #[inline(always)]
    pub(crate) fn observed(&self, row: usize, output: usize) -> f32 {
        match self {
            Self::Classes(classes, _) => f32::from(u8::from(usize::from(classes[row]) == output)),
            Self::Numbers(values) => values[row],
        }
    }
}
