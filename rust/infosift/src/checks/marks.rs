//! Which rows of a table break a test.

use std::collections::HashSet;
use std::sync::OnceLock;

use super::check::Constraint;
use crate::coding::{Coding, NamedColumn, cells, exact_coding};
use crate::rules::arithmetic::{Form, Relation};

/// For each row, whether it breaks a test, or `None` if it is not tested.
pub(super) type Marks = Vec<Option<bool>>;

/// A column that is coded once, and only if a test compares its values.
pub(super) struct Coded<'a> {
    pub(super) column: &'a NamedColumn<'a>,
    pub(super) missing: Option<Vec<bool>>,
    coding: OnceLock<Coding>,
}

impl<'a> Coded<'a> {
    pub(super) fn new(column: &'a NamedColumn<'a>) -> Self {
        Self { column, missing: column.missing().map(Vec::from), coding: OnceLock::new() }
    }

    pub(super) fn coding(&self) -> &Coding {
        self.coding.get_or_init(|| exact_coding(self.column))
    }

    /// The number of values, whose codes come before that of a gap.
    pub(super) fn levels(&self) -> usize {
        self.coding().levels - usize::from(self.missing.is_some())
    }

    /// The number of rows of each value.
    pub(super) fn sizes(&self) -> Vec<u32> {
        let mut sizes = self.coding().sizes();
        sizes.truncate(self.levels());
        sizes
    }

    pub(super) fn has(&self, row: usize) -> bool {
        self.missing.as_ref().is_none_or(|missing| !missing[row])
    }

    /// The characters of each text, without the spaces that a file would lose.
    pub(super) fn lengths(&self) -> impl Iterator<Item = f64> {
        self.column.texts.iter().map(|text| text.trim_matches(' ').chars().count() as f64)
    }

    fn by_value(&self, is_broken: impl Iterator<Item = bool>) -> Marks {
        let is_broken = Vec::from_iter(is_broken);
        self.coding().indices().iter().map(|&code| is_broken.get(code as usize).copied()).collect()
    }
}

/// Block by block, as fresh memory for whole columns would cost more than the test.
fn by_floats(columns: &[&Coded<'_>], mark: impl Fn(&[Vec<f64>], usize) -> Option<bool>) -> Marks {
    const BLOCK: u32 = 1 << 13;
    let rows = columns[0].column.rows() as u32;
    let mut marks = Vec::with_capacity(rows as usize);
    for start in (0..rows).step_by(BLOCK as usize) {
        let block = Vec::from_iter(start..rows.min(start.saturating_add(BLOCK)));
        let values =
            Vec::from_iter(columns.iter().map(|one| one.column.floats_from(0, Some(&block))));
        marks.extend((0..block.len()).map(|row| mark(&values, row)));
    }
    marks
}

/// The columns must be as many as the test reads.
pub(super) fn marks(test: &Constraint, columns: &[&Coded<'_>]) -> Marks {
    let (first, rows) = (columns[0], 0..columns[0].column.rows());
    let is_outside = |value: f64, min: &Option<f64>, max: &Option<f64>| {
        value < min.unwrap_or(f64::NEG_INFINITY) || value > max.unwrap_or(f64::INFINITY)
    };
    let by_relation = |form, rounding: &[f64], relative, subtracted| {
        let (places, rounding) = (Vec::from_iter(0..columns.len()), rounding.to_vec());
        let relation = Relation { form, columns: places, rounding, relative, subtracted };
        by_floats(columns, |values, row| relation.is_broken(|at| values[at][row]))
    };
    match test {
        Constraint::Gaps => rows.map(|row| Some(!first.has(row))).collect(),
        Constraint::Range { min, max } | Constraint::Shift { min, max } => {
            by_floats(columns, |values, row| {
                (!values[0][row].is_nan()).then_some(is_outside(values[0][row], min, max))
            })
        }
        Constraint::Length { min, max } => {
            first.by_value(first.lengths().map(|own| is_outside(own, min, max)))
        }
        Constraint::Categories { values } => {
            let listed = HashSet::<_>::from_iter(values);
            first.by_value(first.column.texts.iter().map(|text| !listed.contains(text)))
        }
        Constraint::Commonest => {
            let sizes = first.sizes();
            let commonest = (0..sizes.len()).max_by_key(|&code| sizes[code]);
            first.by_value((0..sizes.len()).map(|code| Some(code) == commonest))
        }
        Constraint::Unique { .. } | Constraint::Duplicates { .. } => {
            let groups = cells(columns.iter().map(|one| one.coding().column()));
            let groups = groups.expect("there is a column");
            let (sizes, tests_gaps) =
                (groups.sizes(), matches!(test, Constraint::Duplicates { .. }));
            let is_tested = |row| tests_gaps || columns.iter().all(|one| one.has(row));
            let groups = rows.zip(groups.indices());
            groups.map(|(row, group)| is_tested(row).then_some(sizes[group as usize] > 1)).collect()
        }
        Constraint::Sum { rounding, relative, subtracted } => {
            by_relation(Form::Sum, rounding, *relative, *subtracted)
        }
        Constraint::Product { rounding, relative } => {
            by_relation(Form::Product, rounding, *relative, 0)
        }
        Constraint::Order => by_relation(Form::Order, &[], 0.0, 0),
    }
}
