//! Bit planes on tables of several blocks and chunks. The other tests use them on small ones.

use std::ops::ControlFlow;

use proptest::prelude::*;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::oracle::levels;
use super::{Case, close, dense, scores};
use crate::base::{Control, Error};
use crate::count::bit_planes::{PlaneCounter, Scan};
use crate::count::{Keys, Partition, Renumbering};
use crate::score::{Bound, Score, Terms};
use crate::search::{Found, Method, Options, search};
use crate::simd::InstructionSet;
use crate::table::MOST_PLANE_LEVELS;

/// Columns that all have planes. Most have three values, so that those fill several strips.
fn wide(seed: u64, rows: usize, width: usize) -> Case {
    let rng = &mut ChaCha8Rng::seed_from_u64(seed);
    let column = |rng: &mut ChaCha8Rng, most: usize| {
        let levels = if rng.random_bool(0.7) { 3 } else { rng.random_range(2..=most as u32) };
        let (skew, common) = (rng.random_range(0.0..0.95), rng.random_range(0..levels));
        let draw = |_| if rng.random_bool(skew) { common } else { rng.random_range(0..levels) };
        let mut values: Vec<u32> = (0..rows).map(draw).collect();
        values[0] = (values[1] + 1) % levels;
        dense(&values)
    };
    let columns: Vec<_> = (0..width).map(|_| column(rng, MOST_PLANE_LEVELS)).collect();
    Case { columns, variables: (0..width as u32).collect(), target: column(rng, 6), weights: None }
}

fn run(case: &Case, options: &Options, threads: usize) -> Found {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    case.with_table(|table| pool.install(|| search(table, options, &Control::default()).unwrap()))
}

proptest! {
    #![proptest_config(crate::base::seeded::config(32))]

    #[test]
    fn every_instruction_set_agrees_with_splitting(
        seed: u64, rows in 2..1300_usize, width in prop_oneof![3..16_usize, 16..70_usize], depth in 0..2_usize, compact: bool,
        leads in prop::collection::btree_set(prop_oneof![0..8_usize, 8..70_usize], 0..4), score in scores(),
    ) {
        wide(seed, rows, width).with_table(|table| {
            let objective = score.fit(&table.class_rows, Bound::Ceiling).unwrap();
            let terms = Terms::new(&*objective, &table.class_rows);
            let (mut keys, mut parent) = (Keys::classes(table.target), Partition::whole(table, &terms));
            if depth > 0 {
                keys.extend(&Keys::classes(table.target), table.columns[0]);
                parent = parent.split_by(table, &[0]);
            }
            if compact {
                keys.compact(table.target.levels(), &mut Renumbering::default());
            }
            let columns: Vec<_> = (depth as u32..width as u32).rev().collect();
            let leads: Vec<_> = leads.into_iter().filter(|&lead| lead < columns.len()).collect();
            let mut expected = Vec::new();
            for number in 0..leads.len().max(1) {
                let lead = leads.get(number).map(|&lead| columns[lead]);
                let base = parent.clone().split_by(table, lead.as_slice());
                let first = leads.get(number).map_or(0, |lead| lead + 1);
                for (position, &column) in columns.iter().enumerate().skip(first) {
                    let set = base.clone().split_by(table, &[column]);
                    expected.push((number, position, set.sums(table, &terms)));
                }
            }
            for instructions in InstructionSet::available() {
                let mut found = Vec::new();
                let scan = Scan { parent: &keys, columns: &columns, leads: &leads, most_levels: &[], with_potentials: true };
                let mut counter = PlaneCounter::new(table, &terms, instructions);
                // This leaves other bits and counts in the buffers.
                let other = Scan { columns: &columns[1..], leads: &[0], ..scan };
                let _ = counter.scan(other, |_, _| ControlFlow::Break(()));
                let _ = counter.scan(scan, |number, strip| {
                    for (lane, &position) in strip.positions.iter().enumerate() {
                        let (bound, sums, highest) = (strip.bound(lane), strip.exact(lane), strip.highest());
                        let lead = leads.get(number).map_or(1.0, |&lead| table.levels(columns[lead]));
                        let cells = (keys.entries().unwrap() / table.target.levels()) as f64 * lead * strip.levels();
                        let divisor = rows as f64 + cells * terms.added_rows.as_ref().map_or(0.0, |added| added[0][1]);
                        for (exact, bound, highest) in [
                            (sums.gain, bound.gain, highest.gain),
                            (sums.potential, bound.potential, highest.potential),
                        ] {
                            assert!((0.0..0.005).contains(&((bound - exact) as f64 / terms.per_nat() / divisor)));
                            assert!(bound <= highest);
                        }
                        if leads.get(number).is_none_or(|&lead| position as usize > lead) {
                            found.push((number, position as usize, sums));
                        }
                    }
                    ControlFlow::Continue(())
                });
                found.sort_by_key(|&(number, position, _)| (number, position));
                assert_eq!(found, expected);
            }
        });
    }

    #[test]
    fn the_best_pairs_equal_enumeration(
        seed: u64, thirds in 10..60_usize, width in 17..36_usize, k in 1..40_usize, threads in 1..4_usize,
        score in scores().prop_filter("slow by definition", |s| !matches!(s, Score::Rfi | Score::Chi2 { .. })),
    ) {
        let case = wide(seed, 3 * thirds, width);
        let sets = (0..width).flat_map(|b| (0..=b).map(move |a| if a < b { vec![a, b] } else { vec![a] }));
        let mut expected: Vec<_> = sets.map(|set| case.score(&set, score)).collect();
        expected.sort_by(|a, b| b.total_cmp(a));
        let found = run(&case, &Options { score, k, max_size: Some(2), ..Options::default() }, threads);
        prop_assert!(found.exact && found.dependencies.len() == k);
        for (found, expected) in found.dependencies.iter().zip(expected) {
            prop_assert!(close(found.score, expected) && close(case.score(&found.columns, score), expected));
        }
    }

    /// Weights of one change no score, and rule planes out.
    #[test]
    fn planes_change_no_list(
        seed: u64, thirds in 10..250_usize, width in 17..30_usize, k in 1..40_usize, score in scores(),
        minimal: bool, has_given: bool, has_codings: bool, is_beam: bool,
    ) {
        let mut case = wide(seed, 3 * thirds, width);
        case.columns[5] = (0..3 * thirds as u32).map(|row| row % 20).collect();
        prop_assert!(levels(&case.columns[5]) > MOST_PLANE_LEVELS);
        if has_codings {
            case.variables.iter_mut().for_each(|variable| *variable /= 2);
        }
        let method = if is_beam { Method::Beam { width: 2, covered_size: 2 } } else { Method::Exact };
        let given = Vec::from_iter(has_given.then_some(2));
        let options = Options { score, k, max_size: Some(3), minimal, given, method, ..Options::default() };
        let weighted = Case { weights: Some(vec![1; 3 * thirds]), ..case.clone() };
        prop_assert_eq!(run(&case, &options, 2).dependencies, run(&weighted, &options, 1).dependencies);
    }
}

#[test]
fn cancelling_stops_a_scan() {
    let (case, control) = (wide(1, 600, 500), Control::default());
    let options = Options { score: Score::Plugin, max_size: Some(3), ..Options::default() };
    std::thread::scope(|scope| {
        let running = scope.spawn(|| case.with_table(|table| search(table, &options, &control)));
        while control.done() < 50_000 && !running.is_finished() {
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
        control.cancel();
        assert_eq!(running.join().unwrap(), Err(Error::Cancelled));
    });
    // There are 20 million triples.
    assert!(control.done() < 10_000_000);
}
