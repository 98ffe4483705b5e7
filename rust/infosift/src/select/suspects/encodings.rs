//! Finds a target encoding that was made on the same rows.
//!
//! An honest estimate of a group's mean misses the mean of its rows by their sampling error. One
//! that was made from these rows misses it by much less, and one that leaves each row out falls
//! within its group as the target rises.

use rayon::prelude::*;

use super::target::LeakTarget;
use crate::coding::{Coding, Kind, NamedColumn, exact_coding};
use crate::math::linalg::{dot, least_squares};
use crate::select::constants::{
    LEAST_GROUPS, LEFT_OUT_CORRELATION, MISSED_BY_AN_ENCODING, OFFSET_OF_AN_ENCODING,
    ROWS_GLANCED_AT, SUSPECT_EVIDENCE,
};
use crate::select::frame::Candidate;
use crate::select::model::ChiSquare;
use crate::select::scan::sampled_rows;
use crate::select::selection::{Leak, Suspect};

/// The target's values, or the indicator of one of its classes.
struct Averaged {
    values: Vec<f64>,
    mean: f64,
    deviation: f64,
    range: (f64, f64),
}

pub(super) fn suspects(LeakTarget { frame, response, run, .. }: &LeakTarget<'_>) -> Vec<Suspect> {
    let (rows, tries) = (frame.weights.len(), frame.candidates.len() as f64);
    // The mean of an aggregated row is not that of its observations.
    if frame.screen.table.counts.is_some() {
        return Vec::new();
    }
    let glanced = sampled_rows(rows, ROWS_GLANCED_AT);
    let grouped = frame.candidates.iter().filter(|one| one.coding().levels >= LEAST_GROUPS);
    let amounts = grouped.clone().map(|one| one.raw).filter(|raw| !raw.holds_labels());
    let amounts = Vec::from_iter(amounts.map(|raw| (raw, raw.floats_from(0, Some(&glanced)))));
    let labels = Vec::from_iter(grouped.filter(|one| one.feature.kind == Kind::Categorical));

    let own = (!frame.target.raw.holds_labels()).then(|| frame.target.raw.floats_from(0, None));
    let indicator = |class| (0..rows).map(|row| response.observed(row, class).into()).collect();
    let mut found: Vec<Suspect> = Vec::new();
    for values in own.into_iter().chain((0..response.classes().unwrap_or(0)).map(indicator)) {
        if amounts.is_empty() || run.is_over() {
            break;
        }
        let averaged = Averaged::new(values);
        let check = |(raw, glance): &(&NamedColumn<'_>, Vec<f64>)| {
            let is_new = found.iter().all(|other| other.columns[0] != raw.name);
            if !is_new || run.is_over() || !averaged.may_give(glance, 2.0) {
                return None;
            }
            let values =
                Some(raw.floats_from(0, None)).filter(|all| averaged.may_give(all, 1.0))?;
            let left_out = |one: &&Candidate<'_>| averaged.by_others(&values, one.coding(), tries);
            let explained = averaged
                .by_means(&values, &exact_coding(raw), tries)
                .or_else(|| labels.iter().find_map(left_out))?;
            Some(Suspect::new(&[raw], Leak::Encoding, explained))
        };
        let more: Vec<_> = amounts.par_iter().filter_map(check).collect();
        found.extend(more);
    }
    found
}

impl Averaged {
    fn new(values: Vec<f64>) -> Self {
        let mean = values.iter().sum::<f64>() / values.len() as f64;
        let variance = values.iter().map(|v| (v - mean).powi(2)).sum::<f64>() / values.len() as f64;
        let range = values.iter().fold((mean, mean), |(low, high), &v| (low.min(v), high.max(v)));
        Self { values, mean, deviation: variance.sqrt(), range }
    }

    /// Means lie within the range of what is averaged, and around its own mean.
    fn may_give(&self, means: &[f64], slack: f64) -> bool {
        let (present, margin) =
            (|| means.iter().filter(|mean| !mean.is_nan()), 0.05 * self.deviation);
        let offset = present().sum::<f64>() / present().count() as f64 - self.mean;
        offset.abs() <= slack * OFFSET_OF_AN_ENCODING * self.deviation
            && present().all(|mean| (self.range.0 - margin..=self.range.1 + margin).contains(mean))
    }

