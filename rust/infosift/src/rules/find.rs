//! Runs the steps in order, and keeps the strongest finding for each cell.

use std::collections::HashSet;
use std::sync::OnceLock;

use rayon::prelude::*;

use super::amounts::Amounts;
use super::arithmetic::{Form, Relation};
use super::blame::blame;
use super::calibration::calibrate;
use super::candidates::candidate_rules;
use super::clock::Clock;
use super::conditions::discount;
use super::constants::{
    FIRM_EXCEPTIONS, LEAST_CONFIDENCE, LEAST_NUMBERS, LOOSE_RULE, PASSES, SET_ASIDE,
};
use super::detached::sentinels;
use super::equations::by_relations;
use super::findings::{Cause, Finding, Kind, Suggestion};
use super::gaps::{best_guess, fill};
use super::groups::Group;
use super::keys::wrong_keys;
use super::kinds::classify;
use super::options::{ErrorOptions, Errors, Repair, UsedRule, WrongCell};
use super::predictions::by_prediction;
use super::rule::{EVEN, Origin, Rule, Verdict};
use super::table::{MISSING, WorkingColumn};
use super::text::{faults_of_form, is_blank};
use super::typos::typos;
use super::witnesses::witnesses;
use crate::base::{Control, Doubt, Error, Run, require};
use crate::coding::{NamedTable, Screen};

/// Finds the wrong cells of a table. Values are compared as they are, and spellings only in
/// [`NamedColumn::texts`](crate::NamedColumn::texts). Within its time limit, the result does not
/// depend on the number of threads.
///
/// # Errors
/// If the rules do not fit the table, it has counts, weights or groups, it is too wide to profile,
/// or the call is cancelled.
pub fn find_errors(
    table: &NamedTable<'_>,
    options: &ErrorOptions,
    control: &Control,
) -> Result<Errors, Error> {
    let clock = Clock { run: Run::new(control, options.time_limit), stopped_in: OnceLock::new() };
    let given = table;
    let (mut table, mut doubts) = screened(given, options, control)?;

    control.begin("checking the form of cells", Some(table.len()));
    let by_form = table.par_iter_mut().enumerate().map(|(position, column)| {
        control.check()?;
        control.advance(1);
        // The user's own rules must see every value.
        let is_free = options.confirmed.iter().all(|rule| !rule.has(column.given.name));
        Ok(check_form(column, position, options.search && clock.has_time(), is_free))
    });
    let mut findings = by_form.collect::<Result<Vec<_>, Error>>()?.concat();
    let mut rules = gather_rules(&table, options, &clock)?;
    let unseen = Vec::from_iter(rules.iter().map(|rule| rule.unseen(&table)));
    let passes = if options.search { PASSES } else { 1 };
    findings.extend(blame_in_passes(&mut table, &mut rules, passes, &clock)?);

    let sure = findings.iter().filter(|finding| finding.probability >= SET_ASIDE);
    let sure = HashSet::<_>::from_iter(sure.map(|finding| (finding.row, finding.column)));
    let rests_on_wrong_key = |gap: &Finding| {
        matches!(gap.cause, Cause::Gap { rule, .. }
            if rules[rule].columns.iter().any(|&key| sure.contains(&(gap.row, key))))
    };

    // A finding's kind depends on the other likely ones, however few are asked for.
    let least = options.min_probability.min(EVEN);
    control.begin("checking spellings and gaps", Some(table.len()));
    let by_column = (0..table.len()).into_par_iter().map(|column| {
        control.check()?;
        control.advance(1);
        let mut found = fill(&table, &rules, column);
        found
            .iter_mut()
            .filter(|gap| rests_on_wrong_key(gap))
            .for_each(|gap| gap.probability = gap.probability.min(EVEN));
        if options.search && clock.has_time() {
            found.extend(typos(&table, &rules, column, control)?);
            discount(&table, &rules, &mut found);
        }
        found.retain(|finding| finding.probability >= least);
        Ok(found)
    });
    findings.extend(by_column.collect::<Result<Vec<_>, Error>>()?.concat());
    let mut findings = strongest_per_cell(findings, least);
    findings.par_iter_mut().for_each(|finding| complete(finding, &table, &rules));
    classify(&mut findings, &table, &rules);
    // A rule that was not reached might have vouched for a cell, or blamed another.
    let withheld = findings.iter_mut().filter(|_| clock.stopped_in.get().is_some());
    let withheld = withheld.filter_map(|finding| finding.withhold().then_some(finding.probability));
    let withheld = withheld.filter(|&probability| probability >= options.min_probability).count();
    let has_amounts = options.search && table[0].codes.len() as f64 >= LEAST_NUMBERS;
    let (values, relations) = match has_amounts && clock.has_time() {
        true => wrong_values(given, &table, &findings, options, &clock)?,
        false => Default::default(),
    };
    findings.extend(values);
    calibrate(&mut findings, &table, &rules);
    most_telling_per_cell(&mut findings);
    drop_doubtful_labels(&mut findings, &table, &rules);
    // Of two values that tie under a rule, neither is known to be wrong.
    let wrong =
        findings.iter().filter(|one| one.probability >= EVEN && one.rival != Some(one.column));
    let wrong = Vec::from_iter(wrong.map(|one| (one.row, one.column)));
    findings.retain(|finding| finding.probability >= options.min_probability);
    findings.par_sort_by(|a, b| {
        b.probability.total_cmp(&a.probability).then((a.row, a.column).cmp(&(b.row, b.column)))
    });
    control.check()?;
    if let Some(stage) = clock.stopped_in.get() {
        doubts.push(Doubt::time_limit(options.time_limit, stage, None));
        doubts.extend((withheld > 0).then_some(Doubt::RepairsWithheld { cells: withheld }));
    }

    let witnesses = witnesses(&findings, &table, &rules);
    let cells = findings.into_iter().zip(witnesses);
    let cells = cells.map(|(finding, rows)| wrong_cell(finding, rows, &table, &rules)).collect();
    // The rules to be stored allow all that is not listed, even if a pass had blamed it.
    table.par_iter_mut().filter(|column| column.blamed > 0).for_each(WorkingColumn::restore);
    wrong.into_iter().for_each(|(row, column)| table[column].set_aside(row));
    let name = |&column: &usize| table[column].given.name.to_owned();
    let rules = rules.par_iter().zip(unseen).map(|(rule, unseen)| UsedRule {
        columns: rule.columns.iter().map(name).collect(),
        target: name(&rule.target),
        examples: is_worth_storing(rule, &table, &relations).then(|| rule.examples(&table)),
        unseen,
    });
    Ok(Errors { cells, rules: rules.collect(), relations, doubts })
}

