//! Runs the steps in order, and keeps the strongest finding for each cell.

use std::collections::HashSet;

use rayon::prelude::*;

use super::arithmetic::{Form, Relation};
use super::constants::{
    FIRM_EXCEPTIONS, LEAST_NUMBERS, LOOSE_RULE, PASSES, REPAIR_SHARE, SET_ASIDE,
};
use super::detached::read_amounts;
use super::equations::by_relations;
use super::findings::{Finding, FindingKind, keep_strongest};
use super::inspection::Inspection;
use super::keys::wrong_keys;
use super::options::{ErrorOptions, Errors, UsedRule, WrongCell};
use super::predictions::by_prediction;
use super::rule::{EVEN, FittedRule, Origin, Verdict};
use super::table::WorkingColumn;
use super::text::check_form;
use crate::base::{Control, Doubt, Error, Run};
use crate::coding::NamedTable;

/// Finds the wrong cells of a table. Values are compared as they are, and spellings only in
/// [`NamedColumn::texts`](crate::NamedColumn::texts). Within its time limit, the result does not
/// depend on the number of threads.
///
/// # Errors
/// If the rules do not fit the table, it has counts, weights or groups, it is too wide to profile,
/// or the call is cancelled.
pub fn find_errors(
    given: &NamedTable<'_>,
    options: &ErrorOptions,
    control: &Control,
) -> Result<Errors, Error> {
    let run = Run::new(control, options.time_limit);
    let mut job = Inspection::new(given, options, run)?;
    let mut findings = job.wrong_forms();
    job.note_overrun();
    job.gather_rules()?;
    job.note_overrun();
    let unseen = Vec::from_iter(job.rules.iter().map(|rule| rule.unseen(&job.table)));
    findings.extend(job.blame_in_passes()?);
    job.note_overrun();

    // A finding's kind depends on the other likely ones, however few are asked for.
    let least = options.min_probability.min(EVEN);
    let sure = findings.iter().filter(|finding| finding.probability >= SET_ASIDE);
    let sure = HashSet::<_>::from_iter(sure.map(Finding::cell));
    control.begin("checking spellings and gaps", Some(job.table.len()));
    let by_column = (0..job.table.len()).into_par_iter().map(|column| {
        control.check()?;
        control.advance(1);
        let mut found = job.fill(column, &sure);
        if options.search && !run.is_over() {
            found.extend(job.typos(column)?);
            job.discount(&mut found);
        }
        found.retain(|finding| finding.probability >= least);
        Ok(found)
    });
    findings.extend(by_column.collect::<Result<Vec<_>, Error>>()?.into_iter().flatten());
    job.note_overrun();
    keep_strongest(&mut findings, REPAIR_SHARE);
    findings.retain(|finding| finding.probability >= least);
    findings.par_iter_mut().for_each(|finding| job.complete(finding));
    job.classify(&mut findings);
    // A rule that was not reached might have vouched for a cell, or blamed another.
    let withheld = findings.iter_mut().filter(|_| job.stopped_in.is_some());
    let withheld = withheld.filter_map(|finding| finding.withhold().then_some(finding.probability));
    let withheld = withheld.filter(|&probability| probability >= options.min_probability).count();

    // Kinds are settled by now, so no wrong number, date or label becomes safe.
    let mut relations = Vec::new();
    if options.search && job.table[0].codes.len() as f64 >= LEAST_NUMBERS && !run.is_over() {
        let mut found = job.wrong_values()?;
        job.note_overrun();
        control.begin("checking sums, products and dates", None);
        relations = by_relations(&job, &mut found, &findings);
        findings.extend(found.into_iter().chain(wrong_keys(&job.table)));
    }
    job.note_overrun();
    job.calibrate(&mut findings);
    most_telling_per_cell(&mut findings);
    job.drop_doubtful_labels(&mut findings);
    // Of two values that tie under a rule, neither is known to be wrong.
    let wrong =
        findings.iter().filter(|one| one.probability >= EVEN && one.rival != Some(one.column));
    let wrong = Vec::from_iter(wrong.map(Finding::cell));
    findings.retain(|finding| finding.probability >= options.min_probability);
    findings.par_sort_by(|a, b| b.probability.total_cmp(&a.probability));
    control.check()?;
    if let Some(stage) = job.stopped_in {
        job.doubts.push(Doubt::time_limit(options.time_limit, stage, None));
        job.doubts.extend((withheld > 0).then_some(Doubt::RepairsWithheld { cells: withheld }));
    }

    let name = |column: usize| given.columns[column].name.clone();
    let witnesses = job.witness_rows(&findings);
    let cells = findings.into_iter().zip(witnesses).map(|(finding, witnesses)| {
        let Finding { row, column, probability, repair, cause, kind, rule, rival, related } =
            finding;
        let (column, rival) = (name(column), rival.map(name));
        let related = related.into_iter().map(name).collect();
        WrongCell { row, column, probability, repair, cause, kind, rule, rival, related, witnesses }
    });
    let cells = cells.collect();
    // The rules to be stored allow all that is not listed, even if a pass had blamed it.
    job.table.par_iter_mut().filter(|column| column.blamed > 0).for_each(WorkingColumn::restore);
    wrong.into_iter().for_each(|(row, column)| job.table[column].set_aside(row));
    let rules = job.rules.par_iter().zip(unseen).map(|(rule, unseen)| UsedRule {
        columns: rule.columns.iter().copied().map(name).collect(),
        target: name(rule.target),
        examples: job.is_worth_storing(rule, &relations).then(|| rule.examples(&job.table)),
        unseen,
    });
    Ok(Errors { cells, rules: rules.collect(), relations, doubts: job.doubts })
}

