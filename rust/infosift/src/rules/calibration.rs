//! Lowers the probabilities to what a table bears out.
//!
//! A rare but true value scatters over the rows just as an error does, and published tables hold
//! far more of those than errors. Only a trace in the value itself, such as a misspelling, tells the
//! two apart. So a finding without one is believed as far as such traces show the table to be dirty.

use std::collections::HashSet;

use super::constants::{LOOSE_RULE, TRACES_OF_DIRT, UNTRACED_AT_MOST};
use super::findings::{Cause, Finding, FindingKind};
use super::inspection::Inspection;
use super::rule::{EVEN, Origin};

impl Inspection<'_> {
    /// Kinds are settled first, so no repair becomes safe or unsafe here.
    pub(super) fn calibrate(&self, findings: &mut [Finding]) {
        let traced = findings.iter().filter(|one| one.probability > EVEN && leaves_trace(one));
        let values = traced.map(|one| (one.column, self.table[one.column].given[one.row]));
        let traces = (HashSet::<_>::from_iter(values).len() as f64 / TRACES_OF_DIRT).powi(2);
        let dirt = traces / (1.0 + traces);
        let most = UNTRACED_AT_MOST + (1.0 - UNTRACED_AT_MOST) * dirt;
        let looseness = self.rules.iter().map(|rule| rule.relative_looseness(&self.table));
        let firmness =
            Vec::from_iter(looseness.map(|own| 1.0 / (1.0 + (own / LOOSE_RULE).powi(4))));
        for finding in findings.iter_mut().filter(|finding| may_be_meant(finding.kind)) {
            match (finding.rule, finding.cause) {
                (Some(rule), _) if self.rules[rule].origin != Origin::Found => continue,
                (Some(rule), Cause::Target { .. } | Cause::Key { .. })
                    if !matches!(finding.kind, FindingKind::Gap | FindingKind::Spelling)
                        && firmness[rule] < 0.9 =>
                {
                    finding.probability *= dirt + (1.0 - dirt) * firmness[rule];
                }
                _ => {}
            }
            let above = (finding.probability - EVEN).max(0.0);
            finding.probability -= above * (1.0 - most) / (1.0 - EVEN);
        }
    }
}

fn leaves_trace(finding: &Finding) -> bool {
    use FindingKind::{Encoding, Garbled, Shape, Spelling, Typo, Unit, Variant};
    matches!(finding.kind, Variant | Encoding | Typo | Spelling | Unit | Shape | Garbled)
}

fn may_be_meant(kind: FindingKind) -> bool {
    use FindingKind::{Exception, Gap, Key, Label, Outlier, Scale, Shape, Spelling, Tie};
    matches!(kind, Spelling | Exception | Key | Tie | Gap | Shape | Scale | Outlier | Label)
}
