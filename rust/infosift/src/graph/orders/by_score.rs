//! Chooses the score and the candidates, and searches until nothing more changes.

use rand::Rng;
use rayon::prelude::*;

use super::boss::Boss;
use super::checks::Checks;
use super::interactions::{propose, settle_ties};
use super::parents::Criterion;
use crate::base::{Error, Stream};
use crate::graph::constants::{
    FIRST_CANDIDATES, LATER_CANDIDATES, LEAST_TESTED_VALUES, MOST_RESAMPLED_PRODUCTS,
    MOST_RESTARTS, MOST_ROUNDS, RESTART_SETS, RESTART_WORK, RESTARTS_A_NODE, ROWS_IF_DENSE,
    SET_OVERHEAD_ROWS,
};
use crate::graph::edge_tests::EdgeTests;
use crate::graph::nodes::Node;
use crate::graph::resamples::{Resample, Resamples, Settled, Votes};
use crate::graph::score::{BasisBic, Bdeu, Deflated, Inflation, LocalScore, edge_cost};
use crate::graph::structure::{Dag, Knowledge, Pdag, arrows, is_dense, squares, without};
use crate::mixed::Significance;

pub(crate) fn by_score(
    tests: &EdgeTests<'_>,
    knowledge: &Knowledge,
    resamples: &Resamples<'_>,
    seed: u64,
) -> Result<Settled, Error> {
    let (nodes, run) = (tests.nodes, tests.run);
    let early = run.share(0.5);
    let inflation = Inflation::new(nodes, &tests.tester.screen, early);
    let columns = Bdeu::columns(nodes);
    let (bdeu, first_edge) = (Bdeu::new(nodes, &columns), edge_cost(knowledge.pairs(), 1));
    let counts = Deflated { score: &bdeu, inflation: &inflation, nodes, edge_cost: first_edge };
    let has_numbers = nodes.iter().any(Node::is_numeric);
    let mut basis = has_numbers.then(|| BasisBic::new(nodes, &inflation, early));

    let eased = either(&basis, counts).eased(&tests.tester.screen, early);
    let additive = either(&basis, Deflated { inflation: &eased, ..counts });
    let visible = |child| match early.is_over() {
        true => Vec::new(),
        false => additive.helpful(child, &[], nodes.len(), 0.0),
    };
    let visible: Vec<_> = (0..nodes.len()).into_par_iter().map(visible).collect();
    let mut interactions = propose(&counts, &visible, knowledge.present, early)?;
    if let Some(basis) = &mut basis {
        for (child, sets) in interactions.iter_mut().enumerate() {
            // Products are needed only where the plain score would do as well without a member.
            let is_idle = |set: &[usize], at| basis.gains(child, &without(set, at), &[at])[0] < 0.0;
            sets.retain(|set| set.iter().any(|&member| is_idle(set, member)));
        }
        basis.add_interactions(&interactions, early);
    }
    let was_hurried = early.is_over() || basis.as_ref().is_some_and(|basis| basis.was_hurried);

    let score = &either(&basis, Deflated { inflation: &eased, ..counts });
    let edge_cost = edge_cost(knowledge.pairs(), nodes.len());
    let mut boss = Boss::new(Criterion { score, edge_cost, run }, knowledge);
    for child in 0..nodes.len() {
        for &other in visible[child].iter().take(FIRST_CANDIDATES) {
            offer_both_ways(&mut boss, child, other);
        }
        for set in &interactions[child] {
            boss.offer(child, set);
        }
    }
    let (rows, rng) = (score.rows(), &mut Stream::Orders.open(seed));
    let sets = if has_numbers { RESTART_SETS } else { RESTART_WORK / rows.max(SET_OVERHEAD_ROWS) };
    let restarts = MOST_RESTARTS.min(RESTARTS_A_NODE * knowledge.present);
    settle(&mut boss, 0, sets, rng);
    let mut dag = settle(&mut boss, restarts, sets, rng);
    let is_exact =
        !has_numbers && inflation.is_none() && nodes.iter().all(|node| node.gap.is_none());
    let mut checks =
        Checks { interactions: &interactions, knowledge, score, is_exact, tests, earned: 0 };
    for _ in 0..MOST_ROUNDS {
        let refuted = checks.refuted(&dag)?;
        if refuted.is_empty() {
            break;
        }
        refuted.into_iter().for_each(|(a, b)| boss.separate(a, b));
        dag = settle(&mut boss, knowledge.present, sets, rng);
    }
    let interchangeable = settle_ties(&mut dag, &interactions, [score, &counts], knowledge);
    // A resample has half the evidence, and would see ties where the whole table has none.
    let mut tied = interactions.clone();
    for (child, sets) in tied.iter_mut().enumerate() {
        sets.retain(|_| interchangeable.iter().any(|group| group.contains(&child)));
    }
    let was_hurried = was_hurried || run.is_over();

    // In a dense graph the score fits only roughly, and more rows add edges but no right arrows.
    let is_dense = has_numbers && is_dense(&dag);
    let is_rough = is_dense || !inflation.is_none();
    boss.forget_scores();
    let relearn = |Resample { nodes, density, mut rng, run, .. }: Resample<'_>| {
        let (nodes, columns) = (&nodes, Bdeu::columns(&nodes));
        let (bdeu, inflation) = (Bdeu::new(nodes, &columns), eased.thinned(density, &dag));
        let counts = Deflated { score: &bdeu, inflation: &inflation, nodes, ..counts };
        let mut basis = has_numbers.then(|| BasisBic::new(nodes, &inflation, run));
        basis.iter_mut().for_each(|basis| basis.add_interactions(&interactions, run));
        let (score, edge_cost) = (&either(&basis, counts), boss.criterion.edge_cost);
        let mut boss = boss.clone();
        boss.criterion = Criterion { score, edge_cost, run };
        boss.climb_twice(&mut rng);
        let mut dag = boss.graph().0;
        settle_ties(&mut dag, &tied, [score, &counts], knowledge);
        // Where the score fits roughly, a collider of related parents is often its artefact.
        let is_firm =
            |a: usize, b: usize| !is_rough || score.score.gains(a, &[], &[b])[0] < edge_cost;
        Ok(Pdag::cautious_class_of(&dag, knowledge, is_firm))
    };
    let most_rows = match is_dense {
        true => ROWS_IF_DENSE,
        false if !has_numbers => usize::MAX,
        false => (MOST_RESAMPLED_PRODUCTS / nodes.len().pow(2)).max(ROWS_IF_DENSE),
    };
    let is_empty = dag.iter().all(Vec::is_empty);
    let votes = if is_empty { Votes::default() } else { resamples.votes(most_rows, relearn)? };
    // A cause hands its own dependences on to its effect. If a third node is independent of b until
    // a is given, then a is their common effect (Claassen and Heskes 2011).
    let is_contradicted = |a: usize, b: usize| {
        let mut others = Vec::from_iter(visible[a].iter().copied().take(FIRST_CANDIDATES));
        others.retain(|&c| c != b && !visible[b].contains(&c));
        others.retain(|&c| score.score.gains(b, &[], &[c])[0] < 0.0);
        score.gains(b, &[a], &others).into_iter().any(|gain| gain > boss.criterion.edge_cost)
    };
    let settled = votes.settle(&dag, &Pdag::class_of(&dag, knowledge), knowledge, is_contradicted);

    let is_costly = is_dense && squares(&settled.dag) > LEAST_TESTED_VALUES / rows;
    let outcome = |(a, b): (usize, usize)| {
        let pvalue = score.pvalue(a, b, &without(&settled.dag[b], a), eased.of(a, b));
        let (statistic, is_informative, doubts) = (f64::NAN, pvalue < 1.0, Vec::new());
        ((a, b), Significance { pvalue, statistic, rows, is_informative, doubts })
    };
    let outcomes = arrows(&settled.dag).filter(|_| is_costly).map(outcome).collect();
    Ok(Settled { interactions, interchangeable, outcomes, was_hurried, ..settled })
}

