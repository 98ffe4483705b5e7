//! The terms so far, and the damped steps that fit them.

use std::sync::Arc;

use super::fit::BaseLearner;
use super::predictor::Predictor;
use super::residuals::Residuals;
use super::set::Set;
use crate::base::Run;
use crate::select::constants::{LEVEL, LONGEST_RATE, NEGLIGIBLE_LOSS, Pace, QUICK, WORTH_SCORING};

pub(crate) struct Entry<'a> {
    pub(crate) set: Arc<Set<'a>>,
    /// For each of the set's cells and each output, what its steps have added.
    pub(crate) effects: Vec<f64>,
    /// The share of the first loss that its steps removed.
    pub(crate) gain: f64,
    /// When it was last scored, which was after so many steps of the sum.
    support: f64,
    scored_at: usize,
}

pub(crate) struct Sum<'a> {
    pub(crate) predictors: &'a [Predictor<'a>],
    pub(crate) residuals: Residuals<'a>,
    /// In the order of entry.
    pub(crate) terms: Vec<Entry<'a>>,
    /// Those taken so far, by all terms.
    pub(crate) steps: usize,
    first_loss: f64,
    pub(crate) pace: Pace,
}

impl<'a> Sum<'a> {
    pub(crate) fn new(predictors: &'a [Predictor<'a>], residuals: Residuals<'a>) -> Self {
        let first_loss = residuals.loss;
        Self { predictors, residuals, terms: Vec::new(), steps: 0, first_loss, pace: QUICK }
    }

    /// Adds terms and fits them together with those that there are, so that correlated ones share
    /// an effect.
    pub(crate) fn add(&mut self, sets: impl IntoIterator<Item = Arc<Set<'a>>>, run: Run<'_>) {
        let before = self.terms.len();
        for set in sets {
            let support = if run.is_over() { f64::MAX } else { self.fit(&set).support };
            self.push(set, support);
        }
        if self.terms.len() == before {
            return;
        }
        let mut level = self.terms.iter().map(|term| term.support).fold(0.0, f64::max);
        while level > self.floor() && !run.is_over() {
            level *= self.pace.level;
            self.sweep(level, run);
        }
        if !self.settle(run) && run.control.check().is_ok() {
            // However short the time, there is a model.
            self.sweep(0.0, Run::new(run.control, None));
        }
    }

    pub(crate) fn fit(&self, set: &Set<'_>) -> BaseLearner {
        BaseLearner::best(set, &self.residuals, 1.0, self.pace.is_for_model)
    }

    pub(crate) fn push(&mut self, set: Arc<Set<'a>>, support: f64) {
        let effects = vec![0.0; set.cells() * self.residuals.outputs];
        self.terms.push(Entry { set, effects, gain: 0.0, support, scored_at: self.steps });
    }

    /// Takes the step that leaves a term about this much support, as the lasso's threshold does.
    pub(crate) fn step(&mut self, at: usize, fit: &BaseLearner, level: f64) {
        let left = (level.max(self.floor()) / fit.support.max(f64::MIN_POSITIVE)).sqrt();
        let rate = (1.0 - left).clamp(self.pace.shortest_rate, LONGEST_RATE);
        let (term, before) = (&mut self.terms[at], self.residuals.loss);
        let added = fit.apply(&term.set, rate, &mut self.residuals);
        term.effects.iter_mut().zip(added).for_each(|(effect, step)| *effect += step);
        term.gain += (before - self.residuals.loss) / self.first_loss.max(f64::MIN_POSITIVE);
        self.steps += 1;
    }

    /// Scores a term again, and steps down to `level` if it has more support than `least`.
    fn steps_if_above(&mut self, at: usize, least: f64, level: f64) -> bool {
        if self.terms[at].scored_at == self.steps && self.terms[at].support <= least {
            return false;
        }
        let fit = self.fit(&self.terms[at].set);
        (self.terms[at].support, self.terms[at].scored_at) = (fit.support, self.steps);
        if fit.support > least {
            self.step(at, &fit, level);
        }
        fit.support > least
    }

    /// Steps on the term that was last the best, if it still has more than this support. A term
    /// that tells classes apart without exception loses its support only slowly.
    pub(crate) fn steps_beyond(&mut self, support: f64) -> bool {
        let (terms, level) = (&self.terms, support.max(self.floor()));
        let best = (0..terms.len()).max_by(|&a, &b| terms[a].support.total_cmp(&terms[b].support));
        let best = best.filter(|&at| terms[at].support > level && !self.is_perfect());
        best.is_some_and(|at| self.steps_if_above(at, level, LEVEL * level))
    }

    /// Steps once on each term that has more support than `level`, the best first.
    pub(crate) fn sweep(&mut self, level: f64, run: Run<'_>) {
        let level = level.max(self.floor());
        self.sweep_those(WORTH_SCORING * level, level, run);
    }

    fn sweep_those(&mut self, last_support: f64, level: f64, run: Run<'_>) {
        let mut order = Vec::from_iter(0..self.terms.len());
        order.retain(|&at| self.terms[at].support >= last_support);
        order.sort_by(|&a, &b| self.terms[b].support.total_cmp(&self.terms[a].support));
        for at in order {
            if self.is_perfect() || run.is_over() {
                break;
            }
            run.control.advance(1);
            self.steps_if_above(at, level, level);
        }
    }

    /// Steps until no term has support left. Returns whether that was reached in time.
    pub(crate) fn settle(&mut self, run: Run<'_>) -> bool {
        for sweep in 0..self.pace.most_sweeps {
            // Most sweeps score only the terms that stepped in the one before.
            let (floor, scores_all, before) = (self.floor(), sweep % 3 == 0, self.steps);
            self.sweep_those(if scores_all { f64::MIN } else { floor }, floor, run);
            if self.steps == before && scores_all {
                break;
            }
        }
        !run.is_over()
    }

    /// Whether a column has at least this squared correlation with one of the others.
    pub(crate) fn is_copy(&self, column: usize, others: &[usize], least: f32) -> bool {
        let own = &self.predictors[column];
        others.iter().any(|&at| own.squared_correlation(&self.predictors[at]) >= Some(least))
    }

    /// No term steps on less support.
    pub(crate) fn floor(&self) -> f64 {
        self.pace.least_support.max(self.pace.least_share / 2.0 * self.residuals.curvature())
    }

    pub(crate) fn is_perfect(&self) -> bool {
        self.residuals.loss <= NEGLIGIBLE_LOSS * self.first_loss
    }
}
