//! Codes the table, chooses α, searches, and names the result.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use super::coded::CodedTable;
use super::discovery::{ColumnReport, Discovery, NamedSet};
use super::options::{DiscoverOptions, Scoring};
use super::problem::{Classes, Problem, Roles};
use crate::base::{Control, Doubt, Error, TIME_LIMIT};
use crate::coding::NamedTable;
use crate::score::Score;
use crate::search::assess::Assessment;
use crate::search::auto::{AlphaChoice, Calibration};
use crate::search::constants::{CHANCE_EVIDENCE, TWINS_COMPARED};
use crate::search::options::{Dependency, Found, Method, Options};
use crate::search::schedule::search_cached;
use crate::table::Table;

const CHOOSING: &str = "choosing alpha";
const SCORING: &str = "scoring sets";
/// What the results cost per row and set, and per set, kept back from the time limit.
const ASSESS_SECONDS: f64 = 2e-9;
const LIST_SECONDS: f64 = 3e-5;

/// Finds the sets of columns that best determine `target`, as the Python package does by default.
///
/// The target is one column or several taken together, and all others are candidates. Numeric
/// columns are binned, α is chosen from the data, and rows without a target are left out.
///
/// ```
/// use infosift::search::{DiscoverOptions, discover};
/// use infosift::{Control, NamedColumn, NamedTable};
///
/// let heat: Vec<f64> = (0..300).map(|day| f64::from(day * 37 % 300) / 10.0).collect();
/// let weekday: Vec<u32> = (0..300).map(|day| day % 7).collect();
/// let pool = heat.iter().map(|&heat| Some(if heat < 20.0 { "empty" } else { "full" }));
/// let table = NamedTable::new(vec![
///     NamedColumn::numbers("heat", &heat),
///     NamedColumn::numbers("weekday", &weekday),
///     NamedColumn::categories("pool", pool),
/// ])?;
/// let found = discover(&table, &["pool"], &DiscoverOptions::default(), &Control::default())?;
/// assert_eq!(found.sets[0].to_string(), "heat [3]");
/// println!("{found}");
/// # Ok::<(), infosift::Error>(())
/// ```
///
/// # Errors
/// If a name is unknown, the target or all candidates are constant, an option is out of range, or
/// the call is cancelled.
pub fn discover(
    table: &NamedTable<'_>,
    target: &[&str],
    options: &DiscoverOptions,
    control: &Control,
) -> Result<Discovery, Error> {
    discover_with(table, target, options, control, |coded, table, options| {
        search_cached(table, options, control, &coded.cache)
    })
}

/// `run` does the one long search, here or on other machines.
pub(crate) fn discover_with(
    table: &NamedTable<'_>,
    target: &[&str],
    options: &DiscoverOptions,
    control: &Control,
    run: impl FnOnce(&CodedTable<'_>, &Table<'_>, &Options) -> Result<Found, Error>,
) -> Result<Discovery, Error> {
    let started = Instant::now();
    let roles = Roles::new(table, target, options, control)?;
    Ok(search_roles(&roles, options, started, control, run)?.discovery)
}

pub(super) struct Searched<'a> {
    pub(super) problem: Problem<'a>,
    /// Those of the discovery, as positions among the problem's codings.
    pub(super) sets: Vec<Vec<usize>>,
    pub(super) discovery: Discovery,
}

