use proptest::prelude::*;

use super::{Columns, awkward_sets, untied_sets};
use crate::base::{Control, Error};
use crate::coding::{Kind, NamedColumn, NamedTable};
use crate::mixed::{Method, Nulls, TestOptions, Tester, named};

const NAMES: [[&str; 3]; 3] = [["x", "x0", "x1"], ["y", "y0", "y1"], ["z", "z0", "z1"]];

/// The labels are left to be guessed, so that some are ordinal.
fn table(sets: &[Columns; 3]) -> (NamedTable<'_>, [&'static [&'static str]; 3]) {
    let mut columns = Vec::new();
    for ((labels, axes), names) in sets.iter().zip(NAMES) {
        columns.push(NamedColumn::numbers(names[0], labels));
        let axes =
            axes.iter().zip(&names[1..]).map(|(axis, name)| NamedColumn::numbers(name, axis));
        columns.extend(axes.map(|column| column.with_kind(Kind::Numeric)));
    }
    (NamedTable::new(columns).unwrap(), [0, 1, 2].map(|set| &NAMES[set][..=sets[set].1.len()]))
}

proptest! {
    #![proptest_config(crate::base::seeded::config(60))]

    #[test]
    fn awkward_numbers_give_a_pvalue_that_no_swap_changes(
        sets in awkward_sets(),
        kind in 0..3usize,
        is_analytic: bool,
        drops: bool,
    ) {
        let (table, [x, y, z]) = table(&sets);
        let units: Vec<u32> = (0..sets[0].0.len() as u32).map(|row| row / 3).collect();
        let table = match kind {
            0 => table,
            1 => table.with_series(true),
            _ => table.with_groups(NamedColumn::numbers("unit", &units))?,
        };
        let method = if is_analytic { Method::Analytic } else { Method::Permutation };
        let (options, control) = (TestOptions { method, permutations: 5, ..Default::default() }, Control::default());
        let tester = Tester::of(&table, if drops { Nulls::Drop } else { Nulls::Category }, &control)?;
        let found = tester.test([x, y, z], &options, &control)?;
        prop_assert!(found.statistic.is_finite() && (0.0..=1.0).contains(&found.pvalue));
        prop_assert!((tester.test([y, x, z], &options, &control)?.pvalue - found.pvalue).abs() < 1e-9);
    }

    #[test]
    fn kept_fits_give_what_one_test_does(sets in untied_sets(60)) {
        let (table, [x, y, z]) = table(&sets);
        let (options, control) = (TestOptions { method: Method::Analytic, ..Default::default() }, Control::default());
        let tester = Tester::of(&table, Nulls::Drop, &control)?;
        for sets in [[x, y, z], [x, y, &[]], [z, x, &[]], [y, x, z]] {
            prop_assert_eq!(tester.test(sets, &options, &control)?, named::ci_test(&table, sets, &options, &control)?);
        }
    }
}

#[test]
fn bad_questions_and_cancelled_ones_are_errors() {
    let column = NamedColumn::numbers::<u32>;
    let table = NamedTable::new(vec![column("x", &[0, 1, 0, 1]), column("y", &[0, 0, 1, 1])]);
    let (table, options, control) = (table.unwrap(), TestOptions::default(), Control::default());
    let counted = table.clone().with_counts(column("n", &[1, 2, 3, 4])).unwrap();
    assert!(matches!(Tester::of(&counted, Nulls::Drop, &control), Err(Error::Input(_))));
    let tester = Tester::of(&table, Nulls::Drop, &control).unwrap();
    for y in [&[][..], &["x"], &["w"]] {
        assert!(matches!(tester.test([&["x"], y, &[]], &options, &control), Err(Error::Input(_))));
    }
    control.cancel();
    assert_eq!(tester.test([&["x"], &["y"], &[]], &options, &control), Err(Error::Cancelled));
}
