use std::time::Duration;

use rayon::ThreadPoolBuilder;

use super::{known, nodes_of, rng, sample, table};
use crate::base::{Control, Error, Run};
use crate::coding::NamedColumn;
use crate::graph::constants::RESTART_SETS;
use crate::graph::orders::{Boss, Criterion};
use crate::graph::score::{BasisBic, Inflation, LocalScore};
use crate::graph::{Method, Options, learn_graph};

const METHODS: [Method; 2] = [Method::Score, Method::Pc];

/// The best score of any acyclic graph, by dynamic programming over sets of nodes.
fn best_of_all(score: &dyn LocalScore, nodes: usize) -> f64 {
    let members = |mask: usize| (0..nodes).filter(move |node| mask >> node & 1 == 1);
    let mut best = vec![0.0];
    for mask in 1..1_usize << nodes {
        let with_last = |last: usize| {
            let rest = mask ^ 1 << last;
            let sets: Vec<Vec<_>> =
                (0..=rest).filter(|part| part & !rest == 0).map(|p| members(p).collect()).collect();
            best[rest] + score.scores(last, &sets).into_iter().fold(f64::MIN, f64::max)
        };
        best.push(members(mask).map(with_last).fold(f64::MIN, f64::max));
    }
    best[best.len() - 1]
}

#[test]
fn the_search_over_orders_reaches_the_best_of_all_graphs() {
    let control = Control::default();
    let run = Run::new(&control, None);
    let knowledge = known(6, &Options::default());
    for seed in 0..20 {
        let columns = sample(6, 300, 2, &mut rng(seed));
        let nodes = nodes_of(&columns);
        let score = BasisBic::new(&nodes, &Inflation::default(), run);
        let mut boss = Boss::new(Criterion { score: &score, edge_cost: 0.0, run }, &knowledge);
        for (child, parent) in (0..36).map(|pair| (pair / 6, pair % 6)).filter(|(a, b)| a != b) {
            boss.offer(child, &[parent]);
        }
        boss.search(30, RESTART_SETS, &mut rng(0));
        assert!((boss.graph().1 - best_of_all(&score, 6)).abs() < 1e-4, "{seed}");
    }
}

#[test]
fn threads_change_nothing() {
    let mut columns = sample(8, 300, 3, &mut rng(1));
    columns[4].iter_mut().step_by(7).for_each(|value| *value = f64::NAN);
    for method in METHODS {
        let options = Options { method, ..Options::default() };
        let [one, three] = [1, 3].map(|threads| {
            let pool = ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| learn_graph(&table(&columns), &options, &Control::default())).unwrap()
        });
        assert!(one.complete && !one.edges.is_empty());
        assert_eq!(one, three);
    }
}

#[test]
fn with_no_time_only_the_required_edge_is_left_and_cancelling_is_an_error() {
    let columns = sample(6, 100, 3, &mut rng(2));
    for method in METHODS {
        let required = vec![("b".into(), "a".into())];
        let options =
            Options { method, required, time_limit: Some(Duration::ZERO), ..Options::default() };
        let control = Control::default();
        let graph = learn_graph(&table(&columns), &options, &control).unwrap();
        assert_eq!((&*graph.to_string(), graph.complete), ("b -> a\n", false));
        assert_eq!(graph.edges[0].pvalue, None);
        control.cancel();
        assert_eq!(learn_graph(&table(&columns), &options, &control), Err(Error::Cancelled));
    }
}

#[test]
fn weights_and_a_level_out_of_range_are_refused() {
    let columns = sample(2, 20, 0, &mut rng(3));
    let weighted = table(&columns).with_weights(NamedColumn::numbers("weight", &[2; 20])).unwrap();
    let wild = Options { level: f64::NAN, ..Options::default() };
    for (table, options, word) in
        [(weighted, Options::default(), "weighted"), (table(&columns), wild, "level")]
    {
        let error = learn_graph(&table, &options, &Control::default()).unwrap_err();
        assert!(error.to_string().contains(word), "{error}");
    }
}