fn screened<'a>(
    table: &'a NamedTable<'_>,
    options: &ErrorOptions,
    control: &Control,
) -> Result<(Vec<WorkingColumn<'a>>, Vec<Doubt>), Error> {
    let ErrorOptions { confirmed, stored_rows, min_probability: least, .. } = options;
    require!((0.0..=1.0).contains(least), "min_probability must be from 0 to 1, not {least}");
    require!(*stored_rows <= table.rows(), "stored_rows is more than the table's rows");
    require!(
        table.counts.is_none(),
        "a wrong cell lies in one row, so the table can have no counts"
    );
    let (screen, rows) = (Screen::exact(table, control)?, table.rows() - stored_rows);
    let columns = table.columns.par_iter().enumerate();
    let columns = columns.map(|(at, column)| WorkingColumn::new(&screen, column, at, rows));
    let columns = columns.collect::<Result<Vec<_>, _>>()?;

    // A confirmed rule can be checked on any number of rows.
    let mut doubts = match (&confirmed[..], options.search) {
        ([], true) => screen.doubts,
        ([], false) => vec![Doubt::NoRules],
        _ => Vec::new(),
    };
    let empty = columns.iter().filter(|column| rows > 0 && column.present == 0);
    let keys = empty.map(|column| column.given.name.to_owned());
    let keys = keys.filter(|name| confirmed.iter().any(|rule| rule.columns.contains(name)));
    doubts.extend(keys.map(|column| Doubt::EmptyKey { column }));
    Ok((columns, doubts))
}

