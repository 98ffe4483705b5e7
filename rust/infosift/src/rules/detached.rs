//! Numbers and dates that stand apart from the rest of their column.

use super::amounts::{Amounts, Distribution, day_of};
use super::constants::{
    APART, CLUSTER_GAP, EVEN_MARK, HEAP, LEAST_VALUES, LONE_GAP, MOST_ALIKE_OUTLIERS, MOST_BEYOND,
    MOST_DETACHED, MOST_SCATTERED, MOST_ZEROS, NARROW, OUTLIER, ROUNDED_DIGITS, SENTINEL_DAYS,
    STEPS_APART, SURE_MARK, UNEXPLAINED,
};
use super::findings::{Cause, Finding, Repair};
use super::measurements::Measurements;
use super::table::WorkingColumn;

const TICKS_IN_A_DAY: [f64; 5] = [1.0, 864e2, 864e5, 864e8, 864e11];

/// Reads a column's amounts without the marks for missing values, such as −999, and lists those.
pub(super) fn read_amounts(column: &mut WorkingColumn<'_>) -> Vec<Finding> {
    column.amounts = Amounts::of(column.raw, &column.first_rows, &column.counts);
    let marks = column.amounts.as_ref().map_or(Vec::new(), sentinels);
    let Some(amounts) = column.amounts.as_mut().filter(|_| !marks.is_empty()) else {
        return Vec::new();
    };
    let probability = |value: f64| Some(marks.iter().find(|mark| mark.0 == value)?.1);
    let findings = column.codes.iter().enumerate().filter_map(|(row, &code)| {
        let (cell, probability) = ((row, column.position), probability(amounts.of_code(code))?);
        Some(Finding::new(cell, probability, Some(Repair::EMPTY), Cause::Sentinel))
    });
    let findings = findings.collect();
    let values = &mut amounts.values;
    values.iter_mut().filter(|x| probability(**x).is_some()).for_each(|x| *x = f64::NAN);
    amounts.distribution = Distribution::new(values.iter().copied().zip(column.counts.clone()));
    findings
}

/// The values that stand apart as marks do, each with its probability.
fn sentinels(amounts: &Amounts) -> Vec<(f64, f64)> {
    let sorted = &amounts.distribution;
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
    found.collect()
}

/// How likely a number of this look is a mark, if it stands apart: 999, −99.9, 98, 7777, −1 or 0.
fn look_of_number(value: f64) -> Option<f64> {
    if value.abs() < 9.0 {
        return [-1.0, 0.0].contains(&value).then_some(EVEN_MARK);
    }
    let hundredths = (value.abs() * 100.0).round();
    if (value.abs() * 100.0 - hundredths).abs() > 0.01 || hundredths > 1e15 {
        return None;
    }
    let mut digits = hundredths as u64;
    for _ in 0..2 {
        digits /= if digits.is_multiple_of(10) { 10 } else { 1 };
    }
    let ones = (10_u64.pow(digits.checked_ilog10().unwrap_or(0) + 1) - 1) / 9;
    if digits == 9 * ones && (value <= -9.0 || value >= 99.0) {
        return Some(SURE_MARK);
    }
    let is_near_nines =
        ones > 1 && [9 * ones - 1, 9 * ones - 2, 8 * ones, 7 * ones].contains(&digits);
    (value.fract() == 0.0 && is_near_nines || value == 9.0).then_some(EVEN_MARK)
}

/// The unit of the ticks is not known, so each is tried, at the first and last second of a day.
fn look_of_time(ticks: f64, days: &[f64]) -> Option<f64> {
    let is_at = |day: f64, time: f64| {
        TICKS_IN_A_DAY.iter().any(|unit| (ticks / unit - day - time).abs() < 1.2e-5 * time + 1e-9)
    };
    let is_day = |day: f64| is_at(day, 0.0) || is_at(day, 1.0 - 1.0 / 864e2);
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
    pub(super) fn of(numbers: &Measurements<'_>) -> Option<Self> {
        let sorted = &numbers.amounts.distribution;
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
        let scaled = |at: usize| numbers.scaled(values[at]);
        let is_far = |to: usize, edge: usize, other_end: usize, widths: f64| {
            (scaled(to) - scaled(edge)).abs() > widths * (scaled(edge) - scaled(other_end)).abs()
        };
        // The first of these edges of the bulk that a gap parts from the values up to the `last`.
        let edge_of_gap = |edges: &mut dyn Iterator<Item = usize>, other_end, last: usize| {
            let mut edges = edges.take_while(|&edge| is_far(last, edge, other_end, LONE_GAP));
            edges.find(|&edge| {
                let next = if last > edge { edge + 1 } else { edge - 1 };
                let beyond = share(next.min(last), next.max(last) + 1);
                let are_few = beyond * all <= 2.0 + MOST_BEYOND * all;
                // A narrow cluster of whole numbers is another range of codes.
                let (span, gap) = (values[last] - values[next], values[next] - values[edge]);
                let are_codes = || values[next].fract() == 0.0 && span.abs() < NARROW * gap.abs();
                is_far(next, edge, other_end, if are_few { LONE_GAP } else { CLUSTER_GAP })
                    && edge.abs_diff(other_end) + 1 >= LEAST_VALUES
                    && (are_few || !are_codes())
            })
        };
        let at = |share: f64| sorted.position_of(share);
        let (low_end, high_end) = (at(MOST_DETACHED / 2.0), at(1.0 - MOST_DETACHED / 2.0));
        let high = edge_of_gap(&mut (at(1.0 - MOST_DETACHED)..count - 1), low_end, count - 1);
        let low = edge_of_gap(&mut (1..=at(MOST_DETACHED)).rev(), high_end, 0);
        let bound = |edge: Option<usize>, none: f64| edge.map_or(none, |edge| values[edge]);
        low.or(high).map(|_| Self::Beyond(bound(low, f64::MIN), bound(high, f64::MAX)))
    }

    /// Those that are rare, and that lie about as far from their `predicted` values as from the
    /// middle of the column.
    pub(super) fn findings(self, numbers: &Measurements<'_>, predicted: &[f64]) -> Vec<Finding> {
        let Measurements { column, amounts, .. } = *numbers;
        let sorted = &amounts.distribution;
        let (middle, rows) = (sorted.position_of(0.5), sorted.all_rows());
        let (repair, cause) = match self {
            Self::Beyond(..) => (None, Cause::Detached),
            Self::Around(_) => {
                let mode = (0..column.levels() as u32).max_by_key(|&code| column.count(code));
                let cause = Cause::Scattered { agreeing: sorted.rows(middle, middle + 1), rows };
                (mode.map(|mode| Repair::AsInRow(column.row_of(mode))), cause)
            }
        };
        let middle = numbers.scaled(sorted.values[middle]);
        let is_outlier = |value: f64| match self {
            // A zero below the bulk means "none", unless it is a sentinel.
            Self::Beyond(low, high) => (value < low || value > high) && value != 0.0,
            Self::Around(usual) => value != usual,
        };
        let is_wrong = |&row: &usize| {
            let (code, scaled) = (column.codes[row], numbers.scaled_in(row));
            is_outlier(amounts.of_code(code))
                && (scaled - predicted[row]).abs() >= UNEXPLAINED * (scaled - middle).abs()
                && column.count(code) <= MOST_ALIKE_OUTLIERS
        };
        let finding = |row| Finding::new((row, column.position), OUTLIER, repair.clone(), cause);
        (0..predicted.len()).filter(is_wrong).map(finding).collect()
    }
}
