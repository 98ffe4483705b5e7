//! Functions of counts.

pub(crate) fn xlogx(count: u64) -> f64 {
    if count < 2 { 0.0 } else { count as f64 * (count as f64).ln() }
}

/// Each distinct value in rising order, with the number of times that it occurs.
pub(crate) fn tally(values: &[u64]) -> Vec<(u64, f64)> {
    let mut sorted = values.to_vec();
    sorted.sort_unstable();
    sorted.chunk_by(u64::eq).map(|run| (run[0], run.len() as f64)).collect()
}
