//! Drafts the checks that a good table, and each stretch of it, passes with room to spare.

use std::cmp::Reverse;
use std::time::Duration;

use rayon::prelude::*;

use super::batch::require_plain_rows;
use super::bounds::OrderStatistics;
use super::check::{Check, Constraint};
use super::constants::{
    ABRUPT_END, FEW_ROWS, FIRST_YEAR, LEAST_ROWS, LENGTH_ROOM, MAJORITY, MOST_CATEGORIES,
    OTHER_LENGTHS, OTHERS_THAN_MAJORITY, RAREST_ROWS, ROWS_WITHOUT_GAPS, SHIFT_AMID_DRIFT, YEARS,
    YEARS_AHEAD,
};
use super::dependencies::{Lookup, lookups};
use super::growing::Nature;
use super::marks::{Coded, marks};
use super::shares::{Proportion, drifts, share_of_marks, validated_share};
use crate::base::{Control, Doubt, Error, Run, TIME_LIMIT};
use crate::coding::NamedTable;
use crate::rules::arithmetic::{Form, Relation, find_relations};

/// How [`draft_checks`] works.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct DraftOptions {
    /// When to stop looking for rules between columns. The default is a minute.
    #[serde(with = "crate::base::seconds")]
    pub time_limit: Option<Duration>,
}

impl Default for DraftOptions {
    fn default() -> Self {
        Self { time_limit: TIME_LIMIT }
    }
}

/// What later batches should pass.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Draft {
    /// Those of each column in turn, and then those of several.
    pub checks: Vec<Check>,
    /// The dependencies.
    pub lookups: Vec<Lookup>,
    /// The reasons to doubt this answer.
    pub doubts: Vec<Doubt>,
}

/// Drafts checks from a good table whose rows are in the order in which they came. Times must be
/// in microseconds, and only [`NamedColumn::texts`](crate::NamedColumn::texts) get a list of
/// categories. Within its time limit, the result does not depend on the number of threads.
///
/// # Errors
/// If the table has counts, weights or groups, or the call is cancelled.
pub fn draft_checks(
    table: &NamedTable<'_>,
    options: &DraftOptions,
    control: &Control,
) -> Result<Draft, Error> {
    require_plain_rows(table)?;
    let (run, rows) = (Run::new(control, options.time_limit), table.rows());
    let coded = Vec::from_iter(table.columns.iter().map(Coded::new));
    let has_gaps = coded.iter().any(|one| one.missing.is_some());

    control.begin("drafting checks of columns", Some(coded.len()));
    let by_column = coded.par_iter().map(|one| {
        control.check()?;
        control.advance(1);
        Ok(column_checks(one, has_gaps))
    });
    let (by_column, drift): (Vec<_>, Vec<_>) = by_column.collect::<Result<_, Error>>()?;
    // A row that is loaded twice may get a new key.
    let is_key =
        |checks: &[Check]| checks.iter().any(|c| c.test == Constraint::Unique { rows: None });
    let others = coded.iter().zip(&by_column).filter(|(_, checks)| !is_key(checks));
    let others = Vec::from_iter(others.map(|(one, _)| one));
    let mut checks = by_column.concat();
    // A table that is sorted by some column may also be sorted by one that has not yet changed.
    if drift.contains(&true) {
        checks.retain(|c| {
            !matches!(&c.test, Constraint::Categories { values } if values.len() == 1 && c.share < OTHERS_THAN_MAJORITY)
        });
        let shifts =
            checks.iter_mut().filter(|check| matches!(check.test, Constraint::Shift { .. }));
        shifts.for_each(|check| check.share = check.share.max(SHIFT_AMID_DRIFT));
    }
    if !others.is_empty() {
        checks.extend(validated(Constraint::Duplicates { rows: Some(rows as u64) }, &others));
    }

    let stage = "drafting rules between columns";
    control.begin(stage, None);
    let relations = find_relations(&table.columns, rows, |_, _| None, run);
    checks.extend(relations.iter().filter_map(|relation| relation_check(relation, &coded)));
    let lookups = lookups(&coded, &relations, run);
    control.check()?;
    let mut doubts = Vec::new();
    doubts.extend((rows < LEAST_ROWS).then_some(Doubt::FewRows { rows: rows as u64 }));
    doubts.extend(run.is_over().then(|| Doubt::time_limit(options.time_limit, stage, None)));
    Ok(Draft { checks, lookups, doubts })
}

