use std::borrow::Cow;

use rand::Rng;

use super::*;
use crate::base::{Control, Doubt, Stream};
use crate::coding::{NamedColumn, NamedTable};

const ROWS: usize = 600;

fn draws(number: usize) -> Vec<f64> {
    let mut rng = Stream::Surrogate(number).open(0);
    (0..ROWS).map(|_| rng.random()).collect()
}

fn walk(number: usize) -> Vec<f64> {
    let step = |at: &mut f64, step: f64| {
        *at += step - 0.5;
        Some(*at)
    };
    draws(number).into_iter().scan(0.0, step).collect()
}

fn screened(columns: &[Vec<f64>], on_copies: OnCopies) -> Screen<'_> {
    let named =
        columns.iter().enumerate().map(|(at, v)| NamedColumn::numbers(&format!("c{at}"), v));
    let table = Cow::Owned(NamedTable::new(named.collect()).unwrap());
    Screen::new(table, &vec![false; columns.len()], on_copies, &Control::default()).unwrap()
}

#[test]
fn copies_count_once_even_if_they_were_numbered_afterwards() {
    let copied = |number| Vec::from_iter(draws(number).into_iter().take(100).cycle().take(ROWS));
    let flag = copied(1).into_iter().map(f64::round).collect();
    let columns = [copied(0), flag, (0..ROWS).map(|row| row as f64).collect(), copied(2)];
    let dropped = screened(&columns, OnCopies::Drop);
    assert_eq!(dropped.table.rows(), 100);
    assert!(
        matches!(dropped.doubts[..], [Doubt::CopiedRows { share }] if (share - 5.0 / 6.0).abs() < 1e-9)
    );
    assert_eq!(dropped.unusable(2), Some(Unusable::Identifier));
    assert_eq!(screened(&columns, OnCopies::Group).units.map(|units| units.levels), Some(100));
}

#[test]
fn rows_that_repeat_by_nature_are_no_copies() {
    let mut chain = vec![draws(0).into_iter().map(f64::round).collect::<Vec<_>>()];
    for number in 1..16 {
        let flips = chain[number - 1].iter().zip(draws(number));
        chain
            .push(flips.map(|(&last, draw)| if draw < 0.08 { 1.0 - last } else { last }).collect());
    }
    assert_eq!(screened(&chain, OnCopies::Drop).table.rows(), ROWS);

    let age = Vec::from_iter(draws(0).into_iter().map(|draw| (60.0 * draw).round()));
    let spouse = age.iter().zip(draws(1)).map(|(age, draw)| age + (2.0 * draw).round()).collect();
    assert_eq!(screened(&[age, spouse], OnCopies::Drop).table.rows(), ROWS);
}

#[test]
fn a_clock_is_serial_only_beside_a_series() {
    let clock = Vec::from_iter((0..ROWS).map(|row| row as f64 / 2.0));
    let trend = clock.iter().zip(draws(0)).map(|(time, draw)| time + 200.0 * draw).collect();
    let sorted = [clock.clone(), trend];
    assert_eq!(screened(&sorted, OnCopies::Drop).inflation(0, 1), 1.0);

    let series = [clock, walk(0), walk(1), draws(2)];
    let screen = screened(&series, OnCopies::Drop);
    assert!(screen.inflation(0, 1) > 30.0 && screen.inflation(1, 2) > 30.0);
    assert!(screen.inflation(1, 3) < 1.5);
    let doubt = Doubt::SerialRows { columns: vec!["c1".into(), "c2".into()] };
    assert_eq!(screen.doubt_of_series([(1, 2), (1, 3)]), Some(doubt));
}

#[test]
fn later_sort_keys_are_not_serial() {
    let mut sawtooth = draws(0);
    sawtooth.chunks_mut(ROWS / 5).for_each(|run| run.sort_by(f64::total_cmp));
    let follower = sawtooth.iter().zip(draws(1)).map(|(key, draw)| key + 0.1 * draw).collect();
    assert_eq!(screened(&[sawtooth, follower], OnCopies::Ignore).inflation(0, 1), 1.0);

    let digit = |run: usize| Vec::from_iter((0..ROWS).map(|row| (row / run % 2) as f64));
    let columns = [digit(20), digit(40), digit(80), digit(160), digit(320), walk(0)];
    let screen = screened(&columns, OnCopies::Ignore);
    assert!((0..5).all(|key| screen.series(key).is_none()) && screen.series(5).is_some());
}

#[test]
fn dummies_are_found_with_or_without_their_first_level() {
    let category = Vec::from_iter(draws(0).into_iter().map(|draw| (4.0 * draw) as u8));
    let dummy = |level: u8| category.iter().map(|&own| f64::from(own == level)).collect();
    let rare = |number| draws(number).into_iter().map(|draw| f64::from(draw < 0.01)).collect();
    let columns = [rare(1), draws(2), dummy(1), dummy(2), dummy(3), draws(3), rare(4)];
    assert_eq!(screened(&columns, OnCopies::Ignore).dummies(), [[2, 3, 4]]);
    let whole = [dummy(0), dummy(1), draws(2), dummy(2), dummy(3)];
    assert_eq!(screened(&whole, OnCopies::Ignore).dummies(), [[0, 1, 3, 4]]);
}

#[test]
fn a_period_is_the_least_shift_at_a_step_that_repeats_the_column() {
    let mut rng = Stream::Surrogate(0).open(0);
    for _ in 0..5000 {
        let cycle = Vec::from_iter((0..rng.random_range(1..9)).map(|_| rng.random_range(0..2_u8)));
        let mut values = Vec::from_iter(cycle.into_iter().cycle().take(rng.random_range(1..40)));
        let (rows, spoilt) = (values.len(), rng.random_range(0..2 * values.len()));
        values.iter_mut().skip(spoilt).take(1).for_each(|value| *value ^= 1);
        let repeats =
            |&at: &usize| values[at] != values[at - 1] && values[at..] == values[..rows - at];
        let found = sort_keys::period(&NamedColumn::numbers("x", &values));
        assert_eq!(found, (1..=rows / 2).find(repeats), "{values:?}");
    }
}
