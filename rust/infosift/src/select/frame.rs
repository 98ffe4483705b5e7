//! From a named table to the target, weights and coded candidates that a selection runs on.

use std::borrow::Cow;
use std::sync::Arc;

use rayon::prelude::*;

use super::constants::{LEAST_ROWS, MOST_BINS, MOST_CLASSES};
use super::model::{
    Predictor, Residuals, Response, Scale, Set, Sum, Units, code_weights, total_weight,
};
use super::options::SelectOptions;
use crate::base::{Control, Error, Fault, require};
use crate::coding::{
    Bins, Coding, Feature, Kind, NamedColumn, NamedTable, OnCopies, Screen, Unusable, gather,
};
use crate::math::linalg::single;
use crate::table::level_totals;

/// A column that varies.
#[derive(Clone, Copy)]
pub(super) struct Candidate<'a> {
    /// Its position in the screened table.
    pub(super) position: usize,
    pub(super) raw: &'a NamedColumn<'a>,
    pub(super) feature: &'a Feature,
}

impl<'a> Candidate<'a> {
    pub(super) fn coding(&self) -> &'a Coding {
        self.feature.finest()
    }

    pub(super) fn predictor(&self, weights: &[f32]) -> Predictor<'a> {
        Predictor::new(self.coding(), self.feature.kind, self.raw.missing().is_some(), weights)
    }
}

/// All that stays the same however the rows are weighted in a fold or a resample.
pub(super) struct ModelFrame<'a, 't> {
    /// The table as it was given, with its text and its own bins.
    pub(super) whole: &'a NamedTable<'a>,
    pub(super) screen: &'a Screen<'t>,
    pub(super) options: SelectOptions,
    pub(super) target: Candidate<'a>,
    /// The target as classes, as numbers, or as both in that order if it is ordinal.
    pub(super) responses: Vec<Response>,
    /// If the target may be read as numbers.
    pub(super) scale: Option<Scale>,
    pub(super) candidates: Vec<Candidate<'a>>,
    /// One for each candidate.
    pub(super) predictors: Vec<Predictor<'a>>,
    /// The candidates that are kept in any case, each once.
    pub(super) given: Vec<usize>,
    /// Columns that name the rows. No table can learn from them, but they may be suspects.
    pub(super) identifiers: Vec<&'a NamedColumn<'a>>,
    pub(super) constant: Vec<String>,
    pub(super) weights: Vec<f32>,
    pub(super) units: Option<Units>,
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
    for (is_given, column) in table.marks(given, "given")?.into_iter().zip(&mut table.columns) {
        column.is_kept |= is_given;
    }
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

impl<'a, 't> ModelFrame<'a, 't> {
    /// Only the columns at the positions that are `offered` can be candidates.
    pub(super) fn new(
        whole: &'a NamedTable<'a>,
        screen: &'a Screen<'t>,
        target: &str,
        offered: impl Fn(usize) -> bool,
        options: SelectOptions,
    ) -> Result<Self, Error> {
        let mut weights = single(&row_weights(&screen.table)?);
        let columns = screen.table.columns.iter().zip(&screen.features).enumerate();
        let all = columns.map(|(position, (raw, feature))| Candidate { position, raw, feature });
        let (target, others): (Vec<_>, _) = all.partition(|column| column.raw.name == target);
        let target = target[0];
        // Only `out_of_fold` has rows without a target, which it still predicts.
        let gaps = target.raw.missing().unwrap_or_default();
        weights.iter_mut().zip(&*gaps).filter(|(_, is_gap)| **is_gap).for_each(|(w, _)| *w = 0.0);
        let (responses, scale) = responses(&target, &weights)?;
        let (mut candidates, mut identifiers, mut constant) = (Vec::new(), Vec::new(), Vec::new());
        for column @ Candidate { position, raw, feature } in others {
            match screen.unusable(position) {
                _ if !offered(position) => {}
                Some(Unusable::Constant) => constant.push(raw.name.clone()),
                None if !(feature.id_like && raw.holds_labels()) => candidates.push(column),
                _ => identifiers.push(raw),
            }
        }
        require!(
            !candidates.is_empty() || identifiers.is_empty(),
            "no usable column: {:?} has a new label in almost every row, and so has every other \
             candidate that varies; add columns whose values repeat, or numbers",
            identifiers[0].name
        );
        if candidates.is_empty() {
            return Err(Fault::ConstantCandidates(constant).into());
        }
        let mut given = Vec::new();
        for name in &options.given {
            let position = candidates.iter().position(|one| one.raw.name == *name);
            let why = match constant.contains(name) {
                true => "is constant",
                false if *name == target.raw.name => "is the target",
                false => "has a new label in almost every row",
            };
            require!(
                position.is_some(),
                "given: column {name:?} {why}, so no model can use it; leave it out"
            );
            given.extend(position.filter(|at| !given.contains(at)));
        }
        let predictors: Vec<_> = candidates.par_iter().map(|one| one.predictor(&weights)).collect();
        Ok(Self {
            units: screen.units.as_ref().map(|units| Units::new(units, &weights, &predictors)),
            whole,
            screen,
            options,
            target,
            responses,
            scale,
            candidates,
            predictors,
            given,
            identifiers,
            constant,
            weights,
        })
    }

