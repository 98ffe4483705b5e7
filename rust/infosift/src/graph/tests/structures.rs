use std::collections::BTreeSet;

use rand::Rng;

use super::{NAMES, known, random_dag, rng};
use crate::base::Error;
use crate::graph::Options;
use crate::graph::edge_tests::Independence;
use crate::graph::pc::Skeleton;
use crate::graph::resamples::Votes;
use crate::graph::structure::{Dag, Knowledge, Pdag, arrows, is_ancestor};
use crate::mixed::Significance;

/// Forbids and requires a few arrows, in agreement with the graph.
fn knowledge_of(dag: &Dag, chance: f64, rng: &mut impl Rng) -> Knowledge {
    let mut options = Options::default();
    for (a, b) in arrows(dag).map(|(a, b)| (NAMES[a].to_owned(), NAMES[b].to_owned())) {
        options.forbidden.extend(rng.random_bool(chance).then(|| (b.clone(), a.clone())));
        options.required.extend(rng.random_bool(chance).then_some((a, b)));
    }
    known(dag.len(), &options)
}

fn colliders(dag: &Dag) -> BTreeSet<(usize, usize, usize)> {
    let pairs =
        arrows(dag).flat_map(|(a, middle)| dag[middle].iter().map(move |&b| (a, middle, b)));
    pairs.filter(|&(a, _, b)| a < b && !dag[a].contains(&b) && !dag[b].contains(&a)).collect()
}

/// Every way to turn the edges that keeps the colliders, makes no cycle and is allowed.
fn equivalents(dag: &Dag, knowledge: &Knowledge) -> Vec<Dag> {
    let edges = Vec::from_iter(arrows(dag));
    let turned = |mask: usize| {
        let mut other = vec![Vec::new(); dag.len()];
        for (at, &(a, b)) in edges.iter().enumerate() {
            if mask >> at & 1 == 1 { other[a].push(b) } else { other[b].push(a) }
        }
        other.iter_mut().for_each(|parents| parents.sort_unstable());
        other
    };
    let is_valid = |other: &Dag| {
        arrows(other).all(|(a, b)| knowledge.allows(a, b) && !is_ancestor(other, b, a))
            && colliders(other) == colliders(dag)
    };
    (0..1 << edges.len()).map(turned).filter(is_valid).collect()
}

#[test]
fn an_edge_is_an_arrow_when_all_equivalent_graphs_agree() {
    for seed in 0..300 {
        let rng = &mut rng(seed);
        let (dag, _) = random_dag(5, 0.6, rng);
        let knowledge = knowledge_of(&dag, 0.1, rng);
        let (class, all) = (Pdag::class_of(&dag, &knowledge), equivalents(&dag, &knowledge));
        for (a, b) in arrows(&dag) {
            let is_fixed = all.iter().all(|other| other[b].contains(&a));
            assert_eq!((class.has_arrow(a, b), class.has_arrow(b, a)), (is_fixed, false), "{seed}");
        }
        assert!(all.contains(&class.extension(seed as usize % 5)), "{seed}");
    }
}

/// Answers from a graph: are the two nodes apart in the moral graph of the ancestors?
struct Separation<'a>(&'a Dag);

impl Independence for Separation<'_> {
    fn test(&self, a: usize, b: usize, given: &[usize]) -> Result<Option<Significance>, Error> {
        let (dag, asked) = (self.0, [given, &[a, b]].concat());
        let mut moral = vec![Vec::new(); dag.len()];
        for child in (0..dag.len()).filter(|&n| asked.iter().any(|&m| is_ancestor(dag, n, m))) {
            let mut family = [&dag[child][..], &[child]].concat();
            family.retain(|node| !given.contains(node));
            family.iter().for_each(|&node| moral[node].extend(&family));
        }
        let pvalue = if is_ancestor::<Vec<usize>>(&moral, a, b) { 1e-9 } else { 0.5 };
        Ok(Some(Significance {
            pvalue,
            statistic: -pvalue,
            rows: 100,
            is_informative: true,
            doubts: Vec::new(),
        }))
    }
}

#[test]
fn pc_with_a_faultless_test_finds_the_class() {
    for seed in 0..200 {
        let rng = &mut rng(seed);
        let (dag, _) = random_dag(7, 0.4, rng);
        let knowledge = knowledge_of(&dag, if seed % 2 == 0 { 0.0 } else { 0.1 }, rng);
        let mut skeleton = Skeleton::of_pairs(0.01, &knowledge, &Separation(&dag)).unwrap();
        let found = skeleton.class(&Separation(&dag)).unwrap();
        assert_eq!(found, Pdag::class_of(&dag, &knowledge), "{seed}");
    }
}

#[test]
fn any_votes_leave_an_acyclic_graph_that_keeps_the_known_and_the_drawn_arrows() {
    for seed in 0..300 {
        let rng = &mut rng(seed);
        let (dag, _) = random_dag(6, 0.6, rng);
        let knowledge = knowledge_of(&dag, 0.1, rng);
        let nothing = known(6, &Options::default());
        let other = |_| Pdag::class_of(&random_dag(6, 0.5, rng).0, &nothing);
        let votes = Votes { classes: (0..seed % 4).map(other).collect(), was_hurried: false };
        let class = Pdag::class_of(&dag, &knowledge);
        let settled = votes.settle(&dag, &class, &knowledge, |a, b| (a + b) % 3 == 0);
        assert_eq!(arrows(&settled.dag).count(), arrows(&dag).count());
        for (a, b) in arrows(&settled.dag) {
            assert!(knowledge.allows(a, b) && !is_ancestor(&settled.dag, b, a), "{seed}");
            assert!(!settled.drawn.has_arrow(b, a), "{seed}");
            assert!(knowledge.allows(b, a) || settled.drawn.has_arrow(a, b), "{seed}");
        }
        assert!(seed % 4 > 0 || settled.drawn == class && settled.dag == dag, "{seed}");
    }
}
