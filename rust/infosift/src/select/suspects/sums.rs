//! Finds the columns of which a numeric target is a sum, perhaps with signs or factors.

use super::target::LeakTarget;
use crate::base::Run;
use crate::math::linalg::{dot, least_squares, remove_span};
use crate::select::constants::{
    EXCEPTIONS_TO_A_SUM, LEFT_BY_A_SUM, MOST_PARTS, NEAR_PARTS, ROWS_PER_PART, ROWS_SUMMED,
};
use crate::select::problem::{Candidate, Problem};
use crate::select::scan::is_sampled;
use crate::select::selection::{Leak, Suspect};

/// A column that keeps less of its squared length is spanned by the parts so far.
const NEGLIGIBLE: f64 = 1e-13;

pub(super) fn suspect(
    problem: &Problem<'_, '_>,
    target: &LeakTarget<'_>,
    run: Run<'_>,
) -> Option<Suspect> {
    let (values, _) = problem.numbers.as_ref()?;
    let stands_for = target.weights.len() as f64 / ROWS_SUMMED;
    let rows = Vec::from_iter(
        (0..values.len() as u32).filter(|&row| is_sampled(row as usize, stands_for)),
    );
    let counts = |one: &&Candidate<'_>| !one.raw.holds_labels() || one.feature.finest().levels == 2;
    let amounts = problem.candidates.iter().filter(counts).map(|one| one.raw);
    // A start and an end may each look like an identifier.
    let times = problem.identifiers.iter().copied().filter(|raw| raw.are_times);
    let amounts = Vec::from_iter(amounts.chain(times));
    // A sum usually passes over its missing parts.
    let or_zero = |value: f64| if value.is_finite() { value } else { 0.0 };
    let mut columns = Vec::from_iter(amounts.iter().map(|raw| {
        Vec::from_iter(raw.floats_from(raw.origin(), Some(&rows)).into_iter().map(or_zero))
    }));
    let mut total = Vec::from_iter(rows.iter().map(|&row| values[row as usize]));
    let (mut parts, mut left) = greedy_parts(&columns, &total, run)?;
    if dot(&left, &left) > LEFT_BY_A_SUM && dot(&left, &left) < 0.5 {
        // A few wrong totals should not hide the rule.
        let mut order = Vec::from_iter(0..left.len());
        order.sort_by(|&a, &b| left[a].abs().total_cmp(&left[b].abs()));
        order.truncate(((1.0 - EXCEPTIONS_TO_A_SUM) * left.len() as f64).ceil() as usize);
        for column in columns.iter_mut().chain([&mut total]) {
            *column = order.iter().map(|&row| column[row]).collect();
        }
        (parts, left) = greedy_parts(&columns, &total, run)?;
    }
    let unexplained = Some(dot(&left, &left)).filter(|&left| left <= LEFT_BY_A_SUM)?;
    // A column that stood in for a part until that was found now has no weight.
    let units = Vec::from_iter(parts.iter().map(|&at| standardised(&columns[at])));
    let mut weights = least_squares(&units, &standardised(&total)).into_iter();
    parts.retain(|_| weights.next().is_some_and(|weight| weight * weight > unexplained.max(1e-16)));
    parts.sort_unstable();
    let columns = Vec::from_iter(parts.into_iter().map(|at| amounts[at].name.clone()));
    (columns.len() > 1).then_some(Suspect {
        columns,
        leak: Leak::Sum,
        explained: 1.0 - unexplained,
    })
}

/// Forward selection by least squares. Returns the columns, and what they leave of the total once
/// that has length one.
fn greedy_parts(
    columns: &[Vec<f64>],
    total: &[f64],
    run: Run<'_>,
) -> Option<(Vec<usize>, Vec<f64>)> {
    // The rows that hold the commonest total can be fitted by any sparse columns.
    let mut sorted = total.to_vec();
    sorted.sort_by(f64::total_cmp);
    let telling = total.len() - sorted.chunk_by(|a, b| a == b).map(<[_]>::len).max()?;
    let (mut left, mut parts) = (standardised(total), Vec::new());
    let mut rests = Vec::from_iter(columns.iter().map(|column| standardised(column)));
    while parts.len() < MOST_PARTS.min(telling / ROWS_PER_PART) && !run.is_over() {
        let gain = |at: usize| {
            let length = dot(&rests[at], &rests[at]);
            if length > NEGLIGIBLE { dot(&rests[at], &left).powi(2) / length } else { 0.0 }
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
        length > NEGLIGIBLE && (moments[b].1 - slope * moments[a].1).powi(2) > least * length
    };
    let near = |a: usize| (a + 1..rests.len()).take(NEAR_PARTS);
    (0..rests.len()).find(|&a| moments[a].0 > NEGLIGIBLE && near(a).any(|b| tell_together(a, b)))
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
