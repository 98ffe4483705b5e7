//! The best order score search: moves one node at a time to the place where the graph scores best.

use std::collections::BTreeSet;

use rand::Rng;
use rand::seq::SliceRandom;

use super::parents::{Criterion, ParentSearch};
use crate::graph::constants::{MOST_SHUFFLED, TOLERANCE};
use crate::graph::structure::{Dag, Knowledge};

#[derive(Clone)]
pub(crate) struct Boss<'a> {
    pub(crate) criterion: Criterion<'a>,
    pub(crate) knowledge: &'a Knowledge,
    searches: Vec<ParentSearch>,
    /// For each node, those that are its candidates or have it as one.
    related: Vec<BTreeSet<usize>>,
    /// For each node, those to which it may not be joined.
    separated: Vec<Vec<usize>>,
    /// It respects the knowledge.
    order: Vec<usize>,
}

impl<'a> Boss<'a> {
    pub(crate) fn new(criterion: Criterion<'a>, knowledge: &'a Knowledge) -> Self {
        let nodes = knowledge.required.len();
        let search = |child: usize| ParentSearch::new(child, knowledge.required[child].clone());
        Self {
            criterion,
            knowledge,
            searches: (0..nodes).map(search).collect(),
            related: vec![BTreeSet::new(); nodes],
            separated: vec![Vec::new(); nodes],
            order: knowledge.respected(&Vec::from_iter(0..nodes)),
        }
    }

    /// Keeps the candidates, the ruled-out edges and the order, for use under another score.
    pub(crate) fn forget_scores(&mut self) {
        self.searches.iter_mut().for_each(ParentSearch::forget_scores);
    }

    /// Climbs from the order and from a random one, and keeps the better end.
    pub(crate) fn climb_twice(&mut self, rng: &mut impl Rng) {
        self.climb(self.order.clone(), rng);
        let (order, score) = (self.order.clone(), self.graph().1);
        self.order.shuffle(rng);
        self.order = self.knowledge.respected(&self.order);
        self.climb(self.order.clone(), rng);
        if self.graph().1 < score - TOLERANCE {
            self.order = order;
        }
    }

    /// Lets a child take these parents in one step, if it may. Says whether that is new.
    pub(crate) fn offer(&mut self, child: usize, parents: &[usize]) -> bool {
        if !parents.iter().all(|&parent| self.knowledge.allows(parent, child)) {
            return false;
        }
        for &parent in parents {
            self.related[parent].insert(child);
            self.related[child].insert(parent);
        }
        self.searches[child].offer(parents)
    }

    /// Rules out an edge between two nodes.
    pub(crate) fn separate(&mut self, a: usize, b: usize) {
        self.separated[a].push(b);
        self.separated[b].push(a);
    }

    fn best(&mut self, child: usize, is_before: impl Fn(usize) -> bool) -> (&[usize], f64) {
        let separated = &self.separated[child];
        self.searches[child]
            .best(&self.criterion, |node| is_before(node) && !separated.contains(&node))
    }

    fn places(&self) -> Vec<usize> {
        let mut places = vec![0; self.order.len()];
        self.order.iter().enumerate().for_each(|(place, &node)| places[node] = place);
        places
    }

    /// The best graph whose arrows follow the order, and its score.
    pub(crate) fn graph(&mut self) -> (Dag, f64) {
        let (places, mut total) = (self.places(), 0.0);
        let family = |child: usize| {
            let (parents, score) = self.best(child, |node| places[node] < places[child]);
            total += score;
            parents.to_vec()
        };
        ((0..places.len()).map(family).collect(), total)
    }

    /// Climbs from the order, then from disturbed copies of the best order so far, while those have
    /// scored at most so many sets.
    pub(crate) fn search(&mut self, restarts: usize, most_sets: usize, rng: &mut impl Rng) {
        self.climb(self.order.clone(), rng);
        let (mut best, mut highest) = (self.order.clone(), self.graph().1);
        let scored = |boss: &Self| boss.searches.iter().map(|search| search.scored).sum::<usize>();
        let most = scored(self) + most_sets;
        for _ in 0..restarts {
            if self.criterion.run.is_over() || scored(self) > most {
                break;
            }
            let moved = self.disturb(rng);
            self.climb(moved, rng);
            let (_, score) = self.graph();
            if score > highest - TOLERANCE {
                (best, highest) = (self.order.clone(), score.max(highest));
            }
            self.order.clone_from(&best);
        }
    }

    /// Shuffles some nodes that are near each other in the graph, and returns them.
    fn disturb(&mut self, rng: &mut impl Rng) -> Vec<usize> {
        let (dag, _) = self.graph();
        let mut chosen = vec![rng.random_range(0..dag.len())];
        let size = rng.random_range(2..=MOST_SHUFFLED);
        for _ in 0..4 * size {
            let node = chosen[rng.random_range(0..chosen.len())];
            let is_joined =
                |&other: &usize| dag[node].contains(&other) || dag[other].contains(&node);
            let joined = self.related[node].iter().copied().filter(is_joined);
            let new: Vec<_> = joined.filter(|other| !chosen.contains(other)).collect();
            if !new.is_empty() && chosen.len() < size {
                chosen.push(new[rng.random_range(0..new.len())]);
            }
        }
        let places = self.places();
        let mut shuffled = chosen.clone();
        shuffled.shuffle(rng);
        chosen.iter().zip(shuffled).for_each(|(&old, new)| self.order[places[old]] = new);
        self.order = self.knowledge.respected(&self.order);
        let related = chosen.iter().flat_map(|&node| &self.related[node]).chain(&chosen);
        BTreeSet::from_iter(related.copied()).into_iter().collect()
    }

    /// Moves these nodes, and those related to any that moves, until no move helps.
    fn climb(&mut self, mut pending: Vec<usize>, rng: &mut impl Rng) {
        while !pending.is_empty() {
            pending.shuffle(rng);
            let mut next = BTreeSet::new();
            for node in pending {
                if self.criterion.run.is_over() {
                    return;
                }
                if self.relocate(node) {
                    next.extend(&self.related[node]);
                }
            }
            pending = next.into_iter().collect();
        }
    }

    /// Moves a node to its best place, and says whether that raised the score.
    fn relocate(&mut self, node: usize) -> bool {
        let places = self.places();
        let from = places[node];
        // Each place is named by the node that is there now. The score changes only on passing a
        // related node.
        let mut best = (TOLERANCE, from);
        let start = self.best(node, |other| places[other] < from).1;
        for forward in [false, true] {
            let (mut others_gain, mut to) = (0.0, from);
            while let Some(next) = to.checked_add_signed(if forward { 1 } else { -1 }) {
                let Some(&passed) = self.order.get(next) else { break };
                if self.knowledge.precedes(node, passed) || self.knowledge.precedes(passed, node) {
                    break;
                }
                to = next;
                if !self.related[node].contains(&passed) {
                    continue;
                }
                let with = self.best(passed, |other| places[other] < to || other == node).1;
                let without = self.best(passed, |other| places[other] < to && other != node).1;
                others_gain += if forward { without - with } else { with - without };
                let own = self.best(node, |other| places[other] < to + usize::from(forward)).1;
                if own - start + others_gain > best.0 {
                    best = (own - start + others_gain, to);
                }
            }
        }
        self.order.remove(from);
        self.order.insert(best.1, node);
        best.1 != from
    }
}
