//! A numeric column on the scales that the regression uses.

use std::f32::consts::TAU;

use super::cosines::Cosines;
use super::steps::Direction;
use crate::math::linalg::{dot, product, single};
use crate::math::ranks::{Order, normal_quantile};
use crate::mixed::constants::{
    DAYS_SPANNED, LIGHT_TAILS, PAIRED_SHAPES, RANGE_COSINES, RANK_COSINES, SPACING,
};

/// Standardised values are cut off here, so that no sum of their powers overflows.
const FARTHEST: f64 = 1e6;
/// A normal distribution's central 80% spans this many standard deviations.
const CENTRAL_SPAN: f64 = 2.563;

/// In seconds, milliseconds, microseconds and nanoseconds.
const DAY_LENGTHS: [f64; 4] = [864e2, 864e5, 864e8, 864e11];

/// A column's ranks and values, standardised.
#[derive(Debug)]
pub(crate) struct Scales {
    /// Middle ranks as shares between 0 and 1, and NaN where missing.
    pub(crate) quantiles: Vec<f64>,
    /// The normal scores of the quantiles, and 0 where missing.
    pub(crate) scores: Vec<f64>,
    /// The values less their median, in units of their central spread; 0 where missing.
    values: Vec<f64>,
    /// What [`Self::working`] gives in their place if their tails are heavy.
    lightened: Option<Vec<f64>>,
    /// The rows that have a value, from the least to the greatest.
    pub(crate) ascending: Vec<u32>,
    /// A hash of the ranks.
    pub(crate) fingerprint: u64,
}

impl Scales {
    /// `column` must have two different values.
    pub(crate) fn new(column: &[f64]) -> Self {
        let order = Order::new(column);
        let quantiles = order.quantiles();
        let ascending: Vec<u32> = order.present_rows().collect();
        let (values, mut scores) = (standardised(column, &ascending), vec![0.0; column.len()]);
        for tied in ascending.chunk_by(|&a, &b| quantiles[a as usize] == quantiles[b as usize]) {
            let score = normal_quantile(quantiles[tied[0] as usize]);
            tied.iter().for_each(|&row| scores[row as usize] = score);
        }
        let is_light = |values: &Vec<f64>| correlation(values, &scores) > LIGHT_TAILS;
        let lightened = (!is_light(&values)).then(|| {
            let logarithms = || Vec::from_iter(column.iter().map(|value| value.ln()));
            let is_positive = column[ascending[0] as usize] > 0.0;
            let logarithms = is_positive.then(|| standardised(&logarithms(), &ascending));
            logarithms.filter(is_light).unwrap_or_else(|| scores.clone())
        });
        Self { quantiles, scores, values, lightened, ascending, fingerprint: order.fingerprint() }
    }

    /// The values or else their logarithms, if their tails are light, and else the normal scores.
    ///
    /// Ranks would bend a linear relation, and put the same ripple into all columns that follow
    /// one another closely.
    pub(crate) fn working(&self) -> &[f64] {
        self.lightened.as_ref().unwrap_or(&self.values)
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
}

/// The functions of one column of Z from which terms are built.
///
/// Single precision halves their memory and the time to screen them. A rounded function of Z is
/// still a function of Z.
#[derive(Debug)]
pub(crate) struct Covariate {
    /// The term that every fit has.
    pub(super) slope: Vec<f64>,
    /// The slope, then the first cosines over the ranks, then other curves.
    pub(super) shapes: Vec<Vec<f32>>,
    /// The further ones over the ranks, and those over the range.
    pub(super) cosines: [Cosines; 2],
    /// The standardised values, along which waves are sought.
    pub(super) positions: Vec<f32>,
    /// Of a wave of one spacing, in 65,536ths of a turn.
    pub(super) phases: Vec<i16>,
    /// The column itself, and then its cycles.
    pub(super) lines: Vec<Direction>,
}

impl Covariate {
    /// `scales` are those of `column`.
    pub(crate) fn new(column: &[f64], scales: &Scales) -> Self {
        let (Scales { values, scores, .. }, slope) = (scales, scales.working());
        let (least, most) = slope.iter().fold((0.0, 0.0), |(a, b), &s| (s.min(a), s.max(b)));
        let share = |s: &f64| 0.025 + 0.95 * (s - least) / (most - least);
        let mut shapes = vec![single(slope)];
        let cosines = [
            Cosines::new(scales.quantiles.iter().copied(), PAIRED_SHAPES..=RANK_COSINES),
            Cosines::new(slope.iter().map(share), 1..=RANGE_COSINES),
        ];
        shapes.extend((1..PAIRED_SHAPES).map(|degree| cosines[0].term(degree)));
        shapes.extend([scores, values, &product(values, values)].map(|other| single(other)));
        let mut lines =
            vec![Direction { values: single(slope), ascending: scales.ascending.clone() }];
        lines.extend(cycles(column, scales));
        shapes.extend(lines[1..].iter().flat_map(sevenths));
        let positions = single(&scales.values);
        let phases =
            positions.iter().map(|z| (z * SPACING / TAU * 65_536.0) as i64 as i16).collect();
        Self { slope: slope.to_vec(), shapes, cosines, phases, positions, lines }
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

/// Each row's place in the week and in the day, from 0 to 7, if the column could hold times.
pub(crate) fn cycles(column: &[f64], scales: &Scales) -> Vec<Direction> {
    let place = |seventh: f64| Vec::from_iter(column.iter().map(|v| (v / seventh).rem_euclid(7.0)));
    let sevenths = sevenths_of_cycles(column, &scales.ascending).into_iter();
    sevenths.map(|seventh| Direction::new(&place(seventh))).collect()
}

/// An indicator for each seventh of one of the [`cycles`].
pub(crate) fn sevenths(cycle: &Direction) -> impl Iterator<Item = Vec<f32>> {
    (0..7).map(|part| cycle.values.iter().map(|&own| f32::from(own as u8 == part)).collect())
}

/// A seventh of the week and of the day, for each unit of time in which these could be dates or
/// timestamps. Those cycles are too short for the other terms, and sparse times have no near match.
fn sevenths_of_cycles(column: &[f64], ascending: &[u32]) -> Vec<f64> {
    let sorted = || ascending.iter().map(|&row| column[row as usize]);
    let gaps = || sorted().zip(sorted().skip(1)).map(|(a, b)| b - a).filter(|&gap| gap > 0.0);
    let (span, step) = (gaps().sum::<f64>(), gaps().fold(f64::INFINITY, f64::min));
    let is_day = |day: &f64| DAYS_SPANNED.contains(&(span / day));
    let is_whole = || step.fract() == 0.0 && gaps().all(|gap| (gap / step).fract() == 0.0);
    let clocks = DAY_LENGTHS.into_iter().filter(|day| is_day(day) && *day > step);
    let dates = Some(step).filter(|step| is_day(step) && is_whole());
    clocks.flat_map(|day| [day, day / 7.0]).chain(dates).collect()
}

fn correlation(a: &[f64], b: &[f64]) -> f64 {
    let [mean_a, mean_b] = [a, b].map(|v| v.iter().sum::<f64>() / v.len() as f64);
    let moment = |a: &[f64], b: &[f64], means: f64| dot(a, b) / a.len() as f64 - means;
    moment(a, b, mean_a * mean_b)
        / (moment(a, a, mean_a * mean_a) * moment(b, b, mean_b * mean_b)).sqrt()
}
