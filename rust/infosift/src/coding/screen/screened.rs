//! A table with its rows in use, its coded columns, and what a link between them is worth.

use std::borrow::Cow;
use std::fmt::{self, Display, Formatter};

use super::constants::{FEW_ROWS, FEW_UNITS, LEAST_COLUMNS, LINK_LEVEL, NOTABLE_INFLATION};
use super::copies::Copies;
use super::dummies;
use super::judgements::SerialColumns;
use crate::base::{Control, Doubt, Error, require};
use crate::coding::cells::{distinct_count, exact_coding};
use crate::coding::codes::Coding;
use crate::coding::feature::Feature;
use crate::coding::named::{Kind, NamedTable};
use crate::math::Series;

/// Why a column is left out.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(tag = "reason", content = "original", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Unusable {
    /// It has one value.
    Constant,
    /// It names the rows. [`NamedColumn::kept`](crate::NamedColumn::kept) says that it does not.
    Identifier,
    /// It is the column of this name, but for labels or units.
    DuplicateOf(String),
}

impl Display for Unusable {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Constant => write!(f, "is constant"),
            Self::Identifier => write!(f, "looks like an identifier of the rows"),
            Self::DuplicateOf(name) => write!(f, "duplicates '{name}'"),
        }
    }
}

/// What a job does with rows that are copies of others.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum OnCopies {
    /// Only the first of each stays.
    Drop,
    /// All stay, and each set of them is one of the [`Screen::units`].
    Group,
    /// As `Group`, if two columns are numeric. It is for a few of a table's columns, whose labels
    /// repeat together in any table.
    GroupIfNumeric,
    /// They are not looked for.
    Ignore,
}

/// A table's rows in use, coded and looked over.
pub(crate) struct Screen<'a> {
    pub(crate) table: Cow<'a, NamedTable<'a>>,
    /// One for each column.
    pub(crate) features: Vec<Feature>,
    /// Each row's unit, where groups were named or copies grouped.
    pub(crate) units: Option<Coding>,
    /// Those that hold whatever the job asks of the table.
    pub(crate) doubts: Vec<Doubt>,
    /// Identifiers stay where no other column is left beside the targets.
    drops_identifiers: bool,
    pub(super) serial: SerialColumns,
}

impl<'a> Screen<'a> {
    /// `is_target` has a mark for each column. Rows that lack a target or a weight are left out.
    pub(crate) fn new(
        table: Cow<'a, NamedTable<'a>>,
        is_target: &[bool],
        on_copies: OnCopies,
        control: &Control,
    ) -> Result<Self, Error> {
        let mut table = match table.rows_in_use(is_target)? {
            Some(rows) => Cow::Owned(table.take(&rows)),
            None => table,
        };
        let mut features = Feature::all(&table, is_target, control)?;
        let mut doubts = Vec::from_iter(weights_like_counts(&table, &features));
        let mut units = named_units(&table, &mut doubts)?;

        let is_judged = table.series.is_none() && units.is_none() && table.counts.is_none();
        let are_sought = match on_copies {
            OnCopies::GroupIfNumeric => {
                features.iter().filter(|f| f.kind == Kind::Numeric).count() > 1
            }
            other => other != OnCopies::Ignore,
        };
        let copies = (is_judged && are_sought).then(|| Copies::find(&table, &features)).flatten();
        if let Some(copies) = copies {
            doubts.push(Doubt::CopiedRows { share: copies.share() });
            if on_copies == OnCopies::Drop {
                table = Cow::Owned(table.take(&copies.first_rows()));
                features = Feature::all(&table, is_target, control)?;
            } else {
                units = Some(copies.originals);
            }
        }
        let effective = table.effective_weights().map(|all| all.iter().sum::<f64>().round() as u64);
        let rows = effective.unwrap_or_else(|| table.observations());
        doubts.extend((rows < FEW_ROWS).then_some(Doubt::FewRows { rows }));
        // Units allow for any order within them, and counted rows have no order.
        let has_order = units.is_none() && table.counts.is_none();
        let are_serial = if has_order { table.series } else { Some(false) };
        let columns = features.iter().map(|_| Default::default()).collect();
        let serial = SerialColumns { are_serial, columns, ..SerialColumns::default() };
        let mut candidates = features.iter().zip(is_target).filter(|(_, is_target)| !**is_target);
        let drops_identifiers = candidates.any(|(f, _)| !f.is_constant && !f.id_like);
        Ok(Self { table, features, units, doubts, drops_identifiers, serial })
    }

    /// For the jobs that compare exact values. Every column is categorical, and every row counts:
    /// repeated rows are what shows a rule.
    pub(crate) fn exact(table: &NamedTable<'a>, control: &Control) -> Result<Self, Error> {
        require!(
            table.weights.is_none() && table.groups.is_none(),
            "rules are judged by counting rows, so the table can have no weights or groups"
        );
        let mut table = table.clone().with_series(false);
        table.columns.iter_mut().for_each(|column| column.kind = Some(Kind::Categorical));
        let is_target = vec![false; table.columns.len()];
        Self::new(Cow::Owned(table), &is_target, OnCopies::Ignore, control)
    }

