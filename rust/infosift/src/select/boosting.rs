//! Grows the sum: the set with the most support enters, and the terms are fitted in between.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};
use std::sync::Arc;

use rayon::prelude::*;
use statrs::function::factorial::ln_binomial;

use super::constants::{
    COLUMNS_PER_ROW, LEAST_SUPPORT, LEFT_TO_TERMS, LEVEL, MOST_STEPS_IN_A_ROW, NEAR_COPY,
    NEARLY_BEST, REJUDGED_AT, RESCORED_AT, STRONG_EVIDENCE, WORTH_OF_A_COPY,
};
use super::model::{BaseLearner, Residuals, Set, Sum};
use crate::base::Run;
use crate::coding::NOTABLE_INFLATION;
use crate::math::sort_key;

/// Gives the [`inflations`](super::serial::inflations) of some residuals.
type Inflations<'a> = Box<dyn Fn(&Residuals<'_>) -> Vec<f64> + Send + Sync + 'a>;

pub(super) struct Boosting<'a> {
    pub(super) sum: Sum<'a>,
    pub(super) run: Run<'a>,
    /// Whether a set needs evidence to enter.
    asks_for_evidence: bool,
    /// The sets that are not yet terms, each with its priority when it was last scored.
    candidates: Vec<Option<(Arc<Set<'a>>, f64)>>,
    /// Those that may enter, by priority and position. The earlier wins a tie.
    queue: BinaryHeap<(u64, Reverse<usize>)>,
    /// The priority that a set needs before the terms are fitted further.
    level: f64,
    /// The level when all candidates were last scored.
    rescored_at: f64,
    /// The steps that the sum had taken then.
    rescored_steps: usize,
    /// For each term, the log odds against chance when it entered.
    pub(super) evidence: Vec<f64>,
    /// For each column, the most support with which a term of it entered.
    pub(super) entry_supports: Vec<f64>,
    /// The columns of the terms, in the order of entry.
    pub(super) kept: Vec<usize>,
    pub(super) is_kept: Vec<bool>,
    given: usize,
    /// For each column, its support on the target itself.
    pub(super) relevance: Vec<f64>,
    /// From 0 to 1, how far the columns outnumber the rows.
    pub(super) width: f64,
    judge: Inflations<'a>,
    /// The loss when the residuals were last judged for following their neighbours.
    judged_loss: f64,
    pub(super) inflations: Vec<f64>,
    /// The columns that lost much evidence to the order of the rows.
    pub(super) serial: BTreeSet<usize>,
}

