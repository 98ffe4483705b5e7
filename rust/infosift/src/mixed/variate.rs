//! One column as tests take it: its values, its order if it is ordinal, and its ranks once needed.

use std::sync::{Arc, OnceLock};

use super::constants::{LEAST_PEAK, LEAST_VALLEY, MOST_RUNS, SCALE_ODDS, SHORT_RUN};
use super::regression::{Covariate, Scales};
use super::sample::{Categories, Order, Variable, VariableSet, row_order, varies};
use crate::base::{Error, require};
use crate::coding::{Feature, Kind, NamedColumn, gather};

#[derive(Debug)]
pub(super) struct Variate {
    pub(super) name: String,
    pub(super) kind: Kind,
    values: Readings,
    /// Of an ordinal column with more than two values. Its own `values` are labels.
    pub(super) ordinal: Option<Ordinal>,
    ranked: OnceLock<Ranked>,
}

#[derive(Debug)]
enum Readings {
    Numbers(Vec<f64>),
    Labels(Vec<u32>),
}

#[derive(Debug)]
pub(super) struct Ordinal {
    pub(super) numbers: Arc<Variate>,
    /// The odds that it is a scale and not a code.
    pub(super) scale_odds: f64,
}

#[derive(Debug)]
pub(super) struct Ranked {
    /// For a numeric column, whether the value is missing.
    pub(super) categories: Categories,
    pub(super) scales: Option<Scales>,
    /// Made when the column is first conditioned on.
    covariate: OnceLock<Covariate>,
    pub(super) fingerprint: u64,
}

impl Variate {
    fn new(name: &str, kind: Kind, values: Readings, ordinal: Option<Ordinal>) -> Arc<Self> {
        Arc::new(Self { name: name.into(), kind, values, ordinal, ranked: OnceLock::new() })
    }

    pub(super) fn of(name: &str, variable: Variable<'_>) -> Arc<Self> {
        let (kind, values) = match variable {
            Variable::Numeric(values) => (Kind::Numeric, Readings::Numbers(values.to_vec())),
            Variable::Categorical(labels) => (Kind::Categorical, Readings::Labels(labels.to_vec())),
        };
        Self::new(name, kind, values, None)
    }

    pub(super) fn of_named(
        column: &NamedColumn<'_>,
        feature: &Feature,
    ) -> Result<Arc<Self>, Error> {
        let (name, kind, coding) = (&column.name, feature.kind, feature.finest());
        if kind == Kind::Numeric {
            let values = column.relative_floats();
            let infinite = values.iter().filter(|value| value.is_infinite()).count();
            require!(
                infinite == 0,
                "column '{name}' is infinite in {infinite} of its rows; replace those values with \
                 nulls or numbers"
            );
            return Ok(Self::new(name, kind, Readings::Numbers(values), None));
        }
        let levels = coding.levels - usize::from(column.missing().is_some());
        let values = (kind == Kind::Ordinal && levels > 2).then(|| column.relative_floats());
        let values = values.filter(|values| !values.iter().any(|value| value.is_infinite()));
        let ordinal = values.map(|values| Ordinal {
            numbers: Self::new(name, kind, Readings::Numbers(values), None),
            scale_odds: scale_odds(&coding.sizes()[..levels]),
        });
        Ok(Self::new(name, kind, Readings::Labels(coding.indices()), ordinal))
    }

    pub(super) fn take(&self, rows: &[u32]) -> Arc<Self> {
        let values = match &self.values {
            Readings::Numbers(values) => Readings::Numbers(gather(values, rows)),
            Readings::Labels(labels) => Readings::Labels(gather(labels, rows)),
        };
        let ordinal =
            self.ordinal.as_ref().map(|o| Ordinal { numbers: o.numbers.take(rows), ..*o });
        Self::new(&self.name, self.kind, values, ordinal)
    }

