//! The upper tail of χ².

use statrs::function::gamma::gamma_ur;

/// The chance of a greater value.
pub(crate) fn tail(chi_square: f64, degrees: f64) -> f64 {
    match degrees > 0.0 && chi_square > 0.0 {
        true if chi_square.is_infinite() => 0.0,
        true => gamma_ur(degrees / 2.0, chi_square / 2.0),
        false => 1.0,
    }
}

/// Whether the value is above the mean, and its tail is under `level`.
pub(crate) fn is_rare(chi_square: f64, degrees: f64, level: f64) -> bool {
    chi_square > degrees && tail(chi_square, degrees) < level
}
