//! Chooses the rules that are worth fitting.

use super::clock::Clock;
use super::table::{MISSING, WorkingColumn};
use crate::base::Error;
use crate::coding::{Coding, NamedColumn, exact_coding};
use crate::profile::{self, Measure};

/// The rules with this many columns on their left.
struct Pass {
    columns: usize,
    /// The least μ⁺, which counts a typo as one disagreement, where an entropy would also charge
    /// for its being new.
    min_score: f64,
    most_per_target: usize,
    stage: &'static str,
}

const SIZES: [Pass; 2] = [
    Pass { columns: 1, min_score: 0.25, most_per_target: 12, stage: "finding rules of one column" },
    Pass { columns: 2, min_score: 0.85, most_per_target: 3, stage: "finding rules of two columns" },
];
/// The rest of the time is for the use of the rules.
const SHARE_OF_TIME: f64 = 0.75;

/// The left side and the target of each rule.
pub(super) fn candidate_rules(
    table: &[WorkingColumn<'_>],
    clock: &Clock<'_>,
) -> Result<Vec<(Vec<usize>, usize)>, Error> {
    let (codings, missing): (Vec<_>, Vec<_>) = table.iter().map(dense).unzip();
    let columns = Vec::from_iter(codings.iter().map(Coding::column));
    let mut options = profile::Options { missing, skip_missing: true, ..Default::default() };
    options.measure = Measure::Mu;
    let (run, mut chosen) = (clock.run.share(SHARE_OF_TIME), Vec::new());
    for Pass { columns: size, min_score, most_per_target, stage } in SIZES {
        (options.max_size, options.min_score) = (size, min_score);
        let (profile::Profile { mut rules, .. }, stopped_at) =
            profile::search(&columns, &options, run, stage)?;
        if stopped_at.is_some() {
            clock.cut_short();
        }
        // A rule is worth more the tighter it is, and the more rows it can check.
        let worth = |rule: &profile::Rule| (rule.score - min_score) * (rule.repeats as f64).sqrt();
        rules.sort_by(|a, b| worth(b).total_cmp(&worth(a)));
        let mut kept = vec![0; table.len()];
        for rule in rules.into_iter().filter(|rule| rule.columns.len() == size) {
            kept[rule.target] += 1;
            if kept[rule.target] <= most_per_target {
                chosen.push((rule.columns, rule.target));
            }
        }
    }
    Ok(chosen)
}

/// Codes of which each occurs, and the one among them that stands for a missing value.
fn dense(column: &WorkingColumn<'_>) -> (Coding, Option<u32>) {
    let gaps = Vec::from_iter(column.codes.iter().map(|&code| code == MISSING));
    let coding = exact_coding(&NamedColumn::numbers("", &column.codes).with_missing(&gaps));
    let missing = gaps.contains(&true).then(|| coding.levels as u32 - 1);
    (coding, missing)
}
