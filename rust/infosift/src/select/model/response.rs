//! The target in the form that is fitted.

use rand::seq::SliceRandom;

use crate::base::Stream;
use crate::select::constants::{DETACHED, LONGEST_TAIL, MOST_CLASSES};
use crate::table::{Code, Column, level_totals, with_codes};

pub(crate) enum Response {
    /// Each row's class, and the number of classes.
    Classes(Vec<u8>, usize),
    /// Numbers near zero, of a size near one.
    Numbers(Vec<f32>),
}

/// Where a numeric target lies, and how wide its middle nine tenths are. Both are halved, so that
/// no difference overflows.
#[derive(Clone, Copy)]
pub(crate) struct Scale {
    middle: f64,
    width: f64,
}

impl Scale {
    /// The values are finite, and not all equal.
    pub(crate) fn of(values: &[f64], weights: &[f32]) -> Self {
        let mut sorted: Vec<_> = values.iter().map(|v| v / 2.0).zip(weights).collect();
        sorted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let total: f64 = weights.iter().copied().map(f64::from).sum();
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
        Self { middle: low / 2.0 + high / 2.0, width: (high - low).max(f64::MIN_POSITIVE) }
    }

    /// Values far beyond the middle are drawn in on a log scale, so that a few outliers do not
    /// decide the selection.
    pub(crate) fn tamed(self, values: &[f64]) -> Response {
        let tamed = |z: f64| if z.abs() > 1.0 { (1.0 + z.abs().ln() / 2.0).copysign(z) } else { z };
        self.response(values, |z| tamed(z.clamp(-1e6, 1e6)))
    }

    /// The value that a tamed one came from.
    pub(crate) fn untamed(self, z: f64) -> f64 {
        self.value(if z.abs() > 1.0 { (2.0 * z.abs() - 2.0).exp().copysign(z) } else { z })
    }

    /// For a model of the mean, which the tails are part of as far as `reach`.
    pub(crate) fn plain(self, values: &[f64], reach: f64) -> Response {
        self.response(values, |z| z.clamp(-reach, reach))
    }

    fn response(self, values: &[f64], of: impl Fn(f64) -> f64) -> Response {
        Response::Numbers(values.iter().map(|&value| of(self.scaled(value)) as f32).collect())
    }

    /// In widths from the middle.
    pub(crate) fn scaled(self, value: f64) -> f64 {
        (value / 2.0 - self.middle) / self.width
    }

    /// How far the tails reach before the first detached value, if there is one.
    pub(crate) fn reach_before_gap(self, values: &[f64]) -> Option<f64> {
        let far = values.iter().map(|&value| self.scaled(value).abs()).filter(|&z| z > 1.0);
        let mut far = Vec::from_iter(far.chain([1.0]));
        far.sort_unstable_by(f64::total_cmp);
        let is_gap = |pair: &&[f64]| pair[1] > LONGEST_TAIL.min(DETACHED * pair[0]);
        far.windows(2).find(is_gap).map(|pair| pair[0])
    }

    /// The value that a plain one came from.
    pub(crate) fn value(self, z: f64) -> f64 {
        2.0 * (self.middle + z * self.width)
    }

    /// The difference of values that a difference of one stands for.
    pub(crate) fn unit(self) -> f64 {
        2.0 * self.width
    }
}

impl Response {
    /// Each class in turn, from the heaviest, joins the lightest of the merged ones. Ties are
    /// scattered, as labels in order often follow a column that merging would then hide.
    pub(crate) fn classes(column: Column<'_>, weights: &[f32]) -> Self {
        let mut merged = Vec::from_iter(0..column.levels());
        if merged.len() > MOST_CLASSES {
            let totals: Vec<f64> =
                level_totals(column, weights.iter().map(|&weight| weight.into()));
            let mut order = merged.clone();
            order.shuffle(&mut Stream::Classes.open(0));
            order.sort_by(|&a, &b| totals[b].total_cmp(&totals[a]));
            let mut loads = [0.0_f64; MOST_CLASSES];
            for class in order {
                let lightest = (0..MOST_CLASSES).min_by(|&a, &b| loads[a].total_cmp(&loads[b]));
                merged[class] = lightest.unwrap_or(0);
                loads[merged[class]] += totals[class];
            }
        }
        let class = |code: usize| merged[code] as u8;
        let classes = with_codes!(column, |codes| codes.iter().map(|c| class(c.index())).collect());
        Self::Classes(classes, column.levels().min(MOST_CLASSES))
    }

    /// The number of predictions for each row. Two classes need only one.
    pub(crate) fn outputs(&self) -> usize {
        match *self {
            Self::Classes(_, classes @ 3..) => classes,
            _ => 1,
        }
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
