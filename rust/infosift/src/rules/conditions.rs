//! Exceptions that another column accounts for.
//!
//! A price may follow from the product in every shop but one. That shop's rows scatter over the
//! products as errors would, but errors would not strike nearly all of them.

use rayon::prelude::*;

use super::constants::{ACCOUNTED_FOR, ACCOUNTING_ROWS, ACCOUNTING_SHARE, SURE_SPELLING};
use super::findings::{Cause, Finding};
use super::rule::{Origin, Rule};
use super::table::{MISSING, WorkingColumn};

/// Lowers the probability of each finding that is accounted for.
pub(super) fn discount(table: &[WorkingColumn<'_>], rules: &[Rule], findings: &mut [Finding]) {
    let mut by_column = Vec::from_iter(table.iter().map(|_| Vec::new()));
    for finding in findings.iter_mut().filter(|finding| finding.probability >= 0.5) {
        let column = &table[finding.column];
        let is_doubted = match finding.cause {
            Cause::Target { rule, .. } => rules[rule].origin == Origin::Found,
            Cause::Spelling { .. } => finding.probability < SURE_SPELLING,
            cause => matches!(cause, Cause::Label { .. }),
        };
        if is_doubted && !column.is_malformed(column.codes[finding.row]) {
            by_column[finding.column].push(finding);
        }
    }
    by_column.into_par_iter().enumerate().filter(|(_, own)| !own.is_empty()).for_each(
        |(position, mut own)| {
            let mut is_accounted = vec![false; own.len()];
            for (_, other) in table.iter().enumerate().filter(|&(other, _)| other != position) {
                let codes =
                    own.iter().enumerate().map(|(at, finding)| (other.codes[finding.row], at));
                let mut codes = Vec::from_iter(codes.filter(|&(code, _)| code != MISSING));
                codes.sort_unstable();
                for run in codes.chunk_by(|a, b| a.0 == b.0) {
                    let share = run.len() as f64 / f64::from(other.count(run[0].0));
                    if run.len() >= ACCOUNTING_ROWS && share >= ACCOUNTING_SHARE {
                        run.iter().for_each(|&(_, at)| is_accounted[at] = true);
                    }
                }
            }
            for (finding, _) in own.iter_mut().zip(is_accounted).filter(|one| one.1) {
                finding.probability *= ACCOUNTED_FOR;
            }
        },
    );
}
