//! Chooses α from the data, with beams, so that only one exact search runs.
//!
//! Beams at a few points of a grid of α gather a pool of good sets. Each α has a winner in the
//! pool, and α is taken from those whose winner has the most evidence.

use super::options::DiscoverOptions;
use super::problem::Problem;
use crate::base::{Error, Run};
use crate::search::constants::{
    COVER_WORK, MOST_DILUTION, MOST_PROBES, PROBE_SETS, PROBE_WIDTH, SEARCH_WORK,
    SURVEY_PAIRS_WORK, SURVEY_WORK,
};
use crate::search::options::{Method, Options};
use crate::search::schedule::search_with;
use crate::table::Table;

const TIME_SHARE: f64 = 0.25;

/// Rising powers of two, which add to each cell from about one row to about half the table.
///
/// A dependency of I nats needs some 1/I added rows to beat noise, and shows once I passes a few
/// times 1/rows. So the top must grow with the rows.
fn alpha_grid(table: &Table<'_>, counts_per_row: f64) -> Vec<f64> {
    let lowest = (-(table.target.levels() as f64).log2()).floor() as i32;
    let steps = ((table.weight as f64 / counts_per_row).log2().round() as i32).max(1);
    (0..steps).map(|step| counts_per_row * 2_f64.powi(lowest + step)).collect()
}

#[derive(Clone)]
pub(super) struct PooledSet {
    pub(super) set: Vec<usize>,
    pub(super) evidence: f64,
    /// At each α of the grid.
    scores: Vec<f64>,
}

pub(super) struct AlphaChoice {
    pub(super) alpha: f64,
    /// The set with the most evidence, which comes first at that α.
    pub(super) winner: Option<PooledSet>,
    pub(super) timed_out: bool,
}

/// The searched table's weights, and so α, are in [parts of a row](Problem::counts_per_row).
pub(super) fn choose_alpha(problem: &Problem<'_>) -> Result<AlphaChoice, Error> {
    let (coded, control) = (problem.searched(), problem.roles.run.control);
    let table = &coded.table()?;
    let run = Run::new(control, problem.time_to_search()).share(TIME_SHARE);
    let alphas = alpha_grid(table, problem.counts_per_row);
    let highest = alphas[alphas.len() - 1];
    let surveys = [alphas[alphas.len() / 2], *alphas.get(2).unwrap_or(&highest)];
    let (mut pool, mut probed) = (Vec::<PooledSet>::new(), vec![surveys[0]]);
    loop {
        let alpha = probed[probed.len() - 1];
        let mut probe = probe(problem, table, alpha, surveys.contains(&alpha));
        probe.time_limit = run.time_left();
        let found = search_with(table, &probe, control, &coded.cache, None)?;
        let sets = found.dependencies.into_iter().map(|set| set.columns);
        let timed_out = run.is_over();
        let new: Vec<_> = sets.filter(|set| pool.iter().all(|old| old.set != *set)).collect();
        for (assessed, set) in problem.assess(table, &new, &alphas)?.into_iter().zip(new) {
            let evidence = assessed.log_bayes_factor;
            pool.push(PooledSet { set, evidence, scores: assessed.smoothed });
        }
        let Some((best, shared)) = best_winner(&pool, &alphas) else {
            return Ok(AlphaChoice { alpha: surveys[0], winner: None, timed_out });
        };
        let chosen = settle(table, &problem.roles.options, &best.set, &shared);
        // The choice stands once it, and the next α below its winner's, bring nothing new.
        let checks = [surveys[1], highest, chosen, (shared[0] / 2.0).max(alphas[0])];
        match checks.into_iter().find(|alpha| !probed.contains(alpha)) {
            Some(next) if probed.len() < MOST_PROBES && !timed_out => probed.push(next),
            _ => {
                return Ok(AlphaChoice { alpha: chosen, winner: Some(best.clone()), timed_out });
            }
        }
    }
}

