//! The rows that argue against a cell, for a reviewer to see beside it.

use std::collections::HashSet;
use std::sync::OnceLock;

use rayon::prelude::*;

use super::findings::{Cause, Finding, Suggestion};
use super::rule::Rule;
use super::table::{MISSING, WorkingColumn};

const WITNESSES: usize = 2;
/// Similar rows are sought this far before and after a cell's own.
const REACH: usize = 100;

/// For each finding, a few rows that hold what its rule or its column expects.
pub(super) fn witnesses(
    findings: &[Finding],
    table: &[WorkingColumn<'_>],
    rules: &[Rule],
) -> Vec<Vec<u32>> {
    let listed = HashSet::<_>::from_iter(findings.iter().map(|one| (one.row, one.column)));
    let agreeing = Vec::from_iter(rules.iter().map(|_| OnceLock::new()));
    let of = |finding: &Finding| {
        let rule = finding.rule.map(|at| (&rules[at], &agreeing[at]));
        match (rule, finding.cause) {
            (Some((rule, agreeing)), _) => {
                let agreeing = agreeing.get_or_init(|| first_agreeing(rule, table));
                let group = rule.group_of_given(table, finding.row);
                let rows = group.into_iter().flat_map(|group| agreeing[group as usize]);
                rows.filter(|&row| row != MISSING && row as usize != finding.row).collect()
            }
            (_, Cause::Spelling { like, .. }) => {
                vec![table[finding.column].given.first_rows[like as usize]]
            }
            (_, Cause::Copy { first }) => vec![first],
            _ => most_alike(finding, table, &listed),
        }
    };
    findings.par_iter().map(of).collect()
}

/// For each group, the first rows that hold its mode.
fn first_agreeing(rule: &Rule, table: &[WorkingColumn<'_>]) -> Vec<[u32; WITNESSES]> {
    let mut rows = vec![[MISSING; WITNESSES]; rule.groups.len()];
    for (row, group, value) in rule.cells(table) {
        let free = rows[group as usize].iter_mut().find(|row| **row == MISSING);
        if let Some(free) = free.filter(|_| rule.groups[group as usize].mode == value) {
            *free = row as u32;
        }
    }
    rows
}

/// The rows nearby that are most like the finding's in its related columns, and seem right.
fn most_alike(
    finding: &Finding,
    table: &[WorkingColumn<'_>],
    listed: &HashSet<(usize, usize)>,
) -> Vec<u32> {
    let (own, column) = (finding.row, &table[finding.column]);
    let related = finding.related.iter().filter(|&&other| other != finding.column);
    let distance = |row: usize| {
        let apart = related.clone().map(|&other| {
            let given = &table[other].given;
            let steps = f64::from(given.codes[row].abs_diff(given.codes[own]));
            (if given.is_ordered { steps / given.levels as f64 } else { steps }).min(1.0)
        });
        apart.sum::<f64>()
    };
    let reach = if finding.related.is_empty() { REACH / 10 } else { REACH };
    let rows = own.saturating_sub(reach)..column.codes.len().min(own + reach + 1);
    let rows = rows.filter(|&row| match finding.suggestion {
        Some(Suggestion::Code(code)) => column.codes[row] == code,
        _ => column.codes[row] != MISSING,
    });
    let mut rows =
        Vec::from_iter(rows.map(|row| (distance(row).to_bits(), row.abs_diff(own), row)));
    rows.sort_unstable();
    let right = rows.into_iter().filter(|&(.., row)| !listed.contains(&(row, finding.column)));
    right.take(WITNESSES).map(|(.., row)| row as u32).collect()
}
