//! Values that are wrong by their form: placeholders, units, rare shapes and broken characters.

use super::decoding::decoded_again;
use super::patterns::{Value, broken_patterns, lost_zeros, rare_shapes};
use super::spelling::misspelled_words;
use super::units::{Quantity, unit_faults};
use crate::rules::constants::{
    CONVENTION, MOSTLY_QUANTITIES, PLACEHOLDERS, PLACEHOLDERS_AMONG_NUMBERS,
};
use crate::rules::findings::{Cause, Finding, Repair};
use crate::rules::table::WorkingColumn;

fn is_among(marks: &[&str], text: &str) -> bool {
    marks.iter().any(|mark| mark.eq_ignore_ascii_case(text.trim()))
}

/// The cells that seem wrong by their form. Their values are marked as malformed.
pub(in crate::rules) fn check_form(column: &mut WorkingColumn<'_>) -> Vec<Finding> {
    let (labels, counts) = (column.labels, &column.given_counts);
    let is_mark = |text| is_among(PLACEHOLDERS, text) || is_among(PLACEHOLDERS_AMONG_NUMBERS, text);
    let values = labels.iter().zip(counts).enumerate().filter_map(|(code, (text, &rows))| {
        let is_value = rows > 0 && !text.trim().is_empty() && !is_mark(text);
        is_value.then_some(Value { code, text, rows: rows.into() })
    });
    let values = Vec::from_iter(values);
    let rows: f64 = values.iter().map(|value| value.rows).sum();
    let quantities =
        values.iter().filter_map(|one| Some((Quantity::parse(one.text)?, one.rows as u32)));
    let quantities = Vec::from_iter(quantities);
    let units = unit_faults(&quantities, rows);
    let bare = quantities.iter().filter(|(quantity, _)| quantity.unit.is_empty());
    let holds_numbers = units.is_some()
        || bare.map(|&(_, rows)| f64::from(rows)).sum::<f64>() >= MOSTLY_QUANTITIES * rows.max(1.0);

    // For each value that has a fault, a finding that lacks only its row.
    let fault = |probability, cause, repair: Option<String>| {
        Some(Finding::new((0, column.position), probability, repair.map(Repair::Text), cause))
    };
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
        let ((cause, spellings), quantity) = (units.as_ref()?, Quantity::parse(text)?);
        let can_drop = *spellings.get(quantity.spelling())?;
        fault(if can_drop { 0.9 } else { 0.6 }, *cause, can_drop.then(|| quantity.bare()))
    }));
    for (code, padded) in lost_zeros(&values, rows) {
        faults[code] = fault(0.95, Cause::LostZeros, Some(padded));
    }
    let are_phrases = 2.0 * values.len() as f64 >= rows;
    for (code, mended) in misspelled_words(if are_phrases { &values } else { &[] }) {
        faults[code] = faults[code].take().or(fault(0.7, Cause::Word, Some(mended)));
    }
    let broken =
        broken_patterns(&values, rows).into_iter().map(|(code, usual)| (code, 0.75, usual));
    for (code, probability, usual) in broken.chain(rare_shapes(&values, rows)) {
        let cause = Cause::Shape { usual: column.row_of(usual) };
        faults[code] = faults[code].take().or(fault(probability, cause, None));
    }
    column.malformed = faults.iter().map(Option::is_some).collect();
    if !column.malformed.contains(&true) {
        return Vec::new();
    }
    let finding =
        |(row, &code): (usize, &u32)| Some(Finding { row, ..faults.get(code as usize)?.clone()? });
    column.codes.iter().enumerate().filter_map(finding).collect()
}
