//! Rows that depend on one another: repeated measures, and series.

use rand::Rng;
use rand::seq::SliceRandom;

use super::categories::{Categories, scatter};
use crate::math::linalg::dot;
use crate::math::series::{DENSE_LAGS, LEAST_BLOCKS, lags};
use crate::mixed::constants::{LEAST_MEMORY, NEGLIGIBLE_MEMORY, STEPS_PER_WINDOW};

/// How the rows depend on one another.
#[derive(Debug, Clone, Default)]
pub(crate) enum Dependence {
    #[default]
    None,
    Groups(Categories),
    Series,
}

impl Dependence {
    /// `labels` name each row's unit.
    pub(crate) fn of_units(labels: &[u32]) -> Self {
        let units = Categories::of(labels);
        if units.count == labels.len() { Self::None } else { Self::Groups(units) }
    }

    pub(crate) fn is_none(&self) -> bool {
        matches!(self, Self::None)
    }

    /// The dependence that matters to products of a vector of `x` and one of `y`, all of mean 0.
    pub(crate) fn blocks(&self, x: &[&[f64]], y: &[&[f64]]) -> Option<Blocks<'_>> {
        match self {
            Self::None => None,
            Self::Groups(units) => Some(Blocks::Units(units)),
            Self::Series => Some(memory(x, y)).filter(|&lag| lag > 0).map(Blocks::Lags),
        }
    }

    /// The variance of a·b for unrelated a and b, over what it would be in independent rows.
    pub(crate) fn inflation(&self, a: &[f64], b: &[f64]) -> f64 {
        self.blocks(&[a], &[b]).map_or(1.0, |blocks| {
            inflation(&blocks.autocorrelations(a), &blocks.autocorrelations(b))
        })
    }
}

/// Which rows depend on one another.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Blocks<'a> {
    /// Those of one unit.
    Units(&'a Categories),
    /// Those up to this many rows apart.
    Lags(usize),
}

impl Blocks<'_> {
    /// The correlations among a vector's rows, weighted for [`inflation`].
    pub(crate) fn autocorrelations(&self, vector: &[f64]) -> Vec<f64> {
        let rows = vector.len();
        match *self {
            Self::Units(units) => {
                let pairs: f64 = units.sizes().into_iter().map(|m| (m * (m - 1)) as f64).sum();
                let sums = units.sums(|row| [vector[row]]).into_flattened();
                let within = dot(&sums, &sums) / dot(vector, vector) - 1.0;
                vec![within.max(0.0) * (rows as f64 / pairs).sqrt()]
            }
            Self::Lags(last) => (lags(rows).take_while(|&(lag, _)| lag <= last))
                .map(|(lag, width)| autocorrelation(vector, lag) * (2.0 * width as f64).sqrt())
                .collect(),
        }
    }

    /// Sums whose dot products estimate the covariances of the vectors' totals: Liang and Zeger's
    /// for units, Newey and West's for a series.
    pub(crate) fn sums(&self, vector: &[f64]) -> Vec<f64> {
        let rows = vector.len();
        let mean = vector.iter().sum::<f64>() / rows as f64;
        let (mut sums, overlap, share) = match *self {
            Self::Units(units) => {
                let sums = units.sums(|row| [vector[row] - mean]).into_flattened();
                (sums, 1, 1.0 / units.count as f64)
            }
            Self::Lags(last) => {
                let step = (2 * last).min(rows / LEAST_BLOCKS).div_ceil(STEPS_PER_WINDOW).max(1);
                let mut steps = vec![0.0; STEPS_PER_WINDOW - 1];
                steps.extend(vector.chunks(step).map(|s| s.iter().map(|v| v - mean).sum::<f64>()));
                steps.extend([0.0; STEPS_PER_WINDOW - 1]);
                let windows = steps.windows(STEPS_PER_WINDOW).map(|w| w.iter().sum()).collect();
                (windows, STEPS_PER_WINDOW, (STEPS_PER_WINDOW * step) as f64 / rows as f64)
            }
        };
        // Each sum lost its share of the variance with the mean.
        let scale = (overlap as f64 * (1.0 - share.min(0.5))).sqrt().recip();
        sums.iter_mut().for_each(|sum| *sum *= scale);
        sums
    }

    /// For each row, the row whose X it takes when whole units or blocks trade places.
    pub(crate) fn permutation(&self, rows: usize, rng: &mut impl Rng) -> Vec<u32> {
        match *self {
            Self::Units(units) => {
                let cells = units.cells();
                let mut moved = cells.clone();
                moved.shuffle(rng);
                moved.iter_mut().for_each(|unit| unit.shuffle(rng));
                scatter(moved.concat(), &cells.concat())
            }
            Self::Lags(last) => {
                let mut order: Vec<u32> = (0..rows as u32).collect();
                order.rotate_left(rng.random_range(0..rows as u32) as usize);
                let length = (4 * last).min(rows / LEAST_BLOCKS).max(1);
                let mut blocks: Vec<&[u32]> = order.chunks(length).collect();
                blocks.shuffle(rng);
                blocks.concat()
            }
        }
    }
}

