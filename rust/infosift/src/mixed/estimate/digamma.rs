//! The digamma function of counts.

use std::sync::LazyLock;

use statrs::function::gamma;

/// Small counts come most often, and take longest to compute.
static OF_SMALL_COUNTS: LazyLock<[f64; 512]> =
    LazyLock::new(|| std::array::from_fn(|count| gamma::digamma(count as f64)));

pub(super) fn digamma(count: usize) -> f64 {
    OF_SMALL_COUNTS.get(count).copied().unwrap_or_else(|| gamma::digamma(count as f64))
}
