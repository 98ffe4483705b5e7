//! Finds what predicts the target too well.

mod comparisons;
mod encodings;
mod sums;
mod target;

use rayon::prelude::*;

use self::target::LeakTarget;
use super::association::{Association, Outcome, ranks};
use super::model::Response;
use super::problem::{Candidate, Problem};
use super::selection::{Leak, Suspect};
use crate::base::Run;
use crate::coding::{NamedColumn, cells};
use crate::select::constants::{
    BY_IDENTIFIER, BY_MISSING, BY_ROW_ORDER, CLEAN_CUT, COPY_OF_CLASSES, COPY_OF_NUMBERS,
    ISOLATED_BY_GAPS, MOSTLY_CUT_BY_GAPS, OTHER_DUMMIES, RELABELLING,
};
use crate::table::with_codes;

/// The suspects, those that explain most first.
pub(super) fn suspects(problem: &Problem<'_, '_>, run: Run<'_>) -> Vec<Suspect> {
    let outcome = match &problem.responses[0] {
        Response::Classes(class_of, classes) => Outcome::Classes(class_of.clone(), *classes),
        Response::Numbers(_) => {
            Outcome::Ranks(ranks(&problem.target.raw.relative_floats(), &problem.weights))
        }
    };
    let target = &LeakTarget { outcome, weights: &problem.weights, units: problem.units() };
    let tries = problem.candidates.len() as f64;
    let check = |candidate| {
        run.control.advance(1);
        if run.is_over() { (Association::default(), None) } else { check(candidate, target, tries) }
    };
    let (alone, found): (Vec<_>, Vec<_>) = problem.candidates.par_iter().map(check).unzip();

    let innocent = (problem.candidates.iter().zip(alone).zip(&found))
        .filter(|(_, suspect)| suspect.is_none())
        .map(|((candidate, alone), _)| (candidate.raw, candidate.feature.finest().levels, alone));
    let labels = problem.identifiers.iter().map(|&raw| (raw, usize::MAX, Association::default()));
    let mut suspects = comparisons::suspects(innocent.chain(labels), target, run);
    suspects.extend(found.into_iter().flatten());
    let mut encodings = encodings::suspects(problem, target, run);
    encodings.retain(|one| suspects.iter().all(|other| other.columns != one.columns));
    suspects.extend(encodings);
    suspects.extend(sums::suspect(problem, target, run));
    let in_time = problem.identifiers.iter().take_while(|_| !run.is_over());
    suspects.extend(in_time.filter_map(|column| identifier(column, target)));
    suspects.extend(other_dummies(problem, target));
    // Rows that were counted into a table are in the order of that count.
    if problem.screen.table.observations() == problem.weights.len() as u64 {
        let positions = Vec::from_iter((0..problem.weights.len()).map(|row| row as f64));
        let explained = target.by_position(&positions);
        let suspect = Suspect { columns: Vec::new(), leak: Leak::RowOrder, explained };
        suspects.extend((explained >= BY_ROW_ORDER).then_some(suspect));
    }
    suspects.sort_by(|a, b| b.explained.total_cmp(&a.explained));
    suspects
}

/// What a column explains alone, and the plainest reason to suspect it.
fn check(
    candidate: &Candidate<'_>,
    target: &LeakTarget<'_>,
    tries: f64,
) -> (Association, Option<Suspect>) {
    let column = candidate.feature.finest().column();
    let levels = column.levels();
    let alone = with_codes!(column, |codes| target.by(codes, levels, tries));
    let named =
        |leak, explained| Suspect { columns: vec![candidate.raw.name.clone()], leak, explained };

    let gaps = candidate
        .raw
        .missing()
        .map(|missing| target.by(&Vec::from_iter(missing.iter().copied().map(u8::from)), 2, tries));
    let by_gaps = gaps.and_then(|gaps| match target.classes() {
        Some(_) => (gaps.sharpest >= BY_MISSING || gaps.isolated >= ISOLATED_BY_GAPS)
            .then_some(gaps.sharpest.max(gaps.overall)),
        None => (gaps.overall >= BY_MISSING || gaps.sharpest >= MOSTLY_CUT_BY_GAPS)
            .then_some(gaps.overall),
    });
    let is_copy = match target.classes() {
        Some(classes) if levels == classes => alone.overall >= RELABELLING,
        Some(_) => alone.overall >= COPY_OF_CLASSES,
        None => {
            alone.overall >= COPY_OF_NUMBERS
                || (alone.sharpest >= CLEAN_CUT && alone.overall >= BY_MISSING)
        }
    };
    let suspect = (by_gaps.map(|explained| named(Leak::Missing, explained)))
        .or_else(|| candidate.feature.id_like.then(|| identifier(candidate.raw, target)).flatten())
        .or_else(|| is_copy.then(|| named(Leak::Copy, alone.overall)));
    (alone, suspect)
}

/// Where the target is a dummy, the others of its category. One alone is a copy, or no leak.
fn other_dummies(problem: &Problem<'_, '_>, target: &LeakTarget<'_>) -> Option<Suspect> {
    let (screen, position) = (problem.screen, problem.target.position);
    let sets = (target.classes() == Some(2)).then(|| screen.dummies())?;
    let mut others = sets.into_iter().find(|set| set.len() > 2 && set.contains(&position))?;
    others.retain(|&at| at != position);
    let cells = cells(others.iter().map(|&at| screen.features[at].finest().column()))?;
    let explained = target.by(&cells.indices(), cells.levels, 1.0).overall;
    let columns = others.iter().map(|&at| screen.table.columns[at].name.clone()).collect();
    (explained >= OTHER_DUMMIES).then_some(Suspect { columns, leak: Leak::Dummies, explained })
}

fn identifier(column: &NamedColumn<'_>, target: &LeakTarget<'_>) -> Option<Suspect> {
    let (columns, explained) =
        (vec![column.name.clone()], target.by_position(&column.relative_floats()));
    (explained >= BY_IDENTIFIER).then_some(Suspect { columns, leak: Leak::Identifier, explained })
}
