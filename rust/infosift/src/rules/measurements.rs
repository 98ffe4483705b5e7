//! A column's amounts, on the scale that suits them.

use std::borrow::Cow;

use super::amounts::Amounts;
use super::constants::QUANTILES;
use super::table::WorkingColumn;

pub(super) struct Measurements<'a> {
    pub(super) column: &'a WorkingColumn<'a>,
    pub(super) amounts: &'a Amounts,
    pub(super) scale: Reexpression,
    /// The value of each code on that scale.
    scaled: Cow<'a, [f64]>,
}

impl<'a> Measurements<'a> {
    pub(super) fn of(column: &'a WorkingColumn<'a>) -> Option<Self> {
        let amounts = column.amounts.as_ref().filter(|own| own.distribution.all_rows() > 0)?;
        let scale = Reexpression::of(amounts);
        let scaled = match scale.0 {
            Some(_) => amounts.values.iter().map(|&value| scale.scaled(value)).collect(),
            None => Cow::from(&amounts.values),
        };
        Some(Self { column, amounts, scale, scaled })
    }

    /// NaN for a missing cell.
    pub(super) fn scaled_in(&self, row: usize) -> f64 {
        self.scaled.get(self.column.codes[row] as usize).copied().unwrap_or(f64::NAN)
    }

    /// On the scale.
    pub(super) fn quantile(&self, share: f64) -> f64 {
        self.scale.scaled(self.amounts.distribution.quantile(share))
    }
}

/// The scale on which a column is read. That of a skewed one is a log scale, which turns linear
/// within this distance of zero.
#[derive(Clone, Copy)]
pub(super) struct Reexpression(Option<f64>);

impl Reexpression {
    /// The one on which a normal law fits the bulk of the values better.
    fn of(amounts: &Amounts) -> Self {
        let shares = (3..QUANTILES - 2).map(|at| at as f64 / QUANTILES as f64);
        let bulk = Vec::from_iter(shares.map(|share| amounts.distribution.quantile(share)));
        let mut sizes = Vec::from_iter(bulk.iter().map(|x| x.abs()).filter(|&size| size > 0.0));
        sizes.sort_by(f64::total_cmp);
        let mean =
            |of: &dyn Fn(f64) -> f64| bulk.iter().map(|&x| of(x)).sum::<f64>() / bulk.len() as f64;
        let likelihood = |on: Self| {
            let middle = mean(&|x| on.scaled(x));
            mean(&|x| on.slope(x).ln()) - mean(&|x| (on.scaled(x) - middle).powi(2)).ln() / 2.0
        };
        let (logs, linear) = (Self(sizes.get(sizes.len() / 10).map(|size| size / 2.0)), Self(None));
        if !amounts.are_times && likelihood(logs) > likelihood(linear) { logs } else { linear }
    }

    pub(super) fn scaled(self, value: f64) -> f64 {
        self.0.map_or(value, |unit| (value / unit).asinh())
    }

    /// The derivative of [`Self::scaled`].
    pub(super) fn slope(self, value: f64) -> f64 {
        self.0.map_or(1.0, |unit| 1.0 / value.hypot(unit))
    }
}
