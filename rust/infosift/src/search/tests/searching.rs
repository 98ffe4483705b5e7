use std::time::Duration;

use proptest::prelude::*;

use super::oracle::levels;
use super::{Case, cases, close, scores};
use crate::base::{Control, Error};
use crate::score::Bound;
use crate::search::{Found, Method, Options, search};

fn run(case: &Case, options: &Options, threads: usize) -> Found {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    case.with_table(|table| pool.install(|| search(table, options, &Control::default()).unwrap()))
}

/// Some neighbouring columns are codings of one variable, and some are given.
fn requests(most_columns: usize) -> impl Strategy<Value = (Case, Options)> {
    let rarely = || prop::collection::vec(prop::bool::weighted(0.12), most_columns);
    let bound =
        prop_oneof![1 => Just(Bound::Paper), 1 => Just(Bound::Purity), 4 => Just(Bound::Ceiling)];
    let limits =
        (prop_oneof![1..4_usize, 4..30_usize, Just(1000)], prop::option::weighted(0.3, 0..4_usize));
    (cases(most_columns), scores(), limits, prop::bool::weighted(0.3), bound, rarely(), rarely())
        .prop_map(|(mut case, score, (k, added), minimal, bound, joined, given)| {
            let varies = |column: usize| levels(&case.columns[column]) > 1;
            let joins: Vec<_> =
                (1..case.columns.len()).map(|c| joined[c] && varies(c) && varies(c - 1)).collect();
            let given: Vec<_> =
                (0..case.columns.len()).filter(|&c| given[c] && varies(c)).collect();
            for (before, joins) in joins.into_iter().enumerate() {
                case.variables[before + 1] = case.variables[before] + u32::from(!joins);
            }
            let max_size = added.map(|added| (given.len() + added).max(1));
            (case, Options { score, k, given, max_size, minimal, bound, ..Options::default() })
        })
}

fn assert_is_the_top(found: &Found, case: &Case, options: &Options) {
    let mut expected = case.ranking(options);
    expected.truncate(options.k);
    assert!(found.exact);
    assert_eq!(found.dependencies.len(), expected.len());
    for (found, (set, score)) in found.dependencies.iter().zip(&expected) {
        assert!(close(found.score, *score), "{found:?} is not {set:?} at {score}");
        // Scores closer than a step tie in the search; the oracle's rounding grows with their size.
        let is_near = |other: f64| (other - score).abs() < 1e-10 * (1.0 + score.abs());
        let is_unclear =
            |other: f64| is_near(other) && (other - score).abs() > 1e-13 || score.abs() > 1e3;
        if found.columns != *set {
            let ranking = case.ranking(options);
            assert!(
                ranking.iter().any(|(_, other)| is_unclear(*other)),
                "{found:?} is not {set:?}"
            );
        }
    }
}

/// Whatever is claimed of an unfinished search must be true.
fn assert_is_honest(found: &Found, case: &Case, options: &Options) {
    if found.exact {
        return assert_is_the_top(found, case, options);
    }
    for dependency in &found.dependencies {
        assert!(close(dependency.score, case.score(&dependency.columns, options.score)));
    }
    let variables = |set: &[usize]| set.iter().map(|&c| case.variables[c]).collect::<Vec<_>>();
    let last = found.dependencies.get(options.k - 1).map_or(f64::NEG_INFINITY, |last| last.score);
    for (set, score) in case.ranking(options) {
        let listed =
            found.dependencies.iter().find(|other| variables(&other.columns) == variables(&set));
        let at_most = |limit: f64| score <= limit || close(score, limit);
        if !listed.is_some_and(|listed| close(listed.score, score)) {
            assert!(
                at_most(found.upper_bound),
                "{set:?} at {score} is above the bound of {found:?}"
            );
            assert!(
                set.len() > found.proven_size || at_most(last),
                "{set:?} is missing from {found:?}"
            );
        }
    }
}

