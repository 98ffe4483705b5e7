//! Scores the largest sets of a sweep by bit planes, for many leads at once.
//!
//! These sets have no children to search, so none is kept. Sixteen at a time are compared with the
//! threshold by their highest bound, and nearly all go no further.

use std::ops::ControlFlow::{self, Break, Continue};
use std::ops::Range;

use crate::count::PrefixCache;
use crate::count::bit_planes::{
    MOST_LEADS, PlaneCounter, Scan, Strip, has_planes, leads_at_once, planes_may_pay, planes_pay,
};
use crate::score::Gain;
use crate::search::state::{
    Branch, Child, Clock, Listed, SearchContext, SweepLimits, SweepTally, Threshold,
};
use crate::table::Table;

/// How many of a branch's leads one of `threads` should take at a time.
pub(crate) fn leads_to_take(branch: &Branch, limits: &SweepLimits<'_>, threads: usize) -> usize {
    let is_last_level = branch.parent.len() + 2 == limits.size_limit;
    // The first leads have the most siblings after them, hence a quarter of an equal share.
    if is_last_level { branch.leads.len().div_ceil(4 * threads - 3).min(MOST_LEADS) } else { 1 }
}

/// Among this many siblings a ceiling rules out only the last few leads, which planes count sooner
/// than it is computed.
const MANY_SIBLINGS: usize = if cfg!(test) { 20 } else { 48 };

/// Whether these many children are the leads of the search's largest sets, and suit planes.
pub(super) fn is_wide_last_level(
    context: &SearchContext<'_>,
    prefixes: &mut PrefixCache<'_>,
    children: &[Child],
) -> bool {
    prefixes.columns().len() + 2 == context.max_size
        && children.len() >= MANY_SIBLINGS
        && suit_planes(context.table, prefixes, children)
}

fn suit_planes(table: &Table<'_>, prefixes: &mut PrefixCache<'_>, siblings: &[Child]) -> bool {
    prefixes.make_keys();
    // Siblings of many values mostly come first, so few leads have one after them.
    planes_may_pay(table, prefixes.keys(), siblings.len())
        && siblings.iter().all(|sibling| has_planes(table, sibling.column))
}

/// Some leads, and the siblings that they are paired with.
pub(super) struct LastLevel {
    /// The lead after the last one that this covers.
    pub(super) end: usize,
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

/// What of a worker the scan uses.
pub(super) struct Scorer<'w, 'a> {
    pub(super) context: &'a SearchContext<'a>,
    pub(super) prefixes: &'w PrefixCache<'a>,
    pub(super) threshold: &'w mut Threshold<'a>,
    pub(super) tally: &'w mut SweepTally,
    pub(super) clock: &'w mut Clock,
    pub(super) limits: &'w SweepLimits<'w>,
}

impl LastLevel {
    /// Covers the first few of `leads`, if their children are the largest sets and planes pay.
    pub(super) fn plan(
        context: &SearchContext<'_>,
        prefixes: &mut PrefixCache<'_>,
        threshold: &mut Threshold<'_>,
        (siblings, leads): (&[Child], Range<usize>),
        limits: &SweepLimits<'_>,
    ) -> Option<Self> {
        let (table, size) = (context.table, prefixes.columns().len() + 2);
        let siblings = &siblings[leads.start..];
        if size != limits.size_limit || !suit_planes(table, prefixes, siblings) {
            return None;
        }
        let parent = prefixes.keys();
        let covered =
            leads_at_once(table, parent, siblings.iter().map(|s| s.column)).min(leads.len());
        let mut level = Self {
            end: leads.start + covered,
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
        (!level.leads.is_empty() && planes_pay(table, level.scan(prefixes))).then_some(level)
    }

    fn scan<'s>(&'s self, prefixes: &'s PrefixCache<'_>) -> Scan<'s> {
        let Self { columns, positions, most_levels, with_potentials, .. } = self;
        Scan {
            parent: prefixes.keys(),
            columns,
            leads: positions,
            most_levels,
            with_potentials: *with_potentials,
        }
    }

    /// Offers the good sets, and tallies what lies beyond them. Breaks off when the search is over.
    pub(super) fn score(
        mut self,
        counter: &mut PlaneCounter<'_>,
        Scorer { context, prefixes, threshold, tally, clock, limits }: Scorer<'_, '_>,
        offer: impl Fn(&mut Threshold<'_>, Listed),
    ) -> ControlFlow<()> {
        let (table, size, mut leads) =
            (context.table, limits.size_limit, std::mem::take(&mut self.leads));
        let work = table.rows() / 4 + limits.smaller.map_or(0, <[_]>::len);
        counter.scan(self.scan(prefixes), |number, strip| {
            let (lead, position) = (&mut leads[number], self.positions[number]);
            let (column, cells) = (self.columns[position], lead.cells * strip.levels());
            let earlier = strip.positions.iter().take_while(|&&at| at as usize <= position).count();
            let sibling = |lane: usize| self.columns[strip.positions[lane] as usize];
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
                            offer(threshold, Listed::new(table, columns, score));
                        }
                    }
                }
            }
            if self.with_potentials {
                let demand = threshold.demand(size + 1, cells * self.fewest_levels, f64::INFINITY);
                lead.note(strip, lanes, demand);
            }
            let sets = (strip.positions.len() - earlier) as u64;
            tally.scored += sets;
            if clock.is_over_after_sets(sets, work, context) { Break(()) } else { Continue(()) }
        })?;
        tally.pruned += self.pruned;
        for LeadBounds { ceiling, cells, potentials: [_, second], viable } in leads {
            let (potential, fewest) = (second.min(ceiling), cells * self.fewest_levels.powi(2));
            if second > Gain::MIN && threshold.keeps(potential, size + 1, fewest, f64::INFINITY) {
                tally.beyond += (viable * viable.saturating_sub(1) / 2).max(1) as u64;
                tally.note_potential(fewest.to_bits(), potential);
            }
        }
        Continue(())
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
