//! The columns that can be in a graph, and why the others cannot.

use std::borrow::Cow;
use std::collections::HashMap;

use rayon::prelude::*;

use crate::base::{Control, Doubt, Error, require};
use crate::coding::{Feature, Kind, NamedColumn, NamedTable, OnCopies, Screen, Unusable};
use crate::math::Order;
use crate::mixed::{Variable, autocorrelation};
use crate::table::{Code, Column, with_codes};

/// With fewer rows, two columns may well agree, or one never repeat, by chance.
const LEAST_ROWS_TO_JUDGE: usize = 20;
/// A table that is sorted by a related column seldom gives a higher autocorrelation.
const DRIFT: f64 = 0.8;

pub(crate) struct Node<'a> {
    pub(crate) name: &'a str,
    /// The categories, or for numbers the lower half, the upper half and the missing values,
    /// numbered as they first occur.
    pub(crate) codes: Vec<u32>,
    pub(crate) levels: usize,
    /// The numbers, NaN where missing. Empty for categories.
    pub(crate) values: Vec<f64>,
    /// For numbers, each row's middle rank as a share of the rows present; NaN for the others.
    pub(crate) quantiles: Vec<f64>,
    /// Empty if no value is missing.
    pub(crate) missing: Vec<bool>,
    is_identifier: bool,
}

impl<'a> Node<'a> {
    fn new(column: &'a NamedColumn<'_>, feature: &Feature) -> Result<Self, Error> {
        let (name, is_numeric) = (&*column.name, feature.kind == Kind::Numeric);
        let values = if is_numeric { column.relative_floats() } else { Vec::new() };
        require!(
            !values.iter().any(|value| value.is_infinite()),
            "column '{name}' holds an infinity; replace it with a number or a missing value"
        );
        let quantiles = quantiles(&values);
        let codes = if is_numeric {
            renumbered(quantiles.iter().map(|&u| if u.is_nan() { 2 } else { (u > 0.5).into() }))
        } else {
            let labels = feature.codings[0].column();
            with_codes!(labels, |codes| renumbered(codes.iter().map(|code| code.index() as u32)))
        };
        let levels = codes.iter().max().map_or(0, |&code| code as usize + 1);
        let missing = column.missing().unwrap_or_default().into_owned();
        let present = codes.len() - missing.iter().filter(|&&is_missing| is_missing).count();
        let is_identifier = present >= LEAST_ROWS_TO_JUDGE
            && match column.kind {
                _ if column.holds_labels() => 2 * levels > present && levels > LEAST_ROWS_TO_JUDGE,
                None if is_numeric => feature.id_like || !column.are_times && counts_rows(&values),
                _ => false,
            };
        Ok(Self { name, codes, levels, values, quantiles, missing, is_identifier })
    }

    pub(crate) fn variable(&self) -> Variable<'_> {
        match self.is_numeric() {
            true => Variable::Numeric(&self.values),
            false => Variable::Categorical(&self.codes),
        }
    }

    pub(crate) fn is_numeric(&self) -> bool {
        !self.quantiles.is_empty()
    }

    /// Whether it holds numbers that follow the row before, and are not merely sorted.
    pub(crate) fn drifts(&self) -> bool {
        let ranks = Vec::from_iter(self.quantiles.iter().filter(|u| !u.is_nan()).map(|u| u - 0.5));
        let is_sorted = ranks.is_sorted() || ranks.iter().rev().is_sorted();
        ranks.len() >= LEAST_ROWS_TO_JUDGE && !is_sorted && autocorrelation(&ranks, 1) > DRIFT
    }

    pub(crate) fn column(&self) -> Result<Column<'_>, Error> {
        Column::new(&self.codes)
    }

    /// The same categories under other labels, or numbers in the same or the opposite order.
    fn duplicates(&self, other: &Self) -> bool {
        let agree = |image: fn(f64) -> f64| {
            let mut pairs = self.quantiles.iter().zip(&other.quantiles);
            pairs.all(|(&u, &v)| (image(u) - v).abs() < 1e-12 || u.is_nan() && v.is_nan())
        };
        self.codes.len() >= LEAST_ROWS_TO_JUDGE
            && match (self.is_numeric(), other.is_numeric()) {
                (false, false) => self.codes == other.codes,
                (true, true) => agree(|u| u) || agree(|u| 1.0 - u),
                _ => false,
            }
    }
}

/// Each column that is left out, and why.
pub(crate) type SetAside = Vec<(String, Unusable)>;

/// Parts the columns into nodes and those set aside. Of two duplicates the first stays.
/// Last comes the [`repeated_share`] of the rows.
pub(crate) fn usable<'a>(
    table: &'a NamedTable<'_>,
    control: &Control,
) -> Result<(Vec<Node<'a>>, SetAside, Option<f64>), Error> {
    let is_target = vec![false; table.columns.len()];
    let Screen { features, doubts, .. } =
        Screen::new(Cow::Borrowed(table), &is_target, OnCopies::Group, control)?;
    let repeated_share = doubts.into_iter().find_map(|doubt| match doubt {
        Doubt::CopiedRows { share } => Some(share),
        _ => None,
    });
    let columns: Vec<_> = (table.columns.par_iter().zip(features))
        .map(|(column, feature)| control.check().and_then(|()| Node::new(column, &feature)))
        .collect();
    let (mut nodes, mut set_aside) = (Vec::<Node<'_>>::new(), Vec::new());
    for column in columns {
        control.check()?;
        let column = column?;
        let reason = if column.levels < 2 {
            Some(Unusable::Constant)
        } else if column.is_identifier {
            Some(Unusable::Identifier)
        } else {
            let original = nodes.iter().find(|node| column.duplicates(node));
            original.map(|node| Unusable::DuplicateOf(node.name.to_owned()))
        };
        match reason {
            Some(reason) => set_aside.push((column.name.to_owned(), reason)),
            None => nodes.push(column),
        }
    }
    Ok((nodes, set_aside, repeated_share))
}

/// Whether the values are consecutive whole numbers, in any order.
fn counts_rows(values: &[f64]) -> bool {
    values.iter().all(|value| value.fract() == 0.0) && {
        let mut sorted = values.to_vec();
        sorted.sort_unstable_by(f64::total_cmp);
        sorted.windows(2).all(|pair| pair[1] - pair[0] == 1.0)
    }
}

/// Codes from 0, in the order in which the labels first occur.
pub(crate) fn renumbered(labels: impl Iterator<Item = u32>) -> Vec<u32> {
    let (mut small, mut large, mut levels) = ([None; 256], HashMap::new(), 0);
    let mut next = || {
        levels += 1;
        levels - 1
    };
    labels
        .map(|label| match small.get_mut(label as usize) {
            Some(code) => *code.get_or_insert_with(&mut next),
            None => *large.entry(label).or_insert_with(&mut next),
        })
        .collect()
}

fn quantiles(values: &[f64]) -> Vec<f64> {
    let present: Vec<_> = values.iter().copied().filter(|value| !value.is_nan()).collect();
    let mut shares = Order::new(&present).quantiles().into_iter();
    let share = |value: &f64| if value.is_nan() { None } else { shares.next() };
    values.iter().map(share).map(|share| share.unwrap_or(f64::NAN)).collect()
}
