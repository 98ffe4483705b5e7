//! Tries column sets in order of size, so that each knows how its subsets fared.

use std::collections::{BTreeSet, HashMap};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rayon::prelude::*;

use super::constants::{PAIRS_BEYOND_CHANCE, TOLERANCE};
use super::gaps::Gaps;
use super::options::{Key, Options, Profile, Rule};
use super::partition::{Counters, StrippedPartition, is_key};
use super::sieve::Sieve;
use super::target::{Determinant, Target};
use super::tiles::{self, Extension, is_worth_tiling};
use crate::base::{Control, Doubt, Error, Run, require};
use crate::table::{Column, level_rows, require_rows, with_codes};

const MAX_RULES_TRIED: f64 = 1e10;
const MAX_FINDINGS: usize = 5_000_000;
/// A tile is worth gathering for this many sets.
const LEAST_BATCH: usize = 4;

/// What a set means for its supersets. Sets that mean nothing to them are not kept.
enum Precedent {
    /// They contain a key.
    Key,
    /// The scores that they need for some targets: infinite where the set's own rule is listed.
    Bars(Vec<(usize, f64)>),
}

/// What some sets of one size yield.
#[derive(Default)]
struct Yield {
    rules: Vec<Rule>,
    keys: Vec<Key>,
    precedents: Vec<(Vec<usize>, Precedent)>,
}

struct Lattice<'a> {
    columns: &'a [Column<'a>],
    options: &'a Options,
    run: Run<'a>,
    most_levels: usize,
    /// By position; `None` for constants and keys.
    targets: Vec<Option<Target<'a>>>,
    /// `None` for small tables.
    sieve: Option<Sieve>,
    /// By position.
    gaps: Vec<Gaps>,
    /// By position, the chance that two rows agree. Worked out on first use.
    collisions: Vec<OnceLock<f64>>,
    /// That of the sets which are being tried.
    level: LatticeLevel,
    smaller: HashMap<Vec<usize>, Precedent>,
    findings: AtomicUsize,
}

/// What all sets of one size have in common.
#[derive(Clone, Copy, Default)]
struct LatticeLevel {
    size: usize,
    sets: usize,
    is_last: bool,
    least_breaks: f64,
}

