//! Checks a graph's edges by test. A score adds edges to make up for what it cannot express.

use std::cell::OnceCell;

use rayon::prelude::*;

use crate::base::{Doubt, Error};
use crate::graph::constants::{
    CHECK_LEVEL, CHECK_WORK_A_NODE, CHECK_WORK_IF_DENSE, LEAST_TESTED_VALUES, MOST_HELD_FIXED,
    NOISE_FACTOR, PLAINLY_SLOW,
};
use crate::graph::edge_tests::{EdgeTests, Independence, separates};
use crate::graph::score::{Deflated, LocalScore};
use crate::graph::structure::{Dag, Interactions, Knowledge, arrows, is_dense, without};
use crate::mixed::Significance;

pub(crate) struct Checks<'a, 't> {
    pub(crate) interactions: &'a Interactions,
    pub(crate) knowledge: &'a Knowledge,
    pub(crate) score: &'a Deflated<'a>,
    /// Whether the score can express any dependence. Then it errs only on rare categories and
    /// tiny tables, so an edge goes only if its nodes also look independent with nothing given.
    pub(crate) is_exact: bool,
    pub(crate) tests: &'a EdgeTests<'t>,
    /// The further work that refutations have earned.
    pub(crate) earned: usize,
}

impl Checks<'_, '_> {
    /// The edges whose two nodes look independent given the child's other parents, or given a set
    /// that differs from those in the nodes joined to both.
    ///
    /// The edges that score least come first, and each refutation pays for further tests. So the
    /// checks go on while they find something, and soon end in a graph that is dense by nature.
    pub(crate) fn refuted(&mut self, dag: &Dag) -> Result<Vec<(usize, usize)>, Error> {
        let is_open = |&(a, b): &(usize, usize)| {
            // Parents that act together were chosen on that evidence, and look idle on their own.
            let is_joint =
                |set: &Vec<usize>| set.contains(&a) && set.iter().all(|p| dag[b].contains(p));
            !self.knowledge.requires(a, b) && !self.interactions[b].iter().any(is_joint)
        };
        let plan = |(a, b)| (self.separators(dag, a, b), a, b);
        let mut plans = Vec::from_iter(arrows(dag).filter(is_open).map(plan));
        plans.sort_by(|one, other| one.0[0].0.total_cmp(&other.0[0].0));
        // Chance has a try in every pair, so a few edges among many pairs need more evidence.
        let density = arrows(dag).count() as f64 / self.knowledge.pairs() as f64;
        let level = CHECK_LEVEL * (NOISE_FACTOR * density).min(1.0);

        let tests = self.tests;
        let parts = |a: usize, b: usize, given: &[usize]| {
            // A column's past repeats what a calendar does to it, and so hides that from the test.
            let is_own_past = |&node: &usize| tests.nodes[node].origin == Some(b);
            if self.knowledge.preset.contains(&a) && given.iter().any(is_own_past) {
                return Ok(None);
            }
            // On a series the test has little power, and an edge that it wrongly rules out makes
            // the search route its dependence through others.
            let (screen, shown) = (&tests.tester.screen, OnceCell::new());
            let shown = || *shown.get_or_init(|| self.score.shows(b, given, a));
            let is_slow = |node: usize| screen.series(tests.nodes[node].columns[0]).is_some();
            if is_slow(a) && is_slow(b) && shown().is_some_and(|left| left > PLAINLY_SLOW) {
                return Ok(None);
            }
            let is_overruled = |outcome: &Significance| {
                let is_serial = |doubt: &Doubt| matches!(doubt, Doubt::SerialRows { .. });
                (outcome.doubts.iter().any(is_serial) || screen.table.series == Some(true))
                    && shown().is_some()
            };
            let outcome = tests.test(a, b, given)?.filter(|outcome| separates(outcome, level));
            Ok::<_, Error>(outcome.filter(|outcome| !is_overruled(outcome)))
        };
        let separation = |(sets, a, b): &(Vec<(f64, Vec<usize>)>, usize, usize)| {
            if self.is_exact && parts(*a, *b, &[])?.is_none() {
                return Ok(None);
            }
            for (_, given) in sets {
                if let Some(outcome) = parts(*a, *b, given)? {
                    return Ok(Some((outcome.pvalue, *a, *b, given.clone())));
                }
            }
            Ok(None)
        };
        let each = if is_dense(dag) { CHECK_WORK_IF_DENSE } else { CHECK_WORK_A_NODE };
        let allowance = (each * dag.len()).max(LEAST_TESTED_VALUES / self.score.rows());
        let mut found = Vec::new();
        for batch in plans.chunks(dag.len().div_ceil(4)) {
            if tests.work() >= allowance + self.earned {
                break;
            }
            let batch: Vec<_> = batch.par_iter().map(separation).collect::<Result<_, Error>>()?;
            for one in batch.into_iter().flatten() {
                self.earned += 1 + one.3.len().min(MOST_HELD_FIXED + 1);
                found.push(one);
            }
        }
        found.sort_by(|one, other| other.0.total_cmp(&one.0));
        // Of two parents that stand in for each other, one must stay.
        let mut refuted = Vec::new();
        for (_, a, b, given) in found {
            let is_cut =
                |one: usize, c: usize| refuted.contains(&(one, c)) || refuted.contains(&(c, one));
            if !given.iter().any(|&c| is_cut(a, c) || is_cut(b, c)) {
                refuted.push((a, b));
            }
        }
        Ok(refuted)
    }

    /// The sets to try for the arrow a → b, each with what the arrow scores given it, the least
    /// first. The arrows of a triangle may point any way.
    fn separators(&self, dag: &Dag, a: usize, b: usize) -> Vec<(f64, Vec<usize>)> {
        let joins = |one: usize, other| dag[one].contains(&other) || dag[other].contains(&one);
        let others = without(&dag[b], a);
        let common: Vec<_> = (0..dag.len()).filter(|&c| joins(a, c) && joins(b, c)).collect();
        let toggled = |c: &usize| match others.contains(c) {
            true => without(&others, *c),
            false => [&others[..], &[*c]].concat(),
        };
        let mut sets = Vec::from_iter(common.iter().map(toggled));
        if common.len() > 1 {
            let apart = others.iter().filter(|c| !common.contains(c));
            sets.push(apart.chain(&common).copied().collect());
        }
        let scored = |set: Vec<usize>| (self.score.gains(b, &set, &[a])[0], set);
        let least = sets.into_iter().map(scored).min_by(|one, other| one.0.total_cmp(&other.0));
        let own = scored(others);
        least.filter(|least| least.0 < own.0).into_iter().chain([own]).collect()
    }
}
