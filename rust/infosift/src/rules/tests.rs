//! The fast paths against their definitions, and the whole search on tables of any shape.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;

use super::groups::{Exception, Stratum, group_rows, tabulate};
use super::table::MISSING;
use super::text::edits_within;
use super::*;
use crate::base::{Control, Error};
use crate::coding::{NamedColumn, NamedTable};

const NAMES: [&str; 3] = ["a", "b", "c"];
const LEVELS: usize = 6;
const LABELS: [&str; LEVELS] = ["12 oz", "12", "Bern", "Bren", " ", "N/A"];

fn edits_by_definition(a: &[char], b: &[char]) -> usize {
    let mut table = vec![vec![0; b.len() + 1]; a.len() + 1];
    for i in 0..=a.len() {
        for j in 0..=b.len() {
            let mut costs = vec![i + j];
            if i > 0 && j > 0 {
                costs.push(table[i - 1][j - 1] + usize::from(a[i - 1] != b[j - 1]));
                costs.push(table[i - 1][j].min(table[i][j - 1]) + 1);
            }
            if i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1] {
                costs.push(table[i - 2][j - 2] + 1);
            }
            table[i][j] = costs.into_iter().min().unwrap();
        }
    }
    table[a.len()][b.len()]
}

/// Three columns that mostly follow the first, with gaps.
fn tables() -> impl Strategy<Value = Vec<Vec<u32>>> {
    let noise = || prop::option::weighted(0.15, prop_oneof![0..LEVELS as u32, Just(MISSING)]);
    prop::collection::vec((0..LEVELS as u32, noise(), noise(), noise()), 1..80).prop_map(|rows| {
        let column = |position: usize| {
            let cell = |&(key, a, b, c): &(u32, _, _, _)| {
                let noise: Option<u32> = [a, b, c][position];
                noise.unwrap_or(key / (position as u32 + 1))
            };
            rows.iter().map(cell).collect()
        };
        (0..3).map(column).collect()
    })
}

fn run(table: &[Vec<u32>], options: &ErrorOptions, control: &Control) -> Result<Errors, Error> {
    let columns = table.iter().zip(NAMES).map(|(codes, name)| {
        let labels = codes.iter().map(|&code| LABELS.get(code as usize).copied());
        if name == "b" {
            NamedColumn::texts(name, labels)
        } else {
            NamedColumn::categories(name, labels)
        }
    });
    find_errors(&NamedTable::new(columns.collect())?, options, control)
}

fn searching() -> ErrorOptions {
    ErrorOptions { min_probability: 0.0, ..ErrorOptions::default() }
}

