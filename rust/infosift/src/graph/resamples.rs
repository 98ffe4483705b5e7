//! Repeats a search on parts of the rows, and keeps the directions on which most of them agree.

use std::collections::HashMap;

use rand::seq::{SliceRandom, index};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::constants::{LEAST_UNITS_DRAWN, RESAMPLING_SHARE, STABLE_SHARE, STRETCHES};
use super::edge_tests::EdgeTests;
use super::nodes::Node;
use super::options::Options;
use super::structure::{Dag, Interactions, Knowledge, Pdag, arrows};
use crate::base::{Error, Run, Stream};
use crate::mixed::Significance;

pub(crate) const RESAMPLING: &str = "resampling";

/// Draws halves of the rows without replacement, as a bootstrap's repeats would invent edges.
pub(crate) struct Resamples<'a> {
    nodes: &'a [Node],
    /// Every row, with those that hang together side by side.
    rows: Vec<u32>,
    /// Where each block of rows begins, and the last one ends. A block is drawn whole.
    bounds: Vec<usize>,
    count: usize,
    seed: u64,
    run: Run<'a>,
}

/// The rows of one resample, in the table's order.
pub(crate) struct Resample<'a> {
    pub(crate) rows: Vec<u32>,
    pub(crate) nodes: Vec<Node>,
    /// The share of its blocks' rows that it has.
    pub(crate) density: f64,
    pub(crate) rng: ChaCha8Rng,
    pub(crate) run: Run<'a>,
}

impl<'a> Resamples<'a> {
    /// The blocks are units, or stretches of a series, or else single rows.
    pub(crate) fn new(tests: &EdgeTests<'a>, options: &Options, run: Run<'a>) -> Self {
        let (nodes, screen) = (tests.nodes, &tests.tester.screen);
        let all = screen.table.rows();
        let count = STRETCHES.min(all);
        let stretches = Vec::from_iter((0..=count).map(|at| at * all / count));
        let is_serial = |node: &Node| !run.is_over() && screen.series(node.columns[0]).is_some();
        let mut rows = Vec::from_iter(0..all as u32);
        let bounds = if let Some(units) = &screen.units {
            let codes = units.indices();
            rows.sort_by_key(|&row| codes[row as usize]);
            let is_start = |&at: &usize| {
                at % all == 0 || codes[rows[at] as usize] != codes[rows[at - 1] as usize]
            };
            if units.levels < LEAST_UNITS_DRAWN {
                stretches
            } else {
                (0..=all).filter(is_start).collect()
            }
        } else if options.lags > 0 || nodes.iter().filter(|node| is_serial(node)).count() > 1 {
            stretches
        } else {
            // So the order of independent rows changes nothing.
            rows.sort_by_cached_key(|&row| {
                nodes.iter().fold(0_u64, |key, node| {
                    let own = node.quantiles.get(row as usize).filter(|u| !u.is_nan());
                    let own = own.map_or(node.codes[row as usize].into(), |u| u.to_bits());
                    (key.rotate_left(23) ^ own).wrapping_mul(0x9e37_79b9_7f4a_7c15)
                })
            });
            (0..=all).collect()
        };
        Self { nodes, rows, bounds, count: options.resamples, seed: options.seed, run }
    }

