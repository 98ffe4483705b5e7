//! Newton-Raphson inside a bracket.

/// Where a rising function crosses zero in `low..=high`, or the nearer end if it does not.
///
/// `function` returns its value and slope. A step that would leave the bracket bisects instead.
pub(crate) fn rising_root(
    function: impl Fn(f64) -> (f64, f64),
    mut low: f64,
    mut high: f64,
    start: f64,
) -> f64 {
    let mut at = start.clamp(low, high);
    for _ in 0..200 {
        let (value, slope) = function(at);
        if value < 0.0 {
            low = at;
        } else {
            high = at;
        }
        let step = value / slope;
        if step.abs() < 1e-9 {
            return (at - step).clamp(low, high);
        }
        if high - low < 1e-13 {
            break;
        }
        at = if low < at - step && at - step < high { at - step } else { low.midpoint(high) };
    }
    at
}
