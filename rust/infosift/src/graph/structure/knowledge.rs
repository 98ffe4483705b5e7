//! Tiers, and forbidden and required arrows, checked against each other.

use std::collections::{BTreeSet, HashMap};

use super::dag::{Dag, is_ancestor};
use crate::base::{Error, require};
use crate::coding::Unusable;
use crate::graph::options::Options;

/// What the caller knows, with columns as positions among the graph's nodes.
///
/// At least one order of the nodes respects it.
#[derive(Debug, Clone, Default)]
pub(crate) struct Knowledge {
    tiers: Vec<Option<usize>>,
    forbidden: BTreeSet<(usize, usize)>,
    /// For each node, the parents that it must have, in rising order.
    pub(crate) required: Vec<Vec<usize>>,
    /// The nodes from this one on are lagged copies, which come first and have no parents.
    pub(crate) present: usize,
    /// The nodes that follow a schedule, if there are lagged copies.
    pub(crate) preset: Vec<usize>,
}

impl Knowledge {
    /// Each node comes as the names of its columns.
    ///
    /// Tiers and forbidden arrows may name a column that was set aside; required arrows may not.
    pub(crate) fn new(
        nodes: &[Vec<&str>],
        set_aside: &[(String, Unusable)],
        options: &Options,
    ) -> Result<Self, Error> {
        let positions =
            nodes.iter().zip(0..).flat_map(|(all, at)| all.iter().map(move |&n| (n, at)));
        let positions: HashMap<&str, usize> = positions.collect();
        let reason = |name: &str| set_aside.iter().find(|(other, _)| other == name);
        let find = |name: &str, option: &str| {
            let position = positions.get(name).copied();
            require!(
                position.is_some() || reason(name).is_some(),
                "{option} names '{name}', which is not among the graph's columns"
            );
            Ok(position)
        };
        let (tiers, required) = (vec![None; nodes.len()], vec![Vec::new(); nodes.len()]);
        let mut known = Self { tiers, required, present: nodes.len(), ..Self::default() };
        for (tier, names) in options.tiers.iter().enumerate() {
            for name in names {
                let Some(node) = find(name, "tiers")? else { continue };
                require!(
                    *known.tiers[node].get_or_insert(tier) == tier,
                    "'{name}' is in two tiers; keep it in one"
                );
            }
        }
        for (source, target) in &options.forbidden {
            known.forbidden.extend(find(source, "forbidden")?.zip(find(target, "forbidden")?));
        }
        for (source, target) in &options.required {
            let edge = format!("the required edge '{source}' -> '{target}'");
            if let Some((name, why)) = reason(source).or(reason(target)) {
                require!(false, "{edge} cannot be drawn, as '{name}' {why}; leave the edge out");
            }
            let Some((a, b)) = find(source, "required")?.zip(find(target, "required")?) else {
                continue;
            };
            require!(a != b, "{edge} joins a column to itself; leave it out");
            require!(!known.forbidden.contains(&(a, b)), "{edge} is also forbidden; choose one");
            require!(
                !known.is_earlier(b, a),
                "{edge} points to an earlier tier; turn it round or change the tiers"
            );
            known.required[b].push(a);
        }
        for parents in &mut known.required {
            parents.sort_unstable();
            parents.dedup();
        }
        if let Some(cycle) = known.cycle() {
            let names: Vec<_> = cycle.iter().map(|&node| format!("'{}'", nodes[node][0])).collect();
            let tiers = if options.tiers.is_empty() { "" } else { " and the tiers" };
            let cycle = names.join(" before ");
            require!(false, "the required edges{tiers} put {cycle}; remove an edge of that cycle");
        }
        Ok(known)
    }