fn check(test: Constraint, columns: &[&Coded<'_>], share: f64) -> Check {
    Check::new(test, &Vec::from_iter(columns.iter().map(|one| &*one.column.name)), share)
}

/// The test with the share that the table's stretches call for, if any will do.
fn validated(test: Constraint, columns: &[&Coded<'_>]) -> Option<Check> {
    share_of_marks(&marks(&test, columns)).map(|share| check(test, columns, share))
}

/// The same, but with no share at all if no row breaks the test.
fn strict_or_validated(test: Constraint, columns: &[&Coded<'_>]) -> Option<Check> {
    let marks = marks(&test, columns);
    let share = if marks.contains(&Some(true)) { share_of_marks(&marks)? } else { 0.0 };
    Some(check(test, columns, share))
}

fn relation_check(relation: &Relation, table: &[Coded<'_>]) -> Option<Check> {
    let Relation { form, columns, rounding, relative, subtracted } = relation.clone();
    let test = match form {
        Form::Sum => Constraint::Sum { rounding, relative, subtracted },
        Form::Product => Constraint::Product { rounding, relative },
        Form::Order => Constraint::Order,
    };
    strict_or_validated(test, &Vec::from_iter(columns.iter().map(|&at| &table[at])))
}

/// The checks, and whether the column drifts. `has_gaps` is of the whole table.
fn column_checks(coded: &Coded<'_>, has_gaps: bool) -> (Vec<Check>, bool) {
    let (column, own) = (coded.column, &[coded][..]);
    let rows = coded.sizes().iter().sum::<u32>() as usize;
    if rows < LEAST_ROWS {
        return (Vec::from_iter(validated(Constraint::Gaps, own)), false);
    }
    let mut present = if column.holds_labels() { Vec::new() } else { column.floats_from(0, None) };
    present.retain(|value| !value.is_nan());
    let (nature, sorted) = (Nature::of(coded, &present, rows), OrderStatistics::new(present));
    let median = sorted.as_ref().map(|sorted| sorted.quantile(0.5));
    let halves = [(median, None), (None, median)].map(|(min, max)| Constraint::Shift { min, max });
    let splits = if median.is_some() { &halves[..] } else { &[Constraint::Commonest] };
    let is_drifting = !nature.grows && splits.iter().any(|test| drifts(&marks(test, own)));

    let may_be_luck = has_gaps && !nature.is_key && rows < ROWS_WITHOUT_GAPS;
    let gaps = if may_be_luck { validated } else { strict_or_validated };
    let mut checks = Vec::from_iter(gaps(Constraint::Gaps, own));
    if nature.is_key {
        checks.push(check(Constraint::Unique { rows: None }, own, 0.0));
    } else if coded.levels() == rows && (column.holds_labels() || nature.grows) {
        checks.extend(validated(Constraint::Unique { rows: Some(rows as u64) }, own));
    }
    if let Some(sorted) = sorted {
        checks.extend(range_checks(coded, &sorted, nature, is_drifting));
    }
    let listed = if nature.grows { None } else { categories(coded) };
    let is_guarded = listed.as_ref().is_some_and(|check| check.share <= OTHER_LENGTHS);
    checks.extend(listed.into_iter().chain(lengths(coded, nature).filter(|_| !is_guarded)));
    checks.extend(majority(coded).filter(|_| is_guarded && !is_drifting));
    // A batch may well be of one day, and distinct values have their test already.
    let may_be_days = column.are_times || nature.are_years || column.holds_labels();
    if !(nature.is_key || nature.grows && (may_be_days || coded.levels() == rows)) {
        checks.extend(commonest(coded));
    }
    (checks, is_drifting)
}

fn range_checks(
    coded: &Coded<'_>,
    sorted: &OrderStatistics,
    nature: Nature,
    drifts: bool,
) -> Vec<Check> {
    let own = &[coded][..];
    let strict = |(min, max): (Option<f64>, Option<f64>)| {
        Vec::from_iter(min.or(max).map(|_| check(Constraint::Range { min, max }, own, 0.0)))
    };
    if coded.column.are_times {
        let (min, max) = sorted.outermost_times();
        return strict((min, max.filter(|_| !nature.runs)));
    }
    if nature.are_years {
        // Running numbers pass through the years too.
        return strict((Some(FIRST_YEAR), (!nature.is_key).then_some(YEARS[1] + YEARS_AHEAD)));
    }
    if nature.grows {
        return strict(sorted.of_growing(nature));
    }
    let usual = if drifts { None } else { validated(sorted.usual(), own) };
    let ((min, max), shift) = match usual {
        Some(shift) => (sorted.settled(), shift),
        None => (sorted.furthest(), check(sorted.widened(nature.falls), own, SHIFT_AMID_DRIFT)),
    };
    let says_more = matches!(shift.test, Constraint::Shift { min: low, max: high }
        if low > min || high.is_some_and(|high| max.is_none_or(|max| high < max)));
    strict((min, max)).into_iter().chain(says_more.then_some(shift)).collect()
}

/// Texts that no list guards should mostly be as long as those seen. The fewer those are, the
/// further the next may differ. Codes whose lengths differ already may grow without end.
fn lengths(coded: &Coded<'_>, nature: Nature) -> Option<Check> {
    let (least, most) = (coded.lengths().reduce(f64::min)?, coded.lengths().reduce(f64::max)?);
    let factor = 1.0 + LENGTH_ROOM / coded.levels() as f64;
    let min = Some((least / factor).ceil()).filter(|&min| min > 1.0);
    let max = Some((most * factor).floor()).filter(|_| !nature.grows || least == most);
    min.or(max)
        .filter(|_| coded.levels() > 1)
        .map(|_| check(Constraint::Length { min, max }, &[coded], OTHER_LENGTHS))
}

/// A stretch is tested on the list that the other rows would give.
fn categories(coded: &Coded<'_>) -> Option<Check> {
    let (texts, sizes, codes) = (&coded.column.texts, coded.sizes(), coded.coding().indices());
    if texts.len() != sizes.len() {
        return None;
    }
    let mut listed = Vec::from_iter(0..sizes.len());
    listed.sort_unstable_by_key(|&code| (Reverse(sizes[code]), &texts[code]));
    listed.truncate(MOST_CATEGORIES);
    let mut is_listed = vec![false; sizes.len()];
    listed.iter().for_each(|&code| is_listed[code] = true);
    let (first, mut last) = (coded.coding().first_rows(), vec![0; coded.coding().levels]);
    codes.iter().enumerate().for_each(|(row, &code)| last[code as usize] = row);

    // Good and Turing: values to come are as often new as those here are alone.
    let lone = (0..sizes.len()).filter(|&code| sizes[code] == 1 || !is_listed[code]);
    let broken = lone.map(|code| sizes[code] as usize).sum();
    let whole = Proportion { broken, tested: sizes.iter().sum::<u32>() as usize };
    let enough =
        (ABRUPT_END * whole.tested as f64 / sizes.len() as f64).clamp(RAREST_ROWS, FEW_ROWS);
    let mut is_complete = broken == 0 && sizes.iter().all(|&size| f64::from(size) >= enough);
    let share = validated_share(whole, codes.len(), |window| {
        let is_within =
            |code: usize| first[code] as usize >= window.start && last[code] < window.end;
        let own = codes[window.clone()].iter().map(|&code| code as usize);
        let own = own.filter(|&code| code < sizes.len());
        let broken = own.clone().filter(|&code| !is_listed[code] || is_within(code)).count();
        is_complete &= broken == 0;
        Proportion { broken, tested: own.count() }
    })?;
    let mut values = Vec::from_iter(listed.into_iter().map(|code| texts[code].clone()));
    values.sort_unstable();
    Some(check(Constraint::Categories { values }, &[coded], if is_complete { 0.0 } else { share }))
}

/// A text that most rows hold should stay the usual one, which no test of the commonest value shows.
fn majority(coded: &Coded<'_>) -> Option<Check> {
    let sizes = coded.sizes();
    let rows = f64::from(sizes.iter().sum::<u32>());
    let code = sizes.iter().position(|&size| f64::from(size) >= MAJORITY * rows)?;
    let values = vec![coded.column.texts.get(code).filter(|_| sizes.len() > 1)?.clone()];
    let check = validated(Constraint::Categories { values }, &[coded])?;
    Some(Check { share: check.share.max(OTHERS_THAN_MAJORITY), ..check })
}

/// A stretch is tested on its own commonest value.
fn commonest(coded: &Coded<'_>) -> Option<Check> {
    let (codes, mut sizes) = (coded.coding().indices(), vec![0_u32; coded.levels()]);
    let mut count_in = |window: std::ops::Range<usize>| {
        let (levels, mut broken, mut tested) = (sizes.len(), 0, 0);
        let own = codes[window].iter().map(|&code| code as usize).filter(|&code| code < levels);
        for code in own.clone() {
            sizes[code] += 1;
            (broken, tested) = (broken.max(sizes[code] as usize), tested + 1);
        }
        own.for_each(|code| sizes[code] = 0);
        Proportion { broken, tested }
    };
    let share = validated_share(count_in(0..codes.len()), codes.len(), count_in)?;
    Some(check(Constraint::Commonest, &[coded], share))
}