fn tolerances() -> impl Strategy<Value = f64> {
    prop_oneof![1 => Just(1e-10), 3 => 0.0..0.02, 3 => 0.02..0.3, 1 => Just(f64::MAX)]
}

fn assert_keeps_its_tolerance(found: &Found, case: &Case, options: &Options) {
    assert!(found.within_tolerance);
    assert_is_honest(found, case, options);
    let ranking = case.ranking(options);
    assert_eq!(found.dependencies.len(), ranking.len().min(options.k));
    if let Some(last) = found.dependencies.last() {
        assert!(found.upper_bound <= last.score + options.tolerance, "{found:?}");
    }
    for listed in found.dependencies.iter().filter(|_| options.minimal) {
        let is_minimal = ranking.iter().any(|(_, score)| close(listed.score, *score));
        assert!(is_minimal, "{listed:?} is not minimal");
    }
}

proptest! {
    #![proptest_config(crate::base::seeded::config(400))]

    #[test]
    fn the_search_equals_enumeration((case, options) in requests(8), threads in 1..4_usize) {
        assert_is_the_top(&run(&case, &options, threads), &case, &options);
    }

    #[test]
    fn threads_row_order_and_labels_change_nothing((case, options) in requests(11)) {
        let turned = |codes: &Vec<u32>| codes.iter().rev().map(|code| levels(codes) as u32 - 1 - code).collect();
        let other = Case {
            columns: case.columns.iter().map(turned).collect(),
            variables: case.variables.clone(),
            target: turned(&case.target),
            weights: case.weights.as_ref().map(|weights| weights.iter().rev().copied().collect()),
        };
        for method in [Method::Exact, Method::Beam { width: 2, covered_size: 1 }] {
            let options = Options { method, ..options.clone() };
            prop_assert_eq!(run(&case, &options, 1).dependencies, run(&other, &options, 4).dependencies);
        }
    }

    #[test]
    fn a_tolerance_is_kept_and_threads_do_not_change_its_list(
        (case, options) in requests(9), tolerance in tolerances(),
    ) {
        let options = Options { tolerance, ..options };
        let (alone, shared) = (run(&case, &options, 1), run(&case, &options, 3));
        assert_keeps_its_tolerance(&shared, &case, &options);
        prop_assert_eq!(alone.dependencies, shared.dependencies);
    }

    #[test]
    fn a_stopped_search_is_honest(
        (case, options) in requests(8), micros in 0..600_u64, tolerance in prop::option::of(tolerances()),
    ) {
        let (time_limit, tolerance) = (Some(Duration::from_micros(micros)), tolerance.unwrap_or(0.0));
        let options = Options { time_limit, tolerance, ..options };
        assert_is_honest(&run(&case, &options, 2), &case, &options);
    }

    #[test]
    fn an_early_stop_is_honest_and_threads_do_not_change_it((case, options) in requests(10)) {
        let options = Options { stop_early: true, minimal: false, ..options };
        let (alone, shared) = (run(&case, &options, 1), run(&case, &options, 3));
        assert_is_honest(&shared, &case, &options);
        prop_assert_eq!(shared.exact, shared.next_size_seconds.is_none());
        let outcome = |found: Found| (found.dependencies, found.proven_size, found.next_size_seconds);
        prop_assert_eq!(outcome(alone), outcome(shared));
    }

    #[test]
    fn a_beam_is_honest((case, options) in requests(7), width in 1..4_usize, covered_size in 0..4_usize) {
        let options = Options { method: Method::Beam { width, covered_size }, ..options };
        let found = run(&case, &options, 2);
        assert_is_honest(&found, &case, &options);
        let allowed: Vec<_> = case.ranking(&options).into_iter().map(|(_, score)| score).collect();
        for dependency in &found.dependencies {
            prop_assert!(allowed.iter().any(|&score| close(dependency.score, score)));
        }
    }

    #[cfg(feature = "cluster")]
    #[test]
    fn a_cluster_changes_nothing(
        (case, options) in requests(10), tolerance in prop::option::weighted(0.25, tolerances()),
    ) {
        use std::cell::RefCell;

        use crate::search::{cluster};
        use crate::table::{Table};

        /// Answers the newest job first, and each job twice.
        struct Unruly<'a>(&'a Table<'a>, &'a Options, RefCell<Vec<Vec<u8>>>);

        impl cluster::Transport for Unruly<'_> {
            fn slots(&self) -> usize {
                2
            }
            fn submit(&self, job: Vec<u8>) {
                self.2.borrow_mut().extend([job.clone(), job]);
            }
            fn receive(&self) -> Option<Vec<u8>> {
                cluster::run_job(self.0, self.1, &Control::default(), &self.2.borrow_mut().pop()?).ok()
            }
        }

        let options = Options { tolerance: tolerance.unwrap_or(0.0), ..options };
        let shared = case.with_table(|table| {
            cluster::search(table, &options, &Control::default(), &Unruly(table, &options, RefCell::default()))
        });
        let shared = shared.unwrap();
        match tolerance {
            Some(_) => assert_keeps_its_tolerance(&shared, &case, &options),
            None => prop_assert!(shared.exact),
        }
        prop_assert_eq!(shared.dependencies, run(&case, &options, 1).dependencies);
    }
}

