//! The table that a search works on.

use std::borrow::Cow;
use std::sync::OnceLock;

use super::bit_planes::BitPlanes;
use super::by_value::{Minority, level_rows, level_starts};
use super::column::{Column, require_rows};
use super::packed::Packed;
use super::pair_counts::PairCounts;
use crate::base::{Error, require};

/// Counts up to here are exact as floats, and their terms keep 15 bits after the point.
pub(crate) const MAX_WEIGHT: u64 = 1_000_000_000_000;
/// Numbers of possible cells stop growing here, where every score has long reached its limit.
pub(crate) const MAX_CELLS: f64 = 1e170;

/// Lists of rows take up to four bytes a value, so a larger table makes them anew each time.
const MOST_VALUES_KEPT_BY_LEVEL: usize = if cfg!(test) { 1000 } else { 25_000_000 };

/// Candidate columns and the target that they may determine.
#[derive(Debug)]
pub struct Table<'a> {
    pub(crate) columns: Vec<Column<'a>>,
    pub(crate) target: Column<'a>,
    pub(crate) weights: Option<&'a [u64]>,
    /// The sum of the weights, or without them the rows.
    pub(crate) weight: u64,
    /// For each column, the variable that it is a coding of.
    pub(crate) variables: Vec<u32>,
    pub(crate) class_rows: Vec<u64>,
    level_starts: Vec<OnceLock<Vec<u32>>>,
    commonest_rows: Vec<OnceLock<usize>>,
    minorities: Vec<OnceLock<Minority>>,
    bit_planes: Vec<OnceLock<BitPlanes>>,
    pair_counts: OnceLock<Option<PairCounts>>,
    pub(crate) packed: Packed,
    levels: Vec<f64>,
}

impl<'a> Table<'a> {
    /// Borrows the columns; sets refer to them by position.
    ///
    /// # Errors
    /// If the columns differ in length, or the target is constant.
    pub fn new(columns: &[Column<'a>], target: Column<'a>) -> Result<Self, Error> {
        require_rows(columns, target.rows())?;
        require!(target.levels() > 1, "the target is constant, so there is nothing to determine");
        Ok(Self {
            columns: columns.to_vec(),
            target,
            weights: None,
            weight: target.rows() as u64,
            variables: (0..columns.len() as u32).collect(),
            class_rows: level_rows(target, None),
            level_starts: vec![OnceLock::new(); columns.len()],
            commonest_rows: vec![OnceLock::new(); columns.len()],
            minorities: vec![OnceLock::new(); columns.len()],
            bit_planes: vec![OnceLock::new(); columns.len()],
            pair_counts: OnceLock::new(),
            packed: Packed::new(columns),
            levels: columns.iter().map(|column| column.levels() as f64).collect(),
        })
    }

    /// Lets each row stand for as many equal rows as its weight says.
    ///
    /// # Errors
    /// Unless there is one positive weight a row, and they add up to at most 10¹².
    pub fn with_weights(mut self, weights: &'a [u64]) -> Result<Self, Error> {
        require!(weights.len() == self.rows(), "there must be one weight for each row");
        require!(!weights.contains(&0), "weights must be positive; drop the rows that weigh 0");
        let total = weights.iter().fold(0_u64, |sum, &weight| sum.saturating_add(weight));
        require!(total <= MAX_WEIGHT, "the weights may add up to at most {MAX_WEIGHT}");
        (self.weights, self.weight) = (Some(weights), total);
        self.class_rows = level_rows(self.target, self.weights);
        Ok(self)
    }

    /// Declares columns with the same number to be codings of one variable, such as coarse and
    /// fine bins. A set takes one coding of each of its variables, and only the best choice of
    /// codings is listed.
    ///
    /// # Errors
    /// Unless there is one number a column, and they never fall.
    pub fn with_variables(mut self, variables: &[u32]) -> Result<Self, Error> {
        require!(
            variables.len() == self.columns.len() && variables.is_sorted(),
            "there must be one variable number for each column, in rising order"
        );
        self.variables = variables.to_vec();
        Ok(self)
    }

    pub(crate) fn rows(&self) -> usize {
        self.target.rows()
    }

    /// Checks the positions that a caller passed.
    pub(crate) fn positions(&self, columns: &[usize]) -> Result<Vec<u32>, Error> {
        let count = self.columns.len();
        require!(columns.iter().all(|&c| c < count), "a column's position must be below {count}");
        Ok(columns.iter().map(|&column| column as u32).collect())
    }

    pub(crate) fn levels(&self, column: u32) -> f64 {
        self.levels[column as usize]
    }

    pub(crate) fn variable(&self, column: u32) -> u32 {
        self.variables[column as usize]
    }

    /// Rising `columns`, in runs that are the codings of one variable.
    pub(crate) fn by_variable<'c>(&self, columns: &'c [u32]) -> impl Iterator<Item = &'c [u32]> {
        columns.chunk_by(|&a, &b| self.variable(a) == self.variable(b))
    }

    pub(crate) fn is_first_coding(&self, column: u32) -> bool {
        column == 0 || self.variable(column - 1) != self.variable(column)
    }

    /// The number of possible cells of a set, the same whatever the order of its columns.
    pub(crate) fn cells(&self, set: &[u32]) -> f64 {
        let product = |set: &[u32]| set.iter().map(|&column| self.levels(column)).product::<f64>();
        let cells = product(set);
        if cells < 2_f64.powi(53) {
            return cells;
        }
        let mut sorted = set.to_vec();
        sorted.sort_unstable_by_key(|&column| self.columns[column as usize].levels());
        product(&sorted).min(MAX_CELLS)
    }

    pub(crate) fn minority(&self, column: u32) -> Cow<'_, Minority> {
        let new = || Minority::new(self.columns[column as usize], self.level_starts(column));
        if self.rows() * self.columns.len() > MOST_VALUES_KEPT_BY_LEVEL {
            return Cow::Owned(new());
        }
        Cow::Borrowed(self.minorities[column as usize].get_or_init(new))
    }

    pub(crate) fn bit_planes(&self, column: u32) -> &BitPlanes {
        self.bit_planes[column as usize]
            .get_or_init(|| BitPlanes::new(self.columns[column as usize]))
    }

    pub(crate) fn pair_counts(&self) -> Option<&PairCounts> {
        self.pair_counts
            .get_or_init(|| PairCounts::new(&self.columns, self.target.levels()))
            .as_ref()
    }

    /// The rows that hold a column's commonest value, weights aside.
    pub(crate) fn commonest_rows(&self, column: u32) -> usize {
        *self.commonest_rows[column as usize].get_or_init(|| {
            let (starts, rows) = (self.level_starts(column), self.rows() as u32);
            let ends = starts.iter().skip(1).chain([&rows]);
            starts.iter().zip(ends).map(|(start, end)| end - start).max().unwrap_or(0) as usize
        })
    }

    /// Where each level of a column would begin if all rows were sorted by it.
    pub(crate) fn level_starts(&self, column: u32) -> &[u32] {
        self.level_starts[column as usize]
            .get_or_init(|| level_starts(self.columns[column as usize]))
    }
}
