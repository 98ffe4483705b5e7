//! Tests of each fast path against its definition.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::Rng;
use statrs::function::gamma::digamma;

use super::donors::Donors;
use super::radii::{Cell, Coordinate};
use super::random::Stream;
use super::sample::{Sample, Sides};
use super::tree::{KdTree, Nearest};
use super::{EstimateOptions, Neighbors, Scheme, Transform, Variable, cmi};
use crate::Control;

pub(crate) fn seeded(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(0);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

fn distance(axes: &[impl AsRef<[f64]>], a: usize, b: usize) -> f64 {
    axes.iter().map(|axis| (axis.as_ref()[a] - axis.as_ref()[b]).abs()).fold(0.0, f64::max)
}

/// The distance from `row` to the k-th nearest other one of `rows`.
fn radius(axes: &[impl AsRef<[f64]>], rows: &[usize], row: usize, k: usize) -> f64 {
    let mut distances: Vec<f64> = rows.iter().map(|&other| distance(axes, row, other)).collect();
    *distances.select_nth_unstable_by(k, f64::total_cmp).1
}

fn entropy_by_definition(groups: &[&(Vec<u32>, Vec<Vec<f64>>)], k: usize) -> f64 {
    let n = groups[0].0.len();
    let axes: Vec<&Vec<f64>> = groups.iter().flat_map(|group| &group.1).collect();
    let of_row = |row: usize| {
        let same = |&other: &usize| groups.iter().all(|group| group.0[other] == group.0[row]);
        let cell: Vec<usize> = (0..n).filter(same).collect();
        let (m, k) = (cell.len() as f64, k.min(cell.len() - 1));
        let surprise = (n as f64 / m).ln();
        if k == 0 || axes.is_empty() {
            return surprise;
        }
        let log_volume = axes.len() as f64 * (2.0 * radius(&axes, &cell, row, k)).ln();
        surprise + digamma(m) - digamma(k as f64) + log_volume
    };
    (0..n).map(of_row).sum::<f64>() / n as f64
}

fn variables(group: &(Vec<u32>, Vec<Vec<f64>>)) -> Vec<Variable<'_>> {
    let numeric = group.1.iter().map(|axis| Variable::Numeric(axis));
    numeric.chain([Variable::Categorical(&group.0)]).collect()
}

/// Labels, and up to two axes that are each a permutation of the ranks.
fn group(rows: usize) -> impl Strategy<Value = (Vec<u32>, Vec<Vec<f64>>)> {
    let ranks: Vec<f64> = (0..rows).map(|rank| rank as f64).collect();
    let labels = prop_oneof![Just(1u32), Just(2), Just(9)].prop_flat_map(move |n| vec(0..n, rows));
    (labels, vec(Just(ranks).prop_shuffle(), 0..3))
}

fn three_groups() -> impl Strategy<Value = [(Vec<u32>, Vec<Vec<f64>>); 3]> {
    (8..180usize).prop_flat_map(|rows| [group(rows), group(rows), group(rows)])
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn the_tree_agrees_with_a_scan_under_ties(
        axes in (1..150usize, prop_oneof![Just(1), Just(3), Just(1000)])
            .prop_flat_map(|(rows, top)| vec(vec((0..top).prop_map(f64::from), rows), 1..6)),
        k: prop::sample::Index,
    ) {
        let (tree, rows) = (KdTree::new(&axes), Vec::from_iter(0..axes[0].len()));
        let k = k.index(rows.len());
        for &row in &rows {
            let query: Vec<f64> = axes.iter().map(|axis| axis[row]).collect();
            let radius = radius(&axes, &rows, row, k);
            prop_assert_eq!(tree.nearest(&query, k + 1, &mut Nearest::default()), radius);
            let near = |&other: &u32| distance(&axes, row, other as usize) <= radius;
            let within: Vec<u32> = (0..rows.len() as u32).filter(near).collect();
            prop_assert_eq!(tree.count_within(&query, radius), within.len());
            let mut listed = Vec::new();
            tree.list_within(&query, radius, &mut listed);
            listed.sort_unstable();
            prop_assert_eq!(listed, within);
        }
    }

    #[test]
    fn cmih_equals_its_definition([x, y, z] in three_groups(), k in 1..8usize) {
        let h = |groups: &[_]| entropy_by_definition(groups, k);
        let expected = h(&[&x, &z]) + h(&[&y, &z]) - h(&[&x, &y, &z]) - h(&[&z]);
        for transform in [Transform::Raw, Transform::Rank] {
            let neighbors = Neighbors::Count(k);
            let options = EstimateOptions { neighbors, transform, ..Default::default() };
            let [x, y, z] = [&x, &y, &z].map(variables);
            let found = cmi(&x, &y, &z, &options, &Control::default()).unwrap().value;
            prop_assert!((found - expected).abs() < 1e-10, "{found} is not {expected}");
        }
    }

    #[test]
    fn donors_are_near_in_z(groups in three_groups(), spills: bool) {
        let [x, y, z] = groups.each_ref().map(variables);
        let sample = Sample::new([&x, &y, &z], Sides::AsGiven, 0).unwrap();
        let scheme = if spills { Scheme::LocT } else { Scheme::LocAt };
        let donors = Donors::new(&sample.z, scheme, &Control::default()).unwrap();
        let (labels, axes) = &groups[2];
        for (row, donor) in donors.draw(&mut Stream::Surrogate(0).open(0)).into_iter().enumerate() {
            let stratum: Vec<usize> = (0..labels.len()).filter(|&r| labels[r] == labels[row]).collect();
            if !(spills && stratum.len() < 5) {
                prop_assert!(stratum.contains(&(donor as usize)));
                let radius = radius(axes, &stratum, row, 4.min(stratum.len() - 1));
                prop_assert!(distance(axes, row, donor as usize) <= radius);
            }
        }
    }
}

fn sum_of_log_radii<T: Coordinate>(axes: &[Vec<i16>], convert: fn(i16) -> T) -> f64 {
    let mut cell = Cell::default();
    cell.axes = axes.iter().map(|axis| axis.iter().copied().map(convert).collect()).collect();
    T::log_radii(&mut cell, 30, &Control::default()).unwrap().sum
}

#[test]
fn large_cells_of_ranks_agree_with_the_tree() {
    let mut rng = Stream::Draws(0).open(0);
    for (points, dims) in [(2000, 2), (5003, 2), (5003, 4)] {
        let mut axis = |_| (0..points).map(|_| rng.random_range(0..i16::MAX)).collect();
        let axes: Vec<Vec<i16>> = (0..dims).map(&mut axis).collect();
        let expected = sum_of_log_radii(&axes, f64::from);
        assert!((sum_of_log_radii(&axes, i16::from) - expected).abs() < 1e-7);
        assert!((sum_of_log_radii(&axes, i32::from) - expected).abs() < 1e-7);
    }
}
