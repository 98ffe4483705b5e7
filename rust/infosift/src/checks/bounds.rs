//! The bounds of a column of numbers or times.

use super::check::Constraint;
use super::constants::{
    ABRUPT_END, CLEAR_OF_ZERO, FAR_FROM_ZERO, FEW_ROWS, FURTHEST_DRIFT, FURTHEST_FALL,
    FURTHEST_TREND, HEAVY_TAIL, LACKING_ROWS, LEAST_BOUND, LEAST_REACH, SMALL_COUNT, TAIL, YEAR,
    YEARS_AHEAD,
};
use super::growing::Nature;

/// A column's finite values in order. They are not all equal.
pub(super) struct OrderStatistics {
    values: Vec<f64>,
    /// Whether the column holds minus infinity, and infinity.
    is_endless: [bool; 2],
}

impl OrderStatistics {
    pub(super) fn new(mut values: Vec<f64>) -> Option<Self> {
        let is_endless = [f64::NEG_INFINITY, f64::INFINITY].map(|end| values.contains(&end));
        values.retain(|value| value.is_finite());
        values.sort_unstable_by(f64::total_cmp);
        (values.first()? < values.last()?).then_some(Self { values, is_endless })
    }

    pub(super) fn quantile(&self, share: f64) -> f64 {
        self.values[((self.values.len() - 1) as f64 * share).round() as usize]
    }

    /// The bounds that most values lie within.
    pub(super) fn usual(&self) -> Constraint {
        let bound = |share, side| rounded(self.quantile(share), self.quantile(0.5), side);
        Constraint::Shift { min: bound(TAIL, -1.0), max: bound(1.0 - TAIL, 1.0) }
    }

    /// The bounds of an ID or a running number. One that falls may reach zero, and only an amount
    /// with a steady trend has an end.
    pub(super) fn of_growing(&self, nature: Nature) -> (Option<f64>, Option<f64>) {
        let [least, most] = [0.0, 1.0].map(|share| self.quantile(share));
        let start = if least >= 1.0 && least.fract() == 0.0 && !nature.falls { 1.0 } else { 0.0 };
        let has_end = nature.is_trend && most > 0.0 && !self.is_endless[1];
        let end = rounded(most * FURTHEST_TREND, 0.0, 1.0).filter(|_| has_end);
        ((least >= 0.0 && !self.is_endless[0]).then_some(start), end)
    }

    /// The bounds that values should not pass, even in a far larger table.
    fn outermost(&self, reach: [f64; 2]) -> (Option<f64>, Option<f64>) {
        let (median, [below, above]) = (self.quantile(0.5), reach);
        let min = rounded(median - below, median, -1.0).filter(|_| !self.is_endless[0]);
        let max = rounded(median + above, median, 1.0).filter(|_| !self.is_endless[1]);
        if !self.stays_positive() {
            return (min, max);
        }
        // Amounts that keep well clear of zero fall by factors, and so never reach it.
        let (least, steps) = (self.values[0], below / (median - self.values[0]));
        let by_factors = rounded(median * (least / median).powf(steps), median, -1.0);
        let by_factors = by_factors.filter(|&low| low > median * LEAST_BOUND && low < least);
        (min.map(|min| min.max(by_factors.unwrap_or(0.0))), max)
    }

    /// The same for values that keep their distribution: a scale such as 1 to 5 ends where it does.
    pub(super) fn settled(&self) -> (Option<f64>, Option<f64>) {
        let end = |runs: &mut dyn Iterator<Item = &[f64]>| {
            let (last, inner) = (runs.next()?, runs.next()?);
            let rows = last.len() as f64;
            let is_abrupt = rows >= FEW_ROWS
                && rows * rows >= LACKING_ROWS.min(ABRUPT_END * rows) * inner.len() as f64;
            // Prices and other amounts heap on whole numbers too, without ending there.
            let is_scale =
                (last[0] - inner[0]).abs() == 1.0 || [0.0, 1.0, 100.0].contains(&last[0].abs());
            Some(last[0]).filter(|last| is_abrupt && is_scale && last.fract() == 0.0)
        };
        let ((min, max), runs) =
            (self.outermost(self.reach(HEAVY_TAIL)), self.values.chunk_by(|a, b| a == b));
        let (least, most) = (end(&mut runs.clone()), end(&mut runs.rev()));
        (min.map(|min| least.unwrap_or(min)), max.map(|max| most.unwrap_or(max)))
    }

