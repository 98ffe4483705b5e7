//! Tries column sets in order of size, so that each knows how its subsets fared.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use super::constants::{PAIRS_BEYOND_CHANCE, ROWS_PER_KEY_REPEAT};
use super::gaps::Gaps;
use super::options::{Key, Options, Profile, Rule};
use super::partition::{Counters, StrippedPartition};
use super::target::{Determinant, TOLERANCE, Target};
use crate::base::{Error, Run, require};
use crate::table::{Column, level_rows};

const MAX_RULES_TRIED: f64 = 1e10;
const MAX_FINDINGS: usize = 5_000_000;

/// What a set means for its supersets. Sets that mean nothing to them are not kept.
enum SetFinding {
    Key { repeats: usize, pairs: f64 },
    Scores { scores: Vec<TargetScore>, repeats: usize },
}

struct TargetScore {
    target: usize,
    score: f64,
    /// Set if the rule is listed.
    violations: Option<usize>,
}

struct Lattice<'a> {
    columns: &'a [Column<'a>],
    options: &'a Options,
    run: Run<'a>,
    is_cut_short: AtomicBool,
    most_levels: usize,
    /// By position; `None` for constants and keys.
    targets: Vec<Option<Target<'a>>>,
    /// By position; `None` for columns that lack nothing.
    gaps: Vec<Option<Gaps>>,
    /// The positions of the columns that may be in a set.
    varying: Vec<usize>,
    smaller: HashMap<Vec<usize>, SetFinding>,
    findings: AtomicUsize,
}

/// What all sets of one size have in common.
#[derive(Clone, Copy)]
struct Level {
    size: usize,
    sets: usize,
    is_last: bool,
    least_breaks: f64,
}

