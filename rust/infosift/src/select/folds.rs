//! Splits the rows into those that a fold fits and those that it holds out.

use std::collections::HashMap;

use rand::seq::SliceRandom;

use super::constants::{
    COLUMNS_HASHED, FEWEST_RUNS, MOST_DEALT, MOST_RUNS, PARTS, ROWS_PER_RUN, STRETCHES,
};
use super::frame::ModelFrame;
use super::selection::HeldOut;
use super::serial::ValidationScheme;
use crate::base::Stream;
use crate::coding::gather;
use crate::table::{Code, with_codes};

pub(super) struct Fold {
    /// The weight with which each row is fitted.
    pub(super) weights: Vec<f32>,
    /// Each row that is held out, with its weight.
    pub(super) held: Vec<(u32, f32)>,
}

impl Fold {
    /// Each row has a share that is fitted, and one that is held out.
    fn new(weights: &[f32], shares: impl Iterator<Item = (f32, f32)> + Clone) -> Self {
        let rows = weights.iter().zip(shares);
        let held = (0..).zip(rows.clone().map(|(weight, (_, held))| weight * held));
        let weights = rows.map(|(weight, (fitted, _))| weight * fitted).collect();
        Self { weights, held: held.filter(|&(_, weight)| weight > 0.0).collect() }
    }
}

/// The first `count` folds, less those that would fit or hold out nothing.
pub(super) fn folds(
    frame: &ModelFrame<'_, '_>,
    weights: &[f32],
    scheme: &ValidationScheme,
    count: usize,
) -> Vec<Fold> {
    let rows = weights.len();
    let wholly_in = |part: usize| std::array::from_fn(|at| f32::from(at == part));
    let of_parts = |shares: Vec<[f32; PARTS]>| {
        let one = |at: usize| Fold::new(weights, shares.iter().map(|own| (1.0 - own[at], own[at])));
        Vec::from_iter((0..count).map(one))
    };
    let mut folds = match (scheme.held_out, &frame.screen.units) {
        (HeldOut::Units, Some(units)) => {
            let mut shares = Vec::from_iter((0..units.levels).map(|unit| wholly_in(unit % PARTS)));
            shares.shuffle(&mut Stream::Folds.open(0));
            of_parts(gather(&shares, &units.indices()))
        }
        (HeldOut::Runs, _) => {
            let runs = (rows / ROWS_PER_RUN).clamp(FEWEST_RUNS, MOST_RUNS);
            of_parts((0..rows).map(|row| wholly_in(row * runs / rows % PARTS)).collect())
        }
        (HeldOut::LaterRows, _) => {
            let eighth = |row: usize| (if scheme.falls { rows - 1 - row } else { row }) * 8 / rows;
            let one = |held| {
                let shares = |own: usize| (f32::from(own < held), f32::from(own == held));
                Fold::new(weights, (0..rows).map(eighth).map(shares))
            };
            (8 - STRETCHES..8).map(one).collect()
        }
        _ => of_parts(dealt(frame)),
    };
    folds.retain(|fold| !fold.held.is_empty() && fold.weights.iter().any(|&weight| weight > 0.0));
    folds
}

/// Each row's share in each part. An observation's part follows from its values and the number of
/// equal ones before it, so the order of the rows does not matter.
fn dealt(frame: &ModelFrame<'_, '_>) -> Vec<[f32; PARTS]> {
    let mut hashes = vec![0_u64; frame.weights.len()];
    let step = frame.candidates.len().div_ceil(COLUMNS_HASHED);
    for column in frame.candidates.iter().step_by(step).chain([&frame.target]) {
        with_codes!(column.coding().column(), |codes| {
            for (hash, code) in hashes.iter_mut().zip(codes) {
                *hash = (hash.rotate_left(23) ^ code.index() as u64)
                    .wrapping_mul(0x9E37_79B9_7F4A_7C15);
            }
        });
    }
    let mut seen: HashMap<u64, u64> = HashMap::with_capacity(hashes.len());
    let of_row = |(row, hash): (usize, u64)| {
        let count = frame.screen.table.counts.as_ref().map_or(1, |counts| counts[row]);
        let (dealt, before) = (count.min(MOST_DEALT.into()), seen.entry(hash).or_default());
        let mut shares = [0.0; PARTS];
        for number in *before..*before + dealt {
            shares[(mixed(hash ^ mixed(number)) % PARTS as u64) as usize] += 1.0;
        }
        *before += dealt;
        // The error of those that were dealt is scaled to that of them all.
        let (even, scale) = (1.0 / PARTS as f32, (dealt as f32 / count as f32).sqrt());
        let shares = shares.map(|share| share / dealt as f32);
        if dealt == count { shares } else { shares.map(|share| even + (share - even) * scale) }
    };
    hashes.into_iter().enumerate().map(of_row).collect()
}

/// The last step of SplitMix64.
fn mixed(key: u64) -> u64 {
    let key = (key ^ key >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let key = (key ^ key >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    key ^ key >> 31
}
