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
        let pattern = labels[code].chars().map(|c| if c.is_ascii_digit() { '9' } else { c });
        let (rows, codes) = patterns.entry(pattern.collect()).or_default();
        *rows += f64::from(counts[code]);
        codes.push(code);
    }
    let (usual, rare): (Vec<_>, Vec<_>) =
        patterns.iter().partition(|(_, (own, _))| *own >= USUAL * rows);
    // Amounts come in any length.
    let is_amount = |pattern: &str| pattern.chars().all(|c| "9.,-+$€£%".contains(c));
    let is_number = |pattern: &str| pattern.replace(",999", "999").parse::<f64>().is_ok();
    let (mut slips, mut places, mut tried) = (Vec::new(), HashSet::new(), 0.0);
    for (pattern, (own, codes)) in rare.into_iter().filter(|_| !usual.is_empty()) {
        let bare = pattern.trim_matches(|c| "$€£%".contains(c));
        if is_number(bare) && usual.iter().any(|(other, _)| is_amount(other)) {
            continue;
        }
        tried += 1.0;
        let chars = Vec::from_iter(pattern.chars());
        let is_near = |other: &str| edits_within(&chars, &Vec::from_iter(other.chars()), 1).is_some();
        let near = usual.iter().find(|(other, (rows, _))| *rows >= RARER * own && is_near(other));
        if let Some((other, (_, examples))) = near {
            let same = pattern.chars().zip(other.chars()).take_while(|(a, b)| a == b).count();
            places.insert(same);
            slips.push((codes, examples[0] as u32));
        }
    }
    if slips.len() < LEAST_PATTERNS || (slips.len() as f64) < LEAST_SHARE * tried || places.len() < 3 {
        return Vec::new();
    }
    slips.into_iter().flat_map(|(codes, usual)| codes.iter().map(move |&code| (code, usual))).collect()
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
    let Some(length) = padded.map(String::len).max() else { return Vec::new() };
    let whole = digits.clone().filter(|&&code| labels[code].len() == length);
    if whole.clone().map(|&code| f64::from(counts[code])).sum::<f64>() < ONE_LENGTH * rows {
        return Vec::new();
    }
    // No more zeros were lost than some code still has.
    let shortest = whole.map(|&code| labels[code].trim_start_matches('0').len()).min().unwrap_or(0);
    let short = digits.filter(|&&code| (shortest.max(2)..length).contains(&labels[code].len()));
    let short = short.filter(|&&code| !labels[code].starts_with('0'));
    short.map(|&code| (code, format!("{:0>length$}", labels[code]))).collect()
}
