//! Finds two columns whose equality or order gives the target away, as when paid = due.
//!
//! Every pair is compared on a few rows that are sorted by the target. A comparison that tells the
//! target seldom changes from one of those rows to the next. The best are then checked on all rows.

use rayon::prelude::*;

use super::target::LeakTarget;
use crate::coding::{Coding, NamedColumn, exact_coding};
use crate::select::association::ranks;
use crate::select::constants::{
    BEYOND_ITS_COLUMNS, CLEAN_CUT, LEAST_SURPRISE, MOST_PAIRS_COMPARED, PAIRS_CHECKED,
    SHARE_OF_TWO_CLASSES, SHARE_OTHERWISE, SUSPECT_EVIDENCE,
};
use crate::select::selection::{Leak, Suspect};
use crate::simd::vectorised;

const SAMPLED_ROWS: usize = u128::BITS as usize;

pub(super) struct Comparand<'a> {
    pub(super) raw: &'a NamedColumn<'a>,
    /// The number of its values.
    pub(super) levels: usize,
    /// The sharpest share that it explains alone.
    pub(super) alone: f64,
}

pub(super) fn suspects(columns: &[Comparand<'_>], target: &LeakTarget<'_>) -> Vec<Suspect> {
    let (rows, run) = (rows_by_target(target), target.run);
    let origins = Vec::from_iter(columns.iter().map(|one| one.raw.origin()));
    // Huge integers are counted from one origin, so that they can be compared with each other.
    let shared = origins.iter().copied().find(|&origin| origin != 0).unwrap_or(0);
    let values = Vec::from_iter(columns.iter().zip(origins).map(|(one, origin)| {
        one.raw.floats_from(if origin == 0 { 0 } else { shared }, Some(&rows))
    }));
    let surprise = |a: usize, b: usize| match [a, b].map(|at| columns[at].raw.holds_labels()) {
        [own, other] if own == other => surprise(&values[a], &values[b], own),
        _ => 0.0,
    };
    let best = |mut pairs: Vec<(f64, usize, usize)>| {
        pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
        pairs.truncate(PAIRS_CHECKED);
        pairs
    };
    // A very wide table compares each column only with those near it, in the table or in its mean.
    let reach = (MOST_PAIRS_COMPARED / columns.len().max(1)).max(1);
    let mean = |values: &Vec<f64>| values.iter().filter(|v| v.is_finite()).sum::<f64>();
    let mut by_mean = Vec::from_iter(values.iter().map(mean).zip(0..));
    by_mean.sort_by(|a: &(f64, usize), b| a.0.total_cmp(&b.0));
    let with_later = |place: usize| {
        let (first, later) = (by_mean[place].1, place + 1..columns.len().min(place + 1 + reach));
        let alike = by_mean[later.clone()].iter().map(|one| (first.min(one.1), first.max(one.1)));
        let all = later.map(|second| (place, second)).chain(alike.filter(|(a, b)| b - a > reach));
        let pairs = all.map(|(a, b)| (surprise(a, b), a, b));
        best(pairs.filter(|pair| pair.0 >= LEAST_SURPRISE).collect())
    };
    let firsts = (0..columns.len()).into_par_iter().filter(|_| !run.is_over());
    let pairs = best(firsts.flat_map_iter(with_later).collect());
    let tries = (columns.len() as f64).powi(2);
    let in_time = pairs.into_par_iter().filter(|_| !run.is_over());
    in_time.filter_map(|(_, a, b)| check([&columns[a], &columns[b]], target, tries)).collect()
}

/// As many rows of each class, or rows evenly spread over the ranks.
fn rows_by_target(LeakTarget { frame, response, .. }: &LeakTarget<'_>) -> Vec<u32> {
    let (classes, class) =
        (response.classes().unwrap_or(1), |&row: &u32| response.class(row as usize));
    let mut rows = Vec::from_iter(0..frame.weights.len() as u32);
    // Ranks are not negative, and so sort as their bits do.
    rows.sort_by_cached_key(|row| (class(row), response.observed(*row as usize, 0).to_bits()));
    let spread = |part: &[u32]| {
        let taken = part.len().min(SAMPLED_ROWS / classes);
        Vec::from_iter((0..taken).map(|at| part[at * part.len() / taken]))
    };
    rows.chunk_by(|a, b| class(a) == class(b)).flat_map(spread).collect()
}

/// The runs test of Wald and Wolfowitz, for the comparison that does best in it.
fn surprise(a: &[f64], b: &[f64], are_labels: bool) -> f64 {
    let outcomes = vectorised(
        #[inline(always)]
        || {
            let halves = a.chunks(64).zip(b.chunks(64)).rev();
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
    let rows = a.len();
    let of_bits = |&bits: &u128| {
        let changes = ((bits ^ bits >> 1) & (u128::MAX >> (SAMPLED_ROWS + 1 - rows))).count_ones();
        let (ones, rows) = (f64::from(bits.count_ones()), rows as f64);
        let expected = 2.0 * ones * (rows - ones) / rows;
        // The 1 keeps a comparison that almost never holds from standing out.
        (expected - f64::from(changes)) / (expected * expected / rows + 1.0).sqrt()
    };
    outcomes[..if are_labels { 1 } else { 3 }].iter().map(of_bits).fold(0.0, f64::max)
}

fn check(pair: [&Comparand<'_>; 2], target: &LeakTarget<'_>, tries: f64) -> Option<Suspect> {
    let ([a, b], classes) = (pair, target.response.classes());
    let [first, second] = pair.map(|one| one.raw.floats_from(a.raw.origin(), None));
    let suspect = |leak, cell: fn(f64, f64) -> usize| {
        let cells = first.iter().zip(&second).map(|(&a, &b)| cell(a, b));
        let found = target.by(&Coding::new(4, cells), tries);
        let (share, needed) = match classes {
            Some(2) if a.levels.max(b.levels) > 2 => (found.overall, SHARE_OF_TWO_CLASSES),
            Some(_) => (found.sharpest, SHARE_OTHERWISE),
            None => (found.sharpest, CLEAN_CUT),
        };
        // Two columns that each tell much pass for a comparison, as a sum of their effects would.
        let beats_both = || {
            let [a, b] = pair.map(|one| one.alone.max(by_one_cut(one.raw, target)));
            1.0 - share <= BEYOND_ITS_COLUMNS * (1.0 - a) * (1.0 - b)
                && found.evidence * (1.0 - a.max(b) / share) >= SUSPECT_EVIDENCE + tries.ln()
        };
        let explained = if classes.is_some() { share } else { found.overall };
        (share >= needed && beats_both()).then(|| Suspect::new(&[a.raw, b.raw], leak, explained))
    };
    let order = |a: f64, b: f64| a.partial_cmp(&b).map_or(3, |order| (order as i8 + 1) as usize);
    let by_order = || if a.raw.holds_labels() { None } else { suspect(Leak::Order, order) };
    suspect(Leak::Equality, |a, b| usize::from(a == b)).or_else(by_order)
}

/// What a column explains in two cells, which few rows can show as well as they show a comparison.
fn by_one_cut(column: &NamedColumn<'_>, target: &LeakTarget<'_>) -> f64 {
    if column.holds_labels() {
        return 0.0;
    }
    let ranks = ranks(&exact_coding(column), &target.frame.weights);
    let at_tenth = |tenth: u8| {
        let cells = Coding::new(2, ranks.iter().map(|&rank| (10.0 * rank > tenth.into()).into()));
        target.response.association(&cells, &target.frame.weights, target.units).overall
    };
    (1..10).map(at_tenth).fold(0.0, f64::max)
}
