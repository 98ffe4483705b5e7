//! Names each finding by the repair that it would write, which settles whether that is safe.
//!
//! A rare outcome scatters over the groups just as an error does, so no probability makes it safe
//! to put one real value in place of another. Only the user's word or the two texts can.

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;

use super::constants::{
    MOST_REPEATS, PRONE_COLUMN, PRONE_TABLE, STRONG_CONFIDENCE, STRONG_ROWS, SURE_TYPO,
};
use super::findings::{Cause, Finding, FindingKind, Repair, by_column};
use super::groups::Stratum;
use super::rule::{EVEN, FittedRule, Origin};
use super::table::WorkingColumn;
use super::text::{Likeness, is_surely_misdecoded, likeness};

/// Sets the kind of each finding, of which there is one a cell.
pub(super) fn classify(
    findings: &mut [Finding],
    table: &[WorkingColumn<'_>],
    rules: &[FittedRule],
) {
    let by_column = by_column(findings.iter_mut());
    let spellings: Vec<_> =
        by_column.par_iter().map(|own| Spellings::of(&table[own[0].column], own)).collect();
    let slips: usize = spellings.iter().map(|own| own.slips).sum();
    by_column.into_par_iter().zip(spellings).for_each(|(own, spellings)| {
        let column = &table[own[0].column];
        let rules = rules.iter().filter(|rule| rule.target == column.position);
        let rules = rules.map(|rule| TargetRule::new(rule, &spellings.strays)).collect();
        let signs = if slips >= PRONE_TABLE { spellings.strays.len() } else { spellings.slips };
        let is_prone_to_typos = signs >= PRONE_COLUMN;
        let column = JudgedColumn { table, column, rules, spellings, is_prone_to_typos };
        for finding in own {
            (finding.kind, finding.rule) = column.kind_and_rule(finding);
        }
    });
}

/// The safe kind that a repair could have, going by its two texts alone.
#[must_use]
pub fn kind_of_respelling(text: &str, suggestion: &str) -> Option<FindingKind> {
    match likeness(text, suggestion) {
        Likeness::Variant => Some(FindingKind::Variant),
        Likeness::Misdecoded => Some(FindingKind::Encoding),
        Likeness::Slip => Some(FindingKind::Typo),
        Likeness::Near | Likeness::Unlike => None,
    }
}

/// How the values that are likely to be wrong in a column stand to their suggestions.
struct Spellings {
    /// By the codes of a value and a suggestion. Pairs that are unlike are left out.
    likenesses: HashMap<(u32, u32), Likeness>,
    /// The values that seem misspelled in every row that holds them.
    strays: HashSet<u32>,
    /// How many of those are slips.
    slips: usize,
}

impl Spellings {
    fn of(column: &WorkingColumn<'_>, findings: &[&mut Finding]) -> Self {
        let mut rows = HashMap::<(u32, u32), u32>::new();
        for finding in findings.iter().filter(|finding| finding.probability > EVEN) {
            if let Some(Repair::AsInRow(row)) = finding.repair {
                *rows
                    .entry((column.given[finding.row], column.given[row as usize]))
                    .or_default() += 1;
            }
        }
        let mut likenesses = HashMap::from_iter(rows.keys().filter_map(|&(old, new)| {
            Some(((old, new), likeness(column.label(old)?, column.label(new)?)))
        }));
        likenesses.retain(|_, likeness| *likeness != Likeness::Unlike);
        let mut rows_left = column.given_counts.clone();
        likenesses.keys().for_each(|pair| rows_left[pair.0 as usize] -= rows[pair]);
        let strays = likenesses.iter().filter(|(pair, _)| rows_left[pair.0 as usize] == 0);
        let slips = strays.clone().filter(|(_, likeness)| **likeness == Likeness::Slip).count();
        let strays = strays.map(|(pair, _)| pair.0).collect();
        Self { likenesses, strays, slips }
    }
}

/// A rule that has the column as its target.
struct TargetRule<'a> {
    rule: &'a FittedRule,
    /// Without the strays, as typos should not weaken the rule that exposes them.
    groups: Vec<Stratum>,
    /// The strays that some key has as its own value.
    owned: HashSet<u32>,
}

