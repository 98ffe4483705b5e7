use proptest::collection::vec;
use proptest::prelude::*;
use rand::Rng;

use super::oracle::{distance, radius};
use super::{untied_sets, variables};
use crate::base::{Control, Run, Stream};
use crate::mixed::Scheme;
use crate::mixed::independence::Permuter;
use crate::mixed::neighbors::{Coordinate, KdTree, Points};
use crate::mixed::question::Question;
use crate::mixed::sample::ranked;

proptest! {
    #![proptest_config(crate::base::seeded::config(100))]

    #[test]
    fn the_tree_agrees_with_a_scan_under_ties(
        axes in (1..150usize, prop_oneof![Just(1), Just(3), Just(1000)])
            .prop_flat_map(|(rows, top)| vec(vec((0..top).prop_map(f64::from), rows), 1..6)),
        k: prop::sample::Index,
    ) {
        let (tree, rows) = (KdTree::new(&axes), Vec::from_iter(0..axes[0].len()));
        let (k, control) = (k.index(rows.len()), Control::default());
        let run = Run::new(&control, None);
        let radii = tree.radii(k, run)?;
        let (counts, mut lists) = (tree.others_within(&radii, run)?, tree.points_within(&radii, run)?);
        for &row in &rows {
            prop_assert_eq!(radii[row], radius(&axes, &rows, row, k));
            let near = |&other: &u32| distance(&axes, row, other as usize) <= radii[row];
            let within: Vec<u32> = (0..rows.len() as u32).filter(near).collect();
            prop_assert_eq!(counts[row] + 1, within.len());
            lists[row].sort_unstable();
            prop_assert_eq!(&lists[row], &within);
        }
    }

    #[test]
    fn donors_are_near_in_z(sets in untied_sets(180), spills: bool) {
        let [x, y, z] = sets.each_ref().map(variables);
        let [_, _, given] = ranked(&Question::of([&x, &y, &z])?.sets, false, 0);
        let scheme = if spills { Scheme::LocT } else { Scheme::LocAt };
        let permutation = Permuter::new(&given, scheme, Run::new(&Control::default(), None)).unwrap();
        let (labels, axes) = &sets[2];
        for (row, source) in permutation.draw(&mut Stream::Surrogate(0).open(0)).into_iter().enumerate() {
            let stratum: Vec<usize> = (0..labels.len()).filter(|&r| labels[r] == labels[row]).collect();
            if !(spills && stratum.len() < 5) {
                prop_assert!(stratum.contains(&(source as usize)));
                let radius = radius(axes, &stratum, row, 4.min(stratum.len() - 1));
                prop_assert!(distance(axes, row, source as usize) <= radius);
            }
        }
    }
}

fn sum_of_log_radii<T: Coordinate>(axes: &[Vec<i16>], convert: fn(i16) -> T) -> f64 {
    let mut cell = Points::default();
    cell.axes = axes.iter().map(|axis| axis.iter().copied().map(convert).collect()).collect();
    T::log_radii(&mut cell, 30, Run::new(&Control::default(), None)).unwrap().sum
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
