//! Depth-first branch and bound on one thread.

use std::ops::ControlFlow::{self, Break, Continue};
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Instant;

use super::payoff::PayoffTracker;
use crate::count::{Atoms, CacheBuffers, ConditionalEntropy, Counter, PrefixCache};
use crate::score::{Gain, Sums};
use crate::search::state::{
    Branch, Child, Clock, Listed, MinScore, Scores, SearchContext, SweepLimits, SweepTally,
    Threshold,
};

/// Its ceilings, atoms, merged rows and last level have a file each.
pub(crate) struct Worker<'a> {
    pub(crate) context: &'a SearchContext<'a>,
    pub(crate) prefixes: PrefixCache<'a>,
    pub(crate) threshold: Threshold<'a>,
    pub(super) counter: Counter<'a>,
    cache_buffers: CacheBuffers,
    pub(super) atoms: Atoms<'a>,
    /// What atoms have saved less what they cost, in cycles a row.
    pub(super) atoms_balance: f64,
    /// Splits the current set's cells, for a ceiling or a merge.
    pub(super) entropy: ConditionalEntropy,
    /// Both in sets counted.
    pub(super) ceiling_payoffs: PayoffTracker,
    pub(super) merge_payoffs: PayoffTracker,
    pub(crate) tally: SweepTally,
    pub(crate) left_over: Vec<Branch>,
    /// Lists that are not in use, kept so that a node allocates nothing.
    spare_children: Vec<Vec<Child>>,
    /// The siblings that may join the current lead.
    pub(super) candidates: Vec<u32>,
    /// For each child: its demand, and the highest up to it.
    pub(super) demands: Vec<(Gain, Gain)>,
    pub(super) clock: Clock,
}

impl<'a> Worker<'a> {
    pub(crate) fn new(context: &'a SearchContext<'a>) -> Self {
        Self {
            context,
            prefixes: PrefixCache::new(&context.empty_set, context.given),
            threshold: Threshold::new(context),
            counter: Counter::new(context.table, context.terms, context.kernel_tables),
            cache_buffers: CacheBuffers::default(),
            atoms: Atoms::default(),
            atoms_balance: 0.0,
            entropy: ConditionalEntropy::default(),
            ceiling_payoffs: PayoffTracker::new(true),
            // A short search is over before merging pays. A table that has been merged has shown
            // that this one is long, and likely merges again.
            merge_payoffs: PayoffTracker::new(context.table.weights.is_some()),
            tally: SweepTally::default(),
            left_over: Vec::new(),
            spare_children: Vec::new(),
            candidates: Vec::new(),
            demands: Vec::new(),
            clock: Clock::default(),
        }
    }

    /// The tally since the last call.
    pub(crate) fn take_tally(&mut self) -> SweepTally {
        let mut tally = SweepTally { forgone: self.threshold.take_forgone(), ..Default::default() };
        tally.add(std::mem::take(&mut self.tally));
        tally
    }

    /// Offers the current set itself, and returns its potential.
    pub(crate) fn score_current(&mut self) -> Gain {
        let SearchContext { table, terms, top_k, .. } = self.context;
        if self.prefixes.columns().is_empty() {
            return self.context.highest_potential();
        }
        self.prefixes.settle_but(0);
        let (columns, sums) =
            (self.prefixes.columns(), self.prefixes.partition().sums(table, terms));
        let score = self.threshold.score(sums.gain, table.cells(columns));
        top_k.offer(Listed::new(table, columns.to_vec(), score));
        self.tally.scored += 1;
        sums.potential
    }

