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
use super::inspection::Inspection;
use super::rule::{EVEN, FittedRule, Origin};
use super::table::WorkingColumn;
use super::text::{Likeness, is_surely_misdecoded, likeness};

impl Inspection<'_> {
    /// Sets the kind of each finding, of which there is one a cell.
    pub(super) fn classify(&self, findings: &mut [Finding]) {
        let by_column = by_column(findings.iter_mut());
        let columns: Vec<_> =
            by_column.par_iter().map(|own| JudgedColumn::new(self, own)).collect();
        let slips: usize = columns.iter().map(|column| column.slips).sum();
        by_column.into_par_iter().zip(columns).for_each(|(own, mut column)| {
            let signs = if slips >= PRONE_TABLE { column.strays.len() } else { column.slips };
            column.is_prone_to_typos = signs >= PRONE_COLUMN;
            own.into_iter().for_each(|finding| finding.kind = column.kind(finding));
        });
    }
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

/// A column, and how its values that are likely to be wrong stand to their suggestions.
struct JudgedColumn<'a> {
    table: &'a [WorkingColumn<'a>],
    column: &'a WorkingColumn<'a>,
    rules: Vec<TargetRule<'a>>,
    /// By the codes of a value and a suggestion. Pairs that are unlike are left out.
    likenesses: HashMap<(u32, u32), Likeness>,
    /// The values that seem misspelled in every row that holds them.
    strays: HashSet<u32>,
    /// How many of those are slips.
    slips: usize,
    /// Known only once the slips of all columns are.
    is_prone_to_typos: bool,
}

/// A rule that has the column as its target.
struct TargetRule<'a> {
    rule: &'a FittedRule,
    /// Without the strays, as typos should not weaken the rule that exposes them.
    groups: Vec<Stratum>,
    /// The strays that some key has as its own value.
    owned: HashSet<u32>,
}

impl<'a> JudgedColumn<'a> {
    fn new(inspection: &'a Inspection<'_>, findings: &[&mut Finding]) -> Self {
        let (table, column) = (&inspection.table, &inspection.table[findings[0].column]);
        let mut rows = HashMap::<(u32, u32), u32>::new();
        for finding in findings.iter().filter(|finding| finding.probability > EVEN) {
            if let Some(Repair::AsInRow(row)) = finding.repair {
                let pair = (column.given[finding.row], column.given[row as usize]);
                *rows.entry(pair).or_default() += 1;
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
        let strays = HashSet::from_iter(strays.map(|(pair, _)| pair.0));
        let rules = inspection.rules_for(column.position).map(|rule| {
            let modes = rule.groups.iter().map(|group| group.mode);
            let owned = modes.filter(|mode| strays.contains(mode)).collect();
            let mut groups = rule.groups.clone();
            let counted = rule.exceptions.iter().filter(|_| rule.origin != Origin::Stored);
            for (stray, _) in counted.filter(|one| strays.contains(&one.0.value)) {
                groups[stray.group as usize].rows -= stray.rows;
            }
            TargetRule { rule, groups, owned }
        });
        let rules = rules.collect();
        Self { table, column, rules, likenesses, strays, slips, is_prone_to_typos: false }
    }

    /// Where a rule makes the repair safe, the finding is given that rule.
    fn kind(&self, finding: &mut Finding) -> FindingKind {
        if finding.rival.is_some() {
            return FindingKind::Tie;
        }
        if self.column.is_gap(finding.row) {
            return FindingKind::Gap;
        }
        let old = self.column.given[finding.row];
        let named = match finding.repair {
            _ if finding.probability <= EVEN => None,
            Some(Repair::AsInRow(row)) => {
                self.replacement(finding, old, self.column.given[row as usize])
            }
            Some(Repair::Text(ref new)) => {
                let text = self.column.label(old).unwrap_or_default();
                is_surely_misdecoded(text, new).then_some(FindingKind::Encoding)
            }
            None => None,
        };
        // A rule's value replaces the whole cell, whatever drew attention to it.
        let is_from_rule =
            finding.rule.is_some() && matches!(finding.repair, Some(Repair::AsInRow(_)));
        named.unwrap_or(match finding.kind {
            kind if kind == FindingKind::Placeholder || !is_from_rule => kind,
            _ => FindingKind::Exception,
        })
    }

    /// The kind, if more can be said than that `new` is expected in place of `old`.
    fn replacement(&self, finding: &mut Finding, old: u32, new: u32) -> Option<FindingKind> {
        let groups = self.rules.iter().filter_map(|own| {
            let at = own.rule.group_of(self.table, finding.row)?;
            let group = own.groups[at as usize];
            (group.rows > 0).then(|| (own, group, own.rule.tied_groups.contains(&at)))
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
            finding.rule = Some(position);
            return Some(FindingKind::Confirmed);
        }
        let likeness = *self.likenesses.get(&(old, new))?;
        match likeness {
            Likeness::Variant => return Some(FindingKind::Variant),
            Likeness::Misdecoded => return Some(FindingKind::Encoding),
            _ if finding.cause == Cause::Placeholder => return None,
            _ if !self.strays.contains(&old) => return None,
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
        let proof = strong.map(|one| one.0.rule.position).min_by_key(is_other).filter(|_| is_sure);
        finding.rule = proof.or(finding.rule);
        Some(if proof.is_some() { FindingKind::Typo } else { FindingKind::Spelling })
    }
}
