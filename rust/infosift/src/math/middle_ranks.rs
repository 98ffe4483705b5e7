//! The ranks of tied values.

/// For levels of these sizes in rising order, each one's middle rank as a share of them all.
pub(crate) fn middle_ranks(sizes: &[f64]) -> Vec<f64> {
    let (total, mut below) = (sizes.iter().sum::<f64>().max(f64::MIN_POSITIVE), 0.0);
    let middle = |size: &f64| {
        below += size;
        (below - size / 2.0) / total
    };
    sizes.iter().map(middle).collect()
}
