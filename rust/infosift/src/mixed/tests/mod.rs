//! Tests of each fast path against its definition.

mod analytic;
mod estimates;
mod independence;
mod neighbors;
mod oracle;

use proptest::collection::vec;
use proptest::prelude::*;

use super::Variable;

/// A label for each row, and the numeric columns.
pub(super) type Columns = (Vec<u32>, Vec<Vec<f64>>);

pub(super) fn variables(set: &Columns) -> Vec<Variable<'_>> {
    let numeric = set.1.iter().map(|axis| Variable::Numeric(axis));
    numeric.chain([Variable::Categorical(&set.0)]).collect()
}

fn labels(rows: usize) -> impl Strategy<Value = Vec<u32>> {
    prop_oneof![Just(1u32), Just(2), Just(9)].prop_flat_map(move |n| vec(0..n, rows))
}

fn ranks(rows: usize) -> impl Strategy<Value = Vec<f64>> {
    Just((0..rows).map(|rank| rank as f64).collect::<Vec<_>>()).prop_shuffle()
}

/// X, Y and Z, each with labels and up to two numeric columns.
fn groups_of<S>(most_rows: usize, axis: fn(usize) -> S) -> impl Strategy<Value = [Columns; 3]>
where
    S: Strategy<Value = Vec<f64>>,
{
    (8..most_rows)
        .prop_flat_map(move |rows| [(); 3].map(|()| (labels(rows), vec(axis(rows), 0..3))))
}

/// Each numeric column is a permutation of the ranks.
pub(super) fn untied_sets(most_rows: usize) -> impl Strategy<Value = [Columns; 3]> {
    groups_of(most_rows, ranks)
}

/// Numbers tie, go missing, and reach both ends of what a float can hold.
fn awkward_sets() -> impl Strategy<Value = [Columns; 3]> {
    groups_of(50, |rows| {
        let edges = prop::sample::select(&[f64::NAN, 0.0, -0.0, 5e-324, f64::MAX, f64::MIN][..]);
        prop_oneof![
            vec(prop_oneof![-1.0..1.0, edges.clone()], rows),
            vec(prop_oneof![Just(f64::NAN), (0..3).prop_map(f64::from)], rows),
            vec(prop::num::f64::NORMAL, rows),
            edges.prop_map(move |value| vec![value; rows]),
            ranks(rows),
        ]
    })
}

fn any_options() -> impl Strategy<Value = super::EstimateOptions> {
    use super::Neighbors::{self, Count, Share};
    use super::{Estimator::*, Transform};
    let estimator = prop::sample::select(&[Auto, Cmih, Cmih, Fp, Ms, Ravk, Lh][..]);
    let neighbors = prop_oneof![
        Just(Neighbors::Auto),
        (1..8usize).prop_map(Count),
        (0.01..0.99).prop_map(Share)
    ];
    let transform = prop::sample::select(&[Transform::Auto, Transform::Raw, Transform::Rank][..]);
    (estimator, neighbors, transform, any::<u64>()).prop_map(
        |(estimator, neighbors, transform, seed)| super::EstimateOptions {
            estimator,
            neighbors,
            transform,
            seed,
            ..Default::default()
        },
    )
}
