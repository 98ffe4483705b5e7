//! Tells the columns that take new values by their nature: times, IDs and running numbers.

use super::constants::{
    EXPECTED_REPEATS, ID_WORDS, MANY_CODES, STEADY, STEPS_OF_COUNTERS, STEPS_OF_FRACTIONS, YEARS,
};
use super::marks::Coded;

/// What a column's values say of those to come.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Nature {
    /// Later batches will hold values unlike these.
    pub(super) grows: bool,
    /// No value repeats, and that is no accident.
    pub(super) is_key: bool,
    /// The values move one way from row to row, so they may go on without end.
    pub(super) runs: bool,
    /// They name no rows, and do so only on the whole, as prices do, or in a few steps.
    pub(super) is_trend: bool,
    /// The last is below the first.
    pub(super) falls: bool,
    pub(super) are_years: bool,
}

impl Nature {
    /// `present` has the values in row order, unless they are labels.
    pub(super) fn of(coded: &Coded<'_>, present: &[f64], rows: usize) -> Self {
        let (column, levels) = (coded.column, coded.levels());
        let (is_named, is_distinct) = (is_named_as_id(&column.name), levels == rows);
        if column.holds_labels() {
            let is_code = |text: &String| match (2..=MANY_CODES).contains(&levels) {
                true => text.as_bytes().windows(4).any(is_year),
                false => text.bytes().any(|byte| byte.is_ascii_digit()),
            };
            let are_codes = !column.texts.is_empty() && column.texts.iter().all(is_code);
            let are_words = column.texts.iter().all(|text| !text.contains(' '));
            let is_key = is_distinct && (is_named || are_codes && are_words);
            return Self { grows: is_named && levels > 2 || are_codes, is_key, ..Self::default() };
        }
        let are_whole = present.iter().all(|value| value.fract() == 0.0);
        let bounds = |(least, most): (f64, f64), &value: &f64| (least.min(value), most.max(value));
        let (least, most) = present.iter().fold((f64::INFINITY, f64::NEG_INFINITY), bounds);
        let repeats_by_chance = (rows as f64).powi(2) / (2.0 * (most - least + 1.0));
        let is_id = are_whole && is_named && levels > 2;
        let is_key = is_distinct && (is_id || are_whole && repeats_by_chance > EXPECTED_REPEATS);
        // Running numbers may arrive slightly out of order.
        let steps = if are_whole { STEPS_OF_COUNTERS } else { STEPS_OF_FRACTIONS };
        let is_counter = is_steady(present, rows.div_ceil(steps));
        let is_sorted = present.is_sorted() || present.iter().rev().is_sorted();
        let runs = levels > 2 && (is_counter || is_sorted);
        let are_years = (are_whole || runs) && !is_id && least >= YEARS[0] && most <= YEARS[1];
        Self {
            grows: column.are_times || is_id || is_key || are_years || runs,
            is_key,
            runs,
            falls: present.first() > present.last(),
            is_trend: runs && (!is_sorted || levels <= MANY_CODES) && !is_id && !is_key,
            are_years,
        }
    }
}

fn is_year(bytes: &[u8]) -> bool {
    matches!(bytes, [b'1', b'9', ..] | [b'2', b'0', ..]) && bytes.iter().all(u8::is_ascii_digit)
}

/// As `id`, `order_id` and `OrderID` are, and `paid` is not.
fn is_named_as_id(name: &str) -> bool {
    let last = name.rsplit(|letter: char| !letter.is_ascii_alphabetic()).next().unwrap_or(name);
    let capital = |pair: &[u8]| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase();
    let start = last.as_bytes().windows(2).rposition(capital).map_or(0, |at| at + 1);
    ID_WORDS.iter().any(|word| word.eq_ignore_ascii_case(&last[start..]))
}

/// Whether nearly all values lie on one side of the value `lag` rows before.
fn is_steady(values: &[f64], lag: usize) -> bool {
    let steps = || values.iter().zip(&values[lag..]);
    let most = steps().filter(|(a, b)| a < b).count().max(steps().filter(|(a, b)| a > b).count());
    most as f64 >= STEADY * steps().len() as f64
}
