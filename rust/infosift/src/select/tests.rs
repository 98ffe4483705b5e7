//! The scan against enumeration, and whole selections on planted tables.

use std::collections::HashMap;
use std::time::Duration;

use proptest::prelude::*;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::constants::{FINALISTS, SCAN_SMOOTHING};
use super::model::{BaseLearner, ChiSquare, Predictor, Residuals, Response, Scale, Set, Sum};
use super::scan::{SetScan, resolutions};
use super::{Predicted, SelectOptions, Selection, out_of_fold, screened_for_models, select};
use crate::base::Run;
use crate::base::{Control, Error, seeded};
use crate::coding::{Coding, Kind, NamedColumn, NamedTable, exact_coding};

/// Every code occurs.
fn random_codes(rng: &mut ChaCha8Rng, rows: u32, levels: u32) -> Vec<u32> {
    (0..rows).map(|row| if row < levels { row } else { rng.random_range(0..levels) }).collect()
}

/// The scan's score, from a map of the set's cells.
fn by_definition(cells: &[Vec<u32>], set: &[usize], scan: &SetScan<'_>) -> f64 {
    let mut statistic = ChiSquare::default();
    for output in scan.rounded(Run::new(&Control::default(), None)) {
        let mut sums: HashMap<Vec<u32>, (f64, f64)> = HashMap::new();
        for (&(row, _), &value) in scan.sample.iter().zip(&output.values) {
            let sum =
                sums.entry(set.iter().map(|&at| cells[at][row as usize]).collect()).or_default();
            *sum = (sum.0 + 1.0, sum.1 + f64::from(value) - f64::from(output.mean));
        }
        let (mut filled, smoothing) = (0.0, f64::from(SCAN_SMOOTHING));
        for (rows, excess) in sums.into_values() {
            statistic.value += f64::from(output.scale) * excess * excess / (rows + smoothing);
            filled += rows / (rows + smoothing);
        }
        statistic.freedom += f64::from(output.share) * f64::max(filled - 1.0, 0.5);
    }
    statistic.log_ratio()
}

proptest! {
    #![proptest_config(seeded::config(20))]

    #[test]
    fn the_scan_lists_the_sets_that_enumeration_does(
        seed: u64,
        rows in 40_u32..300,
        columns in 3_usize..9,
        classes in 1_u32..5,
        size in 2_usize..=3,
    ) {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let levels = Vec::from_iter((0..columns).map(|_| rng.random_range(2..20)));
        let codes = Vec::from_iter(levels.iter().map(|&levels| random_codes(rng, rows, levels)));
        let weights = Vec::from_iter((0..rows).map(|_| f32::from(rng.random_range(0..3_u8))));
        let coding = |codes: &Vec<u32>| exact_coding(&NamedColumn::numbers("", codes));
        let codings = Vec::from_iter(codes.iter().map(coding));
        let predictor = |at: usize| {
            let kind = [Kind::Categorical, Kind::Numeric, Kind::Ordinal][at % 3];
            Predictor::new(&codings[at], kind, false, &weights)
        };
        let predictors: Vec<_> = (0..columns).map(predictor).collect();
        let target = random_codes(rng, rows, if classes == 1 { 30 } else { classes });
        let response = match classes {
            1 => {
                let values = Vec::from_iter(target.into_iter().map(f64::from));
                Scale::of(&values, &weights).tamed()
            }
            _ => Response::of_classes(&coding(&target), &[]),
        };
        let mut residuals = Residuals::new(&response, &weights, None);
        let first = Set::new(&predictors, &[0], 1);
        BaseLearner::best(&first, &residuals, 1.0, false).apply(&first, 1.0, &mut residuals);
        let (sum, all) = (Sum::new(&predictors, residuals), Vec::from_iter(0..columns));
        let is_kept: Vec<bool> = (0..columns).map(|_| rng.random()).collect();
        let is_term = |set: &[usize]| set[..2] == [0, 2];

        let (scan, control) = (SetScan::new(&sum, &all, size), Control::default());
        let found = scan.run(&is_kept, is_term, Run::new(&control, None));
        prop_assert!(!found.is_partial);

        let cells = Vec::from_iter(resolutions(&sum, &all, size).iter().zip(&codes).map(|(cut, codes)| {
            Vec::from_iter(codes.iter().map(|&code| cut.cell_of[code as usize]))
        }));
        let sets = (0_u32..1 << columns)
            .map(|bits| Vec::from_iter((0..columns).filter(|at| bits >> at & 1 == 1)))
            .filter(|set| set.len() == size && !is_term(set));
        let score = |set: &[usize]| by_definition(&cells, set, &scan);
        for (new, list) in found.lists.iter().enumerate() {
            let alike = sets.clone().filter(|set| set.iter().filter(|&&at| !is_kept[at]).count() == new);
            let mut best = Vec::from_iter(alike.map(|set| score(&set)).filter(|&score| score > 1e-3));
            best.sort_by(|a, b| b.total_cmp(a));
            for (place, expected) in best.into_iter().take(FINALISTS).enumerate() {
                prop_assert!((list[place].0 - expected).abs() < 1e-3);
                prop_assert!((score(&list[place].1) - expected).abs() < 1e-3);
            }
        }
    }
}

