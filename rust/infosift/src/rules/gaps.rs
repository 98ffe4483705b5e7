//! Gives a cell that lacks a value the one that the best rule expects.
//!
//! A likely value is not enough, or every table with gaps would be full of errors. The value must
//! belong to the row's key: the rule is all but exact, or its rows agree far beyond chance.

use std::collections::HashSet;

use super::constants::{
    EXACT, GAPS_PER_VALUE, GUESS, LEAST_CONFIDENCE, LOOSE_AGREEMENT, LOOSE_LIFT, MOST_UNKNOWN,
};
use super::findings::{Cause, Finding, Repair};
use super::groups::Stratum;
use super::inspection::Inspection;
use super::rule::{EVEN, FittedRule, Origin};

impl Inspection<'_> {
    /// A finding for each gap in a column that some rule covers. It is in doubt if its key has one
    /// of the `wrong` cells.
    pub(super) fn fill(&self, position: usize, wrong: &HashSet<(usize, usize)>) -> Vec<Finding> {
        let (table, column) = (&self.table, &self.table[position]);
        let (own, rows) = (|| self.rules_for(position), 0..column.codes.len());
        if column.present == rows.len() || own().next().is_none() {
            return Vec::new();
        }
        let gaps = Vec::from_iter(rows.filter(|&row| column.is_gap(row)));
        let chance = column.agreement_by_chance();
        let is_exact = |rule: &FittedRule| rule.disagreement <= EXACT * (1.0 - chance);
        let gaps_by_group = Vec::from_iter(own().map(|rule| {
            let mut counts = vec![0; rule.groups.len()];
            for group in gaps.iter().filter_map(|&row| rule.group_of(table, row)) {
                counts[group as usize] += 1;
            }
            (rule, counts)
        }));
        // Each rule that covers a row, with the values and the gaps in the row's group.
        let sources = |row: usize| {
            gaps_by_group.iter().filter_map(move |(rule, gaps)| {
                let group = rule.group_of(table, row)? as usize;
                Some((*rule, rule.groups[group].rows, gaps[group]))
            })
        };
        // If a key that settles the value has none in any of its rows, no other key will do.
        let is_unknown =
            |row| sources(row).any(|one| matches!(one, (rule, 0, 2..) if is_exact(rule)));
        let unknown = gaps.iter().filter(|&&row| is_unknown(row)).count();
        // In a column that is mostly missing, a gap tends to mean "does not apply".
        let are_scattered =
            unknown as f64 <= MOST_UNKNOWN * gaps.len() as f64 && gaps.len() < column.present;

        let findings = gaps.iter().filter_map(|&row| {
            let is_unknown = is_unknown(row);
            let sound = sources(row).filter(|&(rule, values, gaps)| {
                let is_telling = rule.agreement >= LOOSE_AGREEMENT.max(LOOSE_LIFT * chance);
                rule.origin != Origin::Found
                    || !is_unknown
                        && (is_exact(rule) || is_telling && are_scattered)
                        && f64::from(gaps) <= GAPS_PER_VALUE * f64::from(values)
            });
            let (rule, Stratum { rows, mode, agreeing }, probability) = self
                .best_guess(sound.map(|one| one.0), row)
                .map(|(rule, group, confidence)| (rule, group, confidence.max(EVEN)))
                .or_else(|| self.best_guess(own(), row).map(|(r, g, sure)| (r, g, GUESS * sure)))?;
            let is_misled = self.rules[rule].columns.iter().any(|&key| wrong.contains(&(row, key)));
            let probability = if is_misled { probability.min(EVEN) } else { probability };
            let (repair, cause) =
                (Repair::AsInRow(column.row_of(mode)), Cause::Gap { rule, agreeing, rows });
            Some(Finding::new((row, position), probability, Some(repair), cause))
        });
        findings.collect()
    }

    /// Asks the rules for a repair where the cell's own evidence gave none, or only a gap.
    pub(super) fn complete(&self, finding: &mut Finding) {
        let (row, column) = finding.cell();
        if (finding.repair.is_none() || finding.cause == Cause::Placeholder)
            && let Some((rule, group, confidence)) = self.best_guess(self.rules_for(column), row)
            && confidence >= LEAST_CONFIDENCE
            && group.mode != self.table[column].given[row]
        {
            finding.repair = Some(Repair::AsInRow(self.table[column].row_of(group.mode)));
            finding.rule = Some(rule);
        }
    }

    /// Of `rules`, the one that is surest of a row's target: its position, group and confidence.
    fn best_guess<'a>(
        &self,
        rules: impl Iterator<Item = &'a FittedRule>,
        row: usize,
    ) -> Option<(usize, Stratum, f64)> {
        let guesses = rules.filter_map(|rule| {
            let group = rule.groups[rule.group_of(&self.table, row)? as usize];
            (group.rows > 0).then(|| (rule.position, group, rule.confidence(group)))
        });
        guesses.reduce(|best, other| if other.2 > best.2 { other } else { best })
    }
}
