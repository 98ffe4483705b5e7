use std::collections::HashMap;

use rand::Rng;

use super::{nodes_of, rng, sample};
use crate::base::{Control, Run};
use crate::graph::constants::PRIOR_ROWS;
use crate::graph::score::{BasisBic, Bdeu, Inflation, LocalScore, embed};
use crate::math::linalg::{dot, remove_span};
use crate::mixed::normal_scores;

fn sets() -> [Vec<usize>; 5] {
    [vec![], vec![1], vec![1, 2, 3], vec![1, 3], vec![4, 2, 1, 3]]
}

#[test]
fn bdeu_is_the_probability_of_predicting_the_rows_in_turn() {
    let mut gaps = rng(9);
    for (seed, rows, gappy) in [(0, 30, 0), (1, 300, 0), (2, 3000, 0), (3, 30, 1), (4, 900, 1)] {
        let mut columns = sample(5, rows, 5, &mut rng(seed));
        for column in columns.iter_mut().take(2 * gappy) {
            column.iter_mut().filter(|_| gaps.random_bool(0.2)).for_each(|v| *v = f64::NAN);
        }
        let nodes = nodes_of(&columns);
        let coded = Bdeu::columns(&nodes);
        for (parents, score) in sets().iter().zip(Bdeu::new(&nodes, &coded).scores(0, &sets())) {
            let prior = PRIOR_ROWS
                / parents.iter().map(|&p| nodes[p].coding.levels as f64).product::<f64>();
            let (mut seen, mut expected) = (HashMap::new(), 0.0);
            let all = nodes[0].codes.iter().enumerate();
            for (row, &class) in all.filter(|&(_, &class)| Some(class) != nodes[0].gap) {
                let cell: Vec<_> = parents.iter().map(|&p| nodes[p].codes[row]).collect();
                let weights = vec![prior / nodes[0].levels() as f64; nodes[0].levels()];
                let weights = seen.entry(cell).or_insert(weights);
                expected += (weights[class as usize] / weights.iter().sum::<f64>()).ln();
                weights[class as usize] += 1.0;
            }
            assert!((score - expected).abs() < 1e-5, "{score} is not {expected}");
        }
    }
}

#[test]
fn on_straight_links_the_basis_score_is_the_bic_of_least_squares() {
    let control = Control::default();
    // Chance gives about one table in four a curve, which least squares knows nothing of.
    let is_straight = |columns: &Vec<Vec<f64>>| {
        let nodes = nodes_of(columns);
        embed(&nodes, &Inflation::default(), Run::new(&control, None))
            .iter()
            .all(|features| features.len() == 1)
    };
    let columns = (3..8).map(|seed| sample(5, 400, 0, &mut rng(seed))).find(is_straight).unwrap();
    let nodes = nodes_of(&columns);
    let scores =
        BasisBic::new(&nodes, &Inflation::default(), Run::new(&control, None)).scores(0, &sets());
    let unexplained = |parents: &[usize]| {
        let mut units = vec![vec![0.05; 400]];
        let mut length = 0.0;
        for node in parents.iter().chain(&[0]) {
            let mut values = normal_scores(&nodes[*node].quantiles);
            remove_span(std::slice::from_mut(&mut values), &units);
            length = dot(&values, &values).sqrt();
            units.push(values.iter().map(|value| value / length).collect());
        }
        length
    };
    for (parents, score) in sets().iter().zip(scores) {
        let fit = -400.0 * (unexplained(parents) / unexplained(&[])).ln();
        let expected = fit - parents.len() as f64 * 400_f64.ln() / 2.0;
        assert!((score - expected).abs() < 0.05, "{score} is not {expected}");
    }
}

#[test]
fn turning_a_covered_edge_changes_no_score() {
    for seed in 0..10 {
        let (mut columns, control) = (sample(4, 500, 2, &mut rng(seed)), Control::default());
        columns[3].iter_mut().for_each(|value| *value = (*value - 0.3).powi(2));
        let nodes = nodes_of(&columns);
        let coded: Vec<_> = nodes.iter().map(|node| node.coding.column()).collect();
        let basis = BasisBic::new(&nodes, &Inflation::default(), Run::new(&control, None));
        for score in [&basis as &dyn LocalScore, &Bdeu::new(&nodes, &coded)] {
            for (a, b, shared) in [(0, 3, [1, 2]), (2, 3, [0, 1]), (0, 1, [2, 3])] {
                let [forth, back] = [(a, b), (b, a)].map(|(a, b)| score.gains(b, &shared, &[a])[0]);
                assert!((forth - back).abs() < 1e-6, "{forth} is not {back}");
            }
        }
    }
}
