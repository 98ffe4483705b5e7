//! Grows the sum of tables in damped steps, and admits a new term only on evidence.

use std::collections::BTreeSet;

use rayon::prelude::*;
use statrs::function::factorial::ln_binomial;

use super::association::Outcome;
use super::constants::{
    LEAST_SHARE, LEAST_SUPPORT, LEVEL, MARGIN, MOST_ROUNDS, MOST_STEPS_IN_A_ROW, NEGLIGIBLE_LOSS,
    NOTABLE_INFLATION, REJUDGED_AT, ROUNDS_AMONG_CONTENDERS, SCAN_SHARE, STAND_IN_SHARE,
    STRONG_EVIDENCE, TALL, UNITS_PER_SUPPORT,
};
use super::model::{Fit, Predictor, Residuals, Response};
use super::scan::SetScan;
use super::selection::Loss;
use crate::base::Run;
use crate::table::with_codes;

/// A [`Term`](super::Term), by the rising positions of its columns.
#[derive(Debug, Clone)]
pub(crate) struct Entry {
    pub(crate) set: Vec<usize>,
    pub(crate) gain: f64,
    pub(crate) evidence: f64,
    pub(crate) proven: bool,
}

/// The parts of a [`Selection`](super::Selection) that come from the sum, by position.
pub(crate) struct Choice {
    pub(crate) columns: Vec<usize>,
    pub(crate) terms: Vec<Entry>,
    pub(crate) proven_size: usize,
    pub(crate) scanned_rows: Option<usize>,
    pub(crate) loss: Loss,
    /// The columns that lost much evidence to the order of the rows.
    pub(crate) serial: BTreeSet<usize>,
}

/// [`inflations`](super::serial::inflations), for one problem.
type Inflations<'a> = dyn Fn(&Residuals<'_>) -> Vec<f64> + Sync + 'a;

pub(super) struct Boosting<'a> {
    judge: &'a Inflations<'a>,
    predictors: &'a [Predictor<'a>],
    pub(super) residuals: Residuals<'a>,
    run: Run<'a>,
    first_loss: f64,
    /// The loss when the residuals were last judged for following their neighbours.
    judged_loss: f64,
    inflations: Vec<f64>,
    serial: BTreeSet<usize>,
    /// In the order of entry.
    terms: Vec<Entry>,
    is_kept: Vec<bool>,
    /// For each column, its support on the target itself.
    pub(super) relevance: Vec<f64>,
    /// The fewest rows on which sets were ranked, if that was a sample.
    scanned_rows: Option<usize>,
}

