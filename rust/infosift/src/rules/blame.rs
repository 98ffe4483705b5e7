//! Shares the blame for the rules that a row breaks among its cells.

use std::collections::HashMap;

use rayon::prelude::*;

use super::constants::{KEY_ODDS, LEAST_CHANCE, ODDS_PER_CHANGE, PRIOR_ERRORS, TIE};
use super::findings::{Cause, Finding, Repair, keep_strongest};
use super::groups::Stratum;
use super::inspection::Inspection;
use super::judge::Judgement;
use super::rule::{EVEN, FittedRule, Origin, Verdict};
use crate::base::Error;

struct Breach<'a> {
    row: usize,
    rule: &'a FittedRule,
    judgement: Judgement,
}

impl Breach<'_> {
    /// The cells that could explain it, the target first. A wrong key makes no new value.
    fn suspects(&self) -> impl Iterator<Item = usize> {
        let key_may_be_wrong = self.judgement.is_valid && !self.judgement.is_typo;
        let key = self.rule.columns.iter().filter(move |_| key_may_be_wrong);
        std::iter::once(self.rule.target).chain(key.copied())
    }
}

/// The case against one cell.
struct SuspectCell {
    column: usize,
    /// How many other cells would have to change in its place.
    conflicts: f64,
    /// Its odds before the rules that hold are heard.
    prior: f64,
    /// The chance that those would hold, were it wrong.
    chance: f64,
}

