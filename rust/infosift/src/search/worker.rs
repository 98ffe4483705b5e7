//! Depth-first branch and bound on one thread.

use std::ops::ControlFlow::{self, Break, Continue};
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Instant;

use super::Bound;
use super::bar::{Bar, Height};
use super::branch::{Branch, Child, Tally};
use super::ceiling::Ceilings;
use super::clock::Clock;
use super::count::{Counter, Plan};
use super::engine::Engine;
use super::merge::Merger;
use super::pass::{Pass, Scores};
use super::path::Path;
use super::score::{Gain, Sums};
use super::top::{Listed, rank};

pub(crate) struct Worker<'a> {
    engine: &'a Engine<'a>,
    pub(crate) path: Path<'a>,
    pub(crate) bar: Bar<'a>,
    counter: Counter<'a>,
    plan: Plan,
    ceilings: Ceilings,
    merger: Merger,
    pub(crate) tally: Tally,
    pub(crate) left_over: Vec<Branch>,
    /// Lists that are not in use, kept so that a node allocates nothing.
    spare_children: Vec<Vec<Child>>,
    candidates: Vec<u32>,
    clock: Clock,
}

impl<'a> Worker<'a> {
    pub(crate) fn new(engine: &'a Engine<'a>) -> Self {
        Self {
            engine,
            path: Path::new(engine),
            bar: Bar::new(engine),
            counter: Counter::new(engine.table, engine.terms, engine.kernel_tables),
            plan: Plan::default(),
            ceilings: Ceilings::new(),
            merger: Merger::new(engine.table),
            tally: Tally::default(),
            left_over: Vec::new(),
            spare_children: Vec::new(),
            candidates: Vec::new(),
            clock: Clock::default(),
        }
    }

    /// Offers the current set itself, and returns its potential.
    pub(crate) fn score_current(&mut self) -> Gain {
        let Engine { table, terms, top, .. } = self.engine;
        if self.path.columns().is_empty() {
            return self.engine.highest_potential();
        }
        self.path.settle_but(0);
        let (columns, sums) = (self.path.columns(), self.path.partition().sums(table, terms));
        let score = self.bar.score(sums.gain, table.cells(columns));
        top.offer(Listed::new(table, columns.to_vec(), score));
        self.tally.scored += 1;
        sums.potential
    }

    /// Scores the current set with each candidate added, offers the good ones to the list, and
    /// appends all to `children`. Breaks off when the search is over.
    pub(crate) fn score_children(
        &mut self,
        candidates: &[u32],
        pass: &Pass<'_>,
        scores: Scores,
        children: &mut Vec<Child>,
    ) -> ControlFlow<()> {
        let Self { engine, path, bar, counter, plan, tally, clock, .. } = self;
        let table = engine.table;
        counter.prepare(plan, path, candidates);
        let path = &*path;
        let (cells, size) = (path.cells(), path.columns().len() + 1);
        let offering = pass.smaller.is_none() || size == pass.size_limit;
        // Large weights make terms slow to compute, and a minimal set is checked against a list.
        let work = table.weight.min(1 << 30) as usize + pass.smaller.map_or(0, <[_]>::len);
        bar.refresh();
        counter.children(plan, path, |column, mut sums: Sums, exact: &mut dyn FnMut() -> Sums| {
            let mut score = bar.score(sums.gain, cells * table.levels(column));
            let admitted = |bar: &mut Bar<'_>, score| offering && bar.admits(score, size);
            if scores == Scores::Exact || admitted(bar, score) {
                let columns = [path.columns(), &[column]].concat();
                sums = exact();
                score = bar.score(sums.gain, table.cells(&columns));
                if admitted(bar, score) {
                    let set = Listed::new(table, columns, score);
                    if best_subset(pass, &set.variables).is_none_or(|best| rank(score) > best) {
                        engine.top.offer(set);
                        bar.refresh();
                    }
                }
            }
            let potential = sums.potential;
            children.push(Child { gain: sums.gain, column, score, potential, ceiling: potential });
            tally.scored += 1;
            if clock.is_over_after(work, engine) { Break(()) } else { Continue(()) }
        })
    }