proptest! {
    #![proptest_config(crate::base::seeded::config(200))]

    #[test]
    fn the_banded_distance_is_the_full_one(a in "[abc]{0,20}", b in "[abc]{0,20}", most in 0..12_usize) {
        let (a, b) = (Vec::from_iter(a.chars()), Vec::from_iter(b.chars()));
        let expected = Some(edits_by_definition(&a, &b)).filter(|&edits| edits <= most);
        prop_assert_eq!(edits_within(&a, &b, most), expected);
    }

    #[test]
    fn rows_share_a_group_if_they_share_a_whole_key(table in tables()) {
        let (groups, count) = group_rows(table.iter().map(|codes| (codes.clone(), LEVELS)));
        let key = |row: usize| Vec::from_iter(table.iter().map(|codes| codes[row]));
        for (a, &group) in groups.iter().enumerate() {
            prop_assert_eq!(group as usize >= count, key(a).contains(&MISSING));
            for b in (0..a).filter(|_| group != MISSING) {
                prop_assert_eq!(group == groups[b], key(a) == key(b));
            }
        }
    }

    #[test]
    fn the_vote_finds_each_mode(cells in prop::collection::vec((0..3_u32, 0..5_u32), 0..40)) {
        let mut counts = BTreeMap::new();
        cells.iter().for_each(|&cell| *counts.entry(cell).or_insert(0_u32) += 1);
        let mut groups = vec![Stratum::EMPTY; 3];
        for (&(group, value), &rows) in &counts {
            let own = &mut groups[group as usize];
            own.rows += rows;
            if rows > own.agreeing {
                (own.mode, own.agreeing) = (value, rows);
            }
        }
        let all = counts.iter().map(|(&(group, value), &rows)| Exception { group, value, rows });
        let exceptions = all.filter(|one| one.value != groups[one.group as usize].mode).collect();
        prop_assert_eq!(tabulate(cells.into_iter(), 3, &[1; 5]), (groups, exceptions));
    }

    #[test]
    fn any_table_gives_one_probability_a_cell_on_any_threads(table in tables()) {
        let found = run(&table, &searching(), &Control::default()).unwrap();
        let cells = BTreeSet::from_iter(found.cells.iter().map(|one| (one.row, &one.column)));
        prop_assert_eq!(cells.len(), found.cells.len());
        prop_assert!(found.cells.is_sorted_by(|a, b| a.probability >= b.probability));
        for WrongCell { row, column, probability, repair, .. } in &found.cells {
            prop_assert!((0.0..1.0).contains(probability));
            let codes = &table[NAMES.iter().position(|name| name == column).unwrap()];
            if let Some(Repair::AsInRow(other)) = *repair {
                prop_assert!(![codes[*row], MISSING].contains(&codes[other as usize]));
            }
        }
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
        prop_assert_eq!(pool.install(|| run(&table, &searching(), &Control::default())), Ok(found));
    }

    #[test]
    fn a_check_reports_the_rows_that_break_a_stored_rule(
        table in tables(),
        stored in prop::collection::vec((0..LEVELS as u32, 0..LEVELS as u32), 0..8),
    ) {
        let (keys, values): (Vec<_>, Vec<_>) = stored.iter().copied().unzip();
        let whole = [&keys, &keys, &values].into_iter().zip(&table);
        let whole = Vec::from_iter(whole.map(|(stored, codes)| [&codes[..], stored].concat()));
        let rule = Confirmed { stored: Some(table[0].len()..whole[0].len()), ..Confirmed::new(&["a"], "c") };
        let options = ErrorOptions { confirmed: vec![rule], stored_rows: keys.len(), search: false, ..ErrorOptions::default() };
        let found = run(&whole, &options, &Control::default()).unwrap();
        let rows = || 0..table[0].len();
        let is_known = |row: usize| keys.contains(&table[0][row]);
        let broken = rows().filter(|&row| is_known(row) && !stored.contains(&(table[0][row], table[2][row])));
        prop_assert_eq!(BTreeSet::from_iter(found.cells.iter().map(|one| one.row)), broken.collect());
        let unseen = rows().filter(|&row| !is_known(row) && table[0][row] != MISSING).count();
        prop_assert_eq!(found.rules[0].unseen.iter().map(|key| key.rows as usize).sum::<usize>(), unseen);
    }
}

#[test]
fn refuses_what_does_not_fit_and_stops_when_told() {
    let (table, control) = (vec![vec![0, 1, 1, MISSING]; 2], Control::default());
    let refuses = |target, stored, stored_rows| {
        let confirmed = vec![Confirmed { stored, ..Confirmed::new(&["a"], target) }];
        let options = ErrorOptions { confirmed, stored_rows, ..searching() };
        matches!(run(&table, &options, &control), Err(Error::Input(_)))
    };
    assert!(refuses("c", None, 0) && refuses("a", None, 0) && refuses("b", None, 5));
    assert!([1..3, 2..4, 2..5].into_iter().all(|rows| refuses("b", Some(rows), 2)));
    assert!(!refuses("b", Some(2..3), 2));
    control.cancel();
    assert_eq!(run(&table, &searching(), &control), Err(Error::Cancelled));
}
