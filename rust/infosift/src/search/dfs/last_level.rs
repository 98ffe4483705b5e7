//! Scores the largest sets of a sweep by bit planes, for many leads at once.
//!
//! These sets have no children to search, so none is kept. Sixteen at a time are compared with the
//! threshold by their highest bound, and nearly all go no further.

use std::ops::ControlFlow::{self, Break, Continue};
use std::ops::Range;

use super::worker::Worker;
use crate::count::PrefixCache;
use crate::count::bit_planes::{
    Scan, Strip, has_planes, leads_at_once, planes_may_pay, planes_pay,
};
use crate::score::Gain;
use crate::search::state::{Child, Listed, SweepLimits, Threshold};

/// Among this many siblings a ceiling rules out only the last few leads, which planes count sooner
/// than it is computed.
const MANY_SIBLINGS: usize = if cfg!(test) { 20 } else { 48 };

/// Some leads, and the siblings that they are paired with.
struct LastLevel {
    columns: Vec<u32>,
    /// Positions among the columns.
    positions: Vec<usize>,
    most_levels: Vec<usize>,
    leads: Vec<LeadBounds>,
    fewest_levels: f64,
    pruned: u64,
    with_potentials: bool,
}

struct LeadBounds {
    ceiling: Gain,
    cells: f64,
    /// The two highest among its children. A larger set contains two children, so the second
    /// bounds it.
    potentials: [Gain; 2],
    /// About how many children can be part of a larger listed set.
    viable: usize,
}

