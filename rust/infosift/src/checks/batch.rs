//! Runs checks on a batch.

use std::collections::HashMap;

use rayon::prelude::*;

use super::check::{Check, Constraint};
use super::constants::EVIDENCE;
use super::marks::{Coded, marks};
use super::shares::Proportion;
use crate::base::{Control, Error, require};
use crate::coding::NamedTable;

/// What [`check_batch`] asks of a batch.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct BatchOptions {
    /// The checks, as they were drafted or written.
    pub checks: Vec<Check>,
    /// This share of the rows may break any check, beyond its own share. The default is 0.
    pub tolerance: f64,
    /// A count is beyond chance if Chernoff's bound on its chance is below e to the minus this.
    /// The default is 10.
    pub evidence: f64,
}

impl Default for BatchOptions {
    fn default() -> Self {
        Self { checks: Vec::new(), tolerance: 0.0, evidence: EVIDENCE }
    }
}

/// How a batch fared under one check.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Compliance {
    /// Whether more rows break it than it and the tolerance allow.
    pub fails: bool,
    /// The number of rows that break it.
    pub broken: usize,
    /// The number of rows that it tested.
    pub tested: usize,
    /// The rows at fault, whatever the tolerance. Empty if only the batch as a whole can be.
    pub rows: Vec<u32>,
}

/// An outcome for each check. There is no time limit, so no batch passes in part unchecked.
///
/// # Errors
/// If a check does not fit the table, the tolerance is no share, or the call is cancelled.
pub fn check_batch(
    table: &NamedTable<'_>,
    options: &BatchOptions,
    control: &Control,
) -> Result<Vec<Compliance>, Error> {
    let BatchOptions { ref checks, tolerance, evidence } = *options;
    require!((0.0..=1.0).contains(&tolerance), "tolerance must be from 0 to 1, not {tolerance}");
    require_plain_rows(table)?;
    let by_name = table.columns.iter().map(|column| (&column.name, Coded::new(column)));
    let by_name = HashMap::<_, _>::from_iter(by_name);
    let columns_of = |check: &Check| {
        let columns = check.columns.iter().map(|name| {
            by_name.get(name).ok_or_else(|| Error::Input(format!("there is no column {name:?}")))
        });
        let columns = columns.collect::<Result<Vec<_>, _>>()?;
        require_fit(check, &columns).map(|()| columns)
    };
    let columns = checks.iter().map(columns_of).collect::<Result<Vec<_>, _>>()?;

    control.begin("running checks", Some(checks.len()));
    let outcomes = checks.par_iter().zip(columns).map(|(check, columns)| {
        control.check()?;
        let marks = marks(&check.test, &columns);
        let count @ Proportion { broken, tested } = Proportion::of(&marks);
        let fails = |tolerance: f64| match check.share_of(tested) {
            0.0 => broken as f64 / marks.len() as f64 > tolerance,
            share => count.evidence_against(share + tolerance) > evidence,
        };
        let mut rows = Vec::new();
        if check.blames_rows() && fails(0.0) {
            rows.extend((0..marks.len() as u32).filter(|&row| marks[row as usize] == Some(true)));
        }
        control.advance(1);
        Ok(Compliance { fails: fails(tolerance), broken, tested, rows })
    });
    outcomes.collect()
}

pub(super) fn require_plain_rows(table: &NamedTable<'_>) -> Result<(), Error> {
    require!(
        table.counts.is_none() && table.weights.is_none() && table.groups.is_none(),
        "checks count rows, so the table can have no counts, weights or groups"
    );
    Ok(())
}

fn require_fit(check: &Check, columns: &[&Coded<'_>]) -> Result<(), Error> {
    let count = columns.len();
    let fits = match &check.test {
        Constraint::Unique { rows } | Constraint::Duplicates { rows } => {
            count > 0 && *rows != Some(0)
        }
        Constraint::Sum { rounding, subtracted, .. } => {
            count > 1 + subtracted && rounding.len() == count
        }
        Constraint::Product { rounding, .. } => count == 3 && rounding.len() == count,
        Constraint::Order => count == 2,
        Constraint::Categories { .. } | Constraint::Length { .. } => {
            count == 1 && columns[0].column.texts.len() == columns[0].levels()
        }
        _ => count == 1,
    };
    require!(
        fits && (0.0..=1.0).contains(&check.share),
        "a check has the wrong number or kind of columns, or a share beyond 0 to 1: {check:?}"
    );
    Ok(())
}
