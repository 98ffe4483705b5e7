//! Names each finding by the repair that it would write, which settles whether that is safe.
//!
//! A rare outcome scatters over the groups just as an error does, so no probability makes it safe
//! to put one real value in place of another. Only the user's word or the two texts can.

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;

use super::findings::{Cause, Finding, Kind, Suggestion};
use super::groups::Group;
use super::rule::{EVEN, Origin, Rule};
use super::table::WorkingColumn;
use super::text::{Likeness, is_surely_misdecoded, likeness};

/// A rule is strong on a row if this many rows of its group agree, and it has this confidence.
const STRONG_ROWS: u32 = 3;
const STRONG_CONFIDENCE: f64 = 0.9;
/// The least probability of a typo, unless its column is prone to them.
const SURE: f64 = 0.9;
/// Nor is it then in more rows than this, if only its spelling gives it away: it may be a real word.
const MOST_REPEATS: u32 = 3;
/// A column is prone to typos if it has this many different slips.
const PRONE_COLUMN: usize = 3;
/// In a table with this many, so is a column with as many near spellings of any sort.
const PRONE_TABLE: usize = 10;

/// Sets the kind of each finding, of which there is one a cell.
pub(super) fn classify(findings: &mut [Finding], table: &[WorkingColumn<'_>], rules: &[Rule]) {
    let mut by_column = Vec::from_iter(table.iter().map(|_| Vec::new()));
    findings.iter_mut().for_each(|finding| by_column[finding.column].push(finding));
    by_column.retain(|own| !own.is_empty());
    let spellings: Vec<_> =
        by_column.par_iter().map(|own| Spellings::of(&table[own[0].column], own)).collect();
    let slips: usize = spellings.iter().map(|own| own.slips).sum();
    by_column.into_par_iter().zip(spellings).for_each(|(own, spellings)| {
        let position = own[0].column;
        let rules = rules.iter().enumerate().filter(|(_, rule)| rule.target == position);
        let rules = rules.map(|(at, rule)| TargetRule::new(at, rule, &spellings.strays));
        let signs = if slips >= PRONE_TABLE { spellings.strays.len() } else { spellings.slips };
        let column = JudgedColumn {
            table,
            column: &table[position],
            rules: rules.collect(),
            spellings,
            is_prone_to_typos: signs >= PRONE_COLUMN,
        };
        for finding in own {
            (finding.kind, finding.rule) = column.kind_and_rule(finding);
        }
    });
}

/// The safe kind that a repair could have, going by its two texts alone.
#[must_use]
pub fn kind_of_respelling(text: &str, suggestion: &str) -> Option<Kind> {
    match likeness(text, suggestion) {
        Likeness::Variant => Some(Kind::Variant),
        Likeness::Misdecoded => Some(Kind::Encoding),
        Likeness::Slip => Some(Kind::Typo),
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
            if let Some(Suggestion::Code(new)) = finding.suggestion {
                *rows.entry((column.given.codes[finding.row], new)).or_default() += 1;
            }
        }
        let mut likenesses = HashMap::from_iter(rows.keys().filter_map(|&(old, new)| {
            Some(((old, new), likeness(column.label(old)?, column.label(new)?)))
        }));
        likenesses.retain(|_, likeness| *likeness != Likeness::Unlike);
        let mut rows_left = vec![0; column.given.labels.len()];
        for &code in column.given.codes.iter().filter(|&&code| column.label(code).is_some()) {
            rows_left[code as usize] += 1;
        }
        likenesses.keys().for_each(|pair| rows_left[pair.0 as usize] -= rows[pair]);
        let strays = likenesses.iter().filter(|(pair, _)| rows_left[pair.0 as usize] == 0);
        let slips = strays.clone().filter(|(_, likeness)| **likeness == Likeness::Slip).count();
        let strays = strays.map(|(pair, _)| pair.0).collect();
        Self { likenesses, strays, slips }
    }
}

