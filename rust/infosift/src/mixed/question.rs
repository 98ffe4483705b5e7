//! The columns of one estimate or test, over the rows that it uses.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::analytic::{Fits, Partialled};
use super::constants::{CALENDAR_PARTS, LEAST_COPIED_VALUES, LEAST_SHARE_OF_VALUES};
use super::rows::Dependence;
use super::sample::{Variable, check};
use super::variate::{Variate, joint_categories};
use crate::base::{Control, Doubt, Error, Fault, require};
use crate::math::calendar::day_number;

#[derive(Debug)]
pub(super) struct Question {
    /// X, Y and Z.
    pub(super) sets: [Vec<Arc<Variate>>; 3],
    pub(super) rows: usize,
    pub(super) dependence: Dependence,
    /// Kept if they were needed to settle the other fields.
    pub(super) residuals: Option<Partialled>,
    pub(super) doubts: Vec<Doubt>,
}

impl Question {
    pub(super) fn new(sets: [Vec<Arc<Variate>>; 3], rows: usize) -> Self {
        Self { sets, rows, dependence: Dependence::None, residuals: None, doubts: Vec::new() }
    }

    /// The columns are named by their place, as in `z[1]`.
    pub(super) fn of([x, y, z]: [&[Variable<'_>]; 3]) -> Result<Self, Error> {
        require!(!x.is_empty() && !y.is_empty(), "x and y each need at least one column");
        let sets = [("x", x), ("y", y), ("z", z)];
        let rows = check(&sets)?;
        let named = |(name, set): (&str, &[Variable<'_>])| {
            set.iter()
                .enumerate()
                .map(|(at, &v)| Variate::of(&format!("{name}[{at}]"), v))
                .collect()
        };
        Ok(Self::new(sets.map(named), rows))
    }

    pub(super) fn columns(&self) -> impl Iterator<Item = &Arc<Variate>> {
        self.sets.iter().flatten()
    }

    /// The names of the columns of X and Y.
    pub(super) fn tested(&self) -> Vec<String> {
        self.sets[..2].iter().flatten().map(|column| column.name.clone()).collect()
    }

    pub(super) fn keep_rows(&mut self, rows: &[u32]) {
        self.sets.iter_mut().flatten().for_each(|column| *column = column.take(rows));
        self.rows = rows.len();
    }

    /// The first row of each value of the only numeric column, if its repeats are copies.
    ///
    /// The screen cannot tell those from chance beside a few labels. They are copies if the labels
    /// agree within each value, and yet are no bands of the number.
    pub(super) fn originals(&self) -> Option<Vec<u32>> {
        let mut numeric = self.columns().filter(|column| column.numbers().is_some());
        let column = numeric.next().filter(|_| numeric.next().is_none())?;
        let scales = column.ranked().scales.as_ref()?;
        let ties = || scales.ties();
        let repeated = ties().filter(|rows| rows.len() > 1).count();
        let least = LEAST_SHARE_OF_VALUES * ties().count() as f64;
        if repeated < LEAST_COPIED_VALUES
            || (repeated as f64) < least
            || scales.ascending.len() < self.rows
        {
            return None;
        }
        let cells = joint_categories(&self.sets.concat(), self.rows).codes;
        let agree =
            |rows: &[u32]| rows.iter().all(|&row| cells[row as usize] == cells[rows[0] as usize]);
        let mut firsts: Vec<u32> =
            ties().map(|rows| agree(rows).then_some(rows[0])).collect::<Option<_>>()?;
        let steps = firsts.windows(2).filter(|pair| !agree(pair)).count();
        firsts.sort_unstable();
        (steps as f64 >= least).then_some(firsts)
    }

    /// The date that a year, a month and a day among Z spell. It says no more than they do, but the
    /// regression can follow the week only in it.
    fn spelled_date(&self) -> Option<Arc<Variate>> {
        let z = Some(&self.sets[2]).filter(|z| z.len() >= 3)?;
        let numbers =
            z.iter().filter_map(|one| one.ordinal.as_ref().map_or(one, |o| &o.numbers).numbers());
        let [year, month, day] = CALENDAR_PARTS.map(|(least, nearly, most)| {
            let is_within = |value: &f64| (least..=most).contains(value) && value.fract() == 0.0;
            numbers
                .clone()
                .find(|all| all.iter().all(is_within) && all.iter().any(|&v| v >= nearly))
        });
        let (year, month, day) = (year?, month?, day?);
        let date = |row: usize| day_number(year[row] as i64, month[row] as i64, day[row] as i64);
        let dates: Vec<_> = (0..self.rows).map(date).collect::<Option<_>>()?;
        Some(Variate::of("", Variable::Numeric(&dates)))
    }

    /// Where any column that is in a few long runs changes, if X or Y has such a column.
    pub(super) fn run_starts(&self) -> Option<Vec<usize>> {
        self.sets[..2].iter().flatten().find_map(|column| column.run_starts())?;
        let starts = self.columns().filter_map(|column| column.run_starts()).flatten();
        Some(BTreeSet::from_iter(starts).into_iter().collect())
    }

    pub(super) fn take_residuals(&mut self, control: &Control) -> Result<Partialled, Error> {
        self.residuals.take().map_or_else(|| self.fit(&Fits::default(), control), Ok)
    }

    pub(super) fn fit(&self, fits: &Fits, control: &Control) -> Result<Partialled, Error> {
        let Some(date) = self.spelled_date() else {
            return fits.residuals(&self.sets, self.rows, &self.dependence, control);
        };
        // Fits are kept by the addresses of their columns, and this one does not last.
        let mut sets = self.sets.clone();
        sets[2].push(date);
        Fits::default().residuals(&sets, self.rows, &self.dependence, control)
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

/// The first two columns that are in step.
pub(super) fn doubt_of_duplicates(columns: &[Arc<Variate>]) -> Option<Doubt> {
    let mut pairs = (0..columns.len()).flat_map(|b| (0..b).map(move |a| [a, b]));
    let pair = pairs.find(|&[a, b]| columns[a].is_in_step_with(&columns[b]))?;
    Some(Doubt::Duplicates { columns: pair.map(|at| columns[at].name.clone()) })
}
