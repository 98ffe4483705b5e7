//! An order of the rows that depends on their contents alone.
//!
//! Ties are broken by draws that go out row by row. In this order, a shuffled table gets the same
//! draws. Renaming categories, reordering columns or bending a numeric one does not change it.

use std::sync::Arc;

use rayon::prelude::*;

use super::categories::Categories;
use super::constants::RENAMINGS;
use super::variate::{Variable, Variate};
use crate::math::ranks::{Order, mix};

/// The rows, sorted so that any shuffle of the table gives the same table.
pub(super) fn row_order(columns: &[Arc<Variate>]) -> Vec<u32> {
    let classes: Vec<Categories> = columns.par_iter().map(|column| classes(column)).collect();
    let mut hashes = vec![0u64; classes[0].codes.len()];
    for _ in 0..RENAMINGS {
        let before = hashes.clone();
        for (column, Categories { codes, count }) in columns.iter().zip(&classes) {
            // A number is named by its rank too. A label is arbitrary.
            let is_numeric = u32::from(column.numbers().is_some());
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
        columns.iter().zip(&classes).map(move |(column, classes)| match column.variable() {
            Variable::Categorical(labels) => labels[row as usize],
            Variable::Numeric(_) => classes.codes[row as usize],
        })
    };
    // The hashes sort fastest as floats, and the second sort then finds next to nothing to do.
    let rounded = Vec::from_iter(hashes.iter().map(|&hash| hash as f64));
    let mut rows = Vec::from_iter(Order::new(&rounded).present_rows());
    let hash = |row: u32| hashes[row as usize];
    rows.sort_by(|&a, &b| hash(a).cmp(&hash(b)).then_with(|| values(a).cmp(values(b))));
    rows
}

fn classes(column: &Variate) -> Categories {
    match column.variable() {
        Variable::Categorical(labels) => Categories::of(labels),
        Variable::Numeric(values) => {
            let codes = Order::new(values).dense_ranks();
            Categories { count: codes.iter().max().map_or(0, |&last| last as usize + 1), codes }
        }
    }
}
