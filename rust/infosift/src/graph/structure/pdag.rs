//! Graphs in which only some edges have a direction, and Meek's rules for directing more.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::dag::{Dag, arrows, is_ancestor};
use super::knowledge::Knowledge;

/// A partially directed graph. Its arrows never form a cycle.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Pdag {
    neighbors: Vec<BTreeSet<usize>>,
    parents: Vec<BTreeSet<usize>>,
}

impl Pdag {
    /// These edges, with only the directions that are known beforehand.
    pub(crate) fn new(
        nodes: usize,
        edges: impl IntoIterator<Item = (usize, usize)>,
        knowledge: &Knowledge,
    ) -> Self {
        let empty = vec![BTreeSet::new(); nodes];
        let mut graph = Self { neighbors: empty.clone(), parents: empty };
        for (a, b) in edges {
            graph.neighbors[a].insert(b);
            graph.neighbors[b].insert(a);
        }
        // Tiers and required arrows agree with each other, so they go first.
        for (a, b) in graph.undirected() {
            if knowledge.precedes(a, b) {
                graph.parents[b].insert(a);
            }
        }
        for (a, b) in graph.undirected() {
            if !knowledge.allows(b, a) && !graph.direct(a, b) {
                graph.neighbors[a].remove(&b);
                graph.neighbors[b].remove(&a);
            }
        }
        graph
    }

    /// What is common to the graphs that imply the same independences as `dag` and, like it,
    /// respect the knowledge.
    pub(crate) fn class_of(dag: &Dag, knowledge: &Knowledge) -> Self {
        Self::cautious_class_of(dag, knowledge, |_, _| true)
    }

    /// The same, but only a collider of two parents that `is_firm` leads to further arrows.
    pub(crate) fn cautious_class_of(
        dag: &Dag,
        knowledge: &Knowledge,
        is_firm: impl Fn(usize, usize) -> bool,
    ) -> Self {
        let (mut graph, mut loose) = (Self::new(dag.len(), arrows(dag), knowledge), Vec::new());
        for (a, b) in arrows(dag) {
            let apart = Vec::from_iter(dag[b].iter().filter(|&&c| c != a && !graph.joins(a, c)));
            if apart.iter().any(|&&c| is_firm(a, c)) {
                graph.parents[b].insert(a);
            } else if !apart.is_empty() {
                loose.push((a, b));
            }
        }
        graph.apply_meek_rules(|a, b| dag[b].contains(&a));
        loose.into_iter().for_each(|(a, b)| _ = graph.parents[b].insert(a));
        graph
    }

    pub(crate) fn joins(&self, a: usize, b: usize) -> bool {
        self.neighbors[a].contains(&b)
    }

    pub(crate) fn has_arrow(&self, source: usize, target: usize) -> bool {
        self.parents[target].contains(&source)
    }

