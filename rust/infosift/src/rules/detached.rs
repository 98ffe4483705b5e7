//! Numbers and dates that stand apart from the rest of their column.

use super::amounts::{Amounts, Sorted, day_of};
use super::constants::{
    APART, CLUSTER_GAP, EVEN_MARK, HEAP, LEAST_VALUES, LONE_GAP, MOST_BEYOND, MOST_DETACHED,
    MOST_SCATTERED, MOST_ZEROS, NARROW, ROUNDED_DIGITS, STEPS_APART, SURE_MARK,
};
use super::findings::{Cause, Finding, Suggestion};
use super::table::WorkingColumn;

/// Where calendars begin and end, and what people type for "never".
const SENTINEL_DAYS: [&str; 9] = [
    "0001-01-01",
    "1753-01-01",
    "1899-12-30",
    "1899-12-31",
    "1900-01-01",
    "1970-01-01",
    "2099-12-31",
    "2999-12-31",
    "9999-12-31",
];
const TICKS_IN_A_DAY: [f64; 5] = [1.0, 864e2, 864e5, 864e8, 864e11];

/// Lists the marks for missing values, such as −999, and sets them aside among the amounts.
pub(super) fn sentinels(
    column: &WorkingColumn<'_>,
    position: usize,
    amounts: &mut Amounts,
) -> Vec<Finding> {
    let sorted = amounts.sorted(column);
    let values = &sorted.values;
    let days = SENTINEL_DAYS.map(|text| day_of(text).unwrap_or_default());
    let look = |value: f64| match amounts.are_times {
        true => look_of_time(value, &days),
        false => look_of_number(value),
    };
    let marks = (0..values.len()).filter_map(|at| Some((at, look(values[at])?)));
    let marks = Vec::from_iter(marks);
    let unmarked = |from: usize, to: usize| {
        let within =
            marks.iter().filter(|mark| (from..to).contains(&mark.0) && values[mark.0] != 0.0);
        sorted.rows(from, to) - within.map(|mark| sorted.rows(mark.0, mark.0 + 1)).sum::<u32>()
    };
    let below = |value: f64| values.partition_point(|&other| other < value);
    let (median, all) = (sorted.quantile(0.5), f64::from(sorted.all_rows()));
    let found = marks.iter().filter_map(|&(at, probability)| {
        let (value, rows) = (values[at], sorted.rows(at, at + 1));
        let reach = (value - median).abs() / 2.0;
        let around = unmarked(below(value - reach).min(at), at)
            + unmarked(at + 1, below(value + reach).max(at + 1));
        let beyond = if value < median { unmarked(0, at) } else { unmarked(at + 1, values.len()) };
        let is_apart =
            reach > 0.0 && around <= rows / APART && f64::from(beyond) <= MOST_BEYOND * all;
        let is_only_negative = value <= -1.0 && unmarked(0, below(0.0)) == 0;
        // A small number is as often meant, and a zero that many rows share means "none".
        let is_plain = amounts.are_times || value.abs() > 100.0 || value < -9.0;
        let has_company = probability > EVEN_MARK && is_plain || rows >= 3 || value == 0.0;
        let is_rare = f64::from(rows) <= all * if value == 0.0 { MOST_ZEROS } else { 0.5 };
        let inward = |steps: usize| {
            values.get(if value < median { at + steps } else { at.wrapping_sub(steps) })
        };
        let is_steps_away = inward(1).zip(inward(3)).is_some_and(|(next, third)| {
            (value - next).abs() >= STEPS_APART * (next - third).abs() / 2.0
        });
        let is_beside_mark = marks.iter().any(|mark| mark.0.abs_diff(at) == 1 && value > 9.0);
        // The least amounts of a skewed column lie far apart themselves.
        let is_below_all = is_only_negative
            && inward(1).is_some_and(|&next| next >= STEPS_APART)
            && inward(3).is_some();
        let varies = if is_plain {
            values.len() >= 3
        } else {
            is_steps_away || is_beside_mark || is_below_all
        };
        ((is_apart || is_only_negative) && has_company && is_rare && varies)
            .then_some((value, probability))
    });
    let found = Vec::from_iter(found);
    let probability = |value: f64| Some(found.iter().find(|one| one.0 == value)?.1);
    let findings =
        column.codes.iter().enumerate().filter(|_| !found.is_empty()).filter_map(|(row, &code)| {
            let missing = || Some(Suggestion::Text(String::new()));
            probability(amounts.of_code(code))
                .map(|p| Finding::new((row, position), p, missing(), Cause::Sentinel))
        });
    let findings = findings.collect();
    amounts
        .values
        .iter_mut()
        .filter(|value| probability(**value).is_some())
        .for_each(|value| *value = f64::NAN);
    findings
}

/// How likely a number of this look is a mark, if it stands apart: 999, −99.9, 98, 7777, −1 or 0.
fn look_of_number(value: f64) -> Option<f64> {
    let hundredths = (value.abs() * 100.0).round();
    if (value.abs() * 100.0 - hundredths).abs() > 0.01 || hundredths > 1e15 {
        return None;
    }
    let mut digits = hundredths as u64;
    for _ in 0..2 {
        digits /= if digits.is_multiple_of(10) { 10 } else { 1 };
    }
    let ones = (10_u64.pow(digits.checked_ilog10().unwrap_or(0) + 1) - 1) / 9;
    let is_whole = value.fract() == 0.0;
    if digits == 9 * ones && (value <= -9.0 || value >= 99.0) {
        Some(SURE_MARK)
    } else {
        let is_near_nines = ones > 1
            && (digits < 9 * ones && digits + 2 >= 9 * ones
                || digits == 8 * ones
                || digits == 7 * ones);
        (is_whole && is_near_nines || [-1.0, 0.0, 9.0].contains(&value)).then_some(EVEN_MARK)
    }
}

