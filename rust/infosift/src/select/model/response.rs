//! The target in the form that is fitted.

use rand::seq::SliceRandom;

use crate::base::Stream;
use crate::select::constants::MOST_CLASSES;
use crate::table::{Code, Column, level_totals, with_codes};

pub(crate) enum Response {
    /// Each row's class, and the number of classes.
    Classes(Vec<u8>, usize),
    /// Numbers near zero, of a size near one.
    Numbers(Vec<f32>),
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

    /// Values far beyond the middle nine tenths are drawn in on a log scale, so that a few outliers
    /// do not decide the selection. The values are finite, and not all equal.
    pub(crate) fn numbers(values: &[f64], weights: &[f32]) -> Self {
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
        let (middle, width) = (low / 2.0 + high / 2.0, (high - low).max(f64::MIN_POSITIVE));
        let tamed = |value: &f64| {
            let z = ((value / 2.0 - middle) / width).clamp(-1e6, 1e6);
            (if z.abs() > 1.0 { (1.0 + z.abs().ln() / 2.0).copysign(z) } else { z }) as f32
        };
        Self::Numbers(values.iter().map(tamed).collect())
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
