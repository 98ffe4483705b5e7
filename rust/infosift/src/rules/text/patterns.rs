//! Codes and dates that are one slip away from the pattern of their column.
//!
//! Such values may all differ, so no spelling is common. Their patterns, in which each digit is a 9,
//! are: "9999-99-99" stands out among "9999-9-99", "99999-9-99" and "9999-99-9x9".

use std::collections::{BTreeMap, HashSet};

use super::distance::edits_within;

/// A pattern is usual from this share of the rows, and a slip for it this many times as rare.
const USUAL: f64 = 0.1;
const RARER: f64 = 4.0;
/// Slips take at least this many patterns, and this share of those that are not usual.
const LEAST_PATTERNS: usize = 4;
const LEAST_SHARE: f64 = 0.6;
/// Longer texts are no codes.
const LONGEST: usize = 40;
/// A code with this many hexadecimal digits, and little else, is a hash.
const LEAST_HEX: usize = 24;
/// Codes have one length if this share of their rows do.
const ONE_LENGTH: f64 = 0.6;

/// The values whose pattern is a slip for a usual one, each with a value that has that one.
/// Suffixes such as that of "12B" are meant, so the slips must lie in several places.
pub(super) fn broken_patterns(
    labels: &[String],
    counts: &[u32],
    values: &[usize],
    rows: f64,
) -> Vec<(usize, u32)> {
    let mut patterns = BTreeMap::<String, (f64, Vec<usize>)>::new();
    let is_code = |text: &str| text.len() <= LONGEST && text.contains(|c: char| c.is_ascii_digit());
    for &code in values.iter().filter(|&&code| is_code(&labels[code])) {
        // In a hash or a UUID, the letters a to f are digits too.
        let hex = labels[code].bytes().filter(u8::is_ascii_hexdigit).count();
        let radix = if hex >= LEAST_HEX && 4 * hex >= 3 * labels[code].len() { 16 } else { 10 };
        let pattern = labels[code].chars().map(|c| if c.is_digit(radix) { '9' } else { c });
        let (rows, codes) = patterns.entry(pattern.collect()).or_default();
        *rows += f64::from(counts[code]);
        codes.push(code);
    }
    let (usual, rare): (Vec<_>, Vec<_>) =
        patterns.iter().partition(|(_, (own, _))| *own >= USUAL * rows);
    // Amounts come in any length.
    let is_amount = |pattern: &str| pattern.chars().all(|c| "9.,-+$€£%".contains(c));
    let is_number = |pattern: &str| pattern.replace(",999", "999").parse::<f64>().is_ok();
    // So do the numbers within a text, unless they are padded with zeros.
    let is_padded = |&code: &usize| {
        labels[code]
            .split(|c: char| !c.is_ascii_digit())
            .any(|run| run.len() > 1 && run.starts_with('0'))
    };
    let free = usual.iter().filter(|(_, (_, codes))| !codes.iter().any(is_padded));
    let free = Vec::from_iter(free.map(|(pattern, _)| shape(pattern)));
    let (mut slips, mut places, mut tried) = (Vec::new(), [HashSet::new(), HashSet::new()], 0.0);
    for (pattern, (own, codes)) in rare.into_iter().filter(|_| !usual.is_empty()) {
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
        let near = usual.iter().find(|(other, (rows, _))| *rows >= RARER * own && is_near(other));
        if let Some((other, (_, examples))) = near {
            let (a, b) = (pattern.chars(), other.chars());
            places[0].insert(a.clone().zip(b.clone()).take_while(|(a, b)| a == b).count());
            places[1].insert(a.rev().zip(b.rev()).take_while(|(a, b)| a == b).count());
            slips.push((codes, examples[0] as u32));
        }
    }
    if slips.len() < LEAST_PATTERNS
        || (slips.len() as f64) < LEAST_SHARE * tried
        || places.iter().any(|from_end| from_end.len() < 3)
    {
        return Vec::new();
    }
    slips
        .into_iter()
        .flat_map(|(codes, usual)| codes.iter().map(move |&code| (code, usual)))
        .collect()
}

/// In a column of digits that have one length and may begin with 0, the shorter values, padded.
pub(super) fn lost_zeros(
    labels: &[String],
    counts: &[u32],
    values: &[usize],
    rows: f64,
) -> Vec<(usize, String)> {
    let digits = values.iter().filter(|&&code| labels[code].bytes().all(|c| c.is_ascii_digit()));
    let padded = digits.clone().map(|&code| &labels[code]).filter(|text| text.starts_with('0'));
    let lengths = HashSet::<_>::from_iter(padded.map(String::len).filter(|&length| length > 1));
    let [length] = Vec::from_iter(lengths)[..] else { return Vec::new() };
    let whole = digits.clone().filter(|&&code| labels[code].len() == length);
    if whole.clone().map(|&code| f64::from(counts[code])).sum::<f64>() < ONE_LENGTH * rows {
        return Vec::new();
    }
    // No more zeros were lost than some code still has.
    let shortest = whole.map(|&code| labels[code].trim_start_matches('0').len()).min().unwrap_or(0);
    let short = digits.filter(|&&code| (shortest.max(2)..length).contains(&labels[code].len()));
    short.map(|&code| (code, format!("{:0>length$}", labels[code]))).collect()
}

/// The text with each run of digits as 9 and each run of letters as a. Any number is 9.
pub(super) fn shape(text: &str) -> String {
    if text.trim().parse::<f64>().is_ok() {
        return "9".into();
    }
    let class = |c: char| {
        if c.is_numeric() {
            '9'
        } else if c.is_alphabetic() {
            'a'
        } else {
            c
        }
    };
    let mut classes = Vec::from_iter(text.trim().chars().map(class));
    classes.dedup();
    String::from_iter(classes).replace("9.9", "9").replace("9,9", "9")
}
