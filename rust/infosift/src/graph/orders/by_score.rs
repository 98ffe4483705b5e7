//! Chooses the score and the candidates, and searches until nothing more changes.

use rand::Rng;
use rayon::prelude::*;

use super::boss::Boss;
use super::checks::refuted;
use super::interactions::{propose, settle_ties};
use super::parents::Scorer;
use crate::base::{Error, Run, Stream};
use crate::coding::Coding;
use crate::graph::constants::{
    FIRST_CANDIDATES, LATER_CANDIDATES, MOST_RESTARTS, MOST_ROUNDS, RESTARTS_A_NODE,
};
use crate::graph::edge_tests::EdgeTests;
use crate::graph::nodes::Node;
use crate::graph::score::{BasisBic, Bdeu, Deflated, Inflation, LocalScore, edge_cost};
use crate::graph::structure::{Dag, Knowledge};

#[derive(Default)]
pub(crate) struct Scored {
    pub(crate) dag: Dag,
    pub(crate) interchangeable: Vec<Vec<usize>>,
    pub(crate) pooled: Vec<usize>,
    /// Whether a step used up its share of the time.
    pub(crate) was_hurried: bool,
}

pub(crate) fn by_score(
    tests: &EdgeTests<'_>,
    knowledge: &Knowledge,
    seed: u64,
) -> Result<Scored, Error> {
    let (nodes, run) = (tests.nodes, tests.run);
    let early = run.share(0.5);
    let inflation = Inflation::new(nodes, &tests.tester.screen, early);
    let gaps = Bdeu::gaps(nodes);
    let columns = nodes.iter().map(|node| &node.coding).chain(&gaps).map(Coding::column);
    let columns = Vec::from_iter(columns);
    let bdeu = Bdeu::new(nodes, &columns)?;
    let (rows, first_edge) = (nodes[0].codes.len(), edge_cost(nodes.len(), 1));
    let counts = Deflated { score: &bdeu, inflation: &inflation, rows, edge_cost: first_edge };
    let mut basis =
        nodes.iter().any(Node::is_numeric).then(|| BasisBic::new(nodes, &inflation, early));

    let eased = either(&basis, counts).eased(tests)?;
    let additive = either(&basis, Deflated { inflation: &eased, ..counts });
    let visible: Vec<_> = (0..nodes.len())
        .into_par_iter()
        .map(|child| helpful(&additive, child, &[], nodes.len(), 0.0, early))
        .collect();
    let codes: Vec<_> = nodes.iter().map(|node| &node.codes[..]).collect();
    let mut interactions = propose(&codes, &counts, &visible, early)?;
    if let Some(basis) = &mut basis {
        for (child, sets) in interactions.iter_mut().enumerate() {
            sets.retain(|set| has_idle_member(basis, child, set));
        }
        basis.add_interactions(&interactions, early);
    }
    let was_hurried = early.is_over() || basis.as_ref().is_some_and(|basis| basis.was_hurried);

    let score = &either(&basis, Deflated { inflation: &eased, ..counts });
    let edge_cost = edge_cost(nodes.len(), nodes.len());
    let mut boss = Boss::new(Scorer { score, edge_cost, run }, knowledge);
    for child in 0..nodes.len() {
        for &other in visible[child].iter().take(FIRST_CANDIDATES) {
            offer_both_ways(&mut boss, child, other);
        }
        for set in &interactions[child] {
            boss.offer(child, set);
        }
    }
    let rng = &mut Stream::Orders.open(seed);
    settle(&mut boss, 0, rng);
    let mut dag = settle(&mut boss, MOST_RESTARTS.min(RESTARTS_A_NODE * nodes.len()), rng);
    // BDeu can express any dependence among complete, independent rows, so it needs no second opinion.
    let may_mislead =
        basis.is_some() || !inflation.is_none() || nodes.iter().any(|node| node.gap.is_some());
    for _ in 0..if may_mislead { MOST_ROUNDS } else { 0 } {
        let refuted = refuted(&dag, &interactions, knowledge, tests)?;
        if refuted.is_empty() {
            break;
        }
        refuted.into_iter().for_each(|(a, b)| boss.separate(a, b));
        dag = settle(&mut boss, nodes.len(), rng);
    }
    // Among categories the counts are exact, where the features only come near.
    let judge = |changed: &[usize]| -> &dyn LocalScore {
        if changed.iter().any(|&node| nodes[node].is_numeric()) { score } else { &counts }
    };
    let interchangeable = settle_ties(&mut dag, &interactions, judge, knowledge);
    let pooled = basis.as_ref().map_or(Vec::new(), BasisBic::pooled);
    Ok(Scored { dag, interchangeable, pooled, was_hurried })
}

fn either<'a>(basis: &'a Option<BasisBic<'_>>, counts: Deflated<'a>) -> Deflated<'a> {
    basis.as_ref().map_or(counts, |score| Deflated { score, ..counts })
}

/// The nodes that would add more than `least` to a child's score as one more parent, best first.
fn helpful(
    score: &dyn LocalScore,
    child: usize,
    parents: &[usize],
    nodes: usize,
    least: f64,
    run: Run<'_>,
) -> Vec<usize> {
    if run.is_over() {
        return Vec::new();
    }
    let others: Vec<_> = (0..nodes).filter(|n| *n != child && !parents.contains(n)).collect();
    let mut gains: Vec<_> = score.gains(child, parents, &others).into_iter().zip(others).collect();
    gains.retain(|&(gain, _)| gain > least);
    gains.sort_by(|a, b| b.0.total_cmp(&a.0));
    gains.into_iter().map(|(_, node)| node).collect()
}

/// Whether a score that knows of no interaction would do as well without some member of the set.
fn has_idle_member(score: &dyn LocalScore, child: usize, set: &[usize]) -> bool {
    set.iter().any(|&member| {
        let rest: Vec<_> = set.iter().copied().filter(|&node| node != member).collect();
        score.gains(child, &rest, &[member])[0] < 0.0
    })
}

fn offer_both_ways(boss: &mut Boss<'_>, a: usize, b: usize) -> bool {
    boss.offer(a, &[b]) | boss.offer(b, &[a])
}

/// Searches, and again while the graph suggests new candidates or another cost for an edge.
fn settle(boss: &mut Boss<'_>, restarts: usize, rng: &mut impl Rng) -> Dag {
    for round in 0..MOST_ROUNDS {
        boss.search(if round == 0 { restarts } else { 0 }, rng);
        let (dag, _) = boss.graph();
        let Scorer { score, edge_cost: before, run } = boss.scorer;
        let wanted = |child: usize| {
            let children = (0..dag.len()).filter(|&node| dag[node].contains(&child));
            // A child's other parents matter once that child is given.
            let mut given: Vec<_> =
                children.map(|node| [&dag[child][..], &[node]].concat()).collect();
            given.push(dag[child].clone());
            let helpful = |given: &Vec<usize>| helpful(score, child, given, dag.len(), before, run);
            given
                .iter()
                .flat_map(|given| helpful(given).into_iter().take(LATER_CANDIDATES))
                .collect()
        };
        let wanted: Vec<Vec<usize>> = (0..dag.len()).into_par_iter().map(wanted).collect();
        if run.is_over() {
            return dag;
        }
        boss.scorer.edge_cost = edge_cost(dag.len(), dag.iter().map(Vec::len).sum());
        let mut changed = (boss.scorer.edge_cost - before).abs() > 0.25;
        for (child, others) in wanted.iter().enumerate() {
            others.iter().for_each(|&other| changed |= offer_both_ways(boss, child, other));
        }
        if !changed {
            break;
        }
    }
    boss.graph().0
}