/// The profile, and the size of the sets that the deadline cut short, if it did.
pub(crate) fn search(
    columns: &[Column<'_>],
    options: &Options,
    run: Run<'_>,
    stage: &'static str,
) -> Result<(Profile, Option<usize>), Error> {
    let (varying, constants): (Vec<_>, Vec<_>) =
        (0..columns.len()).partition(|&position| columns[position].levels() > 1);
    let levels = plan(varying.len(), options.max_size)?;
    run.control.begin(stage, Some(levels.iter().map(|level| level.sets).sum()));
    let targets = columns.par_iter().enumerate().map(|(position, column)| {
        run.control.check()?;
        let missing = options.missing.get(position).copied().flatten();
        let is_key = is_key(column.rows() - column.levels(), column.rows());
        Ok(if is_key { None } else { Target::new(*column, missing, options.measure) })
    });
    let gaps = (0..columns.len()).map(|position| {
        let missing = options.missing.get(position).copied().flatten();
        missing.map(|code| Gaps::new(&columns[position], code))
    });
    let mut search = Lattice {
        columns,
        options,
        run,
        is_cut_short: AtomicBool::new(false),
        most_levels: columns.iter().map(Column::levels).max().unwrap_or(0),
        targets: targets.collect::<Result<_, Error>>()?,
        gaps: gaps.collect(),
        varying,
        smaller: HashMap::new(),
        findings: AtomicUsize::new(0),
    };
    let collisions: Vec<f64> = (0..columns.len()).map(|c| search.collision_chance(c)).collect();
    let mut profile = Profile { constants, ..Profile::default() };
    let mut stopped_at = None;
    for level in levels {
        let found = search.findings_of(level)?;
        for (set, finding) in found.iter().filter(|(set, _)| search.owns(set)) {
            search.record(set, finding, &collisions, &mut profile);
        }
        if search.is_cut_short.load(Relaxed) {
            stopped_at = Some(level.size);
            break;
        }
        if !level.is_last {
            search.smaller.extend(found);
        }
    }
    profile.sort();
    Ok((profile, stopped_at))
}

fn plan(columns: usize, max_size: usize) -> Result<Vec<Level>, Error> {
    let last = max_size.min(columns);
    let (mut sets, mut rules) = (1.0, 0.0);
    (1..=last)
        .map(|size| {
            sets *= (columns + 1 - size) as f64 / size as f64;
            rules += sets * (columns - size) as f64;
            require!(
                rules <= MAX_RULES_TRIED,
                "{columns} columns in sets of up to {max_size} give over {MAX_RULES_TRIED:e} rules \
                 to try; lower max_size or choose fewer columns"
            );
            let least_breaks = f64::max(rules, 2.0).ln();
            Ok(Level { size, sets: sets.round() as usize, is_last: size == last, least_breaks })
        })
        .collect()
}

fn is_key(repeats: usize, rows: usize) -> bool {
    repeats <= rows / ROWS_PER_KEY_REPEAT
}

impl Lattice<'_> {
    /// Whether the set belongs to this share. Every share needs all but the largest sets.
    fn owns(&self, set: &[usize]) -> bool {
        let (index, shares) = self.options.share;
        set.iter().sum::<usize>() % shares == index
    }

    /// The code whose rows a rule leaves out when the column is on its left.
    fn skipped_code(&self, column: usize) -> Option<usize> {
        let missing = self.options.missing.get(column).copied().flatten();
        missing.filter(|_| self.options.skip_missing).map(|code| code as usize)
    }

    /// The rows that are left out of the rules with `set` on their left.
    fn skipped_rows<'s>(&'s self, set: &'s [usize]) -> impl Iterator<Item = &'s Gaps> {
        set.iter().filter(|_| self.options.skip_missing).filter_map(|&c| self.gaps[c].as_ref())
    }

    fn rows_outside(&self, gaps: Option<&Gaps>) -> usize {
        self.columns[0].rows() - gaps.map_or(0, Gaps::count)
    }

    fn split(
        &self,
        cells: &StrippedPartition,
        by: usize,
        tally: &mut Counters,
    ) -> StrippedPartition {
        let column = &self.columns[by];
        match self.skipped_code(by) {
            Some(code) => cells.without(column, code).split(column, tally),
            None => cells.split(column, tally),
        }
    }

    /// The chance that two rows agree on a column.
    fn collision_chance(&self, column: usize) -> f64 {
        let mut counts = level_rows(self.columns[column], None);
        if let Some(code) = self.skipped_code(column) {
            counts.remove(code);
        }
        let pairs = |rows: u64| rows as f64 * (rows as f64 - 1.0);
        counts.iter().map(|&count| pairs(count)).sum::<f64>() / pairs(counts.iter().sum()).max(1.0)
    }

    fn findings_of(&self, level: Level) -> Result<Vec<(Vec<usize>, SetFinding)>, Error> {
        let whole = StrippedPartition::whole(self.columns[0].rows());
        self.extend(&[], &whole, &self.varying, level)
    }

    /// The findings of every set of the level's size that adds `candidates` to `prefix`.
    fn extend(
        &self,
        prefix: &[usize],
        cells: &StrippedPartition,
        candidates: &[usize],
        level: Level,
    ) -> Result<Vec<(Vec<usize>, SetFinding)>, Error> {
        let still_needed = level.size - prefix.len() - 1;
        let branch = |tally: &mut Counters, next: usize| {
            if self.run.is_over() {
                self.is_cut_short.store(true, Relaxed);
                return self.run.control.check().map(|()| Vec::new());
            }
            let set = [prefix, &[candidates[next]]].concat();
            let split = |tally: &mut Counters| self.split(cells, candidates[next], tally);
            if still_needed > 0 {
                if matches!(self.smaller.get(&set), Some(SetFinding::Key { .. })) {
                    return Ok(Vec::new());
                }
                return self.extend(&set, &split(tally), &candidates[next + 1..], level);
            }
            if level.is_last && !self.owns(&set) {
                return Ok(Vec::new());
            }
            self.run.control.advance(1);
            let Some(bars) = self.bars(&set) else { return Ok(Vec::new()) };
            let finding = self.examine(&set, split(tally), &bars, level, tally)?;
            Ok(Vec::from_iter(finding.map(|finding| (set, finding))))
        };
        (0..candidates.len() - still_needed)
            .into_par_iter()
            .map_init(|| Counters::new(self.most_levels), branch)
            .try_reduce(Vec::new, |mut all, more| {
                all.extend(more);
                Ok(all)
            })
    }

    /// The score that the set needs for each target: infinite if it can never be listed. `None` if
    /// the set contains a key.
    fn bars(&self, set: &[usize]) -> Option<Vec<f64>> {
        let halfway = |score: f64| f64::midpoint(score, 1.0);
        let least = self.options.min_score.max(if set.len() > 1 { halfway(0.0) } else { 0.0 });
        let first_bar = |target: &Target<'_>| target.free_score.map_or(0.0, halfway).max(least);
        let mut bars: Vec<f64> = self
            .targets
            .iter()
            .map(|target| target.as_ref().map_or(f64::INFINITY, first_bar))
            .collect();
        for &member in set {
            bars[member] = f64::INFINITY;
        }
        let mut subset = Vec::new();
        for chosen in 1..(1_u64 << set.len()) - 1 {
            subset.clear();
            subset.extend((0..set.len()).filter(|i| chosen >> i & 1 == 1).map(|i| set[i]));
            match self.smaller.get(&subset) {
                Some(SetFinding::Key { .. }) => return None,
                Some(SetFinding::Scores { scores, .. }) => {
                    for &TargetScore { target, score, violations } in scores {
                        let bar = if violations.is_some() { f64::INFINITY } else { halfway(score) };
                        bars[target] = bars[target].max(bar);
                    }
                }
                None => {}
            }
        }
        Some(bars)
    }

    fn examine(
        &self,
        set: &[usize],
        cells: StrippedPartition,
        bars: &[f64],
        level: Level,
        tally: &mut Counters,
    ) -> Result<Option<SetFinding>, Error> {
        let repeats = cells.repeats();
        let gaps = Gaps::union(self.skipped_rows(set));
        if is_key(repeats, self.rows_outside(gaps.as_ref())) {
            self.count_findings(1)?;
            return Ok(Some(SetFinding::Key { repeats, pairs: cells.pairs() }));
        }
        let determinant = Determinant::new(cells, gaps);
        // A lower score than this raises no superset's bar above `min_score`.
        let worth_keeping = 2.0 * self.options.min_score - 1.0;
        let mut scores = Vec::new();
        for (position, (target, &bar)) in self.targets.iter().zip(bars).enumerate() {
            let (Some(target), true) = (target, bar.is_finite()) else { continue };
            self.run.control.check()?;
            let wanted = if level.is_last { bar } else { worth_keeping };
            if let Some(score) = target.score(&determinant, wanted, level.least_breaks, tally) {
                let is_listed = score >= bar - TOLERANCE;
                let violations = is_listed.then(|| target.violations(&determinant, tally));
                scores.push(TargetScore { target: position, score, violations });
            }
        }
        self.count_findings(scores.len())?;
        Ok((!scores.is_empty()).then_some(SetFinding::Scores { scores, repeats }))
    }

    fn count_findings(&self, more: usize) -> Result<(), Error> {
        require!(
            more == 0 || self.findings.fetch_add(more, Relaxed) + more <= MAX_FINDINGS,
            "there are over {MAX_FINDINGS} rules and keys to keep; raise min_score, lower \
             max_size or choose fewer columns"
        );
        Ok(())
    }

    fn record(
        &self,
        set: &[usize],
        finding: &SetFinding,
        collisions: &[f64],
        profile: &mut Profile,
    ) {
        match *finding {
            SetFinding::Key { repeats, pairs } => {
                let rows = self.rows_outside(Gaps::union(self.skipped_rows(set)).as_ref()) as f64;
                let chance: f64 = set.iter().map(|&column| collisions[column]).product();
                let expected = rows * (rows - 1.0) / 2.0 * chance;
                let by_chance = set.len() > 1 && expected < 2.0 * pairs + PAIRS_BEYOND_CHANCE;
                profile.keys.push(Key { columns: set.to_vec(), repeats, by_chance });
            }
            SetFinding::Scores { ref scores, repeats } => {
                for &TargetScore { target, score, violations } in scores {
                    let Some(violations) = violations else { continue };
                    let gaps = Gaps::union(self.skipped_rows(set).chain(&self.gaps[target]));
                    let (columns, rows) = (set.to_vec(), self.rows_outside(gaps.as_ref()));
                    profile.rules.push(Rule { columns, target, score, violations, rows, repeats });
                }
            }
        }
    }
}
