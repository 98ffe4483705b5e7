//! A table as its owner holds it: named columns of numbers or categories.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use super::bins::Bins;
use super::values::{Number, Values, gather, rows_present};
use crate::base::{Error, Fault, require};
use crate::table::{MAX_ROWS, require_weights};

/// Whether a column's values are labels or amounts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(rename_all = "lowercase")
)]
#[non_exhaustive]
pub enum Kind {
    /// Values are only equal or not.
    Categorical,
    /// Values are ordered, and are binned where cells are counted.
    Numeric,
}

/// A column with a name. In a search, a missing value is a category of its own.
#[derive(Debug, Clone)]
pub struct NamedColumn<'a> {
    pub(crate) name: String,
    pub(super) values: Values<'a>,
    mask: Option<Cow<'a, [bool]>>,
    pub(crate) kind: Option<Kind>,
    pub(crate) bins: Bins,
    pub(crate) are_times: bool,
}

impl<'a> NamedColumn<'a> {
    /// Borrows numbers, among which NaN is missing.
    ///
    /// They count as categories if at most 20 are distinct and some repeat.
    pub fn numbers<T: Number>(name: &str, values: &'a [T]) -> Self {
        Self::of(name, T::values(values.into()))
    }

    /// Like [`Self::numbers`], for dates or times, which are never taken for row numbers.
    pub fn times<T: Number>(name: &str, ticks: &'a [T]) -> Self {
        Self { are_times: true, ..Self::numbers(name, ticks) }
    }

    /// Takes labels of any type, such as text. `None` is missing.
    pub fn categories<T: Hash + Eq>(
        name: &str,
        labels: impl IntoIterator<Item = Option<T>>,
    ) -> Self {
        let mut numbers = HashMap::new();
        let number = |label: Option<T>| {
            let (next, is_missing) = (numbers.len() as u32, label.is_none());
            (*numbers.entry(label).or_insert(next), is_missing)
        };
        let (values, mask): (Vec<_>, Vec<_>) = labels.into_iter().map(number).unzip();
        let column = Self::of(name, Values::U32(values.into())).with_kind(Kind::Categorical);
        Self { mask: Some(mask.into()), ..column }
    }

    fn of(name: &str, values: Values<'a>) -> Self {
        Self {
            name: name.into(),
            values,
            mask: None,
            kind: None,
            bins: Bins::Auto,
            are_times: false,
        }
    }

    /// Says for each row whether its value is missing.
    #[must_use]
    pub fn with_missing(self, missing: &'a [bool]) -> Self {
        Self { mask: Some(missing.into()), ..self }
    }

    /// Sets the kind, which is otherwise guessed.
    #[must_use]
    pub fn with_kind(self, kind: Kind) -> Self {
        Self { kind: Some(kind), ..self }
    }

    /// Sets the bins that the column gets if it is numeric.
    #[must_use]
    pub fn with_bins(self, bins: Bins) -> Self {
        Self { bins, ..self }
    }

    pub(crate) fn rows(&self) -> usize {
        self.values.len()
    }

    /// Which rows have no value, if any has none.
    pub(crate) fn missing(&self) -> Option<Cow<'_, [bool]>> {
        match (self.mask.as_deref().filter(|mask| mask.contains(&true)), self.values.nans()) {
            (Some(mask), Some(nans)) => Some(mask.iter().zip(nans).map(|(a, b)| a | b).collect()),
            (mask, nans) => mask.map(Cow::Borrowed).or(nans.map(Cow::Owned)),
        }
    }

    pub(crate) fn take(&self, rows: &[u32]) -> NamedColumn<'static> {
        NamedColumn {
            name: self.name.clone(),
            values: self.values.take(rows),
            mask: self.mask.as_ref().map(|mask| gather(mask, rows).into()),
            bins: self.bins.clone(),
            ..*self
        }
    }
}

/// Named columns of equal length.
#[derive(Debug, Clone)]
pub struct NamedTable<'a> {
    pub(crate) columns: Vec<NamedColumn<'a>>,
    pub(crate) weights: Option<Cow<'a, [u64]>>,
}

impl<'a> NamedTable<'a> {
    /// Checks the columns.
    ///
    /// # Errors
    /// If there is no column or no row, the lengths differ, a name repeats, or bins are invalid.
    pub fn new(columns: Vec<NamedColumn<'a>>) -> Result<Self, Error> {
        let (rows, mut names) = (columns.first().map_or(0, NamedColumn::rows), HashSet::new());
        for NamedColumn { name, values, mask, bins, .. } in &columns {
            require!(names.insert(name), "two columns are named {name:?}; rename one");
            require!(
                values.len() == rows && mask.as_ref().is_none_or(|mask| mask.len() == rows),
                "column {name:?} must have {rows} rows like the first, and so must its missing marks"
            );
            require!(
                bins.is_valid(),
                "the bins of column {name:?} must be a count from 2 to a million, or rising edges"
            );
        }
        require!(rows <= MAX_ROWS, "a table may have at most {MAX_ROWS} rows");
        if rows == 0 {
            return Err(Fault::TooFewRows { least: 1, rows }.into());
        }
        Ok(Self { columns, weights: None })
    }

    /// Lets each row stand for as many equal rows as its weight says.
    ///
    /// # Errors
    /// Unless there is one positive weight a row, and they add up to at most 10¹².
    pub fn with_weights(self, weights: &'a [u64]) -> Result<Self, Error> {
        require_weights(weights, self.rows())?;
        Ok(Self { weights: Some(weights.into()), ..self })
    }

    pub(crate) fn rows(&self) -> usize {
        self.columns[0].rows()
    }

    /// The number of rows that the table stands for.
    pub(crate) fn weight(&self) -> u64 {
        self.weights.as_ref().map_or(self.rows() as u64, |weights| weights.iter().sum())
    }

    /// For each column, whether it is among `names`, which are the value of `option`.
    pub(crate) fn marks(
        &self,
        names: &[impl AsRef<str>],
        option: &str,
    ) -> Result<Vec<bool>, Error> {
        let mut unmet: HashSet<&str> = names.iter().map(AsRef::as_ref).collect();
        let marks = self.columns.iter().map(|column| unmet.remove(&*column.name)).collect();
        match unmet.iter().min() {
            Some(name) => Err(Error::Input(format!("{option}: there is no column {name:?}"))),
            None => Ok(marks),
        }
    }

    /// The table without the rows that lack a value in any of the marked columns.
    pub(crate) fn complete_in(&self, marks: &[bool]) -> Result<Cow<'_, Self>, Error> {
        let marked = self.columns.iter().zip(marks).filter(|(_, is_marked)| **is_marked);
        let gaps = marked.filter_map(|(column, _)| column.missing());
        let Some(gaps) = gaps.reduce(|a, b| a.iter().zip(&*b).map(|(a, b)| a | b).collect()) else {
            return Ok(Cow::Borrowed(self));
        };
        let rows = rows_present(&gaps);
        let table = Self::new(self.columns.iter().map(|column| column.take(&rows)).collect())?;
        let weights = self.weights.as_ref().map(|weights| gather(weights, &rows).into());
        Ok(Cow::Owned(Self { weights, ..table }))
    }
}
