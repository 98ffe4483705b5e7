//! The input, and the working copy from which wrong cells are set aside.

use crate::base::{Error, require};
use crate::table::MAX_ROWS;

/// The code of a cell that holds no value.
pub const MISSING: u32 = u32::MAX;

/// A column of codes, with the text of each code if the column holds text.
#[derive(Debug, Clone, Copy)]
pub struct LabelledColumn<'a> {
    /// Each is below `levels`, or [`MISSING`].
    pub codes: &'a [u32],
    /// The number of values. Some may occur only in a stored rule.
    pub levels: usize,
    /// One for each level, or none for numbers, dates and the like.
    pub labels: &'a [String],
}

/// A column in which the cells known to be wrong are missing.
pub(super) struct WorkingColumn<'a> {
    pub(super) given: LabelledColumn<'a>,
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
    pub(super) fn new(given: LabelledColumn<'a>, rows: usize) -> Result<Self, Error> {
        let LabelledColumn { codes, levels, labels } = given;
        require!(codes.len() == rows, "columns must be equally long");
        require!(rows.max(levels) <= MAX_ROWS, "a table may have at most {MAX_ROWS} rows");
        require!(labels.is_empty() || labels.len() == levels, "each value needs one label");
        let mut counts = vec![0; levels];
        for &code in codes.iter().filter(|&&code| code != MISSING) {
            require!((code as usize) < levels, "code {code} is not below {levels}");
            counts[code as usize] += 1;
        }
        let present = counts.iter().map(|&count| count as usize).sum();
        Ok(Self { given, codes: codes.to_vec(), counts, present, blamed: 0, malformed: Vec::new() })
    }

    pub(super) fn set_aside(&mut self, row: usize) {
        let code = std::mem::replace(&mut self.codes[row], MISSING);
        if code != MISSING {
            self.counts[code as usize] -= 1;
            self.present -= 1;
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
