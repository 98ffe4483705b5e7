//! From a named table to the target, weights and coded candidates that a selection runs on.

use std::borrow::Cow;

use rayon::prelude::*;

use super::model::{Predictor, Response, Scale};
use crate::base::{Control, Error, Fault, require};
use crate::coding::{Bins, Feature, Kind, NamedColumn, NamedTable, OnCopies, Screen, Unusable};
use crate::table::{Column, level_totals};

const LEAST_ROWS: usize = 4;
/// With a code for missing values, they fit in a byte.
const MOST_BINS: usize = 254;

/// A column that varies.
#[derive(Clone, Copy)]
pub(super) struct Candidate<'a> {
    /// Its position in the screened table.
    pub(super) position: usize,
    pub(super) raw: &'a NamedColumn<'a>,
    pub(super) feature: &'a Feature,
}

pub(super) struct Problem<'a, 't> {
    pub(super) screen: &'a Screen<'t>,
    pub(super) target: Candidate<'a>,
    /// The target as classes, as numbers, or as both in that order if it is ordinal.
    pub(super) responses: Vec<Response>,
    /// The target's values and their scale, if it may be read as numbers.
    pub(super) numbers: Option<Numbers>,
    pub(super) candidates: Vec<Candidate<'a>>,
    /// Columns that name the rows. No table can learn from them, but they may be suspects.
    pub(super) identifiers: Vec<&'a NamedColumn<'a>>,
    pub(super) constant: Vec<String>,
    pub(super) weights: Vec<f32>,
}

/// Screens the table. Numbers get fine bins, which each term merges as suits it.
pub(super) fn screened<'a>(
    table: &NamedTable<'a>,
    target: &str,
    given: &[String],
    control: &Control,
) -> Result<Screen<'a>, Error> {
    let is_target = table.marks(&[target], "target")?;
    require!(is_target.len() > 1, "no candidate column is left beside the target");
    let in_use = table.rows_in_use(&is_target)?.map(|rows| table.take(&rows));
    let mut table = with_fine_bins(in_use.unwrap_or_else(|| table.clone()))?;
    let is_given = table.marks(given, "given")?;
    table
        .columns
        .iter_mut()
        .zip(is_given)
        .for_each(|(column, is_given)| column.is_kept |= is_given);
    Screen::new(Cow::Owned(table), &is_target, OnCopies::Drop, control)
}

pub(super) fn with_fine_bins(mut table: NamedTable<'_>) -> Result<NamedTable<'_>, Error> {
    let rows: f64 = row_weights(&table)?.iter().sum();
    let fine = (2 * rows.sqrt() as usize).next_multiple_of(4).min(MOST_BINS);
    for column in table.columns.iter_mut().filter(|column| matches!(column.bins, Bins::Auto)) {
        column.bins = Bins::Count(fine);
    }
    Ok(table)
}

impl<'a, 't> Problem<'a, 't> {
    pub(super) fn new(screen: &'a Screen<'t>, target: &str) -> Result<Self, Error> {
        let mut weights = Vec::from_iter(row_weights(&screen.table)?.into_iter().map(|w| w as f32));
        let columns = screen.table.columns.iter().zip(&screen.features).enumerate();
        let (mut target, others): (Vec<_>, _) = columns
            .map(|(position, (raw, feature))| Candidate { position, raw, feature })
            .partition(|column| column.raw.name == target);
        let target = target.swap_remove(0);
        // Only `out_of_fold` has rows without a target, which it still predicts.
        let gaps = target.raw.missing().unwrap_or_default();
        weights.iter_mut().zip(&*gaps).filter(|(_, is_gap)| **is_gap).for_each(|(w, _)| *w = 0.0);
        let (responses, numbers) = responses(&target, &weights)?;
        let (mut candidates, mut identifiers, mut constant) = (Vec::new(), Vec::new(), Vec::new());
        for column @ Candidate { position, raw, feature } in others {
            match screen.unusable(position) {
                Some(Unusable::Constant) => constant.push(raw.name.clone()),
                None if !(feature.id_like && raw.holds_labels()) => candidates.push(column),
                _ => identifiers.push(raw),
            }
        }
        if candidates.is_empty() {
            let unusable = |id: &&NamedColumn<'_>| {
                Error::Input(format!(
                    "no usable column: {:?} has a new label in almost every row, and so has every \
                     other candidate that varies; add columns whose values repeat, or numbers",
                    id.name
                ))
            };
            let all_constant = Fault::ConstantCandidates(constant).into();
            return Err(identifiers.first().map_or(all_constant, unusable));
        }
        Ok(Self { screen, target, responses, numbers, candidates, identifiers, constant, weights })
    }

    pub(super) fn predictors(&self) -> Vec<Predictor<'a>> {
        let predictor = |&Candidate { raw, feature, .. }: &Candidate<'a>| {
            Predictor::new(
                feature.finest().column(),
                feature.kind,
                raw.missing().is_some(),
                &self.weights,
            )
        };
        self.candidates.par_iter().map(predictor).collect()
    }

    /// The candidates of these names, each once.
    pub(super) fn positions(&self, given: &[String]) -> Result<Vec<usize>, Error> {
        let mut positions = Vec::new();
        for name in given {
            let position = self.candidates.iter().position(|one| one.raw.name == *name);
            let why = match self.constant.contains(name) {
                true => "is constant",
                false if *name == self.target.raw.name => "is the target",
                false => "has a new label in almost every row",
            };
            require!(
                position.is_some(),
                "given: column {name:?} {why}, so no model can use it; leave it out"
            );
            positions.extend(position.filter(|at| !positions.contains(at)));
        }
        Ok(positions)
    }

    pub(super) fn names(&self, set: &[usize]) -> Vec<String> {
        set.iter().map(|&at| self.candidates[at].raw.name.clone()).collect()
    }

    /// The number of independent observations.
    pub(super) fn units(&self) -> f64 {
        let rows = self.weights.iter().copied().map(f64::from).sum();
        self.screen.units.as_ref().map_or(rows, |groups| groups.levels as f64)
    }
}

