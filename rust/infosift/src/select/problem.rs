//! From a named table to the target, weights and coded candidates that a selection runs on.

use std::borrow::Cow;

use super::model::{MOST_CLASSES, Response};
use crate::base::{Control, Doubt, Error, Fault, require};
use crate::coding::{
    Bins, Coding, Feature, Kind, NamedColumn, NamedTable, OnCopies, Screen, Unusable,
};
use crate::table::level_totals;

const LEAST_ROWS: usize = 4;
/// With a code for missing values, they fit in a byte.
const MOST_BINS: usize = 254;

/// A column that varies.
pub(super) struct Candidate<'a> {
    pub(super) raw: NamedColumn<'a>,
    pub(super) coding: Coding,
    /// The number of codes that are in the order of their values: 0 for labels.
    pub(super) ordered: usize,
    pub(super) has_missing: bool,
    pub(super) id_like: bool,
}

pub(super) struct Problem<'a> {
    pub(super) target: NamedColumn<'a>,
    pub(super) response: Response,
    pub(super) merged_classes: Option<usize>,
    pub(super) candidates: Vec<Candidate<'a>>,
    /// Columns that name the rows. No table can learn from them, but they may be suspects.
    pub(super) identifiers: Vec<NamedColumn<'a>>,
    pub(super) constant: Vec<String>,
    pub(super) kinds: Vec<(String, Kind)>,
    pub(super) groups: Option<Coding>,
    pub(super) weights: Vec<f32>,
    /// Whether the weights count rows.
    pub(super) are_counts: bool,
    pub(super) rows: u64,
    pub(super) doubts: Vec<Doubt>,
}

impl<'a> Problem<'a> {
    pub(super) fn new(
        table: &NamedTable<'a>,
        target: &str,
        control: &Control,
    ) -> Result<Self, Error> {
        let is_target = table.marks(&[target], "target")?;
        require!(is_target.len() > 1, "no candidate column is left beside the target");
        let in_use = table.rows_in_use(&is_target)?.map(|rows| table.take(&rows));
        let mut table = in_use.unwrap_or_else(|| table.clone());
        let rows = row_weights(&table)?.iter().sum();
        table.columns = finely_binned(table.columns, rows);
        let mut screen = Screen::new(Cow::Owned(table), &is_target, OnCopies::Drop, control)?;

        let weights = row_weights(&screen.table)?;
        let total = weights.iter().sum();
        let weights: Vec<_> = weights.into_iter().map(|weight| weight as f32).collect();
        let unusable = Vec::from_iter((0..is_target.len()).map(|at| screen.unusable(at)));
        let columns =
            screen.table.columns.iter().cloned().zip(std::mem::take(&mut screen.features));
        let mut coded = Vec::from_iter(columns.zip(unusable));
        let ((target, feature), _) = coded.remove(is_target.iter().take_while(|&is| !is).count());
        let others = coded.iter().map(|((raw, feature), _)| (raw.name.clone(), feature.kind));
        let kinds = [(target.name.clone(), feature.kind)].into_iter().chain(others).collect();
        let response = response(&target, &feature, &weights, total)?;
        let (mut candidates, mut identifiers, mut constant) = (Vec::new(), Vec::new(), Vec::new());
        for ((raw, Feature { mut codings, id_like, .. }), unusable) in coded {
            let (coding, has_missing) = (codings.swap_remove(0), raw.missing().is_some());
            let values = coding.levels - usize::from(has_missing);
            match (unusable, raw.holds_labels()) {
                (Some(Unusable::Constant), _) => constant.push(raw.name),
                (Some(_), _) => identifiers.push(raw),
                (_, true) if id_like => identifiers.push(raw),
                (_, holds_labels) => {
                    let ordered = if holds_labels { 0 } else { values };
                    candidates.push(Candidate { raw, coding, ordered, has_missing, id_like });
                }
            }
        }
        if candidates.is_empty() {
            let unusable = |id: &NamedColumn<'_>| {
                Error::Input(format!(
                    "no usable column: {:?} has a new label in almost every row, and so has every \
                     other candidate that varies; add columns whose values repeat, or numbers",
                    id.name
                ))
            };
            let all_constant = Fault::ConstantCandidates(constant).into();
            return Err(identifiers.first().map_or(all_constant, unusable));
        }
        Ok(Self {
            target,
            response,
            merged_classes: Some(feature.codings[0].levels)
                .filter(|&classes| feature.kind != Kind::Numeric && classes > MOST_CLASSES),
            candidates,
            identifiers,
            constant,
            kinds,
            weights,
            are_counts: screen.table.weights.is_none(),
            rows: screen.table.observations(),
            groups: screen.units,
            doubts: screen.doubts,
        })
    }

    pub(super) fn names(&self, set: &[usize]) -> Vec<String> {
        set.iter().map(|&at| self.candidates[at].raw.name.clone()).collect()
    }

    /// The number of independent observations.
    pub(super) fn units(&self) -> f64 {
        let rows = self.weights.iter().copied().map(f64::from).sum();
        self.groups.as_ref().map_or(rows, |groups| groups.levels as f64)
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

/// Numbers get fine bins, which each term merges as suits it.
fn finely_binned<'a>(columns: Vec<NamedColumn<'a>>, rows: f64) -> Vec<NamedColumn<'a>> {
    let fine = Bins::Count((2 * rows.sqrt() as usize).next_multiple_of(4).min(MOST_BINS));
    let binned = |column: NamedColumn<'a>| match column.bins {
        Bins::Auto => column.with_bins(fine.clone()),
        _ => column,
    };
    columns.into_iter().map(binned).collect()
}

fn response(
    target: &NamedColumn<'_>,
    feature: &Feature,
    weights: &[f32],
    rows: f64,
) -> Result<Response, Error> {
    let (name, values) = (&target.name, target.relative_floats());
    let varies = match feature.kind {
        Kind::Numeric => values.iter().any(|&value| value != values[0]),
        _ => feature.codings[0].levels > 1,
    };
    require!(
        varies,
        "the target {name:?} is constant over the rows in use ({}), so there is nothing to \
         explain; choose one that varies",
        values.len()
    );
    if feature.kind == Kind::Numeric {
        require!(
            values.iter().all(|value| value.is_finite()),
            "the target {name:?} has infinite values; replace them with nulls or numbers"
        );
        return Ok(Response::numbers(&values, weights));
    }
    let classes = feature.codings[0].column();
    require!(
        !feature.id_like && (classes.levels() as f64) < rows.max(values.len() as f64),
        "the target {name:?} has {} classes in {} rows, and nothing can be learnt from one row to \
         a class; merge classes, or make the target numeric",
        classes.levels(),
        values.len()
    );
    let sizes = level_totals(classes, weights.iter().map(|&weight| f64::from(weight).max(1.0)));
    require!(
        sizes.iter().filter(|&&size| size >= 2.0).count() > 1,
        "the target {name:?} has one row to a class in all classes but one, and nothing can be \
         learnt from that; add rows of the rarer classes"
    );
    Ok(Response::classes(classes, weights))
}
