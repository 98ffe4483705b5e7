//! The rows that argue against a cell, for a reviewer to see beside it.

use std::collections::HashSet;
use std::sync::OnceLock;

use rayon::prelude::*;

use super::constants::{WITNESS_REACH, WITNESSES};
use super::findings::{Cause, Finding, Repair};
use super::inspection::Inspection;
use super::rule::FittedRule;
use super::table::{MISSING, WorkingColumn};

impl Inspection<'_> {
    /// For each finding, a few rows that hold what its rule or its column expects.
    pub(super) fn witness_rows(&self, findings: &[Finding]) -> Vec<Vec<u32>> {
        let Self { table, rules, .. } = self;
        let listed = HashSet::<_>::from_iter(findings.iter().map(Finding::cell));
        let agreeing = vec![OnceLock::new(); rules.len()];
        let of = |finding: &Finding| match (finding.rule, finding.cause) {
            (Some(rule), _) => {
                let agreeing = agreeing[rule].get_or_init(|| first_agreeing(&rules[rule], table));
                let group = rules[rule].given_group(table, finding.row);
                let rows = agreeing.get(group as usize).into_iter().flatten().copied();
                rows.filter(|&row| row != MISSING && row as usize != finding.row).collect()
            }
            (_, Cause::Spelling { like: row, .. } | Cause::Copy { first: row }) => vec![row],
            _ => self.most_alike(finding, &listed),
        };
        findings.par_iter().map(of).collect()
    }

    /// The rows nearby that are most like the finding's in its related columns, and seem right.
    fn most_alike(&self, finding: &Finding, listed: &HashSet<(usize, usize)>) -> Vec<u32> {
        let (own, column) = (finding.row, &self.table[finding.column]);
        let related = finding.related.iter().filter(|&&other| other != finding.column);
        let apart = |other: &WorkingColumn<'_>, row: usize| {
            let steps = f64::from(other.given[row].abs_diff(other.given[own]));
            // The codes of numbers and dates are in their order.
            let is_ordered = !other.raw.holds_labels() && other.labels.is_empty();
            (if is_ordered { steps / other.levels() as f64 } else { steps }).min(1.0)
        };
        let distance =
            |row: usize| related.clone().map(|&at| apart(&self.table[at], row)).sum::<f64>();
        let reach = if finding.related.is_empty() { WITNESS_REACH / 10 } else { WITNESS_REACH };
        let rows = own.saturating_sub(reach)..column.codes.len().min(own + reach + 1);
        let rows = rows.filter(|&row| match finding.repair {
            Some(Repair::AsInRow(first)) => column.codes[row] == column.given[first as usize],
            _ => column.codes[row] != MISSING,
        });
        let mut rows =
            Vec::from_iter(rows.map(|row| (distance(row).to_bits(), row.abs_diff(own), row)));
        rows.sort_unstable();
        let right = rows.into_iter().filter(|&(.., row)| !listed.contains(&(row, finding.column)));
        right.take(WITNESSES).map(|(.., row)| row as u32).collect()
    }
}

/// For each group, the first rows that hold its mode.
fn first_agreeing(rule: &FittedRule, table: &[WorkingColumn<'_>]) -> Vec<[u32; WITNESSES]> {
    let mut rows = vec![[MISSING; WITNESSES]; rule.groups.len()];
    for (row, group, value) in rule.cells(table) {
        let free = rows[group as usize].iter_mut().find(|row| **row == MISSING);
        if let Some(free) = free.filter(|_| rule.groups[group as usize].mode == value) {
            *free = row as u32;
        }
    }
    rows
}