    /// Scores the current set with each candidate added, offers the good ones to the list, and
    /// appends all to `children`. Breaks off when the search is over.
    pub(crate) fn score_children(
        &mut self,
        candidates: &[u32],
        limits: &SweepLimits<'_>,
        scores: Scores,
        children: &mut Vec<Child>,
    ) -> ControlFlow<()> {
        let Self { context, prefixes, threshold, counter, atoms, tally, clock, .. } = self;
        let table = context.table;
        // The depth-first search meets most larger sets only once.
        let may_recur = limits.may_recur || prefixes.columns().len() < 2;
        let divided = (may_recur && !atoms.is_active())
            .then(|| context.cache.divide(table, prefixes.columns(), candidates))
            .flatten();
        let (cached, candidates) =
            divided.as_ref().map_or((&[][..], candidates), |(own, others)| (own, others));
        if !atoms.is_active() && !candidates.is_empty() {
            counter.prepare(prefixes, candidates);
        }
        let prefixes = &*prefixes;
        let (cells, size) = (prefixes.cells(), prefixes.columns().len() + 1);
        let offering =
            scores != Scores::Unlisted && (limits.smaller.is_none() || size == limits.size_limit);
        // Large weights make terms slow to compute, and a minimal set is checked against a list.
        let work = table.weight.min(1 << 30) as usize + limits.smaller.map_or(0, <[_]>::len);
        threshold.refresh();
        let mut visit = |column, mut sums: Sums, exact: &mut dyn FnMut() -> Sums| {
            let mut score = threshold.score(sums.gain, cells * table.levels(column));
            let heeded =
                |threshold: &mut Threshold<'_>, score| offering && threshold.matters(score, size);
            if scores != Scores::Bounded || heeded(threshold, score) {
                let columns = [prefixes.columns(), &[column]].concat();
                sums = exact();
                score = threshold.score(sums.gain, table.cells(&columns));
                if heeded(threshold, score) {
                    threshold.offer(Listed::new(table, columns, score), limits);
                }
            }
            let potential = sums.potential;
            children.push(Child { gain: sums.gain, column, score, potential, ceiling: potential });
            tally.scored += 1;
            if clock.is_over_after(1, work, context) { Break(()) } else { Continue(()) }
        };
        for &column in cached {
            let buffers = &mut self.cache_buffers;
            let sums =
                context.cache.sums((table, context.terms), prefixes.columns(), column, buffers);
            visit(column, sums, &mut || sums)?;
        }
        if candidates.is_empty() {
            Continue(())
        } else if atoms.is_active() {
            atoms.children(candidates, visit)
        } else {
            counter.children(prefixes, visit)
        }
    }

    /// Keeps the children that can be part of a larger listed set, strongest first, and bounds
    /// the branch of each.
    pub(crate) fn arrange(&mut self, children: &mut Vec<Child>, limits: &SweepLimits<'_>) {
        self.keep_viable(children);
        self.sort(children);
        self.lower_ceilings(children, limits);
    }

    /// Arranges the children of `set` as a new worker would, whatever this one has learnt.
    pub(crate) fn arrange_afresh(&mut self, set: &[u32], children: &mut Vec<Child>) {
        self.prefixes.seek(set);
        self.threshold.refresh();
        self.ceiling_payoffs = PayoffTracker::new(true);
        children.iter_mut().for_each(|child| child.ceiling = child.potential);
        self.arrange(children, &SweepLimits::up_to(self.context.max_size));
    }

    fn keep_viable(&mut self, children: &mut Vec<Child>) {
        let Self { context, prefixes, threshold, tally, .. } = self;
        let (table, size) = (context.table, prefixes.columns().len() + 2);
        if size > context.max_size {
            return children.clear();
        }
        let cells = prefixes.cells();
        let (fewest_levels, most_cells) = reach(context, cells, children);
        let scored = children.len();
        children.retain(|child| {
            let fewest = cells * table.levels(child.column) * fewest_levels;
            threshold.keeps(child.potential, size, fewest, most_cells)
        });
        tally.pruned += (scored - children.len()) as u64;
        if children.len() < 2 {
            children.clear();
        }
    }

    fn sort(&self, children: &mut [Child]) {
        children.sort_unstable_by_key(|child| (self.context.place_in_order(child), child.column));
    }

