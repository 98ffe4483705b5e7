//! Codes the table, selects, checks the selection, and names the result.

use rayon::prelude::*;

use super::boosting::{Boosting, Entry};
use super::model::{Feature, Residuals, Units};
use super::options::SelectOptions;
use super::problem::Problem;
use super::selection::{Selection, Term};
use super::stability::{stability, stand_ins};
use super::suspects::suspects;
use crate::base::Run;
use crate::base::{Control, Doubt, Error, require};
use crate::coding::NamedTable;

const SUSPECTS: &str = "looking for leaks";
const SCORING: &str = "scoring sets";
const RESAMPLING: &str = "checking the selection";

const LARGEST_TERM: usize = 3;
/// The shares of the time that is left for the suspects, and then for the selection itself.
const SUSPECTS_SHARE: f64 = 0.2;
const SELECTION_SHARE: f64 = 0.95;

/// Finds the columns that a model of `target` needs, as the Python package does.
///
/// All other columns are candidates. Rows without a target are
/// left out. The [module](super) has an example.
///
/// # Errors
/// If a name is unknown, the target is constant or has one row to a class, no candidate is usable,
/// an option is out of range, or the call is cancelled.
pub fn select(
    table: &NamedTable<'_>,
    target: &str,
    options: &SelectOptions,
    control: &Control,
) -> Result<Selection, Error> {
    require!(options.n != Some(0), "n must be at least 1");
    require!((1..=LARGEST_TERM).contains(&options.max_size), "max_size must be 1, 2 or 3");
    let run = Run::new(control, options.time_limit);
    let problem = &Problem::new(table, target, control)?;
    let features: Vec<_> = (problem.candidates.par_iter())
        .map(|c| Feature::new(c.coding.column(), c.ordered, &problem.weights))
        .collect();
    let units = (problem.groups.as_ref())
        .map(|groups| Units::new(groups.column(), &problem.weights, &features));

    let for_suspects = run.share(SUSPECTS_SHARE);
    control.begin(SUSPECTS, None);
    let suspects = suspects(problem, for_suspects);
    let suspects_timed_out = for_suspects.is_over();

    let choose = |weights: &[f32], run: Run<'_>| {
        let residuals = Residuals::new(&problem.response, weights, units.as_ref());
        Boosting::new(&features, residuals, run).choose(options.max_size, options.n)
    };
    control.begin(SCORING, None);
    let choice = choose(&problem.weights, run.share(SELECTION_SHARE));
    control.begin(RESAMPLING, None);
    let stand_ins = stand_ins(problem, &features, &choice.columns, run);
    let (stability, resamples) = stability(problem, options, run, choose);
    control.check()?;

    let stages = [
        (SCORING, choice.proven_size < options.max_size),
        (SUSPECTS, suspects_timed_out),
        (RESAMPLING, resamples < options.resamples || run.is_over()),
    ];
    let cut_short = stages.into_iter().find(|&(_, was_cut)| was_cut);
    let mut doubts = problem.doubts.clone();
    doubts.extend(
        cut_short.map(|(stage, _)| {
            Doubt::time_limit(options.time_limit, stage, Some(choice.proven_size))
        }),
    );
    let usable = choice.columns.len();
    doubts.extend(options.n.is_some_and(|n| usable < n).then_some(Doubt::AllKept { usable }));

    let term = |entry: Entry| Term {
        columns: problem.names(&entry.set),
        gain: entry.gain,
        evidence: entry.evidence,
        proven: entry.proven,
    };
    Ok(Selection {
        target: target.into(),
        columns: problem.names(&choice.columns),
        terms: choice.terms.into_iter().map(term).collect(),
        stability,
        resamples,
        stand_ins,
        suspects,
        proven_size: choice.proven_size,
        rows: problem.rows,
        scanned_rows: choice.scanned_rows,
        merged_classes: problem.merged_classes,
        kinds: problem.kinds.clone(),
        constant: problem.constant.clone(),
        id_like: problem.identifiers.iter().map(|column| column.name.clone()).collect(),
        doubts,
    })
}
