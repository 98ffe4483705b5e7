//! A node's best parents among the nodes before it, by hill climbing that is remembered.
//!
//! A search asks this for a great many orders, and most answers share their steps. So each set
//! that a climb reaches keeps its steps, best first, as in BOSS's grow-shrink trees.

use std::collections::HashMap;

use crate::base::Run;
use crate::graph::score::LocalScore;

/// A smaller gain is rounding.
pub(crate) const TOLERANCE: f64 = 1e-6;

/// What the climbs of one search have in common.
#[derive(Clone, Copy)]
pub(crate) struct Scorer<'a> {
    pub(crate) score: &'a dyn LocalScore,
    /// Minus the logarithm of an edge's prior odds. It is not negative.
    pub(crate) edge_cost: f64,
    pub(crate) run: Run<'a>,
}

pub(crate) struct ParentSearch {
    child: usize,
    required: Vec<usize>,
    /// What one step may add: a node, or several that act together.
    candidates: Vec<Vec<usize>>,
    /// The first is the set of required parents.
    visited: Vec<Visited>,
    positions: HashMap<Vec<usize>, usize>,
    /// How many sets have been scored. A large one counts as the small ones that take as long.
    pub(crate) scored: usize,
}

struct Visited {
    parents: Vec<usize>,
    score: f64,
    steps: Option<Vec<Step>>,
}

#[derive(Clone, Copy)]
struct Step {
    change: Change,
    size: usize,
    score: f64,
    /// Where the step leads, once it has been taken.
    position: Option<usize>,
}

#[derive(Clone, Copy)]
enum Change {
    Add { candidate: usize },
    Remove { parent: usize },
}

impl ParentSearch {
    pub(crate) fn new(child: usize, required: Vec<usize>) -> Self {
        let (candidates, visited, positions) = Default::default();
        Self { child, required, candidates, visited, positions, scored: 0 }
    }

    /// The same candidates, with no score known.
    pub(crate) fn anew(&self) -> Self {
        Self { candidates: self.candidates.clone(), ..Self::new(self.child, self.required.clone()) }
    }

    /// Adds a candidate, and says whether it is new.
    pub(crate) fn offer(&mut self, candidate: &[usize]) -> bool {
        let is_new = self.candidates.iter().all(|known| known != candidate);
        if is_new {
            self.candidates.push(candidate.to_vec());
            self.visited.clear();
            self.positions.clear();
        }
        is_new
    }

    /// The best parents among the available nodes, and their score less the cost of their edges.
    ///
    /// Once the run is over, only the steps that are already known are taken.
    pub(crate) fn best(
        &mut self,
        scorer: &Scorer<'_>,
        is_available: impl Fn(usize) -> bool,
    ) -> (&[usize], f64) {
        if self.visited.is_empty() {
            self.visit(self.required.clone(), scorer.score.score(self.child, &self.required));
        }
        let net = |score: f64, size: usize| score - scorer.edge_cost * size as f64;
        let mut at = 0;
        loop {
            if self.visited[at].steps.is_none() && !scorer.run.is_over() {
                self.visited[at].steps = Some(self.steps_from(at, scorer));
            }
            let here = &self.visited[at];
            let score = net(here.score, here.parents.len());
            let helps = |step: &Step| {
                net(step.score, step.size) > score + TOLERANCE
                    && match step.change {
                        Change::Add { candidate } => {
                            self.candidates[candidate].iter().all(|&node| is_available(node))
                        }
                        Change::Remove { .. } => true,
                    }
            };
            match here.steps.iter().flatten().enumerate().find(|(_, step)| helps(step)) {
                None => return (&self.visited[at].parents, score),
                Some((_, Step { position: Some(next), .. })) => at = *next,
                Some((number, &step)) => {
                    let next = self.visit(self.changed(at, step.change), step.score);
                    // One score for each set, however it was rounded, so that every climb ends.
                    let step =
                        Step { position: Some(next), score: self.visited[next].score, ..step };
                    self.visited[at].steps.iter_mut().for_each(|steps| steps[number] = step);
                }
            }
        }
    }

    fn visit(&mut self, mut parents: Vec<usize>, score: f64) -> usize {
        parents.sort_unstable();
        *self.positions.entry(parents).or_insert_with_key(|parents| {
            self.visited.push(Visited { parents: parents.clone(), score, steps: None });
            self.visited.len() - 1
        })
    }

    fn changed(&self, at: usize, change: Change) -> Vec<usize> {
        let parents = &self.visited[at].parents;
        match change {
            Change::Add { candidate } => {
                let added = self.candidates[candidate].iter().filter(|c| !parents.contains(c));
                parents.iter().chain(added).copied().collect()
            }
            Change::Remove { parent } => parents.iter().copied().filter(|&p| p != parent).collect(),
        }
    }

    fn steps_from(&mut self, at: usize, scorer: &Scorer<'_>) -> Vec<Step> {
        let Visited { parents, score: before, .. } = &self.visited[at];
        let additions = (0..self.candidates.len()).map(|candidate| Change::Add { candidate });
        let removable = parents.iter().filter(|parent| !self.required.contains(parent));
        let (changes, sets): (Vec<_>, Vec<_>) = additions
            .chain(removable.map(|&parent| Change::Remove { parent }))
            .map(|change| (change, self.changed(at, change)))
            .filter(|(_, set)| set.len() != parents.len())
            .unzip();
        let scores = scorer.score.scores(self.child, &sets);
        scorer.run.control.advance(sets.len() as u64);
        self.scored += sets.len() * (parents.len() * parents.len() / 8).max(1);
        let mut steps: Vec<_> = (changes.into_iter().zip(&sets).zip(scores))
            .map(|((change, set), score)| Step { change, size: set.len(), score, position: None })
            .filter(|step| step.score > *before || step.size < parents.len())
            .collect();
        steps.sort_by(|a, b| b.score.total_cmp(&a.score));
        steps
    }
}