    /// Searches one branch. What it leaves, when `wanted` is set or time is up, goes to
    /// `left_over`.
    pub(crate) fn search(
        &mut self,
        branch: &Branch,
        limits: &SweepLimits<'_>,
        wanted: &AtomicBool,
    ) {
        self.prefixes.seek(&branch.parent);
        self.clock.take_tick();
        let _ = if branch.is_subtree(self.context.given) {
            let mut children = branch.children.to_vec();
            self.threshold.refresh();
            self.keep_viable(&mut children);
            self.search_subtree(&mut children, limits, wanted)
        } else {
            self.search_leads(&branch.children, branch.leads.clone(), limits, wanted)
        };
        self.threshold.floor = MinScore::NONE;
    }

    /// Scores the children of one lead, and returns the branch of its sets that remain.
    pub(crate) fn open(&mut self, branch: &Branch, lead: usize, scores: Scores) -> Branch {
        let (siblings, mut children) = (&branch.children, Vec::new());
        let limits = &SweepLimits::up_to(self.context.max_size);
        self.prefixes.seek(&branch.parent);
        self.choose_candidates(siblings[lead], &siblings[lead + 1..], limits);
        self.prefixes.push(siblings[lead].column);
        if !self.candidates.is_empty()
            && self.viable_children(siblings[lead], limits, scores, &mut children).is_break()
        {
            return Branch { leads: lead..lead + 1, ..branch.clone() };
        }
        self.sort(&mut children);
        Branch::whole(self.prefixes.columns(), &children)
    }

    /// Scores the candidates that were chosen for a lead, which is now the current set.
    fn viable_children(
        &mut self,
        lead: Child,
        limits: &SweepLimits<'_>,
        scores: Scores,
        children: &mut Vec<Child>,
    ) -> ControlFlow<()> {
        let candidates = std::mem::take(&mut self.candidates);
        let flow = self.score_children(&candidates, limits, scores, children);
        self.candidates = candidates;
        flow?;
        for child in &mut *children {
            child.potential = child.potential.min(lead.ceiling);
            child.ceiling = child.potential;
        }
        self.keep_viable(children);
        Continue(())
    }

    /// Tallies a branch as if it lay beyond a size limit. Returns whether any of it is viable.
    pub(crate) fn note_unsearched(&mut self, branch: &Branch) -> bool {
        let (table, before) = (self.context.table, self.tally.beyond);
        let (size, cells) = (branch.parent.len() + 2, table.cells(&branch.parent));
        self.threshold.refresh();
        for position in branch.leads.clone() {
            let (lead, later) = (branch.children[position], branch.children.len() - position - 1);
            self.note_beyond(size, cells * table.levels(lead.column), lead, later);
        }
        self.tally.beyond > before
    }

    /// Tallies the sets of `size` columns below a lead that has `cells` cells and `later` siblings.
    fn note_beyond(&mut self, size: usize, cells: f64, lead: Child, later: usize) {
        let fewest = cells * 2.0;
        if self.threshold.keeps(lead.ceiling, size, fewest, f64::INFINITY) {
            self.tally.beyond += later as u64;
            self.tally.note_potential(fewest.to_bits(), lead.ceiling);
        }
    }

    pub(super) fn search_leads(
        &mut self,
        children: &[Child],
        leads: Range<usize>,
        limits: &SweepLimits<'_>,
        wanted: &AtomicBool,
    ) -> ControlFlow<()> {
        let floor = self.threshold.floor;
        let mut next = leads.start;
        while next < leads.end {
            let lead = next;
            next += 1;
            let must_pause = self.clock.take_tick()
                && (wanted.load(Relaxed) || limits.pause_at.is_some_and(|at| Instant::now() >= at));
            let flow = if must_pause {
                Break(lead)
            } else if let Some(flow) = self.search_last_level(children, lead..leads.end, limits) {
                flow.map_continue(|end| next = end)
            } else {
                self.search_lead(children, lead, limits, wanted)
            };
            self.threshold.floor = floor;
            if let Break(undone) = flow {
                let parent = self.prefixes.columns().into();
                let children = children.iter().map(|&child| self.tightened(child)).collect();
                self.left_over.push(Branch { parent, children, leads: undone..leads.end });
                return Break(());
            }
        }
        Continue(())
    }