/// Bartlett's formula for [`Dependence::inflation`], from two vectors' autocorrelations.
pub(crate) fn inflation(a: &[f64], b: &[f64]) -> f64 {
    1.0 + dot(a, b).max(0.0)
}

/// The longest lag that both sides remember.
fn memory(x: &[&[f64]], y: &[&[f64]]) -> usize {
    let rows = x.first().map_or(0, |vector| vector.len());
    let least = (LEAST_MEMORY / rows as f64).max(NEGLIGIBLE_MEMORY);
    let mut last = 0;
    for (lag, _) in lags(rows) {
        let strongest = |side: &[&[f64]]| {
            side.iter().map(|vector| autocorrelation(vector, lag).abs()).fold(0.0, f64::max)
        };
        if strongest(x) * strongest(y) > least {
            last = lag;
        } else if lag >= DENSE_LAGS.max(2 * last) {
            break;
        }
    }
    last
}

fn autocorrelation(vector: &[f64], lag: usize) -> f64 {
    let rows = vector.len() - lag;
    dot(&vector[..rows], &vector[lag..]) / (dot(vector, vector) + f64::MIN_POSITIVE)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Stream;

    #[test]
    fn a_permutation_keeps_units_and_blocks_whole() {
        let mut rng = Stream::Surrogate(0).open(0);
        let units = Categories::single(60).split(&Vec::from_iter((0..60).map(|row| row % 6)));
        let by_unit = Blocks::Units(&units).permutation(60, &mut rng);
        assert!((6..60).all(|row| by_unit[row] % 6 == by_unit[row - 6] % 6));
        let by_block = Blocks::Lags(3).permutation(60, &mut rng);
        assert!(by_block.chunks(12).all(|block| block.windows(2).all(|p| p[1] == (p[0] + 1) % 60)));
        for mut permutation in [by_unit, by_block] {
            assert!(!permutation.is_sorted());
            permutation.sort_unstable();
            assert!(permutation.into_iter().eq(0..60));
        }
    }

    #[test]
    fn the_inflation_of_two_autoregressions_is_bartletts() {
        let mut rng = Stream::Surrogate(0).open(0);
        let mut series = |memory: f64| {
            let steps = std::iter::successors(Some(0.0), |last| {
                Some(memory * last + rng.random::<f64>() - 0.5)
            });
            steps.take(50_000).collect::<Vec<f64>>()
        };
        let found = Dependence::Series.inflation(&series(0.9), &series(0.95));
        assert!((found / ((1.0 + 0.855) / (1.0 - 0.855)) - 1.0).abs() < 0.1, "{found}");
        assert_eq!(Dependence::Series.inflation(&series(0.0), &series(0.0)), 1.0);
    }
}
