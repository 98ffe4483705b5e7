//! Decides a column's kind, and codes it as categories or in bins at one or several resolutions.

use std::borrow::Cow;

use rayon::prelude::*;

use super::bins::{Bins, at_edges, equal_frequency, resolutions};
use super::categories::categories;
use super::cells::exact_coding;
use super::codes::Coding;
use super::named::{Kind, NamedColumn, NamedTable};
use super::values::{Values, Wide, gather, rows_present};
use crate::base::{Control, Error};

/// Numbers with up to this many distinct values are ordinal, if values repeat.
const MOST_ORDINAL_VALUES: usize = 20;
/// A shorter scale has so few cells that bins would gain less than the longer search costs.
const LEAST_BINNED_VALUES: usize = 5;
/// An ID has labels that almost all differ, or whole numbers that do and that leave few gaps.
const ID_DISTINCT_SHARE: f64 = 0.95;
const ID_SPAN_PER_ROW: usize = 2;
/// Smaller shares of a table cost more to hand to a thread than to code.
const VALUES_PER_TASK: usize = 30_000;

/// A coded column.
#[derive(Debug, Clone)]
pub struct Feature {
    /// As set or as guessed.
    pub kind: Kind,
    /// At least one, the coarsest first.
    pub codings: Vec<Coding>,
    pub(crate) is_constant: bool,
    /// It seems to name the rows.
    pub id_like: bool,
}

impl Feature {
    /// Codes every column, in parallel. `is_target` has a mark for each.
    pub(crate) fn all(
        table: &NamedTable<'_>,
        is_target: &[bool],
        control: &Control,
    ) -> Result<Vec<Self>, Error> {
        let (counts, rows) = (table.counts.as_deref(), table.observations());
        control.begin("coding columns", Some(table.columns.len()));
        let columns = table.columns.par_iter().zip(is_target);
        (columns.with_min_len(VALUES_PER_TASK.div_ceil(table.rows())))
            .map(|(column, &is_target)| {
                control.check()?;
                control.advance(1);
                Ok(Self::new(column, counts, rows, is_target))
            })
            .collect()
    }

    /// Codes the table's first column, on this thread.
    pub fn first(table: &NamedTable<'_>, is_target: bool) -> Self {
        Self::in_table(&table.columns[0], table, is_target)
    }

    fn in_table(column: &NamedColumn<'_>, table: &NamedTable<'_>, is_target: bool) -> Self {
        Self::new(column, table.counts.as_deref(), table.observations(), is_target)
    }

    /// `rows` is the sum of the weights.
    fn new(column: &NamedColumn<'_>, weights: Option<&[u64]>, rows: u64, is_target: bool) -> Self {
        let missing = column.missing();
        let present = missing.as_deref().map(rows_present);
        let taken = present.as_ref().map(|present| column.values.take(present));
        let values = taken.as_ref().unwrap_or(&column.values);
        let weights = weights.map(|all| {
            present.as_ref().map_or(Cow::Borrowed(all), |present| gather(all, present).into())
        });
        let rows_repeat = rows > column.rows() as u64;

        let few = column.kind.is_none().then(|| categories(values, MOST_ORDINAL_VALUES)).flatten();
        let few = few.filter(|few| rows_repeat || few.levels < values.len().max(1));
        let kind = column.kind.unwrap_or(if few.is_some() { Kind::Ordinal } else { Kind::Numeric });
        let binned = |counts: &[usize]| equal_frequency(values, counts, weights.as_deref());
        let codings = match (kind, &column.bins) {
            (Kind::Categorical | Kind::Ordinal, _) | (_, Bins::None) => {
                Vec::from_iter(few.or_else(|| categories(values, usize::MAX)))
            }
            (_, Bins::Edges(edges)) => vec![at_edges(values, edges)],
            (_, &Bins::Count(count)) => binned(&[count]),
            // Scores are comparable only against one target, so it gets one count, between the two.
            (_, Bins::Auto) if is_target => binned(&[2 * resolutions(rows)[0]]),
            (_, Bins::Auto) => binned(&resolutions(rows)),
        };
        let codings = Vec::from_iter(codings.into_iter().map(|c| c.spread(missing.as_deref())));
        let id_like = match &codings[0] {
            Coding { edges: None, levels, .. } => {
                *levels > MOST_ORDINAL_VALUES && *levels as f64 > ID_DISTINCT_SHARE * rows as f64
            }
            _ => !rows_repeat && !column.are_times && missing.is_none() && numbers_rows(values),
        };
        let is_constant = codings.iter().all(|coding| coding.levels < 2);
        Self { kind, codings, is_constant, id_like: id_like && kind != Kind::Ordinal }
    }

    /// Puts before an ordinal column's labels the bins that it would have as a numeric one.
    pub(crate) fn offer_bins(&mut self, table: &NamedTable<'_>, at: usize, is_target: bool) {
        let column = &table.columns[at];
        let levels = self.finest().levels;
        if self.kind != Kind::Ordinal || column.bins != Bins::Auto || levels < LEAST_BINNED_VALUES {
            return;
        }
        let binned = Self::in_table(&column.clone().with_kind(Kind::Numeric), table, is_target);
        // Each coding of a candidate multiplies the sets, so it must merge a third of the values.
        let most = if is_target { levels - 1 } else { (2 * levels - 1) / 3 };
        let coarser = binned.codings.into_iter().filter(|bins| (2..=most).contains(&bins.levels));
        self.codings.splice(..0, coarser);
    }

    /// The same column, which was coded as a candidate, with the codings of a target.
    pub(crate) fn as_target(&self, table: &NamedTable<'_>, at: usize) -> Self {
        if self.kind == Kind::Numeric {
            return Self::in_table(&table.columns[at], table, true);
        }
        let mut target = self.clone();
        target.offer_bins(table, at, true);
        target
    }

    /// A code for each distinct value of the column that this was made from.
    pub(crate) fn exact(&self, column: &NamedColumn<'_>) -> Cow<'_, Coding> {
        match self.finest() {
            Coding { edges: Some(_), .. } => Cow::Owned(exact_coding(column)),
            labels => Cow::Borrowed(labels),
        }
    }

    pub(crate) fn finest(&self) -> &Coding {
        &self.codings[self.codings.len() - 1]
    }
}

/// Whether the values are whole, distinct, and leave few gaps.
fn numbers_rows(values: &Values<'_>) -> bool {
    fn check<T: Copy + Ord + Into<i128>>(values: &[T]) -> bool {
        let least = values.iter().min().map_or(0, |&least| least.into());
        let mut seen = vec![false; ID_SPAN_PER_ROW * values.len()];
        values.iter().all(|&value| {
            let slot = usize::try_from(value.into() - least).ok().and_then(|at| seen.get_mut(at));
            slot.is_some_and(|seen| !std::mem::replace(seen, true))
        })
    }
    values.len() > MOST_ORDINAL_VALUES
        && match values.wide() {
            Wide::Float(values) => {
                values.iter().all(|&value| (value as i64) as f64 == value)
                    && check(&Vec::from_iter(values.iter().map(|&value| value as i64)))
            }
            Wide::Signed(values) => check(&values),
            Wide::Unsigned(values) => check(values),
        }
}
