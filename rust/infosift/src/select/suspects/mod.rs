//! Finds what predicts the target too well.

mod comparisons;
mod encodings;
mod sums;
mod target;

use rayon::iter::Either;
use rayon::prelude::*;

use self::comparisons::Comparand;
use self::target::LeakTarget;
use super::association::ranks;
use super::frame::{Candidate, ModelFrame};
use super::model::Response;
use super::selection::{Leak, Suspect};
use crate::base::Run;
use crate::coding::{Coding, NamedColumn, cells, exact_coding};
use crate::select::constants::{
    BY_IDENTIFIER, BY_MISSING, BY_ROW_ORDER, CLEAN_CUT, COPY_OF_CLASSES, COPY_OF_NUMBERS,
    ISOLATED_BY_GAPS, MOSTLY_CUT_BY_GAPS, OTHER_DUMMIES, RELABELLING,
};

/// The suspects, those that explain most first.
pub(super) fn suspects<'a>(frame: &'a ModelFrame<'a, 'a>, run: Run<'a>) -> Vec<Suspect> {
    let response = match &frame.responses[0] {
        Response::Classes(class_of, classes) => Response::Classes(class_of.clone(), *classes),
        _ => Response::Numbers(ranks(&exact_coding(frame.target.raw), &frame.weights)),
    };
    let target = &LeakTarget { frame, response, units: frame.observations(), run };
    let in_time = frame.candidates.par_iter().filter(|_| !run.is_over());
    let (mut innocent, found): (Vec<_>, Vec<_>) = in_time.partition_map(|one| check(one, target));
    let labels = frame.identifiers.iter();
    innocent.extend(labels.map(|&raw| Comparand { raw, levels: usize::MAX, alone: 0.0 }));

    let mut suspects = comparisons::suspects(&innocent, target);
    suspects.extend(found);
    let mut encodings = encodings::suspects(target);
    encodings.retain(|one| suspects.iter().all(|other| other.columns != one.columns));
    suspects.extend(encodings);
    suspects.extend(sums::suspect(target));
    let in_time = frame.identifiers.iter().take_while(|_| !run.is_over());
    suspects.extend(in_time.filter_map(|column| identifier(column, target)));
    suspects.extend(other_dummies(target));
    // Rows that were counted into a table are in the order of that count.
    let rows = frame.weights.len();
    if frame.screen.table.observations() == rows as u64 {
        let share = target.by_position(&Coding::new(rows, 0..rows));
        suspects.extend((share >= BY_ROW_ORDER).then(|| Suspect::new(&[], Leak::RowOrder, share)));
    }
    suspects.sort_by(|a, b| b.explained.total_cmp(&a.explained));
    suspects
}

/// The plainest reason to suspect a column. Without one, it is left to be compared with others.
fn check<'a>(column: &Candidate<'a>, target: &LeakTarget<'_>) -> Either<Comparand<'a>, Suspect> {
    target.run.control.advance(1);
    let (raw, levels) = (column.raw, column.coding().levels);
    let tries = target.frame.candidates.len() as f64;
    let alone = target.by(column.coding(), tries);
    let gaps = raw.missing().map(|gaps| Coding::new(2, gaps.iter().map(|&gap| gap.into())));
    let gaps = gaps.map(|gaps| target.by(&gaps, tries));
    let by_gaps = gaps.and_then(|gaps| match target.response.classes() {
        Some(_) => (gaps.sharpest >= BY_MISSING || gaps.isolated >= ISOLATED_BY_GAPS)
            .then_some(gaps.sharpest.max(gaps.overall)),
        None => (gaps.overall >= BY_MISSING || gaps.sharpest >= MOSTLY_CUT_BY_GAPS)
            .then_some(gaps.overall),
    });
    let is_copy = match target.response.classes() {
        Some(classes) if levels == classes => alone.overall >= RELABELLING,
        Some(_) => alone.overall >= COPY_OF_CLASSES,
        None => {
            alone.overall >= COPY_OF_NUMBERS
                || (alone.sharpest >= CLEAN_CUT && alone.overall >= BY_MISSING)
        }
    };
    (by_gaps.map(|explained| Suspect::new(&[raw], Leak::Missing, explained)))
        .or_else(|| column.feature.id_like.then(|| identifier(raw, target)).flatten())
        .or_else(|| is_copy.then(|| Suspect::new(&[raw], Leak::Copy, alone.overall)))
        .map_or(Either::Left(Comparand { raw, levels, alone: alone.sharpest }), Either::Right)
}

/// Where the target is a dummy, the others of its category. One alone is a copy, or no leak.
fn other_dummies(target: &LeakTarget<'_>) -> Option<Suspect> {
    let (screen, position) = (target.frame.screen, target.frame.target.position);
    let sets = (target.response.classes() == Some(2)).then(|| screen.dummies())?;
    let mut others = sets.into_iter().find(|set| set.len() > 2 && set.contains(&position))?;
    others.retain(|&at| at != position);
    let cells = cells(others.iter().map(|&at| screen.features[at].finest().column()))?;
    let explained = target.by(&cells, 1.0).overall;
    let columns = others.iter().map(|&at| screen.table.columns[at].name.clone()).collect();
    (explained >= OTHER_DUMMIES).then_some(Suspect { columns, leak: Leak::Dummies, explained })
}

fn identifier(column: &NamedColumn<'_>, target: &LeakTarget<'_>) -> Option<Suspect> {
    let explained = target.by_position(&exact_coding(column));
    (explained >= BY_IDENTIFIER).then(|| Suspect::new(&[column], Leak::Identifier, explained))
}
