//! Depth-first branch and bound on one thread.

use std::ops::ControlFlow::{self, Break, Continue};
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Instant;

use super::by_atoms::{ByAtoms, Lead};
use super::ceiling::Ceilings;
use super::last_level::{LastLevel, Scorer, is_wide_last_level};
use super::merge::Merger;
use crate::count::{CacheBuffers, Counter, Plan, PrefixCache};
use crate::score::{Bound, Gain, Sums};
use crate::search::state::{
    Branch, Child, Clock, Listed, MinScore, Scores, SearchContext, SweepLimits, SweepTally,
    Threshold, rank,
};

pub(crate) struct Worker<'a> {
    context: &'a SearchContext<'a>,
    pub(crate) prefixes: PrefixCache<'a>,
    pub(crate) threshold: Threshold<'a>,
    counter: Counter<'a>,
    cache_buffers: CacheBuffers,
    plan: Plan,
    by_atoms: ByAtoms<'a>,
    ceilings: Ceilings,
    merger: Merger,
    pub(crate) tally: SweepTally,
    pub(crate) left_over: Vec<Branch>,
    /// Lists that are not in use, kept so that a node allocates nothing.
    spare_children: Vec<Vec<Child>>,
    candidates: Vec<u32>,
    clock: Clock,
}

impl<'a> Worker<'a> {
    pub(crate) fn new(context: &'a SearchContext<'a>) -> Self {
        Self {
            context,
            prefixes: PrefixCache::new(&context.empty_set, context.given),
            threshold: Threshold::new(context),
            counter: Counter::new(context.table, context.terms, context.kernel_tables),
            cache_buffers: CacheBuffers::default(),
            plan: Plan::default(),
            by_atoms: ByAtoms::default(),
            ceilings: Ceilings::new(),
            merger: Merger::new(context.table),
            tally: SweepTally::default(),
            left_over: Vec::new(),
            spare_children: Vec::new(),
            candidates: Vec::new(),
            clock: Clock::default(),
        }
    }

