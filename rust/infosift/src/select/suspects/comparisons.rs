//! Finds two columns whose equality or order gives the target away, as when paid = due.
//!
//! Every pair is compared on a few rows that are sorted by the target. A comparison that tells the
//! target seldom changes from one of those rows to the next. The best are then checked on all rows.

use rayon::prelude::*;

use super::target::LeakTarget;
use crate::base::Run;
use crate::coding::NamedColumn;
use crate::select::association::{Association, Outcome, ranks};
use crate::select::constants::{
    BEYOND_ITS_COLUMNS, CLEAN_CUT, LEAST_SURPRISE, MOST_PAIRS_COMPARED, PAIRS_CHECKED,
    SHARE_OF_TWO_CLASSES, SHARE_OTHERWISE, SUSPECT_EVIDENCE,
};
use crate::select::selection::{Leak, Suspect};
use crate::simd::vectorised;

const SAMPLED_ROWS: usize = u128::BITS as usize;

struct Sampled<'a> {
    raw: &'a NamedColumn<'a>,
    levels: usize,
    alone: Association,
    values: Vec<f64>,
}

/// Each column comes with its number of values, and with what it explains alone.
pub(super) fn suspects<'a>(
    columns: impl Iterator<Item = (&'a NamedColumn<'a>, usize, Association)>,
    target: &LeakTarget<'_>,
    run: Run<'_>,
) -> Vec<Suspect> {
    let rows = rows_by_target(&target.outcome);
    let columns: Vec<_> = columns.map(|column| (column.0.origin(), column)).collect();
    // Huge integers are counted from one origin, so that they can be compared with each other.
    let shared = columns.iter().map(|column| column.0).find(|&origin| origin != 0).unwrap_or(0);
    let sampled = |(origin, (raw, levels, alone)): (i128, (&'a NamedColumn<'a>, _, _))| Sampled {
        raw,
        levels,
        alone,
        values: raw.floats_from(if origin == 0 { 0 } else { shared }, Some(&rows)),
    };
    let columns: Vec<_> = columns.into_iter().map(sampled).collect();
    let best = |mut pairs: Vec<(f64, usize, usize)>| {
        pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
        pairs.truncate(PAIRS_CHECKED);
        pairs
    };
    // A very wide table compares each column only with those near it, in the table or in its mean.
    let reach = (MOST_PAIRS_COMPARED / columns.len().max(1)).max(1);
    let mean = |one: &Sampled<'_>| one.values.iter().filter(|v| v.is_finite()).sum::<f64>();
    let mut by_mean = Vec::from_iter(columns.iter().map(mean).zip(0..));
    by_mean.sort_by(|a: &(f64, usize), b| a.0.total_cmp(&b.0));
    let with_later = |place: usize| {
        let (first, later) = (by_mean[place].1, place + 1..columns.len().min(place + 1 + reach));
        let alike = by_mean[later.clone()].iter().map(|one| (first.min(one.1), first.max(one.1)));
        let all = later.map(|second| (place, second)).chain(alike.filter(|(a, b)| b - a > reach));
        let pairs = all.map(|(a, b)| (surprise(&columns[a], &columns[b]), a, b));
        best(pairs.filter(|pair| pair.0 >= LEAST_SURPRISE).collect())
    };
    let firsts = (0..columns.len()).into_par_iter().filter(|_| !run.is_over());
    let pairs = best(firsts.flat_map_iter(with_later).collect());
    let tries = (columns.len() as f64).powi(2);
    let in_time = pairs.into_par_iter().filter(|_| !run.is_over());
    in_time.filter_map(|(_, a, b)| check(&columns[a], &columns[b], target, tries)).collect()
}

/// As many rows of each class, or rows evenly spread over the ranks.
fn rows_by_target(outcome: &Outcome) -> Vec<u32> {
    let (key, classes): (Vec<f32>, _) = match outcome {
        Outcome::Classes(class_of, classes) => {
            (class_of.iter().map(|&class| class.into()).collect(), *classes)
        }
        Outcome::Ranks(ranks) => (ranks.clone(), 1),
    };
    let mut rows: Vec<_> = (0..key.len() as u32).collect();
    rows.sort_by(|&a, &b| key[a as usize].total_cmp(&key[b as usize]));
    let parts = rows.chunk_by(|&a, &b| classes == 1 || key[a as usize] == key[b as usize]);
    let spread = |part: &[u32]| {
        let taken = part.len().min(SAMPLED_ROWS / classes);
        Vec::from_iter((0..taken).map(|at| part[at * part.len() / taken]))
    };
    parts.flat_map(spread).collect()
}

