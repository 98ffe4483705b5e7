//! Names the main public items with their types. A change that breaks this file breaks callers too.
//!
//! The compiler makes most of the checks. The assertions pin the defaults.
#![allow(clippy::type_complexity, reason = "the types are spelled out on purpose")]

use std::fmt::Debug;
use std::ops::Range;
use std::time::Duration;

use infosift::{Column, Control, Error, mixed, profile, search};

type Answer<T> = Result<T, Error>;

/// Compiles only if the type has these public fields, of these types.
macro_rules! fields {
    ($type:ty { $($field:ident: $field_type:ty),+ $(,)? }) => {
        $(let _: fn(&$type) -> &$field_type = |value| &value.$field;)+
    };
}

/// Compiles only if each type has the traits.
macro_rules! implement {
    ([$($bounds:tt)+]: $($type:ty),+) => {{
        fn check<T: $($bounds)+ + Debug + Send + Sync>() {}
        $(check::<$type>();)+
    }};
}

#[test]
fn the_root_is_unchanged() {
    let _: fn(&'static [u32]) -> Answer<Column<'static>> = Column::new;
    let _: fn(&'static [u8]) -> Answer<Column<'static>> = Column::from_bytes;
    let _: fn(&Control) = Control::cancel;
    let _: fn(&Control) -> u64 = Control::done;
    let _: [Error; 2] = [Error::Input(String::new()), Error::Cancelled];
    implement!([Copy]: Column<'_>);
    implement!([std::error::Error + Clone + Eq]: Error);
    implement!([Default]: Control);

    assert_eq!(Control::default().done(), 0);
}

#[test]
fn search_is_unchanged() {
    use search::{Bound, Dependency, Found, Method, Options, Prior, Score};
    type Table = search::Table<'static>;
    type Set = Vec<usize>;

    let _: fn(&'static [Column<'static>], Column<'static>) -> Answer<Table> = Table::new;
    let _: fn(Table, &'static [u64]) -> Answer<Table> = Table::with_weights;
    let _: fn(Table, &[u32]) -> Answer<Table> = Table::with_variables;
    let _: fn(&Table, &Options, &Control) -> Answer<Found> = search::search;

    fields!(Options {
        score: Score,
        k: usize,
        given: Set,
        max_size: Option<usize>,
        minimal: bool,
        method: Method,
        time_limit: Option<Duration>,
        bound: Bound,
    });
    fields!(Found {
        dependencies: Vec<Dependency>,
        exact: bool,
        proven_size: usize,
        upper_bound: f64,
        scored: u64,
        pruned: u64,
    });
    fields!(Dependency { columns: Set, score: f64 });

    let smi = Score::Smi { alpha: 1_f64, prior: Prior::Uniform };
    let _ = [smi, Score::Rfi, Score::Chi2 { level: 0.95_f64 }, Score::Mdl, Score::Plugin];
    let _ = [Prior::Uniform, Prior::Marginal];
    let _ = [Method::Exact, Method::Beam { width: 1_usize, covered_size: 0_usize }];
    let _ = [Bound::Paper, Bound::Purity, Bound::Ceiling];
    implement!([Sized]: Table);
    implement!([Clone + PartialEq]: Options, Found, Dependency);
    implement!([Copy + PartialEq]: Score);
    implement!([Copy + Eq]: Prior, Method, Bound);

    let Options { score, k, given, max_size, minimal, method, time_limit, bound, .. } =
        Options::default();
    assert_eq!((score, k, given, max_size), (smi, 10, vec![], None));
    assert_eq!((minimal, method, time_limit, bound), (false, Method::Exact, None, Bound::Ceiling));
}

#[test]
fn profile_is_unchanged() {
    use profile::{Key, Measure, Options, Profile, Rule};

    let _: fn(&[Column<'_>], &Options, &Control) -> Answer<Profile> = profile::profile;

    fields!(Options {
        measure: Measure,
        max_size: usize,
        min_score: f64,
        missing: Vec<Option<u32>>,
        share: (usize, usize),
    });
    fields!(Profile { rules: Vec<Rule>, keys: Vec<Key>, constants: Vec<usize> });
    fields!(Rule { columns: Vec<usize>, target: usize, score: f64, violations: usize });
    fields!(Key { columns: Vec<usize>, repeats: usize });

    let _ = [Measure::Rfi, Measure::Mu, Measure::G3];
    implement!([Clone + Default + PartialEq]: Options, Profile);
    implement!([Clone + PartialEq]: Rule);
    implement!([Clone + Eq]: Key);
    implement!([Copy + Eq]: Measure);

    let Options { measure, max_size, min_score, missing, share, .. } = Options::default();
    assert_eq!((measure, max_size, min_score), (Measure::Rfi, 2, 0.75));
    assert_eq!((missing, share), (vec![], (0, 1)));
}

#[test]
fn mixed_is_unchanged() {
    use mixed::{
        EntropyOptions, Estimate, EstimateOptions, Estimator, Neighbors, PreparedTest, Scheme,
        TestOptions, TestResult, Transform, Variable,
    };
    type Group<'a> = &'a [Variable<'a>];

    let _: fn(Group, Group, &EntropyOptions, &Control) -> Answer<Estimate> = mixed::entropy;
    let _: fn(Group, Group, Group, &EstimateOptions, &Control) -> Answer<Estimate> = mixed::cmi;
    let _: fn(Group, Group, Group, &TestOptions, &Control) -> Answer<TestResult> = mixed::ci_test;
    let _: fn(Group, Group, Group, &TestOptions, &Control) -> Answer<PreparedTest> =
        PreparedTest::new;
    let _: fn(&PreparedTest, Range<usize>, &Control) -> Answer<Vec<f64>> = PreparedTest::surrogates;
    let _: fn(&PreparedTest, Vec<f64>) -> TestResult = PreparedTest::conclude;

    fields!(EntropyOptions { neighbors: Neighbors, seed: u64 });
    fields!(EstimateOptions {
        estimator: Estimator,
        neighbors: Neighbors,
        transform: Transform,
        seed: u64,
    });
    fields!(TestOptions {
        estimate: EstimateOptions,
        scheme: Scheme,
        permutations: usize,
        refine: bool,
        early_stop: bool,
    });
    fields!(Estimate { value: f64, lone_rows: usize });
    fields!(TestResult {
        statistic: f64,
        pvalue: f64,
        null_distribution: Vec<f64>,
        stopped_early: bool,
        least_pvalue: f64,
        lone_rows: usize,
    });

    let _ = [Variable::Numeric(&[0_f64]), Variable::Categorical(&[0_u32])];
    let _ = [Estimator::Cmih, Estimator::Fp, Estimator::Ms, Estimator::Ravk, Estimator::Lh];
    let _ = [Neighbors::Auto, Neighbors::Count(1_usize), Neighbors::Share(0.1_f64)];
    let _ = [Transform::Auto, Transform::Raw, Transform::Rank];
    let _ = [Scheme::LocAt, Scheme::LocT, Scheme::GloT];
    implement!([Sized]: PreparedTest);
    implement!([Copy]: Variable<'_>);
    implement!([Copy + Default + PartialEq]: EntropyOptions, EstimateOptions, TestOptions, Neighbors);
    implement!([Copy + Default + Eq]: Estimator, Transform, Scheme);
    implement!([Clone + PartialEq]: Estimate, TestResult);

    let EntropyOptions { neighbors, seed, .. } = EntropyOptions::default();
    assert_eq!((neighbors, seed), (Neighbors::Auto, 0));
    let TestOptions { estimate, scheme, permutations, refine, early_stop, .. } =
        TestOptions::default();
    assert_eq!((scheme, permutations, refine, early_stop), (Scheme::LocAt, 999, true, false));
    assert_eq!(estimate, EstimateOptions::default());
    let EstimateOptions { estimator, neighbors, transform, seed, .. } = estimate;
    assert_eq!((estimator, neighbors), (Estimator::Auto, Neighbors::Auto));
    assert_eq!((transform, seed), (Transform::Auto, 0));
}

#[test]
fn select_is_unchanged() {
    use infosift::select::{Leak, SelectOptions, Selection, Suspect, Term, select};
    use infosift::{Kind, NamedTable};

    let _: fn(&NamedTable<'_>, &str, &SelectOptions, &Control) -> Answer<Selection> = select;
    let SelectOptions { n, max_size, resamples, seed, time_limit, .. } = SelectOptions::default();
    assert_eq!((n, max_size, resamples, seed), (None::<usize>, 3_usize, 0_usize, 0_u64));
    assert_eq!(time_limit, Some(Duration::from_secs(60)));
    fields!(Selection {
        target: String, columns: Vec<String>, terms: Vec<Term>, stability: Vec<(String, f64)>,
        resamples: usize, stand_ins: Vec<(String, Vec<String>)>, suspects: Vec<Suspect>,
        proven_size: usize, rows: u64, doubts: Vec<infosift::Doubt>,
        scanned_rows: Option<usize>, kinds: Vec<(String, Kind)>, constant: Vec<String>,
        id_like: Vec<String>,
    });
    fields!(Term { columns: Vec<String>, gain: f64, evidence: f64, proven: bool });
    fields!(Suspect { columns: Vec<String>, leak: Leak, explained: f64 });
    let _ =
        [Leak::Copy, Leak::Missing, Leak::Identifier, Leak::RowOrder, Leak::Equality, Leak::Order];
    implement!([Clone + PartialEq]: SelectOptions, Selection, Term, Suspect, Leak);
}
