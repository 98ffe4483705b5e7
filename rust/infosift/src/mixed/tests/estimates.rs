use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::{
    Columns, any_options, awkward_sets, groups_of, labels, oracle, ranks, untied_sets, variables,
};
use crate::base::{Control, Error};
use crate::mixed::Variable::{Categorical, Numeric};
use crate::mixed::{
    EntropyOptions, EstimateOptions, Estimator, Neighbors, Transform, Variable, cmi, entropy,
};

fn estimate(sets: [&Columns; 3], options: EstimateOptions) -> Result<f64, Error> {
    let [x, y, z] = sets.map(variables);
    Ok(cmi(&x, &y, &z, &options, &Control::default())?.value)
}

fn raw(estimator: Estimator, k: usize) -> EstimateOptions {
    EstimateOptions {
        estimator,
        neighbors: Neighbors::Count(k),
        transform: Transform::Raw,
        seed: 0,
        ..Default::default()
    }
}

fn nats(columns: &[Variable<'_>], given: &[Variable<'_>], k: usize) -> Result<f64, Error> {
    let options = EntropyOptions { neighbors: Neighbors::Count(k), seed: 0, ..Default::default() };
    Ok(entropy(columns, given, &options, &Control::default())?.value)
}

/// Each value twice or more in a row, so that no cell has one row.
fn repeated<T: Copy>(values: &[T], times: usize) -> Vec<T> {
    values.iter().flat_map(|&value| std::iter::repeat_n(value, times)).collect()
}

proptest! {
    #![proptest_config(crate::base::seeded::config(60))]

    #[test]
    fn cmih_equals_its_definition([x, y, z] in untied_sets(180), k in 1..8usize) {
        let expected = oracle::cmih([&x, &y, &z], k);
        for transform in [Transform::Raw, Transform::Rank] {
            let options = EstimateOptions { transform, ..raw(Estimator::Cmih, k) };
            let found = estimate([&x, &y, &z], options)?;
            prop_assert!((found - expected).abs() < 1e-10, "{found} is not {expected}");
        }
    }

    #[test]
    fn the_counting_estimators_equal_their_definitions_under_ties(
        [mut x, y, z] in groups_of(60, |rows| vec((0..12).prop_map(|i| f64::from(i) / 4.0), rows)),
        estimator in select(&[Estimator::Fp, Estimator::Ms, Estimator::Ravk][..]),
        k in 1..8usize,
    ) {
        x.0[0] = x.0[1] + 1;
        let expected = oracle::counting([&x, &y, &z], estimator, k);
        let found = estimate([&x, &y, &z], raw(estimator, k))?;
        prop_assert!((found - expected).abs() < 1e-10, "{found} is not {expected}");
    }

    #[test]
    fn lh_takes_often_repeated_numbers_as_categories(
        sets in groups_of(20, |rows| vec((0..3).prop_map(f64::from), rows)),
    ) {
        let [x, y, z] = sets.map(|(labels, axes)| {
            (repeated(&labels, 5), axes.iter().map(|axis| repeated(axis, 5)).collect())
        });
        let [a, b, c] = [&x, &y, &z].map(|(labels, axes): &Columns| {
            let joint = |row: usize| axes.iter().fold(labels[row], |l, axis| 3 * l + axis[row] as u32);
            ((0..labels.len()).map(joint).collect(), Vec::new())
        });
        let found = estimate([&x, &y, &z], raw(Estimator::Lh, 1))?;
        prop_assert!((found - oracle::cmih([&a, &b, &c], 1)).abs() < 1e-10);
    }

    #[test]
    fn entropy_equals_its_definition(
        (own, given, axis) in (4..60usize).prop_flat_map(|n| (labels(n), labels(n), ranks(2 * n))),
        unit in 1e-3..1e3,
        numeric: bool,
        k in 1..8usize,
    ) {
        let axes = numeric.then(|| axis.iter().map(|rank| unit * rank.sqrt()).collect());
        let (own, given) = ((repeated(&own, 2), Vec::from_iter(axes)), (repeated(&given, 2), vec![]));
        let expected = oracle::entropy(&[&own, &given], k) - oracle::entropy(&[&given], k);
        let found = nats(&variables(&own), &[Categorical(&given.0)], k)?;
        prop_assert!((found - expected).abs() < 1e-9, "{found} is not {expected}");
    }

    #[test]
    fn joint_entropy_obeys_the_chain_rule_and_follows_the_scale(
        (a, b) in (8..100usize).prop_flat_map(|rows| (ranks(rows), ranks(rows))),
        unit in prop_oneof![-1e3..-1e-3, 1e-3..1e3f64],
        k in 1..8usize,
    ) {
        let scaled: Vec<f64> = a.iter().map(|value| unit * value).collect();
        let (a, b, scaled) = (Numeric(&a), Numeric(&b), Numeric(&scaled));
        let chained = nats(&[a], &[b], k)? + nats(&[b], &[], k)?;
        prop_assert!((nats(&[b, scaled], &[], k)? - f64::abs(unit).ln() - chained).abs() < 1e-9);
    }

    #[test]
    fn awkward_numbers_give_a_finite_estimate_or_an_error(
        [x, y, z] in awkward_sets(),
        options in any_options(),
    ) {
        let found = estimate([&x, &y, &z], options);
        prop_assert_eq!(&found, &estimate([&y, &x, &z], options));
        prop_assert!(found.map_or(options.transform == Transform::Raw, f64::is_finite));
        prop_assert!(nats(&variables(&x), &variables(&z), 3).ok().is_none_or(f64::is_finite));
    }
}
