use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::{Columns, any_options, awkward_sets, oracle, untied_sets, variables};
use crate::base::{Control, Error, Run, Stream};
use crate::mixed::independence::Permuter;
use crate::mixed::question::Question;
use crate::mixed::sample::ranked;
use crate::mixed::{Neighbors, PreparedTest, Scheme, TestOptions, TestResult, Transform, ci_test};

fn test(sets: [&Columns; 3], options: TestOptions) -> Result<TestResult, Error> {
    let [x, y, z] = sets.map(variables);
    ci_test(&x, &y, &z, &options, &Control::default())
}

proptest! {
    #![proptest_config(crate::base::seeded::config(30))]

    #[test]
    fn the_papers_test_equals_its_definition(
        [x, y, z] in untied_sets(40),
        scheme in select(&[Scheme::LocAt, Scheme::GloT][..]),
        k in 1..8usize,
        permutations in 1..60usize,
        early_stop: bool,
        seed: u64,
    ) {
        let mut options =
            TestOptions { scheme, permutations, early_stop, refine: false, ..Default::default() };
        (options.estimate.neighbors, options.estimate.seed) = (Neighbors::Count(k), seed);
        let found = test([&x, &y, &z], options)?;
        let observed = oracle::cmih([&x, &y, &z], k);
        prop_assert!((found.statistic - observed).abs() < 1e-10);

        let [a, b, c] = [&x, &y, &z].map(variables);
        let [_, _, given] = ranked(&Question::of([&a, &b, &c])?.sets, false, seed);
        let permutation = Permuter::new(&given, scheme, Run::new(&Control::default(), None))?;
        let (mut drawn, mut reaching) = (0, 0);
        while drawn < permutations && !(early_stop && reaching == 20) {
            let from = permutation.draw(&mut Stream::Surrogate(drawn).open(seed));
            let take = |axis: &Vec<f64>| from.iter().map(|&row| axis[row as usize]).collect();
            let labels = from.iter().map(|&row| x.0[row as usize]).collect();
            let value = oracle::cmih([&(labels, x.1.iter().map(take).collect()), &y, &z], k);
            prop_assert!((found.null_distribution[drawn] - value).abs() < 1e-10);
            (drawn, reaching) = (drawn + 1, reaching + usize::from(value > observed - 1e-11));
        }
        let extra = usize::from(!(early_stop && reaching == 20));
        prop_assert_eq!((found.null_distribution.len(), found.stopped_early), (drawn, extra == 0));
        prop_assert_eq!(found.pvalue, (reaching + extra) as f64 / (drawn + extra) as f64);
    }

    #[test]
    fn the_refined_test_sees_neither_the_labels_nor_the_side(sets in untied_sets(120)) {
        let options = TestOptions { permutations: 9, ..Default::default() };
        let [x, y, _] = sets.clone().map(|(labels, axes)| (labels.iter().map(|l| 99 - l).collect(), axes));
        let numbers = |found: TestResult| (found.statistic, found.null_distribution);
        prop_assert_eq!(numbers(test([&y, &x, &sets[2]], options)?), numbers(test(sets.each_ref(), options)?));
    }

    #[test]
    fn a_test_of_awkward_numbers_is_finite_and_the_same_in_steps(
        sets in awkward_sets(),
        estimate in any_options(),
        scheme in select(&[Scheme::LocAt, Scheme::LocT, Scheme::GloT][..]),
        refine: bool,
        early_stop: bool,
        cut: Index,
    ) {
        let options = TestOptions { estimate, scheme, permutations: 25, refine, early_stop, ..Default::default() };
        let Ok(whole) = test(sets.each_ref(), options) else {
            prop_assert_eq!(estimate.transform, Transform::Raw);
            return Ok(());
        };
        prop_assert!(whole.null_distribution.iter().chain([&whole.statistic]).all(|v| v.is_finite()));
        prop_assert!(whole.pvalue > 0.0 && whole.pvalue <= 1.0);

        let ([x, y, z], control) = (sets.each_ref().map(variables), Control::default());
        let steps = PreparedTest::new(&x, &y, &z, &options, &control)?;
        let drawn = whole.null_distribution.len();
        let cut = cut.index(drawn + 1);
        let null = [steps.surrogates(0..cut, &control)?, steps.surrogates(cut..drawn, &control)?];
        prop_assert_eq!(steps.conclude(null.concat()), whole);
    }
}