impl Inspection<'_> {
    /// The cells that the rules blame.
    pub(super) fn blame(&self) -> Result<Vec<Finding>, Error> {
        let (table, rules, control) = (&self.table, &self.rules, self.run.control);
        let is_running = || control.check().is_ok();
        let breaches = rules.par_iter().filter(|_| is_running()).flat_map_iter(|rule| {
            rule.breaches(table).map(move |(row, judgement)| Breach { row, rule, judgement })
        });
        let mut breaches: Vec<_> = breaches.collect();
        breaches.par_sort_unstable_by_key(|breach| (breach.row, breach.rule.position));
        let rows = breaches.par_chunk_by(|a, b| a.row == b.row).filter(|_| is_running());
        let mut findings: Vec<_> =
            rows.flat_map_iter(|breaches| self.blame_row(breaches)).collect();
        // Under a confirmed rule, the mode is in doubt too where another value is as likely.
        for rule in rules.iter().filter(|rule| rule.origin == Origin::Confirmed) {
            let ties = rule.exceptions.iter().filter(|one| one.1.probability == EVEN);
            let ties = HashMap::<_, _>::from_iter(ties.map(|one| (one.0.group, one.0)));
            findings.extend(rule.cells(table).filter_map(|(row, group, value)| {
                let Stratum { rows, mode, .. } = rule.groups[group as usize];
                let other = ties.get(&group).filter(|_| value == mode)?;
                let cause = Cause::Target { rule: rule.position, agreeing: other.rows, rows };
                let repair = Some(Repair::AsInRow(table[rule.target].row_of(other.value)));
                let finding = Finding::new((row, rule.target), EVEN, repair, cause);
                Some(Finding { rival: Some(rule.target), ..finding })
            }));
        }
        control.check().map(|()| findings)
    }

    /// Rules are not independent witnesses, so each cell keeps only its strongest.
    fn blame_row(&self, breaches: &[Breach<'_>]) -> Vec<Finding> {
        let mut columns = Vec::from_iter(breaches.iter().flat_map(Breach::suspects));
        columns.sort_unstable();
        columns.dedup();
        let suspects = Vec::from_iter(columns.iter().map(|&column| self.suspect(breaches, column)));
        let mut findings = Vec::new();
        for breach in breaches {
            let own = breach.suspects().map(|c| &suspects[columns.partition_point(|&o| o < c)]);
            findings.extend(self.share(breach, &Vec::from_iter(own)));
        }
        keep_strongest(&mut findings, 0.0);
        findings
    }

    fn suspect(&self, breaches: &[Breach<'_>], column: usize) -> SuspectCell {
        let own = || breaches.iter().filter(move |one| one.suspects().any(|c| c == column));
        let as_target = || own().filter(|breach| breach.rule.target == column);
        let mut others = Vec::from_iter(own().map(|Breach { rule, judgement, .. }| {
            let other = if rule.target == column { rule.columns[0] } else { rule.target };
            (other, judgement.probability)
        }));
        others.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
        others.dedup_by_key(|other| other.0);

        // A typo that was made twice keeps the rules that have it on their left.
        let is_typo = as_target().any(|breach| breach.judgement.is_typo);
        let witnesses = self.witnesses_of(column);
        let chances = witnesses.filter(|rule| !is_typo || rule.target == column).map(|rule| {
            match rule.verdict(&self.table, breaches[0].row) {
                Verdict::Kept(chance) => chance.max(LEAST_CHANCE),
                _ => 1.0,
            }
        });
        let strongest = as_target().map(|breach| breach.judgement.probability).fold(0.0, f64::max);
        SuspectCell {
            column,
            conflicts: others.iter().map(|other| other.1).sum(),
            prior: strongest.max(KEY_ODDS) * (self.table[column].blamed as f64 + PRIOR_ERRORS),
            chance: chances.fold(1.0, f64::min),
        }
    }

    /// A finding for each suspect of a breach.
    fn share(&self, breach: &Breach<'_>, suspects: &[&SuspectCell]) -> Vec<Finding> {
        let most = suspects.iter().map(|suspect| suspect.conflicts).fold(0.0, f64::max);
        let before = |one: &SuspectCell| one.prior * ODDS_PER_CHANGE.powf(one.conflicts - most);
        let after = Vec::from_iter(suspects.iter().map(|&one| before(one) * one.chance));
        let total: f64 = after.iter().sum();
        let mut probability = breach.judgement.probability;
        let is_doubted = breach.rule.origin == Origin::Found;
        if is_doubted {
            // If other rules vouch for every suspect, the exception is real.
            let cleared = total / suspects.iter().map(|&one| before(one)).sum::<f64>();
            probability *= cleared / (probability * cleared + 1.0 - probability);
        }
        let shares = Vec::from_iter(after.iter().map(|odds| odds / total));
        let tied = Vec::from_iter((0..shares.len()).filter(|&one| shares[one] >= TIE));
        let largest = shares.iter().copied().fold(0.0, f64::max);
        let findings = suspects.iter().zip(&shares).enumerate().map(|(own, (suspect, &share))| {
            let mut finding = self.finding(breach, suspect.column, probability * share);
            if let ([a, b], true) = (&tied[..], share >= TIE && probability >= 0.8) {
                finding.rival = Some(suspects[a + b - own].column);
                finding.probability = EVEN;
            } else if !is_doubted && share == largest {
                // The breach of a confirmed rule must show, however thinly its blame is spread.
                finding.probability = finding.probability.max(EVEN);
                finding.rival = (probability == EVEN).then_some(suspect.column);
            }
            finding
        });
        findings.collect()
    }

    fn finding(&self, breach: &Breach<'_>, column: usize, probability: f64) -> Finding {
        let group = breach.rule.group_of(&self.table, breach.row).expect("a breach has a key");
        let (group, rule) = (breach.rule.groups[group as usize], breach.rule.position);
        let usual = self.table[breach.rule.target].row_of(group.mode);
        let (repair, cause) = if !breach.judgement.has_repair {
            (None, Cause::Shape { usual })
        } else if column == breach.rule.target {
            let cause = Cause::Target { rule, agreeing: group.agreeing, rows: group.rows };
            (Some(Repair::AsInRow(usual)), cause)
        } else {
            (None, Cause::Key { rule, expected: usual })
        };
        Finding::new((breach.row, column), probability, repair, cause)
    }
}