    /// For each row that has one of these `values`: its group, that value and the target's, both
    /// less the target's mean.
    fn present(&self, values: &[f64], groups: &Coding) -> Vec<(usize, f64, f64)> {
        let rows = groups.indices().into_iter().zip(values).zip(&self.values);
        let rows = rows.map(|((group, x), y)| (group as usize, x - self.mean, y - self.mean));
        rows.filter(|row| !row.1.is_nan()).collect()
    }

    /// The share of the target that the column explains, if its values give the means of their own
    /// rows too well. Smoothing draws the mean of n rows in by n / (n + m), for some m.
    fn by_means(&self, values: &[f64], groups: &Coding, tries: f64) -> Option<f64> {
        let present = self.present(values, groups);
        let mut sums = group_sums(&present, groups.levels);
        sums.retain(|sum| sum[0] > 0.0);
        let column = |of: fn(&[f64; 3]) -> f64| {
            Vec::from_iter(sums.iter().map(|sum| of(sum) / sum[0].sqrt()))
        };
        let (means, rows) = (column(|sum| sum[2]), present.len() as f64);
        let terms = [column(|sum| sum[1]), column(|sum| sum[1] / sum[0]), column(|sum| sum[0])];
        let weights = least_squares(&terms, &means);
        let fitted: f64 =
            terms.iter().zip(&weights).map(|(term, weight)| weight * dot(term, &means)).sum();
        let spread: f64 = present.iter().map(|row| row.2 * row.2).sum();
        let between = dot(&means, &means);
        let (groups, within) = (sums.len() as f64, spread - between);
        // Were the column honest, this would be a χ² statistic.
        let missed = ChiSquare {
            value: (between - fitted) * (rows - groups) / within,
            freedom: groups - 3.0,
        };
        let evidence = (-missed.log_ratio()).min((rows - groups) * 2.0);
        (groups >= LEAST_GROUPS as f64
            && within > 1e-9 * spread
            && dot(&terms[0], &means) >= 0.9 * dot(&terms[0], &terms[0])
            && between - fitted <= MISSED_BY_AN_ENCODING * between
            && missed.value <= MISSED_BY_AN_ENCODING * missed.freedom
            && evidence >= SUSPECT_EVIDENCE + tries.ln())
        .then_some(between / spread)
    }

    /// The squared correlation with the target within the groups, if the column is the mean of each
    /// row's others. Those fall by 1 / (n − 1) as the row's own value rises by one.
    fn by_others(&self, values: &[f64], groups: &Coding, tries: f64) -> Option<f64> {
        let present = self.present(values, groups);
        let (sums, mut moments, mut free) = (group_sums(&present, groups.levels), [0.0; 3], 0.0);
        for (group, value, own) in present {
            let [rows, of_values, of_own] = sums[group];
            let (x, y) = ((value - of_values / rows) * (rows - 1.0), own - of_own / rows);
            moments = [moments[0] + x * x, moments[1] + x * y, moments[2] + y * y];
            free += 1.0 - 1.0 / rows;
        }
        let correlation = moments[1] / (moments[0] * moments[2]).sqrt();
        let (share, slope) = (correlation * correlation, -moments[1] / moments[2]);
        (correlation <= -LEFT_OUT_CORRELATION
            && slope <= 1.1
            && free * share / 2.0 >= SUSPECT_EVIDENCE + 2.0 * tries.ln())
        .then_some(share)
    }
}

/// For each group the number of its rows, and the sums of their two values.
fn group_sums(rows: &[(usize, f64, f64)], groups: usize) -> Vec<[f64; 3]> {
    let mut sums = vec![[0.0; 3]; groups];
    for &(group, value, own) in rows {
        sums[group] = [sums[group][0] + 1.0, sums[group][1] + value, sums[group][2] + own];
    }
    sums
}