impl<'a> TargetRule<'a> {
    fn new(rule: &'a FittedRule, strays: &HashSet<u32>) -> Self {
        let modes = rule.groups.iter().map(|group| group.mode);
        let owned = modes.filter(|mode| strays.contains(mode)).collect();
        Self { rule, groups: rule.groups_without(strays), owned }
    }
}

struct JudgedColumn<'a> {
    table: &'a [WorkingColumn<'a>],
    column: &'a WorkingColumn<'a>,
    rules: Vec<TargetRule<'a>>,
    spellings: Spellings,
    is_prone_to_typos: bool,
}

impl JudgedColumn<'_> {
    fn kind_and_rule(&self, finding: &Finding) -> (FindingKind, Option<usize>) {
        if finding.rival.is_some() {
            return (FindingKind::Tie, finding.rule);
        }
        if self.column.is_gap(finding.row) {
            return (FindingKind::Gap, finding.rule);
        }
        let old = self.column.given[finding.row];
        let named = match &finding.repair {
            _ if finding.probability <= EVEN => None,
            Some(Repair::AsInRow(row)) => {
                self.replacement(finding, old, self.column.given[*row as usize])
            }
            Some(Repair::Text(new)) => {
                let text = self.column.label(old).unwrap_or_default();
                is_surely_misdecoded(text, new).then_some((FindingKind::Encoding, None))
            }
            None => None,
        };
        // A rule's value replaces the whole cell, whatever drew attention to it.
        let is_from_rule =
            finding.rule.is_some() && matches!(finding.repair, Some(Repair::AsInRow(_)));
        named.unwrap_or(match FindingKind::of(finding.cause) {
            kind if kind == FindingKind::Placeholder || !is_from_rule => (kind, finding.rule),
            _ => (FindingKind::Exception, finding.rule),
        })
    }

    /// The kind and rule, if more can be said than that `new` is expected in place of `old`.
    fn replacement(
        &self,
        finding: &Finding,
        old: u32,
        new: u32,
    ) -> Option<(FindingKind, Option<usize>)> {
        let groups = self.rules.iter().filter_map(|own| {
            let at = own.rule.group_of(self.table, finding.row)?;
            let group = own.groups[at as usize];
            (group.rows > 0).then(|| (own, group, own.rule.is_tied(at)))
        });
        let confirmed = groups.clone().filter(|(own, ..)| own.rule.origin != Origin::Found);
        let objects = |(own, group, _): (&TargetRule<'_>, Stratum, bool)| {
            group.mode != new && (own.rule.origin == Origin::Stored || group.agreeing > 1)
        };
        if confirmed.clone().any(objects) {
            return None;
        }
        // The rule that gave the reason is named, if it will do.
        let is_other = |&position: &usize| Some(position) != finding.rule;
        let expecting = confirmed.filter(|&(_, group, is_tied)| group.mode == new && !is_tied);
        if let Some(position) = expecting.map(|one| one.0.rule.position).min_by_key(is_other) {
            return Some((FindingKind::Confirmed, Some(position)));
        }
        let likeness = *self.spellings.likenesses.get(&(old, new))?;
        match likeness {
            Likeness::Variant => return Some((FindingKind::Variant, finding.rule)),
            Likeness::Misdecoded => return Some((FindingKind::Encoding, finding.rule)),
            _ if finding.cause == Cause::Placeholder => return None,
            _ if !self.spellings.strays.contains(&old) => return None,
            _ => {}
        }
        let recurs = matches!(finding.cause, Cause::Spelling { own, .. } if own > MOST_REPEATS);
        let is_sure = self.is_prone_to_typos
            || likeness == Likeness::Slip && finding.probability >= SURE_TYPO && !recurs;
        let strong = groups.filter(|&(own, group, _)| {
            let is_confident = own.rule.confidence(group) >= STRONG_CONFIDENCE;
            is_confident
                && group.agreeing >= STRONG_ROWS
                && group.mode == new
                && !own.owned.contains(&old)
        });
        Some(match strong.map(|one| one.0.rule.position).min_by_key(is_other) {
            Some(position) if is_sure => (FindingKind::Typo, Some(position)),
            _ => (FindingKind::Spelling, finding.rule),
        })
    }
}
