//! The caller's columns, checked and gathered into X, Y and Z.

use rayon::prelude::*;

use super::categories::Categories;
use crate::base::{Error, Fault, Stream, require};
use crate::coding::gather;
use crate::math::ranks::{Order, normal_draws};
use crate::mixed::options::Transform;
use crate::table::MAX_ROWS;

/// With fewer rows, neighbours say nothing about a density.
const LEAST_ROWS_FOR_NUMBERS: usize = 5;
/// Far more than any neighbour search can make sense of.
const MAX_NUMERIC_COLUMNS: usize = 1000;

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
    pub(crate) fn rows(self) -> usize {
        match self {
            Self::Numeric(values) => values.len(),
            Self::Categorical(labels) => labels.len(),
        }
    }
}

/// Checks the columns of one question and returns the number of rows.
pub(crate) fn check(sets: &[(&str, &[Variable<'_>])]) -> Result<usize, Error> {
    let (mut rows, mut numeric) = (None, 0);
    for (name, columns) in sets {
        for (position, column) in columns.iter().enumerate() {
            if let Variable::Numeric(values) = column {
                numeric += 1;
                require!(
                    !values.iter().any(|value| value.is_infinite()),
                    "column {position} of {name} holds an infinity; use NaN or a number"
                );
            }
            let (length, expected) = (column.rows(), *rows.get_or_insert(column.rows()));
            require!(
                length == expected,
                "column {position} of {name} has {length} rows where {expected} are expected"
            );
        }
    }
    check_size(rows.unwrap_or(0), numeric)?;
    Ok(rows.unwrap_or(0))
}

pub(crate) fn check_size(rows: usize, numeric: usize) -> Result<(), Error> {
    require!(
        numeric <= MAX_NUMERIC_COLUMNS,
        "at most {MAX_NUMERIC_COLUMNS} numeric columns can be used at once, not {numeric}"
    );
    require!(rows < MAX_ROWS, "a table must have fewer than {MAX_ROWS} rows");
    let least = if numeric > 0 { LEAST_ROWS_FOR_NUMBERS } else { 2 };
    if rows < least { Err(Fault::TooFewRows { least, rows }.into()) } else { Ok(()) }
}

/// Several columns as one: their joint category, and an axis for each numeric column.
#[derive(Debug, Clone)]
pub(crate) struct VariableSet<A> {
    pub(crate) categories: Categories,
    pub(crate) axes: Vec<A>,
}

impl<A> VariableSet<A> {
    pub(crate) fn rows(&self) -> usize {
        self.categories.codes.len()
    }

    pub(crate) fn map<B>(&self, convert: impl FnMut(&A) -> B) -> VariableSet<B> {
        VariableSet {
            categories: self.categories.clone(),
            axes: self.axes.iter().map(convert).collect(),
        }
    }
}

impl<'a> VariableSet<&'a [f64]> {
    /// Whether a number is missing joins the category.
    pub(crate) fn new(columns: &[Variable<'a>], rows: usize) -> Self {
        let mut set = Self { categories: Categories::single(rows), axes: Vec::new() };
        for column in columns {
            match *column {
                Variable::Categorical(labels) => set.categories = set.categories.split(labels),
                Variable::Numeric(values) => {
                    if values.iter().any(|value| value.is_nan()) {
                        let missing: Vec<u32> = values.iter().map(|v| v.is_nan().into()).collect();
                        set.categories = set.categories.split(&missing);
                    }
                    set.axes.push(values);
                }
            }
        }
        set
    }
}

/// A numeric column that is not constant.
#[derive(Debug, Clone)]
pub(crate) struct Ranking {
    pub(crate) values: Vec<f64>,
    /// Each of 0..n once. Missing values have the highest.
    pub(crate) ranks: Vec<u32>,
    /// Tells the column's random streams from those of the others.
    pub(crate) number: usize,
}

impl Ranking {
    pub(crate) fn transformed(&self, transform: Transform, seed: u64) -> Vec<f64> {
        match transform {
            Transform::Auto => {
                normal_draws(&self.ranks, &mut Stream::Draws(self.number).open(seed))
            }
            Transform::Raw => self.values.clone(),
            Transform::Rank => self.ranks.iter().map(|&rank| f64::from(rank + 1)).collect(),
        }
    }
}

/// The three sets of columns that a question is about.
#[derive(Debug, Clone)]
pub(crate) struct Sample<A> {
    pub(crate) x: VariableSet<A>,
    pub(crate) y: VariableSet<A>,
    pub(crate) z: VariableSet<A>,
}

impl<A> Sample<A> {
    pub(crate) fn rows(&self) -> usize {
        self.x.rows()
    }

    pub(crate) fn map<B>(&self, convert: impl Fn(&A) -> B + Sync) -> Sample<B>
    where
        A: Sync,
        B: Send,
    {
        let convert = |set: &VariableSet<A>| VariableSet {
            categories: set.categories.clone(),
            axes: set.axes.par_iter().map(&convert).collect(),
        };
        let (x, (y, z)) = rayon::join(
            || convert(&self.x),
            || rayon::join(|| convert(&self.y), || convert(&self.z)),
        );
        Sample { x, y, z }
    }
}

/// Whether X and Y keep their places.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sides {
    AsGiven,
    /// Put in an order that depends on their contents alone, so that a swap changes nothing.
    /// The side with fewer categories becomes X: regression frees it best from Z.
    Canonical,
}

impl Sample<Ranking> {
    /// The sets have been checked. Also says whether X and Y were swapped.
    pub(crate) fn new([x, y, z]: [&[Variable<'_>]; 3], sides: Sides, seed: u64) -> (Self, bool) {
        let rows = x[0].rows();
        let [x, y, z] = [x, y, z].map(|columns| {
            let mut set = VariableSet::new(columns, rows);
            set.axes.retain(|values| varies(values));
            set
        });
        let Sample { mut x, mut y, mut z } = Sample { x, y, z }.map(|&values| {
            let order = Order::new(values);
            (order.fingerprint(), order, values)
        });
        for set in [&mut x, &mut y, &mut z] {
            set.axes.sort_by_key(|axis| axis.0);
        }
        let key = |set: &VariableSet<(u64, Order, &[f64])>| {
            let axes: Vec<u64> = set.axes.iter().map(|axis| axis.0).collect();
            (set.categories.count, axes, set.categories.fingerprint())
        };
        let is_swapped = sides == Sides::Canonical && key(&y) < key(&x);
        if is_swapped {
            (x, y) = (y, x);
        }

        let mut numbers = 0..;
        let [x, y, z] = [x, y, z].map(|set| {
            let axes =
                set.axes.into_iter().zip(&mut numbers).map(|((_, order, values), number)| {
                    let ranks = order.ranks(&mut Stream::Ties(number).open(seed));
                    Ranking { values: values.to_vec(), ranks, number }
                });
            VariableSet { categories: set.categories, axes: axes.collect() }
        });
        (Self { x, y, z }, is_swapped)
    }
}

pub(crate) fn varies(values: &[f64]) -> bool {
    let mut present = values.iter().filter(|value| !value.is_nan());
    present.next().is_some_and(|first| present.any(|value| value != first))
}

impl VariableSet<Vec<f64>> {
    /// The set in which each row has its source's values. Some categories may no longer occur.
    pub(crate) fn take(&self, permutation: &[u32]) -> Self {
        let mut taken = self.map(|axis| gather(axis, permutation));
        taken.categories.codes = gather(&self.categories.codes, permutation);
        taken
    }
}
