//! The input, and the working copy from which wrong cells are set aside.

use super::amounts::Amounts;
use crate::base::{Error, require};
use crate::coding::{NamedColumn, Screen};

/// The code of a cell that holds no value.
pub(super) const MISSING: u32 = u32::MAX;

/// A column as the caller gave it, and without the cells that are known to be wrong.
pub(super) struct WorkingColumn<'a> {
    pub(super) position: usize,
    pub(super) raw: &'a NamedColumn<'a>,
    /// One for each value, or none for numbers, dates and the like.
    pub(super) labels: &'a [String],
    /// Each row's code or [`MISSING`]. The last rows may hold the values of stored rules.
    pub(super) given: Vec<u32>,
    /// The examined rows that were given each label.
    pub(super) given_counts: Vec<u32>,
    /// The first row that holds each value, be it a stored one.
    pub(super) first_rows: Vec<u32>,
    /// Those of the rows that are examined. A cell that was set aside is missing.
    pub(super) codes: Vec<u32>,
    /// The rows among those that hold each value.
    pub(super) counts: Vec<u32>,
    /// The rows that hold any.
    pub(super) present: usize,
    /// The cells that were set aside for breaking a rule.
    pub(super) blamed: usize,
    /// Whether the form of each value is in doubt. Empty if that was not looked into.
    pub(super) malformed: Vec<bool>,
    /// Its values as numbers or dates, if it has them and they were read.
    pub(super) amounts: Option<Amounts>,
}

impl<'a> WorkingColumn<'a> {
    pub(super) fn new(
        screen: &Screen<'_>,
        raw: &'a NamedColumn<'a>,
        position: usize,
        rows: usize,
    ) -> Result<Self, Error> {
        let (coding, missing) = (screen.features[position].finest(), screen.missing_code(position));
        let levels = coding.levels - usize::from(missing.is_some());
        let (name, labels) = (&raw.name, &*raw.texts);
        require!(
            labels.is_empty() || labels.len() == levels,
            "column '{name}' has {levels} distinct values, and needs one text for each"
        );
        let (mut given, mut counts) = (coding.indices(), vec![0; levels]);
        given.iter_mut().filter(|code| Some(**code) == missing).for_each(|code| *code = MISSING);
        let codes = given[..rows].to_vec();
        codes.iter().filter(|&&code| code != MISSING).for_each(|&code| counts[code as usize] += 1);
        Ok(Self {
            position,
            raw,
            labels,
            given,
            given_counts: counts[..labels.len()].to_vec(),
            first_rows: coding.first_rows(),
            codes,
            present: counts.iter().map(|&count| count as usize).sum(),
            counts,
            blamed: 0,
            malformed: Vec::new(),
            amounts: None,
        })
    }

    /// The number of values. Some may occur only in a stored rule.
    pub(super) fn levels(&self) -> usize {
        self.counts.len()
    }

    pub(super) fn set_aside(&mut self, row: usize) {
        let code = std::mem::replace(&mut self.codes[row], MISSING);
        if code != MISSING {
            self.counts[code as usize] -= 1;
            self.present -= 1;
        }
    }

    pub(super) fn set_aside_blanks(&mut self) {
        let is_blank = Vec::from_iter(self.labels.iter().map(|text| text.trim().is_empty()));
        if !is_blank.contains(&true) {
            return;
        }
        for row in 0..self.codes.len() {
            if is_blank.get(self.codes[row] as usize) == Some(&true) {
                self.set_aside(row);
            }
        }
    }

    /// Takes back the cells that were set aside, but for blank ones.
    pub(super) fn restore(&mut self) {
        for row in 0..self.codes.len() {
            if self.codes[row] == MISSING && !self.is_gap(row) {
                self.codes[row] = self.given[row];
                self.counts[self.codes[row] as usize] += 1;
                self.present += 1;
            }
        }
    }

    /// Answers name a value by the first row that holds it.
    pub(super) fn row_of(&self, code: u32) -> u32 {
        self.first_rows[code as usize]
    }

    pub(super) fn count(&self, code: u32) -> u32 {
        self.counts[code as usize]
    }

    pub(super) fn share(&self, code: u32) -> f64 {
        f64::from(self.count(code)) / self.present.max(1) as f64
    }

    /// The chance that two rows hold the same value.
    pub(super) fn agreement_by_chance(&self) -> f64 {
        (0..self.levels() as u32).map(|code| self.share(code).powi(2)).sum()
    }

    pub(super) fn is_malformed(&self, code: u32) -> bool {
        self.malformed.get(code as usize) == Some(&true)
    }

    pub(super) fn label(&self, code: u32) -> Option<&'a str> {
        self.labels.get(code as usize).map(String::as_str)
    }

    /// Whether the caller's cell is missing or blank.
    pub(super) fn is_gap(&self, row: usize) -> bool {
        let code = self.given[row];
        self.codes[row] == MISSING
            && (code == MISSING || self.label(code).is_some_and(|text| text.trim().is_empty()))
    }
}
