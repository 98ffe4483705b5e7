//! Chooses the rules that are worth fitting.

use super::constants::{RULE_SIZES, RuleSize, SHARE_OF_TIME};
use super::inspection::Inspection;
use super::table::WorkingColumn;
use crate::base::Error;
use crate::coding::Coding;
use crate::profile::{self, Measure, Options, Rule};

impl Inspection<'_> {
    /// As many as their share of the time allows.
    pub(super) fn candidate_rules(&mut self) -> Result<Vec<Rule>, Error> {
        let (codings, missing): (Vec<_>, Vec<_>) = self.table.iter().map(dense).unzip();
        let columns = Vec::from_iter(codings.iter().map(Coding::column));
        let mut options = Options { missing, skip_missing: true, ..Default::default() };
        options.measure = Measure::Mu;
        let (run, mut chosen) = (self.run.share(SHARE_OF_TIME), Vec::new());
        for RuleSize { columns: size, min_score, most_per_target } in RULE_SIZES {
            let stage = ["finding rules of one column", "finding rules of two columns"][size - 1];
            (options.max_size, options.min_score) = (size, min_score);
            let profile::Profile { mut rules, doubts, .. } =
                profile::search(&columns, &options, run, stage)?;
            // A rule is worth more the tighter it is, and the more rows it can check.
            let worth = |rule: &Rule| (rule.score - min_score) * (rule.repeats as f64).sqrt();
            rules.sort_by(|a, b| worth(b).total_cmp(&worth(a)));
            let mut kept = vec![0; self.table.len()];
            for rule in rules.into_iter().filter(|rule| rule.columns.len() == size) {
                kept[rule.target] += 1;
                chosen.extend((kept[rule.target] <= most_per_target).then_some(rule));
            }
            if !doubts.is_empty() {
                self.stopped_in.get_or_insert(stage);
                break;
            }
        }
        Ok(chosen)
    }
}

/// Codes of which each occurs, and the one among them that stands for a missing value.
fn dense(column: &WorkingColumn<'_>) -> (Coding, Option<u32>) {
    let (mut numbers, mut levels) = (column.counts.clone(), 0);
    for number in &mut numbers {
        let occurs = *number > 0;
        *number = levels;
        levels += u32::from(occurs);
    }
    let codes = column.codes.iter().map(|&code| *numbers.get(code as usize).unwrap_or(&levels));
    let missing = (column.present < column.codes.len()).then_some(levels);
    let all = levels as usize + usize::from(missing.is_some());
    (Coding::new(all, codes.map(|code| code as usize)), missing)
}
