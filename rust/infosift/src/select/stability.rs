//! How far a selection would change with other rows, and which columns could replace a kept one.

use rand::Rng;
use rayon::prelude::*;

use super::association::{Association, Outcome};
use super::choice::Choice;
use super::constants::{
    LEAST_ROWS_COMPARED, MOST_ROWS_COMPARED, PROMISING_SHARE, STAND_IN_EVIDENCE, STAND_IN_SHARE,
    VALUES_COMPARED,
};
use super::model::Predictor;
use super::options::SelectOptions;
use super::problem::Problem;
use super::scan::is_sampled;
use crate::base::{Run, Stream};
use crate::table::{Code, with_codes};

/// Each candidate's share of the half-samples that keep it, and the number that finished in time.
pub(super) fn stability<'a>(
    problem: &Problem<'_, '_>,
    options: &SelectOptions,
    run: Run<'_>,
    choose: impl Fn(&[f32], Run<'_>) -> Choice<'a> + Sync,
) -> (Vec<(String, f64)>, usize) {
    let (mut times_kept, mut finished) = (vec![0.0; problem.candidates.len()], 0);
    // One to a thread at a time, which bounds the memory.
    let threads = rayon::current_num_threads();
    for first in (0..options.resamples).step_by(threads).take_while(|_| !run.is_over()) {
        let numbers = (first..options.resamples.min(first + threads)).into_par_iter();
        let choices = numbers.map(|at| choose(&half_sample(problem, options.seed, at), run));
        for choice in choices.collect::<Vec<_>>() {
            if choice.is_finished {
                choice.columns.iter().for_each(|&at| times_kept[at] += 1.0);
                finished += 1;
            }
        }
    }
    let names = problem.candidates.iter().map(|candidate| candidate.raw.name.clone());
    let shares = times_kept.into_iter().map(|times| times / finished as f64);
    (names.zip(shares).filter(|_| finished > 0).collect(), finished)
}

/// The weights after a coin is tossed for each unit, or else for each row that a weight counts.
fn half_sample(problem: &Problem<'_, '_>, seed: u64, number: usize) -> Vec<f32> {
    let mut rng = Stream::HalfSample(number).open(seed);
    let weights = problem.weights.iter();
    if let Some(groups) = &problem.screen.units {
        let heads: Vec<bool> = (0..groups.levels).map(|_| rng.random()).collect();
        return with_codes!(groups.column(), |units| {
            weights.zip(units).map(|(&w, unit)| if heads[unit.index()] { w } else { 0.0 }).collect()
        });
    }
    let thinned = |&weight: &f32| {
        let rows = if problem.screen.table.counts.is_some() { weight } else { 1.0 };
        // Beyond 64 rows, 64 coins are scaled to the variance of them all.
        let coins = rows.min(64.0);
        let heads = (rng.random::<u64>() >> (64 - coins as u32)).count_ones() as f32;
        weight * (0.5 + (heads - coins / 2.0) / (coins * rows).sqrt())
    };
    weights.map(thinned).collect()
}

/// For each kept column that has any, the others from which it can nearly be told, best first.
pub(super) fn stand_ins(
    problem: &Problem<'_, '_>,
    predictors: &[Predictor<'_>],
    kept: &[usize],
    run: Run<'_>,
) -> Vec<(String, Vec<String>)> {
    let pairs = (kept.len() * predictors.len()) as f64;
    let most = (VALUES_COMPARED / pairs).clamp(LEAST_ROWS_COMPARED, MOST_ROWS_COMPARED);
    let [few, many] =
        [LEAST_ROWS_COMPARED, most].map(|rows| Sample::new(problem, predictors, kept, rows));
    let (needed, is_wide) =
        (pairs.ln() + STAND_IN_EVIDENCE, 10.0 * pairs * LEAST_ROWS_COMPARED > VALUES_COMPARED);
    let replaced_by = |other: usize| {
        run.control.advance(1);
        let (column, mut places) = (&predictors[other], Vec::from_iter(0..kept.len()));
        // A wide table looks only for ordered stand-ins that rise or fall with their column.
        let is_alike = |at: usize| {
            column
                .squared_correlation(&predictors[at])
                .is_none_or(|r| f64::from(r) >= PROMISING_SHARE)
        };
        places.retain(|&place| kept[place] != other && (!is_wide || is_alike(kept[place])));
        if column.column.levels() <= usize::from(u8::MAX) && many.rows.len() > few.rows.len() {
            let promising =
                few.explained(column, places).filter(|one| one.1.overall >= PROMISING_SHARE);
            places = promising.map(|one| one.0).collect();
        }
        let found = many.explained(column, places).take_while(|_| !run.is_over());
        let found =
            found.filter(|(_, found)| found.overall >= STAND_IN_SHARE && found.evidence >= needed);
        Vec::from_iter(found.map(|(place, found)| (place, found.overall, other)))
    };
    let others = (0..predictors.len()).into_par_iter().filter(|_| !run.is_over());
    let mut found: Vec<_> = others.flat_map_iter(replaced_by).collect();
    found.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
    let named = |found: &[(usize, f64, usize)]| {
        let others = Vec::from_iter(found.iter().map(|found| found.2));
        (problem.candidates[kept[found[0].0]].raw.name.clone(), problem.names(&others))
    };
    found.chunk_by(|a, b| a.0 == b.0).map(named).collect()
}

/// Some of the rows, and the kept columns in them.
struct Sample {
    rows: Vec<usize>,
    weights: Vec<f32>,
    units: f64,
    outcomes: Vec<Outcome>,
}

impl Sample {
    fn new(
        problem: &Problem<'_, '_>,
        predictors: &[Predictor<'_>],
        kept: &[usize],
        most: f64,
    ) -> Self {
        let all = problem.weights.len();
        let rows = Vec::from_iter((0..all).filter(|&row| is_sampled(row, all as f64 / most)));
        let weights = Vec::from_iter(rows.iter().map(|&row| problem.weights[row]));
        let units = problem.units().min(weights.iter().copied().map(f64::from).sum());
        let outcome = |&at: &usize| Outcome::of(&predictors[at], rows.iter().copied(), &weights);
        Self { outcomes: kept.iter().map(outcome).collect(), rows, weights, units }
    }

    /// What a column explains of the kept ones in these places.
    fn explained(
        &self,
        by: &Predictor<'_>,
        places: Vec<usize>,
    ) -> impl Iterator<Item = (usize, Association)> {
        let rows = self.rows.iter().take(if places.is_empty() { 0 } else { usize::MAX });
        let codes: Vec<_> =
            with_codes!(by.column, |codes| rows.map(|&row| codes[row].index() as u32).collect());
        let cells = by.column.levels();
        places.into_iter().map(move |at| {
            (at, self.outcomes[at].association(&codes, cells, &self.weights, self.units))
        })
    }
}