fn probe(problem: &Problem<'_>, table: &Table<'_>, alpha: f64, is_survey: bool) -> Options {
    let DiscoverOptions { scoring, max_size, method, .. } = problem.roles.options;
    let mut size = affordable_size(table, if is_survey { SURVEY_WORK } else { COVER_WORK });
    if is_survey {
        size = size.max(affordable_size(table, SURVEY_PAIRS_WORK).min(2));
    }
    let covered_size = problem.roles.unpicked + size;
    let method = match method {
        Method::Exact => Method::Beam { width: PROBE_WIDTH, covered_size },
        // An α that suits a set beyond the reach of the caller's own beam would be no use.
        beam => beam,
    };
    let (score, given) = (scoring.at(alpha), problem.given.clone());
    Options { score, k: PROBE_SETS, given, max_size, method, ..Options::default() }
}

/// Which to keep of the rising values of α that share a winner.
///
/// At a low one the exact search sees larger sets that the beams missed, but takes longer. So
/// take the lowest that is affordable, and at most the middle, or a higher one that hardly
/// dilutes the winner's score.
fn settle(table: &Table<'_>, options: &DiscoverOptions, winner: &[usize], shared: &[f64]) -> f64 {
    let added = table.target.levels() as f64 / table.weight as f64;
    let dilution = winner.iter().fold(added, |added, &at| added * table.levels(at as u32));
    let undiluted = shared.iter().copied().filter(|alpha| alpha * dilution <= MOST_DILUTION);
    let quick = undiluted.fold(shared[shared.len() / 2], f64::max);
    let least = least_affordable(table, options);
    shared.iter().copied().filter(|&alpha| alpha >= least).fold(quick, f64::min)
}

/// Roughly the α below which an exact search takes more than a moment.
///
/// It goes about as deep as the sets whose added rows equal the real ones.
fn least_affordable(table: &Table<'_>, options: &DiscoverOptions) -> f64 {
    let depth = affordable_size(table, SEARCH_WORK);
    let deepest = options.max_size.unwrap_or(usize::MAX).min(variables(table));
    if options.method != Method::Exact || depth >= deepest {
        return 0.0;
    }
    let log_levels: f64 = compensated_sum(table.columns.iter().map(|c| (c.levels() as f64).ln()));
    let log_cells = depth as f64 * (log_levels / table.columns.len() as f64);
    table.weight as f64 / table.target.levels() as f64 * (-log_cells).exp()
}

/// The largest size of set at which trying them all takes at most `work` rows × sets.
fn affordable_size(table: &Table<'_>, work: f64) -> usize {
    let (rows, columns) = (table.rows() as f64, table.columns.len());
    let (variables, mut sets) = (variables(table), columns as f64);
    let is_affordable = |&size: &usize| {
        sets = sets * (columns + 1 - size) as f64 / size as f64;
        rows * sets <= work
    };
    (2..=variables).take_while(is_affordable).last().unwrap_or(1)
}

fn variables(table: &Table<'_>) -> usize {
    table.variables.chunk_by(u32::eq).count()
}

/// Of the sets that win at some α, the one with the most evidence, and where it wins.
fn best_winner<'a>(pool: &'a [PooledSet], alphas: &[f64]) -> Option<(&'a PooledSet, Vec<f64>)> {
    // Of equals `max_by` takes the last: here the set found first, and then the higher α's.
    let winner = |at: usize| pool.iter().rev().max_by(|a, b| a.scores[at].total_cmp(&b.scores[at]));
    let winners: Vec<_> = (0..alphas.len()).map(winner).collect::<Option<_>>()?;
    let best = *winners.iter().max_by(|a, b| a.evidence.total_cmp(&b.evidence))?;
    let shared = alphas.iter().zip(winners).filter(|(_, winner)| winner.set == best.set);
    Some((best, shared.map(|(&alpha, _)| alpha).collect()))
}

/// Kahan's sum. With a power of two of rows, the last digit can decide between two values of α.
fn compensated_sum(terms: impl Iterator<Item = f64>) -> f64 {
    let (sum, lost) = terms.fold((0.0_f64, 0.0), |(sum, lost), term| {
        let total = sum + term;
        (total, lost + ((sum.max(term) - total) + sum.min(term)))
    });
    sum + lost
}