/// A rule that has the column as its target.
struct TargetRule<'a> {
    position: usize,
    rule: &'a Rule,
    /// Without the strays, as typos should not weaken the rule that exposes them.
    groups: Vec<Group>,
    /// The strays that some key has as its own value.
    owned: HashSet<u32>,
}

impl<'a> TargetRule<'a> {
    fn new(position: usize, rule: &'a Rule, strays: &HashSet<u32>) -> Self {
        let modes = rule.groups.iter().map(|group| group.mode);
        let owned = modes.filter(|mode| strays.contains(mode)).collect();
        Self { position, rule, groups: rule.groups_without(strays), owned }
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
    fn kind_and_rule(&self, finding: &Finding) -> (Kind, Option<usize>) {
        if finding.rival.is_some() {
            return (Kind::Tie, finding.rule);
        }
        if self.column.is_gap(finding.row) {
            return (Kind::Gap, finding.rule);
        }
        let old = self.column.given.codes[finding.row];
        let named = match &finding.suggestion {
            _ if finding.probability <= EVEN => None,
            Some(Suggestion::Code(new)) => self.replacement(finding, old, *new),
            Some(Suggestion::Text(new)) => {
                let text = self.column.label(old).unwrap_or_default();
                is_surely_misdecoded(text, new).then_some((Kind::Encoding, None))
            }
            None => None,
        };
        // A rule's value replaces the whole cell, whatever drew attention to it.
        let is_from_rule =
            finding.rule.is_some() && matches!(finding.suggestion, Some(Suggestion::Code(_)));
        named.unwrap_or(match Kind::of(finding.cause) {
            kind if kind == Kind::Placeholder || !is_from_rule => (kind, finding.rule),
            _ => (Kind::Exception, finding.rule),
        })
    }

    /// The kind and rule, if more can be said than that `new` is expected in place of `old`.
    fn replacement(&self, finding: &Finding, old: u32, new: u32) -> Option<(Kind, Option<usize>)> {
        let groups = self.rules.iter().filter_map(|own| {
            let at = own.rule.group_of(self.table, finding.row)?;
            let group = own.groups[at as usize];
            (group.rows > 0).then(|| (own, group, own.rule.is_tied(at)))
        });
        let confirmed = groups.clone().filter(|(own, ..)| own.rule.origin != Origin::Found);
        let objects = |(own, group, _): (&TargetRule<'_>, Group, bool)| {
            group.mode != new && (own.rule.origin == Origin::Stored || group.agreeing > 1)
        };
        if confirmed.clone().any(objects) {
            return None;
        }
        // The rule that gave the reason is named, if it will do.
        let is_other = |&position: &usize| Some(position) != finding.rule;
        let expecting = confirmed.filter(|&(_, group, is_tied)| group.mode == new && !is_tied);
        if let Some(position) = expecting.map(|one| one.0.position).min_by_key(is_other) {
            return Some((Kind::Confirmed, Some(position)));
        }
        let likeness = *self.spellings.likenesses.get(&(old, new))?;
        match likeness {
            Likeness::Variant => return Some((Kind::Variant, finding.rule)),
            Likeness::Misdecoded => return Some((Kind::Encoding, finding.rule)),
            _ if finding.cause == Cause::Placeholder => return None,
            _ if !self.spellings.strays.contains(&old) => return None,
            _ => {}
        }
        let recurs = matches!(finding.cause, Cause::Spelling { own, .. } if own > MOST_REPEATS);
        let is_sure = self.is_prone_to_typos
            || likeness == Likeness::Slip && finding.probability >= SURE && !recurs;
        let strong = groups.filter(|&(own, group, _)| {
            let is_confident = own.rule.confidence(group) >= STRONG_CONFIDENCE;
            is_confident
                && group.agreeing >= STRONG_ROWS
                && group.mode == new
                && !own.owned.contains(&old)
        });
        Some(match strong.map(|one| one.0.position).min_by_key(is_other) {
            Some(position) if is_sure => (Kind::Typo, Some(position)),
            _ => (Kind::Spelling, finding.rule),
        })
    }
}
