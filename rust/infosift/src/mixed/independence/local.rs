//! The statistic of the permutation test in independent rows, which trade X with their neighbours.

use std::array::from_fn;

use super::permutation::Permuter;
use super::refine::{Pooled, refine};
use super::timed::until_over;
use crate::base::{Control, Error, Run, Stream};
use crate::mixed::column::{least_scale_odds, ordinal_scales, sorted, variables};
use crate::mixed::estimate::Measure;
use crate::mixed::options::{Estimator, NeighborRule, TestOptions, Transform};
use crate::mixed::question::Question;
use crate::mixed::sample::{Sample, Sides};

/// Surrogates that are drawn only to put the parts of a refined statistic on one scale.
const PILOTS: usize = 32;
/// The estimate, and five pooled correlations.
const PARTS: usize = 6;
/// Standard deviations taken off each part. Polynomials find most dependences first, so they get
/// most of the level, and the other parts decide only when they stand out further.
const HANDICAPS: [f64; PARTS] = [1.0, 1.0, 0.5, 0.0, 0.0, 0.0];
/// The handicap of the last part, on the order of ordinal columns, at even odds that they are
/// scales, and its fall with the logarithm of those odds.
const ORDER_HANDICAP: f64 = 0.5;
const HANDICAP_PER_LOG_ODDS: f64 = 0.5;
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
    handicap: f64,
}

impl Scale {
    fn of(values: &[f64], handicap: f64) -> Self {
        let count = values.len() as f64;
        let mean = values.iter().sum::<f64>() / count;
        let variance = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / count;
        Self { mean, spread: variance.sqrt().max(LEAST_SPREAD), handicap }
    }

    fn most_striking(scales: &[Self; PARTS], parts: [f64; PARTS]) -> f64 {
        let scores =
            scales.iter().zip(parts).map(|(s, part)| (part - s.mean) / s.spread - s.handicap);
        scores.fold(f64::NEG_INFINITY, f64::max)
    }
}

fn joined(estimate: f64, pooled: [f64; PARTS - 1]) -> [f64; PARTS] {
    from_fn(|part| if part == 0 { estimate } else { pooled[part - 1] })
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
    pub(super) misfit: bool,
}

impl LocalStatistic {
    pub(super) fn new(
        question: &Question,
        options: &TestOptions,
        run: Run<'_>,
    ) -> Result<Self, Error> {
        let control = run.control;
        let mut estimate = options.estimate;
        if (estimate.published_estimator(), estimate.transform)
            == (Estimator::Cmih, Transform::Auto)
        {
            estimate.transform = Transform::Rank;
        }
        let (sides, auto) = if options.refine {
            (Sides::Canonical, NeighborRule::REFINED_TEST)
        } else {
            (Sides::AsGiven, NeighborRule::PAPER)
        };
        // Random numbers go out row by row, so only then does a shuffled table get the same ones.
        let sets = question.sets.each_ref().map(Vec::as_slice);
        let sets = if options.refine { sorted(sets) } else { question.sets.clone() };
        let [x, y, z] = sets.each_ref().map(|set| variables(set));
        let (mut sample, is_swapped) = Sample::new([&x, &y, &z], sides, estimate.seed);
        let rule = NeighborRule::new(estimate.neighbors, auto, sample.rows())?;
        let ordinal = |is_y: bool| ordinal_scales(&sets[usize::from(is_y != is_swapped)]);
        let pooled = (options.refine)
            .then(|| refine(&mut sample, [false, true].map(ordinal), estimate.seed, control))
            .transpose()?;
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
            misfit: pooled.as_ref().is_some_and(|pooled| pooled.misfit),
        };
        if let Some(pooled) = pooled {
            let pilot = |number| statistic.parts(&pooled, Stream::Pilot(number), control);
            let pilots = until_over(0..PILOTS, 2, run, pilot)?;
            let mut handicaps = HANDICAPS;
            if let Some(odds) = least_scale_odds([&sets[0], &sets[1]]) {
                handicaps[PARTS - 1] = ORDER_HANDICAP - HANDICAP_PER_LOG_ODDS * odds.ln();
            }
            let values = |part: usize| Vec::from_iter(pilots.iter().map(|parts| parts[part]));
            let scales = from_fn(|part| Scale::of(&values(part), handicaps[part]));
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
