//! The order of work, chosen so that a search is good whenever it is stopped.

use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::expand::expand;
use super::worker_pool::WorkerPool;
use crate::score::Score;
use crate::search::constants::WARM_START_WIDTH;
use crate::search::options::{Method, Options};
use crate::search::state::{Branch, Child, Scores, SearchContext, SweepLimits, SweepTally};

const SETS_PER_BEAM_SET: usize = if cfg!(test) { 1 } else { 20 };
const RESCUE_WIDTH: usize = 16;
/// Rows × candidates², which keeps the pairs that go first to a tenth of a second.
const MOST_OPENING_WORK: usize = if cfg!(test) { 50_000 } else { 100_000_000 };
/// Each pair is kept, so a short table counts as this tall.
const FEWEST_ROWS_CHARGED: usize = 1000;
/// Shares of the time that is left.
const FIRST_TRY: f64 = 0.02;
const RESCUE: f64 = 0.3;
const SWEEP: f64 = 0.7;
/// Each sweep aims to be at least this many times as long as the last.
const SWEEP_GROWTH: f64 = 6.0;

/// What is known of the sets that were not scored.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Proof {
    /// Every set of up to this many columns is accounted for.
    pub(crate) size: usize,
    /// No other set scores above this; none means that all are accounted for.
    pub(crate) open: Option<f64>,
    /// The forecast for one size more, if the search gave the proof up.
    pub(crate) next_seconds: Option<f64>,
}

/// Does what [`WorkerPool::search`] does, here or on other machines.
pub(crate) type Explore<'a> =
    dyn Fn(&WorkerPool<'_>, Vec<Branch>, SweepLimits<'_>) -> Vec<Branch> + 'a;

pub(super) struct Schedule<'a> {
    pub(super) context: &'a SearchContext<'a>,
    pub(super) pool: WorkerPool<'a>,
    /// The context's, or some of them.
    pub(super) candidates: Vec<u32>,
    pub(super) tally: SweepTally,
    explore: &'a Explore<'a>,
}

/// The time passed before every single column was scored.
struct OutOfTime {
    proven_size: usize,
}

impl<'a> Schedule<'a> {
    pub(super) fn new(context: &'a SearchContext<'a>, explore: &'a Explore<'a>) -> Self {
        let (pool, candidates) = (WorkerPool::new(context), context.candidates.to_vec());
        Self { context, pool, candidates, tally: SweepTally::default(), explore }
    }

    /// Each method begins with its [roots](Self::roots), and passes their error on.
    pub(super) fn run(&mut self, method: Method) -> Proof {
        let highest = self.score_starts();
        let proof = match method {
            Method::Exact if self.context.options.minimal => self.minimal(),
            Method::Exact => self.exact(),
            Method::Beam { width, covered_size } => self.heuristic(width, covered_size),
        };
        // A pass that was cut short has not handed in its tally.
        self.tally.add(self.pool.take_tally());
        proof.unwrap_or_else(|early| Proof::new(early.proven_size, Some(highest)))
    }

    /// Most searches finish in a first short try. Failing that, rising sizes are swept for as
    /// long as the next looks affordable, and the rest of the time goes back to the deep search.
    fn exact(&mut self) -> Result<Proof, OutOfTime> {
        let SearchContext { given, max_size, options, top_k, .. } = *self.context;
        let Options { tolerance, stop_early, method, .. } = *options;
        let is_tolerant = tolerance > 0.0;
        let may_stop = stop_early && method == Method::Exact && self.may_be_out_of_reach();
        // In both cases the warm start is part of the answer, so it must not vary.
        let is_fixed = is_tolerant || may_stop;
        let scores = if is_fixed { Scores::Exact } else { Scores::Bounded };
        let roots = self.roots(&SweepLimits::up_to(max_size), scores)?;
        let pause_at = self.after_share(FIRST_TRY);
        let opened = if is_fixed { None } else { self.open_leads(&roots) };
        if opened.as_ref().is_none_or(|opened| self.is_worth_a_beam(opened)) {
            let (from, pause_at) =
                (opened.as_ref().unwrap_or(&roots), pause_at.filter(|_| !is_fixed));
            self.beam(from, &self.candidates, WARM_START_WIDTH, scores, pause_at);
        }
        let branches = opened.unwrap_or_else(|| roots.clone());
        if is_tolerant {
            self.improve();
            top_k.tolerate(tolerance);
        }
        if may_stop && let Some(proof) = self.stop_if_out_of_reach(&roots) {
            return Ok(proof);
        }
        let pause_at = if is_fixed { self.after_share(FIRST_TRY) } else { pause_at };
        let limits = SweepLimits::up_to(max_size);
        let left = (self.explore)(&self.pool, branches, SweepLimits { pause_at, ..limits });
        let mut proof = self.account_for(&left);
        if proof.open.is_some() && proof.size < given + 2 && given + 2 <= max_size {
            self.sweep_first_codings(&roots);
        }

        let mut size = (proof.size + 1).max(given + 2);
        while size < max_size && proof.open.is_some() && !self.context.is_over() {
            // Pairs get all the time that they need: nothing else finds a pure interaction.
            let pause_at = if size > given + 2 { self.after_share(SWEEP) } else { None };
            let started = Instant::now();
            let Some((swept, tally)) =
                self.sweep(&left, SweepLimits { pause_at, ..SweepLimits::up_to(size) })
            else {
                break;
            };
            proof = proof.and(swept);
            let growth = tally.beyond as f64 / tally.scored.max(1) as f64;
            match self.sizes_to_add(started.elapsed(), growth) {
                0 => break,
                added => size = size.saturating_add(added),
            }
        }
        if proof.open.is_none() || self.context.is_over() {
            return Ok(proof);
        }
        let pause_at = self.after_share(RESCUE);
        self.beam(&roots, &self.candidates, RESCUE_WIDTH, Scores::Bounded, pause_at);
        let left = (self.explore)(&self.pool, left, limits);
        Ok(proof.and(self.account_for(&left)))
    }

