//! Chooses the rules that are worth fitting.

use super::table::{MISSING, WorkingColumn};
use crate::base::{Control, Error};
use crate::profile::{self, Measure};
use crate::table::Column;

/// For one column and for two: the least μ⁺, and the most rules kept for each target. μ⁺ counts
/// a typo as one disagreement, where an entropy would also charge for its being new.
const SIZES: [(usize, f64, usize); 2] = [(1, 0.25, 12), (2, 0.85, 3)];

/// The left side and the target of each rule.
pub(super) fn candidate_rules(
    table: &[WorkingColumn<'_>],
    control: &Control,
) -> Result<Vec<(Vec<usize>, usize)>, Error> {
    let (narrow, missing): (Vec<_>, Vec<_>) = table.iter().map(dense).unzip();
    let columns = narrow.iter().map(|codes| match codes {
        Dense::Narrow(codes) => Column::from_bytes(codes),
        Dense::Wide(codes) => Column::new(codes),
    });
    let columns = columns.collect::<Result<Vec<_>, _>>()?;
    let mut options = profile::Options { missing, skip_missing: true, ..Default::default() };
    options.measure = Measure::Mu;
    let mut chosen = Vec::new();
    for (size, min_score, most) in SIZES {
        (options.max_size, options.min_score) = (size, min_score);
        let mut rules = profile::profile(&columns, &options, control)?.rules;
        // A rule is worth more the tighter it is, and the more rows it can check.
        let worth = |rule: &profile::Rule| (rule.score - min_score) * (rule.repeats as f64).sqrt();
        rules.sort_by(|a, b| worth(b).total_cmp(&worth(a)));
        let mut kept = vec![0; table.len()];
        for rule in rules.into_iter().filter(|rule| rule.columns.len() == size) {
            kept[rule.target] += 1;
            if kept[rule.target] <= most {
                chosen.push((rule.columns, rule.target));
            }
        }
    }
    Ok(chosen)
}

enum Dense {
    Narrow(Vec<u8>),
    Wide(Vec<u32>),
}

/// Codes of which each occurs, and the one among them that stands for a missing value.
fn dense(column: &WorkingColumn<'_>) -> (Dense, Option<u32>) {
    let mut levels = 0;
    let renumbered = Vec::from_iter(column.counts.iter().map(|&count| {
        levels += u32::from(count > 0);
        levels.wrapping_sub(1)
    }));
    let codes = column.codes.iter();
    let codes = codes.map(|&code| if code == MISSING { levels } else { renumbered[code as usize] });
    let codes = if levels < 256 {
        Dense::Narrow(codes.map(|code| code as u8).collect())
    } else {
        Dense::Wide(codes.collect())
    };
    (codes, (column.present < column.codes.len()).then_some(levels))
}