impl Worker<'_> {
    /// Whether these many children are the leads of the search's largest sets, and suit planes.
    pub(super) fn is_wide_last_level(&mut self, children: &[Child]) -> bool {
        self.prefixes.columns().len() + 2 == self.context.max_size
            && children.len() >= MANY_SIBLINGS
            && self.suit_planes(children)
    }

    fn suit_planes(&mut self, siblings: &[Child]) -> bool {
        self.prefixes.make_keys();
        // Siblings of many values mostly come first, so few leads have one after them.
        planes_may_pay(self.context.table, self.prefixes.keys(), siblings.len())
            && siblings.iter().all(|sibling| has_planes(self.context.table, sibling.column))
    }

    /// Searches the first few leads together, if their children are the largest sets and planes
    /// pay. Either way it ends with the first lead that is not done.
    pub(super) fn search_last_level(
        &mut self,
        siblings: &[Child],
        leads: Range<usize>,
        limits: &SweepLimits<'_>,
    ) -> Option<ControlFlow<usize, usize>> {
        let (context, siblings) = (self.context, &siblings[leads.start..]);
        let (table, size) = (context.table, self.prefixes.columns().len() + 2);
        let is_cached = || {
            let later = Vec::from_iter(siblings[1..].iter().map(|sibling| sibling.column));
            let divided = context.cache.divide(table, &[siblings[0].column], &later);
            divided.is_some_and(|(_, others)| others.is_empty())
        };
        if size != limits.size_limit || (size == 2 && is_cached()) || !self.suit_planes(siblings) {
            return None;
        }
        let Self { prefixes, threshold, .. } = self;
        let parent = prefixes.keys();
        let covered =
            leads_at_once(table, parent, siblings.iter().map(|s| s.column)).min(leads.len());
        let mut level = LastLevel {
            columns: Vec::with_capacity(siblings.len()),
            positions: Vec::new(),
            most_levels: Vec::new(),
            leads: Vec::new(),
            fewest_levels: siblings.iter().map(|s| table.levels(s.column)).fold(f64::MAX, f64::min),
            pruned: 0,
            with_potentials: size < context.max_size,
        };
        let levels = siblings.iter().map(|sibling| table.levels(sibling.column) as usize);
        let more_levels = level.fewest_levels as usize + 1..=levels.max().unwrap_or(0);
        threshold.refresh();
        for (at, sibling) in siblings.iter().enumerate() {
            let cells = prefixes.cells() * table.levels(sibling.column);
            let mut keeps =
                |bound, levels| threshold.keeps(bound, size, cells * levels, f64::INFINITY);
            if at < covered && keeps(sibling.ceiling, level.fewest_levels) {
                let too_many = more_levels.clone().find(|&n| !keeps(sibling.ceiling, n as f64));
                level.most_levels.push(too_many.map_or(usize::MAX, |levels| levels - 1));
                level.positions.push(level.columns.len());
                let potentials = [Gain::MIN; 2];
                level.leads.push(LeadBounds {
                    ceiling: sibling.ceiling,
                    cells,
                    potentials,
                    viable: 0,
                });
            } else if !keeps(sibling.potential, level.fewest_levels) {
                level.pruned += 1;
                continue;
            }
            level.columns.push(sibling.column);
        }
        if level.leads.is_empty() || !planes_pay(table, level.scan(prefixes)) {
            return None;
        }
        let flow = self.score_last_level(level, limits);
        Some(flow.map_break(|()| leads.start).map_continue(|()| leads.start + covered))
    }

    /// Offers the good sets, and tallies what lies beyond them. Breaks off when the search is over.
    fn score_last_level(
        &mut self,
        mut level: LastLevel,
        limits: &SweepLimits<'_>,
    ) -> ControlFlow<()> {
        let Self { context, prefixes, threshold, counter, tally, clock, .. } = self;
        let (table, size, mut leads) =
            (context.table, limits.size_limit, std::mem::take(&mut level.leads));
        let work = table.rows() / 4 + limits.smaller.map_or(0, <[_]>::len);
        counter.planes.scan(level.scan(prefixes), |number, strip| {
            let (lead, position) = (&mut leads[number], level.positions[number]);
            let (column, cells) = (level.columns[position], lead.cells * strip.levels());
            let earlier = strip.positions.iter().take_while(|&&at| at as usize <= position).count();
            let sibling = |lane: usize| level.columns[strip.positions[lane] as usize];
            let lanes = (earlier..strip.positions.len())
                .filter(|&lane| table.variable(sibling(lane)) != table.variable(column));
            let matters = |threshold: &mut Threshold<'_>, gain| {
                let score = threshold.score(gain, cells);
                threshold.matters(score, size)
            };
            threshold.refresh();
            if matters(threshold, strip.highest().gain) {
                for lane in lanes.clone() {
                    if matters(threshold, strip.bound(lane).gain) {
                        let columns = [prefixes.columns(), &[column, sibling(lane)]].concat();
                        let score = threshold.score(strip.exact(lane).gain, table.cells(&columns));
                        if threshold.matters(score, size) {
                            threshold.offer(Listed::new(table, columns, score), limits);
                        }
                    }
                }
            }
            if level.with_potentials {
                let demand = threshold.demand(size + 1, cells * level.fewest_levels, f64::INFINITY);
                lead.note(strip, lanes, demand);
            }
            let sets = (strip.positions.len() - earlier) as u64;
            tally.scored += sets;
            if clock.is_over_after(sets, work, context) { Break(()) } else { Continue(()) }
        })?;
        tally.pruned += level.pruned;
        for LeadBounds { ceiling, cells, potentials: [_, second], viable } in leads {
            let (potential, fewest) = (second.min(ceiling), cells * level.fewest_levels.powi(2));
            if second > Gain::MIN && threshold.keeps(potential, size + 1, fewest, f64::INFINITY) {
                tally.beyond += (viable * viable.saturating_sub(1) / 2).max(1) as u64;
                tally.note_potential(fewest.to_bits(), potential);
            }
        }
        Continue(())
    }
}

impl LastLevel {
    fn scan<'s>(&'s self, prefixes: &'s PrefixCache<'_>) -> Scan<'s> {
        let Self { columns, positions: leads, most_levels, .. } = self;
        let (parent, with_potentials) = (prefixes.keys(), self.with_potentials);
        Scan { parent, columns, leads, most_levels, with_potentials }
    }
}

impl LeadBounds {
    fn note(&mut self, strip: &Strip<'_>, lanes: impl Iterator<Item = usize>, demand: Gain) {
        self.viable += strip.reaching(demand);
        if strip.highest().potential > self.potentials[1] {
            for lane in lanes {
                let ([first, second], new) = (self.potentials, strip.bound(lane).potential);
                self.potentials = [first.max(new), second.max(first.min(new))];
            }
        }
    }
}