    /// Keeps the children that can be part of a larger listed set, strongest first, and bounds
    /// the branch of each.
    pub(crate) fn arrange(&mut self, children: &mut Vec<Child>, pass: &Pass<'_>) {
        let Self { engine, path, bar, tally, ceilings, .. } = self;
        let (table, size) = (engine.table, path.columns().len() + 2);
        if size > engine.max_size {
            return children.clear();
        }
        let cells = path.cells();
        let (fewest_levels, most_cells) = reach(engine, cells, children);
        let scored = children.len();
        children.retain(|child| {
            let fewest = cells * table.levels(child.column) * fewest_levels;
            child.potential >= bar.demand(size, fewest, most_cells)
        });
        tally.pruned += (scored - children.len()) as u64;
        if children.len() < 2 {
            return children.clear();
        }
        children.sort_unstable_by_key(|child| (engine.place_in_order(child), child.column));
        if engine.bound == Bound::Ceiling && size <= pass.size_limit {
            let (fewest_levels, most_cells) = reach(engine, cells, children);
            let demand = |lead: &Child| {
                bar.demand(size, cells * table.levels(lead.column) * fewest_levels, most_cells)
            };
            ceilings.lower(engine, path, children, demand);
        }
    }

    /// Searches one branch. What it leaves, when `wanted` is set or time is up, goes to
    /// `left_over`.
    pub(crate) fn search(&mut self, branch: &Branch, pass: &Pass<'_>, wanted: &AtomicBool) {
        self.path.seek(&branch.parent);
        self.clock.take_tick();
        let _ = self.search_leads(&branch.children, branch.leads.clone(), pass, wanted);
        self.bar.floor = Height::NONE;
    }

    /// Tallies a branch as if it lay beyond a size limit. Returns whether any of it is viable.
    pub(crate) fn note_unsearched(&mut self, branch: &Branch) -> bool {
        let (table, before) = (self.engine.table, self.tally.beyond);
        let (size, cells) = (branch.parent.len() + 2, table.cells(&branch.parent));
        self.bar.refresh();
        for position in branch.leads.clone() {
            let (lead, later) = (branch.children[position], branch.children.len() - position - 1);
            let cells = cells * table.levels(lead.column);
            note_beyond(&mut self.bar, &mut self.tally, size, cells, lead, later);
        }
        self.tally.beyond > before
    }

