use proptest::prelude::*;

use super::oracle::levels;
use super::single::{evaluate, superset_bound};
use super::{Case, cases, close, scores};
use crate::score::{Bound, Prior, Score};

const PAPERS_SCORE: Score = Score::Smi { alpha: 1.0, prior: Prior::Uniform };

fn xl(value: f64) -> f64 {
    if value > 0.0 { value * value.ln() } else { 0.0 }
}

fn entropy(counts: &[f64]) -> f64 {
    let total: f64 = counts.iter().sum();
    -counts.iter().map(|count| xl(count / total)).sum::<f64>()
}

/// The smoothed H(Y | Z) of the first column: the smoothed H(Y) less the search's score.
fn conditional_entropy(case: &Case, alpha: f64) -> f64 {
    let added = alpha * levels(&case.columns[0]) as f64;
    let classes: Vec<_> =
        case.class_counts_by_cell(&[])[0].iter().map(|rows| rows + added).collect();
    let score = Score::Smi { alpha, prior: Prior::Uniform };
    entropy(&classes) - case.with_table(|table| evaluate(table, &[0], score).unwrap())
}

#[test]
fn the_papers_check_values_hold() {
    let bits = |parts: [u32; 8]| {
        let target = vec![0, 0, 0, 0, 1, 1, 2, 3];
        let case =
            Case { columns: vec![parts.to_vec()], variables: vec![0], target, weights: None };
        conditional_entropy(&case, 1.0) / 2_f64.ln()
    };
    assert!((bits([0, 0, 0, 0, 1, 1, 2, 3]) - 1.77).abs() < 0.005);
    assert!((bits([0, 0, 0, 0, 1, 1, 2, 2]) - 1.73).abs() < 0.005);
}

proptest! {
    #![proptest_config(crate::base::seeded::config(200))]

    #[test]
    fn every_bound_covers_every_superset(case in cases(5), score in scores()) {
        let scored: Vec<_> = case.sets().into_iter().map(|set| (case.score(&set, score), set)).collect();
        for (own_score, set) in &scored {
            let evaluated = case.with_table(|table| evaluate(table, set, score).unwrap());
            prop_assert!(close(evaluated, *own_score), "{set:?}: {evaluated} is not {own_score}");
            // Each suffix of the columns as candidates, as in the search.
            for first in 0..case.columns.len() {
                let candidates: Vec<_> = (first..case.columns.len()).collect();
                let best = (scored.iter())
                    .filter(|(_, other)| set.iter().all(|column| other.contains(column)))
                    .filter(|(_, other)| other.iter().all(|c| set.contains(c) || *c >= first))
                    .fold(f64::NEG_INFINITY, |best, (score, _)| best.max(*score));
                let kinds = if first == 0 { &[Bound::Paper, Bound::Purity, Bound::Ceiling][..] } else { &[Bound::Ceiling] };
                for &kind in kinds {
                    let bound = case.with_table(|table| superset_bound(table, set, &candidates, score, kind).unwrap());
                    prop_assert!(bound >= best || close(bound, best), "{kind:?} {set:?}: {bound} < {best}");
                }
            }
        }
    }

    #[test]
    fn newton_finds_the_maximum_of_the_papers_formula(case in cases(1)) {
        let (cells, classes) = (case.class_counts_by_cell(&[0]), case.class_counts_by_cell(&[]).remove(0));
        let within: f64 = cells.iter().flatten().map(|count| xl(count + 1.0)).sum();
        let h = |size: f64| {
            let pooled: f64 = classes.iter().map(|count| xl(count + size)).sum();
            size.ln() + (within - pooled) / (classes.iter().sum::<f64>() + size * classes.len() as f64)
        };
        let sizes = (0..5000).map(|step| cells.len() as f64 * 1.002_f64.powi(step));
        let highest = sizes.map(h).fold(f64::NEG_INFINITY, f64::max);
        let bound = case.with_table(|table| superset_bound(table, &[0], &[], PAPERS_SCORE, Bound::Paper).unwrap());
        prop_assert!(bound >= highest - 1e-10 && bound < highest + 1e-6, "{bound} is not {highest}");
    }
}
