use proptest::prelude::*;

use super::{awkward_sets, untied_sets, variables};
use crate::base::{Control, Error};
use crate::mixed::{
    AnalyticOptions, AnalyticTester, Method, Rows, TestOptions, Variable, ci_test_with_rows,
};

proptest! {
    #![proptest_config(crate::base::seeded::config(60))]

    #[test]
    fn awkward_numbers_give_a_pvalue_that_no_swap_changes(
        sets in awkward_sets(),
        kind in 0..3usize,
        is_analytic: bool,
    ) {
        let [x, y, z] = sets.each_ref().map(variables);
        let units: Vec<u32> = (0..sets[0].0.len() as u32).map(|row| row / 3).collect();
        let rows = [Rows::Independent, Rows::Series, Rows::Groups(&units)][kind];
        let method = if is_analytic { Method::Analytic } else { Method::Permutation };
        let options = TestOptions { method, permutations: 5, ..Default::default() };
        let test = |x, y| ci_test_with_rows(x, y, &z, rows, &options, &Control::default());
        let found = test(&x, &y)?;
        prop_assert!(found.statistic.is_finite() && (0.0..=1.0).contains(&found.pvalue));
        prop_assert!((test(&y, &x)?.pvalue - found.pvalue).abs() < 1e-9);
    }

    #[test]
    fn kept_fits_give_what_a_new_tester_does(sets in untied_sets(60)) {
        let columns: Vec<_> = sets.iter().flat_map(variables).collect();
        let new = || AnalyticTester::new(&columns, &AnalyticOptions::default());
        let (tester, control, last) = (new()?, Control::default(), columns.len() - 1);
        for (x, y, z) in [(0, 1, &[last][..]), (0, 1, &[]), (last, 0, &[]), (1, 0, &[last])] {
            prop_assert_eq!(tester.test(&[x], &[y], z, &control)?, new()?.test(&[y], &[x], z, &control)?);
        }
    }
}

#[test]
fn bad_questions_and_cancelled_ones_are_errors() {
    let columns = [Variable::Categorical(&[0, 1, 0, 1]), Variable::Categorical(&[0, 0, 1, 1])];
    let new = |rows| AnalyticTester::new(&columns, &AnalyticOptions { rows });
    for units in [&[0, 1][..], &[7; 4]] {
        assert!(matches!(new(Rows::Groups(units)), Err(Error::Input(_))));
    }
    let (tester, control) = (new(Rows::Independent).unwrap(), Control::default());
    for y in [&[][..], &[2]] {
        assert!(matches!(tester.test(&[0], y, &[], &control), Err(Error::Input(_))));
    }
    control.cancel();
    assert_eq!(tester.test(&[0], &[1], &[], &control), Err(Error::Cancelled));
}