    /// The same for values that drift. A flag stays one.
    pub(super) fn furthest(&self) -> (Option<f64>, Option<f64>) {
        if self.values.iter().all(|&value| value == 0.0 || value == 1.0) {
            return self.settled();
        }
        self.outermost(self.reach(HEAVY_TAIL).map(|reach| reach * FURTHEST_DRIFT))
    }

    /// The bounds that most values keep within even as they drift: the usual span lies on each side.
    pub(super) fn widened(&self, falls: bool) -> Constraint {
        let [low, median, high] = [TAIL, 0.5, 1.0 - TAIL].map(|share| self.quantile(share));
        let [least, most] = [0.0, 1.0].map(|share| self.quantile(share));
        let reach = if low < high { high - low } else { most - least };
        // A count that falls may well reach none.
        let is_count = falls && low.fract() == 0.0 && low < SMALL_COUNT;
        let is_positive = self.stays_positive() || least > FAR_FROM_ZERO * median.abs();
        let fallen = if is_count { 0.0 } else { low / FURTHEST_FALL };
        let min = if is_positive { fallen.max(low - reach) } else { low - reach };
        Constraint::Shift {
            min: rounded(min, median, -1.0),
            max: rounded(high + reach, median, 1.0),
        }
    }

    /// The outermost bounds of times, which are expected to get later.
    pub(super) fn outermost_times(&self) -> (Option<f64>, Option<f64>) {
        let (median, [below, above]) = (self.quantile(0.5), self.reach(f64::INFINITY));
        let min = (median - below).min(self.quantile(0.0) - YEAR);
        (Some(min), Some(median + above + YEARS_AHEAD * YEAR))
    }

    /// How far values may lie below and above the median. A long tail is taken to go on, so the
    /// furthest distance is multiplied by its ratio to the middle one on its side.
    fn reach(&self, heavy_tail: f64) -> [f64; 2] {
        let (values, median) = (&self.values, self.quantile(0.5));
        let below = &values[..values.partition_point(|&value| value < median)];
        let above = &values[values.partition_point(|&value| value <= median)..];
        let reach = |side: &[f64], furthest: f64| {
            let (middle, far) = ((side.get(side.len() / 2)? - median).abs(), furthest - median);
            let ratio = far.abs() / middle;
            let factor = ratio.max(LEAST_REACH) * (ratio / heavy_tail).max(1.0);
            Some(far.abs() * factor * (1.0 + FEW_ROWS / side.len() as f64))
        };
        let (below, above) = (reach(below, self.quantile(0.0)), reach(above, self.quantile(1.0)));
        [below.or(above), above.or(below)].map(|reach| reach.expect("the values differ"))
    }

    /// Whether no value is negative for a reason, as against a temperature that has not yet been.
    fn stays_positive(&self) -> bool {
        let [least, low, median, most] = [0.0, 0.1, 0.5, 1.0].map(|share| self.quantile(share));
        let is_skewed = most - median > CLEAR_OF_ZERO * (median - least);
        let lower = self.quantile(0.05);
        let is_abrupt = lower - least < CLEAR_OF_ZERO * (low - lower);
        let is_count = least == 0.0 || least == 1.0;
        is_count || least > 0.0 && (is_skewed || is_abrupt || least > CLEAR_OF_ZERO * (low - least))
    }
}

/// A short number near the bound, on the `side` of it that has this sign.
fn rounded(bound: f64, median: f64, side: f64) -> Option<f64> {
    let distance = if bound == median { bound.abs() / 1e3 } else { (bound - median).abs() };
    let scale = distance.min(bound.abs());
    if !scale.is_normal() {
        return Some(bound).filter(|bound| bound.is_finite());
    }
    let exponent = scale.log10().floor() as i32 - 1;
    // Text gives the float that is nearest to a decimal, as a power of ten would not.
    let decimal = |steps: f64| format!("{steps}e{exponent}").parse::<f64>().ok();
    let nearest = (bound / 10_f64.powi(exponent)).round();
    let mut near = [nearest, nearest + side].into_iter().filter_map(decimal);
    near.find(|near| (near - bound) * side >= 0.0).or(Some(bound)).filter(|near| near.is_finite())
}
