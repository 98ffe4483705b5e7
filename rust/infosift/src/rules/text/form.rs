//! Values that are wrong by their form: placeholders, units, rare shapes and broken characters.

use std::collections::HashMap;

use super::decoding::decoded_again;
use super::patterns::{broken_patterns, lost_zeros, shape};
use super::spelling::misspelled_words;
use super::units::{Quantity, UnitFaults};
use crate::rules::findings::Cause;

/// These mean "no value" wherever they stand.
const PLACEHOLDERS: &[&str] =
    &["n/a", "#n/a", "<na>", "null", "not available", "\\n", "#value!", "#ref!", "#div/0!"];
/// Among words these may be answers, so they count only among numbers.
const PLACEHOLDERS_AMONG_NUMBERS: &[&str] = &[
    "na", "n.a.", "nan", "none", "nil", "empty", "missing", "unknown", "?", "-", "--", "–", "—",
    ".", "..",
];
/// A column holds numbers if this share of its rows do.
const MOSTLY: f64 = 0.9;
/// A placeholder among words that fills more of its column than this is a convention.
const CONVENTION: f64 = 0.05;
/// A shape is usual from this share of the rows.
const USUAL: f64 = 0.8;
/// A rare shape is reported by itself below this share of the rows, if the usual one has this.
const RARE: f64 = 0.02;
const DOMINANT: f64 = 0.9;

/// What is wrong with every cell that holds some value.
#[derive(Debug, Clone)]
pub(in crate::rules) struct FormFault {
    pub(in crate::rules) probability: f64,
    pub(in crate::rules) cause: Cause,
    pub(in crate::rules) repair: Option<String>,
}

pub(in crate::rules) fn is_blank(text: &str) -> bool {
    text.trim().is_empty()
}

fn is_among(marks: &[&str], text: &str) -> bool {
    marks.iter().any(|mark| mark.eq_ignore_ascii_case(text.trim()))
}

/// The fault of each value of a column, if it has one.
pub(in crate::rules) fn faults_of_form(
    labels: &[String],
    counts: &[u32],
) -> Vec<Option<FormFault>> {
    let is_mark = |text| is_among(PLACEHOLDERS, text) || is_among(PLACEHOLDERS_AMONG_NUMBERS, text);
    let values = (0..labels.len())
        .filter(|&code| counts[code] > 0 && !is_blank(&labels[code]) && !is_mark(&labels[code]));
    let values = Vec::from_iter(values);
    let rows: f64 = values.iter().map(|&code| f64::from(counts[code])).sum();
    let quantities =
        values.iter().filter_map(|&code| Some((Quantity::parse(&labels[code])?, counts[code])));
    let quantities = Vec::from_iter(quantities);
    let units = UnitFaults::find(&quantities, rows);
    let bare = quantities.iter().filter(|(quantity, _)| quantity.unit.is_empty());
    let holds_numbers = units.is_some()
        || bare.map(|&(_, rows)| f64::from(rows)).sum::<f64>() >= MOSTLY * rows.max(1.0);

    let fault = |probability, cause, repair| Some(FormFault { probability, cause, repair });
    let mut faults = Vec::from_iter(labels.iter().zip(counts).map(|(text, &count)| {
        if holds_numbers && is_mark(text) {
            // Where most cells hold it, it is just how the column writes a gap.
            let probability = if f64::from(count) > rows { 0.3 } else { 0.95 };
            return fault(probability, Cause::Placeholder, Some(String::new()));
        }
        if is_among(PLACEHOLDERS, text) {
            let is_convention = f64::from(count) > CONVENTION * (rows + f64::from(count));
            let probability = if is_convention { 0.3 } else { 0.8 };
            return fault(probability, Cause::Placeholder, Some(String::new()));
        }
        if let Some(repair) = decoded_again(text) {
            return fault(0.95, Cause::Encoding, Some(repair));
        }
        if text.contains(char::REPLACEMENT_CHARACTER) {
            return fault(0.95, Cause::Encoding, None);
        }
        let (units, quantity) = (units.as_ref()?, Quantity::parse(text)?);
        let cause = if units.are_stray { Cause::StrayUnit } else { Cause::UnitSpellings };
        let can_drop = units.of(&quantity)?;
        fault(if can_drop { 0.9 } else { 0.6 }, cause, can_drop.then(|| quantity.bare()))
    }));
    for (code, padded) in lost_zeros(labels, counts, &values, rows) {
        faults[code] = fault(0.95, Cause::LostZeros, Some(padded));
    }
    let are_phrases = 2.0 * values.len() as f64 >= rows;
    for (code, mended) in misspelled_words(labels, if are_phrases { &values } else { &[] }) {
        faults[code] = faults[code].take().or(fault(0.7, Cause::Word, Some(mended)));
    }
    let broken = broken_patterns(labels, counts, &values, rows).into_iter();
    let broken = broken.map(|(code, usual)| (code, 0.75, usual));
    for (code, probability, usual) in broken.chain(rare_shapes(labels, counts, &values, rows)) {
        faults[code].get_or_insert(FormFault {
            probability,
            cause: Cause::Shape { usual },
            repair: None,
        });
    }
    faults
}

/// The code and probability of each value of an unusual shape, with one of the usual shape.
/// Names and free text come in any shape, so the usual one must have a digit.
fn rare_shapes(
    labels: &[String],
    counts: &[u32],
    values: &[usize],
    rows: f64,
) -> Vec<(usize, f64, u32)> {
    let shapes = Vec::from_iter(values.iter().map(|&code| shape(&labels[code])));
    let mut rows_of_shape = HashMap::<&str, f64>::new();
    for (shape, &code) in shapes.iter().zip(values) {
        *rows_of_shape.entry(shape).or_default() += f64::from(counts[code]);
    }
    let share = |shape: &str| rows_of_shape[shape] / rows;
    let all = || shapes.iter().zip(values.iter().copied());
    let usual = all().filter(|(shape, _)| shape.contains('9') && share(shape) >= USUAL);
    let Some((usual_shape, usual)) = usual.max_by_key(|&(_, code)| (counts[code], &labels[code]))
    else {
        return Vec::new();
    };
    let others = all().filter(|(shape, _)| *shape != usual_shape).map(|(shape, code)| {
        // A value that many rows share, such as "65+" among ranges of ages, is meant.
        let is_rare = share(shape) < RARE && share(usual_shape) >= DOMINANT && counts[code] <= 3;
        (code, if is_rare { 0.6 } else { 0.1 }, usual as u32)
    });
    others.collect()
}
