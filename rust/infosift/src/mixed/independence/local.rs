//! The statistic of the permutation test in independent rows, which trade X with their neighbours.

use std::array::from_fn;

use rayon::prelude::*;

use super::permutation::Permuter;
use super::refine::{Pooled, refine};
use crate::base::{Control, Error, Stream};
use crate::mixed::estimate::Measure;
use crate::mixed::options::{Estimator, NeighborRule, TestOptions, Transform};
use crate::mixed::sample::{Sample, Sides, Variable};

/// Surrogates that are drawn only to put the parts of a refined statistic on one scale.
const PILOTS: usize = 32;
/// The estimate, and four pooled correlations.
const PARTS: usize = 5;
/// Standard deviations taken off each part. Polynomials find most dependences first, so they get
/// most of the level, and the other parts decide only when they stand out further.
const HANDICAPS: [f64; PARTS] = [1.0, 1.0, 0.5, 0.0, 0.0];
/// Keeps a part that is constant in the pilots from magnifying its rounding error.
const LEAST_SPREAD: f64 = 1e-6;

/// The mean and standard deviation of one part of the statistic under the null hypothesis.
///
/// They come from surrogates of their own. The statistic is then a fixed function of a table, as
/// an early stop requires, and any range of permutations can be computed alone.
#[derive(Debug, Clone, Copy)]
struct Scale {
    mean: f64,
    spread: f64,
}

impl Scale {
    fn of(values: impl Iterator<Item = f64> + Clone) -> Self {
        let mean = values.clone().sum::<f64>() / PILOTS as f64;
        let variance = values.map(|value| (value - mean).powi(2)).sum::<f64>() / PILOTS as f64;
        Self { mean, spread: variance.sqrt().max(LEAST_SPREAD) }
    }

    fn most_striking(scales: &[Self; PARTS], parts: [f64; PARTS]) -> f64 {
        let scores = (scales.iter().zip(parts).zip(HANDICAPS))
            .map(|((scale, part), handicap)| (part - scale.mean) / scale.spread - handicap);
        scores.fold(f64::NEG_INFINITY, f64::max)
    }
}

fn joined(
    estimate: f64,
    [linear, cosine, x_polynomial, y_polynomial]: [f64; PARTS - 1],
) -> [f64; PARTS] {
    [estimate, linear, cosine, x_polynomial, y_polynomial]
}

#[derive(Debug)]
pub(super) struct LocalStatistic {
    measure: Measure,
    permuter: Permuter,
    refined: Option<(Pooled, [Scale; PARTS])>,
    seed: u64,
    pub(super) observed: f64,
    /// The factor by which the statistic magnifies rounding errors.
    pub(super) magnification: f64,
    pub(super) lone_rows: usize,
    pub(super) looks_serial: bool,
    pub(super) misfit: bool,
}

impl LocalStatistic {
    pub(super) fn new(
        sets: [&[Variable<'_>]; 3],
        options: &TestOptions,
        control: &Control,
    ) -> Result<Self, Error> {
        let mut estimate = options.estimate;
        if (estimate.estimator, estimate.transform) == (Estimator::Cmih, Transform::Auto) {
            estimate.transform = Transform::Rank;
        }
        let (sides, auto) = if options.refine {
            (Sides::Canonical, NeighborRule::REFINED_TEST)
        } else {
            (Sides::AsGiven, NeighborRule::PAPER)
        };
        let mut sample = Sample::new(sets, sides, estimate.seed)?;
        let rule = NeighborRule::new(estimate.neighbors, auto, sample.rows())?;
        // The paper's test needs the residuals only to see whether the rows look serial.
        let refined = if options.refine { &mut sample } else { &mut sample.clone() };
        let pooled = refine(refined, estimate.seed, control)?;
        let (measure, permuter) = rayon::join(
            || Measure::new(&sample, &estimate, rule, control),
            || Permuter::new(&sample.z, options.scheme, control),
        );
        let measure = measure?;
        let mut statistic = Self {
            observed: measure.observed(sample.rows(), control)?,
            measure,
            permuter: permuter?,
            refined: None,
            seed: estimate.seed,
            magnification: 1.0,
            lone_rows: sample.z.categories.lone_rows(),
            looks_serial: pooled.looks_serial(),
            misfit: pooled.misfit && options.refine,
        };
        if options.refine {
            let pilots: Vec<[f64; PARTS]> = (0..PILOTS)
                .into_par_iter()
                .map(|number| statistic.parts(&pooled, Stream::Pilot(number), control))
                .collect::<Result<_, _>>()?;
            let scales = from_fn(|part| Scale::of(pilots.iter().map(|parts| parts[part])));
            let parts = joined(statistic.observed, pooled.observed(sample.rows()));
            statistic.observed = Scale::most_striking(&scales, parts);
            statistic.magnification /= scales.iter().map(|scale| scale.spread).fold(1.0, f64::min);
            statistic.refined = Some((pooled, scales));
        }
        Ok(statistic)
    }

    pub(super) fn surrogate(&self, stream: Stream, control: &Control) -> Result<f64, Error> {
        match &self.refined {
            Some((pooled, scales)) => {
                Ok(Scale::most_striking(scales, self.parts(pooled, stream, control)?))
            }
            None => self.measure.surrogate(&self.draw(stream, control)?, control),
        }
    }

    fn draw(&self, stream: Stream, control: &Control) -> Result<Vec<u32>, Error> {
        control.check()?;
        Ok(self.permuter.draw(&mut stream.open(self.seed)))
    }

    fn parts(
        &self,
        pooled: &Pooled,
        stream: Stream,
        control: &Control,
    ) -> Result<[f64; PARTS], Error> {
        let permutation = self.draw(stream, control)?;
        Ok(joined(self.measure.surrogate(&permutation, control)?, pooled.surrogate(&permutation)))
    }
}