impl<'a> Boosting<'a> {
    /// The `given` columns enter at once. They are among the `sets`, as any that may enter are.
    pub(super) fn new(
        sum: Sum<'a>,
        sets: &[Arc<Set<'a>>],
        given: &[usize],
        asks_for_evidence: bool,
        judge: Inflations<'a>,
        run: Run<'a>,
    ) -> Self {
        let columns = sum.predictors.len();
        let mut new = Self {
            run,
            asks_for_evidence,
            candidates: sets.iter().map(|set| Some((set.clone(), 0.0))).collect(),
            queue: BinaryHeap::new(),
            level: 0.0,
            rescored_at: 0.0,
            rescored_steps: 0,
            evidence: Vec::new(),
            kept: Vec::new(),
            is_kept: vec![false; columns],
            given: given.len(),
            relevance: vec![0.0; columns],
            width: (columns as f64 / sum.residuals.units() / COLUMNS_PER_ROW).min(1.0),
            entry_supports: vec![0.0; columns],
            judge,
            judged_loss: sum.residuals.loss,
            inflations: Vec::new(),
            serial: BTreeSet::new(),
            sum,
        };
        new.judge_order();
        // A search always runs this, so that there is an answer however short the time.
        let supports =
            new.supports(0, if asks_for_evidence { Run::new(run.control, None) } else { run });
        for (set, (_, discounted)) in sets.iter().zip(&supports) {
            if let [only] = set.columns[..] {
                new.relevance[only] = *discounted;
            }
        }
        new.line_up(0, supports);
        new.rescored_at = new.level;
        for at in given.iter().filter_map(|&one| sets.iter().position(|set| set.columns == [one])) {
            new.enter(at, &new.sum.fit(&sets[at]));
        }
        new
    }

    fn judge_order(&mut self) {
        let inflations = (self.judge)(&self.sum.residuals);
        for at in (0..inflations.len()).filter(|&at| inflations[at] >= NOTABLE_INFLATION) {
            // Its support on the target itself was counted as if the rows were independent.
            if self.serial.insert(at) && !self.kept.is_empty() {
                self.relevance[at] = 0.0;
            }
        }
        (self.inflations, self.judged_loss) = (inflations, self.sum.residuals.loss);
    }

    /// Lets sets enter until none may, or so many columns are kept.
    pub(super) fn grow(&mut self, columns: usize) {
        while self.kept.len() < columns {
            let Some((at, fit)) = self.next() else { break };
            self.enter(at, &fit);
        }
    }

    /// Fits the terms until some set would add more than they, and returns that set.
    ///
    /// Support seldom rises as the sum grows, so only the best set is scored again each time.
    pub(super) fn next(&mut self) -> Option<(usize, BaseLearner)> {
        let mut steps = 0;
        loop {
            if self.run.is_over() && !self.kept.is_empty() {
                return None;
            }
            if self.sum.residuals.loss < REJUDGED_AT * self.judged_loss {
                self.judge_order();
            }
            let best = self.best_priority();
            if best < self.level && self.level > self.sum.floor() {
                self.level *= LEVEL;
                self.sum.sweep(LEFT_TO_TERMS * self.level, self.run);
                if self.level < RESCORED_AT * self.rescored_at
                    && self.sum.steps > self.rescored_steps
                {
                    self.rescore();
                }
                continue;
            }
            let Some((_, Reverse(at))) = self.queue.pop() else {
                if self.sum.steps == self.rescored_steps || !self.sum.settle(self.run) {
                    return None;
                }
                self.rescore();
                continue;
            };
            let Some((set, _)) = self.candidates[at].clone() else { continue };
            let fit = self.sum.fit(&set);
            let Some(priority) = self.priority(&set, self.supports_of(&set, &fit), true) else {
                continue;
            };
            if priority >= best || priority >= (NEARLY_BEST * self.best_priority()).max(self.level)
            {
                if steps == MOST_STEPS_IN_A_ROW || !self.sum.steps_beyond(priority) {
                    return Some((at, fit));
                }
                steps += 1;
            }
            self.wait(at, priority);
        }
    }

    pub(super) fn enter(&mut self, at: usize, fit: &BaseLearner) {
        let Some((set, _)) = self.candidates[at].take() else { return };
        let (_, support) = self.supports_of(&set, fit);
        self.evidence.push(self.evidence_of(&set, support).max(-1e3));
        for &column in &set.columns {
            self.entry_supports[column] = self.entry_supports[column].max(support);
            if !std::mem::replace(&mut self.is_kept[column], true) {
                self.kept.push(column);
            }
        }
        self.sum.push(set, fit.support);
        self.sum.step(self.sum.terms.len() - 1, fit, LEFT_TO_TERMS * self.level);
    }

    /// Replaces the sets of several columns that have not entered.
    pub(super) fn offer(&mut self, sets: impl IntoIterator<Item = Arc<Set<'a>>>) {
        self.candidates.retain(|one| one.as_ref().is_some_and(|(set, _)| set.columns.len() == 1));
        let singles = self.candidates.len();
        self.candidates.extend(sets.into_iter().map(|set| Some((set, 0.0))));
        self.line_up(singles, self.supports(singles, self.run));
    }

    /// From now on the best column enters whether it has evidence or not.
    pub(super) fn ask_for_no_evidence(&mut self) {
        self.asks_for_evidence = false;
        self.offer([]);
        self.rescore();
    }

    /// The sets of the terms that lie within these columns, each with its evidence.
    pub(super) fn entered(&self, within: &[usize]) -> Vec<(Arc<Set<'a>>, f64)> {
        let all = self.sum.terms.iter().map(|term| term.set.clone()).zip(self.evidence.clone());
        all.filter(|(set, _)| set.columns.iter().all(|at| within.contains(at))).collect()
    }

    /// The columns that wait to enter, as they last ranked.
    pub(super) fn waiting(&self) -> Vec<usize> {
        let mut waiting = Vec::from_iter(self.candidates.iter().flatten());
        waiting.sort_by(|a, b| b.1.total_cmp(&a.1));
        waiting.iter().map(|(set, _)| set.columns[0]).filter(|&at| !self.is_kept[at]).collect()
    }

    fn rescore(&mut self) {
        let supports = self.supports(0, self.run);
        if !self.run.is_over() {
            self.line_up(0, supports);
            (self.rescored_at, self.rescored_steps) = (self.level, self.sum.steps);
        }
    }

    /// Makes a new queue of the candidates from the `first` on.
    fn line_up(&mut self, first: usize, supports: Vec<(f64, f64)>) {
        self.queue.clear();
        for (at, supports) in (first..).zip(supports) {
            let set = self.candidates[at].as_ref().map(|one| &one.0);
            if let Some(priority) = set.and_then(|set| self.priority(set, supports, false)) {
                self.wait(at, priority);
            }
        }
        self.level = self.level.max(LEVEL * self.best_priority());
    }

    fn wait(&mut self, at: usize, priority: f64) {
        if let Some(candidate) = &mut self.candidates[at] {
            candidate.1 = priority;
            self.queue.push((sort_key(priority), Reverse(at)));
        }
    }

    fn best_priority(&self) -> f64 {
        let best = self.queue.peek().and_then(|(_, at)| self.candidates[at.0].as_ref());
        best.map_or(f64::MIN, |best| best.1)
    }

    fn supports(&self, first: usize, run: Run<'_>) -> Vec<(f64, f64)> {
        run.control.advance((self.candidates.len() - first) as u64);
        let of = |candidate: &Option<(Arc<Set<'a>>, f64)>| match candidate {
            Some((set, _)) if !run.is_over() => self.supports_of(set, &self.sum.fit(set)),
            _ => (0.0, 0.0),
        };
        self.candidates[first..].par_iter().map(of).collect()
    }

    /// A set's support, and its support when serial rows count as fewer. The latter decides whether
    /// it may enter, but not its steps: what it left over would let in its correlates. A set that
    /// brings no column is not discounted.
    fn supports_of(&self, set: &Set<'_>, fit: &BaseLearner) -> (f64, f64) {
        let inflations = set.columns.iter().filter_map(|&at| self.inflations.get(at));
        let inflation = inflations.fold(1.0, |a, &b| b.max(a));
        let is_new = set.columns.iter().any(|&at| !self.is_kept[at]);
        if inflation == 1.0 || !is_new || fit.support <= LEAST_SUPPORT {
            return (fit.support, fit.support);
        }
        (fit.support, BaseLearner::best(set, &self.sum.residuals, inflation, false).support)
    }

    /// The rank of a set among the candidates, unless it may not enter. Only one that
    /// `is_next` is compared with the kept columns, which can only lower its rank.
    fn priority(
        &self,
        set: &Set<'_>,
        (support, discounted): (f64, f64),
        is_next: bool,
    ) -> Option<f64> {
        let is_copy =
            |&at: &usize| !self.is_kept[at] && self.sum.is_copy(at, &self.kept, NEAR_COPY);
        let worth =
            || if is_next && set.columns.iter().any(is_copy) { WORTH_OF_A_COPY } else { 1.0 };
        let is_useless = support <= self.sum.floor() || self.sum.is_perfect();
        if !self.asks_for_evidence {
            // What is left of the target is mostly noise, so what a column tells of the target
            // itself counts too. Among very many, one always fits that noise, so it counts in full.
            let own = if let [at] = set.columns[..] { self.relevance[at].max(0.0) } else { 0.0 };
            let own = own.ln_1p() + self.width * own;
            let sum = own + if self.sum.is_perfect() { 0.0 } else { discounted };
            return Some(if sum > 0.0 { worth() * sum } else { sum });
        }
        let is_first = self.sum.terms.len() == self.given;
        let needed = if is_first || set.columns.len() > 1 { STRONG_EVIDENCE } else { 0.0 };
        let has_evidence =
            |support| support > LEAST_SUPPORT && self.evidence_of(set, support) >= needed;
        let worth = (!is_useless && has_evidence(discounted)).then(worth)?;
        has_evidence(worth * discounted).then_some(worth * support)
    }

    /// The log of the number of sets of this size with so many new columns. But each term of that
    /// size makes it likelier that there is another, as in Scott and Berger's prior.
    pub(super) fn cost(&self, size: usize, new: usize) -> f64 {
        let (kept, columns) = (self.kept.len() as u64, self.is_kept.len() as u64);
        let sets = ln_binomial(columns - kept, new as u64) + ln_binomial(kept, (size - new) as u64);
        let alike = self.sum.terms.iter().filter(|term| term.set.columns.len() == size).count();
        (sets - (alike as f64).ln_1p()).max(0.0)
    }

    fn evidence_of(&self, set: &Set<'_>, support: f64) -> f64 {
        let new = set.columns.iter().filter(|&&at| !self.is_kept[at]).count();
        support - self.cost(set.columns.len(), new)
    }
}
