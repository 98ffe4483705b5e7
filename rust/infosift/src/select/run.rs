//! Codes the table, selects, checks the selection, and names the result.

use std::collections::HashSet;

use rayon::prelude::*;

use super::boosting::{Boosting, Entry};
use super::constants::MOST_CLASSES;
use super::model::{Predictor, Residuals, Units};
use super::options::SelectOptions;
use super::ordinal::choose_reading;
use super::problem::{Candidate, Problem, screened};
use super::selection::{Loss, Selection, Term};
use super::serial::inflations;
use super::stability::{stability, stand_ins};
use super::suspects::suspects;
use crate::base::{Control, Doubt, Error, Run, require};
use crate::coding::NamedTable;

const SUSPECTS: &str = "looking for leaks";
const SCORING: &str = "scoring sets";
const STAND_INS: &str = "looking for stand-ins";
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
    let screen = &screened(table, target, control)?;
    let problem = &Problem::new(screen, target)?;
    let predictors: Vec<_> = (problem.candidates.par_iter())
        .map(|Candidate { raw, feature, .. }| {
            let has_missing = raw.missing().is_some();
            Predictor::new(feature.finest().column(), feature.kind, has_missing, &problem.weights)
        })
        .collect();
    let units = screen
        .units
        .as_ref()
        .map(|units| Units::new(units.column(), &problem.weights, &predictors));

    let for_suspects = run.share(SUSPECTS_SHARE);
    control.begin(SUSPECTS, Some(predictors.len()));
    let suspects = suspects(problem, for_suspects);
    let suspects_timed_out = for_suspects.is_over();

    let inflations = |residuals: &Residuals<'_>| inflations(problem, residuals);
    let choose = |weights: &[f32], run: Run<'_>| {
        let start = |response| {
            let residuals = Residuals::new(response, weights, units.as_ref());
            Boosting::new(&inflations, &predictors, residuals, run)
        };
        let choose = |boosting: Boosting<'_>| boosting.choose(options.max_size, options.n);
        match &problem.responses[..] {
            [classes, numbers] => choose_reading(start(classes), start(numbers), choose),
            only => choose(start(&only[0])),
        }
    };
    control.begin(SCORING, None);
    let choice = choose(&problem.weights, run.share(SELECTION_SHARE));
    control.begin(STAND_INS, Some(predictors.len()));
    let stand_ins = stand_ins(problem, &predictors, &choice.columns, run);
    let stand_ins_timed_out = run.is_over();
    control.begin(RESAMPLING, None);
    let (stability, resamples) = stability(problem, options, run, choose);
    control.check()?;

    let stages = [
        (SCORING, choice.proven_size < options.max_size),
        (SUSPECTS, suspects_timed_out),
        (STAND_INS, stand_ins_timed_out),
        (RESAMPLING, resamples < options.resamples),
    ];
    let cut_short = stages.into_iter().find(|&(_, was_cut)| was_cut);
    let mut doubts = screen.doubts.clone();
    if screen.table.series.is_none() && !choice.serial.is_empty() {
        let serial = problem.names(&Vec::from_iter(choice.serial));
        doubts.push(Doubt::SerialRows { columns: [vec![target.into()], serial].concat() });
    }
    let mut named = HashSet::new();
    let suspected = suspects.iter().flat_map(|suspect| &suspect.columns);
    let columns = Vec::from_iter(suspected.filter(|&name| named.insert(name)).cloned());
    doubts.extend((!columns.is_empty()).then_some(Doubt::SuspectedLeak { columns }));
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
    let Candidate { position, feature: coded, .. } = problem.target;
    let in_order =
        [position].into_iter().chain((0..screen.features.len()).filter(|&at| at != position));
    let kind = |at: usize| (screen.table.columns[at].name.clone(), screen.features[at].kind);
    Ok(Selection {
        target: target.into(),
        columns: problem.names(&choice.columns),
        terms: choice.terms.into_iter().map(term).collect(),
        loss: choice.loss,
        stability,
        resamples,
        stand_ins,
        suspects,
        proven_size: choice.proven_size,
        rows: screen.table.observations(),
        scanned_rows: choice.scanned_rows,
        merged_classes: Some(coded.finest().levels)
            .filter(|&classes| choice.loss == Loss::LogLoss && classes > MOST_CLASSES),
        kinds: in_order.map(kind).collect(),
        constant: problem.constant.clone(),
        id_like: problem.identifiers.iter().map(|column| column.name.clone()).collect(),
        doubts,
    })
}
