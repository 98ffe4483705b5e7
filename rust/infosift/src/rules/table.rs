//! The input, and the working copy from which wrong cells are set aside.

use crate::base::{Error, require};
use crate::coding::{NamedColumn, Screen};

/// The code of a cell that holds no value.
pub(super) const MISSING: u32 = u32::MAX;

/// A column as the caller gave it.
pub(super) struct GivenColumn<'a> {
    pub(super) name: &'a str,
    /// Of the rows that are examined. Each is below `levels`, or [`MISSING`].
    pub(super) codes: Vec<u32>,
    /// Of the rows after those, which hold the values of stored rules.
    pub(super) stored: Vec<u32>,
    /// The number of values. Some may occur only in a stored rule.
    pub(super) levels: usize,
    /// One for each level, or none for numbers, dates and the like.
    pub(super) labels: &'a [String],
    /// Whether the codes are in the order of numbers or dates.
    pub(super) is_ordered: bool,
    /// The first row that holds each value, be it a stored one.
    pub(super) first_rows: Vec<u32>,
}

/// A column in which the cells known to be wrong are missing.
pub(super) struct WorkingColumn<'a> {
    pub(super) given: GivenColumn<'a>,
    pub(super) codes: Vec<u32>,
    /// The rows that hold each value.
    pub(super) counts: Vec<u32>,
    /// The rows that hold any.
    pub(super) present: usize,
    /// The cells that were set aside for breaking a rule.
    pub(super) blamed: usize,
    /// Whether the form of each value is in doubt. Empty if that was not looked into.
    pub(super) malformed: Vec<bool>,
}

impl<'a> WorkingColumn<'a> {
    pub(super) fn new(
        screen: &Screen<'_>,
        column: &'a NamedColumn<'_>,
        position: usize,
        rows: usize,
    ) -> Result<Self, Error> {
        let (coding, missing) = (screen.features[position].finest(), screen.missing_code(position));
        let levels = coding.levels - usize::from(missing.is_some());
        let (name, labels) = (&*column.name, &*column.texts);
        require!(
            labels.is_empty() || labels.len() == levels,
            "column '{name}' has {levels} distinct values, and needs one text for each"
        );
        let (mut codes, mut counts) = (coding.indices(), vec![0; levels]);
        codes.iter_mut().filter(|code| Some(**code) == missing).for_each(|code| *code = MISSING);
        let stored = codes.split_off(rows);
        codes.iter().filter(|&&code| code != MISSING).for_each(|&code| counts[code as usize] += 1);
        let present = counts.iter().map(|&count| count as usize).sum();
        let first_rows = coding.first_rows();
        let is_ordered = !column.holds_labels() && labels.is_empty();
        let given = GivenColumn {
            name,
            codes: codes.clone(),
            stored,
            levels,
            labels,
            is_ordered,
            first_rows,
        };
        Ok(Self { given, codes, counts, present, blamed: 0, malformed: Vec::new() })
    }

    pub(super) fn set_aside(&mut self, row: usize) {
        let code = std::mem::replace(&mut self.codes[row], MISSING);
        if code != MISSING {
            self.counts[code as usize] -= 1;
            self.present -= 1;
        }
    }

    /// Takes back the cells that were set aside, but for blank ones.
    pub(super) fn restore(&mut self) {
        for row in 0..self.codes.len() {
            if self.codes[row] == MISSING && !self.is_gap(row) {
                self.codes[row] = self.given.codes[row];
                self.counts[self.codes[row] as usize] += 1;
                self.present += 1;
            }
        }
    }

    pub(super) fn count(&self, code: u32) -> u32 {
        self.counts[code as usize]
    }

    pub(super) fn share(&self, code: u32) -> f64 {
        f64::from(self.count(code)) / self.present.max(1) as f64
    }

    /// The chance that two rows hold the same value.
    pub(super) fn agreement_by_chance(&self) -> f64 {
        (0..self.counts.len() as u32).map(|code| self.share(code).powi(2)).sum()
    }

    pub(super) fn is_malformed(&self, code: u32) -> bool {
        self.malformed.get(code as usize) == Some(&true)
    }

    pub(super) fn label(&self, code: u32) -> Option<&'a str> {
        self.given.labels.get(code as usize).map(String::as_str)
    }

    /// Whether the caller's cell is missing or blank.
    pub(super) fn is_gap(&self, row: usize) -> bool {
        let code = self.given.codes[row];
        self.codes[row] == MISSING
            && (code == MISSING || self.label(code).is_some_and(|text| text.trim().is_empty()))
    }
}