#[test]
fn a_key_among_many_columns_ends_the_search_although_its_supersets_tie() {
    let mut case = Case::random(1, 200, 60);
    case.columns[7] = (0..200).collect();
    let options = Options { score: crate::search::Score::Plugin, ..Options::default() };
    let found = run(&case, &options, 1);
    assert!(found.exact && found.scored < 100_000);
}

#[test]
fn a_tolerance_saves_work_and_says_when_nothing_was_lost() {
    let bit = |column: u32| (0..300_u32).map(move |row| (row * 31 + column).pow(2) % 101 % 2);
    let case = Case {
        columns: (0..16).map(|column| bit(column).collect()).collect(),
        variables: (0..16).collect(),
        target: bit(50).collect(),
        weights: None,
    };
    let with = |tolerance| run(&case, &Options { tolerance, ..Options::default() }, 1);
    let (exact, quick) = (with(0.0), with(0.2));
    assert!(!quick.exact && quick.scored < exact.scored / 2, "{quick:?} against {exact:?}");
    assert!(with(1e-9).exact);
}

#[test]
fn a_tolerance_must_be_a_number_and_needs_the_exact_method() {
    let beam = Method::Beam { width: 1, covered_size: 1 };
    let exact = [-0.1, f64::NAN, f64::INFINITY].map(|tolerance| (tolerance, Method::Exact));
    for (tolerance, method) in exact.into_iter().chain([(0.1, beam)]) {
        let options = Options { tolerance, method, ..Options::default() };
        let outcome =
            Case::random(1, 50, 5).with_table(|table| search(table, &options, &Control::default()));
        assert!(matches!(outcome, Err(Error::Input(message)) if message.contains("tolerance")));
    }
}

#[test]
fn a_cancelled_search_says_so() {
    let control = Control::default();
    control.cancel();
    let outcome =
        Case::random(1, 50, 5).with_table(|table| search(table, &Options::default(), &control));
    assert_eq!(outcome, Err(Error::Cancelled));
}

#[test]
fn a_beam_lists_each_set_in_its_best_codings() {
    for seed in 0..60 {
        let mut case = Case::random(seed, 120, 10);
        case.columns.retain(|codes| levels(codes) > 1);
        case.variables = (0..case.columns.len() as u32).map(|column| column / 2).collect();
        let exact = Options { k: 1000, given: vec![0], max_size: Some(3), ..Options::default() };
        let beam = Options { method: Method::Beam { width: 1, covered_size: 1 }, ..exact.clone() };
        let all = run(&case, &exact, 1).dependencies;
        assert!(
            run(&case, &beam, 1)
                .dependencies
                .iter()
                .all(|listed| all.iter().any(|best| best.columns == listed.columns))
        );
    }
}