    /// Each odd resample has the blocks that the one before it lacks.
    fn draw(&self, number: usize, most_rows: usize, run: Run<'a>) -> Resample<'a> {
        let mut blocks = Vec::from_iter(self.bounds.windows(2));
        blocks.shuffle(&mut Stream::HalfSample(number / 2).open(self.seed));
        if number % 2 == 1 {
            blocks.reverse();
        }
        blocks.truncate(blocks.len().div_ceil(2));
        let half = Vec::from_iter(blocks.iter().flat_map(|ends| &self.rows[ends[0]..ends[1]]));
        let mut rng = Stream::Draws(number).open(self.seed);
        let kept = index::sample(&mut rng, half.len(), most_rows.min(half.len()));
        let mut rows = Vec::from_iter(kept.iter().map(|at| *half[at]));
        rows.sort_unstable();
        let nodes = self.nodes.iter().map(|node| node.take(&rows)).collect();
        Resample { density: rows.len() as f64 / half.len() as f64, rows, nodes, rng, run }
    }

    /// What `learn` finds in each resample that is finished in time.
    pub(crate) fn votes(
        &self,
        most_rows: usize,
        learn: impl Fn(Resample<'a>) -> Result<Pdag, Error> + Sync,
    ) -> Result<Votes, Error> {
        let run = self.run.share(RESAMPLING_SHARE);
        run.control.begin(RESAMPLING, None);
        let vote = |number: usize| {
            let class = (!run.is_over()).then(|| learn(self.draw(number, most_rows, run)));
            class.filter(|_| !run.is_over())
        };
        let (mut classes, threads) = (Vec::new(), rayon::current_num_threads());
        // One to a thread at a time, which bounds the memory.
        for first in (0..self.count).step_by(threads).take_while(|_| !run.is_over()) {
            let numbers = (first..self.count.min(first + threads)).into_par_iter();
            classes.extend(numbers.filter_map(vote).collect::<Result<Vec<_>, _>>()?);
        }
        Ok(Votes { was_hurried: classes.len() < self.count, classes })
    }
}

/// The equivalence class that each resample gave.
#[derive(Default)]
pub(crate) struct Votes {
    pub(crate) classes: Vec<Pdag>,
    pub(crate) was_hurried: bool,
}

impl Votes {
    /// `None` if there is no resample.
    pub(crate) fn share(&self, holds: impl Fn(&Pdag) -> bool) -> Option<f64> {
        let agreeing = self.classes.iter().filter(|class| holds(class)).count();
        (!self.classes.is_empty()).then(|| agreeing as f64 / self.classes.len() as f64)
    }

    /// The edges of `found`, with the arrows that are known, or stable and not contradicted. With no
    /// resample, they are those of its `class`.
    pub(crate) fn settle(
        self,
        found: &Dag,
        class: &Pdag,
        knowledge: &Knowledge,
        is_contradicted: impl Fn(usize, usize) -> bool,
    ) -> Settled {
        let share = |(a, b): (usize, usize)| {
            let share = self.share(|class| class.has_arrow(a, b));
            (share.unwrap_or_else(|| class.has_arrow(a, b).into()), (a, b))
        };
        let mut stable =
            Vec::from_iter(arrows(found).flat_map(|(a, b)| [(a, b), (b, a)]).map(share));
        let mut drawn = Pdag::new(found.len(), arrows(found), knowledge);
        // An edge that touches no other can owe its direction only to edges that were rejected.
        let is_lone = |a, b| drawn.neighbors(a).chain(drawn.neighbors(b)).count() == 2;
        stable.retain(|&(share, (a, b))| share > STABLE_SHARE && !is_lone(a, b));
        stable.retain(|&(_, (a, b))| self.classes.is_empty() || !is_contradicted(a, b));
        stable.sort_by(|one, other| other.0.total_cmp(&one.0));
        let order = drawn.direct_in_turn(stable.into_iter().map(|s| s.1), found, knowledge);
        let mut dag = vec![Vec::new(); found.len()];
        for (place, &node) in order.iter().enumerate() {
            dag[node].extend(drawn.neighbors(node).filter(|other| order[..place].contains(other)));
        }
        Settled { drawn, order, dag, votes: self, ..Settled::default() }
    }
}

/// What a method found.
#[derive(Default)]
pub(crate) struct Settled {
    pub(crate) drawn: Pdag,
    /// Every arrow follows it, and so do the tiers.
    pub(crate) order: Vec<usize>,
    /// Each edge, directed by that order.
    pub(crate) dag: Dag,
    pub(crate) votes: Votes,
    /// Whether a step of the search used up its share of the time.
    pub(crate) was_hurried: bool,
    /// This and the rest come only from the search by score.
    pub(crate) interactions: Interactions,
    pub(crate) interchangeable: Vec<Vec<usize>>,
    /// The score's own test of each arrow, if the graph is too dense for the analytic test.
    pub(crate) outcomes: HashMap<(usize, usize), Significance>,
}
