//! Tries column sets in order of size, so that each knows how its subsets fared.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use super::constants::{PAIRS_BEYOND_CHANCE, ROWS_PER_KEY_REPEAT, TOLERANCE};
use super::gaps::Gaps;
use super::options::{Key, Options, Profile, Rule};
use super::partition::{Counters, StrippedPartition};
use super::sieve::Sieve;
use super::target::{Determinant, Target};
use super::tiles::{self, Extension, is_worth_tiling};
use crate::base::{Error, Run, require};
use crate::table::{Column, level_rows};

const MAX_RULES_TRIED: f64 = 1e10;
const MAX_FINDINGS: usize = 5_000_000;
/// A tile is worth gathering for this many sets.
const LEAST_BATCH: usize = 4;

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
    /// `None` for small tables.
    sieve: Option<Sieve>,
    /// By position; `None` for columns that lack nothing.
    gaps: Vec<Option<Gaps>>,
    /// The positions of the columns that may be in a set.
    varying: Vec<usize>,
    smaller: HashMap<Vec<usize>, SetFinding>,
    findings: AtomicUsize,
}

/// What all sets of one size have in common.
#[derive(Clone, Copy)]
struct LatticeLevel {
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
    let missing = |position: usize| options.missing.get(position).copied().flatten();
    let targets = columns.par_iter().enumerate().map(|(position, column)| {
        run.control.check()?;
        let is_key = is_key(column.rows() - column.levels(), column.rows());
        Ok(if is_key { None } else { Target::new(*column, missing(position), options.measure) })
    });
    let targets = targets.collect::<Result<Vec<_>, Error>>()?;
    let gaps = (0..columns.len()).map(|at| missing(at).map(|code| Gaps::new(&columns[at], code)));
    let mut search = Lattice {
        columns,
        options,
        run,
        is_cut_short: AtomicBool::new(false),
        most_levels: columns.iter().map(Column::levels).max().unwrap_or(0),
        sieve: Sieve::new(&targets, options.measure),
        targets,
        gaps: gaps.collect(),
        varying,
        smaller: HashMap::new(),
        findings: AtomicUsize::new(0),
    };
    let collisions: Vec<f64> = (0..columns.len()).map(|c| search.collision_chance(c)).collect();
    let mut profile = Profile { constants, ..Profile::default() };
    let (whole, mut stopped_at) = (StrippedPartition::whole(columns[0].rows()), None);
    for level in levels {
        let found = search.extend(&[], &whole, &search.varying, level)?;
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

fn plan(columns: usize, max_size: usize) -> Result<Vec<LatticeLevel>, Error> {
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
            Ok(LatticeLevel {
                size,
                sets: sets.round() as usize,
                is_last: size == last,
                least_breaks,
            })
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

    /// The chance that two rows agree on a column.
    fn collision_chance(&self, column: usize) -> f64 {
        let mut counts = level_rows(self.columns[column], None);
        if let Some(code) = self.skipped_code(column) {
            counts.remove(code);
        }
        let pairs = |rows: u64| rows as f64 * (rows as f64 - 1.0);
        counts.iter().map(|&count| pairs(count)).sum::<f64>() / pairs(counts.iter().sum()).max(1.0)
    }

    /// The findings of every set of the level's size that adds `candidates` to `prefix`.
    fn extend(
        &self,
        prefix: &[usize],
        cells: &StrippedPartition,
        candidates: &[usize],
        level: LatticeLevel,
    ) -> Result<Vec<(Vec<usize>, SetFinding)>, Error> {
        let still_needed = level.size - prefix.len() - 1;
        let dismissed = match &self.sieve {
            Some(sieve) if still_needed == 0 => {
                self.dismissed(sieve, prefix, cells, candidates, level)
            }
            _ => Vec::new(),
        };
        let branch = |tally: &mut Counters, next: usize| {
            if self.run.is_over() {
                self.is_cut_short.store(true, Relaxed);
                return self.run.control.check().map(|()| Vec::new());
            }
            let set = [prefix, &[candidates[next]]].concat();
            let (column, skipped_code) =
                (&self.columns[candidates[next]], self.skipped_code(candidates[next]));
            let split = |tally: &mut Counters| cells.split(column, skipped_code, tally);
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
            if dismissed.binary_search(&candidates[next]).is_ok() {
                return Ok(Vec::new());
            }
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

    /// The candidates that are proven, on a part of the rows, to make no finding with `prefix`.
    fn dismissed(
        &self,
        sieve: &Sieve,
        prefix: &[usize],
        cells: &StrippedPartition,
        candidates: &[usize],
        level: LatticeLevel,
    ) -> Vec<usize> {
        let extension = |&candidate: &usize| {
            let (set, column) = ([prefix, &[candidate]].concat(), self.columns[candidate]);
            let bars = self.bars(&set).filter(|_| !level.is_last || self.owns(&set))?;
            let budgets = self.budgets(&bars, level, |target, bar| Some(target.loose_budget(bar)));
            let (budgets, skipped_code) = (sieve.budgets(&budgets), self.skipped_code(candidate));
            let key_repeats = column.rows() / ROWS_PER_KEY_REPEAT;
            Some((candidate, Extension { column, skipped_code, budgets, key_repeats }))
        };
        let is_worth_it = |&candidate: &usize| is_worth_tiling(cells, &self.columns[candidate]);
        let candidates = Vec::from_iter(candidates.iter().copied().filter(is_worth_it));
        let batch = candidates.len().div_ceil(rayon::current_num_threads()).max(LEAST_BATCH);
        let batches = candidates.par_chunks(batch).flat_map_iter(|batch| {
            tiles::dismissed(sieve, cells, batch.iter().filter_map(extension).collect(), self.run)
        });
        let mut dismissed: Vec<usize> = batches.collect();
        dismissed.sort_unstable();
        dismissed
    }

    /// The least score that is listed, or that raises a superset's bar above `min_score`.
    fn worth_keeping(&self, bar: f64, level: LatticeLevel) -> f64 {
        if level.is_last { bar } else { 2.0 * self.options.min_score - 1.0 }
    }

    /// For each target that can be listed, the `budget` of a score that is worth keeping.
    fn budgets(
        &self,
        bars: &[f64],
        level: LatticeLevel,
        budget: impl Fn(&Target<'_>, f64) -> Option<f64>,
    ) -> Vec<Option<f64>> {
        Vec::from_iter(self.targets.iter().zip(bars).map(|(target, &bar)| {
            budget(target.as_ref().filter(|_| bar.is_finite())?, self.worth_keeping(bar, level))
        }))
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
        level: LatticeLevel,
        tally: &mut Counters,
    ) -> Result<Option<SetFinding>, Error> {
        let repeats = cells.repeats();
        let gaps = Gaps::union(self.skipped_rows(set));
        if is_key(repeats, self.rows_outside(gaps.as_ref())) {
            self.count_findings(1)?;
            return Ok(Some(SetFinding::Key { repeats, pairs: cells.pairs() }));
        }
        let determinant = Determinant::new(cells, gaps);
        let mut budgets = self.budgets(bars, level, |target, bar| {
            target.budget(&determinant, bar, level.least_breaks)
        });
        if let Some(sieve) = &self.sieve {
            sieve.reject(&determinant.cells, &mut budgets);
        }
        let mut scores = Vec::new();
        for (position, (target, budget)) in self.targets.iter().zip(budgets).enumerate() {
            let (Some(target), Some(budget)) = (target, budget) else { continue };
            self.run.control.check()?;
            let bar = bars[position];
            let limits = (self.worth_keeping(bar, level), budget);
            if let Some(score) = target.score(&determinant, limits, level.least_breaks, tally) {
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