    /// A sum with no term yet.
    pub(super) fn sum<'s>(&'s self, response: &'s Response, weights: &'s [f32]) -> Sum<'s> {
        Sum::new(&self.predictors, Residuals::new(response, weights, self.units.as_ref()))
    }

    pub(super) fn singles(&self, columns: &[usize]) -> Vec<Arc<Set<'_>>> {
        let outputs = self.responses[0].outputs();
        columns.iter().map(|&at| Set::new(&self.predictors, &[at], outputs)).collect()
    }

    /// `None` if this reading of the target has classes.
    pub(super) fn scale_of(&self, response: &Response) -> Option<&Scale> {
        self.scale.as_ref().filter(|_| response.classes().is_none())
    }

    /// For each of the target's codes, its class in the `response` and its share of that class's
    /// rows. Classes that were merged divide their probability so.
    pub(super) fn class_shares(&self, response: &Response) -> Vec<(usize, f64)> {
        let coding = self.target.coding();
        let classes = coding.first_rows().into_iter().map(|row| response.class(row as usize));
        let codes = Vec::from_iter(classes.zip(code_weights(coding, &self.weights)));
        let mut totals = [0.0; MOST_CLASSES];
        codes.iter().for_each(|&(class, size)| totals[class] += size);
        codes.into_iter().map(|(class, size)| (class, size / totals[class])).collect()
    }

    pub(super) fn names(&self, set: &[usize]) -> Vec<String> {
        set.iter().map(|&at| self.candidates[at].raw.name.clone()).collect()
    }

    /// The number of independent observations.
    pub(super) fn observations(&self) -> f64 {
        self.units.as_ref().map_or(total_weight(&self.weights), |units| units.count as f64)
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

fn responses(
    target: &Candidate<'_>,
    weights: &[f32],
) -> Result<(Vec<Response>, Option<Scale>), Error> {
    let (name, mut values) = (&target.raw.name, target.raw.relative_floats());
    let (mut classes, present) = (target.coding().clone(), values.iter().position(|v| !v.is_nan()));
    // A row of no weight may as well repeat another.
    if let (Some(present), Some(gaps)) = (present, target.raw.missing()) {
        let rows = (0..).zip(&*gaps).map(|(row, &gap)| if gap { present as u32 } else { row });
        let rows = Vec::from_iter(rows);
        (classes, values) = (classes.take(&rows).without_unused_codes(), gather(&values, &rows));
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
        let sizes = level_totals(classes.column(), weights.iter().map(|&w| f64::from(w).max(1.0)));
        require!(
            !target.feature.id_like && sizes.iter().filter(|&&size| size >= 2.0).count() > 1,
            "the target {name:?} has {} classes in {} rows, and nothing can be learnt from one row \
             to a class; add rows of the rarer classes, merge classes, or make the target numeric",
            classes.levels,
            values.len()
        );
        Ok(Response::of_classes(&classes, weights))
    };
    let (classes, scale) = match target.feature.kind {
        Kind::Numeric => (None, Some(as_numbers()?)),
        Kind::Ordinal if classes.levels > 2 => match (as_classes(), as_numbers()) {
            (Err(_), Err(error)) => return Err(error),
            (classes, scale) => (classes.ok(), scale.ok()),
        },
        _ => (Some(as_classes()?), None),
    };
    Ok((classes.into_iter().chain(scale.as_ref().map(Scale::tamed)).collect(), scale))
}
