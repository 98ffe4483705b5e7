//! A column's amounts, on the scale that suits them.

use std::borrow::Cow;

use super::amounts::Amounts;
use super::constants::QUANTILES;
use super::table::WorkingColumn;

pub(super) struct Measurements<'a> {
    pub(super) column: &'a WorkingColumn<'a>,
    pub(super) amounts: &'a Amounts,
    /// A skewed column is read on a log scale, which turns linear within this distance of zero.
    log_unit: Option<f64>,
    /// The value of each code on the scale.
    by_code: Cow<'a, [f64]>,
}

impl<'a> Measurements<'a> {
    /// On the scale on which a normal law fits the bulk of the values better.
    pub(super) fn of(column: &'a WorkingColumn<'a>) -> Option<Self> {
        let amounts = column.amounts.as_ref().filter(|own| own.distribution.all_rows() > 0)?;
        let shares = (3..QUANTILES - 2).map(|at| at as f64 / QUANTILES as f64);
        let bulk = Vec::from_iter(shares.map(|share| amounts.distribution.quantile(share)));
        let mut sizes = Vec::from_iter(bulk.iter().map(|x| x.abs()).filter(|&size| size > 0.0));
        sizes.sort_by(f64::total_cmp);
        let mean =
            |of: &dyn Fn(f64) -> f64| bulk.iter().map(|&x| of(x)).sum::<f64>() / bulk.len() as f64;
        let likelihood = |on: &Self| {
            let middle = mean(&|x| on.scaled(x));
            mean(&|x| on.slope(x).ln()) - mean(&|x| (on.scaled(x) - middle).powi(2)).ln() / 2.0
        };
        let on = |log_unit| Self { column, amounts, log_unit, by_code: Cow::from(&amounts.values) };
        let (logs, linear) = (on(sizes.get(sizes.len() / 10).map(|size| size / 2.0)), on(None));
        let is_skewed = !amounts.are_times && likelihood(&logs) > likelihood(&linear);
        let logged = || amounts.values.iter().map(|&value| logs.scaled(value)).collect();
        Some(if is_skewed { Self { by_code: logged(), ..logs } } else { linear })
    }

    /// NaN for a missing cell.
    pub(super) fn scaled_in(&self, row: usize) -> f64 {
        self.by_code.get(self.column.codes[row] as usize).copied().unwrap_or(f64::NAN)
    }

    /// On the scale.
    pub(super) fn quantile(&self, share: f64) -> f64 {
        self.scaled(self.amounts.distribution.quantile(share))
    }

    pub(super) fn scaled(&self, value: f64) -> f64 {
        self.log_unit.map_or(value, |unit| (value / unit).asinh())
    }

    /// The derivative of [`Self::scaled`].
    pub(super) fn slope(&self, value: f64) -> f64 {
        self.log_unit.map_or(1.0, |unit| 1.0 / value.hypot(unit))
    }
}