    /// The tally since the last call.
    pub(crate) fn take_tally(&mut self) -> SweepTally {
        self.tally
            .add(SweepTally { forgone: self.threshold.take_forgone(), ..SweepTally::default() });
        std::mem::take(&mut self.tally)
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
        let Self { context, prefixes, threshold, counter, plan, by_atoms, tally, clock, .. } = self;
        let (table, atoms) = (context.table, &mut by_atoms.atoms);
        // The depth-first search meets most larger sets only once.
        let may_recur = limits.may_recur || prefixes.columns().len() < 2;
        let divided = (may_recur && !atoms.is_active())
            .then(|| context.cache.divide(table, prefixes.columns(), candidates))
            .flatten();
        let (cached, candidates) =
            divided.as_ref().map_or((&[][..], candidates), |(own, others)| (own, others));
        if !atoms.is_active() && !candidates.is_empty() {
            counter.prepare(plan, prefixes, candidates);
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
                    offer(context, threshold, limits, Listed::new(table, columns, score));
                }
            }
            let potential = sums.potential;
            children.push(Child { gain: sums.gain, column, score, potential, ceiling: potential });
            tally.scored += 1;
            if clock.is_over_after(work, context) { Break(()) } else { Continue(()) }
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
            counter.children(plan, prefixes, visit)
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
        self.ceilings.forget();
        children.iter_mut().for_each(|child| child.ceiling = child.potential);
        self.arrange(children, &SweepLimits::up_to(self.context.max_size));
    }

    /// The rows that the current set's subtree can tell apart, if they are far fewer than all.
    pub(crate) fn merged_rows(&mut self, children: &[Child]) -> Option<usize> {
        self.merger.rows_left(self.context, &mut self.prefixes, children)
    }

    /// The children of a lead with their exact sums. The list stays as it is.
    pub(crate) fn probe(&mut self, branch: &Branch, lead: usize) -> Vec<Child> {
        let (siblings, mut children) = (&branch.children, Vec::new());
        let limits = SweepLimits::up_to(self.context.max_size);
        self.prefixes.seek(&branch.parent);
        self.choose_candidates(siblings[lead], &siblings[lead + 1..], &limits);
        self.prefixes.push(siblings[lead].column);
        if !self.candidates.is_empty() {
            let _ = self.viable_children(siblings[lead], &limits, Scores::Unlisted, &mut children);
        }
        children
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

    fn lower_ceilings(&mut self, children: &mut [Child], limits: &SweepLimits<'_>) {
        let Self { context, prefixes, threshold, ceilings, .. } = self;
        let (table, size, cells) = (context.table, prefixes.columns().len() + 2, prefixes.cells());
        if context.bound == Bound::Ceiling
            && size <= limits.size_limit
            && !is_wide_last_level(context, prefixes, children)
        {
            let (fewest_levels, most_cells) = reach(context, cells, children);
            let demand = |lead: &Child| {
                threshold.demand(
                    size,
                    cells * table.levels(lead.column) * fewest_levels,
                    most_cells,
                )
            };
            ceilings.lower(context, prefixes, children, demand);
        }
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
    pub(crate) fn open(
        &mut self,
        branch: &Branch,
        lead: usize,
        limits: &SweepLimits<'_>,
    ) -> Branch {
        let (siblings, mut children) = (&branch.children, Vec::new());
        self.prefixes.seek(&branch.parent);
        self.choose_candidates(siblings[lead], &siblings[lead + 1..], limits);
        self.prefixes.push(siblings[lead].column);
        if !self.candidates.is_empty()
            && self
                .viable_children(siblings[lead], limits, Scores::Bounded, &mut children)
                .is_break()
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
            let cells = cells * table.levels(lead.column);
            note_beyond(&mut self.threshold, &mut self.tally, size, cells, lead, later);
        }
        self.tally.beyond > before
    }

    fn search_leads(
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
                let children =
                    children.iter().map(|&child| self.by_atoms.tightened(child)).collect();
                self.left_over.push(Branch { parent, children, leads: undone..leads.end });
                return Break(());
            }
        }
        Continue(())
    }

    /// Searches the first few leads together, where that is possible and pays. Either way it ends
    /// with the first lead that is not done.
    fn search_last_level(
        &mut self,
        siblings: &[Child],
        leads: Range<usize>,
        limits: &SweepLimits<'_>,
    ) -> Option<ControlFlow<usize, usize>> {
        let Self { context, prefixes, threshold, counter, tally, clock, .. } = self;
        if prefixes.columns().is_empty() && limits.size_limit == 2 {
            let later = Vec::from_iter(siblings[leads.start + 1..].iter().map(|s| s.column));
            let divided =
                context.cache.divide(context.table, &[siblings[leads.start].column], &later);
            if divided.is_some_and(|(_, others)| others.is_empty()) {
                return None;
            }
        }
        let level =
            LastLevel::plan(context, prefixes, threshold, (siblings, leads.clone()), limits)?;
        let (end, scorer) =
            (level.end, Scorer { context, prefixes, threshold, tally, clock, limits });
        let flow = level.score(&mut counter.planes, scorer, |threshold, set| {
            offer(context, threshold, limits, set);
        });
        Some(flow.map_break(|()| leads.start).map_continue(|()| end))
    }

    /// Breaks off with the first lead that is neither done nor left over.
    fn search_lead(
        &mut self,
        siblings: &[Child],
        lead: usize,
        limits: &SweepLimits<'_>,
        wanted: &AtomicBool,
    ) -> ControlFlow<usize> {
        self.choose_candidates(
            self.by_atoms.tightened(siblings[lead]),
            &siblings[lead + 1..],
            limits,
        );
        let Self { context, prefixes, threshold, by_atoms, tally, candidates, .. } = self;
        let (chosen, remaining) = (candidates.len(), &siblings[lead..]);
        by_atoms.advance(Lead { context, prefixes, remaining, candidates }, threshold, limits);
        tally.pruned += (chosen - candidates.len()) as u64;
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
        if self.by_atoms.atoms.is_active() {
            self.by_atoms.atoms.pop();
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
        if self.by_atoms.atoms.is_active() {
            return self.search_leads(children, leads, limits, wanted);
        }
        self.sort(children);
        if self.by_atoms.start(self.context, self.prefixes.columns(), children, limits) {
            let flow = self.search_leads(children, leads, limits, wanted);
            self.by_atoms.atoms.stop();
            return flow;
        }
        self.lower_ceilings(children, limits);
        let Some(merged) = self.merger.merge(self.context, &mut self.prefixes, children) else {
            return self.search_leads(children, leads, limits, wanted);
        };
        merged.with_table(self.context.table, |table| {
            let context = self.context.on(table);
            let mut worker = Worker::new(&context);
            worker.prefixes.seek(self.prefixes.columns());
            worker.threshold.floor = self.threshold.floor;
            worker.by_atoms.balance = self.by_atoms.balance;
            std::mem::swap(&mut worker.clock, &mut self.clock);
            let flow = worker.search_leads(children, leads, limits, wanted);
            self.merger.record(self.prefixes.columns().len(), worker.tally.scored);
            std::mem::swap(&mut worker.clock, &mut self.clock);
            self.by_atoms.balance = worker.by_atoms.balance;
            self.tally.add(worker.take_tally());
            self.left_over.append(&mut worker.left_over);
            flow
        })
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
                best_subset(limits, &set.variables).map_or(MinScore::NONE, MinScore::above);
        }
        threshold.refresh();
        if size > limits.size_limit {
            note_beyond(threshold, tally, size, cells, lead, later.len());
            return;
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

/// Offers a set to the list, unless a subset or the tolerance rules it out.
fn offer(
    context: &SearchContext<'_>,
    threshold: &mut Threshold<'_>,
    limits: &SweepLimits<'_>,
    set: Listed,
) {
    if best_subset(limits, &set.variables).is_some_and(|best| rank(set.score) <= best) {
        return;
    }
    if !threshold.tolerates(set.score) {
        context.top_k.offer(set);
        threshold.refresh();
    } else if !context.top_k.holds(&set) {
        threshold.forgo(set.score);
    }
}

/// Tallies the sets of `size` columns below a lead that has `cells` cells and `later` siblings.
fn note_beyond(
    threshold: &mut Threshold<'_>,
    tally: &mut SweepTally,
    size: usize,
    cells: f64,
    lead: Child,
    later: usize,
) {
    let fewest = cells * 2.0;
    if threshold.keeps(lead.ceiling, size, fewest, f64::INFINITY) {
        tally.beyond += later as u64;
        tally.note_potential(fewest.to_bits(), lead.ceiling);
    }
}

/// The fewest levels among the children, and the cells of their parent with all of them added.
fn reach(context: &SearchContext<'_>, cells: f64, children: &[Child]) -> (f64, f64) {
    let levels = children.iter().map(|child| context.table.levels(child.column));
    levels.fold((f64::INFINITY, cells), |(fewest, all), levels| (fewest.min(levels), all * levels))
}

/// The rank of the best listed subset of these sorted variables, if only minimal sets count.
fn best_subset(limits: &SweepLimits<'_>, variables: &[u32]) -> Option<f64> {
    let is_within =
        |set: &&Listed| set.variables.iter().all(|v| variables.binary_search(v).is_ok());
    limits.smaller?.iter().find(is_within).map(|set| rank(set.score))
}