impl<'a> Boosting<'a> {
    pub(super) fn new(
        judge: &'a Inflations<'a>,
        predictors: &'a [Predictor<'a>],
        residuals: Residuals<'a>,
        run: Run<'a>,
    ) -> Self {
        let mut new = Self {
            judge,
            inflations: Vec::new(),
            predictors,
            first_loss: residuals.loss,
            judged_loss: residuals.loss,
            serial: BTreeSet::new(),
            residuals,
            run,
            terms: Vec::new(),
            is_kept: vec![false; predictors.len()],
            relevance: Vec::new(),
            scanned_rows: None,
        };
        new.judge_order();
        let alone = |at| match run.control.check() {
            Ok(()) => new.support_alone(at),
            Err(_) => 0.0,
        };
        new.relevance = (0..predictors.len()).into_par_iter().map(alone).collect();
        new
    }

    fn judge_order(&mut self) {
        let inflations = (self.judge)(&self.residuals);
        for at in (0..inflations.len()).filter(|&at| inflations[at] >= NOTABLE_INFLATION) {
            // Its support on the target itself was counted as if the rows were independent.
            if self.serial.insert(at) && !self.terms.is_empty() {
                self.relevance[at] = 0.0;
            }
        }
        (self.inflations, self.judged_loss) = (inflations, self.residuals.loss);
    }

    fn table(&self, set: &[usize]) -> Fit {
        Fit::best(self.predictors, set, &self.residuals, 1.0)
    }

    /// A set's support when serial rows count as fewer, if they do. That decides whether it may
    /// enter, but not its rank or its steps: what it left over would let in its correlates.
    fn discounted(&self, set: &[usize]) -> Option<f64> {
        let inflation =
            set.iter().filter_map(|&at| self.inflations.get(at)).fold(1.0, |a, &b| b.max(a));
        (inflation > 1.0)
            .then(|| Fit::best(self.predictors, set, &self.residuals, inflation).weakest)
    }

    fn support_alone(&self, at: usize) -> f64 {
        self.discounted(&[at]).unwrap_or_else(|| self.table(&[at]).support)
    }

    /// Keeps the columns that have evidence, or else the best `n`.
    pub(crate) fn choose(mut self, max_size: usize, n: Option<usize>) -> Choice {
        let proven_size = self.run(max_size);
        self.add_relevant();
        self.fill(n.unwrap_or(0));
        // A term is lost with any of its columns, so each of them has its whole gain.
        let mut gains = vec![0.0; self.predictors.len()];
        let mut columns = Vec::new();
        for term in &self.terms {
            for &at in &term.set {
                if !columns.contains(&at) {
                    columns.push(at);
                }
                gains[at] += if term.proven { term.gain.max(0.0) } else { 0.0 };
            }
        }
        columns.sort_by(|&a, &b| gains[b].total_cmp(&gains[a]));
        columns.truncate(n.unwrap_or(usize::MAX));
        self.terms.retain(|term| term.set.iter().all(|at| columns.contains(at)));
        self.terms.sort_by(|a, b| b.proven.cmp(&a.proven).then(b.gain.total_cmp(&a.gain)));
        let loss = match self.residuals.response {
            Response::Classes(..) => Loss::LogLoss,
            Response::Numbers(_) => Loss::SquaredError,
        };
        let Self { terms, scanned_rows, serial, .. } = self;
        Choice { columns, terms, proven_size, scanned_rows, loss, serial }
    }

    /// Adds terms until no set of up to `max_size` columns has evidence. Returns the size up to
    /// which that was shown in time.
    fn run(&mut self, max_size: usize) -> usize {
        let mut scans = [None, None];
        let (mut size, mut finalists, mut largest) = (1, Vec::new(), max_size);
        loop {
            let (loss, columns) = (self.residuals.loss, self.kept_columns());
            if !self.fit(std::mem::take(&mut finalists)) {
                return size.min(largest + 1) - 1;
            }
            // Smaller sets may have come to light, now that there is less noise.
            if self.kept_columns() > columns || self.residuals.loss < 0.98 * loss {
                size = 1;
            }
            if size >= largest.min(self.predictors.len()) || self.is_perfect() {
                return largest;
            }
            size += 1;
            let scan: &SetScan = scans[size - 2]
                .get_or_insert_with(|| SetScan::new(self.predictors, size, &self.residuals));
            if scan.sample.len() < self.residuals.weights.iter().filter(|&&w| w > 0.0).count() {
                self.scanned_rows = self.scanned_rows.into_iter().chain([scan.sample.len()]).min();
            }
            let is_term = |set: &[usize]| self.position(set).is_some();
            let run = self.run.share(SCAN_SHARE);
            let found = scan.run(&self.residuals, &self.is_kept, is_term, run);
            if found.is_partial {
                largest = size - 1;
            }
            let by_chance = ln_binomial(self.predictors.len() as u64, size as u64);
            let is_worth_scoring = |(place, (score, _)): &(usize, (f64, _))| {
                !self.is_tall() || *place < 2 || *score > by_chance
            };
            let listed = found.lists.into_iter().flat_map(|list| list.into_iter().enumerate());
            finalists = listed.filter(is_worth_scoring).map(|(_, (_, set))| set).collect();
        }
    }

    /// Steps on the terms, the single columns and the `finalists` until none has support left.
    /// Returns whether that was reached in time.
    ///
    /// Each round scores all of them, and then steps on those that are nearly as good as the best.
    /// Terms go first, so a copy of a kept column finds nothing left to explain.
    fn fit(&mut self, mut finalists: Vec<Vec<usize>>) -> bool {
        let (mut contenders, mut until_full) = (Vec::new(), 0);
        for round in 0..MOST_ROUNDS + 2 * self.predictors.len() {
            if self.is_perfect() {
                break;
            }
            let is_full = until_full == 0;
            if is_full {
                contenders = (0..self.predictors.len()).map(|at| vec![at]).collect();
            }
            until_full = if is_full { ROUNDS_AMONG_CONTENDERS } else { until_full - 1 };
            let new =
                contenders.into_iter().chain(finalists).filter(|set| self.position(set).is_none());
            let sets = self.terms.iter().map(|term| term.set.clone()).chain(new).collect();
            // The first round always runs, so that there is an answer however short the time.
            let may_stop = round > 0 || !self.terms.is_empty();
            let Some(mut ranked) = self.ranked(sets, may_stop) else { return false };
            (contenders, finalists) =
                ranked.iter().map(|r| r.1.clone()).partition(|set| set.len() == 1);
            let Some(&(best, _)) = ranked.first() else {
                if is_full {
                    break;
                }
                until_full = 0;
                continue;
            };
            let level = LEVEL * best;
            ranked.retain(|&(support, _)| support >= level);
            ranked.sort_by_key(|(_, set)| self.position(set).is_none());
            for (_, set) in ranked {
                for _ in 0..MOST_STEPS_IN_A_ROW {
                    let fit = self.table(&set);
                    let is_new = self.position(&set).is_none();
                    if fit.weakest < level
                        || !self.admits(&set, &fit)
                        || (is_new && fit.weakest < MARGIN * self.best_of_terms().max(level))
                    {
                        break;
                    }
                    self.step(&set, &fit, true);
                }
                if self.run.is_over() {
                    return false;
                }
            }
        }
        true
    }

    /// The sets that may take a step, best first; none if time ran out.
    fn ranked(&self, sets: Vec<Vec<usize>>, may_stop: bool) -> Option<Vec<(f64, Vec<usize>)>> {
        let score = |set: Vec<usize>| {
            if may_stop && self.run.is_over() || self.run.control.check().is_err() {
                return None;
            }
            let fit = self.table(&set);
            Some(self.admits(&set, &fit).then_some((fit.weakest, set)))
        };
        self.run.control.advance(sets.len() as u64);
        let scored: Vec<_> = sets.into_par_iter().map(score).collect::<Option<_>>()?;
        let mut ranked: Vec<_> = scored.into_iter().flatten().collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        Some(ranked)
    }

    fn admits(&self, set: &[usize], fit: &Fit) -> bool {
        let floor = LEAST_SUPPORT.max(LEAST_SHARE / 2.0 * self.residuals.curvature());
        let needed = match (self.terms.len(), set.len()) {
            (0, _) | (_, 2..) => STRONG_EVIDENCE,
            _ => 0.0,
        };
        let has_evidence = || {
            let support = self.discounted(set).unwrap_or(fit.weakest);
            support > LEAST_SUPPORT && self.evidence(set, support) >= needed
        };
        fit.weakest > floor && (self.position(set).is_some() || has_evidence())
    }

    /// A set is one of all those with as many new columns and as many kept ones. But each column
    /// that has been kept makes it likelier that there is another, as in Scott and Berger's prior.
    fn evidence(&self, set: &[usize], support: f64) -> f64 {
        let (kept, size) = (self.kept_columns() as u64, set.len() as u64);
        let new = set.iter().filter(|&&at| !self.is_kept[at]).count() as u64;
        let sets =
            ln_binomial(self.predictors.len() as u64 - kept, new) + ln_binomial(kept, size - new);
        let alike = self.terms.iter().filter(|term| term.set.len() == set.len()).count();
        support - (sets - (alike as f64).ln_1p()).max(0.0)
    }

    fn step(&mut self, set: &[usize], fit: &Fit, proven: bool) {
        let position = self.position(set).unwrap_or_else(|| {
            let evidence =
                self.evidence(set, self.discounted(set).unwrap_or(fit.weakest)).max(-1e3);
            self.terms.push(Entry { set: set.to_vec(), gain: 0.0, evidence, proven });
            set.iter().for_each(|&at| self.is_kept[at] = true);
            self.terms.len() - 1
        });
        let before = self.residuals.loss;
        fit.apply(self.predictors, set, self.rate(), &mut self.residuals);
        self.terms[position].gain += (before - self.residuals.loss) / self.first_loss;
        if self.residuals.loss < REJUDGED_AT * self.judged_loss {
            self.judge_order();
        }
    }

    /// Few rows cannot show that a column adds nothing. So one that has evidence on the target
    /// itself enters unless a kept column nearly repeats it, or the rows are enough to rule it out.
    fn add_relevant(&mut self) {
        let needed = self.residuals.units() / UNITS_PER_SUPPORT - 1.0;
        if self.terms.is_empty() || needed > LEAST_SUPPORT {
            return;
        }
        let mut order: Vec<_> = (0..self.predictors.len()).collect();
        order.sort_by(|&a, &b| self.relevance[b].total_cmp(&self.relevance[a]));
        for (rank, at) in (1..).zip(order) {
            let evidence =
                self.relevance[at] - (self.predictors.len() as f64 / f64::from(rank)).ln();
            let is_weak = evidence < 0.0 || self.relevance[at] <= LEAST_SUPPORT;
            if is_weak || self.is_perfect() || self.run.is_over() {
                break;
            }
            let fit = self.table(&[at]);
            if !self.is_kept[at] && fit.support >= needed && !self.has_stand_in(at) {
                self.step(&[at], &fit, true);
                let last = self.terms.len() - 1;
                self.terms[last].evidence = evidence;
            }
        }
    }

    fn has_stand_in(&self, at: usize) -> bool {
        let weights = self.residuals.weights;
        let outcome = Outcome::of(&self.predictors[at], 0..weights.len(), weights);
        let kept = self.predictors.iter().zip(&self.is_kept).filter(|(_, is_kept)| **is_kept);
        kept.map(|(predictor, _)| predictor.column).any(|column| {
            let found = with_codes!(column, |codes| {
                outcome.association(codes, column.levels(), weights, self.residuals.units())
            });
            found.overall >= STAND_IN_SHARE
        })
    }

    /// Adds the best columns without asking for evidence, until there are `n`. What is left of the
    /// target is mostly noise, so what a column tells of the target itself counts too.
    fn fill(&mut self, n: usize) {
        while self.kept_columns() < n.min(self.predictors.len()) {
            let unkept = (0..self.predictors.len()).into_par_iter().filter(|&at| !self.is_kept[at]);
            let support = |at| (self.support_alone(at) + self.relevance[at].max(0.0).ln_1p(), at);
            let mut ranked: Vec<_> = unkept.map(support).collect();
            ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
            // Out of time, one ranking must serve for all that are still wanted.
            let taken = if self.run.is_over() { n - self.kept_columns() } else { 1 };
            for &(_, at) in ranked.iter().take(taken) {
                if self.run.control.check().is_err() {
                    return;
                }
                let fit = self.table(&[at]);
                self.step(&[at], &fit, false);
            }
        }
    }

    fn best_of_terms(&self) -> f64 {
        let support = |term: &Entry| self.table(&term.set).weakest;
        self.terms.par_iter().map(support).reduce(|| 0.0, f64::max)
    }

    /// The share of Newton's step that is taken. Short steps let correlated columns share an effect.
    fn rate(&self) -> f64 {
        if self.is_tall() { 0.5 } else { 0.2 }
    }

    fn is_tall(&self) -> bool {
        self.residuals.weights.len() >= TALL
    }

    fn is_perfect(&self) -> bool {
        self.residuals.loss <= NEGLIGIBLE_LOSS * self.first_loss
    }

    fn kept_columns(&self) -> usize {
        self.is_kept.iter().filter(|&&is_kept| is_kept).count()
    }

    fn position(&self, set: &[usize]) -> Option<usize> {
        self.terms.iter().position(|term| term.set == set)
    }
}
