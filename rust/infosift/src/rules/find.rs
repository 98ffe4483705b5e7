//! Runs the steps in order, and keeps the strongest finding for each cell.

use std::collections::HashSet;

use rayon::prelude::*;

use super::blame::blame;
use super::candidates::candidate_rules;
use super::conditions::discount;
use super::findings::{Cause, Errors, Finding, Suggestion, UsedRule};
use super::gaps::{best_guess, fill};
use super::groups::Group;
use super::kinds::classify;
use super::rule::{EVEN, Origin, Rule};
use super::table::{LabelledColumn, MISSING, WorkingColumn};
use super::text::{faults_of_form, is_blank};
use super::typos::typos;
use crate::base::{Control, Error, require};

const PASSES: usize = 4;
/// A cell that is this likely to be wrong takes no further part.
const SET_ASIDE: f64 = 0.8;
/// A wrong cell with no repair of its own takes that of a rule with this confidence.
const LEAST_CONFIDENCE: f64 = 0.75;
/// A rule that was found can check other tables if it has at most this share of real exceptions,
/// and if at most this share of rows have a key that occurs once.
const FIRM: (f64, f64) = (0.02, 0.25);

/// A rule that the user vouches for.
#[derive(Debug, Clone)]
pub struct Confirmed<'a> {
    /// The positions of the columns on its left.
    pub columns: Vec<usize>,
    /// The position of the column that they determine.
    pub target: usize,
    /// The codes of the stored keys, column by column, and then those of their values. Without
    /// them, each key should have its commonest value.
    pub stored: Option<Vec<&'a [u32]>>,
}

/// What to look for.
#[derive(Debug, Clone)]
pub struct Options<'a> {
    /// Rules whose exceptions are errors, however they bunch.
    pub confirmed: Vec<Confirmed<'a>>,
    /// Whether to look further: for other rules, typos and faults of form.
    pub search: bool,
    /// The least probability of a finding.
    pub min_probability: f64,
}

