//! Codes the table, selects, checks the selection, and names the result.

use std::collections::HashSet;

use super::choice::choose;
use super::constants::{MOST_CLASSES, SELECTION_SHARE, SUSPECTS_SHARE};
use super::final_fit::fitted;
use super::frame::{ModelFrame, screened};
use super::options::SelectOptions;
use super::selection::{CurvePoint, Loss, Selection};
use super::stability::{stability, stand_ins};
use super::suspects::suspects;
use crate::base::{Control, Doubt, Error, Run, require};
use crate::coding::NamedTable;

const SUSPECTS: &str = "looking for leaks";
const SCORING: &str = "scoring sets";
const FITTING: &str = "fitting the model";
const STAND_INS: &str = "looking for stand-ins";
const RESAMPLING: &str = "checking the selection";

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
    require!((1..=3).contains(&options.max_size), "max_size must be 1, 2 or 3");
    let run = Run::new(control, options.time_limit);
    let screen = &screened(table, target, &options.given, control)?;
    let frame = &ModelFrame::new(table, screen, target, |_| true, options.clone())?;
    let (given, candidates) = (frame.given.len(), frame.candidates.len());
    require!(
        options.n.is_none_or(|n| n >= given),
        "n counts the given columns too, so it must be at least {given}"
    );

    let for_suspects = run.share(SUSPECTS_SHARE);
    control.begin(SUSPECTS, Some(candidates));
    let suspects = suspects(frame, for_suspects);
    let suspects_timed_out = for_suspects.is_over();

    control.begin(SCORING, None);
    let choice = choose(frame, &frame.weights, run.share(SELECTION_SHARE));
    control.begin(FITTING, None);
    let (terms, model, doubt_of_target) = fitted(frame, &choice, run);
    let fitting_timed_out = run.is_over();
    control.begin(STAND_INS, Some(candidates));
    let stand_ins = stand_ins(frame, &choice.columns, run);
    let stand_ins_timed_out = run.is_over();
    control.begin(RESAMPLING, None);
    let (stability, resamples) = stability(frame, run);
    control.check()?;

    let stages = [
        (SCORING, !choice.coverage.is_in_time),
        (FITTING, fitting_timed_out),
        (SUSPECTS, suspects_timed_out),
        (STAND_INS, stand_ins_timed_out),
        (RESAMPLING, resamples < options.resamples),
    ];
    let cut_short = stages.into_iter().find(|&(_, was_cut)| was_cut);
    let mut doubts = screen.doubts.clone();
    doubts.extend(doubt_of_target);
    if screen.table.series.is_none() && !choice.boosting.serial.is_empty() {
        let serial = frame.names(&Vec::from_iter(choice.boosting.serial.iter().copied()));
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

    let (loss, unit) = match frame.scale_of(choice.response) {
        Some(scale) => (Loss::SquaredError, scale.unit().powi(2)),
        None => (Loss::LogLoss, 1.0),
    };
    let names = [None].into_iter().chain(frame.names(&choice.ranking).into_iter().map(Some));
    let curve = (0..).zip(names).zip(&choice.curve.losses);
    let curve = curve.map(|((size, column), loss)| CurvePoint { size, column, loss: unit * loss });
    let (position, classes) = (frame.target.position, frame.target.coding().levels);
    let in_order =
        [position].into_iter().chain((0..screen.features.len()).filter(|&at| at != position));
    let kind = |at: usize| (screen.table.columns[at].name.clone(), screen.features[at].kind);
    Ok(Selection {
        target: target.into(),
        columns: frame.names(&choice.columns),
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
        held_out: choice.scheme.held_out,
        clocks: frame.names(&choice.clocks),
        merged_classes: (loss == Loss::LogLoss && classes > MOST_CLASSES).then_some(classes),
        kinds: in_order.map(kind).collect(),
        constant: frame.constant.clone(),
        id_like: frame.identifiers.iter().map(|column| column.name.clone()).collect(),
        doubts,
    })
}