#[test]
fn an_association_is_the_adjusted_share_of_the_variation() {
    // Cells of 3:1 and 1:3 leave 3/4 of the variance, which 8 rows in 2 cells raise by 7/6.
    let outcome = Response::Classes(vec![0, 0, 0, 1, 0, 1, 1, 1], 2);
    let found =
        outcome.association(&Coding::new(2, [0, 0, 0, 0, 1, 1, 1, 1].into_iter()), &[1.0; 8], 8.0);
    assert!((found.overall - (1.0 - 0.75 * 7.0 / 6.0)).abs() < 1e-12);
}

/// The target is 2 · (x1 xor x4 xor x7) + x9 and some noise, where each x is a coin.
fn planted(rows: u32, options: &SelectOptions, control: &Control) -> Result<Selection, Error> {
    let rng = &mut ChaCha8Rng::seed_from_u64(0);
    let x = Vec::from_iter((0..12).map(|_| random_codes(rng, rows, 2)));
    let sum = |row: usize| 2 * (x[1][row] ^ x[4][row] ^ x[7][row]) + x[9][row];
    let y = Vec::from_iter((0..rows as usize).map(|row| f64::from(sum(row)) + rng.random::<f64>()));
    let named = x.iter().enumerate().map(|(at, x)| NamedColumn::numbers(&format!("x{at}"), x));
    let table = NamedTable::new(named.chain([NamedColumn::numbers("y", &y)]).collect())?;
    select(&table, "y", options, control)
}

#[test]
fn the_result_does_not_depend_on_the_threads() {
    let options = SelectOptions { resamples: 2, n: Some(4), ..SelectOptions::default() };
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| planted(17_000, &options, &Control::default()).unwrap())
    };
    let kept = on(1);
    assert_eq!(kept.columns, ["x1", "x4", "x7", "x9"]);
    assert!(kept.terms.iter().any(|term| term.columns == ["x1", "x4", "x7"]));
    assert_eq!(kept, on(3));
}

#[test]
fn a_selection_stops_when_told_to() {
    let options = SelectOptions { time_limit: Some(Duration::ZERO), ..SelectOptions::default() };
    let control = Control::default();
    let kept = planted(500, &options, &control).unwrap();
    assert_eq!((kept.columns, kept.proven_size), (vec!["x9".into()], 0));
    assert!(matches!(kept.doubts[..], [crate::Doubt::TimeLimit { .. }]));
    control.cancel();
    assert_eq!(planted(500, &SelectOptions::default(), &control), Err(Error::Cancelled));
}

#[test]
fn a_model_matches_text_however_a_new_table_numbers_it() {
    let cities = Vec::from_iter((0..90).map(|row| [Some("Oslo"), None, Some("Rome")][row % 3]));
    let y = Vec::from_iter((0..90).map(|row| [1.0, 5.0, 9.0][row % 3] + row as f64 / 1e4));
    let fit = |city| {
        let table = NamedTable::new(vec![city, NamedColumn::numbers("y", &y)]).unwrap();
        select(&table.with_series(false), "y", &SelectOptions::default(), &Control::default())
            .unwrap()
            .model
    };
    let new = [Some("Rome"), Some("Lima"), Some("Oslo"), None];
    let new = NamedTable::new(vec![NamedColumn::texts("city", new)]).unwrap();
    let mut model = fit(NamedColumn::texts("city", cities.clone()));
    let predicted = model.predict(&new).unwrap();
    assert_eq!(Vec::from_iter(predicted.into_iter().map(f64::round)), [9.0, 5.0, 1.0, 5.0]);
    assert!(fit(NamedColumn::categories("city", cities)).predict(&new).is_err());
    model.tables[0].effects.pop();
    assert!(model.predict(&new).is_err());
}

#[test]
fn a_row_out_of_fold_is_predicted_without_its_own_value() {
    let x = Vec::from_iter((0..400).map(|row| row % 40));
    let mut y =
        Vec::from_iter((0..400).map(|row| f64::from(row % 40 * 7 % 10) + f64::from(row) / 1e4));
    (y[0], y[1]) = (9.0, f64::NAN);
    let table = NamedTable::new(vec![NamedColumn::numbers("x", &x), NamedColumn::numbers("y", &y)]);
    let control = Control::default();
    let screen = screened_for_models(&table.unwrap(), &control).unwrap();
    let found = out_of_fold(&screen, 1, &[0], 0.0, Run::new(&control, None)).unwrap();
    let Predicted::Numbers(means) = found.predicted else { panic!("the target is numeric") };
    // With its own value, the first row would be predicted 0.9.
    assert!(means[0] < 0.7 && (means[1] - 7.0).abs() < 0.5, "{:?}", &means[..2]);
}