/// The unit of the ticks is not known, so each is tried, at the first and last second of a day.
fn look_of_time(ticks: f64, days: &[f64]) -> Option<f64> {
    let is_day = |day: f64| {
        TICKS_IN_A_DAY.iter().any(|unit| {
            [0.0, 1.0 - 1.0 / 864e2]
                .iter()
                .any(|time| (ticks / unit - day - time).abs() < 1.2e-5 * time + 1e-9)
        })
    };
    match days.iter().find(|&&day| if day == 0.0 { ticks == 0.0 } else { is_day(day) })? {
        // The end of time is how many tables say "still open".
        &day if day > 0.0 => Some(EVEN_MARK),
        _ => Some(SURE_MARK),
    }
}

/// Which values of a column are outliers, unless the rest of their rows accounts for them.
#[derive(Debug, Clone, Copy)]
pub(super) enum Outliers {
    /// Those below the first bound or above the second. An empty stretch parts them from the bulk,
    /// or their digits do.
    Beyond(f64, f64),
    /// All but this one, which most rows hold while the others scatter on both sides of it.
    Around(f64),
}

impl Outliers {
    pub(super) fn of(sorted: &Sorted, amounts: &Amounts) -> Option<Self> {
        let (values, all) = (&sorted.values, f64::from(sorted.all_rows()));
        let (middle, count) = (sorted.position_of(0.5), values.len());
        let share = |from: usize, to: usize| f64::from(sorted.rows(from, to)) / all;
        let rest = 1.0 - share(middle, middle + 1);
        if rest <= MOST_SCATTERED {
            // Values that were meant heap on round numbers, or thin out from a zero or a limit.
            let heaviest = (0..count).filter(|&at| at != middle).map(|at| sorted.rows(at, at + 1));
            let is_heaped = f64::from(heaviest.max()?) > HEAP * rest * all + 1.0;
            let is_two_sided = share(0, middle).min(share(middle + 1, count)) >= rest / 5.0;
            let scatters =
                values[middle] != 0.0 && count > LEAST_VALUES && is_two_sided && !is_heaped;
            return scatters.then_some(Self::Around(values[middle]));
        }
        // Numbers that were not rounded, and lie only beyond all that were, have another source.
        let is_rounded = |&value: &f64| {
            let units = value * 10_f64.powf(ROUNDED_DIGITS - value.abs().log10().ceil());
            value.fract() == 0.0 || (units - units.round()).abs() < 0.01
        };
        if is_rounded(&values[middle])
            && !(is_rounded(&values[0]) && is_rounded(&values[count - 1]))
        {
            let low = values[..middle].iter().take_while(|value| !is_rounded(value)).count();
            let high = values.iter().rposition(is_rounded)?;
            let is_apart =
                count - (high + 1 - low) >= 3 && share(low, high + 1) >= 1.0 - MOST_SCATTERED;
            if is_apart
                && high - low >= 2 * LEAST_VALUES
                && values[low..high].iter().all(is_rounded)
            {
                return Some(Self::Beyond(values[low], values[high]));
            }
        }
        let scaled = |at: usize| amounts.scaled(values[at]);
        let is_gap = |(edge, next): (usize, usize), other_end: usize, beyond: f64| {
            let are_few = beyond * all <= 2.0 + MOST_BEYOND * all;
            let widths = if are_few { LONE_GAP } else { CLUSTER_GAP };
            // A narrow cluster of whole numbers is another range of codes.
            let span = (values[if next > edge { count - 1 } else { 0 }] - values[next]).abs();
            let are_codes =
                values[next].fract() == 0.0 && span < NARROW * (values[next] - values[edge]).abs();
            (are_few || !are_codes)
                && edge.abs_diff(other_end) + 1 >= LEAST_VALUES
                && (scaled(next) - scaled(edge)).abs()
                    > widths * (scaled(edge) - scaled(other_end)).abs()
        };
        let at = |share: f64| sorted.position_of(share);
        let (low_end, high_end) = (at(MOST_DETACHED / 2.0), at(1.0 - MOST_DETACHED / 2.0));
        let mut upward = at(1.0 - MOST_DETACHED)..count - 1;
        let high = upward.find(|&edge| is_gap((edge, edge + 1), low_end, share(edge + 1, count)));
        let mut downward = (1..=at(MOST_DETACHED)).rev();
        let low = downward.find(|&edge| is_gap((edge, edge - 1), high_end, share(0, edge)));
        let bound = |edge: Option<usize>, none: f64| edge.map_or(none, |edge| values[edge]);
        low.or(high).map(|_| Self::Beyond(bound(low, f64::MIN), bound(high, f64::MAX)))
    }

    /// A zero below the bulk means "none", unless it is a sentinel.
    pub(super) fn has(self, value: f64) -> bool {
        match self {
            Self::Beyond(low, high) => (value < low || value > high) && value != 0.0,
            Self::Around(usual) => value != usual,
        }
    }
}