/// Puts names for positions, and rows for codes.
fn wrong_cell(
    finding: Finding,
    witnesses: Vec<u32>,
    table: &[WorkingColumn<'_>],
    rules: &[Rule],
) -> WrongCell {
    let Finding { row, column, probability, suggestion, mut cause, kind, rule, rival, related } =
        finding;
    let row_of = |column: usize, code: u32| table[column].given.first_rows[code as usize];
    match &mut cause {
        Cause::Key { rule, expected } => *expected = row_of(rules[*rule].target, *expected),
        Cause::Spelling { like: code, .. } | Cause::Shape { usual: code } => {
            *code = row_of(column, *code);
        }
        _ => {}
    }
    let repair = suggestion.map(|suggestion| match suggestion {
        Suggestion::Code(code) => Repair::AsInRow(row_of(column, code)),
        Suggestion::Text(text) => Repair::Text(text),
    });
    let name = |column: usize| table[column].given.name.to_owned();
    let (column, rival) = (name(column), rival.map(name));
    let related = related.into_iter().map(name).collect();
    WrongCell { row, column, probability, repair, cause, kind, rule, rival, related, witnesses }
}

/// Sets aside blank cells and, if `is_free`, those that are surely wrong by their form.
fn check_form(
    column: &mut WorkingColumn<'_>,
    position: usize,
    search: bool,
    is_free: bool,
) -> Vec<Finding> {
    let labels = column.given.labels;
    if labels.is_empty() {
        return Vec::new();
    }
    let faults = if search { faults_of_form(labels, &column.counts) } else { Vec::new() };
    column.malformed = faults.iter().map(Option::is_some).collect();
    let blanks = Vec::from_iter(labels.iter().map(|label| is_blank(label)));
    let mut findings = Vec::new();
    if !blanks.contains(&true) && !column.malformed.contains(&true) {
        return findings;
    }
    for row in 0..column.codes.len() {
        let code = column.codes[row];
        if code == MISSING {
            continue;
        }
        let fault = faults.get(code as usize).and_then(Option::as_ref);
        if let Some(fault) = fault {
            let suggestion = fault.repair.clone().map(Suggestion::Text);
            findings.push(Finding::new(
                (row, position),
                fault.probability,
                suggestion,
                fault.cause,
            ));
        }
        if blanks[code as usize] || is_free && fault.is_some_and(|f| f.probability >= SET_ASIDE) {
            column.set_aside(row);
        }
    }
    findings
}

/// The confirmed rules, and those that there is time to find and fit.
fn gather_rules(
    table: &[WorkingColumn<'_>],
    options: &ErrorOptions,
    clock: &Clock<'_>,
) -> Result<Vec<Rule>, Error> {
    let control = clock.run.control;
    control.begin("fitting confirmed rules", Some(options.confirmed.len()));
    let confirmed = options.confirmed.par_iter().inspect(|_| control.advance(1));
    let confirmed = confirmed.map(|rule| control.check().and_then(|()| rule.fitted(table)));
    let mut rules = confirmed.collect::<Result<Vec<_>, _>>()?;
    if !options.search || table[0].codes.is_empty() {
        return Ok(rules);
    }
    let mut found = candidate_rules(table, clock)?;
    found.retain(|(columns, target)| {
        !rules.iter().any(|rule| {
            rule.target == *target && rule.columns.iter().all(|column| columns.contains(column))
        })
    });
    control.begin("fitting rules", Some(found.len()));
    let found = found.into_par_iter().filter(|_| clock.has_time()).inspect(|_| control.advance(1));
    rules.par_extend(
        found.map(|(columns, target)| Rule::new(table, columns, target, Origin::Found)),
    );
    Ok(rules)
}

/// One wrong cell makes several rules look loose, so those found are set aside before a new fit.
fn blame_in_passes(
    table: &mut [WorkingColumn<'_>],
    rules: &mut [Rule],
    passes: usize,
    clock: &Clock<'_>,
) -> Result<Vec<Finding>, Error> {
    let (control, mut settled) = (clock.run.control, Vec::new());
    control.begin("blaming cells", Some(passes));
    for pass in 1.. {
        let mut found = blame(table, rules, control)?;
        discount(table, rules, &mut found);
        let is_sure = |finding: &Finding| finding.probability >= SET_ASIDE;
        control.advance(1);
        if pass == passes || !found.iter().any(is_sure) || !clock.has_time() {
            settled.append(&mut found);
            break;
        }
        let mut has_changed = vec![false; table.len()];
        for finding in found.into_iter().filter(is_sure) {
            table[finding.column].set_aside(finding.row);
            table[finding.column].blamed += 1;
            has_changed[finding.column] = true;
            settled.push(finding);
        }
        (rules.par_iter_mut())
            .filter(|rule| rule.columns.iter().chain([&rule.target]).any(|&c| has_changed[c]))
            .try_for_each(|rule| control.check().map(|()| rule.fit(table)))?;
    }
    Ok(settled)
}

/// Wrong numbers, dates and labels. Kinds are settled by now, so none of these becomes safe.
fn wrong_values(
    given: &NamedTable<'_>,
    table: &[WorkingColumn<'_>],
    by_rules: &[Finding],
    options: &ErrorOptions,
    clock: &Clock<'_>,
) -> Result<(Vec<Finding>, Vec<Relation>), Error> {
    clock.run.control.begin("reading numbers and dates", None);
    let read = given.columns.par_iter().zip(table).enumerate().map(|(position, (raw, column))| {
        let mut amounts = Amounts::of(raw, column);
        let found = amounts.as_mut().map(|amounts| sentinels(column, position, amounts));
        (amounts, found.unwrap_or_default())
    });
    let (mut amounts, marks): (Vec<_>, Vec<_>) = read.unzip();
    // A column may hold a mark by convention, so that counts as a few errors at most.
    let known = marks.iter().map(|own| own.len().min(3) as f64).sum();
    let mut found = marks.concat();
    found.extend(by_prediction(table, &mut amounts, known, clock)?);
    discount(table, &[], &mut found);
    clock.run.control.begin("checking sums, products and dates", None);
    let relations =
        by_relations(given, table, &amounts, &mut found, by_rules, &options.day_lengths, clock)?;
    found.extend(wrong_keys(table, &amounts));
    if clock.run.is_over() {
        clock.cut_short();
    }
    Ok((found, relations))
}

/// A cell keeps the account that says most, unless that one is unlikely.
fn most_telling_per_cell(findings: &mut Vec<Finding>) {
    let rank = |finding: &Finding| match finding.kind {
        _ if finding.probability < EVEN => 0,
        Kind::Outlier | Kind::Label => 1,
        Kind::Exception | Kind::Key | Kind::Scale | Kind::Tie => 2,
        Kind::Arithmetic | Kind::Order => 3,
        kind => 4 + u8::from(kind.is_safe()),
    };
    let cell = |finding: &Finding| (finding.row, finding.column);
    findings.par_sort_by(|a, b| {
        (cell(a), rank(b)).cmp(&(cell(b), rank(a))).then(b.probability.total_cmp(&a.probability))
    });
    findings.dedup_by_key(|finding| cell(finding));
}

/// A wrong cell misleads the models of other columns, whose labels in its row may well be right.
/// And a tight rule knows more than a model does, above all of the effect of its own key.
fn drop_doubtful_labels(findings: &mut Vec<Finding>, table: &[WorkingColumn<'_>], rules: &[Rule]) {
    let is_wrong =
        |one: &&Finding| one.probability >= EVEN && !matches!(one.kind, Kind::Label | Kind::Gap);
    let wrong = findings.iter().filter(is_wrong).map(|one| (one.row, one.column));
    let wrong = HashSet::<_>::from_iter(wrong);
    let is_misled =
        |one: &Finding| one.related.iter().any(|&other| wrong.contains(&(one.row, other)));
    let is_tight =
        |rule: &&Rule| rule.relative_looseness(table) < LOOSE_RULE && !rule.has_lone_keys();
    let tight = Vec::from_iter(rules.iter().filter(is_tight));
    let is_overruled = |one: &Finding| {
        let mut own = tight.iter().filter(|rule| rule.target == one.column);
        own.any(|rule| match rule.verdict(table, one.row) {
            Verdict::Kept(_) => true,
            Verdict::Broken(judgement) if judgement.probability > 0.0 => false,
            _ => rule.columns.iter().all(|key| one.related.contains(key)),
        })
    };
    findings.retain(|one| one.kind != Kind::Label || !(is_misled(one) || is_overruled(one)));
}

/// A cell's repair comes from its likeliest finding that has one, if that is not far weaker.
fn strongest_per_cell(mut findings: Vec<Finding>, least: f64) -> Vec<Finding> {
    let cell = |finding: &Finding| (finding.row, finding.column);
    findings
        .par_sort_by(|a, b| cell(a).cmp(&cell(b)).then(b.probability.total_cmp(&a.probability)));
    findings.dedup_by(|weaker, best| {
        let is_same = cell(weaker) == cell(best);
        let adds_repair = best.suggestion.is_none() && weaker.suggestion.is_some();
        if is_same && adds_repair && weaker.probability >= best.probability / 2.0 {
            *best = Finding { probability: best.probability, rival: best.rival, ..weaker.clone() };
        }
        is_same
    });
    findings.retain(|finding| finding.probability >= least);
    findings
}

/// Asks the rules for a repair where the cell's own evidence gave none, or only a gap.
fn complete(finding: &mut Finding, table: &[WorkingColumn<'_>], rules: &[Rule]) {
    if finding.suggestion.is_some() && finding.cause != Cause::Placeholder {
        return;
    }
    let own = rules.iter().enumerate().filter(|(_, rule)| rule.target == finding.column);
    if let Some((rule, Group { mode, .. }, confidence)) = best_guess(table, own, finding.row)
        && confidence >= LEAST_CONFIDENCE
        && mode != table[finding.column].given.codes[finding.row]
    {
        finding.suggestion = Some(Suggestion::Code(mode));
        finding.rule = Some(rule);
    }
}

fn is_worth_storing(rule: &Rule, table: &[WorkingColumn<'_>], relations: &[Relation]) -> bool {
    let implies = |one: &Relation| {
        let mut own = rule.columns.iter().chain([&rule.target]);
        one.form != Form::Order && own.all(|column| one.columns.contains(column))
    };
    let is_exception = |&(_, group, value): &(_, u32, _)| rule.groups[group as usize].mode != value;
    let real = || rule.cells(table).filter(is_exception).count() as f64;
    match rule.origin {
        Origin::Found if relations.iter().any(implies) => false,
        Origin::Found => !rule.has_lone_keys() && real() <= FIRM_EXCEPTIONS * rule.rows(),
        Origin::Confirmed => true,
        Origin::Stored => false,
    }
}
