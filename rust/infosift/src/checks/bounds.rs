//! The bounds of a column of numbers or times.

use super::check::Test;
use super::constants::{
    ABRUPT_END, CLEAR_OF_ZERO, FAR_FROM_ZERO, FEW_ROWS, FURTHEST_DRIFT, HEAVY_TAIL, LEAST_REACH,
    TAIL, YEAR, YEARS_AHEAD,
};

/// A column's finite values in order. They are not all equal.
pub(super) struct Sorted {
    values: Vec<f64>,
    /// Whether the column holds minus infinity, and infinity.
    is_endless: [bool; 2],
}

impl Sorted {
    pub(super) fn new(all: &[f64]) -> Option<Self> {
        let mut values = Vec::from_iter(all.iter().copied().filter(|value| value.is_finite()));
        values.sort_unstable_by(f64::total_cmp);
        let is_endless = [f64::NEG_INFINITY, f64::INFINITY].map(|end| all.contains(&end));
        (values.first()? < values.last()?).then_some(Self { values, is_endless })
    }

    pub(super) fn quantile(&self, share: f64) -> f64 {
        self.values[((self.values.len() - 1) as f64 * share).round() as usize]
    }

    /// The bounds that most values lie within.
    pub(super) fn usual(&self) -> Test {
        let bound = |share, side| rounded(self.quantile(share), self.quantile(0.5), side);
        Test::Shift { min: bound(TAIL, -1.0), max: bound(1.0 - TAIL, 1.0) }
    }

    pub(super) fn is_never_negative(&self) -> bool {
        self.values[0] >= 0.0 && !self.is_endless[0]
    }

    /// The bounds that values should not pass, even in a far larger table.
    fn outermost(&self, reach: [f64; 2]) -> (Option<f64>, Option<f64>) {
        let (median, [below, above]) = (self.quantile(0.5), reach);
        let min = rounded(median - below, median, -1.0).filter(|_| !self.is_endless[0]);
        let max = rounded(median + above, median, 1.0).filter(|_| !self.is_endless[1]);
        (min.map(|min| if self.stays_positive() { min.max(0.0) } else { min }), max)
    }

    /// The same for values that keep their distribution: a scale such as 1 to 5 ends where it does.
    pub(super) fn settled(&self) -> (Option<f64>, Option<f64>) {
        let end = |runs: &mut dyn Iterator<Item = &[f64]>| {
            let (last, inner) = (runs.next()?, runs.next()?);
            let rows = last.len() as f64;
            let is_abrupt = rows >= FEW_ROWS.max(ABRUPT_END * inner.len() as f64);
            Some(last[0]).filter(|last| is_abrupt && last.fract() == 0.0)
        };
        let ((min, max), runs) =
            (self.outermost(self.reach(HEAVY_TAIL)), self.values.chunk_by(|a, b| a == b));
        let (least, most) = (end(&mut runs.clone()), end(&mut runs.rev()));
        (min.map(|min| least.unwrap_or(min)), max.map(|max| most.unwrap_or(max)))
    }

    /// The same for values that drift.
    pub(super) fn furthest(&self) -> (Option<f64>, Option<f64>) {
        self.outermost(self.reach(HEAVY_TAIL).map(|reach| reach * FURTHEST_DRIFT))
    }

    /// Nearer bounds for most values that drift. These get no test of shifts, which would notice a fall.
    pub(super) fn drifting(&self) -> (Option<f64>, Option<f64>) {
        let ((min, max), least) = (self.outermost(self.reach(f64::INFINITY)), self.quantile(0.0));
        let fallen = rounded(least / FURTHEST_DRIFT, least, -1.0);
        let is_positive = self.stays_positive() || least > FAR_FROM_ZERO * self.quantile(0.5).abs();
        (if is_positive && min.is_some_and(|min| min <= 0.0) { fallen } else { min }, max)
    }

    /// The same for times, which are expected to get later.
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
