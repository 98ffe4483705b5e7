//! One column as tests take it: its values, its order if it is ordinal, and its ranks once needed.

use std::sync::{Arc, OnceLock};

use super::categories::Categories;
use super::constants::{LEAST_PEAK, LEAST_VALLEY, MOST_RUNS, SCALE_ODDS, SHORT_RUN};
use super::regression::{Covariate, Scales};
use crate::base::{Error, require};
use crate::coding::{Kind, Screen, gather};
use crate::math::Order;

/// A borrowed column.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum Variable<'a> {
    /// Numbers, none of them infinite. NaN stands for a missing value, which is a category.
    Numeric(&'a [f64]),
    /// A label for each row. Any numbers will do.
    Categorical(&'a [u32]),
}

impl Variable<'_> {
    pub(super) fn rows(self) -> usize {
        match self {
            Self::Numeric(values) => values.len(),
            Self::Categorical(labels) => labels.len(),
        }
    }
}

/// X, Y and Z.
pub(super) type Sets = [Vec<Arc<Variate>>; 3];

#[derive(Debug)]
pub(super) struct Variate {
    pub(super) name: String,
    pub(super) kind: Kind,
    /// The positions of the table's columns from which it was made.
    pub(super) positions: Vec<usize>,
    values: Readings,
    /// Of an ordinal column with more than two values. Its own `values` are labels.
    pub(super) ordinal: Option<Ordinal>,
    scales: OnceLock<Option<Scales>>,
    /// Made when the column is first conditioned on.
    covariate: OnceLock<Covariate>,
    fingerprint: OnceLock<u64>,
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

impl Variate {
    fn new(name: &str, kind: Kind, positions: &[usize], values: Readings) -> Self {
        let (name, positions) = (name.into(), positions.into());
        let (ordinal, scales, covariate, fingerprint) = Default::default();
        Self { name, kind, positions, values, ordinal, scales, covariate, fingerprint }
    }

    pub(super) fn of(name: &str, positions: &[usize], variable: Variable<'_>) -> Arc<Self> {
        let (kind, values) = match variable {
            Variable::Numeric(values) => (Kind::Numeric, Readings::Numbers(values.to_vec())),
            Variable::Categorical(labels) => (Kind::Categorical, Readings::Labels(labels.to_vec())),
        };
        Arc::new(Self::new(name, kind, positions, values))
    }

    pub(super) fn of_screened(screen: &Screen<'_>, at: usize) -> Result<Arc<Self>, Error> {
        let (column, feature) = (&screen.table.columns[at], &screen.features[at]);
        let (name, kind, coding) = (&column.name, feature.kind, feature.finest());
        let with = |values| Self::new(name, kind, &[at], values);
        if kind == Kind::Numeric {
            let values = column.relative_floats();
            let infinite = values.iter().filter(|value| value.is_infinite()).count();
            require!(
                infinite == 0,
                "column '{name}' is infinite in {infinite} of its rows; replace those values with \
                 nulls or numbers"
            );
            return Ok(Arc::new(with(Readings::Numbers(values))));
        }
        let levels = coding.levels - usize::from(column.missing().is_some());
        let values = (kind == Kind::Ordinal && levels > 2).then(|| column.relative_floats());
        let values = values.filter(|values| !values.iter().any(|value| value.is_infinite()));
        let ordinal = values.map(|values| Ordinal {
            numbers: Arc::new(with(Readings::Numbers(values))),
            scale_odds: scale_odds(&coding.sizes()[..levels]),
        });
        Ok(Arc::new(Self { ordinal, ..with(Readings::Labels(coding.indices())) }))
    }

    fn take(&self, rows: &[u32]) -> Arc<Self> {
        let values = match &self.values {
            Readings::Numbers(values) => Readings::Numbers(gather(values, rows)),
            Readings::Labels(labels) => Readings::Labels(gather(labels, rows)),
        };
        let ordinal =
            self.ordinal.as_ref().map(|o| Ordinal { numbers: o.numbers.take(rows), ..*o });
        Arc::new(Self { ordinal, ..Self::new(&self.name, self.kind, &self.positions, values) })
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

    /// The column itself, or its numbers if it is ordinal.
    pub(super) fn in_order(self: &Arc<Self>) -> &Arc<Self> {
        self.ordinal.as_ref().map_or(self, |ordinal| &ordinal.numbers)
    }

    /// Of a numeric column that varies.
    pub(super) fn scales(&self) -> Option<&Scales> {
        let make = || self.numbers().filter(|values| varies(values)).map(Scales::new);
        kept(&self.scales, make).as_ref()
    }

    /// What the regression needs of such a column.
    pub(super) fn covariate(&self) -> Option<&Covariate> {
        let (values, scales) = self.numbers().zip(self.scales())?;
        Some(kept(&self.covariate, || Covariate::new(values, scales)))
    }

    /// These categories, split by its labels, or by whether its number is missing.
    fn split(&self, categories: Categories) -> Categories {
        match &self.values {
            Readings::Labels(labels) => categories.split(labels),
            Readings::Numbers(values) if !values.iter().any(|value| value.is_nan()) => categories,
            Readings::Numbers(values) => {
                categories.split(&Vec::from_iter(values.iter().map(|value| value.is_nan().into())))
            }
        }
    }

    fn categories(&self) -> Categories {
        self.split(Categories::single(self.variable().rows()))
    }

    /// A hash of its ranks, or else of its categories.
    pub(super) fn fingerprint(&self) -> u64 {
        let of_categories = || *self.fingerprint.get_or_init(|| self.categories().fingerprint());
        self.scales().map_or_else(of_categories, |scales| scales.fingerprint)
    }

    /// Its normal scores, or else the indicator of its commonest category.
    pub(super) fn leading_feature(&self) -> Vec<f64> {
        let commonest = |categories: Categories| categories.indicator(categories.largest(1)[0]);
        self.scales().map_or_else(|| commonest(self.categories()), |scales| scales.scores.clone())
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

/// As `get_or_init`, but `make` sorts in parallel, and so must not run under the lock.
fn kept<T>(cell: &OnceLock<T>, make: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let made = make();
        cell.get_or_init(|| made)
    })
}

pub(super) fn varies(values: &[f64]) -> bool {
    let mut present = values.iter().filter(|value| !value.is_nan());
    present.next().is_some_and(|first| present.any(|value| value != first))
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

/// The scales of the numeric columns that vary.
pub(super) fn scales(set: &[Arc<Variate>]) -> Vec<&Scales> {
    set.iter().filter_map(|column| column.scales()).collect()
}

pub(super) fn joint_categories(set: &[Arc<Variate>], rows: usize) -> Categories {
    set.iter().fold(Categories::single(rows), |joint, column| column.split(joint))
}

pub(super) fn on_rows(sets: &Sets, rows: &[u32]) -> Sets {
    sets.each_ref().map(|set| set.iter().map(|column| column.take(rows)).collect())
}