/// Each row's count, or its weight as a share of the effective rows.
fn row_weights(table: &NamedTable<'_>) -> Result<Vec<f64>, Error> {
    let counts = || Some(table.counts.as_ref()?.iter().map(|&count| count as f64).collect());
    let weights = table.effective_weights().or_else(counts);
    let weights = weights.unwrap_or_else(|| vec![1.0; table.rows()]);
    let total: f64 = weights.iter().sum();
    if let Some(column) = &table.weights {
        require!(
            total >= LEAST_ROWS.min(weights.len()) as f64 - 0.5,
            "weights: column {:?} is so uneven that the rows count as {total:.1}; cap the largest",
            column.name
        );
    }
    if total < LEAST_ROWS as f64 {
        return Err(Fault::TooFewRows { least: LEAST_ROWS, rows: total as usize }.into());
    }
    Ok(weights)
}

type Numbers = (Vec<f64>, Scale);

fn responses(
    target: &Candidate<'_>,
    weights: &[f32],
) -> Result<(Vec<Response>, Option<Numbers>), Error> {
    let (name, mut values) = (&target.raw.name, target.raw.relative_floats());
    let (mut classes, present) =
        (target.feature.finest().column(), values.iter().position(|v| !v.is_nan()));
    // A row of no weight may as well repeat another.
    let filled: Vec<u32>;
    if let (Some(present), Some(gaps)) = (present, target.raw.missing()) {
        let (codes, rows) = (target.feature.finest().indices(), 0..values.len());
        let rows = Vec::from_iter(rows.map(|row| if gaps[row] { present } else { row }));
        filled = rows.iter().map(|&row| codes[row]).collect();
        (classes, values) = (Column::new(&filled)?, rows.iter().map(|&row| values[row]).collect());
    }
    require!(
        present.is_some() && values.iter().any(|&value| value != values[0]),
        "the target {name:?} is constant over the rows in use ({}), so there is nothing to \
         explain; choose one that varies",
        values.len()
    );
    let as_numbers = || {
        require!(
            values.iter().all(|value| value.is_finite()),
            "the target {name:?} has infinite values; replace them with nulls or numbers"
        );
        Ok(Scale::of(&values, weights))
    };
    let as_classes = || {
        let sizes = level_totals(classes, weights.iter().map(|&w| f64::from(w).max(1.0)));
        require!(
            !target.feature.id_like && sizes.iter().filter(|&&size| size >= 2.0).count() > 1,
            "the target {name:?} has {} classes in {} rows, and nothing can be learnt from one row \
             to a class; add rows of the rarer classes, merge classes, or make the target numeric",
            classes.levels(),
            values.len()
        );
        Ok(Response::classes(classes, weights))
    };
    let (classes, scale) = match target.feature.kind {
        Kind::Numeric => (None, Some(as_numbers()?)),
        Kind::Ordinal if classes.levels() > 2 => match (as_classes(), as_numbers()) {
            (Err(_), Err(error)) => return Err(error),
            (classes, scale) => (classes.ok(), scale.ok()),
        },
        _ => (Some(as_classes()?), None),
    };
    let responses = classes.into_iter().chain(scale.map(|scale| scale.tamed(&values))).collect();
    Ok((responses, scale.map(|scale| (values, scale))))
}
