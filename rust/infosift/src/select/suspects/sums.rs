//! Finds the columns of which a numeric target is a sum, perhaps with signs or factors.

use super::target::LeakTarget;
use crate::base::Run;
use crate::coding::{NamedColumn, exact_coding, gather};
use crate::math::linalg::{dot, least_squares, remove_span};
use crate::select::constants::{
    EXCEPTIONS_TO_A_SUM, LEFT_BY_A_SUM, MOST_PARTS, NEAR_PARTS, NEGLIGIBLE_LENGTH, ROWS_PER_PART,
    ROWS_SUMMED,
};
use crate::select::frame::Candidate;
use crate::select::scan::sampled_rows;
use crate::select::selection::{Leak, Suspect};

pub(super) fn suspect(&LeakTarget { frame, run, .. }: &LeakTarget<'_>) -> Option<Suspect> {
    frame.scale.as_ref()?;
    let rows = sampled_rows(frame.weights.len(), ROWS_SUMMED);
    let counts = |one: &&Candidate<'_>| !one.raw.holds_labels() || one.coding().levels == 2;
    let amounts = frame.candidates.iter().filter(counts).map(|one| one.raw);
    // A start and an end may each look like an identifier.
    let times = frame.identifiers.iter().copied().filter(|raw| raw.are_times);
    let amounts = Vec::from_iter(amounts.chain(times));
    // A sum usually passes over its missing parts.
    let or_zero = |value: f64| if value.is_finite() { value } else { 0.0 };
    let values = |raw: &NamedColumn<'_>| {
        Vec::from_iter(raw.floats_from(raw.origin(), Some(&rows)).into_iter().map(or_zero))
    };
    let mut columns = Vec::from_iter(amounts.iter().map(|raw| values(raw)));
    let mut total = values(frame.target.raw);
    let (mut parts, mut left) = greedy_parts(&columns, &total, run)?;
    if dot(&left, &left) > LEFT_BY_A_SUM && dot(&left, &left) < 0.5 {
        // A few wrong totals should not hide the rule.
        let mut order = Vec::from_iter(0..left.len() as u32);
        order.sort_by(|&a, &b| left[a as usize].abs().total_cmp(&left[b as usize].abs()));
        order.truncate(((1.0 - EXCEPTIONS_TO_A_SUM) * left.len() as f64).ceil() as usize);
        columns.iter_mut().chain([&mut total]).for_each(|column| *column = gather(column, &order));
        (parts, left) = greedy_parts(&columns, &total, run)?;
    }
    let unexplained = Some(dot(&left, &left)).filter(|&left| left <= LEFT_BY_A_SUM)?;
    // A column that stood in for a part until that was found now has no weight.
    let units = Vec::from_iter(parts.iter().map(|&at| standardised(&columns[at])));
    let mut weights = least_squares(&units, &standardised(&total)).into_iter();
    parts.retain(|_| weights.next().is_some_and(|weight| weight * weight > unexplained.max(1e-16)));
    parts.sort_unstable();
    let parts = Vec::from_iter(parts.into_iter().map(|at| amounts[at]));
    (parts.len() > 1).then(|| Suspect::new(&parts, Leak::Sum, 1.0 - unexplained))
}

/// Forward selection by least squares. Returns the columns, and what they leave of the total once
/// that has length one.
fn greedy_parts(
    columns: &[Vec<f64>],
    total: &[f64],
    run: Run<'_>,
) -> Option<(Vec<usize>, Vec<f64>)> {
    // The rows that hold the commonest total can be fitted by any sparse columns.
    let commonest = exact_coding(&NamedColumn::numbers("", total)).sizes().into_iter().max()?;
    let telling = total.len() - commonest as usize;
    let (mut left, mut parts) = (standardised(total), Vec::new());
    let mut rests = Vec::from_iter(columns.iter().map(|column| standardised(column)));
    while parts.len() < MOST_PARTS.min(telling / ROWS_PER_PART) && !run.is_over() {
        let gain = |at: usize| {
            let length = dot(&rests[at], &rests[at]);
            if length > NEGLIGIBLE_LENGTH { dot(&rests[at], &left).powi(2) / length } else { 0.0 }
        };
        let (best, gain) =
            (0..rests.len()).map(|at| (at, gain(at))).max_by(|a, b| a.1.total_cmp(&b.1))?;
        // Of so many parts, one explains at least its share. Chance explains less than this.
        let by_chance = (2.0 * (rests.len() as f64).ln() + 2.0) / total.len() as f64;
        let unexplained = dot(&left, &left);
        let is_part = gain >= unexplained * by_chance.clamp(1.0 / MOST_PARTS as f64, 0.2);
        let best = if is_part { Some(best) } else { part_of_difference(&rests, &left) };
        let Some(best) = best.filter(|_| unexplained >= 1e-20) else { break };
        let unit = [standardised(&rests[best])];
        remove_span(std::slice::from_mut(&mut left), &unit);
        remove_span(&mut rests, &unit);
        parts.push(best);
    }
    (!parts.is_empty()).then_some((parts, left))
}

/// One of two nearby columns that tell nothing alone, and most of what is `left` together, as an end
/// and a start do of a duration.
fn part_of_difference(rests: &[Vec<f64>], left: &[f64]) -> Option<usize> {
    let moments = Vec::from_iter(rests.iter().map(|rest| (dot(rest, rest), dot(rest, left))));
    let least = dot(left, left) / 2.0;
    let tell_together = |a: usize, b: usize| {
        let slope = dot(&rests[a], &rests[b]) / moments[a].0;
        let length = moments[b].0 - slope * slope * moments[a].0;
        length > NEGLIGIBLE_LENGTH && (moments[b].1 - slope * moments[a].1).powi(2) > least * length
    };
    let near = |a: usize| (a + 1..rests.len()).take(NEAR_PARTS);
    (0..rests.len())
        .find(|&a| moments[a].0 > NEGLIGIBLE_LENGTH && near(a).any(|b| tell_together(a, b)))
}

/// Centred, and of length one unless it is constant.
fn standardised(values: &[f64]) -> Vec<f64> {
    let mean = values.iter().map(|value| value - values[0]).sum::<f64>() / values.len() as f64;
    let mut centred = Vec::from_iter(values.iter().map(|value| value - values[0] - mean));
    let length = dot(&centred, &centred).sqrt();
    let scale = if length.is_normal() { length.recip() } else { 0.0 };
    centred.iter_mut().for_each(|value| *value = if scale > 0.0 { *value * scale } else { 0.0 });
    centred
}