/// Finds the wrong cells of a table. The result does not depend on the number of threads.
///
/// # Errors
/// If the columns or rules do not fit together, the table is too wide to profile, or the call is
/// cancelled.
pub fn find_errors(
    columns: &[LabelledColumn<'_>],
    options: &Options<'_>,
    control: &Control,
) -> Result<Errors, Error> {
    let rows = columns.first().map_or(0, |column| column.codes.len());
    let table = columns.par_iter().map(|&column| WorkingColumn::new(column, rows));
    let mut table = table.collect::<Result<Vec<_>, _>>()?;
    options.confirmed.iter().try_for_each(|rule| rule.check(columns))?;

    let by_form = table.par_iter_mut().enumerate().map(|(position, column)| {
        control.check()?;
        // The user's own rules must see every value.
        let is_free = options.confirmed.iter().all(|rule| !rule.has(position));
        Ok(check_form(column, position, options.search, is_free))
    });
    let mut findings = by_form.collect::<Result<Vec<_>, Error>>()?.concat();
    let mut rules = gather_rules(&table, options, control)?;
    let unseen = rules.iter().map(|rule| match rule.origin {
        Origin::Stored => rule.unseen(&table),
        _ => Vec::new(),
    });
    let unseen = Vec::from_iter(unseen);
    let passes = if options.search { PASSES } else { 1 };
    findings.extend(blame_in_passes(&mut table, &mut rules, passes, control)?);

    let sure = findings.iter().filter(|finding| finding.probability >= SET_ASIDE);
    let sure = HashSet::<_>::from_iter(sure.map(|finding| (finding.row, finding.column)));
    let rests_on_wrong_key = |gap: &Finding| {
        matches!(gap.cause, Cause::Gap { rule, .. }
            if rules[rule].columns.iter().any(|&key| sure.contains(&(gap.row, key))))
    };

    // A finding's kind depends on the other likely ones, however few are asked for.
    let least = options.min_probability.min(EVEN);
    let by_column = (0..table.len()).into_par_iter().map(|column| {
        control.check()?;
        let mut found = fill(&table, &rules, column);
        found
            .iter_mut()
            .filter(|gap| rests_on_wrong_key(gap))
            .for_each(|gap| gap.probability = gap.probability.min(EVEN));
        if options.search {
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
    findings.retain(|finding| finding.probability >= options.min_probability);

    let rules = rules.into_par_iter().zip(unseen).map(|(rule, unseen)| UsedRule {
        examples: is_worth_storing(&rule).then(|| rule.examples(&table)),
        columns: rule.columns,
        target: rule.target,
        unseen,
    });
    Ok(Errors { findings, rules: rules.collect() })
}

impl Confirmed<'_> {
    fn has(&self, column: usize) -> bool {
        self.target == column || self.columns.contains(&column)
    }

    fn check(&self, table: &[LabelledColumn<'_>]) -> Result<(), Error> {
        let all = Vec::from_iter(self.columns.iter().chain([&self.target]).copied());
        require!(
            all.len() > 1 && all.iter().all(|&column| column < table.len()),
            "a rule needs a key and a target among the table's columns"
        );
        let Some(stored) = &self.stored else { return Ok(()) };
        let fits = |(codes, &column): (&&[u32], &usize)| {
            codes.len() == stored[0].len()
                && codes.iter().all(|&code| (code as usize) < table[column].levels)
        };
        require!(
            stored.len() == all.len() && stored.iter().zip(&all).all(fits),
            "a stored rule needs one code for each of its columns and keys"
        );
        Ok(())
    }
}

/// Sets aside blank cells and, if `is_free`, those that are surely wrong by their form.
fn check_form(
    column: &mut WorkingColumn<'_>,
    position: usize,
    search: bool,
    is_free: bool,
) -> Vec<Finding> {
    let LabelledColumn { codes, labels, .. } = column.given;
    if labels.is_empty() {
        return Vec::new();
    }
    let faults = if search { faults_of_form(labels, &column.counts) } else { Vec::new() };
    column.malformed = faults.iter().map(Option::is_some).collect();
    let blanks = Vec::from_iter(labels.iter().map(|label| is_blank(label)));
    let mut findings = Vec::new();
    for (row, &code) in codes.iter().enumerate().filter(|&(_, &code)| code != MISSING) {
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

fn gather_rules(
    table: &[WorkingColumn<'_>],
    options: &Options<'_>,
    control: &Control,
) -> Result<Vec<Rule>, Error> {
    let has_rows = table.first().is_some_and(|column| !column.codes.is_empty());
    let mut found =
        if options.search && has_rows { candidate_rules(table, control)? } else { Vec::new() };
    found.retain(|(columns, target)| {
        !options.confirmed.iter().any(|rule| {
            rule.target == *target && rule.columns.iter().all(|column| columns.contains(column))
        })
    });
    let confirmed = options.confirmed.par_iter().map(|Confirmed { columns, target, stored }| {
        control.check().map(|()| match stored {
            Some(stored) => Rule::stored(table, columns.clone(), *target, stored),
            None => Rule::new(table, columns.clone(), *target, Origin::Confirmed),
        })
    });
    let found = found.into_par_iter().map(|(columns, target)| {
        control.check().map(|()| Rule::new(table, columns, target, Origin::Found))
    });
    confirmed.chain(found).collect()
}

/// One wrong cell makes several rules look loose, so those found are set aside before a new fit.
fn blame_in_passes(
    table: &mut [WorkingColumn<'_>],
    rules: &mut [Rule],
    passes: usize,
    control: &Control,
) -> Result<Vec<Finding>, Error> {
    let (mut settled, mut has_changed) = (Vec::new(), vec![true; table.len()]);
    for pass in 1.. {
        (rules.par_iter_mut())
            .filter(|rule| rule.columns.iter().chain([&rule.target]).any(|&c| has_changed[c]))
            .try_for_each(|rule| control.check().map(|()| rule.fit(table)))?;
        let mut found = blame(table, rules, control)?;
        discount(table, rules, &mut found);
        let is_sure = |finding: &Finding| finding.probability >= SET_ASIDE;
        if pass == passes || !found.iter().any(is_sure) {
            settled.append(&mut found);
            break;
        }
        has_changed.fill(false);
        for finding in found.into_iter().filter(is_sure) {
            table[finding.column].set_aside(finding.row);
            table[finding.column].blamed += 1;
            has_changed[finding.column] = true;
            settled.push(finding);
        }
    }
    Ok(settled)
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
    findings.par_sort_by(|a, b| b.probability.total_cmp(&a.probability));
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

fn is_worth_storing(rule: &Rule) -> bool {
    let rows = f64::from(rule.groups.iter().map(|group| group.rows).sum::<u32>());
    let real = f64::from(rule.real_exceptions().map(|minority| minority.rows).sum::<u32>());
    let lone = rule.groups.iter().filter(|group| group.rows == 1).count() as f64;
    match rule.origin {
        Origin::Found => real <= FIRM.0 * rows && lone <= FIRM.1 * rows,
        Origin::Confirmed => true,
        Origin::Stored => false,
    }
}
