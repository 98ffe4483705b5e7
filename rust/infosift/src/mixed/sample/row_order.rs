//! An order of the rows that depends on their contents alone.
//!
//! Ties are broken by draws that go out row by row. In this order, a shuffled table gets the same
//! draws. Renaming categories, reordering columns or bending a numeric one does not change it.

use rayon::prelude::*;

use super::categories::Categories;
use super::variables::{Variable, check_table};
use crate::base::Error;
use crate::math::ranks::{Order, mix};

/// How often each category is renamed after the rows that have it.
const RENAMINGS: usize = 2;

/// The rows, sorted so that any shuffle of the table gives the same table.
///
/// # Errors
/// If the columns differ in length, hold an infinity or have too few rows.
#[doc(hidden)]
pub fn row_order(columns: &[Variable<'_>]) -> Result<Vec<u32>, Error> {
    Ok(sorted_rows(columns, check_table(&[("the table", columns)])?))
}

fn sorted_rows(columns: &[Variable<'_>], rows: usize) -> Vec<u32> {
    let classes: Vec<Categories> = columns.par_iter().map(|column| classes(column, rows)).collect();
    let mut hashes = vec![0u64; rows];
    for _ in 0..RENAMINGS {
        let before = hashes.clone();
        for (column, Categories { codes, count }) in columns.iter().zip(&classes) {
            // A number is named by its rank too. A label is arbitrary.
            let is_numeric = u32::from(matches!(column, Variable::Numeric(_)));
            let mut names: Vec<u64> =
                (0..*count as u32).map(|c| mix((c * is_numeric).into())).collect();
            for (&code, &hash) in codes.iter().zip(&before) {
                names[code as usize] = names[code as usize].wrapping_add(mix(hash ^ 1));
            }
            // Without a name for the column, rows with the ranks (3, 7) and (7, 3) would tie.
            let own = names.iter().fold(0, |sum: u64, &name| sum.wrapping_add(mix(name)));
            for (hash, &code) in hashes.iter_mut().zip(codes) {
                *hash = hash.wrapping_add(mix(names[code as usize] ^ own));
            }
        }
    }
    // Different rows have one hash only in a symmetric table. Their values then decide.
    let values = |row: u32| {
        columns.iter().zip(&classes).map(move |(column, classes)| match column {
            Variable::Categorical(labels) => labels[row as usize],
            Variable::Numeric(_) => classes.codes[row as usize],
        })
    };
    let mut keyed: Vec<(u64, u32)> = hashes.into_iter().zip(0..).collect();
    keyed.par_sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| values(a.1).cmp(values(b.1))));
    keyed.into_iter().map(|(_, row)| row).collect()
}

fn classes(column: &Variable<'_>, rows: usize) -> Categories {
    match column {
        Variable::Categorical(labels) => Categories::single(rows).split(labels),
        Variable::Numeric(values) => {
            let codes = Order::new(values).dense_ranks();
            Categories { count: codes.iter().max().map_or(0, |&last| last as usize + 1), codes }
        }
    }
}

/// A copy of a column, with its rows in [`row_order`].
pub(crate) enum SortedColumn {
    Numeric(Vec<f64>),
    Categorical(Vec<u32>),
}

impl SortedColumn {
    /// Copies of these sets, which have been checked and have this many rows.
    pub(crate) fn of<const N: usize>(sets: [&[Variable<'_>]; N], rows: usize) -> [Vec<Self>; N] {
        let order = sorted_rows(&sets.concat(), rows);
        let rows = || order.iter().map(|&row| row as usize);
        let copy = |column: &Variable<'_>| match column {
            Variable::Numeric(values) => Self::Numeric(rows().map(|row| values[row]).collect()),
            Variable::Categorical(codes) => {
                Self::Categorical(rows().map(|row| codes[row]).collect())
            }
        };
        sets.map(|set| set.par_iter().map(copy).collect())
    }

    pub(crate) fn variables(set: &[Self]) -> Vec<Variable<'_>> {
        let each = set.iter().map(|column| match column {
            Self::Numeric(values) => Variable::Numeric(values),
            Self::Categorical(labels) => Variable::Categorical(labels),
        });
        each.collect()
    }
}