/// The runs test of Wald and Wolfowitz, for the comparison that does best in it.
fn surprise(a: &Sampled<'_>, b: &Sampled<'_>) -> f64 {
    if a.raw.holds_labels() != b.raw.holds_labels() {
        return 0.0;
    }
    let outcomes = vectorised(
        #[inline(always)]
        || {
            let halves = a.values.chunks(64).zip(b.values.chunks(64)).rev();
            halves.fold([0_u128; 3], |all, (a, b)| {
                let [mut equal, mut less, mut more] = [0_u64; 3];
                for (at, (a, b)) in a.iter().zip(b).enumerate() {
                    equal |= u64::from(a == b) << at;
                    less |= u64::from(a < b) << at;
                    more |= u64::from(a > b) << at;
                }
                std::array::from_fn(|at| all[at] << 64 | u128::from([equal, less, more][at]))
            })
        },
    );
    let rows = a.values.len();
    let of_bits = |&bits: &u128| {
        let changes = ((bits ^ bits >> 1) & (u128::MAX >> (SAMPLED_ROWS + 1 - rows))).count_ones();
        let (ones, rows) = (f64::from(bits.count_ones()), rows as f64);
        let expected = 2.0 * ones * (rows - ones) / rows;
        // The 1 keeps a comparison that almost never holds from standing out.
        (expected - f64::from(changes)) / (expected * expected / rows + 1.0).sqrt()
    };
    outcomes[..if a.raw.holds_labels() { 1 } else { 3 }].iter().map(of_bits).fold(0.0, f64::max)
}

fn check(a: &Sampled<'_>, b: &Sampled<'_>, target: &LeakTarget<'_>, tries: f64) -> Option<Suspect> {
    let origin = a.raw.origin();
    let (first, second) = (a.raw.floats_from(origin, None), b.raw.floats_from(origin, None));
    let explained = |cell: fn(f64, f64) -> u8| {
        let cells: Vec<_> = first.iter().zip(&second).map(|(&a, &b)| cell(a, b)).collect();
        let found = target.by(&cells, 4, tries);
        let (share, needed) = match target.classes() {
            Some(2) if a.levels.max(b.levels) > 2 => (found.overall, SHARE_OF_TWO_CLASSES),
            Some(_) => (found.sharpest, SHARE_OTHERWISE),
            None => (found.sharpest, CLEAN_CUT),
        };
        // Two columns that each tell much pass for a comparison, as a sum of their effects would.
        let alone =
            |one: &Sampled<'_>, values| one.alone.sharpest.max(by_one_cut(one, values, target));
        let beats_both = || {
            let (a, b) = (alone(a, &first), alone(b, &second));
            1.0 - share <= BEYOND_ITS_COLUMNS * (1.0 - a) * (1.0 - b)
                && found.evidence * (1.0 - a.max(b) / share) >= SUSPECT_EVIDENCE + tries.ln()
        };
        (share >= needed && beats_both()).then_some(if target.classes().is_some() {
            share
        } else {
            found.overall
        })
    };
    let by_order =
        || explained(|a, b| a.partial_cmp(&b).map_or(3, |order| (order as i8 + 1) as u8));
    let (leak, explained) = match explained(|a, b| u8::from(a == b)) {
        Some(share) => (Leak::Equality, share),
        None if a.raw.holds_labels() => return None,
        None => (Leak::Order, by_order()?),
    };
    Some(Suspect { columns: vec![a.raw.name.clone(), b.raw.name.clone()], leak, explained })
}

/// What a column explains in two cells, which few rows can show as well as they show a comparison.
fn by_one_cut(column: &Sampled<'_>, values: &[f64], target: &LeakTarget<'_>) -> f64 {
    if column.raw.holds_labels() {
        return 0.0;
    }
    let ranks = ranks(values, target.weights);
    let at_tenth = |tenth: u8| {
        let cells = Vec::from_iter(ranks.iter().map(|&rank| u8::from(10.0 * rank > tenth.into())));
        target.outcome.association(&cells, 2, target.weights, target.units).overall
    };
    (1..10).map(at_tenth).fold(0.0, f64::max)
}
