//! Finds the terms that have evidence: single columns first, and then pairs and triples.

use super::boosting::Boosting;
use super::constants::{
    ALWAYS_SCORED, RESCANNED_AT, SCAN_SHARE, WORDS_IF_NONE_KEPT, WORDS_OF_A_FULL_SCAN,
    WORDS_OF_A_QUICK_SCAN, WORDS_PER_VALUE,
};
use super::frame::ModelFrame;
use super::model::{Response, Set, Sum};
use super::ordinal::{likely_readings, total_evidence};
use super::scan::{SetScan, resolutions, words};
use super::serial::inflations;
use crate::base::Run;

/// How much of the search was done.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Coverage {
    /// Every set of up to this many columns was scored.
    pub(super) proven_size: usize,
    pub(super) is_in_time: bool,
    /// The fewest rows on which sets were ranked, if that was a sample.
    pub(super) scanned_rows: Option<usize>,
    /// The fewest columns among which a first scan ran, if those were not all.
    pub(super) scanned_columns: Option<usize>,
}

/// The terms that have evidence among the `usable` columns, on the best of these readings.
pub(super) fn search<'a>(
    frame: &'a ModelFrame<'_, '_>,
    usable: &[usize],
    responses: &'a [Response],
    weights: &'a [f32],
    run: Run<'a>,
) -> (Boosting<'a>, Coverage) {
    let (singles, max_size) = (frame.singles(usable), frame.options.max_size);
    let start = |response| {
        let (sum, given) = (frame.sum(response, weights), &frame.given);
        Boosting::new(sum, &singles, given, true, Box::new(|left| inflations(frame, left)), run)
    };
    let mut readings = match responses {
        [classes, numbers] => likely_readings(start(classes), start(numbers)),
        only => vec![start(&only[0])],
    };
    let done = Vec::from_iter(readings.iter_mut().map(|one| add_terms(one, usable, max_size)));
    let evidence = |at: usize| total_evidence(readings[at].evidence.iter().copied());
    let best = usize::from(evidence(readings.len() - 1) > evidence(0));
    let proven_size = done.iter().map(|one| one.proven_size).fold(max_size, usize::min);
    let is_in_time = done.iter().all(|one| one.is_in_time);
    (readings.swap_remove(best), Coverage { proven_size, is_in_time, ..done[best] })
}

/// Until no set of up to `max_size` of the `usable` columns has evidence.
fn add_terms(boosting: &mut Boosting<'_>, usable: &[usize], max_size: usize) -> Coverage {
    let mut done = Coverage { proven_size: max_size, is_in_time: true, ..Coverage::default() };
    // For pairs and for triples, how many columns were kept when all were last scanned.
    let mut kept_at_scan = [None; 2];
    let (mut size, mut largest) = (1, max_size.min(usable.len()));
    loop {
        let (loss, kept) = (boosting.sum.residuals.loss, boosting.kept.len());
        boosting.grow(usize::MAX);
        if boosting.run.is_over() {
            let proven_size = done.proven_size.min(size - 1);
            return Coverage { proven_size, is_in_time: false, ..done };
        }
        // Smaller sets may have come to light, now that there is less noise.
        if boosting.kept.len() > kept || boosting.sum.residuals.loss < RESCANNED_AT * loss {
            size = 1;
        }
        if size >= largest || boosting.sum.is_perfect() {
            return done;
        }
        size += 1;
        let (kept, last) = (boosting.kept.len(), &mut kept_at_scan[size - 2]);
        let mut columns = boosting.kept.clone();
        if last.replace(kept) != Some(kept) {
            columns = affordable(boosting, usable, size);
            if columns.len() < usable.len() {
                done.proven_size = done.proven_size.min(size - 1);
                done.scanned_columns =
                    done.scanned_columns.into_iter().chain([columns.len()]).min();
            }
        }
        columns.sort_unstable();
        if columns.len() >= size && !scan(boosting, &columns, size, &mut done) {
            (largest, done.is_in_time) = (size - 1, false);
            done.proven_size = done.proven_size.min(largest);
        }
    }
}

/// All the columns, if their sets can be scanned. If not, the kept ones and then those that tell
/// most of the target, as many as a quick scan takes.
fn affordable(boosting: &Boosting<'_>, usable: &[usize], size: usize) -> Vec<usize> {
    let (residuals, mut columns) = (&boosting.sum.residuals, usable.to_vec());
    let words = |some: &[usize]| words(&resolutions(&boosting.sum, some, size), size, residuals);
    let values = (residuals.weights.len() * usable.len()) as f64;
    let allowed = WORDS_OF_A_FULL_SCAN[size - 2] + WORDS_PER_VALUE * values;
    if words(&columns) <= allowed * if boosting.kept.is_empty() { WORDS_IF_NONE_KEPT } else { 1.0 }
    {
        return columns;
    }
    let mut ranks = boosting.relevance.clone();
    (0..).zip(&boosting.kept).for_each(|(place, &at)| ranks[at] = 1e15 - f64::from(place));
    columns.sort_by(|&a, &b| ranks[b].total_cmp(&ranks[a]));
    let counts = Vec::from_iter(size..columns.len());
    let most = WORDS_OF_A_QUICK_SCAN.max(values);
    columns.truncate(size + counts.partition_point(|&count| words(&columns[..count]) <= most));
    columns
}

/// Offers the best sets of these columns to the sum. Returns whether all were scored in time.
fn scan(boosting: &mut Boosting<'_>, columns: &[usize], size: usize, done: &mut Coverage) -> bool {
    let Sum { predictors, residuals, terms, .. } = &boosting.sum;
    let scan = SetScan::new(&boosting.sum, columns, size);
    if scan.sample.len() < residuals.weights.iter().filter(|&&weight| weight > 0.0).count() {
        done.scanned_rows = done.scanned_rows.into_iter().chain([scan.sample.len()]).min();
    }
    let is_term = |set: &[usize]| terms.iter().any(|term| term.set.columns == set);
    let found = scan.run(&boosting.is_kept, is_term, boosting.run.share(SCAN_SHARE));
    let mut finalists = Vec::new();
    for (new, list) in found.lists.iter().enumerate().filter(|(_, list)| !list.is_empty()) {
        let by_chance = boosting.cost(size, new);
        let worthy = (0..).zip(list).filter(|(at, one)| *at < ALWAYS_SCORED || one.0 > by_chance);
        finalists.extend(worthy.map(|(_, (_, set))| Set::new(predictors, set, residuals.outputs)));
    }
    boosting.offer(finalists);
    !found.is_partial
}
