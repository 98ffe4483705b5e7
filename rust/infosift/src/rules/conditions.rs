//! Exceptions that another column accounts for.
//!
//! A price may follow from the product in every shop but one. That shop's rows scatter over the
//! products as errors would, but errors would not strike nearly all of them.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::constants::{ACCOUNTED_FOR, ACCOUNTING_ROWS, ACCOUNTING_SHARE, SURE_SPELLING};
use super::findings::{Cause, Finding, by_column};
use super::inspection::Inspection;
use super::rule::{EVEN, Origin};
use super::table::MISSING;

impl Inspection<'_> {
    /// Lowers the probability of each finding that is accounted for.
    pub(super) fn discount(&self, findings: &mut [Finding]) {
        let is_doubted = |finding: &&mut Finding| {
            let column = &self.table[finding.column];
            let may_be_real = match finding.cause {
                Cause::Target { rule, .. } => self.rules[rule].origin == Origin::Found,
                Cause::Spelling { .. } => finding.probability < SURE_SPELLING,
                cause => matches!(cause, Cause::Label { .. }),
            };
            may_be_real
                && finding.probability >= EVEN
                && !column.is_malformed(column.codes[finding.row])
        };
        by_column(findings.iter_mut().filter(is_doubted)).into_par_iter().for_each(|mut own| {
            let mut accounted = BTreeSet::new();
            for other in self.table.iter().filter(|other| other.position != own[0].column) {
                let mut codes = Vec::from_iter(own.iter().map(|one| other.codes[one.row]).zip(0..));
                codes.sort_unstable();
                for run in codes.chunk_by(|a, b| a.0 == b.0).filter(|run| run[0].0 != MISSING) {
                    let share = run.len() as f64 / f64::from(other.count(run[0].0));
                    if run.len() >= ACCOUNTING_ROWS && share >= ACCOUNTING_SHARE {
                        accounted.extend(run.iter().map(|&(_, at)| at));
                    }
                }
            }
            accounted.into_iter().for_each(|at: usize| own[at].probability *= ACCOUNTED_FOR);
        });
    }
}
