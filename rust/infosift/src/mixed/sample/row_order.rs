//! An order of the rows that depends on their contents alone.
//!
//! Ties are broken by draws that go out row by row. In this order, a shuffled table gets the same
//! draws. Renaming categories, reordering columns or bending a numeric one does not change it.

use rayon::prelude::*;

use super::categories::Categories;
use super::variables::Variable;
use crate::math::ranks::{Order, mix};

/// How often each category is renamed after the rows that have it.
const RENAMINGS: usize = 2;

/// The rows, sorted so that any shuffle of the table gives the same table.
pub(crate) fn row_order(columns: &[Variable<'_>]) -> Vec<u32> {
    let rows = columns[0].rows();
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