impl Inspection<'_> {
    /// Confirmed rules are checked in full, so only a search can run out of time.
    fn note_overrun(&mut self) {
        if self.options.search && self.run.is_over() {
            self.stopped_in.get_or_insert(self.run.control.progress().stage);
        }
    }

    /// Sets aside the blank cells, and those that are surely wrong by their form.
    fn wrong_forms(&mut self) -> Vec<Finding> {
        let Self { table, options, run, .. } = self;
        let confirmed =
            options.confirmed.iter().flat_map(|rule| rule.columns.iter().chain([&rule.target]));
        let confirmed = HashSet::<_>::from_iter(confirmed);
        run.control.begin("checking the form of cells", Some(table.len()));
        let by_column = table.par_iter_mut().flat_map_iter(|column| {
            run.control.advance(1);
            let found =
                if options.search && !run.is_over() { check_form(column) } else { Vec::new() };
            // The user's own rules must see every value.
            if !confirmed.contains(&column.raw.name) {
                let sure = found.iter().filter(|finding| finding.probability >= SET_ASIDE);
                sure.for_each(|finding| column.set_aside(finding.row));
            }
            column.set_aside_blanks();
            found
        });
        by_column.collect()
    }

    /// Fits the confirmed rules, and those that there is time to find and fit.
    fn gather_rules(&mut self) -> Result<(), Error> {
        let (options, run, control) = (self.options, self.run, self.run.control);
        control.begin("fitting confirmed rules", Some(options.confirmed.len()));
        let confirmed = options.confirmed.par_iter().inspect(|_| control.advance(1));
        let confirmed =
            confirmed.map(|rule| control.check().and_then(|()| rule.fitted(&self.table)));
        let mut rules = confirmed.collect::<Result<Vec<_>, _>>()?;
        let searches = options.search && !self.table[0].codes.is_empty();
        let mut found = if searches { self.candidate_rules()? } else { Vec::new() };
        found.retain(|new| {
            let is_within =
                |rule: &FittedRule| rule.columns.iter().all(|column| new.columns.contains(column));
            !rules.iter().any(|rule| rule.target == new.target && is_within(rule))
        });
        control.begin("fitting rules", Some(found.len()));
        let found =
            found.into_par_iter().filter(|_| !run.is_over()).inspect(|_| control.advance(1));
        rules.par_extend(
            found.map(|new| FittedRule::new(&self.table, new.columns, new.target, Origin::Found)),
        );
        rules.into_iter().for_each(|rule| self.add(rule));
        Ok(())
    }

    /// One wrong cell makes several rules look loose, so those found are set aside to fit anew.
    fn blame_in_passes(&mut self) -> Result<Vec<Finding>, Error> {
        let passes = if self.options.search { PASSES } else { 1 };
        let (control, mut settled) = (self.run.control, Vec::new());
        control.begin("blaming cells", Some(passes));
        for pass in 1.. {
            let mut found = self.blame()?;
            self.discount(&mut found);
            let is_sure = |finding: &Finding| finding.probability >= SET_ASIDE;
            control.advance(1);
            if pass == passes || !found.iter().any(is_sure) || self.run.is_over() {
                settled.append(&mut found);
                break;
            }
            let mut has_changed = vec![false; self.table.len()];
            for finding in found.into_iter().filter(is_sure) {
                self.table[finding.column].set_aside(finding.row);
                self.table[finding.column].blamed += 1;
                has_changed[finding.column] = true;
                settled.push(finding);
            }
            (self.rules.par_iter_mut())
                .filter(|rule| rule.columns.iter().chain([&rule.target]).any(|&c| has_changed[c]))
                .try_for_each(|rule| control.check().map(|()| rule.fit(&self.table)))?;
        }
        Ok(settled)
    }

    /// Reads each column's amounts, and finds wrong numbers, dates and labels.
    fn wrong_values(&mut self) -> Result<Vec<Finding>, Error> {
        self.run.control.begin("reading numbers and dates", None);
        let marks: Vec<_> = self.table.par_iter_mut().map(read_amounts).collect();
        // A column may hold a mark by convention, so that counts as a few errors at most.
        let known = marks.iter().map(|own| own.len().min(3) as f64).sum();
        let mut found = marks.concat();
        found.extend(by_prediction(self, known)?);
        self.discount(&mut found);
        Ok(found)
    }

    /// A wrong cell misleads the models of other columns, whose labels in its row may be right.
    /// And a tight rule knows more than a model does, above all of the effect of its own key.
    fn drop_doubtful_labels(&self, findings: &mut Vec<Finding>) {
        let Self { table, rules, .. } = self;
        let is_wrong = |one: &&Finding| {
            one.probability >= EVEN && !matches!(one.kind, FindingKind::Label | FindingKind::Gap)
        };
        let wrong = HashSet::<_>::from_iter(findings.iter().filter(is_wrong).map(Finding::cell));
        let is_misled =
            |one: &Finding| one.related.iter().any(|&other| wrong.contains(&(one.row, other)));
        let is_tight = |rule: &&FittedRule| {
            rule.relative_looseness(table) < LOOSE_RULE && !rule.has_lone_keys()
        };
        let tight = Vec::from_iter(rules.iter().filter(is_tight));
        let is_overruled = |one: &Finding| {
            let mut own = tight.iter().filter(|rule| rule.target == one.column);
            own.any(|rule| match rule.verdict(table, one.row) {
                Verdict::Kept(_) => true,
                Verdict::Broken(judgement) if judgement.probability > 0.0 => false,
                _ => rule.columns.iter().all(|key| one.related.contains(key)),
            })
        };
        findings
            .retain(|one| one.kind != FindingKind::Label || !(is_misled(one) || is_overruled(one)));
    }

    fn is_worth_storing(&self, rule: &FittedRule, relations: &[Relation]) -> bool {
        let implies = |one: &Relation| {
            let mut own = rule.columns.iter().chain([&rule.target]);
            one.form != Form::Order && own.all(|column| one.columns.contains(column))
        };
        let is_exception =
            |&(_, group, value): &(_, u32, _)| rule.groups[group as usize].mode != value;
        let real = || rule.cells(&self.table).filter(is_exception).count() as f64;
        match rule.origin {
            Origin::Found if relations.iter().any(implies) => false,
            Origin::Found => !rule.has_lone_keys() && real() <= FIRM_EXCEPTIONS * rule.rows(),
            Origin::Confirmed => true,
            Origin::Stored => false,
        }
    }
}

/// A cell keeps the account that says most, unless that one is unlikely. The findings end in
/// the order of their cells.
fn most_telling_per_cell(findings: &mut Vec<Finding>) {
    let rank = |finding: &Finding| match finding.kind {
        _ if finding.probability < EVEN => 0,
        FindingKind::Outlier | FindingKind::Label => 1,
        FindingKind::Exception | FindingKind::Key | FindingKind::Scale | FindingKind::Tie => 2,
        FindingKind::Arithmetic | FindingKind::Order => 3,
        kind => 4 + u8::from(kind.is_safe()),
    };
    findings.par_sort_by(|a, b| {
        (a.cell(), rank(b)).cmp(&(b.cell(), rank(a))).then(b.probability.total_cmp(&a.probability))
    });
    findings.dedup_by_key(|finding| finding.cell());
}