    /// Sweeps one size at a time. A set that fails to outscore some subset also fails against a
    /// listed one, so the list of the smaller sizes is all that the check needs.
    fn minimal(&mut self) -> Result<Proof, OutOfTime> {
        let context = self.context;
        let smaller = context.top_k.sets();
        let limits =
            SweepLimits { smaller: Some(&smaller), ..SweepLimits::up_to(context.given + 1) };
        let roots = self.roots(&limits, Scores::Bounded)?;
        let mut proof = self.account_for(&roots);
        while proof.open.is_some() {
            context.top_k.tolerate(context.options.tolerance);
            let mut smaller = context.top_k.sets();
            smaller.retain(|set| set.columns.len() <= proof.size);
            let limits =
                SweepLimits { smaller: Some(&smaller), ..SweepLimits::up_to(proof.size + 1) };
            match self.sweep(&roots, limits) {
                Some((swept, _)) => proof = proof.and(swept),
                None => break,
            }
        }
        Ok(proof)
    }

    /// Every set of up to `covered_size` columns, and then a beam.
    fn heuristic(&mut self, width: usize, covered_size: usize) -> Result<Proof, OutOfTime> {
        let singles = self.context.given + 1;
        let roots = self.roots(&SweepLimits::up_to(singles), Scores::Exact)?;
        let covered_size = covered_size.min(self.context.max_size).max(singles);
        let swept = self.sweep(&roots, SweepLimits::up_to(covered_size));
        self.beam(&roots, &self.candidates, width, Scores::Exact, None);
        let proof = self.account_for(&roots);
        Ok(swept.map_or(proof, |(swept, _)| proof.and(swept)))
    }

    /// How much deeper to go after a sweep that took `spent`, if one size more adds `growth` times
    /// its sets. A sweep repeats the last, so it goes as deep as makes that a small part of it.
    fn sizes_to_add(&self, spent: Duration, growth: f64) -> usize {
        let Some(until) = self.after_share(SWEEP) else { return 0 };
        let affordable = until.saturating_duration_since(Instant::now()).div_duration_f64(spent);
        let sizes_within = |factor: f64| factor.log(1.0 + growth);
        sizes_within(affordable).min(sizes_within(SWEEP_GROWTH).ceil()) as usize
    }

    fn after_share(&self, share: f64) -> Option<Instant> {
        self.context.run.share(share).deadline
    }

    /// Offers the given columns alone, and returns the highest score that any superset can have.
    fn score_starts(&mut self) -> f64 {
        let context = self.context;
        let mut highest = f64::NEG_INFINITY;
        for (position, start) in context.starts.iter().enumerate() {
            if position > 0 && context.is_over() {
                return context.best_score(context.highest_potential(), 1.0);
            }
            let potential = self.pool.with_worker(|worker| {
                worker.prefixes.seek(start);
                worker.score_current()
            });
            highest = highest.max(context.best_score(potential, context.table.cells(start)));
        }
        highest
    }

