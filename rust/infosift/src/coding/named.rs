//! A table as its owner holds it: named columns of numbers or categories.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::iter::repeat_n;

use super::bins::Bins;
use super::values::{Number, Values, gather, rows_present};
use crate::base::{Error, Fault, require};
use crate::table::{MAX_ROWS, MAX_WEIGHT};

/// The key of a missing value.
pub(super) const GAP: u64 = u64::MAX;

/// Whether a column's values are labels or amounts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Kind {
    /// Values are only equal or not.
    Categorical,
    /// Values are few and ordered, as a rating's are. Both their order and their labels are tried.
    Ordinal,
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
    pub(crate) is_kept: bool,
    /// Its numbers stand for labels in the order in which those first occur.
    pub(crate) is_numbered_as_met: bool,
    /// One for each distinct value, in their order. Empty unless the column holds text.
    pub(crate) texts: Cow<'a, [String]>,
}

impl<'a> NamedColumn<'a> {
    /// Borrows numbers, among which NaN is missing.
    ///
    /// They are [`Kind::Ordinal`] if at most 20 are distinct and some repeat.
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
        Self { mask: Some(mask.into()), is_numbered_as_met: true, ..column }
    }

    /// Like [`Self::categories`], but keeps the text, whose spelling shows wrong cells.
    pub fn texts<'t>(name: &str, cells: impl IntoIterator<Item = Option<&'t str>>) -> Self {
        let (cells, mut seen) = (Vec::from_iter(cells), HashSet::new());
        let texts = cells.iter().flatten().filter(|&&text| seen.insert(text));
        let texts = texts.map(|&text| text.to_owned()).collect();
        Self { texts, ..Self::categories(name, cells) }
    }

    /// Says that the numbers stand for text: one for each distinct number, in rising order.
    #[must_use]
    pub fn with_texts(self, texts: &'a [String]) -> Self {
        Self { texts: texts.into(), ..self }
    }

    fn of(name: &str, values: Values<'a>) -> Self {
        Self {
            name: name.into(),
            values,
            mask: None,
            kind: None,
            bins: Bins::Auto,
            are_times: false,
            is_kept: false,
            is_numbered_as_met: false,
            texts: Cow::default(),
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
        Self { kind: Some(kind), is_kept: self.is_kept || kind == Kind::Numeric, ..self }
    }

    /// Keeps the column even if it looks like an identifier of the rows, as [`Kind::Numeric`] does.
    #[must_use]
    pub fn kept(self) -> Self {
        Self { is_kept: true, ..self }
    }

    /// Sets the bins that the column gets if it is numeric.
    #[must_use]
    pub fn with_bins(self, bins: Bins) -> Self {
        Self { bins, ..self }
    }

    pub(crate) fn rows(&self) -> usize {
        self.values.len()
    }

    fn require_rows(&self, rows: usize) -> Result<(), Error> {
        require!(
            self.rows() == rows && self.mask.as_ref().is_none_or(|mask| mask.len() == rows),
            "column {:?} must have {rows} rows like the first, and so must its missing marks",
            self.name
        );
        Ok(())
    }

    /// Which rows have no value, if any has none.
    pub(crate) fn missing(&self) -> Option<Cow<'_, [bool]>> {
        match (self.mask.as_deref().filter(|mask| mask.contains(&true)), self.values.nans()) {
            (Some(mask), Some(nans)) => Some(mask.iter().zip(nans).map(|(a, b)| a | b).collect()),
            (mask, nans) => mask.map(Cow::Borrowed).or(nans.map(Cow::Owned)),
        }
    }

    /// An integer that sorts as the row's value does, for a look at a few rows.
    #[inline(always)]
    pub(super) fn key(&self, row: usize) -> u64 {
        if self.mask.as_ref().is_some_and(|mask| mask[row]) { GAP } else { self.values.key(row) }
    }

    pub(crate) fn take(&self, rows: &[u32]) -> NamedColumn<'static> {
        NamedColumn {
            name: self.name.clone(),
            values: self.values.take(rows),
            mask: self.mask.as_ref().map(|mask| gather(mask, rows).into()),
            bins: self.bins.clone(),
            texts: Cow::default(),
            ..*self
        }
    }
}

/// Named columns of equal length, with what is known of how their rows count. Every job takes one.
#[derive(Debug, Clone)]
pub struct NamedTable<'a> {
    pub(crate) columns: Vec<NamedColumn<'a>>,
    pub(crate) counts: Option<Vec<u64>>,
    pub(crate) weights: Option<NamedColumn<'a>>,
    pub(crate) groups: Option<NamedColumn<'a>>,
    /// `None` leaves it to be judged from the rows.
    pub(crate) series: Option<bool>,
}

impl<'a> NamedTable<'a> {
    /// Checks the columns.
    ///
    /// # Errors
    /// If there is no column or no row, the lengths differ, a name repeats, or bins are invalid.
    pub fn new(columns: Vec<NamedColumn<'a>>) -> Result<Self, Error> {
        let (rows, mut names) = (columns.first().map_or(0, NamedColumn::rows), HashSet::new());
        for column @ NamedColumn { name, bins, .. } in &columns {
            require!(names.insert(name), "two columns are named {name:?}; rename one");
            column.require_rows(rows)?;
            require!(
                bins.is_valid(),
                "the bins of column {name:?} must be a count from 2 to a million, or rising edges"
            );
        }
        require!(rows <= MAX_ROWS, "a table may have at most {MAX_ROWS} rows");
        if rows == 0 {
            return Err(Fault::TooFewRows { least: 1, rows }.into());
        }
        Ok(Self { columns, counts: None, weights: None, groups: None, series: None })
    }

