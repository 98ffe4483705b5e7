//! One estimate or test on a [`NamedTable`], as the Python package makes it.
//!
//! Kinds are guessed, gaps are left out, and rows that are copies or a series count as fewer.
//!
//! ```
//! use infosift::mixed::{TestOptions, named};
//! use infosift::{Control, NamedColumn, NamedTable};
//!
//! let dose: Vec<f64> = (0..200).map(|row| f64::from(row * row).sin()).collect();
//! let effect = dose.iter().map(|dose| (*dose < 0.9).then_some(dose.abs() > 0.5));
//! let columns = vec![NamedColumn::numbers("dose", &dose), NamedColumn::categories("effect", effect)];
//! let (table, options) = (NamedTable::new(columns)?, TestOptions::default());
//! let found = named::ci_test(&table, [&["dose"], &["effect"], &[]], &options, &Control::default())?;
//! assert!(found.pvalue < 1e-10 && found.rows < 200);
//! # Ok::<(), infosift::Error>(())
//! ```

use std::borrow::Cow;

use super::constants::{LEAST_INFLATION, POINT_MASS_RATIO};
use super::estimate::{self, EntropyOptions, Estimate, Interval, IntervalOptions};
use super::independence::{self, PreparedTest, TestResult};
use super::options::{EstimateOptions, TestOptions};
use super::question::{Question, runs};
use super::rows::Dependence;
use super::tester::Tester;
use crate::base::{Control, Doubt, Error, Run, require};
use crate::coding::{Kind, NamedTable, OnCopies};

/// Tests whether the first set of columns is independent of the second, given the third.
///
/// # Errors
/// As for [`cmi`]; also if the paper's test is asked of groups or a series.
pub fn ci_test(
    table: &NamedTable<'_>,
    sets: [&[&str]; 3],
    options: &TestOptions,
    control: &Control,
) -> Result<TestResult, Error> {
    let run = Run::new(control, options.time_limit);
    independence::test(posed(table, sets, options, control)?, options, run)
}

/// [`ci_test`] up to its permutations.
///
/// # Errors
/// As for [`ci_test`]; also if the method is analytic.
pub fn prepare_test(
    table: &NamedTable<'_>,
    sets: [&[&str]; 3],
    options: &TestOptions,
    control: &Control,
) -> Result<PreparedTest, Error> {
    PreparedTest::of(posed(table, sets, options, control)?, options, control)
}

fn posed(
    table: &NamedTable<'_>,
    sets: [&[&str]; 3],
    options: &TestOptions,
    control: &Control,
) -> Result<Question, Error> {
    let on_copies = if options.is_the_papers() { OnCopies::Ignore } else { OnCopies::Drop };
    let nulls = options.estimate.nulls;
    let screened =
        |on_copies| Tester::screening(Cow::Borrowed(table), &[], on_copies, nulls, control);
    let mut tester = screened(on_copies)?;
    let [x, y, z] = tester.positions(sets)?;
    // Repeats are all that shows what a label determines, such as a county's name its area.
    let (features, rows) = (&tester.screen.features, tester.screen.table.rows());
    let names_rows = |&at: &usize| {
        features[at].kind == Kind::Categorical && features[at].finest().levels == rows
    };
    if rows < table.rows() && x.iter().chain(&y).any(names_rows) {
        tester = screened(OnCopies::Ignore)?;
    }
    tester.posed([&x, &y, &z], options, control)
}

/// Estimates what the first set of columns tells of the second, given the third.
///
/// # Errors
/// As for [`mixed::cmi`](super::cmi); also if a name is unknown or in two sets, if the table has
/// weights or counts, or if gaps leave too few rows.
pub fn cmi(
    table: &NamedTable<'_>,
    sets: [&[&str]; 3],
    options: &EstimateOptions,
    control: &Control,
) -> Result<Estimate, Error> {
    let run = Run::new(control, options.time_limit);
    estimate::information(
        screened(table, options, control)?.to_estimate(sets, options)?,
        options,
        run,
    )
}

/// [`cmi`] at its defaults, with a confidence interval that allows for groups and series.
///
/// # Errors
/// As for [`cmi`] and [`mixed::cmi_interval`](super::cmi_interval).
pub fn cmi_interval(
    table: &NamedTable<'_>,
    sets: [&[&str]; 3],
    options: &IntervalOptions,
    control: &Control,
) -> Result<Interval, Error> {
    let run = Run::new(control, options.time_limit);
    let default = EstimateOptions { nulls: options.nulls, ..EstimateOptions::default() };
    let tester = screened(table, &default, control)?;
    let mut question = tester.to_estimate(sets, &default)?;
    // A test may keep all the evidence of a plain link, but its size is no surer for that.
    let [x, y, _] = tester.positions(sets)?;
    let is_serial = |side: &[usize]| side.iter().any(|&at| tester.screen.series(at).is_some());
    let is_judged = table.series.is_none() && table.groups.is_none();
    if is_judged && is_serial(&x) && is_serial(&y) && question.run_starts().is_none() {
        question.dependence = Dependence::Series;
        if estimate::inflation(&question) < LEAST_INFLATION {
            question.dependence = Dependence::None;
        } else {
            question.doubts.push(Doubt::SerialRows { columns: question.tested() });
        }
    }
    estimate::interval(question, options, run)
}

fn screened<'a>(
    table: &'a NamedTable<'a>,
    options: &EstimateOptions,
    control: &Control,
) -> Result<Tester<'a>, Error> {
    let tester =
        |on_copies| Tester::screening(Cow::Borrowed(table), &[], on_copies, options.nulls, control);
    let mut found = tester(if options.is_default() { OnCopies::Drop } else { OnCopies::Ignore })?;
    // Copies mislead a search for neighbours, but not a count.
    let is_counted = found.screen.features.iter().all(|feature| feature.kind != Kind::Numeric);
    if is_counted && found.screen.table.rows() < table.rows() {
        found = tester(OnCopies::Ignore)?;
    }
    Ok(found)
}

/// Estimates the entropy of the first set of columns, given the second.
///
/// # Errors
/// As for [`mixed::entropy`](super::entropy) and [`cmi`]; also if a column has a point mass.
pub fn entropy(
    table: &NamedTable<'_>,
    sets: [&[&str]; 2],
    options: &EntropyOptions,
    control: &Control,
) -> Result<Estimate, Error> {
    let run = Run::new(control, options.time_limit);
    let tester =
        Tester::screening(Cow::Borrowed(table), &[], OnCopies::Ignore, options.nulls, control)?;
    let [own, given] = tester.positions(sets)?;
    let mut question = tester.question([&own, &[], &given])?;
    for column in &question.sets[0] {
        let runs = runs(column.numbers().unwrap_or_default());
        let rows_at = |at: usize| runs.get(at).map_or(0, |&(_, rows)| rows);
        for (at, &(value, rows)) in runs.iter().enumerate() {
            require!(
                rows <= POINT_MASS_RATIO * rows_at(at.wrapping_sub(1)).max(rows_at(at + 1)),
                "column '{}' is exactly {value} in {rows} rows, and a point mass has no finite \
                 differential entropy; make that value null, which is a category of its own, or \
                 list the column in categorical",
                column.name
            );
        }
    }
    question.doubts.extend(tester.doubts(&question.sets.concat()));
    estimate::conditional_entropy(question, options, run)
}
