//! How far a selection would change with other rows, and which columns could replace a kept one.

use std::cell::LazyCell;

use rand::Rng;
use rayon::prelude::*;

use super::association::{Association, ranks};
use super::choice::choose;
use super::constants::{
    DEPTHS, LEAST_ROWS_COMPARED, MOST_ROWS_COMPARED, PROMISING_SHARE, STAND_IN_EVIDENCE,
    STAND_IN_SHARE, VALUES_COMPARED,
};
use super::frame::ModelFrame;
use super::model::{Resolution, Response, total_weight};
use super::scan::sampled_rows;
use crate::base::{Run, Stream};
use crate::coding::{Coding, gather};

/// Each candidate's share of the half-samples that keep it, and the number that finished in time.
pub(super) fn stability(frame: &ModelFrame<'_, '_>, run: Run<'_>) -> (Vec<(String, f64)>, usize) {
    let columns_of = |number: usize| {
        let weights = half_sample(frame, number);
        let choice = choose(frame, &weights, run);
        choice.coverage.is_in_time.then_some(choice.columns)
    };
    let (count, threads) = (frame.options.resamples, rayon::current_num_threads());
    let mut kept = Vec::new();
    // One to a thread at a time, which bounds the memory.
    for first in (0..count).step_by(threads).take_while(|_| !run.is_over()) {
        kept.par_extend((first..count.min(first + threads)).into_par_iter().filter_map(columns_of));
    }
    let mut times_kept = vec![0.0; frame.candidates.len()];
    kept.iter().flatten().for_each(|&at| times_kept[at] += 1.0);
    let names = frame.candidates.iter().map(|candidate| candidate.raw.name.clone());
    let shares = times_kept.into_iter().map(|times| times / kept.len() as f64);
    (names.zip(shares).filter(|_| !kept.is_empty()).collect(), kept.len())
}

/// The weights after a coin is tossed for each unit, or else for each row that a weight counts.
fn half_sample(frame: &ModelFrame<'_, '_>, number: usize) -> Vec<f32> {
    let mut rng = Stream::HalfSample(number).open(frame.options.seed);
    let weights = frame.weights.iter();
    if let Some(groups) = &frame.screen.units {
        let heads: Vec<bool> = (0..groups.levels).map(|_| rng.random()).collect();
        let heads = gather(&heads, &groups.indices());
        return weights.zip(heads).map(|(&weight, head)| if head { weight } else { 0.0 }).collect();
    }
    let thinned = |&weight: &f32| {
        let rows = if frame.screen.table.counts.is_some() { weight } else { 1.0 };
        // Beyond 64 rows, 64 coins are scaled to the variance of them all.
        let coins = rows.min(64.0);
        let heads = (rng.random::<u64>() >> (64 - coins as u32)).count_ones() as f32;
        weight * (0.5 + (heads - coins / 2.0) / (coins * rows).sqrt())
    };
    weights.map(thinned).collect()
}

/// For each kept column that has any, the others from which it can nearly be told, best first.
pub(super) fn stand_ins(
    frame: &ModelFrame<'_, '_>,
    kept: &[usize],
    run: Run<'_>,
) -> Vec<(String, Vec<String>)> {
    let (predictors, pairs) = (&frame.predictors, (kept.len() * frame.predictors.len()) as f64);
    let most = (VALUES_COMPARED / pairs).clamp(LEAST_ROWS_COMPARED, MOST_ROWS_COMPARED);
    let [few, many] = [LEAST_ROWS_COMPARED, most].map(|rows| Sample::new(frame, kept, rows));
    let (needed, is_wide) =
        (pairs.ln() + STAND_IN_EVIDENCE, 10.0 * pairs * LEAST_ROWS_COMPARED > VALUES_COMPARED);
    let replaced_by = |other: usize| {
        run.control.advance(1);
        let (column, mut places) = (&predictors[other], Vec::from_iter(0..kept.len()));
        // A wide table looks only for ordered stand-ins that rise or fall with their column.
        let is_alike = |at: usize| {
            let share = column.squared_correlation(&predictors[at]);
            share.is_none_or(|share| f64::from(share) >= PROMISING_SHARE)
        };
        places.retain(|&place| kept[place] != other && (!is_wide || is_alike(kept[place])));
        if column.coding.levels <= usize::from(u8::MAX) && many.rows.len() > few.rows.len() {
            let explained = few.explained_by(column.coding);
            places.retain(|&place| explained(place).overall >= PROMISING_SHARE);
        }
        let explained = many.explained_by(column.coding);
        let found = places.into_iter().take_while(|_| !run.is_over()).map(|at| (at, explained(at)));
        let found =
            found.filter(|(_, own)| own.overall >= STAND_IN_SHARE && own.evidence >= needed);
        Vec::from_iter(found.map(|(place, own)| (place, own.overall, other)))
    };
    let others = (0..predictors.len()).into_par_iter().filter(|_| !run.is_over());
    let mut found: Vec<_> = others.flat_map_iter(replaced_by).collect();
    found.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
    let named = |found: &[(usize, f64, usize)]| {
        let others = Vec::from_iter(found.iter().map(|found| found.2));
        (frame.candidates[kept[found[0].0]].raw.name.clone(), frame.names(&others))
    };
    found.chunk_by(|a, b| a.0 == b.0).map(named).collect()
}

/// Some of the rows, and the kept columns' ranks or commonest categories in them.
struct Sample {
    rows: Vec<u32>,
    weights: Vec<f32>,
    units: f64,
    kept: Vec<Response>,
}

impl Sample {
    fn new(frame: &ModelFrame<'_, '_>, kept: &[usize], most: f64) -> Self {
        let rows = sampled_rows(frame.weights.len(), most);
        let weights = gather(&frame.weights, &rows);
        let response = |&at: &usize| {
            let (column, coding) = (&frame.predictors[at], frame.predictors[at].coding.take(&rows));
            if column.ordered > 0 {
                return Response::Numbers(ranks(&coding, &weights));
            }
            let Resolution { cell_of, cells } = column.at_depth(DEPTHS);
            let classes = coding.indices().into_iter().map(|code| cell_of[code as usize] as u8);
            Response::Classes(classes.collect(), *cells)
        };
        let units = frame.observations().min(total_weight(&weights));
        Self { kept: kept.iter().map(response).collect(), rows, weights, units }
    }

    /// What a column explains of the kept one in any place.
    fn explained_by(&self, column: &Coding) -> impl Fn(usize) -> Association {
        let cells = LazyCell::new(|| column.take(&self.rows));
        move |place| self.kept[place].association(&cells, &self.weights, self.units)
    }
}
