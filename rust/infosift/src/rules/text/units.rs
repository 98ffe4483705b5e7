//! Numbers that are written with a unit.

use std::collections::BTreeMap;

use crate::rules::amounts::Distribution;
use crate::rules::constants::{CONSISTENT_UNIT, MOSTLY_QUANTITIES, SAME_SCALE};
use crate::rules::findings::Cause;

/// A double holds this many digits. More are the noise of its conversion to text.
const DIGITS: usize = 15;

/// A number as it is written, and what follows it.
#[derive(Debug, Clone, Copy)]
pub(super) struct Quantity<'a> {
    written: &'a str,
    number: f64,
    /// Empty for a bare number.
    pub(super) unit: &'a str,
}

impl<'a> Quantity<'a> {
    pub(super) fn parse(text: &'a str) -> Option<Self> {
        let text = text.trim();
        if let Some(number) = text.parse().ok().filter(|number: &f64| number.is_finite()) {
            return Some(Self { written: text, number, unit: "" });
        }
        let (written, unit) = text.split_at(text.find(|c| !"+-.0123456789".contains(c))?);
        let unit = unit.trim_start();
        let is_unit = unit.starts_with(|c: char| c.is_alphabetic() || "%°€$£".contains(c))
            && !unit.contains(|c: char| c.is_ascii_digit());
        is_unit.then_some(Self { written, number: written.parse().ok()?, unit })
    }

    /// The number alone.
    pub(super) fn bare(&self) -> String {
        match self.written.split_once('.') {
            Some((whole, "0")) if !whole.is_empty() => whole.into(),
            Some((_, fraction)) if fraction.len() > DIGITS => {
                let rounded = format!("{:.*e}", DIGITS - 1, self.number);
                rounded.parse().unwrap_or(self.number).to_string()
            }
            _ => self.written.into(),
        }
    }

    /// "1.6 mg" is another amount than "16 mg", and so is "16 g". "1x mg" may be a slip for it.
    pub(super) fn is_unlike(&self, other: &Self) -> bool {
        let is_sound = |unit: &str| {
            known(unit).is_some()
                || (1..=3).contains(&unit.len()) && unit.chars().all(char::is_alphabetic)
        };
        if mean_one_unit(self.unit, other.unit) {
            self.number != other.number
        } else {
            is_sound(self.unit) && is_sound(other.unit)
        }
    }

    /// "1 day" and "2 days" spell their unit alike.
    pub(super) fn spelling(&self) -> &'a str {
        self.unit.strip_suffix('s').filter(|singular| singular.len() > 2).unwrap_or(self.unit)
    }
}

/// What is wrong with the units of a column, and the spellings at fault, each with whether dropping
/// it keeps the number's meaning. `quantities` come with their rows, and `rows` counts the column's
/// other values too.
pub(super) fn unit_faults<'a>(
    quantities: &[(Quantity<'a>, u32)],
    rows: f64,
) -> Option<(Cause, BTreeMap<&'a str, bool>)> {
    let mut numbers = BTreeMap::<_, Vec<_>>::new();
    for (quantity, rows) in quantities {
        numbers.entry(quantity.spelling()).or_default().push((quantity.number.abs(), *rows));
    }
    let all = Vec::from_iter(numbers.into_iter().map(|(unit, numbers)| {
        let numbers = Distribution::new(numbers);
        Spelling { unit, rows: numbers.all_rows().into(), median: numbers.quantile(0.5) }
    }));
    let total: f64 = all.iter().map(|spelling| spelling.rows).sum();
    let main = all.iter().max_by(|a, b| a.rows.total_cmp(&b.rows))?;
    // Either bare numbers are the rule, or one unit is spelled in several ways.
    let are_stray = main.unit.is_empty();
    let at_fault = Vec::from_iter(all.iter().filter(|other| {
        // A letter after a number is as often part of a code, as in "12B".
        let is_letter = other.unit.len() == 1 && other.unit != "%";
        !other.unit.is_empty() && !is_letter && (are_stray || mean_one_unit(main.unit, other.unit))
    }));
    let is_one_unit = |usual: &Spelling<'_>| {
        let alike = all.iter().filter(|o| o.unit.is_empty() || mean_one_unit(usual.unit, o.unit));
        alike.map(|other| other.rows).sum::<f64>() >= MOSTLY_QUANTITIES * total
    };
    let usual = at_fault.iter().max_by(|a, b| a.rows.total_cmp(&b.rows))?;
    let is_mixed = are_stray || at_fault.len() > 1 && main.rows < CONSISTENT_UNIT * total;
    let spellings = at_fault.iter().map(|other| {
        let (low, high) = (main.median.min(other.median), main.median.max(other.median));
        // Other words, as in "11 million", may change the number.
        let fits = known(other.unit).is_some() && high <= SAME_SCALE * low;
        (other.unit, fits || mean_one_unit(main.unit, other.unit))
    });
    let cause = if are_stray { Cause::StrayUnit } else { Cause::UnitSpellings };
    (total >= MOSTLY_QUANTITIES * rows && is_mixed && is_one_unit(usual))
        .then(|| (cause, spellings.collect()))
}

struct Spelling<'a> {
    unit: &'a str,
    rows: f64,
    median: f64,
}

/// The usual names of units. Those on one line mean the same.
const NAMES: &[&[&str]] = &[
    &["%", "pct", "percent"],
    &["mg", "milligram"],
    &["g", "gr", "gram"],
    &["kg", "kilo", "kilogram"],
    &["oz", "ounce"],
    &["lb", "pound"],
    &["mm", "millimeter", "millimetre"],
    &["cm", "centimeter", "centimetre"],
    &["m", "meter", "metre"],
    &["km", "kilometer", "kilometre"],
    &["in", "inch", "inche"],
    &["ft", "foot", "feet"],
    &["mi", "mile"],
    &["ml", "milliliter", "millilitre"],
    &["l", "liter", "litre"],
    &["s", "sec", "second"],
    &["min", "minute"],
    &["h", "hr", "hour"],
    &["d", "day"],
    &["y", "yr", "year"],
    &["€", "eur", "euro"],
    &["$", "usd", "dollar"],
    &["£", "gbp"],
];

/// The line of `NAMES` that holds the first word.
fn known(unit: &str) -> Option<usize> {
    let word = unit.split([' ', '.']).next().unwrap_or(unit).to_lowercase();
    let singular = word.strip_suffix('s').filter(|rest| rest.len() > 1).unwrap_or(&word);
    NAMES.iter().position(|names| names.contains(&singular))
}

/// Whether the first words name one known unit, or are the same but for a full stop.
fn mean_one_unit(a: &str, b: &str) -> bool {
    a.trim_end_matches('.') == b.trim_end_matches('.')
        || known(a).is_some_and(|line| known(b) == Some(line))
}