pub(super) fn search_roles<'a>(
    roles: &'a Roles<'a>,
    options: &DiscoverOptions,
    started: Instant,
    control: &Control,
    run: impl FnOnce(&CodedTable<'_>, &Table<'_>, &Options) -> Result<Found, Error>,
) -> Result<Searched<'a>, Error> {
    let (problem, choice) = calibrated(roles, options, started, control)?;
    let score =
        options.scoring.at(choice.as_ref().map_or(1.0, |c| c.alpha / problem.counts_per_row));
    let (found, sets, assessed, timed_out) = problem.searched().with_table(|table| {
        let request = request(&problem, table, score, options, started);
        let searching = Instant::now();
        control.begin(SCORING, None);
        let found = run(problem.searched(), table, &request)?;
        let overran = |limit| options.method == Method::Exact || searching.elapsed() >= limit;
        let is_unfinished = !found.within_tolerance && found.next_size_seconds.is_none();
        let timed_out = is_unfinished && request.time_limit.is_some_and(overran);
        control.begin("weighing the evidence", None);
        let sets: Vec<_> = found.dependencies.iter().map(|set| set.columns.clone()).collect();
        let assessed = problem.assess(table, &sets, &[], control)?;
        Ok((found, sets, assessed, timed_out))
    })?;

    let mut doubts = doubts(&problem, &sets);
    doubts.extend(found.next_size_seconds.map(|next_size_seconds| Doubt::OutOfReach {
        proven_size: found.proven_size,
        next_size_seconds,
    }));
    if timed_out {
        doubts.push(Doubt::time_limit(options.time_limit, SCORING, Some(found.proven_size)));
    } else if choice.is_some_and(|choice| choice.timed_out) {
        doubts.push(Doubt::time_limit(options.time_limit, CHOOSING, None));
    }
    let assessed = found.dependencies.iter().zip(assessed);
    let discovery = Discovery {
        sets: assessed.map(|(set, assessment)| named(&problem, set, &assessment)).collect(),
        target: roles.targets.iter().map(|&at| roles.name(at)).collect(),
        target_edges: problem.targets.iter().map(|coding| coding.edges.clone()).collect(),
        score,
        exact: found.exact,
        proven_size: found.proven_size,
        upper_bound: found.upper_bound,
        next_size_seconds: found.next_size_seconds,
        timed_out,
        rows: roles.screen.table.observations(),
        columns: (0..roles.left_out.len()).map(|at| report(&problem, at)).collect(),
        doubts,
        scored: found.scored,
        pruned: found.pruned,
    };
    Ok(Searched { problem, sets, discovery })
}

/// The problem with its α, if that is to be chosen. An ordinal target is binned if that gives more
/// evidence than its labels do.
fn calibrated<'a>(
    roles: &'a Roles<'a>,
    options: &DiscoverOptions,
    started: Instant,
    control: &Control,
) -> Result<(Problem<'a>, Option<AlphaChoice>), Error> {
    let by_label = Problem::new(roles, Classes::Labels, options.scoring);
    let Scoring::AutoAlpha(prior) = options.scoring else { return Ok((by_label, None)) };
    control.begin(CHOOSING, None);
    let choose = |problem: &Problem<'_>| {
        problem.searched().with_table(|table| {
            Calibration {
                table,
                cache: &problem.searched().cache,
                counts_per_row: problem.counts_per_row,
                options: &request(problem, table, options.scoring.at(1.0), options, started),
                prior,
                given: roles.unpicked,
                assess: &|sets, alphas| problem.assess(table, sets, alphas, control),
            }
            .choose_alpha(control)
        })
    };
    let mut choice = choose(&by_label)?;
    let has_bins = roles.targets.iter().any(|&at| roles.screen.features[at].codings.len() > 1);
    if let Some(winner) = choice.winner.as_ref().filter(|_| has_bins) {
        let by_bin = Problem::new(roles, Classes::Bins, options.scoring);
        let sets = std::slice::from_ref(&winner.set);
        let same =
            by_bin.searched().with_table(|table| by_bin.assess(table, sets, &[], control))?;
        if winner.evidence < same[0].log_bayes_factor.max(CHANCE_EVIDENCE) {
            let mut other = choose(&by_bin)?;
            other.timed_out |= choice.timed_out;
            // Where nothing stands out either way, the labels stay.
            let least = winner.evidence.max(CHANCE_EVIDENCE);
            if other.winner.as_ref().is_some_and(|other| other.evidence > least) {
                return Ok((by_bin, Some(other)));
            }
            choice.timed_out = other.timed_out;
        }
    }
    Ok((by_label, Some(choice)))
}

