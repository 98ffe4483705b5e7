//! Codes the table, chooses α, searches, and names the result.

use std::collections::BTreeSet;
use std::time::Instant;

use super::auto::{AlphaChoice, choose_alpha};
use super::coded::CodedTable;
use super::discovery::{ColumnReport, Discovery, NamedSet};
use super::options::{DiscoverOptions, Scoring};
use super::problem::{Classes, Problem, Roles};
use crate::base::{Control, Doubt, Error, TIME_LIMIT};
use crate::coding::NamedTable;
use crate::score::Score;
use crate::search::assess::Assessment;
use crate::search::constants::{CHANCE_EVIDENCE, TWINS_COMPARED};
use crate::search::options::{Dependency, Found, Method, Options};
use crate::search::schedule::search_with;
use crate::table::Table;

const CHOOSING: &str = "choosing alpha";
const SCORING: &str = "scoring sets";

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
    let roles = Roles::new(table, target, options.clone(), control)?;
    let (discovery, ..) = search_roles(&roles, |coded, table, options| {
        search_with(table, options, control, &coded.cache, None)
    })?;
    Ok(discovery)
}

/// Also returns the problem, and the sets as positions among its codings. `search` does the one
/// long search, here or on other machines.
pub(crate) fn search_roles<'a>(
    roles: &'a Roles<'a>,
    search: impl FnOnce(&CodedTable<'_>, &Table<'_>, &Options) -> Result<Found, Error>,
) -> Result<(Discovery, Problem<'a>, Vec<Vec<usize>>), Error> {
    let (options, control) = (&roles.options, roles.run.control);
    let (problem, choice) = calibrated(roles)?;
    let score =
        options.scoring.at(choice.as_ref().map_or(1.0, |c| c.alpha / problem.counts_per_row));
    let table = problem.searched().table()?;
    let (request, searching) = (request(&problem, score), Instant::now());
    control.begin(SCORING, None);
    let found = search(problem.searched(), &table, &request)?;
    let overran = |limit| options.method == Method::Exact || searching.elapsed() >= limit;
    let is_unfinished = !found.within_tolerance && found.next_size_seconds.is_none();
    let timed_out = is_unfinished && request.time_limit.is_some_and(overran);
    control.begin("weighing the evidence", None);
    let sets: Vec<_> = found.dependencies.iter().map(|set| set.columns.clone()).collect();
    let assessed = problem.assess(&table, &sets, &[])?;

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
    Ok((discovery, problem, sets))
}

/// The problem with its α, if that is to be chosen. An ordinal target is binned if that gives more
/// evidence than its labels do.
fn calibrated<'a>(roles: &'a Roles<'a>) -> Result<(Problem<'a>, Option<AlphaChoice>), Error> {
    let by_label = Problem::new(roles, Classes::Labels);
    let Scoring::AutoAlpha(_) = roles.options.scoring else { return Ok((by_label, None)) };
    roles.run.control.begin(CHOOSING, None);
    let mut choice = choose_alpha(&by_label)?;
    let has_bins = roles.targets.iter().any(|&at| roles.screen.features[at].codings.len() > 1);
    if let Some(winner) = choice.winner.as_ref().filter(|_| has_bins) {
        let by_bin = Problem::new(roles, Classes::Bins);
        let sets = std::slice::from_ref(&winner.set);
        let same = by_bin.assess(&by_bin.searched().table()?, sets, &[])?;
        if winner.evidence < same[0].log_bayes_factor.max(CHANCE_EVIDENCE) {
            let mut other = choose_alpha(&by_bin)?;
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

fn request(problem: &Problem<'_>, mut score: Score) -> Options {
    let options = &problem.roles.options;
    let DiscoverOptions { k, max_size, minimal, method, tolerance, .. } = *options;
    if let Score::Smi { alpha, .. } = &mut score {
        *alpha *= problem.counts_per_row;
    }
    Options {
        score,
        k,
        given: problem.given.clone(),
        max_size,
        minimal,
        method,
        tolerance,
        time_limit: problem.time_to_search(),
        stop_early: options.stop_early.unwrap_or(options.time_limit == TIME_LIMIT),
        ..Options::default()
    }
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
