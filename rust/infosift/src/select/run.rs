//! Codes the table, selects, checks the selection, and names the result.

use std::collections::HashSet;

use super::choice::Chooser;
use super::constants::MOST_CLASSES;
use super::final_fit::fitted;
use super::model::{Residuals, Response, Units};
use super::options::SelectOptions;
use super::problem::{Candidate, Problem, screened};
use super::selection::{CurvePoint, Loss, Selection};
use super::serial::inflations;
use super::stability::{stability, stand_ins};
use super::suspects::suspects;
use crate::base::{Control, Doubt, Error, Run, require};
use crate::coding::NamedTable;

const SUSPECTS: &str = "looking for leaks";
const SCORING: &str = "scoring sets";
const FITTING: &str = "fitting the model";
const STAND_INS: &str = "looking for stand-ins";
const RESAMPLING: &str = "checking the selection";

const LARGEST_TERM: usize = 3;
/// The shares of the time that is left for the suspects, and then for the selection itself.
const SUSPECTS_SHARE: f64 = 0.2;
const SELECTION_SHARE: f64 = 0.8;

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
    let screen = &screened(table, target, &options.given, control)?;
    let problem = &Problem::new(screen, target)?;
    let given = &problem.positions(&options.given)?;
    require!(
        options.n.is_none_or(|n| n >= given.len()),
        "n counts the given columns too, so it must be at least {}",
        given.len()
    );
    let predictors = &problem.predictors();
    let units =
        screen.units.as_ref().map(|units| Units::new(units.column(), &problem.weights, predictors));

    let for_suspects = run.share(SUSPECTS_SHARE);
    control.begin(SUSPECTS, Some(predictors.len()));
    let suspects = suspects(problem, for_suspects);
    let suspects_timed_out = for_suspects.is_over();

    let inflations = &|residuals: &Residuals<'_>| inflations(problem, residuals);
    let (units, &SelectOptions { max_size, n, .. }) = (units.as_ref(), options);
    let chooser = Chooser { problem, predictors, units, inflations, given, max_size, n };
    let choose = |weights: &[f32], run: Run<'_>| chooser.choose(weights, run);
    control.begin(SCORING, None);
    let choice = choose(&problem.weights, run.share(SELECTION_SHARE));
    control.begin(FITTING, None);
    let (terms, model, doubt_of_target) = fitted(&chooser, &choice, table, run);
    let fitting_timed_out = run.is_over();
    control.begin(STAND_INS, Some(predictors.len()));
    let stand_ins = stand_ins(problem, predictors, &choice.columns, run);
    let stand_ins_timed_out = run.is_over();
    control.begin(RESAMPLING, None);
    let (stability, resamples) = stability(problem, options, run, choose);
    control.check()?;

    let stages = [
        (SCORING, !choice.is_finished),
        (FITTING, fitting_timed_out),
        (SUSPECTS, suspects_timed_out),
        (STAND_INS, stand_ins_timed_out),
        (RESAMPLING, resamples < options.resamples),
    ];
    let cut_short = stages.into_iter().find(|&(_, was_cut)| was_cut);
    let mut doubts = screen.doubts.clone();
    doubts.extend(doubt_of_target);
    if screen.table.series.is_none() && !choice.serial.is_empty() {
        let serial = problem.names(&Vec::from_iter(choice.serial.iter().copied()));
        doubts.push(Doubt::SerialRows { columns: [vec![target.into()], serial].concat() });
    }
    let mut named = HashSet::new();
    let suspected = suspects.iter().flat_map(|suspect| &suspect.columns);
    let columns = Vec::from_iter(suspected.filter(|&name| named.insert(name)).cloned());
    doubts.extend((!columns.is_empty()).then_some(Doubt::SuspectedLeak { columns }));
    doubts.extend(cut_short.map(|(stage, _)| {
        Doubt::time_limit(options.time_limit, stage, Some(choice.coverage.proven_size))
    }));
    let usable = choice.columns.len();
    doubts.extend(options.n.is_some_and(|n| usable < n).then_some(Doubt::AllKept { usable }));

    let (loss, unit) = match (choice.response, &problem.numbers) {
        (Response::Numbers(_), Some((_, scale))) => (Loss::SquaredError, scale.unit().powi(2)),
        _ => (Loss::LogLoss, 1.0),
    };
    let names = [None].into_iter().chain(problem.names(&choice.ranking).into_iter().map(Some));
    let curve = (0..).zip(names).zip(&choice.curve.losses);
    let curve = curve.map(|((size, column), loss)| CurvePoint { size, column, loss: unit * loss });
    let Candidate { position, feature: coded, .. } = problem.target;
    let in_order =
        [position].into_iter().chain((0..screen.features.len()).filter(|&at| at != position));
    let kind = |at: usize| (screen.table.columns[at].name.clone(), screen.features[at].kind);
    Ok(Selection {
        target: target.into(),
        columns: problem.names(&choice.columns),
        terms,
        curve: curve.collect(),
        model,
        loss,
        stability,
        resamples,
        stand_ins,
        suspects,
        proven_size: choice.coverage.proven_size,
        rows: screen.table.observations(),
        scanned_rows: choice.coverage.scanned_rows,
        scanned_columns: choice.coverage.scanned_columns,
        held_out: choice.held_out,
        clocks: problem.names(&choice.clocks),
        merged_classes: Some(coded.finest().levels)
            .filter(|&classes| loss == Loss::LogLoss && classes > MOST_CLASSES),
        kinds: in_order.map(kind).collect(),
        constant: problem.constant.clone(),
        id_like: problem.identifiers.iter().map(|column| column.name.clone()).collect(),
        doubts,
    })
}
