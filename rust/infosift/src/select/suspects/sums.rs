//! Finds the columns of which a numeric target is a sum, perhaps with signs or factors.

use super::target::LeakTarget;
use crate::base::Run;
use crate::math::linalg::{dot, least_squares, remove_span};
use crate::select::constants::{
    EXCEPTIONS_TO_A_SUM, LEFT_BY_A_SUM, MOST_PARTS, ROWS_PER_PART, ROWS_SUMMED,
};
use crate::select::problem::Problem;
use crate::select::scan::is_sampled;
use crate::select::selection::{Leak, Suspect};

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
    let amounts = problem.candidates.iter().map(|one| one.raw);
    let amounts = Vec::from_iter(amounts.filter(|raw| !raw.holds_labels()));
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
            if length > 1e-9 { dot(&rests[at], &left).powi(2) / length } else { 0.0 }
        };
        let (best, gain) =
            (0..rests.len()).map(|at| (at, gain(at))).max_by(|a, b| a.1.total_cmp(&b.1))?;
        // Of so many parts, one explains at least its share. Chance explains less than this.
        let by_chance = (2.0 * (rests.len() as f64).ln() + 2.0) / total.len() as f64;
        let unexplained = dot(&left, &left);
        if unexplained < 1e-20 || gain < unexplained * by_chance.clamp(1.0 / MOST_PARTS as f64, 0.2)
        {
            break;
        }
        let unit = [standardised(&rests[best])];
        remove_span(std::slice::from_mut(&mut left), &unit);
        remove_span(&mut rests, &unit);
        parts.push(best);
    }
    (!parts.is_empty()).then_some((parts, left))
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
