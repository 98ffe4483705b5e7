//! What a permutation test measures in the table and in each surrogate.

use rand::Rng;

use super::permutation::Permuter;
use crate::base::{Control, Error};
use crate::mixed::analytic::{NormalScore, Partialled};
use crate::mixed::estimate::Measure;
use crate::mixed::options::{Estimator, NeighborRule, TestOptions, Transform};
use crate::mixed::question::Question;
use crate::mixed::sample::{Sample, Sides};
use crate::mixed::variate::{sorted, variables};

#[derive(Debug)]
pub(super) enum Statistic {
    /// The paper's estimate of the information.
    Information(Box<Measure>, Permuter),
    /// The analytic statistic. Dependent rows move as whole units or blocks.
    Studentised(Box<Partialled>, Permuter),
}

impl Statistic {
    /// With its value in the table.
    pub(super) fn new(
        question: &mut Question,
        options: &TestOptions,
        control: &Control,
    ) -> Result<(Self, NormalScore), Error> {
        // Random numbers go out row by row, so only then does a shuffled table get the same ones.
        if options.refine && question.dependence.is_none() {
            question.sets = sorted(question.sets.each_ref().map(Vec::as_slice));
            question.residuals = None;
        }
        let mut estimate = options.estimate;
        let [x, y, z] = question.sets.each_ref().map(|set| variables(set));
        let sides = if options.refine { Sides::Canonical } else { Sides::AsGiven };
        let (sample, _) = Sample::new([&x, &y, &z], sides, estimate.seed);
        let permuter = Permuter::new(&sample.z, options.scheme, control)?;
        if options.refine {
            let residuals = question.take_residuals(control)?;
            let score = residuals.score(control)?;
            return Ok((Self::Studentised(Box::new(residuals), permuter), score));
        }
        if (estimate.published_estimator(), estimate.transform)
            == (Estimator::Cmih, Transform::Auto)
        {
            estimate.transform = Transform::Rank;
        }
        let rule = NeighborRule::new(estimate.neighbors, NeighborRule::PAPER, sample.rows())?;
        let measure = Measure::new(&sample, &estimate, rule, control)?;
        let statistic = measure.observed(sample.rows(), control)?;
        Ok((
            Self::Information(Box::new(measure), permuter),
            NormalScore { statistic, with_misfit: None },
        ))
    }

    pub(super) fn surrogate(
        &self,
        rows: usize,
        rng: &mut impl Rng,
        control: &Control,
    ) -> Result<f64, Error> {
        control.check()?;
        match self {
            Self::Information(measure, permuter) => measure.surrogate(&permuter.draw(rng), control),
            Self::Studentised(residuals, permuter) => {
                let sources = match residuals.blocks() {
                    Some(blocks) => blocks.permutation(rows, rng),
                    None => permuter.draw(rng),
                };
                residuals.surrogate(&sources, control)
            }
        }
    }
}
