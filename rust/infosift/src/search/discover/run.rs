//! Codes the table, chooses α, searches, and names the result.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use super::discovery::{Discovery, NamedSet};
use super::options::{DiscoverOptions, Scoring};
use super::problem::{CodedTable, Problem};
use crate::base::{Control, Error};
use crate::coding::{Coding, NamedTable};
use crate::search::assess::Assessment;
use crate::search::auto::Calibration;
use crate::search::options::{Dependency, Found, Method, Options};
use crate::search::schedule::search;
use crate::search::units::assess_by_unit;
use crate::table::Table;

/// What the results cost per row and set, and per set, kept back from the time limit.
const ASSESS_SECONDS: f64 = 2e-9;
const LIST_SECONDS: f64 = 3e-5;
const TWINS_COMPARED: usize = 64;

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
    discover_with(table, target, options, control, |_, table, options| {
        search(table, options, control)
    })
}

/// `run` does the one long search, here or on other machines.
pub(crate) fn discover_with(
    table: &NamedTable<'_>,
    target: &[&str],
    options: &DiscoverOptions,
    control: &Control,
    run: impl FnOnce(&CodedTable, &Table<'_>, &Options) -> Result<Found, Error>,
) -> Result<Discovery, Error> {
    let started = Instant::now();
    let problem = Problem::new(table, target, options, control)?;
    let units = problem.units.as_ref().map(Coding::column);
    problem.coded.with_table(|table| {
        let DiscoverOptions { k, max_size, minimal, method, tolerance, bound, .. } = *options;
        let time_left = || {
            options.time_limit.map(|limit| allot(limit.saturating_sub(started.elapsed()), k, table))
        };
        let (score, given) = (options.scoring.at(1.0), problem.given.clone());
        let mut request = Options {
            score,
            k,
            given,
            max_size,
            minimal,
            method,
            tolerance,
            time_limit: time_left(),
            bound,
        };
        let mut alpha_timed_out = false;
        if let Scoring::AutoAlpha(prior) = options.scoring {
            let (given, selection_cost) =
                (problem.unpicked, &|set: &[usize]| problem.selection_cost(set));
            let calibration =
                Calibration { table, units, options: &request, prior, given, selection_cost };
            let (alpha, timed_out) = calibration.choose_alpha(control)?;
            (request.score, request.time_limit, alpha_timed_out) =
                (options.scoring.at(alpha), time_left(), timed_out);
        }
        let searching = Instant::now();
        let found = run(&problem.coded, table, &request)?;
        let overran = |limit| method == Method::Exact || searching.elapsed() >= limit;
        let timed_out = !found.within_tolerance && request.time_limit.is_some_and(overran);

        let sets: Vec<_> = found.dependencies.iter().map(|set| set.columns.clone()).collect();
        let assessed =
            found.dependencies.iter().zip(assess_by_unit(table, units, &sets, &[], control)?);
        Ok(Discovery {
            sets: assessed.map(|(set, assessment)| named(&problem, set, &assessment)).collect(),
            target: problem.targets.iter().map(|(name, _)| name.clone()).collect(),
            target_edges: problem.targets.iter().map(|(_, coding)| coding.edges.clone()).collect(),
            score: request.score,
            exact: found.exact,
            proven_size: found.proven_size,
            upper_bound: found.upper_bound,
            timed_out,
            alpha_timed_out,
            rows: table.weight,
            repeated_share: problem.repeated_share,
            columns: problem.reports.clone(),
            twins: twins(&problem, &sets),
            scored: found.scored,
            pruned: found.pruned,
        })
    })
}

/// The share of the time `left` that the search may take.
fn allot(left: Duration, k: usize, table: &Table<'_>) -> Duration {
    let rows_each = table.rows() as f64 / rayon::current_num_threads() as f64;
    let results =
        Duration::try_from_secs_f64(k as f64 * (ASSESS_SECONDS * rows_each + LIST_SECONDS));
    left.saturating_sub(results.unwrap_or(left)).max(left / 2)
}

fn named(problem: &Problem, set: &Dependency, assessment: &Assessment) -> NamedSet {
    NamedSet {
        columns: set.columns.iter().map(|&at| problem.report(at).name.clone()).collect(),
        edges: set.columns.iter().map(|&at| problem.coded.codings[at].edges.clone()).collect(),
        score: set.score,
        explained: assessment.explained,
        evidence: assessment.log_bayes_factor - problem.selection_cost(&set.columns),
    }
}

/// The first two columns of the sets whose finest codings split the rows alike.
fn twins(problem: &Problem, sets: &[Vec<usize>]) -> Option<[String; 2]> {
    let CodedTable { codings, variables, .. } = &problem.coded;
    let finest = |&at: &usize| variables.partition_point(|&other| other <= variables[at]) - 1;
    let listed: BTreeSet<_> = sets.iter().flatten().map(finest).collect();
    let listed: Vec<_> = listed.into_iter().take(TWINS_COMPARED).collect();
    let pairs = (0..listed.len()).flat_map(|b| (0..b).map(move |a| [a, b]));
    let mut pairs = pairs.map(|pair| pair.map(|at| listed[at]));
    let twins =
        pairs.find(|&[a, b]| !problem.report(b).id_like && codings[a].is_twin_of(&codings[b]));
    Some(twins?.map(|at| problem.report(at).name.clone()))
}
