//! Names each finding by the repair that it would write, which settles whether that is safe.
//!
//! A rare outcome scatters over the groups just as an error does, so no probability makes it safe
//! to put one real value in place of another. Only the user's word or the two texts can.

use std::collections::{HashMap, HashSet};

use super::findings::{Cause, Finding, Kind, Suggestion};
use super::groups::Group;
use super::rule::{EVEN, Origin, Rule};
use super::table::{MISSING, WorkingColumn};
use super::text::{Likeness, is_surely_misdecoded, likeness};

/// A rule is strong on a row if this many rows of its group agree, and it has this confidence.
const STRONG: (u32, f64) = (3, 0.9);
/// The least probability of a typo.
const SURE: f64 = 0.9;
/// A column is prone to typos if it has this many spellings that can hardly be anything else.
const PRONE: usize = 3;

/// Sets the kind of each finding, of which there is one a cell.
pub(super) fn classify(findings: &mut [Finding], table: &[WorkingColumn<'_>], rules: &[Rule]) {
    let mut by_column = Vec::from_iter(table.iter().map(|_| Vec::new()));
    findings.iter_mut().for_each(|finding| by_column[finding.column].push(finding));
    for (position, mut own) in by_column.into_iter().enumerate().filter(|(_, own)| !own.is_empty())
    {
        let column = Column::new(table, rules, position, &own);
        for finding in &mut own {
            (finding.kind, finding.rule) = column.kind_and_rule(finding);
        }
    }
}

struct Column<'a> {
    table: &'a [WorkingColumn<'a>],
    column: &'a WorkingColumn<'a>,
    /// Those that have it as their target, with their positions.
    rules: Vec<(usize, &'a Rule)>,
    /// For each value and a suggestion for it.
    likenesses: HashMap<(u32, u32), Likeness>,
    /// The values that seem wrong in every row that holds them.
    strays: HashSet<u32>,
    is_prone_to_typos: bool,
}

impl<'a> Column<'a> {
    fn new(
        table: &'a [WorkingColumn<'a>],
        rules: &'a [Rule],
        position: usize,
        findings: &[&mut Finding],
    ) -> Self {
        let column = &table[position];
        let mut rows = HashMap::<(u32, u32), u32>::new();
        for finding in findings.iter().filter(|finding| finding.probability > EVEN) {
            if let Some(Suggestion::Code(new)) = finding.suggestion {
                *rows.entry((column.given.codes[finding.row], new)).or_default() += 1;
            }
        }
        let likenesses = HashMap::from_iter(rows.keys().filter_map(|&(old, new)| {
            Some(((old, new), likeness(column.label(old)?, column.label(new)?)))
        }));
        let mut rows_left = vec![0; column.given.labels.len()];
        for &code in column.given.codes.iter().filter(|&&code| column.label(code).is_some()) {
            rows_left[code as usize] += 1;
        }
        let alike = || likenesses.iter().filter(|(_, likeness)| **likeness != Likeness::Unlike);
        alike().for_each(|(pair, _)| rows_left[pair.0 as usize] -= rows[pair]);
        let strays = alike().map(|(pair, _)| pair.0).filter(|&old| rows_left[old as usize] == 0);
        let strays = HashSet::from_iter(strays);
        let slips =
            alike().filter(|(pair, like)| **like == Likeness::Slip && strays.contains(&pair.0));
        let is_prone_to_typos = slips.count() >= PRONE;
        let rules = rules.iter().enumerate().filter(|(_, rule)| rule.target == position).collect();
        Self { table, column, rules, likenesses, strays, is_prone_to_typos }
    }

    fn kind_and_rule(&self, finding: &Finding) -> (Kind, Option<usize>) {
        if finding.rival.is_some() {
            return (Kind::Tie, finding.rule);
        }
        if self.column.is_gap(finding.row) {
            return (Kind::Gap, finding.rule);
        }
        let old = self.column.given.codes[finding.row];
        let safe = match &finding.suggestion {
            _ if finding.probability <= EVEN || old == MISSING => None,
            Some(Suggestion::Code(new)) => self.safe_replacement(finding, old, *new),
            Some(Suggestion::Text(new)) => {
                let text = self.column.label(old).unwrap_or_default();
                is_surely_misdecoded(text, new).then_some((Kind::Encoding, None))
            }
            None => None,
        };
        // A rule's value replaces the whole cell, whatever drew attention to it.
        let is_from_rule =
            finding.rule.is_some() && matches!(finding.suggestion, Some(Suggestion::Code(_)));
        safe.unwrap_or(match Kind::of(finding.cause) {
            kind if kind == Kind::Placeholder || !is_from_rule => (kind, finding.rule),
            _ => (Kind::Exception, finding.rule),
        })
    }

    fn safe_replacement(
        &self,
        finding: &Finding,
        old: u32,
        new: u32,
    ) -> Option<(Kind, Option<usize>)> {
        let groups = self.rules.iter().filter_map(|&(position, rule)| {
            let at = rule.group_of(self.table, finding.row)?;
            let group = rule.groups[at as usize];
            (group.rows > 0).then(|| (position, rule, group, rule.is_tied(at)))
        });
        let mut confirmed = groups.clone().filter(|(_, rule, ..)| rule.origin != Origin::Found);
        let objects = |(_, rule, group, _): (usize, &Rule, Group, bool)| {
            group.mode != new && (rule.origin == Origin::Stored || group.agreeing > 1)
        };
        if confirmed.clone().any(objects) {
            return None;
        }
        if let Some((position, ..)) = confirmed.find(|&(.., g, is_tied)| g.mode == new && !is_tied)
        {
            return Some((Kind::Confirmed, Some(position)));
        }
        match self.likenesses.get(&(old, new))? {
            Likeness::Variant => return Some((Kind::Variant, finding.rule)),
            Likeness::Misdecoded => return Some((Kind::Encoding, finding.rule)),
            Likeness::Slip => {}
            Likeness::Near if self.is_prone_to_typos => {}
            Likeness::Near | Likeness::Unlike => return None,
        }
        let is_placeholder = finding.cause == Cause::Placeholder;
        if finding.probability < SURE || !self.strays.contains(&old) || is_placeholder {
            return None;
        }
        let strong = groups.filter(|&(_, rule, group, _)| {
            group.mode == new && group.agreeing >= STRONG.0 && rule.confidence(group) >= STRONG.1
        });
        let position = strong.map(|one| one.0).min_by_key(|&one| Some(one) != finding.rule)?;
        Some((Kind::Typo, Some(position)))
    }
}
