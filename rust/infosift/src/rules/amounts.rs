//! A column read as numbers or dates, even if it holds them as text.

use super::constants::{LEAST_NUMBERS, MOSTLY_NUMBERS};
use super::table::{MISSING, WorkingColumn};
use crate::coding::NamedColumn;
use crate::math::calendar::day_number;

/// The shape of a column is judged by this many of its quantiles.
const QUANTILES: usize = 100;

pub(super) struct Amounts {
    /// For each code. NaN for what is no finite number, or has been set aside.
    pub(super) values: Vec<f64>,
    pub(super) are_times: bool,
    /// What the values are counted from.
    pub(super) origin: i128,
    /// A skewed column is read on a log scale, which turns linear within this distance of zero.
    linear_within: Option<f64>,
}

impl Amounts {
    pub(super) fn of(raw: &NamedColumn<'_>, column: &WorkingColumn<'_>) -> Option<Self> {
        let labels = column.given.labels;
        let (mut values, mut are_times) = (Vec::new(), raw.are_times);
        // Floats would merge huge neighbouring integers. Times that near do not matter.
        let origin = if are_times { 0 } else { raw.origin() };
        if column.given.is_ordered {
            values = raw.floats_from(origin, Some(&column.given.first_rows[..column.given.levels]));
        } else if !labels.is_empty() {
            // Digits that begin with 0 are a code.
            let is_code = |text: &String| matches!(text.as_bytes(), [b'0', b'0'..=b'9', ..]);
            are_times = labels.iter().take(QUANTILES).any(|text| day_of(text).is_some());
            let read =
                |text: &String| if are_times { day_of(text) } else { text.trim().parse().ok() };
            if are_times || !labels.iter().any(is_code) {
                values = labels.iter().map(|text| read(text).unwrap_or(f64::NAN)).collect();
            }
        }
        values.iter_mut().filter(|value| value.is_infinite()).for_each(|value| *value = f64::NAN);
        let rows = values.iter().zip(&column.counts).filter(|(value, _)| !value.is_nan());
        let rows: f64 = rows.map(|(_, &rows)| f64::from(rows)).sum();
        (rows >= LEAST_NUMBERS.max(MOSTLY_NUMBERS * column.present as f64)).then_some(Self {
            values,
            are_times,
            origin,
            linear_within: None,
        })
    }

    /// NaN for a missing cell.
    pub(super) fn of_code(&self, code: u32) -> f64 {
        if code == MISSING { f64::NAN } else { self.values[code as usize] }
    }

    /// The value and the rows of each code that has both, rising.
    pub(super) fn sorted(&self, column: &WorkingColumn<'_>) -> Sorted {
        let all =
            self.values.iter().zip(&column.counts).filter(|(v, rows)| !v.is_nan() && **rows > 0);
        let mut all = Vec::from_iter(all.map(|(&value, &rows)| (value, rows)));
        all.sort_by(|a, b| a.0.total_cmp(&b.0));
        all.dedup_by(|next, first| {
            first.1 += if next.0 == first.0 { next.1 } else { 0 };
            next.0 == first.0
        });
        let mut rows = 0;
        let ends = all.iter().map(|one| {
            rows += one.1;
            rows
        });
        Sorted { ends: ends.collect(), values: all.into_iter().map(|one| one.0).collect() }
    }

    /// Takes the scale on which a normal law fits the bulk of the values better.
    pub(super) fn choose_scale(&mut self, sorted: &Sorted) {
        let bulk = Vec::from_iter(
            (3..QUANTILES - 2).map(|at| sorted.quantile(at as f64 / QUANTILES as f64)),
        );
        let mut sizes =
            Vec::from_iter(bulk.iter().map(|value| value.abs()).filter(|&size| size > 0.0));
        sizes.sort_by(f64::total_cmp);
        let likelihood = |linear_within| {
            let on = Self { values: Vec::new(), are_times: false, origin: 0, linear_within };
            let mean = |of: &dyn Fn(f64) -> f64| {
                bulk.iter().map(|&x| of(x)).sum::<f64>() / bulk.len() as f64
            };
            let middle = mean(&|x| on.scaled(x));
            mean(&|x| on.slope(x).ln()) - mean(&|x| (on.scaled(x) - middle).powi(2)).ln() / 2.0
        };
        let logs = sizes.get(sizes.len() / 10).map(|size| size / 2.0);
        self.linear_within =
            logs.filter(|_| !self.are_times && likelihood(logs) > likelihood(None));
    }

    pub(super) fn scaled(&self, value: f64) -> f64 {
        self.linear_within.map_or(value, |unit| (value / unit).asinh())
    }

    /// The derivative of [`Self::scaled`].
    pub(super) fn slope(&self, value: f64) -> f64 {
        self.linear_within.map_or(1.0, |unit| 1.0 / value.hypot(unit))
    }
}

/// A column's distinct values, rising.
pub(super) struct Sorted {
    pub(super) values: Vec<f64>,
    /// The rows that hold each value or a lower one.
    ends: Vec<u32>,
}

impl Sorted {
    /// The rows that hold the values at these positions.
    pub(super) fn rows(&self, from: usize, to: usize) -> u32 {
        let before = |at: usize| at.checked_sub(1).map_or(0, |last| self.ends[last]);
        before(to) - before(from)
    }

    pub(super) fn all_rows(&self) -> u32 {
        self.rows(0, self.values.len())
    }

    pub(super) fn position_of(&self, share: f64) -> usize {
        let rows = share * f64::from(self.all_rows());
        self.ends.partition_point(|&end| f64::from(end) < rows).min(self.values.len() - 1)
    }

    pub(super) fn quantile(&self, share: f64) -> f64 {
        self.values[self.position_of(share)]
    }
}

/// The days from 1970 to a date such as 2020-01-31, or to a moment such as 2020-01-31 10:15:00.
pub(super) fn day_of(text: &str) -> Option<f64> {
    if let Some((day, clock)) = text.split_once([' ', 'T']) {
        let parts = clock.trim_end_matches('Z').split(':').zip([24.0, 1440.0, 86_400.0]);
        let time: Option<f64> =
            parts.map(|(part, all)| Some(part.parse::<f64>().ok()? / all)).sum();
        return Some(day_of(day)? + time.filter(|_| clock.contains(':'))?);
    }
    let [.., b'-', _, _, b'-', _, _] = text.as_bytes() else { return None };
    let part = |range: std::ops::Range<usize>| text.get(range)?.parse::<u16>().ok().map(i64::from);
    let (year, month, day) = (part(0..4)?, part(5..7)?, part(8..text.len())?);
    day_number(year, month, day)
}
