//! Checks a graph's edges by test. A score adds edges to make up for what it cannot express.

use rayon::prelude::*;

use super::interactions::Interactions;
use crate::base::Error;
use crate::graph::constants::CHECK_LEVEL;
use crate::graph::edge_tests::{Independence, separates};
use crate::graph::structure::{Dag, Knowledge, arrows};

/// The edges whose two nodes look independent given the child's other parents, or given a set
/// that differs from those in the nodes joined to both.
pub(crate) fn refuted(
    dag: &Dag,
    interactions: &Interactions,
    knowledge: &Knowledge,
    tests: &impl Independence,
) -> Result<Vec<(usize, usize)>, Error> {
    let separation = |(a, b): (usize, usize)| {
        // Parents that act together were chosen on that evidence, and look idle on their own.
        let is_joint =
            |set: &Vec<usize>| set.contains(&a) && set.iter().all(|p| dag[b].contains(p));
        if knowledge.requires(a, b) || interactions[b].iter().any(is_joint) {
            return Ok(None);
        }
        for given in separators(dag, a, b) {
            if let Some(outcome) = tests.test(a, b, &given)?.filter(|o| separates(o, CHECK_LEVEL)) {
                return Ok(Some((outcome.pvalue, a, b, given)));
            }
        }
        Ok(None)
    };
    let found: Vec<_> = Vec::from_iter(arrows(dag))
        .into_par_iter()
        .map(separation)
        .collect::<Result<_, Error>>()?;
    let mut found: Vec<_> = found.into_iter().flatten().collect();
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

/// The sets to try for the arrow a → b. The arrows of a triangle may point any way.
fn separators(dag: &Dag, a: usize, b: usize) -> Vec<Vec<usize>> {
    let joins = |one: usize, other: usize| dag[one].contains(&other) || dag[other].contains(&one);
    let others: Vec<_> = dag[b].iter().copied().filter(|&parent| parent != a).collect();
    let common: Vec<_> = (0..dag.len()).filter(|&c| joins(a, c) && joins(b, c)).collect();
    let toggled = |c: &usize| match others.contains(c) {
        true => others.iter().copied().filter(|other| other != c).collect(),
        false => [&others[..], &[*c]].concat(),
    };
    let mut sets = vec![others.clone()];
    sets.extend(common.iter().map(toggled));
    if common.len() > 1 {
        sets.push(others.iter().filter(|c| !common.contains(c)).chain(&common).copied().collect());
    }
    sets
}