    /// Lets each row stand for as many observations as its count says, as in an aggregated table.
    ///
    /// # Errors
    /// Unless the counts are whole numbers from 0 that add up to at most 10¹², or with weights.
    pub fn with_counts(self, counts: NamedColumn<'_>) -> Result<Self, Error> {
        let values = self.amounts(&counts, "counts")?;
        require!(
            values.iter().all(|count| count.fract() == 0.0)
                && values.iter().sum::<f64>() <= MAX_WEIGHT as f64,
            "counts: column '{}' must count rows, so it needs whole numbers that add up to at \
             most {MAX_WEIGHT}; for relative importance, use weights",
            counts.name
        );
        Ok(Self { counts: Some(values.into_iter().map(|count| count as u64).collect()), ..self })
    }

    /// Gives the rows their relative importance, as survey and class weights do. Multiplying them
    /// all by a constant changes nothing.
    ///
    /// # Errors
    /// Unless the weights are finite numbers from 0, or with counts.
    pub fn with_weights(self, weights: NamedColumn<'a>) -> Result<Self, Error> {
        self.amounts(&weights, "weights")?;
        Ok(Self { weights: Some(weights), ..self })
    }

    /// Names each row's unit, such as a patient, so that evidence is counted by unit. Rows that
    /// lack a unit are one unit together.
    ///
    /// # Errors
    /// If the column has another length than the table.
    pub fn with_groups(self, groups: NamedColumn<'a>) -> Result<Self, Error> {
        groups.require_rows(self.rows())?;
        Ok(Self { groups: Some(groups), ..self })
    }

    /// Says that the rows are a series in time order, or that they are independent. Otherwise each
    /// job judges whether they follow their neighbours or are copies, and counts them accordingly.
    #[must_use]
    pub fn with_series(self, is_series: bool) -> Self {
        Self { series: Some(is_series), ..self }
    }

    fn amounts(&self, column: &NamedColumn<'_>, option: &str) -> Result<Vec<f64>, Error> {
        column.require_rows(self.rows())?;
        let (values, name) = (column.floats_from(0, None), &column.name);
        require!(
            self.counts.is_none() && self.weights.is_none(),
            "choose weights or counts, not both; for both at once, weight by their product"
        );
        require!(
            !column.holds_labels()
                && !column.are_times
                && values.iter().all(|value| (0.0..f64::INFINITY).contains(value)),
            "{option}: column '{name}' must hold finite numbers from 0, with none missing"
        );
        require!(
            values.iter().any(|&value| value > 0.0),
            "{option}: column '{name}' is zero in every row, so no rows are left"
        );
        Ok(values)
    }

    pub(crate) fn rows(&self) -> usize {
        self.columns[0].rows()
    }

    /// The number of rows that the table stands for.
    pub(crate) fn observations(&self) -> u64 {
        self.counts.as_ref().map_or(self.rows() as u64, |counts| counts.iter().sum())
    }

    /// Each row's position as many times as its count says, for a job that writes the rows out.
    pub(crate) fn counted_rows(
        &self,
        most_cells: u64,
        job: &str,
    ) -> Result<Option<Vec<u32>>, Error> {
        let Some(counts) = &self.counts else { return Ok(None) };
        let (rows, most) = (self.observations(), most_cells / self.columns.len() as u64);
        require!(
            rows <= most,
            "counts: they stand for {rows} rows, and {job} of these columns takes at most {most} \
             observations; choose fewer columns, or scale the counts down"
        );
        Ok(Some((0..).zip(counts).flat_map(|(row, &n)| repeat_n(row, n as usize)).collect()))
    }

    /// The weights, scaled to add up to Kish's effective number of rows, (Σw)² / Σw².
    pub(crate) fn effective_weights(&self) -> Option<Vec<f64>> {
        let weights = self.weights.as_ref()?.floats_from(0, None);
        let largest = weights.iter().copied().fold(0.0, f64::max);
        let shares = || weights.iter().map(|weight| weight / largest);
        let scale = shares().sum::<f64>() / shares().map(|share| share * share).sum::<f64>();
        Some(shares().map(|share| share * scale).collect())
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

    /// The rows that have a weight or count, and a value in each marked column, unless all do.
    pub(crate) fn rows_in_use(&self, marks: &[bool]) -> Result<Option<Vec<u32>>, Error> {
        let marked = self.columns.iter().zip(marks).filter(|(_, is_marked)| **is_marked);
        let gaps = marked.filter_map(|(column, _)| column.missing());
        let weights = self.weights.iter().map(|weights| weights.floats_from(0, None));
        let unweighted = weights.map(|all| all.iter().map(|&weight| weight == 0.0).collect());
        let uncounted = self.counts.iter().map(|all| all.iter().map(|&count| count == 0).collect());
        let unused = gaps.chain(unweighted).chain(uncounted).filter(|rows| rows.contains(&true));
        let unused = unused.reduce(|a, b| a.iter().zip(&*b).map(|(a, b)| a | b).collect());
        match unused.as_deref().map(rows_present) {
            Some(rows) if rows.is_empty() => Err(Fault::TooFewRows { least: 1, rows: 0 }.into()),
            rows => Ok(rows),
        }
    }

    /// `rows` must not be empty.
    pub(crate) fn take(&self, rows: &[u32]) -> NamedTable<'static> {
        NamedTable {
            columns: self.columns.iter().map(|column| column.take(rows)).collect(),
            counts: self.counts.as_ref().map(|counts| gather(counts, rows)),
            weights: self.weights.as_ref().map(|weights| weights.take(rows)),
            groups: self.groups.as_ref().map(|groups| groups.take(rows)),
            series: self.series,
        }
    }
}