/// Finds the minimal approximate dependencies among `columns`, and their keys and constants.
///
/// A rule is listed if all of these hold:
/// - It scores at least [`Options::min_score`].
/// - No rule with some of its columns and the same target is listed.
/// - Each column earns its place: 1 − score is at most half that of every non-empty subset. For
///   [`Measure::G3`](super::Measure::G3), which does not correct for chance, the empty set
///   counts too.
/// - Its columns contain no [`Key`], and its target is not one.
/// - It could have failed: were the target shuffled, the rows expected to disagree with the first
///   of their cell number at least the logarithm of the count of rules up to that size.
///
/// [`Control::done`] counts the column sets examined.
///
/// # Errors
/// If the columns differ in length, an option is out of range, there are over 10¹⁰ rules to try
/// or over five million to keep, or the call is cancelled.
pub fn profile(
    columns: &[Column<'_>],
    options: &Options,
    control: &Control,
) -> Result<Profile, Error> {
    require!(!columns.is_empty(), "the table has no columns");
    require_rows(columns, columns[0].rows())?;
    let Options { max_size, min_score, missing, share: (index, shares), .. } = options;
    require!(*max_size >= 1, "max_size must be at least 1");
    require!((0.0..=1.0).contains(min_score), "min_score must be from 0 to 1, not {min_score}");
    require!(index < shares, "there is no share {index} of {shares}; they count from 0");
    require!(
        missing.is_empty() || missing.len() == columns.len(),
        "missing has {} entries for {} columns; give one for each, or none",
        missing.len(),
        columns.len()
    );
    for (position, (code, column)) in missing.iter().zip(columns).enumerate() {
        require!(
            code.is_none_or(|code| (code as usize) < column.levels()),
            "the missing code of column {position} never occurs in it; give None"
        );
    }
    search(columns, options, Run::new(control, options.time_limit), "finding rules")
}

/// The profile. Its only doubt is that of the time limit.
pub(crate) fn search(
    columns: &[Column<'_>],
    options: &Options,
    run: Run<'_>,
    stage: &'static str,
) -> Result<Profile, Error> {
    let (varying, constants): (Vec<_>, Vec<_>) =
        (0..columns.len()).partition(|&position| columns[position].levels() > 1);
    let levels = plan(varying.len(), options.max_size)?;
    run.control.begin(stage, Some(levels.iter().map(|level| level.sets).sum()));
    let targets = columns.par_iter().enumerate().map(|(position, column)| {
        run.control.check()?;
        let is_key = is_key(column.rows() - column.levels(), column.rows());
        let missing = options.missing_code(position);
        Ok(if is_key { None } else { Target::new(*column, missing, options.measure, None) })
    });
    let targets = targets.collect::<Result<Vec<_>, Error>>()?;
    let gaps = |at: usize| Gaps::new(&columns[at], options.missing_code(at));
    let mut search = Lattice {
        columns,
        options,
        run,
        most_levels: columns.iter().map(Column::levels).max().unwrap_or(0),
        sieve: Sieve::new(&targets, options.measure),
        targets,
        gaps: (0..columns.len()).map(gaps).collect(),
        collisions: vec![OnceLock::new(); columns.len()],
        level: LatticeLevel::default(),
        smaller: HashMap::new(),
        findings: AtomicUsize::new(0),
    };
    let mut profile = Profile { constants, ..Profile::default() };
    let whole = StrippedPartition::whole(columns[0].rows());
    for level in levels {
        search.level = level;
        let found = search.extend(&[], &whole, &varying)?;
        profile.rules.extend(found.rules.into_iter().filter(|rule| search.owns(&rule.columns)));
        profile.keys.extend(found.keys.into_iter().filter(|key| search.owns(&key.columns)));
        search.smaller.extend(found.precedents);
        if run.is_over() {
            let proven_size = Some(level.size - 1).filter(|&size| size > 0);
            profile.doubts.push(Doubt::time_limit(options.time_limit, stage, proven_size));
            break;
        }
    }
    profile.sort();
    run.control.check().map(|()| profile)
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
            let (sets, is_last) = (sets.round() as usize, size == last);
            Ok(LatticeLevel { size, sets, is_last, least_breaks })
        })
        .collect()
}

/// Each further column must halve what a score lacks.
fn halfway(score: f64) -> f64 {
    f64::midpoint(score, 1.0)
}

