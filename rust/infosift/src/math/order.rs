//! The order of floats.

/// An integer that sorts as the value does, with both zeros equal and every NaN last.
pub(crate) fn sort_key(value: f64) -> u64 {
    let bits = (value + 0.0).to_bits();
    match value {
        _ if value.is_nan() => u64::MAX,
        _ if value < 0.0 => !bits,
        _ => bits | 1 << 63,
    }
}
