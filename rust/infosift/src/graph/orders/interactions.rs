//! Proposes parents that act only together, as in an XOR, from the exact search over sets.

use rayon::prelude::*;

use crate::base::{Control, Error, Run};
use crate::coding::Coding;
use crate::graph::constants::{
    ANCHORS, LEAST_ROWS_A_CELL, LEAST_ROWS_SEARCHED, MOST_WORK, SETS_A_SEARCH, TIE_A_PARENT,
};
use crate::graph::nodes::dense;
use crate::graph::score::{Deflated, LocalScore};
use crate::graph::structure::{Dag, Knowledge, Pdag, is_ancestor};
use crate::search::{self, Score, Table};
use crate::table::Column;

/// For each child, the sets of parents that act only together.
pub(crate) type Interactions = Vec<Vec<Vec<usize>>>;

/// For each child, sets of nodes that explain far more of it than any of their parts.
///
/// `visible` has for each child the nodes that explain some of it alone, strongest first. Only the
/// first nodes are `children`.
pub(crate) fn propose(
    codes: &[&[u32]],
    counts: &Deflated<'_>,
    visible: &[Vec<usize>],
    children: usize,
    run: Run<'_>,
) -> Result<Interactions, Error> {
    let (nodes, rows) = (codes.len() as f64, codes[0].len());
    let affordable = |size| MOST_WORK / (nodes * sets_of(size, nodes));
    let max_size = if affordable(3) >= 2.0 * LEAST_ROWS_SEARCHED { 3 } else { 2 };
    let taken = rows.min(affordable(max_size).max(LEAST_ROWS_SEARCHED) as usize);
    let sample =
        |codes: &&[u32]| dense(&Vec::from_iter((0..taken).map(|i| codes[i * rows / taken])));
    let sampled: Vec<_> = codes.iter().map(sample).collect();
    let columns: Vec<_> = sampled.iter().map(Coding::column).collect();

    let of_child = |child: usize| {
        let hidden = (0..codes.len()).filter(|n| *n != child && !visible[child].contains(n));
        let hidden: Vec<_> = hidden.collect();
        let mut sets = best_sets(&columns, child, &hidden, None, max_size, run)?;
        for &anchor in visible[child].iter().take(ANCHORS) {
            sets.extend(best_sets(&columns, child, &hidden, Some(anchor), 2, run)?);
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
    (0..codes.len()).into_par_iter().map(of_node).collect()
}

/// Finds the groups in which another member would do as well as the effect of the rest, as in an
/// XOR of fair coins. Makes each group's last member the effect, so that chance does not choose.
///
/// `judge` gives the score for families of these nodes.
pub(crate) fn settle_ties<'a>(
    dag: &mut Dag,
    interactions: &Interactions,
    judge: impl Fn(&[usize]) -> &'a dyn LocalScore,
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
                let families =
                    changed.clone().flat_map(|n| [&dag[n][..], &turned[n], &[n]].concat());
                let score = judge(&Vec::from_iter(families));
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

fn best_sets(
    columns: &[Column<'_>],
    child: usize,
    hidden: &[usize],
    anchor: Option<usize>,
    max_size: usize,
    run: Run<'_>,
) -> Result<Vec<Vec<usize>>, Error> {
    let nodes: Vec<_> = anchor.iter().chain(hidden).copied().collect();
    if nodes.len() < 2 || columns[child].levels() < 2 || run.is_over() {
        return Ok(Vec::new());
    }
    let candidates: Vec<_> = nodes.iter().map(|&node| columns[node]).collect();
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
    let found = search::search(&table, &options, &Control::default())?;
    let named = |set: &search::Dependency| set.columns.iter().map(|&at| nodes[at]).collect();
    Ok(found.dependencies.iter().map(named).collect())
}