impl Lattice<'_> {
    /// Whether the set belongs to this share. Every share needs all but the largest sets.
    fn owns(&self, set: &[usize]) -> bool {
        let (index, shares) = self.options.share;
        set.iter().sum::<usize>() % shares == index
    }

    /// The code whose rows a rule leaves out when the column is on its left.
    fn skipped_code(&self, column: usize) -> Option<usize> {
        self.options.missing_code(column).filter(|_| self.options.skip_missing)
    }

    /// The rows that are left out of the rules with `set` on their left.
    fn skipped_rows(&self, set: &[usize]) -> Gaps {
        let skipping = set.iter().filter(|_| self.options.skip_missing);
        skipping.fold(Gaps::default(), |all, &column| all.union(&self.gaps[column]))
    }

    /// How many pairs of so many rows would agree on the set, were its columns unrelated.
    fn pairs_by_chance(&self, set: &[usize], rows: usize) -> f64 {
        let pairs = |rows: u64| rows as f64 * (rows as f64 - 1.0);
        let collision = |column: usize| {
            let mut counts = level_rows(self.columns[column], None);
            if let Some(code) = self.skipped_code(column) {
                counts.remove(code);
            }
            counts.iter().copied().map(pairs).sum::<f64>() / pairs(counts.iter().sum()).max(1.0)
        };
        let chances = set.iter().map(|&at| self.collisions[at].get_or_init(|| collision(at)));
        pairs(rows as u64) / 2.0 * chances.product::<f64>()
    }

    /// The yield of every set of the level's size that adds `candidates` to `prefix`.
    fn extend(
        &self,
        prefix: &[usize],
        cells: &StrippedPartition,
        candidates: &[usize],
    ) -> Result<Yield, Error> {
        let still_needed = self.level.size - prefix.len() - 1;
        let dismissed = self.dismissed(prefix, cells, candidates);
        let branch = |tally: &mut Counters, next: usize| {
            let added = candidates[next];
            let set = [prefix, &[added]].concat();
            let (column, skipped) = (self.columns[added], self.skipped_code(added));
            let mut split = || with_codes!(column, |codes| cells.split(codes, skipped, tally));
            if self.run.is_over() || matches!(self.smaller.get(&set), Some(Precedent::Key)) {
                return Ok(Yield::default());
            }
            if still_needed > 0 {
                return self.extend(&set, &split(), &candidates[next + 1..]);
            }
            if self.level.is_last && !self.owns(&set) {
                return Ok(Yield::default());
            }
            self.run.control.advance(1);
            if let Some(repeats) = prefix.is_empty().then(|| self.repeats_of_key(added)).flatten() {
                return self.key(Key { columns: set, repeats, by_chance: false });
            }
            match (!dismissed.contains(&added)).then(|| self.bars(&set)).flatten() {
                Some(bars) => self.examine(set, split(), &bars, tally),
                None => Ok(Yield::default()),
            }
        };
        (0..candidates.len() - still_needed)
            .into_par_iter()
            .map_init(|| Counters::new(self.most_levels), branch)
            .try_reduce(Yield::default, |mut all, more| {
                all.rules.extend(more.rules);
                all.keys.extend(more.keys);
                all.precedents.extend(more.precedents);
                Ok(all)
            })
    }

    /// The candidates that are proven, on a part of the rows, to make no finding with `prefix`.
    fn dismissed(
        &self,
        prefix: &[usize],
        cells: &StrippedPartition,
        candidates: &[usize],
    ) -> BTreeSet<usize> {
        let adds_last = prefix.len() + 1 == self.level.size;
        let (Some(sieve), true) = (&self.sieve, adds_last) else { return BTreeSet::new() };
        let extension = |&candidate: &usize| {
            let (set, column) = ([prefix, &[candidate]].concat(), self.columns[candidate]);
            let bars = self.bars(&set).filter(|_| !self.level.is_last || self.owns(&set))?;
            let budgets = self.budgets(&bars, |target, bar| Some(target.loose_budget(bar)));
            let (budgets, skipped_code) = (sieve.budgets(&budgets), self.skipped_code(candidate));
            Some((candidate, Extension { column, skipped_code, budgets }))
        };
        let is_worth_it = |&candidate: &usize| is_worth_tiling(cells, &self.columns[candidate]);
        let candidates = Vec::from_iter(candidates.iter().copied().filter(is_worth_it));
        let batch = candidates.len().div_ceil(rayon::current_num_threads()).max(LEAST_BATCH);
        let batches = candidates.par_chunks(batch).flat_map_iter(|batch| {
            tiles::dismissed(sieve, cells, batch.iter().filter_map(extension).collect(), self.run)
        });
        batches.collect()
    }

    /// The least score that is listed, or that raises a superset's bar above `min_score`.
    fn worth_keeping(&self, bar: f64) -> f64 {
        if self.level.is_last { bar } else { 2.0 * self.options.min_score - 1.0 }
    }

    /// For each target that can be listed, the `budget` of a score that is worth keeping.
    fn budgets(
        &self,
        bars: &[f64],
        budget: impl Fn(&Target<'_>, f64) -> Option<f64>,
    ) -> Vec<Option<f64>> {
        Vec::from_iter(self.targets.iter().zip(bars).map(|(target, &bar)| {
            budget(target.as_ref().filter(|_| bar.is_finite())?, self.worth_keeping(bar))
        }))
    }

    /// The score that the set needs for each target: infinite if it can never be listed. `None` if
    /// the set contains a key.
    fn bars(&self, set: &[usize]) -> Option<Vec<f64>> {
        let least = self.options.min_score.max(if set.len() > 1 { halfway(0.0) } else { 0.0 });
        let first_bar = |target: &Target<'_>| target.free_score.map_or(0.0, halfway).max(least);
        let bars = self.targets.iter().map(|one| one.as_ref().map_or(f64::INFINITY, first_bar));
        let mut bars = Vec::from_iter(bars);
        for &member in set {
            bars[member] = f64::INFINITY;
        }
        let mut subset = Vec::new();
        for chosen in 1..(1_u64 << set.len()) - 1 {
            subset.clear();
            subset.extend((0..set.len()).filter(|i| chosen >> i & 1 == 1).map(|i| set[i]));
            match self.smaller.get(&subset) {
                Some(Precedent::Key) => return None,
                Some(Precedent::Bars(raised)) => {
                    raised.iter().for_each(|&(target, bar)| bars[target] = bars[target].max(bar));
                }
                None => {}
            }
        }
        Some(bars)
    }

    fn examine(
        &self,
        set: Vec<usize>,
        cells: StrippedPartition,
        bars: &[f64],
        tally: &mut Counters,
    ) -> Result<Yield, Error> {
        let (repeats, gaps) = (cells.repeats(), self.skipped_rows(&set));
        let rows = self.columns[0].rows() - gaps.count();
        if is_key(repeats, rows) {
            let by_chance =
                self.pairs_by_chance(&set, rows) < 2.0 * cells.pairs() + PAIRS_BEYOND_CHANCE;
            return self.key(Key { columns: set, repeats, by_chance });
        }
        let determinant = Determinant::new(cells, gaps, self.level.least_breaks);
        let mut budgets = self.budgets(bars, |target, bar| target.budget(&determinant, bar));
        if let Some(sieve) = &self.sieve {
            sieve.reject(&determinant.cells, &mut budgets);
        }
        let (mut found, mut raised) = (Yield::default(), Vec::new());
        for (target, (own, budget)) in self.targets.iter().zip(budgets).enumerate() {
            let (Some(own), Some(budget)) = (own, budget) else { continue };
            self.run.control.check()?;
            let bar = self.worth_keeping(bars[target]);
            let Some(score) = own.score(&determinant, bar, budget, tally) else { continue };
            let is_listed = score >= bars[target] - TOLERANCE;
            raised.push((target, if is_listed { f64::INFINITY } else { halfway(score) }));
            if is_listed {
                let left_out = determinant.gaps.union(&self.gaps[target]).count();
                let (columns, rows) = (set.clone(), own.column.rows() - left_out);
                let violations = own.violations(&determinant, tally);
                found.rules.push(Rule { columns, target, score, violations, rows, repeats });
            }
        }
        self.count_findings(raised.len())?;
        if !self.level.is_last && !raised.is_empty() {
            found.precedents.push((set, Precedent::Bars(raised)));
        }
        Ok(found)
    }

    /// Those of a column that is a key by itself, which its number of values shows.
    fn repeats_of_key(&self, column: usize) -> Option<usize> {
        let rows = self.columns[column].rows() - self.skipped_rows(&[column]).count();
        let values =
            self.columns[column].levels() - usize::from(self.skipped_code(column).is_some());
        is_key(rows - values, rows).then_some(rows - values)
    }

    fn key(&self, key: Key) -> Result<Yield, Error> {
        let precedent = (!self.level.is_last).then(|| (key.columns.clone(), Precedent::Key));
        self.count_findings(1)?;
        Ok(Yield { rules: Vec::new(), keys: vec![key], precedents: Vec::from_iter(precedent) })
    }

    fn count_findings(&self, more: usize) -> Result<(), Error> {
        require!(
            more == 0 || self.findings.fetch_add(more, Relaxed) + more <= MAX_FINDINGS,
            "there are over {MAX_FINDINGS} rules and keys to keep; raise min_score, lower \
             max_size or choose fewer columns"
        );
        Ok(())
    }
}
