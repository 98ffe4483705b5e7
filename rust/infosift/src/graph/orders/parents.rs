//! A node's best parents among the nodes before it, by hill climbing that is remembered.
//!
//! A search asks this for a great many orders, and most answers share their steps. So each set
//! that a climb reaches keeps its steps, best first, as in BOSS's grow-shrink trees.

use std::collections::HashMap;

use crate::base::Run;
use crate::graph::constants::TOLERANCE;
use crate::graph::score::LocalScore;
use crate::graph::structure::without;

/// What the climbs of one search have in common.
#[derive(Clone, Copy)]
pub(crate) struct Criterion<'a> {
    pub(crate) score: &'a dyn LocalScore,
    /// Minus the logarithm of an edge's prior odds. It is not negative.
    pub(crate) edge_cost: f64,
    pub(crate) run: Run<'a>,
}

#[derive(Clone, Default)]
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

#[derive(Clone)]
struct Visited {
    parents: Vec<usize>,
    score: f64,
    steps: Option<Vec<Step>>,
}

/// To a set with one more candidate, which comes last, or with one parent fewer.
#[derive(Clone)]
struct Step {
    parents: Vec<usize>,
    score: f64,
    /// Among the visited sets, once the step has been taken.
    position: Option<usize>,
}

impl ParentSearch {
    pub(crate) fn new(child: usize, required: Vec<usize>) -> Self {
        Self { child, required, ..Self::default() }
    }

    pub(crate) fn forget_scores(&mut self) {
        self.visited.clear();
        self.positions.clear();
    }

    /// Adds a candidate, and says whether it is new.
    pub(crate) fn offer(&mut self, candidate: &[usize]) -> bool {
        let is_new = self.candidates.iter().all(|known| known != candidate);
        if is_new {
            self.candidates.push(candidate.to_vec());
            self.forget_scores();
        }
        is_new
    }

    /// The best parents among the available nodes, and their score less the cost of their edges.
    ///
    /// Once the run is over, only the steps that are already known are taken.
    pub(crate) fn best(
        &mut self,
        criterion: &Criterion<'_>,
        is_available: impl Fn(usize) -> bool,
    ) -> (&[usize], f64) {
        if self.visited.is_empty() {
            self.visit(self.required.clone(), criterion.score.score(self.child, &self.required));
        }
        let net = |score: f64, size: usize| score - criterion.edge_cost * size as f64;
        let mut at = 0;
        loop {
            if self.visited[at].steps.is_none() && !criterion.run.is_over() {
                self.visited[at].steps = Some(self.steps_from(at, criterion));
            }
            let here = &self.visited[at];
            let score = net(here.score, here.parents.len());
            let helps = |step: &Step| {
                net(step.score, step.parents.len()) > score + TOLERANCE
                    && step.parents.iter().skip(here.parents.len()).all(|&new| is_available(new))
            };
            match here.steps.iter().flatten().enumerate().find(|(_, step)| helps(step)) {
                None => return (&self.visited[at].parents, score),
                Some((_, Step { position: Some(next), .. })) => at = *next,
                Some((number, step)) => {
                    let next = self.visit(step.parents.clone(), step.score);
                    // One score for each set, however it was rounded, so that every climb ends.
                    let score = self.visited[next].score;
                    if let Some(steps) = &mut self.visited[at].steps {
                        (steps[number].position, steps[number].score) = (Some(next), score);
                    }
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

    fn steps_from(&mut self, at: usize, criterion: &Criterion<'_>) -> Vec<Step> {
        let Visited { parents, score: before, .. } = &self.visited[at];
        let with = |more: &Vec<usize>| {
            Vec::from_iter(
                parents.iter().chain(more.iter().filter(|c| !parents.contains(c))).copied(),
            )
        };
        let larger = self.candidates.iter().map(with).filter(|set| set.len() > parents.len());
        let removable = parents.iter().filter(|parent| !self.required.contains(parent));
        let sets = Vec::from_iter(larger.chain(removable.map(|&parent| without(parents, parent))));
        let scores = criterion.score.scores(self.child, &sets);
        criterion.run.control.advance(sets.len() as u64);
        self.scored += sets.len() * (parents.len() * parents.len() / 8).max(1);
        let steps = sets.into_iter().zip(scores);
        let steps = steps.filter(|(set, score)| score > before || set.len() < parents.len());
        let mut steps =
            Vec::from_iter(steps.map(|(parents, score)| Step { parents, score, position: None }));
        steps.sort_by(|a, b| b.score.total_cmp(&a.score));
        steps
    }
}