fn request(
    problem: &Problem<'_>,
    table: &Table<'_>,
    mut score: Score,
    options: &DiscoverOptions,
    started: Instant,
) -> Options {
    let DiscoverOptions { k, max_size, minimal, method, tolerance, .. } = *options;
    if let Score::Smi { alpha, .. } = &mut score {
        *alpha *= problem.counts_per_row;
    }
    let left = options.time_limit.map(|limit| limit.saturating_sub(started.elapsed()));
    let (given, time_limit) = (problem.given.clone(), left.map(|left| allot(left, k, table)));
    Options {
        score,
        k,
        given,
        max_size,
        minimal,
        method,
        tolerance,
        time_limit,
        stop_early: options.stop_early.unwrap_or(options.time_limit == TIME_LIMIT),
        ..Options::default()
    }
}

/// The share of the time `left` that the search may take.
fn allot(left: Duration, k: usize, table: &Table<'_>) -> Duration {
    let rows_each = table.rows() as f64 / rayon::current_num_threads() as f64;
    let results =
        Duration::try_from_secs_f64(k as f64 * (ASSESS_SECONDS * rows_each + LIST_SECONDS));
    left.saturating_sub(results.unwrap_or(left)).max(left / 2)
}

fn named(problem: &Problem<'_>, set: &Dependency, assessment: &Assessment) -> NamedSet {
    NamedSet {
        columns: set.columns.iter().map(|&at| problem.roles.name(problem.column(at))).collect(),
        edges: set.columns.iter().map(|&at| problem.coded.codings[at].edges.clone()).collect(),
        score: set.score,
        explained: assessment.explained,
        evidence: assessment.log_bayes_factor,
    }
}

fn report(problem: &Problem<'_>, column: usize) -> ColumnReport {
    let feature = &problem.roles.screen.features[column];
    let offered = Some(problem.offered(column).len()).filter(|&offered| offered > 0);
    let codings = &feature.codings[..offered.unwrap_or(feature.codings.len())];
    ColumnReport {
        name: problem.roles.name(column),
        kind: feature.kind,
        levels: codings.iter().map(|coding| coding.levels).collect(),
        resolutions: codings.iter().filter_map(|c| Some(c.edges.as_ref()?.len() + 1)).collect(),
        id_like: feature.id_like,
        left_out: problem.roles.left_out[column].clone(),
    }
}

/// Those of the table, and those of the listed columns.
fn doubts(problem: &Problem<'_>, sets: &[Vec<usize>]) -> Vec<Doubt> {
    let Roles { screen, targets, .. } = problem.roles;
    let listed: BTreeSet<_> = sets.iter().flatten().map(|&at| problem.column(at)).collect();
    let listed = Vec::from_iter(listed);
    let slow = || listed.iter().filter(|&&at| problem.roles.inflation(at) > 1.0);
    let pairs = targets.iter().flat_map(|&target| slow().map(move |&at| (target, at)));
    let found = [
        screen.doubt_of_series(pairs),
        twins(problem.roles, &listed[..listed.len().min(TWINS_COMPARED)]),
        sets.first().and_then(|best| fellow_dummies(problem, best)),
    ];
    screen.doubts.iter().cloned().chain(found.into_iter().flatten()).collect()
}

/// The first two columns whose finest codings split the rows alike, so that their sets tie.
fn twins(roles: &Roles<'_>, columns: &[usize]) -> Option<Doubt> {
    let features = &roles.screen.features;
    let mut pairs = (0..columns.len()).flat_map(|b| (0..b).map(move |a| [columns[a], columns[b]]));
    let twins = pairs.find(|&[a, b]| {
        !features[b].id_like && features[a].finest().is_twin_of(features[b].finest())
    });
    Some(Doubt::Duplicates { columns: twins?.map(|at| roles.name(at)) })
}

/// One flag that excludes the target is a finding. Several that also exclude each other are the
/// rest of its category.
fn fellow_dummies(problem: &Problem<'_>, set: &[usize]) -> Option<Doubt> {
    let roles = problem.roles;
    let [target] = roles.targets[..] else { return None };
    if set.len() < 2 || problem.coded.target.levels > 2 {
        return None;
    }
    let columns = [target].into_iter().chain(set.iter().map(|&at| problem.column(at)));
    let dummies = roles.screen.dummies_among(columns).into_iter().next()?;
    let columns = dummies[1..].iter().map(|&at| roles.name(at)).collect();
    (dummies[0] == target && dummies.len() > 2).then_some(Doubt::TargetAmongDummies { columns })
}
