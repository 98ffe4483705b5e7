//! The three measures. Each is 1 − loss / baseline, with the loss a sum over cells.

use std::sync::LazyLock;

use crate::math::xlogx;

/// How closely columns X determine a target Y, from 0 to 1.
///
/// The definitions are those of Parciak et al., *Measuring Approximate Functional Dependencies: a
/// Comparative Study* (ICDE 2024).
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Measure {
    /// RFI′⁺: the share of Y's entropy that X removes, beyond what it would on a shuffled Y.
    Rfi,
    /// μ⁺: the same for the chance that two rows disagree on Y.
    Mu,
    /// g₃′: 1 − (the fewest rows to delete for X → Y to hold) / (rows − distinct values of X).
    G3,
}

impl Measure {
    /// How far a cell with these class counts is from holding one class.
    #[inline]
    pub(super) fn loss(self, class_counts: impl Iterator<Item = u32>) -> f64 {
        match self {
            Self::Rfi => {
                let table = &XLOGX[..];
                let xlogx =
                    |n: u32| table.get(n as usize).copied().unwrap_or_else(|| xlogx(n.into()));
                let (size, sum) = class_counts
                    .fold((0, 0.0), |(size, sum), count| (size + count, sum + xlogx(count)));
                xlogx(size) - sum
            }
            Self::Mu => {
                let (size, squares) = class_counts
                    .map(u64::from)
                    .fold((0, 0), |(size, squares), count| (size + count, squares + count * count));
                (size * size - squares) as f64 / size.max(1) as f64
            }
            Self::G3 => {
                let (size, most) = class_counts
                    .fold((0, 0), |(size, most), count| (size + count, count.max(most)));
                f64::from(size - most)
            }
        }
    }
}

static XLOGX: LazyLock<Vec<f64>> = LazyLock::new(|| (0..4096).map(xlogx).collect());
