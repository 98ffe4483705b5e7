//! A numeric column on the scales that the regression uses.

use std::f32::consts::PI;

use super::shapes::normal_scores;
use crate::math::linalg::{dot, product};
use crate::mixed::constants::{DAYS_SPANNED, LIGHT_TAILS, RANGE_COSINES, RANK_COSINES};
use crate::mixed::sample::Order;

/// Standardised values are cut off here, so that no sum of their powers overflows.
const FARTHEST: f64 = 1e6;
/// A normal distribution's central 80% spans this many standard deviations.
const CENTRAL_SPAN: f64 = 2.563;
/// The spacing of the frequencies of waves, in radians for each standard deviation. A peak of a
/// periodogram is about as wide.
pub(super) const SPACING: f32 = 1.4;

/// A column's ranks and values, standardised.
#[derive(Debug)]
pub(crate) struct Scales {
    /// Middle ranks as shares between 0 and 1, and NaN where missing.
    pub(crate) quantiles: Vec<f64>,
    /// The normal scores of the quantiles, and 0 where missing.
    pub(crate) scores: Vec<f64>,
    /// The values less their median, in units of their central spread; 0 where missing.
    values: Vec<f64>,
    /// The same for the logarithms of a positive column, if only those have light tails.
    logarithms: Option<Vec<f64>>,
    /// If the values could be dates, each row's number of days modulo 7.
    weekdays: Option<Vec<u8>>,
    /// The rows that have a value, from the least to the greatest.
    pub(crate) ascending: Vec<u32>,
    has_light_tails: bool,
    /// A hash of the ranks.
    pub(crate) fingerprint: u64,
}

impl Scales {
    /// `column` must have two different values.
    pub(crate) fn new(column: &[f64]) -> Self {
        let order = Order::new(column);
        let quantiles = order.quantiles();
        let ascending: Vec<u32> = order.present_rows().collect();
        let (values, scores) = (standardised(column, &ascending), normal_scores(&quantiles));
        let has_light_tails = correlation(&values, &scores) > LIGHT_TAILS;
        let needs_logarithms = !has_light_tails && column[ascending[0] as usize] > 0.0;
        let logarithms =
            needs_logarithms.then(|| Vec::from_iter(column.iter().map(|value| value.ln())));
        let logarithms = logarithms.map(|logarithms| standardised(&logarithms, &ascending));
        Self {
            has_light_tails,
            logarithms: logarithms.filter(|own| correlation(own, &scores) > LIGHT_TAILS),
            weekdays: weekdays(column, &ascending),
            scores,
            values,
            fingerprint: order.fingerprint(),
            quantiles,
            ascending,
        }
    }

    /// The values or else their logarithms, if their tails are light, and else the normal scores.
    ///
    /// Ranks would bend a linear relation, and put the same ripple into all columns that follow
    /// one another closely.
    pub(crate) fn working(&self) -> &[f64] {
        if self.has_light_tails {
            &self.values
        } else {
            self.logarithms.as_ref().unwrap_or(&self.scores)
        }
    }

    /// The rows of each value, from the least to the greatest.
    pub(crate) fn ties(&self) -> impl Iterator<Item = &[u32]> {
        self.ascending.chunk_by(|&a, &b| self.quantiles[a as usize] == self.quantiles[b as usize])
    }

    /// A label for each value, if any repeats.
    pub(crate) fn repeated_values(&self) -> Option<Vec<u32>> {
        let (mut labels, mut count) = (vec![0; self.quantiles.len()], 0);
        for tied in self.ties() {
            count += 1;
            tied.iter().for_each(|&row| labels[row as usize] = count);
        }
        ((count as usize) < self.ascending.len()).then_some(labels)
    }

    pub(crate) fn missing_rows(&self) -> Vec<usize> {
        (0..self.quantiles.len()).filter(|&row| self.quantiles[row].is_nan()).collect()
    }
}

/// The functions of one column of Z from which terms are built.
///
/// Single precision halves their memory and the time to screen them. A rounded function of Z is
/// still a function of Z.
#[derive(Debug)]
pub(crate) struct Predictor {
    /// The term that every fit has.
    pub(super) slope: Vec<f64>,
    /// The slope, then cosines over the ranks, then other curves.
    pub(super) shapes: Vec<Vec<f32>>,
    /// The standardised values, along which waves are sought.
    pub(super) positions: Vec<f32>,
    pub(super) phasors: [Vec<f32>; 2],
    pub(super) ascending: Vec<u32>,
    pub(super) quantiles: Vec<f32>,
}

