//! Weighs each near spelling against the rest of its row.

use super::constants::{COMMONER, STRONGEST_RULE};
use super::findings::{Cause, Finding, Repair};
use super::inspection::Inspection;
use super::rule::{FittedRule, Verdict};
use super::table::MISSING;
use super::text::near_spellings;
use crate::base::Error;

impl Inspection<'_> {
    /// The cells of a column that may be misspelled, among those not yet set aside.
    pub(super) fn typos(&self, position: usize) -> Result<Vec<Finding>, Error> {
        let column = &self.table[position];
        if column.given_counts.iter().all(|&rows| rows < COMMONER) {
            return Ok(Vec::new());
        }
        let spellings = near_spellings(column, self.run.control)?;
        let own = Vec::from_iter(self.witnesses_of(position));
        let findings = column.codes.iter().enumerate().filter_map(|(row, &code)| {
            let options = spellings.get(code as usize)?;
            let options =
                options.iter().filter(|option| column.count(option.0) > column.count(code));
            let odds = options.map(|&(common, odds)| {
                let ratios =
                    own.iter().map(|rule| self.likelihood_ratio(rule, row, position, common));
                let (least, most) =
                    ratios.fold((1.0_f64, 1.0_f64), |(a, b), r| (a.min(r), b.max(r)));
                (common, odds * least.max(1.0 / STRONGEST_RULE) * most.min(STRONGEST_RULE))
            });
            let total: f64 = odds.clone().map(|(_, odds)| odds).sum();
            let (common, best) =
                odds.reduce(|best, other| if other.1 > best.1 { other } else { best })?;
            let like = column.row_of(common);
            let repair = (best > 2.0 * (total - best)).then_some(Repair::AsInRow(like));
            let cause =
                Cause::Spelling { like, own: column.count(code), common: column.count(common) };
            Some(Finding::new((row, position), (total / (1.0 + total)).min(0.99), repair, cause))
        });
        Ok(findings.collect())
    }

    /// How much better the row would fit a rule if the cell held `common`.
    fn likelihood_ratio(&self, rule: &FittedRule, row: usize, column: usize, common: u32) -> f64 {
        let (table, target) = (&self.table, &self.table[rule.target]);
        let (group, value) = if rule.target == column {
            match (rule.verdict(table, row), rule.group_of(table, row)) {
                (Verdict::Kept(chance), _) => return chance,
                (Verdict::Broken(_), Some(group)) => (group, common),
                _ => return 1.0,
            }
        } else {
            (common, target.codes[row])
        };
        let group = rule.groups[group as usize];
        if value == MISSING || group.rows == 0 {
            return 1.0;
        }
        let confidence = rule.confidence(group);
        if group.mode != value {
            return ((1.0 - confidence) / (1.0 - target.share(group.mode)).max(1e-9)).min(1.0);
        }
        // Values that are spelled alike are often related, so agreement proves less than it seems.
        (confidence / target.share(value)).max(1.0).sqrt()
    }
}