    /// Adds nodes from the past. A lagged copy may not cause what its origin may not.
    ///
    /// A preset node, such as a clock, is caused by no node that is not preset, unless the caller
    /// has ruled out the other direction.
    pub(crate) fn add_past(&mut self, origins: &[Option<usize>], are_preset: &[bool]) {
        let (preset, free): (Vec<_>, Vec<_>) = (0..self.present).partition(|&at| are_preset[at]);
        for &b in &preset {
            let causes = Vec::from_iter(free.iter().filter(|&&a| self.allows(b, a)));
            self.forbidden.extend(causes.into_iter().map(|&a| (a, b)));
        }
        self.preset = preset;
        for (copy, origin) in (self.present..).zip(origins) {
            let is_barred = |&b: &usize| {
                origin.is_some_and(|a| {
                    are_preset[b] || self.is_earlier(b, a) || self.forbidden.contains(&(a, b))
                })
            };
            let barred = Vec::from_iter((0..self.present).filter(is_barred));
            self.forbidden.extend(barred.into_iter().map(|b| (copy, b)));
            self.tiers.push(None);
            self.required.push(Vec::new());
        }
    }

    /// The number of pairs of nodes, less those of two lagged copies.
    pub(crate) fn pairs(&self) -> usize {
        self.present * (self.present - 1) / 2 + self.present * (self.tiers.len() - self.present)
    }

    /// Forbids each edge between nodes of the same category, unless it is required.
    pub(crate) fn keep_apart(&mut self, categories: &[Option<usize>]) {
        for a in (0..categories.len()).filter(|&a| categories[a].is_some()) {
            let is_sibling =
                |&b: &usize| categories[a] == categories[b] && !self.required[b].contains(&a);
            self.forbidden.extend((0..categories.len()).filter(is_sibling).map(|b| (a, b)));
        }
    }

    pub(super) fn is_earlier(&self, a: usize, b: usize) -> bool {
        self.tiers[a].zip(self.tiers[b]).is_some_and(|(a, b)| a < b)
    }

    pub(crate) fn requires(&self, source: usize, target: usize) -> bool {
        self.required[target].contains(&source)
    }

    /// Whether `a` comes before `b` in every order.
    pub(crate) fn precedes(&self, a: usize, b: usize) -> bool {
        self.is_earlier(a, b) || self.requires(a, b) || a >= self.present && b < self.present
    }

    pub(crate) fn allows(&self, source: usize, target: usize) -> bool {
        target < self.present
            && !self.precedes(target, source)
            && !self.forbidden.contains(&(source, target))
    }

    /// Whether no path of arrows leads back to an earlier tier.
    pub(crate) fn is_respected_by(&self, dag: &Dag) -> bool {
        let earlier = |b: usize| (0..dag.len()).filter(move |&a| self.is_earlier(a, b));
        let untiered = |&node: &usize| self.tiers[node].is_none();
        // Such a path passes a node with no tier, as each single arrow is allowed.
        let leaves_tiers =
            |&b: &usize| (0..dag.len()).filter(untiered).any(|c| dag[c].contains(&b));
        (0..dag.len()).filter(leaves_tiers).all(|b| earlier(b).all(|a| !is_ancestor(dag, b, a)))
    }

    /// The nodes in the wished order, but for those that must wait for a later one.
    pub(crate) fn respected(&self, wished: &[usize]) -> Vec<usize> {
        let before = |&node: &usize| wished.iter().filter(|&&a| self.precedes(a, node)).count();
        let mut waiting: Vec<_> = wished.iter().map(|node| (*node, before(node))).collect();
        let mut order = Vec::with_capacity(wished.len());
        while let Some(next) = waiting.iter().position(|&(_, before)| before == 0) {
            let (node, _) = waiting.remove(next);
            for (later, before) in &mut waiting {
                *before -= usize::from(self.precedes(node, *later));
            }
            order.push(node);
        }
        order
    }

    /// Nodes of which each must precede the next, the last being the first again.
    fn cycle(&self) -> Option<Vec<usize>> {
        let mut stuck: Vec<_> = (0..self.tiers.len()).collect();
        let placed = self.respected(&stuck);
        stuck.retain(|node| !placed.contains(node));
        let mut path = vec![*stuck.first()?];
        loop {
            let before = *stuck.iter().find(|&&node| self.precedes(node, path[0]))?;
            let seen = path.iter().position(|&node| node == before);
            path.insert(0, before);
            if let Some(seen) = seen {
                return Some(path[..seen + 2].to_vec());
            }
        }
    }
}