    /// The code of a column's missing values, if it has any.
    pub(crate) fn missing_code(&self, column: usize) -> Option<u32> {
        let last = self.features[column].finest().levels as u32 - 1;
        self.table.columns[column].missing().map(|_| last)
    }

    /// Whether the column is constant, or an identifier that the caller did not ask to keep.
    pub(crate) fn unusable(&self, column: usize) -> Option<Unusable> {
        let (feature, is_kept) = (&self.features[column], self.table.columns[column].is_kept);
        if feature.is_constant {
            Some(Unusable::Constant)
        } else {
            (feature.id_like && self.drops_identifiers && !is_kept).then_some(Unusable::Identifier)
        }
    }

    /// Sets of two-valued columns that are the indicators of one category, each in table order.
    pub(crate) fn dummies(&self) -> Vec<Vec<usize>> {
        self.dummies_among(0..self.features.len())
    }

    pub(crate) fn dummies_among(&self, columns: impl Iterator<Item = usize>) -> Vec<Vec<usize>> {
        dummies::find(&self.table, columns.map(|at| (at, &self.features[at])))
    }

    /// Those of two columns, if both are slow in their link.
    pub(crate) fn series_pair(&self, a: usize, b: usize) -> Option<(&Series, &Series)> {
        Some((self.series_beside(a, b)?, self.series_beside(b, a)?))
    }

    /// How many rows hold the evidence of one independent row on a link between two columns.
    pub(crate) fn inflation(&self, a: usize, b: usize) -> f64 {
        self.series_pair(a, b).map_or(1.0, |(a, b)| self.inflation_of(a, b))
    }

    /// As `inflation`, for a column that is in no other pair. If it changes with the target, as most
    /// listed columns do, it need not be judged.
    pub(crate) fn inflation_with_target(&self, target: usize, column: usize) -> f64 {
        let is_linked =
            |series: &Series| series.changes_with(&self.scores(column), 1.0, self.link_level());
        if self.series(target).is_some_and(is_linked) {
            1.0
        } else {
            self.inflation(target, column)
        }
    }

    /// Rows are discounted only to keep unrelated series apart, so plainly linked ones lose nothing.
    pub(crate) fn inflation_of(&self, a: &Series, b: &Series) -> f64 {
        if a.is_linked(b, self.link_level()) { 1.0 } else { a.inflation(b) }
    }

    /// Whether both columns are serial, and plainly linked all the same.
    pub(crate) fn is_linked(&self, a: usize, b: usize) -> bool {
        self.series_pair(a, b).is_some_and(|(a, b)| a.is_linked(b, self.link_level()))
    }

    pub(super) fn link_level(&self) -> f64 {
        LINK_LEVEL / self.features.len().max(LEAST_COLUMNS) as f64
    }

    /// Names the columns of those pairs that lost much evidence, unless the caller said they would.
    pub(crate) fn doubt_of_series(
        &self,
        pairs: impl IntoIterator<Item = (usize, usize)>,
    ) -> Option<Doubt> {
        if self.table.series.is_some() {
            return None;
        }
        let mut is_named = vec![false; self.features.len()];
        for (a, b) in pairs {
            if !(is_named[a] && is_named[b]) && self.inflation(a, b) >= NOTABLE_INFLATION {
                (is_named[a], is_named[b]) = (true, true);
            }
        }
        let named = self.table.columns.iter().zip(is_named).filter(|(_, is_named)| *is_named);
        let columns = Vec::from_iter(named.map(|(column, _)| column.name.clone()));
        (!columns.is_empty()).then_some(Doubt::SerialRows { columns })
    }
}

fn named_units(table: &NamedTable<'_>, doubts: &mut Vec<Doubt>) -> Result<Option<Coding>, Error> {
    let Some(groups) = &table.groups else { return Ok(None) };
    let (units, column) = (exact_coding(groups), || groups.name.clone());
    require!(
        table.series != Some(true),
        "choose groups or series, not both; groups alone allows for any order within a unit"
    );
    require!(
        units.levels > 1,
        "groups: column '{}' names one unit; evidence needs several units",
        groups.name
    );
    if let Some(missing) = groups.missing() {
        let rows = missing.iter().filter(|&&is_missing| is_missing).count();
        doubts.push(Doubt::MissingUnits { column: column(), rows });
    }
    if units.levels < FEW_UNITS {
        doubts.push(Doubt::FewUnits { column: column(), units: units.levels });
    }
    Ok(Some(units))
}

/// Counts are whole, and either run up from 1 or stand beside rows that are all distinct cells.
fn weights_like_counts(table: &NamedTable<'_>, features: &[Feature]) -> Option<Doubt> {
    let column = table.weights.as_ref()?;
    let weights = column.floats_from(0, None);
    let runs_from_one = weights.contains(&1.0) && exact_coding(column).levels > 2;
    let is_aggregated = || {
        let cells = features.iter().map(|feature| feature.finest().column());
        features.iter().all(|feature| feature.kind != Kind::Numeric && !feature.id_like)
            && distinct_count(cells) == weights.len()
    };
    let are_whole = weights.iter().all(|w| w.fract() == 0.0) && weights.iter().any(|&w| w > 1.0);
    (are_whole && (runs_from_one || is_aggregated()))
        .then(|| Doubt::WeightsLikeCounts { column: column.name.clone() })
}