    /// Breaks off with the first lead that is neither done nor left over.
    fn search_lead(
        &mut self,
        siblings: &[Child],
        lead: usize,
        limits: &SweepLimits<'_>,
        wanted: &AtomicBool,
    ) -> ControlFlow<usize> {
        self.choose_candidates(self.tightened(siblings[lead]), &siblings[lead + 1..], limits);
        self.advance_atoms(&siblings[lead..], limits);
        if self.candidates.is_empty() {
            return Continue(());
        }
        self.prefixes.push(siblings[lead].column);
        let mut children = self.spare_children.pop().unwrap_or_default();
        children.clear();
        let flow =
            match self.viable_children(siblings[lead], limits, Scores::Bounded, &mut children) {
                Break(()) => Break(lead),
                Continue(()) => {
                    self.search_subtree(&mut children, limits, wanted).map_break(|()| lead + 1)
                }
            };
        self.spare_children.push(children);
        self.prefixes.pop();
        if self.atoms.is_active() {
            self.atoms.pop();
        }
        flow
    }

    /// Searches all of the current set's subtree, by atoms or on merged rows where that pays.
    fn search_subtree(
        &mut self,
        children: &mut [Child],
        limits: &SweepLimits<'_>,
        wanted: &AtomicBool,
    ) -> ControlFlow<()> {
        let leads = 0..children.len().saturating_sub(1);
        if self.atoms.is_active() {
            return self.search_leads(children, leads, limits, wanted);
        }
        self.sort(children);
        if self.start_atoms(children, limits) {
            let flow = self.search_leads(children, leads, limits, wanted);
            self.atoms.stop();
            return flow;
        }
        self.lower_ceilings(children, limits);
        self.search_merged(children, limits, wanted)
            .unwrap_or_else(|| self.search_leads(children, leads, limits, wanted))
    }

    /// Sets `candidates` to the later siblings that can join the lead in a listed set.
    fn choose_candidates(&mut self, lead: Child, later: &[Child], limits: &SweepLimits<'_>) {
        let Self { context, prefixes, threshold, tally, candidates, .. } = self;
        let (table, size) = (context.table, prefixes.columns().len() + 2);
        let cells = prefixes.cells() * table.levels(lead.column);
        candidates.clear();
        if limits.smaller.is_some() {
            let set = Listed::new(table, [prefixes.columns(), &[lead.column]].concat(), 0.0);
            threshold.floor =
                limits.best_subset(&set.variables).map_or(MinScore::NONE, MinScore::above);
        }
        threshold.refresh();
        if size > limits.size_limit {
            return self.note_beyond(size, cells, lead, later.len());
        }
        let most_cells = reach(context, cells, later).1;
        let viable = later.iter().filter(|sibling| {
            let fewest = cells * table.levels(sibling.column);
            table.variable(sibling.column) != table.variable(lead.column)
                && threshold.keeps(lead.ceiling.min(sibling.potential), size, fewest, most_cells)
        });
        candidates.extend(viable.map(|sibling| sibling.column));
        tally.pruned += (later.len() - candidates.len()) as u64;
    }
}

/// The fewest levels among the children, and the cells of their parent with all of them added.
pub(super) fn reach(context: &SearchContext<'_>, cells: f64, children: &[Child]) -> (f64, f64) {
    let levels = children.iter().map(|child| context.table.levels(child.column));
    levels.fold((f64::INFINITY, cells), |(fewest, all), levels| (fewest.min(levels), all * levels))
}