fn either<'a>(basis: &'a Option<BasisBic<'_>>, counts: Deflated<'a>) -> Deflated<'a> {
    basis.as_ref().map_or(counts, |score| Deflated { score, ..counts })
}

fn offer_both_ways(boss: &mut Boss<'_>, a: usize, b: usize) -> bool {
    boss.offer(a, &[b]) | boss.offer(b, &[a])
}

/// Searches, and again while the graph suggests new candidates or another cost for an edge.
fn settle(boss: &mut Boss<'_>, restarts: usize, most_sets: usize, rng: &mut impl Rng) -> Dag {
    for round in 0..MOST_ROUNDS {
        boss.search(if round == 0 { restarts } else { 0 }, most_sets, rng);
        let (dag, _) = boss.graph();
        let Criterion { score, edge_cost: before, run } = boss.criterion;
        let wanted = |child: usize| {
            let children = (0..dag.len()).filter(|&node| dag[node].contains(&child));
            // A child's other parents matter once that child is given.
            let given = children.map(|node| [&dag[child][..], &[node]].concat());
            let given = given.chain([dag[child].clone()]).take_while(|_| !run.is_over());
            let helpful = given.map(|given| score.helpful(child, &given, dag.len(), before));
            helpful.flat_map(|nodes| nodes.into_iter().take(LATER_CANDIDATES)).collect()
        };
        let wanted: Vec<Vec<usize>> = (0..dag.len()).into_par_iter().map(wanted).collect();
        if run.is_over() {
            return dag;
        }
        boss.criterion.edge_cost =
            edge_cost(boss.knowledge.pairs(), dag.iter().map(Vec::len).sum());
        let mut changed = (boss.criterion.edge_cost - before).abs() > 0.25;
        for (child, others) in wanted.iter().enumerate() {
            others.iter().for_each(|&other| changed |= offer_both_ways(boss, child, other));
        }
        if !changed {
            break;
        }
    }
    boss.graph().0
}
