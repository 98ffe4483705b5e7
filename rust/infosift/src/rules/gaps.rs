//! Gives a cell that lacks a value the one that the best rule expects.
//!
//! A likely value is not enough, or every table with gaps would be full of errors. The value must
//! belong to the row's key: the rule is all but exact, or its rows agree far beyond chance.

use std::collections::HashSet;

use super::constants::{EXACT, GAPS_PER_VALUE, GUESS, LOOSE_AGREEMENT, LOOSE_LIFT, MOST_UNKNOWN};
use super::findings::{Cause, Finding, Repair};
use super::groups::Stratum;
use super::rule::{EVEN, FittedRule, Origin};
use super::table::WorkingColumn;

/// Of `rules`, the one that is surest of a row's target: its position, group and confidence.
pub(super) fn best_guess<'a>(
    table: &[WorkingColumn<'_>],
    rules: impl Iterator<Item = &'a FittedRule>,
    row: usize,
) -> Option<(usize, Stratum, f64)> {
    let guesses = rules.filter_map(|rule| {
        let group = rule.groups[rule.group_of(table, row)? as usize];
        (group.rows > 0).then(|| (rule.position, group, rule.confidence(group)))
    });
    guesses.reduce(|best, other| if other.2 > best.2 { other } else { best })
}

/// A rule of the column, with the gaps in each of its groups.
struct Source<'a> {
    rule: &'a FittedRule,
    gaps: Vec<u32>,
    is_exact: bool,
}

impl Source<'_> {
    /// The values and the gaps in a row's group.
    fn counts(&self, table: &[WorkingColumn<'_>], row: usize) -> Option<(u32, u32)> {
        let group = self.rule.group_of(table, row)? as usize;
        Some((self.rule.groups[group].rows, self.gaps[group]))
    }
}

/// A finding for each gap in a column that some rule covers. It is in doubt if its key has one of
/// the `wrong` cells.
pub(super) fn fill(
    table: &[WorkingColumn<'_>],
    rules: &[FittedRule],
    column: usize,
    wrong: &HashSet<(usize, usize)>,
) -> Vec<Finding> {
    let own = || rules.iter().filter(|rule| rule.target == column);
    let rows = 0..table[column].codes.len();
    if table[column].present == rows.len() || own().next().is_none() {
        return Vec::new();
    }
    let gaps = Vec::from_iter(rows.filter(|&row| table[column].is_gap(row)));
    let chance = table[column].agreement_by_chance();
    let sources = Vec::from_iter(own().map(|rule| {
        let mut counts = vec![0; rule.groups.len()];
        for group in gaps.iter().filter_map(|&row| rule.group_of(table, row)) {
            counts[group as usize] += 1;
        }
        let is_exact = rule.disagreement <= EXACT * (1.0 - chance);
        Source { rule, gaps: counts, is_exact }
    }));
    // If a key that settles the value has none in any of its rows, no other key will do.
    let is_unknown = |row: usize| {
        let mut exact = sources.iter().filter(|source| source.is_exact);
        exact.any(|source| matches!(source.counts(table, row), Some((0, 2..))))
    };
    let unknown = gaps.iter().filter(|&&row| is_unknown(row)).count();
    // In a column that is mostly missing, a gap tends to mean "does not apply".
    let are_scattered =
        unknown as f64 <= MOST_UNKNOWN * gaps.len() as f64 && gaps.len() < table[column].present;

    let findings = gaps.iter().filter_map(|&row| {
        let is_unknown = is_unknown(row);
        let is_sound = |source: &&Source<'_>| {
            let Some((values, gaps)) = source.counts(table, row) else { return false };
            let is_telling = source.rule.agreement >= LOOSE_AGREEMENT.max(LOOSE_LIFT * chance);
            source.rule.origin != Origin::Found
                || !is_unknown
                    && (source.is_exact || is_telling && are_scattered)
                    && f64::from(gaps) <= GAPS_PER_VALUE * f64::from(values)
        };
        let sound = sources.iter().filter(is_sound).map(|source| source.rule);
        let (rule, Stratum { rows, mode, agreeing }, probability) = best_guess(table, sound, row)
            .map(|(rule, group, confidence)| (rule, group, confidence.max(EVEN)))
            .or_else(|| best_guess(table, own(), row).map(|(r, g, sure)| (r, g, GUESS * sure)))?;
        let is_misled = rules[rule].columns.iter().any(|&key| wrong.contains(&(row, key)));
        let probability = if is_misled { probability.min(EVEN) } else { probability };
        let cause = Cause::Gap { rule, agreeing, rows };
        let repair = Repair::AsInRow(table[column].row_of(mode));
        Some(Finding::new((row, column), probability, Some(repair), cause))
    });
    findings.collect()
}
