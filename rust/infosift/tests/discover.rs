//! The entry point on named columns, as a caller uses it.

use std::time::Duration;

use infosift::search::{
    DiscoverOptions, Discovery, Options, Score, Scoring, Table, discover, search,
};
use infosift::{
    Bins, Column, Control, Doubt, Edge, Error, Fault, Kind, NamedColumn, NamedTable, Unusable,
};

const ROWS: u32 = 600;

fn each<T>(value: impl Fn(u32) -> T) -> Vec<T> {
    (0..ROWS).map(value).collect()
}

fn run(columns: Vec<NamedColumn<'_>>, options: &DiscoverOptions) -> Result<Discovery, Error> {
    discover(&NamedTable::new(columns)?, &["y"], options, &Control::default())
}

#[test]
fn with_a_fixed_score_it_is_the_search_on_codes() {
    let (a, b, y) = (each(|r| r % 3), each(|r| r / 7 % 4), each(|r| (r % 3 + r / 7 % 4 / 2) % 2));
    let mut options = DiscoverOptions::default();
    options.scoring = Scoring::Fixed(Options::default().score);
    let labels = NamedColumn::categories("b", b.iter().map(|code| Some(format!("b{code}"))));
    let named = vec![NamedColumn::numbers("a", &a), labels, NamedColumn::numbers("y", &y)];
    let found = run(named, &options).unwrap();

    let columns = [Column::new(&a).unwrap(), Column::new(&b).unwrap()];
    let table = Table::new(&columns, Column::new(&y).unwrap()).unwrap();
    let expected = search(&table, &Options::default(), &Control::default()).unwrap();
    assert!(found.sets.iter().map(|s| s.score).eq(expected.dependencies.iter().map(|s| s.score)));
    assert_eq!(found.sets[0].columns, ["a", "b"]);
}

#[test]
fn it_reports_kinds_bins_and_what_it_left_out() {
    let x = each(|r| if r < 60 { f64::NAN } else { f64::from(r * 7 % ROWS) });
    let (id, one, y) = (each(|r| r), each(|_| 1_u8), each(|r| u8::from(r * 7 % ROWS > 99)));
    let no_target = each(|r| r >= 590);
    let columns = vec![
        NamedColumn::numbers("id", &id),
        NamedColumn::numbers("one", &one),
        NamedColumn::numbers("x", &x).with_bins(Bins::Edges(vec![Edge::Signed(99)])),
        NamedColumn::numbers("y", &y).with_missing(&no_target),
    ];
    let found = run(columns, &DiscoverOptions::default()).unwrap();
    let reports = found.columns.iter().map(|column| (column.kind, column.left_out.clone()));
    assert!(reports.eq([
        (Kind::Numeric, Some(Unusable::Identifier)),
        (Kind::Ordinal, Some(Unusable::Constant)),
        (Kind::Numeric, None),
        (Kind::Ordinal, None),
    ]));
    assert_eq!((found.rows, &found.columns[2].levels[..]), (590, &[3][..]));
    assert!(found.to_string().contains("x [2]") && found.to_string().contains("ID-like"));
}

#[test]
fn the_chosen_score_repeats_the_list() {
    let (x, y) = (each(|r| f64::from(r * 37 % ROWS)), each(|r| r * 37 % ROWS / 250));
    let columns = || vec![NamedColumn::numbers("x", &x), NamedColumn::numbers("y", &y)];
    let mut options = DiscoverOptions::default();
    let found = run(columns(), &options).unwrap();
    assert!(matches!(found.score, Score::Smi { .. }) && !found.timed_out);
    options.scoring = Scoring::Fixed(found.score);
    assert_eq!(run(columns(), &options).unwrap().sets, found.sets);

    let mut options = DiscoverOptions::default();
    options.time_limit = Some(Duration::ZERO);
    let doubts = run(columns(), &options).unwrap().doubts;
    assert!(doubts.iter().any(|doubt| matches!(doubt, Doubt::TimeLimit { .. })));
}

#[test]
fn bad_input_is_an_error_that_names_the_column() {
    let (x, y) = (each(|_| 0_i8), each(|r| r % 2));
    let (constant, target) = (NamedColumn::numbers("x", &x), NamedColumn::numbers("y", &y));
    let error = |other| run(vec![target.clone(), other], &DiscoverOptions::default()).unwrap_err();
    assert_eq!(error(constant.clone()), Fault::ConstantCandidates(vec!["x".into()]).into());
    assert!(error(target.clone()).to_string().contains("two columns are named \"y\""));
    assert!(error(NamedColumn::numbers("x", &x[1..])).to_string().contains("\"x\" must have 600"));
    assert!(error(constant.with_bins(Bins::Count(1))).to_string().contains("bins of column \"x\""));
}