    fn search_leads(
        &mut self,
        children: &[Child],
        leads: Range<usize>,
        pass: &Pass<'_>,
        wanted: &AtomicBool,
    ) -> ControlFlow<()> {
        let floor = self.bar.floor;
        for lead in leads.clone() {
            let must_pause = self.clock.take_tick()
                && (wanted.load(Relaxed) || pass.pause_at.is_some_and(|at| Instant::now() >= at));
            let flow = if must_pause {
                Break(lead)
            } else {
                self.search_lead(children, lead, pass, wanted)
            };
            self.bar.floor = floor;
            if let Break(undone) = flow {
                let (parent, children) = (self.path.columns().into(), children.into());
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
        pass: &Pass<'_>,
        wanted: &AtomicBool,
    ) -> ControlFlow<usize> {
        self.choose_candidates(siblings[lead], &siblings[lead + 1..], pass);
        if self.candidates.is_empty() {
            return Continue(());
        }
        self.path.push(siblings[lead].column);
        let candidates = std::mem::take(&mut self.candidates);
        let mut children = self.spare_children.pop().unwrap_or_default();
        children.clear();
        let scoring = self.score_children(&candidates, pass, Scores::Bounded, &mut children);
        self.candidates = candidates;
        let flow = scoring.map_break(|()| lead);
        let flow = if flow.is_break() {
            flow
        } else {
            for child in &mut children {
                child.potential = child.potential.min(siblings[lead].ceiling);
                child.ceiling = child.potential;
            }
            self.arrange(&mut children, pass);
            self.search_family(&children, pass, wanted).map_break(|()| lead + 1)
        };
        self.spare_children.push(children);
        self.path.pop();
        flow
    }

    /// Searches all of the path's subtree, on merged rows where that pays.
    fn search_family(
        &mut self,
        children: &[Child],
        pass: &Pass<'_>,
        wanted: &AtomicBool,
    ) -> ControlFlow<()> {
        let leads = 0..children.len().saturating_sub(1);
        let Some(merged) = self.merger.merge(self.engine, &mut self.path, children) else {
            return self.search_leads(children, leads, pass, wanted);
        };
        merged.with_table(self.engine.table, |table| {
            let engine = self.engine.on(table);
            let mut worker = Worker::new(&engine);
            worker.path.seek(self.path.columns());
            worker.bar.floor = self.bar.floor;
            std::mem::swap(&mut worker.clock, &mut self.clock);
            let flow = worker.search_leads(children, leads, pass, wanted);
            self.merger.book(self.path.columns().len(), worker.tally.scored);
            self.clock = worker.clock;
            self.tally.add(worker.tally);
            self.left_over.append(&mut worker.left_over);
            flow
        })
    }

    /// Sets `candidates` to the later siblings that can join the lead in a listed set.
    fn choose_candidates(&mut self, lead: Child, later: &[Child], pass: &Pass<'_>) {
        let Self { engine, path, bar, tally, candidates, .. } = self;
        let (table, size) = (engine.table, path.columns().len() + 2);
        let cells = path.cells() * table.levels(lead.column);
        candidates.clear();
        if pass.smaller.is_some() {
            let set = Listed::new(table, [path.columns(), &[lead.column]].concat(), 0.0);
            bar.floor = best_subset(pass, &set.variables).map_or(Height::NONE, Height::above);
        }
        bar.refresh();
        if size > pass.size_limit {
            note_beyond(bar, tally, size, cells, lead, later.len());
            return;
        }
        let most_cells = reach(engine, cells, later).1;
        let viable = later.iter().filter(|sibling| {
            let demand = bar.demand(size, cells * table.levels(sibling.column), most_cells);
            table.variable(sibling.column) != table.variable(lead.column)
                && lead.ceiling.min(sibling.potential) >= demand
        });
        candidates.extend(viable.map(|sibling| sibling.column));
        tally.pruned += (later.len() - candidates.len()) as u64;
    }
}

/// Tallies the sets of `size` columns below a lead that has `cells` cells and `later` siblings.
fn note_beyond(
    bar: &mut Bar<'_>,
    tally: &mut Tally,
    size: usize,
    cells: f64,
    lead: Child,
    later: usize,
) {
    let fewest = cells * 2.0;
    if lead.ceiling >= bar.demand(size, fewest, f64::INFINITY) {
        tally.beyond += later as u64;
        tally.note_potential(fewest.to_bits(), lead.ceiling);
    }
}

/// The fewest levels among the children, and the cells of their parent with all of them added.
fn reach(engine: &Engine<'_>, cells: f64, children: &[Child]) -> (f64, f64) {
    let levels = children.iter().map(|child| engine.table.levels(child.column));
    levels.fold((f64::INFINITY, cells), |(fewest, all), levels| (fewest.min(levels), all * levels))
}

/// The rank of the best listed subset of these sorted variables, if only minimal sets count.
fn best_subset(pass: &Pass<'_>, variables: &[u32]) -> Option<f64> {
    let is_within =
        |set: &&Listed| set.variables.iter().all(|v| variables.binary_search(v).is_ok());
    pass.smaller?.iter().find(is_within).map(|set| rank(set.score))
}