    pub(super) fn variable(&self) -> Variable<'_> {
        match &self.values {
            Readings::Numbers(values) => Variable::Numeric(values),
            Readings::Labels(labels) => Variable::Categorical(labels),
        }
    }

    pub(super) fn numbers(&self) -> Option<&[f64]> {
        if let Readings::Numbers(values) = &self.values { Some(values) } else { None }
    }

    pub(super) fn ranked(&self) -> &Ranked {
        // The sort is parallel, so it must not run under the lock.
        self.ranked.get().unwrap_or_else(|| {
            let variable = self.variable();
            let VariableSet { categories, axes } = VariableSet::new(&[variable], variable.rows());
            let scales = axes.into_iter().find(|values| varies(values)).map(Scales::new);
            let fingerprint =
                scales.as_ref().map_or_else(|| categories.fingerprint(), |s| s.fingerprint);
            let covariate = OnceLock::new();
            self.ranked.get_or_init(|| Ranked { categories, scales, covariate, fingerprint })
        })
    }

    /// What the regression needs of a numeric column that varies.
    pub(super) fn covariate(&self) -> Option<&Covariate> {
        let Ranked { scales, covariate, .. } = self.ranked();
        let (values, scales) = self.numbers().zip(scales.as_ref())?;
        // As above, for the sort of its cycles.
        covariate.get().or_else(|| {
            let made = Covariate::new(values, scales);
            Some(covariate.get_or_init(|| made))
        })
    }

    /// The rows at which its label changes, if it is in a few long runs.
    pub(super) fn run_starts(&self) -> Option<Vec<usize>> {
        let Readings::Labels(labels) = &self.values else { return None };
        let runs = Vec::from_iter(labels.chunk_by(u32::eq).map(<[u32]>::len).take(MOST_RUNS + 1));
        let short = runs.iter().filter(|&&rows| rows <= SHORT_RUN).count();
        let starts = (1..labels.len()).filter(|&row| labels[row] != labels[row - 1]);
        (runs.len() <= MOST_RUNS && 4 * short <= runs.len()).then(|| starts.collect())
    }

    /// Whether both hold numbers, which put the rows in the same or the opposite order.
    pub(super) fn is_in_step_with(&self, other: &Self) -> bool {
        let (Some(a), Some(b)) = (self.numbers(), other.numbers()) else { return false };
        let are_in_step = |rows: &mut dyn Iterator<Item = usize>| {
            let mut rows = rows.filter(|&row| !(a[row].is_nan() || b[row].is_nan()));
            let (mut last, mut direction) = (rows.next().unwrap_or(0), None);
            rows.all(|row| {
                let (rises, before) = (a[row] > a[last], std::mem::replace(&mut last, row));
                let agree = rises == (b[row] > b[before]);
                (a[row] == a[before]) == (b[row] == b[before])
                    && (a[row] == a[before] || *direction.get_or_insert(agree) == agree)
            }) && direction.is_some()
        };
        // Most pairs fail within their first rows, and need no sort.
        are_in_step(&mut (0..a.len()))
            && are_in_step(&mut Order::new(a).present_rows().map(|row| row as usize))
    }
}

/// The frequencies of a scale's values rise to one peak, and those of codes are flat or ragged.
///
/// They say nothing of a link with another column, so they may weigh the parts of a test.
fn scale_odds(sizes: &[u32]) -> f64 {
    let roots = Vec::from_iter(sizes.iter().map(|&size| f64::from(size).sqrt()));
    let highest = |roots: &[f64]| roots.iter().copied().fold(0.0, f64::max);
    let depth = |at: usize| highest(&roots[..at]).min(highest(&roots[at..])) - roots[at];
    if (0..roots.len()).any(|at| depth(at) > LEAST_VALLEY) {
        SCALE_ODDS.recip()
    } else if roots.iter().any(|root| highest(&roots) - root > LEAST_PEAK) {
        SCALE_ODDS
    } else {
        1.0
    }
}

/// The least of the odds of the ordinal columns, if there is one.
pub(super) fn least_scale_odds(sets: [&[Arc<Variate>]; 2]) -> Option<f64> {
    let all = sets.into_iter().flatten();
    all.filter_map(|column| Some(column.ordinal.as_ref()?.scale_odds)).reduce(f64::min)
}

pub(super) fn variables(set: &[Arc<Variate>]) -> Vec<Variable<'_>> {
    set.iter().map(|column| column.variable()).collect()
}

/// The scales of the numeric columns that vary.
pub(super) fn scales(set: &[Arc<Variate>]) -> Vec<&Scales> {
    set.iter().filter_map(|column| column.ranked().scales.as_ref()).collect()
}

/// The scales of the ordinal columns that vary.
pub(super) fn ordinal_scales(set: &[Arc<Variate>]) -> Vec<&Scales> {
    set.iter().filter_map(|c| c.ordinal.as_ref()?.numbers.ranked().scales.as_ref()).collect()
}

pub(super) fn joint_categories(set: &[Arc<Variate>], rows: usize) -> Categories {
    let each = set.iter().map(|column| &column.ranked().categories).filter(|c| c.count > 1);
    each.fold(Categories::single(rows), |joint, column| joint.split(&column.codes))
}

/// Copies of the sets with their rows in [`row_order`].
pub(super) fn sorted<const N: usize>(sets: [&[Arc<Variate>]; N]) -> [Vec<Arc<Variate>>; N] {
    let order = row_order(&sets.map(variables).concat());
    sets.map(|set| set.iter().map(|column| column.take(&order)).collect())
}
