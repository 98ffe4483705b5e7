//! From a named table to the target, weights and coded candidates that a selection runs on.

use super::model::{MOST_CLASSES, Response};
use super::options::SelectOptions;
use crate::base::{Control, Error, Fault, require};
use crate::coding::{Bins, Coding, Feature, Kind, NamedColumn, NamedTable, repeated_share};
use crate::table::level_totals;

const LEAST_ROWS: usize = 4;
const MOST_WEIGHT: f64 = 1e12;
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
    /// Labels that almost all differ. No table can learn from them, but they may be suspects.
    pub(super) identifiers: Vec<NamedColumn<'a>>,
    pub(super) constant: Vec<String>,
    pub(super) kinds: Vec<(String, Kind)>,
    pub(super) groups: Option<Coding>,
    pub(super) weights: Vec<f32>,
    /// Whether the weights count rows.
    pub(super) are_counts: bool,
    pub(super) rows: u64,
    pub(super) repeated_share: Option<f64>,
}

impl<'a> Problem<'a> {
    pub(super) fn new(
        table: &NamedTable<'a>,
        target: &str,
        options: &SelectOptions,
        control: &Control,
    ) -> Result<Self, Error> {
        let (groups, weights) = (options.groups.as_deref(), options.weights.as_deref());
        require!(
            groups != Some(target)
                && weights != Some(target)
                && groups.is_none_or(|g| Some(g) != weights),
            "the target, the groups and the weights must be three different columns"
        );
        let mut columns = table.columns.clone();
        let mut remove = |name: &str, option: &str| {
            let at = columns.iter().position(|column| column.name == name);
            let unknown = || Error::Input(format!("{option}: there is no column {name:?}"));
            at.map(|at| columns.remove(at)).ok_or_else(unknown)
        };
        let target = remove(target, "target")?;
        let groups = groups.map(|name| remove(name, "groups")).transpose()?;
        let weights = match (weights, &table.weights) {
            (Some(name), _) => checked_weights(&remove(name, "weights")?)?,
            (None, Some(counts)) => counts.iter().map(|&count| count as f64).collect(),
            (None, None) => vec![1.0; table.rows()],
        };
        require!(!columns.is_empty(), "no candidate column is left beside the target");

        let has_groups = groups.is_some();
        columns.insert(0, target);
        columns.extend(groups.map(|groups| groups.with_kind(Kind::Categorical)));
        let weights = keep_usable_rows(&mut columns, weights)?;
        let are_counts = weights.iter().all(|weight| weight.fract() == 0.0);
        let weights = if are_counts { weights } else { at_effective_size(weights) };
        let total: f64 = weights.iter().sum();
        require!(total <= MOST_WEIGHT, "the weights may add up to at most {MOST_WEIGHT}");
        require!(
            total >= LEAST_ROWS.min(weights.len()) as f64 - 0.5 || are_counts,
            "weights: column {:?} is so uneven that the rows count as {total:.1}; cap the largest",
            options.weights.as_deref().unwrap_or_default()
        );
        if total < LEAST_ROWS as f64 {
            return Err(Fault::TooFewRows { least: LEAST_ROWS, rows: total as usize }.into());
        }
        let counts = (are_counts && total > weights.len() as f64)
            .then(|| weights.iter().map(|&weight| weight as u64).collect());
        let table = NamedTable { columns: finely_binned(columns, total), weights: counts };
        let features = Feature::all(&table, &vec![false; table.columns.len()], control)?;
        let repeated_share = (!has_groups).then(|| repeated_share(&table, &features)).flatten();
        let rows = table.weight();
        let mut coded: Vec<_> = table.columns.into_iter().zip(features).collect();

        let weights: Vec<_> = weights.into_iter().map(|weight| weight as f32).collect();
        let groups = has_groups.then(|| coded.pop()).flatten().map(checked_groups).transpose()?;
        let kinds = coded.iter().map(|(raw, feature)| (raw.name.clone(), feature.kind)).collect();
        let (target, feature) = coded.remove(0);
        let response = response(&target, &feature, &weights, total)?;
        let (mut candidates, mut identifiers, mut constant) = (Vec::new(), Vec::new(), Vec::new());
        for (raw, Feature { mut codings, id_like, .. }) in coded {
            let (coding, has_missing) = (codings.swap_remove(0), raw.missing().is_some());
            let values = coding.levels - usize::from(has_missing);
            match (coding.levels, raw.holds_labels()) {
                (1, _) => constant.push(raw.name),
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
            groups,
            weights,
            are_counts,
            rows,
            repeated_share,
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

fn checked_weights(column: &NamedColumn<'_>) -> Result<Vec<f64>, Error> {
    let (weights, name) = (column.floats_from(0, None), &column.name);
    require!(
        !column.holds_labels()
            && weights.iter().all(|weight| (0.0..f64::INFINITY).contains(weight)),
        "weights: column {name:?} must hold finite numbers from 0, with none missing"
    );
    require!(
        weights.iter().any(|&weight| weight > 0.0),
        "weights: column {name:?} is zero in every row, so no rows are left"
    );
    Ok(weights)
}

fn checked_groups((raw, mut feature): (NamedColumn<'_>, Feature)) -> Result<Coding, Error> {
    let (name, coding) = (&raw.name, feature.codings.swap_remove(0));
    require!(
        raw.missing().is_none(),
        "groups: column {name:?} has missing values; give every row a unit, or drop those rows"
    );
    require!(coding.levels > 1, "groups: column {name:?} names one unit; evidence needs several");
    Ok(coding)
}

/// Drops the rows without weight or without a target, which is the first column.
fn keep_usable_rows(columns: &mut [NamedColumn<'_>], weights: Vec<f64>) -> Result<Vec<f64>, Error> {
    let missing = columns[0].missing();
    let is_usable = |&row: &u32| {
        weights[row as usize] > 0.0 && missing.as_ref().is_none_or(|gaps| !gaps[row as usize])
    };
    let rows: Vec<_> = (0..weights.len() as u32).filter(is_usable).collect();
    require!(!rows.is_empty(), "the target {:?} is missing in every row in use", columns[0].name);
    if rows.len() == weights.len() {
        return Ok(weights);
    }
    columns.iter_mut().for_each(|column| *column = column.take(&rows));
    Ok(rows.into_iter().map(|row| weights[row as usize]).collect())
}

/// Scales the weights to add up to Kish's effective number of rows, (Σw)² / Σw².
fn at_effective_size(weights: Vec<f64>) -> Vec<f64> {
    let largest = weights.iter().copied().fold(0.0, f64::max);
    let shares = || weights.iter().map(|weight| weight / largest);
    let scale = shares().sum::<f64>() / shares().map(|share| share * share).sum::<f64>();
    shares().map(|share| share * scale).collect()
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