impl Predictor {
    /// For targets on their [working](Scales::working) scale.
    pub(crate) fn on_values(scales: &Scales) -> Self {
        let (Scales { values, scores, .. }, slope) = (scales, scales.working());
        let (least, most) = slope.iter().fold((0.0, 0.0), |(a, b), &s| (s.min(a), s.max(b)));
        let share = |s: &f64| 0.025 + 0.95 * (s - least) / (most - least);
        let mut shapes = vec![single(slope)];
        shapes.extend(single_cosines(scales.quantiles.iter().copied(), RANK_COSINES));
        shapes.extend(single_cosines(slope.iter().map(share), RANGE_COSINES));
        shapes.extend([scores, values, &product(values, values)].map(|other| single(other)));
        if let Some(days) = &scales.weekdays {
            shapes
                .extend((0..7).map(|day| days.iter().map(|&own| f32::from(own == day)).collect()));
        }
        let positions = single(&scales.values);
        Self {
            slope: slope.to_vec(),
            shapes,
            phasors: phasors(&positions),
            positions,
            ascending: scales.ascending.clone(),
            quantiles: single(&scales.quantiles),
        }
    }
}

fn standardised(column: &[f64], ascending: &[u32]) -> Vec<f64> {
    // Halves, because differences of finite numbers can overflow.
    let at = |share: f64| {
        column[ascending[(share * (ascending.len() - 1) as f64).round() as usize] as usize] / 2.0
    };
    let spans = [at(0.9) - at(0.1), at(1.0) - at(0.0)].map(|span| span / CENTRAL_SPAN);
    let (centre, unit) = (at(0.5), spans.into_iter().find(|&span| span > 0.0).unwrap_or(1.0));
    let standard = |value: &f64| match (value / 2.0 - centre) / unit {
        value if value.is_nan() => 0.0,
        value => value.clamp(-FARTHEST, FARTHEST),
    };
    column.iter().map(standard).collect()
}

/// Dates are whole numbers that lie whole steps apart. A week is too short for the other terms, and
/// sparse dates have no near match.
fn weekdays(column: &[f64], ascending: &[u32]) -> Option<Vec<u8>> {
    let sorted = || ascending.iter().map(|&row| column[row as usize]);
    let first =
        sorted().all(|value| value.fract() == 0.0).then(|| column[ascending[0] as usize])?;
    let gaps = sorted().zip(sorted().skip(1)).map(|(a, b)| b - a);
    let step = gaps.filter(|&gap| gap > 0.0).reduce(f64::min)?;
    let days = |value: f64| (value - first) / step;
    let are_dates = DAYS_SPANNED.contains(&days(sorted().next_back()?))
        && sorted().all(|value| days(value).fract() == 0.0);
    are_dates.then(|| column.iter().map(|&value| (days(value) as u32 % 7) as u8).collect())
}

fn correlation(a: &[f64], b: &[f64]) -> f64 {
    let [mean_a, mean_b] = [a, b].map(|v| v.iter().sum::<f64>() / v.len() as f64);
    let moment = |a: &[f64], b: &[f64], means: f64| dot(a, b) / a.len() as f64 - means;
    moment(a, b, mean_a * mean_b)
        / (moment(a, a, mean_a * mean_a) * moment(b, b, mean_b * mean_b)).sqrt()
}

/// As [`cosines`](super::cosines), in single precision.
fn single_cosines(shares: impl Iterator<Item = f64>, count: usize) -> Vec<Vec<f32>> {
    let start = |u: f64| if u.is_nan() { (0.0, 0.0) } else { (1.0, (PI * u as f32).cos()) };
    let mut all = Vec::from(<[Vec<f32>; 2]>::from(shares.map(start).unzip::<_, _, _, _>()));
    for last in 1..count {
        let rows = all[1].iter().zip(&all[last]).zip(&all[last - 1]);
        all.push(rows.map(|((t, last), before)| 2.0 * t * last - before).collect());
    }
    all.split_off(1)
}

/// The cosine and sine of one spacing at each position.
fn phasors(positions: &[f32]) -> [Vec<f32>; 2] {
    let (sines, cosines) = positions.iter().map(|position| (SPACING * position).sin_cos()).unzip();
    [cosines, sines]
}

pub(super) fn single(values: &[f64]) -> Vec<f32> {
    values.iter().map(|&value| value as f32).collect()
}
