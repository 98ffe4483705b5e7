//! The columns of one estimate or test, over the rows that it uses.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::analytic::{Fits, Partialled};
use super::constants::{
    CALENDAR_PARTS, LEAST_COPIED_VALUES, LEAST_ROWS_FOR_NUMBERS, LEAST_SHARE_OF_VALUES,
};
use super::rows::Dependence;
use super::variate::{Sets, Variable, Variate, joint_categories, on_rows};
use crate::base::{Control, Doubt, Error, Fault, require};
use crate::math::calendar::day_number;
use crate::table::MAX_ROWS;

/// Far more than any neighbour search can make sense of.
const MAX_NUMERIC_COLUMNS: usize = 1000;

#[derive(Debug, Default)]
pub(super) struct Question {
    pub(super) sets: Sets,
    pub(super) rows: usize,
    pub(super) dependence: Dependence,
    /// Shared by the questions that use all the rows of one table.
    pub(super) fits: Arc<Fits>,
    /// Kept if they were needed to settle the other fields.
    pub(super) residuals: Option<Partialled>,
    pub(super) doubts: Vec<Doubt>,
}

impl Question {
    pub(super) fn of([x, y, z]: [&[Variable<'_>]; 3]) -> Result<Self, Error> {
        require!(!x.is_empty() && !y.is_empty(), "x and y each need at least one column");
        Self::checked([("x", x), ("y", y), ("z", z)])
    }

    /// The columns are named by their place, as in `z[1]`. The first set must have one.
    pub(super) fn checked(sets: [(&str, &[Variable<'_>]); 3]) -> Result<Self, Error> {
        let (rows, mut question) = (sets[0].1[0].rows(), Self::default());
        let mut positions = 0..;
        for ((name, set), own) in sets.into_iter().zip(&mut question.sets) {
            for ((at, &variable), position) in set.iter().enumerate().zip(&mut positions) {
                let column = Variate::of(&format!("{name}[{at}]"), &[position], variable);
                require!(
                    !column.numbers().unwrap_or_default().iter().any(|value| value.is_infinite()),
                    "column {at} of {name} holds an infinity; use NaN or a number"
                );
                require!(
                    variable.rows() == rows,
                    "column {at} of {name} has {} rows where {rows} are expected",
                    variable.rows()
                );
                own.push(column);
            }
        }
        question.check_size(rows).map(|()| Self { rows, ..question })
    }

    pub(super) fn check_size(&self, rows: usize) -> Result<(), Error> {
        let numeric = self.numeric().count();
        require!(
            numeric <= MAX_NUMERIC_COLUMNS,
            "at most {MAX_NUMERIC_COLUMNS} numeric columns can be used at once, not {numeric}"
        );
        require!(rows < MAX_ROWS, "a table must have fewer than {MAX_ROWS} rows");
        let least = if numeric > 0 { LEAST_ROWS_FOR_NUMBERS } else { 2 };
        if rows < least { Err(Fault::TooFewRows { least, rows }.into()) } else { Ok(()) }
    }

    pub(super) fn columns(&self) -> impl Iterator<Item = &Arc<Variate>> {
        self.sets.iter().flatten()
    }

    pub(super) fn numeric(&self) -> impl Iterator<Item = &Arc<Variate>> {
        self.columns().filter(|column| column.numbers().is_some())
    }

    /// The names of the columns of X and Y.
    pub(super) fn tested(&self) -> Vec<String> {
        self.sets[..2].iter().flatten().map(|column| column.name.clone()).collect()
    }

    pub(super) fn keep_rows(&mut self, rows: &[u32]) {
        (self.sets, self.rows) = (on_rows(&self.sets, rows), rows.len());
        (self.fits, self.residuals) = Default::default();
    }

    /// The first row of each value of the only numeric column, if its repeats are copies.
    ///
    /// The screen cannot tell those from chance beside a few labels. They are copies if the labels
    /// agree within each value, and yet are neither bands of the number nor names of its values.
    pub(super) fn originals(&self) -> Option<Vec<u32>> {
        let mut numeric = self.numeric();
        let scales = numeric.next().filter(|_| numeric.next().is_none())?.scales()?;
        let repeated = scales.ties().filter(|rows| rows.len() > 1).count();
        let least = LEAST_SHARE_OF_VALUES * scales.ties().count() as f64;
        if repeated < LEAST_COPIED_VALUES
            || (repeated as f64) < least
            || scales.ascending.len() < self.rows
        {
            return None;
        }
        let cells = Some(joint_categories(&self.sets.concat(), self.rows));
        let cells = cells.filter(|cells| cells.count < scales.ties().count())?.codes;
        let agree =
            |rows: &[u32]| rows.iter().all(|&row| cells[row as usize] == cells[rows[0] as usize]);
        let mut firsts: Vec<u32> =
            scales.ties().map(|rows| agree(rows).then_some(rows[0])).collect::<Option<_>>()?;
        let steps = firsts.windows(2).filter(|pair| !agree(pair)).count();
        firsts.sort_unstable();
        (steps as f64 >= least).then_some(firsts)
    }

    /// The date that a year, a month and a day among Z spell. It says no more than they do, but the
    /// regression can follow the week only in it.
    fn spelled_date(&self) -> Option<Arc<Variate>> {
        let z = Some(&self.sets[2]).filter(|z| z.len() >= 3)?;
        let numbers =
            z.iter().filter_map(|one| Some((one.positions[0], one.in_order().numbers()?)));
        let [year, month, day] = CALENDAR_PARTS.map(|(least, nearly, most)| {
            let is_within = |value: &f64| (least..=most).contains(value) && value.fract() == 0.0;
            let fits = |all: &[f64]| all.iter().all(is_within) && all.iter().any(|&v| v >= nearly);
            numbers.clone().find(|(_, all)| fits(all))
        });
        let [(a, year), (b, month), (c, day)] = [year?, month?, day?];
        let date = |row: usize| day_number(year[row] as i64, month[row] as i64, day[row] as i64);
        let dates: Vec<_> = (0..self.rows).map(date).collect::<Option<_>>()?;
        Some(Variate::of("", &[a, b, c], Variable::Numeric(&dates)))
    }

    /// Where any column that is in a few long runs changes, if X or Y has such a column.
    pub(super) fn run_starts(&self) -> Option<Vec<usize>> {
        self.sets[..2].iter().flatten().find_map(|column| column.run_starts())?;
        let starts = self.columns().filter_map(|column| column.run_starts()).flatten();
        Some(BTreeSet::from_iter(starts).into_iter().collect())
    }

    pub(super) fn take_residuals(&mut self, control: &Control) -> Result<Partialled, Error> {
        self.residuals.take().map_or_else(|| self.fit(control), Ok)
    }

    pub(super) fn fit(&self, control: &Control) -> Result<Partialled, Error> {
        let mut sets = self.sets.clone();
        sets[2].extend(self.spelled_date());
        Partialled::new(sets, &self.dependence, &self.fits, control)
    }

    /// Names the column that a fault of raw values is likeliest to come from.
    pub(super) fn blame(&self, error: Error) -> Error {
        let badness: fn(&[f64]) -> f64 = match error {
            Error::Data(Fault::TiedValues) => {
                |values| runs(values).into_iter().map(|(_, rows)| rows).max().unwrap_or(0) as f64
            }
            Error::Data(Fault::DistantValues) => {
                |values| values.iter().fold(0.0, |most, value| value.abs().max(most))
            }
            _ => return error,
        };
        let each = self.columns().filter_map(|c| Some((badness(c.numbers()?), &c.name)));
        match each.max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((_, name)) => Error::Input(format!("column '{name}': {error}")),
            None => error,
        }
    }
}

/// Each value that is present, in rising order, and its number of rows.
pub(super) fn runs(values: &[f64]) -> Vec<(f64, usize)> {
    let mut present = Vec::from_iter(values.iter().copied().filter(|value| !value.is_nan()));
    present.sort_unstable_by(f64::total_cmp);
    present.chunk_by(|a, b| a == b).map(|run| (run[0], run.len())).collect()
}