    pub(crate) fn neighbors(&self, node: usize) -> impl Iterator<Item = usize> + Clone + '_ {
        self.neighbors[node].iter().copied()
    }

    fn is_undirected(&self, a: usize, b: usize) -> bool {
        self.joins(a, b) && !self.has_arrow(a, b) && !self.has_arrow(b, a)
    }

    /// Each edge with no direction, both ways round.
    fn undirected(&self) -> Vec<(usize, usize)> {
        let pairs = (0..self.neighbors.len()).flat_map(|a| self.neighbors(a).map(move |b| (a, b)));
        pairs.filter(|&(a, b)| self.is_undirected(a, b)).collect()
    }

    /// Makes an edge an arrow, unless that would close a cycle.
    fn direct(&mut self, source: usize, target: usize) -> bool {
        !is_ancestor(&self.parents, target, source) && self.parents[target].insert(source)
    }

    /// Draws each of the wished arrows unless it would close a cycle or lead back to an earlier
    /// tier. Returns an order that they follow, as do the other edges of `dag` where they can.
    pub(crate) fn direct_in_turn(
        &mut self,
        wished: impl Iterator<Item = (usize, usize)>,
        dag: &Dag,
        knowledge: &Knowledge,
    ) -> Vec<usize> {
        let (mut before, nodes) = (self.parents.clone(), dag.len());
        for (b, before) in before.iter_mut().enumerate() {
            before.extend((0..nodes).filter(|&a| knowledge.is_earlier(a, b)));
        }
        let mut put = |a: usize, b: usize| {
            before[b].contains(&a) || !is_ancestor(&before, b, a) && before[b].insert(a)
        };
        wished.filter(|&(a, b)| put(a, b)).for_each(|(a, b)| _ = self.parents[b].insert(a));
        arrows(dag).for_each(|(a, b)| _ = put(a, b));
        let (mut order, mut is_placed) = (Vec::new(), vec![false; nodes]);
        let mut waiting = Vec::from_iter(before.iter().map(BTreeSet::len));
        while order.len() < nodes {
            // A forbidden arrow can force one against the tiers, and then the tiers give way.
            let is_free = |&node: &usize| self.parents[node].iter().all(|&p| is_placed[p]);
            let free = (0..nodes).filter(|&node| !is_placed[node]).filter(is_free);
            let next = free.min_by_key(|&node| waiting[node]).expect("the arrows form no cycle");
            is_placed[next] = true;
            order.push(next);
            (0..nodes).for_each(|node| waiting[node] -= usize::from(before[node].contains(&next)));
        }
        order
    }

    /// Points both edges at the middle node, unless one of them cannot point there.
    pub(crate) fn collide(&mut self, a: usize, middle: usize, b: usize) {
        if [a, b].iter().all(|&end| !is_ancestor(&self.parents, middle, end)) {
            self.parents[middle].extend([a, b]);
        }
    }

    /// Directs each edge whose reverse would force a cycle or a new collider (Meek 1995), if
    /// `may_point` that way.
    pub(crate) fn apply_meek_rules(&mut self, may_point: impl Fn(usize, usize) -> bool) {
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (a, b) in self.undirected() {
                changed |= self.is_undirected(a, b)
                    && may_point(a, b)
                    && self.is_forced(a, b)
                    && self.direct(a, b);
            }
        }
    }

    fn is_forced(&self, a: usize, b: usize) -> bool {
        let apart = |c: usize, d: usize| c != d && !self.joins(c, d);
        let into_b = || self.parents[b].iter().copied();
        let beside_a = |&c: &usize| self.is_undirected(a, c);
        self.parents[a].iter().any(|&c| apart(c, b))
            || into_b().any(|c| self.has_arrow(a, c))
            || into_b().filter(beside_a).any(|c| into_b().filter(beside_a).any(|d| apart(c, d)))
            || (into_b().filter(|&c| self.joins(a, c)))
                .any(|c| self.parents[c].iter().any(|d| beside_a(d) && apart(*d, b)))
    }

    /// One acyclic graph with these arrows, and with no new collider if Meek's rules allow none.
    /// The undirected edges of `source` point away from it where they can.
    ///
    /// It is a maximum cardinality search: the next node is one with the most neighbours placed.
    pub(crate) fn extension(&self, source: usize) -> Dag {
        let mut dag = vec![Vec::new(); self.parents.len()];
        let mut waiting: Vec<_> = self.parents.iter().map(|parents| Some(parents.len())).collect();
        while let Some(next) = (0..dag.len())
            .filter(|&node| waiting[node] == Some(0))
            .max_by_key(|&node| (dag[node].len(), node == source, Reverse(node)))
        {
            waiting[next] = None;
            for node in self.neighbors(next) {
                if let Some(parents_left) = &mut waiting[node] {
                    *parents_left -= usize::from(self.has_arrow(next, node));
                    dag[node].push(next);
                }
            }
        }
        dag.iter_mut().for_each(|parents| parents.sort_unstable());
        dag
    }
}
