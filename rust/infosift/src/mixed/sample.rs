//! The caller's columns, checked and gathered into X, Y and Z.

use rayon::prelude::*;

use super::levels::Levels;
use super::options::Transform;
use super::order::{Order, fingerprint, normal_draws};
use super::random::Stream;
use crate::error::{Error, require};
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

/// Checks the columns and returns the number of rows.
pub(super) fn check(groups: &[(&str, &[Variable<'_>])]) -> Result<usize, Error> {
    let (mut rows, mut numeric) = (None, 0);
    for (name, columns) in groups {
        for (position, column) in columns.iter().enumerate() {
            let length = match column {
                Variable::Categorical(labels) => labels.len(),
                Variable::Numeric(values) => {
                    numeric += 1;
                    require!(
                        !values.iter().any(|value| value.is_infinite()),
                        "column {position} of {name} holds an infinity; use NaN or a number"
                    );
                    values.len()
                }
            };
            let expected = *rows.get_or_insert(length);
            require!(
                length == expected,
                "column {position} of {name} has {length} rows where {expected} are expected"
            );
        }
    }
    let rows = rows.unwrap_or(0);
    let least = if numeric > 0 { LEAST_ROWS_FOR_NUMBERS } else { 2 };
    require!(rows >= least, "too few rows: these columns need at least {least}, not {rows}");
    require!(rows < MAX_ROWS, "a table must have fewer than {MAX_ROWS} rows");
    require!(
        numeric <= MAX_NUMERIC_COLUMNS,
        "at most {MAX_NUMERIC_COLUMNS} numeric columns can be used at once, not {numeric}"
    );
    Ok(rows)
}

/// Several columns as one: their joint category, and an axis for each numeric column.
#[derive(Debug, Clone)]
pub(super) struct Group<A> {
    pub(super) levels: Levels,
    pub(super) axes: Vec<A>,
}

impl<A> Group<A> {
    pub(super) fn rows(&self) -> usize {
        self.levels.codes.len()
    }

    pub(super) fn map<B>(&self, convert: impl FnMut(&A) -> B) -> Group<B> {
        Group { levels: self.levels.clone(), axes: self.axes.iter().map(convert).collect() }
    }
}

impl<'a> Group<&'a [f64]> {
    /// Whether a number is missing joins the category.
    pub(super) fn new(columns: &[Variable<'a>], rows: usize) -> Self {
        let mut group = Self { levels: Levels::single(rows), axes: Vec::new() };
        for column in columns {
            match *column {
                Variable::Categorical(labels) => group.levels = group.levels.split(labels),
                Variable::Numeric(values) => {
                    if values.iter().any(|value| value.is_nan()) {
                        let missing: Vec<u32> = values.iter().map(|v| v.is_nan().into()).collect();
                        group.levels = group.levels.split(&missing);
                    }
                    group.axes.push(values);
                }
            }
        }
        group
    }
}

/// A numeric column that is not constant.
#[derive(Debug, Clone)]
pub(super) struct Axis {
    pub(super) values: Vec<f64>,
    /// Each of 0..n once. Missing values have the highest.
    pub(super) ranks: Vec<u32>,
    /// Tells the column's random streams from those of the others.
    pub(super) number: usize,
}

impl Axis {
    pub(super) fn transformed(&self, transform: Transform, seed: u64) -> Vec<f64> {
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
pub(super) struct Sample<A> {
    pub(super) x: Group<A>,
    pub(super) y: Group<A>,
    pub(super) z: Group<A>,
}

impl<A> Sample<A> {
    pub(super) fn rows(&self) -> usize {
        self.x.rows()
    }

    pub(super) fn map<B>(&self, convert: impl Fn(&A) -> B + Sync) -> Sample<B>
    where
        A: Sync,
        B: Send,
    {
        let convert = |group: &Group<A>| Group {
            levels: group.levels.clone(),
            axes: group.axes.par_iter().map(&convert).collect(),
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
pub(super) enum Sides {
    AsGiven,
    /// Put in an order that depends on their contents alone, so that a swap changes nothing.
    /// The side with fewer categories becomes X: regression frees it best from Z.
    Canonical,
}

impl Sample<Axis> {
    pub(super) fn new(
        [x, y, z]: [&[Variable<'_>]; 3],
        sides: Sides,
        seed: u64,
    ) -> Result<Self, Error> {
        require!(!x.is_empty() && !y.is_empty(), "x and y each need at least one column");
        let rows = check(&[("x", x), ("y", y), ("z", z)])?;
        let [x, y, z] = [x, y, z].map(|columns| {
            let mut group = Group::new(columns, rows);
            group.axes.retain(|values| varies(values));
            group
        });
        let Sample { mut x, mut y, mut z } = Sample { x, y, z }.map(|&values| {
            let order = Order::new(values);
            (order.fingerprint(), order, values)
        });
        for group in [&mut x, &mut y, &mut z] {
            group.axes.sort_by_key(|axis| axis.0);
        }
        let key = |group: &Group<(u64, Order, &[f64])>| {
            let axes: Vec<u64> = group.axes.iter().map(|axis| axis.0).collect();
            (group.levels.count, axes, fingerprint((0..).zip(group.levels.codes.iter().copied())))
        };
        if sides == Sides::Canonical && key(&y) < key(&x) {
            (x, y) = (y, x);
        }

        let mut numbers = 0..;
        let [x, y, z] = [x, y, z].map(|group| {
            let axes =
                group.axes.into_iter().zip(&mut numbers).map(|((_, order, values), number)| {
                    let ranks = order.ranks(&mut Stream::Ties(number).open(seed));
                    Axis { values: values.to_vec(), ranks, number }
                });
            Group { levels: group.levels, axes: axes.collect() }
        });
        Ok(Self { x, y, z })
    }
}

fn varies(values: &[f64]) -> bool {
    let mut present = values.iter().filter(|value| !value.is_nan());
    present.next().is_some_and(|first| present.any(|value| value != first))
}

impl Group<Vec<f64>> {
    /// The group in which each row has its donor's values. Some levels may no longer occur.
    pub(super) fn take(&self, donors: &[u32]) -> Self {
        let mut taken = self.map(|axis| donors.iter().map(|&row| axis[row as usize]).collect());
        taken.levels.codes = donors.iter().map(|&row| self.levels.codes[row as usize]).collect();
        taken
    }
}
