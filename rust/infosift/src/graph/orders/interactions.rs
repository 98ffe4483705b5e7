//! Proposes parents that act only together, as in an XOR, from the exact search over sets.

use rayon::prelude::*;

use crate::base::{Control, Error, Run};
use crate::coding::Coding;
use crate::graph::constants::{
    ANCHORS, LEAST_ROWS_A_CELL, LEAST_ROWS_SEARCHED, MOST_WORK, SETS_A_SEARCH, TIE_A_PARENT,
};
use crate::graph::score::{Deflated, LocalScore};
use crate::graph::structure::{Dag, Interactions, Knowledge, Pdag, is_ancestor};
use crate::search::{self, Score, Table};

/// For each child, sets of nodes that explain far more of it than any of their parts.
///
/// `visible` has for each child the nodes that explain some of it alone, strongest first. Only the
/// first nodes are `children`.
pub(crate) fn propose(
    counts: &Deflated<'_>,
    visible: &[Vec<usize>],
    children: usize,
    run: Run<'_>,
) -> Result<Interactions, Error> {
    let (nodes, rows) = (counts.nodes.len() as f64, counts.rows());
    let affordable = |size| MOST_WORK / (nodes * sets_of(size, nodes));
    let max_size = if affordable(3) >= 2.0 * LEAST_ROWS_SEARCHED { 3 } else { 2 };
    let taken = rows.min(affordable(max_size).max(LEAST_ROWS_SEARCHED) as usize);
    let spread = Vec::from_iter((0..taken).map(|at| (at * rows / taken) as u32));
    let sampled = counts.nodes.iter().map(|node| node.coding.take(&spread).without_unused_codes());
    let sampled = Vec::from_iter(sampled);
    let columns = Vec::from_iter(sampled.iter().map(Coding::column));

    let of_child = |child: usize| {
        let hidden = (0..columns.len()).filter(|n| *n != child && !visible[child].contains(n));
        let anchors = visible[child].iter().take(ANCHORS).map(|&anchor| (Some(anchor), 2));
        let mut sets = Vec::new();
        for (anchor, max_size) in [(None, max_size)].into_iter().chain(anchors) {
            let offered = Vec::from_iter(anchor.into_iter().chain(hidden.clone()));
            if offered.len() < 2 || columns[child].levels() < 2 || run.is_over() {
                continue;
            }
            let candidates = Vec::from_iter(offered.iter().map(|&node| columns[node]));
            let options = search::Options {
                score: Score::Mdl,
                k: SETS_A_SEARCH,
                given: anchor.iter().map(|_| 0).collect(),
                max_size: Some(max_size),
                time_limit: run.time_left(),
                ..search::Options::default()
            };
            // Each of these searches is short, and must not show its own stages.
            let table = Table::new(&candidates, columns[child])?;
            for found in search::search(&table, &options, &Control::default())?.dependencies {
                sets.push(Vec::from_iter(found.columns.iter().map(|&at| offered[at])));
            }
        }
        // Chance has a try in every set of every child.
        sets.retain(|set| {
            let inflation = set.iter().map(|&p| counts.inflation.of(p, child)).fold(1.0, f64::max);
            let by_chance = inflation * (nodes * sets_of(set.len(), nodes)).ln();
            // Where most cells have one row, the score prefers them to learning the child's labels.
            let cells: f64 = set.iter().map(|&p| columns[p].levels() as f64).product();
            let is_filled = cells * LEAST_ROWS_A_CELL <= rows as f64;
            set.len() > 1 && is_filled && synergy(counts, child, set) > by_chance
        });
        Ok(sets)
    };
    let of_node = |node| if node < children { of_child(node) } else { Ok(Vec::new()) };
    (0..columns.len()).into_par_iter().map(of_node).collect()
}

/// Finds the groups in which another member would do as well as the effect of the rest, as in an
/// XOR of fair coins. Makes each group's last member the effect, so that chance does not choose.
pub(crate) fn settle_ties(
    dag: &mut Dag,
    interactions: &Interactions,
    [of_numbers, of_counts]: [&Deflated<'_>; 2],
    knowledge: &Knowledge,
) -> Vec<Vec<usize>> {
    let mut groups = Vec::new();
    for (child, sets) in interactions.iter().enumerate() {
        for set in sets {
            if !set.iter().all(|&p| dag[child].contains(&p) && !knowledge.requires(p, child)) {
                continue;
            }
            let rival = |&effect: &usize| {
                let causes = set.iter().copied().filter(|&node| node != effect).chain([child]);
                let mut turned = dag.clone();
                turned[child].retain(|parent| !set.contains(parent));
                let mut turned = Pdag::class_of(&turned, knowledge).extension(effect);
                let is_possible = |cause: usize| {
                    knowledge.allows(cause, effect)
                        && !is_ancestor(&turned, effect, cause)
                        && !turned[effect].contains(&cause)
                };
                causes.clone().all(is_possible).then_some(())?;
                turned[effect].extend(causes);
                turned[effect].sort_unstable();
                let changed = (0..dag.len()).filter(|&node| dag[node] != turned[node]);
                let has_number = |node: usize| {
                    let mut family = dag[node].iter().chain(&turned[node]).chain([&node]);
                    family.any(|&member| of_counts.nodes[member].is_numeric())
                };
                // Among categories the counts are exact, where the features only come near.
                let score = if changed.clone().any(has_number) { of_numbers } else { of_counts };
                let loss: f64 =
                    changed.map(|n| score.score(n, &dag[n]) - score.score(n, &turned[n])).sum();
                let is_respected = knowledge.is_respected_by(&turned);
                (loss < TIE_A_PARENT * set.len() as f64 && is_respected).then_some((effect, turned))
            };
            let mut rivals: Vec<_> = set.iter().filter_map(rival).collect();
            rivals.push((child, dag.clone()));
            rivals.sort_unstable();
            groups.push(Vec::from_iter(rivals.iter().map(|&(effect, _)| effect)));
            *dag = rivals.swap_remove(rivals.len() - 1).1;
        }
    }
    groups.sort_unstable();
    groups.dedup();
    // A group is met again at its new effect, where it may gain a member.
    let is_part = |part: &Vec<usize>| {
        groups.iter().any(|whole| whole != part && part.iter().all(|node| whole.contains(node)))
    };
    groups.iter().filter(|group| group.len() > 1 && !is_part(group)).cloned().collect()
}

/// About the number of sets of this size among so many nodes.
fn sets_of(size: usize, nodes: f64) -> f64 {
    (1..=size).map(|count| nodes / count as f64).product()
}

/// By how much a set outscores its best part.
fn synergy(score: &dyn LocalScore, child: usize, set: &[usize]) -> f64 {
    let part = |mask: usize| (0..set.len()).filter(move |i| mask >> i & 1 == 1).map(|i| set[i]);
    let parts: Vec<Vec<_>> = (0..1 << set.len()).map(|mask| part(mask).collect()).collect();
    let mut scores = score.scores(child, &parts);
    scores.pop().unwrap_or(0.0) - scores.into_iter().fold(f64::NEG_INFINITY, f64::max)
}
