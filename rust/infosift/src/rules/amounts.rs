//! A column read as numbers or dates, even if it holds them as text.

use super::constants::{LEAST_NUMBERS, MOSTLY_NUMBERS, QUANTILES};
use crate::coding::NamedColumn;
use crate::math::calendar::day_number;

pub(super) struct Amounts {
    /// For each code. NaN for what is no finite number, or is a mark for a missing one.
    pub(super) values: Vec<f64>,
    pub(super) are_times: bool,
    /// What the values are counted from.
    pub(super) origin: f64,
    pub(super) distribution: Distribution,
}

impl Amounts {
    /// Each code comes with its first row, and with the number of its rows.
    pub(super) fn of(raw: &NamedColumn<'_>, first_rows: &[u32], counts: &[u32]) -> Option<Self> {
        let labels = &raw.texts;
        let are_times = match labels.is_empty() {
            true => raw.are_times,
            false => labels.iter().take(QUANTILES).any(|text| day_of(text).is_some()),
        };
        // Floats would merge huge neighbouring integers. Times that near do not matter.
        let origin = if raw.are_times { 0 } else { raw.origin() };
        // Digits that begin with 0 are a code.
        let is_code = |text: &String| matches!(text.as_bytes(), [b'0', b'0'..=b'9', ..]);
        let read = |text: &String| if are_times { day_of(text) } else { text.trim().parse().ok() };
        let mut values = if labels.is_empty() && !raw.holds_labels() {
            raw.floats_from(origin, Some(&first_rows[..counts.len()]))
        } else if are_times || !labels.iter().any(is_code) {
            labels.iter().map(|text| read(text).unwrap_or(f64::NAN)).collect()
        } else {
            return None;
        };
        values.iter_mut().filter(|value| value.is_infinite()).for_each(|value| *value = f64::NAN);
        let distribution = Distribution::new(values.iter().copied().zip(counts.iter().copied()));
        let least = LEAST_NUMBERS.max(MOSTLY_NUMBERS * f64::from(counts.iter().sum::<u32>()));
        let is_enough = f64::from(distribution.all_rows()) >= least;
        is_enough.then_some(Self { values, are_times, origin: origin as f64, distribution })
    }

    /// NaN for a missing cell.
    pub(super) fn of_code(&self, code: u32) -> f64 {
        self.values.get(code as usize).copied().unwrap_or(f64::NAN)
    }
}

/// A column's distinct values, rising.
pub(super) struct Distribution {
    pub(super) values: Vec<f64>,
    /// The rows that hold each value or a lower one.
    ends: Vec<u32>,
}

impl Distribution {
    /// Of values that come with their rows. NaN is left out.
    pub(super) fn new(all: impl IntoIterator<Item = (f64, u32)>) -> Self {
        let mut all = Vec::from_iter(all);
        all.retain(|&(value, rows)| !value.is_nan() && rows > 0);
        all.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let (mut values, mut ends) = (Vec::with_capacity(all.len()), Vec::with_capacity(all.len()));
        for equal in all.chunk_by(|a, b| a.0 == b.0) {
            values.push(equal[0].0);
            ends.push(equal.iter().fold(*ends.last().unwrap_or(&0), |rows, one| rows + one.1));
        }
        Self { values, ends }
    }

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