    /// Scores the single columns.
    fn roots(&self, limits: &SweepLimits<'_>, scores: Scores) -> Result<Vec<Branch>, OutOfTime> {
        let context = self.context;
        let starts_done = context.starts.len() == 1 || !context.is_over();
        let candidates = if context.given < context.max_size { &self.candidates[..] } else { &[] };
        let expansions = expand(&self.pool, context.starts, candidates, limits, scores);
        if !starts_done || expansions.iter().any(|children| children.len() < candidates.len()) {
            let proven_size = context.given.saturating_sub(usize::from(!starts_done));
            return Err(OutOfTime { proven_size });
        }
        let root = |(start, mut children): (&Vec<u32>, Vec<_>)| {
            self.pool.with_worker(|worker| {
                if !children.is_empty() {
                    worker.prefixes.seek(start);
                    // A beam starts from what is kept here, so that must not depend on which
                    // share of the columns this worker happened to score.
                    worker.threshold.refresh();
                    worker.arrange(&mut children, limits);
                }
            });
            Branch::whole(start, &children)
        };
        Ok(context.starts.iter().zip(expansions).map(root).collect())
    }

    /// Scores all pairs before any larger set, if they are few. They raise the threshold, and
    /// unlike those that a beam scores, they need not be scored again.
    fn open_leads(&self, roots: &[Branch]) -> Option<Vec<Branch>> {
        let SearchContext { table, given, max_size, .. } = *self.context;
        let [root] = roots else { return None };
        let is_over = self.context.is_over();
        let work = root.children.len().pow(2).saturating_mul(table.rows().max(FEWEST_ROWS_CHARGED));
        if work > MOST_OPENING_WORK || max_size <= given + 2 || is_over {
            return None;
        }
        let pool = &self.pool;
        let open = |lead| pool.with_worker(|worker| worker.open(root, lead, Scores::Bounded));
        let mut opened: Vec<_> = root.leads.clone().into_par_iter().map(open).collect();
        opened.retain(|branch| !branch.leads.is_empty());
        opened.reverse();
        Some(opened)
    }

    /// The search scores a beam's sets again, so they must be few beside those of the next size.
    /// The bound of `rfi` rules out so few small sets that its search always goes far beyond that.
    fn is_worth_a_beam(&self, branches: &[Branch]) -> bool {
        let next: usize = branches.iter().map(|branch| branch.leads.len().pow(2) / 2).sum();
        self.context.options.score == Score::Rfi
            || next > SETS_PER_BEAM_SET * WARM_START_WIDTH * self.candidates.len()
    }

    /// Searches the branches up to the pass's size limit, unless time runs out.
    pub(super) fn sweep(
        &mut self,
        branches: &[Branch],
        limits: SweepLimits<'_>,
    ) -> Option<(Proof, SweepTally)> {
        self.tally.add(self.pool.take_tally());
        let left = (self.explore)(&self.pool, branches.to_vec(), limits);
        left.is_empty().then(|| self.conclude(limits.size_limit))
    }

    /// Pairs of first codings, which are the coarsest, cost a fraction of all pairs and show most
    /// interactions. So they go first, in case time runs out.
    pub(super) fn sweep_first_codings(&mut self, roots: &[Branch]) {
        if let Some(root) = self.with_first_codings(roots) {
            self.sweep(&[root], SweepLimits::up_to(self.context.given + 2));
        }
    }

    /// The first root with no other codings, if it has others.
    pub(super) fn with_first_codings(&self, roots: &[Branch]) -> Option<Branch> {
        let root = roots.first()?;
        let is_first = |child: &Child| self.context.table.is_first_coding(child.column);
        let children = Vec::from_iter(root.children.iter().copied().filter(is_first));
        (children.len() < root.children.len()).then(|| Branch::whole(&root.parent, &children))
    }

    /// What is known while these branches are unsearched.
    fn account_for(&mut self, branches: &[Branch]) -> Proof {
        self.tally.add(self.pool.take_tally());
        let mut size = self.context.max_size;
        self.pool.with_worker(|worker| {
            for branch in branches {
                if worker.note_unsearched(branch) {
                    size = size.min(branch.parent.len() + 1);
                }
            }
        });
        self.conclude(size).0
    }

    fn conclude(&mut self, size: usize) -> (Proof, SweepTally) {
        let (context, tally) = (self.context, self.pool.take_tally());
        self.tally.add(tally.clone());
        let open = (tally.potentials_beyond.iter())
            .map(|(&cells_bits, &potential)| {
                context.best_score(potential, f64::from_bits(cells_bits))
            })
            .reduce(f64::max);
        (Proof::new(if open.is_some() { size } else { context.max_size }, open), tally)
    }
}

impl Proof {
    pub(super) fn new(size: usize, open: Option<f64>) -> Self {
        Self { size, open, next_seconds: None }
    }

    fn and(self, other: Self) -> Self {
        let open = self.open.zip(other.open).map(|(one, other)| one.min(other));
        Self::new(self.size.max(other.size), open)
    }
}
