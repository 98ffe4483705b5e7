//! Terms sin(w·z + b) along a learned direction w.
//!
//! A fixed basis cannot hold a fast wave, or one across many columns. The peak of a periodogram
//! on a lattice of frequencies gives a first w, and Gauss-Newton steps refine it.

use super::covariate::Covariate;
use super::fit::Regression;
use crate::base::{Control, Error};
use crate::math::linalg::{CHUNK_ROWS, dot, double, least_squares, product, unit_length};
use crate::mixed::constants::{
    CLIPPED_AT, LEAST_EXCESS, MOST_ALONG_AXIS, MOST_STEPS, OUTLYING, POWER_ITERATIONS, RADII,
    SHORT_STEP, SPACING,
};
use crate::simd::vectorised;

/// Of a turn.
const QUARTER: i16 = 1 << 14;

/// A frequency, as one spacing along `column` from the last frequency of the depth before.
struct LatticePoint {
    depth: usize,
    column: usize,
    sign: i16,
}

pub(super) struct Waves<'a> {
    covariates: Vec<&'a Covariate>,
    /// In depth-first order, with only one of w and −w.
    lattice: Vec<LatticePoint>,
}

impl<'a> Waves<'a> {
    pub(super) fn new(covariates: &[&'a Covariate]) -> Self {
        let mut waves = Self { covariates: covariates.to_vec(), lattice: Vec::new() };
        let radius = RADII.get(covariates.len().wrapping_sub(2)).copied().unwrap_or(0);
        waves.grow(0, 0, radius);
        waves
    }

    /// Lists the frequencies that add columns from `first` on, within a squared length of `room`.
    fn grow(&mut self, depth: usize, first: usize, room: i32) {
        let (signs, most): (&[i16], _) =
            if depth == 0 { (&[1], MOST_ALONG_AXIS) } else { (&[1, -1], room.max(0).isqrt()) };
        for column in first..self.covariates.len() {
            for (&sign, count) in signs.iter().flat_map(|s| (1..=most).map(move |c| (s, c))) {
                self.lattice.push(LatticePoint { depth: depth + count as usize - 1, column, sign });
                self.grow(depth + count as usize, column + 1, room - count * count);
            }
        }
    }

    /// The terms of the strongest wave in a residual, from its cosine and sine on, or none if no wave stands out.
    pub(super) fn strongest(
        &self,
        residual: &[f64],
        regression: &Regression<'_>,
        control: &Control,
    ) -> Result<Vec<Vec<f32>>, Error> {
        let powers = self.periodogram(residual, control)?;
        let by_chance = (powers.len() as f64).ln() + LEAST_EXCESS / 2.0;
        let least = by_chance.max(regression.harmful_evidence() / 2.0);
        let peak = powers.into_iter().enumerate().max_by(|a, b| a.1.total_cmp(&b.1));
        let peak = peak.filter(|&(_, power)| power > least);
        // Among many columns, a wave runs along one, and the others' derivatives would be noise.
        let crosses = self.covariates.len() <= RADII.len() + 1;
        let start = peak.map(|(node, _)| self.frequency(node));
        let Some(mut frequency) =
            start.or_else(|| crosses.then(|| self.slow_wave(residual, regression))?)
        else {
            return Ok(Vec::new());
        };
        let columns: Vec<usize> =
            (0..frequency.len()).filter(|&column| crosses || frequency[column] != 0.0).collect();
        let residualised =
            |terms: &[Vec<f32>]| regression.left_of_each(terms.iter().map(|t| double(t)).collect());
        let (mut terms, mut last_step) = (Vec::new(), f64::INFINITY);
        for _ in 0..MOST_STEPS {
            control.check()?;
            terms = self.wave(&frequency).to_vec();
            let mut regressors = residualised(&terms);
            let amplitudes = least_squares(&regressors, residual);
            terms.extend(self.derivatives(&terms, &amplitudes, &columns));
            if last_step < SHORT_STEP {
                break;
            }
            regressors.extend(residualised(&terms[2..]));
            let step = &least_squares(&regressors, residual)[2..];
            last_step = dot(step, step).sqrt();
            for (&column, step) in columns.iter().zip(step) {
                frequency[column] += (step / last_step.max(1.0)) as f32;
            }
        }
        terms.extend(harmonics(&terms[0], &terms[1]));
        Ok(terms)
    }

    /// A frequency along the direction in which the residual is most curved, if one stands out.
    ///
    /// The lattice is too coarse for one bend across many columns. This is the principal Hessian
    /// direction of Li (1992): the leading eigenvector of Σ r z z'.
    fn slow_wave(&self, residual: &[f64], regression: &Regression<'_>) -> Option<Vec<f32>> {
        let count = Some(self.covariates.len()).filter(|&count| count > 2)?;
        let lever = |z: &f32| f64::from(z.clamp(-CLIPPED_AT, CLIPPED_AT));
        let levers: Vec<Vec<f64>> =
            self.covariates.iter().map(|p| p.positions.iter().map(lever).collect()).collect();
        let times =
            |vectors: &[Vec<f64>], by: &[f64]| Vec::from_iter(vectors.iter().map(|v| dot(v, by)));
        let hessian: Vec<_> =
            levers.iter().map(|z| times(&levers, &product(z, residual))).collect();
        let mut direction = hessian.iter().max_by(|a, b| dot(a, a).total_cmp(&dot(b, b)))?.clone();
        for _ in 0..POWER_ITERATIONS {
            direction = unit_length(times(&hessian, &direction))?;
        }
        let index =
            |row: usize| levers.iter().zip(&direction).map(|(z, w)| z[row] * w).sum::<f64>();
        let squares: Vec<f64> = (0..residual.len()).map(|row| index(row).powi(2)).collect();
        let rows = residual.len() as f64;
        let mean = squares.iter().sum::<f64>() / rows;
        let variance = dot(&squares, &squares) / rows - mean * mean;
        let chi_square = dot(&squares, residual).powi(2) / (variance * dot(residual, residual));
        (chi_square > (LEAST_EXCESS + 2.0 * count as f64).max(regression.harmful_evidence()))
            .then(|| direction.iter().map(|w| (w / mean.sqrt()) as f32).collect())
    }

    /// About |Σ r exp(i w·z)|² / Σ r² for each w of the lattice.
    ///
    /// Triangle waves stand in for the sines, with which they correlate at 0.99. They take only
    /// short integers, whose sums wrap around as phases do.
    fn periodogram(&self, residual: &[f64], control: &Control) -> Result<Vec<f64>, Error> {
        // Within ±127, no chunk's sum overflows.
        let farthest = OUTLYING * (dot(residual, residual) / residual.len() as f64).sqrt();
        let scale = 127.0 / residual.iter().fold(0.0, |most, r| r.abs().max(most)).min(farthest);
        let round = |r: &f64| ((r * scale).clamp(-127.0, 127.0) + 128.5) as i16 - 128;
        let rounded = Vec::from_iter(residual.iter().map(round));
        let times_wave = |r: i16, phase: i16| {
            ((i32::from(phase.wrapping_abs().wrapping_sub(QUARTER)) * i32::from(r)) >> 16) as i16
        };
        // Each product is rounded down, by a half on average.
        let lost = rounded.iter().filter(|&&r| r != 0).count() as f64 / 2.0;
        let mut sums = vec![[lost; 2]; self.lattice.len()];
        let deepest = self.lattice.iter().map(|node| node.depth).max().unwrap_or(0);
        let mut path = vec![[0i16; CHUNK_ROWS]; deepest + 2];
        for (start, chunk) in (0..).step_by(CHUNK_ROWS).zip(rounded.chunks(CHUNK_ROWS)) {
            control.check()?;
            vectorised(
                #[inline(always)]
                || {
                    for (node, sum) in self.lattice.iter().zip(&mut sums) {
                        let turns = &self.covariates[node.column].phases[start..][..chunk.len()];
                        let (before, after) = path.split_at_mut(node.depth + 1);
                        let (phases, sign) = (&mut after[0][..chunk.len()], node.sign);
                        let rows = phases.iter_mut().zip(&before[node.depth]).zip(turns).zip(chunk);
                        let [mut real, mut imaginary] = [0i16; 2];
                        for (((phase, before), turn), &r) in rows {
                            *phase = before.wrapping_add(turn.wrapping_mul(sign));
                            real = real.wrapping_add(times_wave(r, *phase));
                            imaginary =
                                imaginary.wrapping_add(times_wave(r, phase.wrapping_sub(QUARTER)));
                        }
                        *sum = [sum[0] + f64::from(real), sum[1] + f64::from(imaginary)];
                    }
                },
            );
        }
        // Each wave has a mean square of 1/48.
        let unit = rounded.iter().map(|&r| f64::from(r * r)).sum::<f64>().max(1.0) / 24.0;
        Ok(sums.into_iter().map(|[a, b]| (a * a + b * b) / unit).collect())
    }

    fn frequency(&self, node: usize) -> Vec<f32> {
        let (mut frequency, mut depth) = (vec![0.0; self.covariates.len()], usize::MAX);
        for node in self.lattice[..=node].iter().rev() {
            if node.depth < depth {
                frequency[node.column] += f32::from(node.sign) * SPACING;
                depth = node.depth;
            }
        }
        frequency
    }

    /// cos w·z and sin w·z.
    fn wave(&self, frequency: &[f32]) -> [Vec<f32>; 2] {
        let mut phases = vec![0.0; self.covariates[0].positions.len()];
        for (covariate, w) in self.covariates.iter().zip(frequency).filter(|(_, w)| **w != 0.0) {
            phases.iter_mut().zip(&covariate.positions).for_each(|(phase, z)| *phase += w * z);
        }
        let (sines, cosines) = phases.into_iter().map(f32::sin_cos).unzip();
        [cosines, sines]
    }

    /// Of the wave with these amplitudes, by its frequency along each of `columns`.
    fn derivatives(
        &self,
        wave: &[Vec<f32>],
        amplitudes: &[f64],
        columns: &[usize],
    ) -> Vec<Vec<f32>> {
        let (a, b) = (amplitudes[0] as f32, amplitudes[1] as f32);
        let by_column = |&column: &usize| {
            let rows = self.covariates[column].positions.iter().zip(&wave[0]).zip(&wave[1]);
            rows.map(|((z, cos), sin)| z.clamp(-CLIPPED_AT, CLIPPED_AT) * (b * cos - a * sin))
                .collect()
        };
        columns.iter().map(by_column).collect()
    }
}

/// The waves of twice and three times the frequency, for shapes that repeat but are no sine.
fn harmonics(cos: &[f32], sin: &[f32]) -> [Vec<f32>; 4] {
    let each = |f: fn(f32, f32) -> f32| cos.iter().zip(sin).map(|(&c, &s)| f(c, s)).collect();
    [
        each(|c, s| c * c - s * s),
        each(|c, s| 2.0 * c * s),
        each(|c, _| c * (4.0 * c * c - 3.0)),
        each(|_, s| s * (3.0 - 4.0 * s * s)),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mixed::regression::Scales;

    #[test]
    fn the_periodogram_equals_its_definition_at_distinct_frequencies() {
        let column =
            |step: f64| (0..700).map(|i| (step * f64::from(i * i)).sin()).collect::<Vec<_>>();
        let covariates = [1.0, 1.3, 1.7].map(column).map(|z| Covariate::new(&z, &Scales::new(&z)));
        let (waves, residual) = (Waves::new(&covariates.each_ref()), column(2.3));
        let mut seen = std::collections::HashSet::new();
        let powers = waves.periodogram(&residual, &Control::default()).unwrap();
        for (node, power) in powers.into_iter().enumerate() {
            let frequency = waves.frequency(node);
            let sums = waves.wave(&frequency).map(|term| {
                dot(&Vec::from_iter(term.iter().map(|&wave| f64::from(wave.asin()))), &residual)
            });
            let unit = (dot(&residual, &residual) / 6.0).sqrt() * std::f64::consts::PI;
            assert!((power.sqrt() - sums[0].hypot(sums[1]) / unit).abs() < 0.1);
            for sign in [1.0, -1.0] {
                let point = frequency.iter().map(|w| (sign * w / SPACING).round() as i32);
                assert!(seen.insert(point.collect::<Vec<_>>()));
            }
        }
        assert!(seen.contains(&vec![-2, 0, 4]) && seen.contains(&vec![0, MOST_ALONG_AXIS, 0]));
    }
}
