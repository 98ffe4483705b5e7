//! Codes and dates that are one slip away from the pattern of their column.
//!
//! Such values may all differ, so no spelling is common. Their patterns, in which each digit is a 9,
//! are: "9999-99-99" stands out among "9999-9-99", "99999-9-99" and "9999-99-9x9".

use std::collections::{BTreeMap, HashMap, HashSet};

use super::distance::edits_within;
use crate::rules::constants::{
    DOMINANT_SHAPE, LEAST_HEX, LEAST_PATTERNS, LONGEST_CODE, ONE_LENGTH, RARE_SHAPE, RARER_PATTERN,
    SLIPPED_PATTERNS, USUAL_PATTERN, USUAL_SHAPE,
};

/// A text of a column that occurs, and is neither a blank nor a placeholder.
pub(super) struct Value<'a> {
    pub(super) code: usize,
    pub(super) text: &'a str,
    pub(super) rows: f64,
}

/// The values whose pattern is a slip for a usual one, each with a value that has that one.
/// Suffixes such as that of "12B" are meant, so the slips must lie in several places. Here and
/// below, `rows` are those of all the values.
pub(super) fn broken_patterns(values: &[Value<'_>], rows: f64) -> Vec<(usize, u32)> {
    let mut patterns = BTreeMap::<String, (f64, Vec<&Value<'_>>)>::new();
    let is_code =
        |text: &str| text.len() <= LONGEST_CODE && text.contains(|c: char| c.is_ascii_digit());
    for value @ Value { text, .. } in values.iter().filter(|value| is_code(value.text)) {
        // In a hash or a UUID, the letters a to f are digits too.
        let hex = text.bytes().filter(u8::is_ascii_hexdigit).count();
        let radix = if hex >= LEAST_HEX && 4 * hex >= 3 * text.len() { 16 } else { 10 };
        let pattern = text.chars().map(|c| if c.is_digit(radix) { '9' } else { c });
        let (rows, alike) = patterns.entry(pattern.collect()).or_default();
        *rows += value.rows;
        alike.push(value);
    }
    let (usual, rare): (Vec<_>, Vec<_>) =
        patterns.iter().partition(|(_, (own, _))| *own >= USUAL_PATTERN * rows);
    // Amounts come in any length.
    let is_amount = |pattern: &str| pattern.chars().all(|c| "9.,-+$€£%".contains(c));
    let is_number = |pattern: &str| pattern.replace(",999", "999").parse::<f64>().is_ok();
    // So do the numbers within a text, unless they are padded with zeros.
    let is_padded = |value: &&Value<'_>| {
        let mut runs = value.text.split(|c: char| !c.is_ascii_digit());
        runs.any(|run| run.len() > 1 && run.starts_with('0'))
    };
    let free = usual.iter().filter(|(_, (_, alike))| !alike.iter().any(is_padded));
    let free = Vec::from_iter(free.map(|(pattern, _)| shape(pattern)));
    let (mut slips, mut places, mut tried) = (Vec::new(), [HashSet::new(), HashSet::new()], 0.0);
    for (pattern, (own, alike)) in rare.into_iter().filter(|_| !usual.is_empty()) {
        let bare = pattern.trim_matches(|c| "$€£%".contains(c));
        if is_number(bare) && usual.iter().any(|(other, _)| is_amount(other))
            || free.contains(&shape(pattern))
        {
            continue;
        }
        tried += 1.0;
        let chars = Vec::from_iter(pattern.chars());
        let is_near =
            |other: &str| edits_within(&chars, &Vec::from_iter(other.chars()), 1).is_some();
        let near =
            usual.iter().find(|(other, (rows, _))| *rows >= RARER_PATTERN * own && is_near(other));
        if let Some((other, (_, examples))) = near {
            let (a, b) = (pattern.chars(), other.chars());
            places[0].insert(a.clone().zip(b.clone()).take_while(|(a, b)| a == b).count());
            places[1].insert(a.rev().zip(b.rev()).take_while(|(a, b)| a == b).count());
            slips.push((alike, examples[0].code as u32));
        }
    }
    let are_slips = slips.len() >= LEAST_PATTERNS
        && slips.len() as f64 >= SLIPPED_PATTERNS * tried
        && places.iter().all(|from_end| from_end.len() >= 3);
    let slips = slips.into_iter().filter(|_| are_slips);
    slips.flat_map(|(alike, usual)| alike.iter().map(move |value| (value.code, usual))).collect()
}

/// In a column of digits that have one length and may begin with 0, the shorter values, padded.
pub(super) fn lost_zeros(values: &[Value<'_>], rows: f64) -> Vec<(usize, String)> {
    let digits = values.iter().filter(|value| value.text.bytes().all(|c| c.is_ascii_digit()));
    let padded = digits.clone().map(|value| value.text).filter(|text| text.starts_with('0'));
    let lengths = HashSet::<_>::from_iter(padded.map(str::len).filter(|&length| length > 1));
    let [length] = Vec::from_iter(lengths)[..] else { return Vec::new() };
    let whole = digits.clone().filter(|value| value.text.len() == length);
    if whole.clone().map(|value| value.rows).sum::<f64>() < ONE_LENGTH * rows {
        return Vec::new();
    }
    // No more zeros were lost than some code still has.
    let shortest = whole.map(|value| value.text.trim_start_matches('0').len()).min().unwrap_or(0);
    let short = digits.filter(|value| (shortest.max(2)..length).contains(&value.text.len()));
    short.map(|value| (value.code, format!("{:0>length$}", value.text))).collect()
}

/// The code and probability of each value of an unusual shape, with one of the usual shape.
/// Names and free text come in any shape, so the usual one must have a digit.
pub(super) fn rare_shapes(values: &[Value<'_>], rows: f64) -> Vec<(usize, f64, u32)> {
    let shapes = Vec::from_iter(values.iter().map(|value| (shape(value.text), value)));
    let mut rows_of_shape = HashMap::<&str, f64>::new();
    for (shape, value) in &shapes {
        *rows_of_shape.entry(shape).or_default() += value.rows;
    }
    let share = |shape: &str| rows_of_shape[shape] / rows;
    let usual = shapes.iter().filter(|one| one.0.contains('9') && share(&one.0) >= USUAL_SHAPE);
    let usual = usual.max_by_key(|(_, value)| (value.rows as u32, value.text));
    let Some((usual_shape, usual)) = usual else { return Vec::new() };
    let others = shapes.iter().filter(|(shape, _)| shape != usual_shape).map(|(shape, value)| {
        // A value that many rows share, such as "65+" among ranges of ages, is meant.
        let is_rare =
            share(shape) < RARE_SHAPE && share(usual_shape) >= DOMINANT_SHAPE && value.rows <= 3.0;
        (value.code, if is_rare { 0.6 } else { 0.1 }, usual.code as u32)
    });
    others.collect()
}

/// The text with each run of digits as 9 and each run of letters as a. Any number is 9.
fn shape(text: &str) -> String {
    if text.trim().parse::<f64>().is_ok() {
        return "9".into();
    }
    let class = |c: char| match c {
        _ if c.is_numeric() => '9',
        _ if c.is_alphabetic() => 'a',
        _ => c,
    };
    let mut classes = Vec::from_iter(text.trim().chars().map(class));
    classes.dedup();
    String::from_iter(classes).replace("9.9", "9").replace("9,9", "9")
}
