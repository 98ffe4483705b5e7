//! Discounts the evidence of columns that follow their neighbours, when the residuals do too.
//!
//! The residuals decide and not the target: a slow driver that is in the sum costs the next column
//! nothing, and a slow remainder that a strong driver hid is allowed for once it shows.

use rayon::prelude::*;

use super::constants::{MOST_BLOCKS, ROWS_PER_KEY, SERIAL_RESIDUALS};
use super::frame::{Candidate, ModelFrame};
use super::model::Residuals;
use super::selection::HeldOut;
use crate::coding::Kind;
use crate::math::Series;
use crate::math::linalg::dot;
use crate::table::with_codes;

/// For each candidate, how many rows hold the evidence of one. Empty if the rows are independent.
pub(super) fn inflations(frame: &ModelFrame<'_, '_>, residuals: &Residuals<'_>) -> Vec<f64> {
    let ModelFrame { screen, target, candidates, .. } = frame;
    let is_serial = screen.series(target.position).is_some();
    // A table that is sorted by its target has no other order.
    if screen.table.series == Some(false) || !is_serial && runs(target) == target.coding().levels {
        return Vec::new();
    }
    let series = series_of(residuals);
    if !(is_serial || follows_neighbours(&series)) {
        return Vec::new();
    }
    // The residuals of a few blocks stay slow, but the blocks may be what makes a column slow.
    let are_blocks = is_in_blocks(target);
    let differs_by_block = |column: &Candidate<'_>| {
        let own = are_blocks.then(|| screen.series(column.position)).flatten();
        own.is_some_and(|own| screen.explains(target.position, own.values()))
    };
    let of = |column: &Candidate<'_>| {
        let is_spared = is_shared_key(frame, column) || differs_by_block(column);
        let own = (!is_spared).then(|| screen.series_beside(column.position, target.position));
        own.flatten().map_or(1.0, |own| screen.inflation_of(&series, own))
    };
    candidates.par_iter().map(of).collect()
}

fn runs(column: &Candidate<'_>) -> usize {
    with_codes!(column.coding().column(), |codes| codes.chunk_by(|a, b| a == b).count())
}

/// As in a table that was stacked from a few files, each of one class.
fn is_in_blocks(target: &Candidate<'_>) -> bool {
    runs(target) <= MOST_BLOCKS.min(target.raw.rows() / MOST_BLOCKS)
}

fn is_sorted(column: &Candidate<'_>) -> bool {
    with_codes!(column.coding().column(), |codes| {
        codes.is_sorted() || codes.iter().rev().is_sorted()
    })
}

/// Whether the table is sorted by a column whose many values several rows share, as bookings share a day.
/// Those rows would resemble each other in any order, so that is a finding and no cause to doubt one.
/// The caller's `series` overrules this.
fn is_shared_key(frame: &ModelFrame<'_, '_>, column: &Candidate<'_>) -> bool {
    let is_shared = || {
        let values = column.raw.relative_floats();
        (MOST_BLOCKS + 1..=values.len() / ROWS_PER_KEY)
            .contains(&values.chunk_by(|a, b| a == b).count())
    };
    frame.screen.table.series.is_none() && is_sorted(column) && is_shared()
}

fn series_of(residuals: &Residuals<'_>) -> Series {
    // Several outputs are summed with unequal weights, since their plain sum is zero.
    let of_row = |moments: &[[f32; 4]]| -> f64 {
        (1..).zip(moments).map(|(at, moment)| f64::from(at) * f64::from(moment[0])).sum()
    };
    Series::new(residuals.moments.chunks(residuals.outputs).map(of_row).collect())
}

fn follows_neighbours(series: &Series) -> bool {
    let values = series.values();
    let correlation = dot(&values[1..], &values[..values.len() - 1]) / dot(values, values);
    correlation * (values.len() as f64).sqrt() >= SERIAL_RESIDUALS
}

/// How the rows hang together, as far as that decides which may be held out.
#[derive(Debug, Clone)]
pub(super) struct ValidationScheme {
    pub(super) held_out: HeldOut,
    /// In a time series, the candidates that rise or fall from row to row.
    pub(super) clocks: Vec<usize>,
    /// Whether the first row is the latest.
    pub(super) falls: bool,
    /// How many rows hold the evidence of one, on a link to a column as slow as the residuals.
    pub(super) inflation: f64,
}

impl ValidationScheme {
    pub(super) const INDEPENDENT: Self =
        Self { held_out: HeldOut::Rows, clocks: Vec::new(), falls: false, inflation: 1.0 };

    /// Rows are in time order if the caller says so, or if they follow their neighbours and are
    /// sorted by a date or a number that never repeats. The terms with evidence leave `residuals`.
    pub(super) fn new(frame: &ModelFrame<'_, '_>, residuals: &Residuals<'_>) -> Self {
        let ModelFrame { screen, target, candidates, .. } = frame;
        let mut scheme = Self::INDEPENDENT;
        if screen.units.is_some() {
            return Self { held_out: HeldOut::Units, ..scheme };
        }
        let is_said = screen.table.series == Some(true);
        let has_order = screen.table.series.is_none() && screen.table.counts.is_none();
        if !is_said && (!has_order || is_sorted(target)) {
            return scheme;
        }
        let is_clock = |&at: &usize| {
            let Candidate { raw, feature, .. } = candidates[at];
            // A plain number that repeats may as well be a dose or a place.
            let counts_rows = || raw.relative_floats().windows(2).all(|pair| pair[0] != pair[1]);
            (raw.are_times || feature.kind == Kind::Numeric)
                && is_sorted(&candidates[at])
                && (raw.are_times || is_said || counts_rows())
        };
        let mut clocks = Vec::from_iter((0..candidates.len()).filter(is_clock));
        let has_time = is_said || !clocks.is_empty();
        // A run that is held out of a few blocks would have one class.
        if !has_time && is_in_blocks(target) {
            return scheme;
        }
        let dates = clocks.iter().map(|&at| candidates[at]).find(|clock| clock.raw.are_times);
        let series = series_of(residuals);
        let follows = follows_neighbours(&series);
        scheme.inflation = if follows { series.inflation(&series) } else { 1.0 };
        // A date may have taken up all that was serial.
        if !(is_said || follows || dates.is_some() && screen.series(target.position).is_some()) {
            return scheme;
        }
        scheme.held_out = if has_time { HeldOut::LaterRows } else { HeldOut::Runs };
        scheme.falls = dates.is_some_and(|dates| !dates.coding().indices().is_sorted());
        clocks.retain(|&at| !is_shared_key(frame, &candidates[at]));
        Self { clocks, ..scheme }
    }
}
