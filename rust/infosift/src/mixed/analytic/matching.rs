//! Puts rows that are alike in Z into cells, in which little of any function of Z is left.

use std::cmp::Ordering;

use crate::mixed::neighbors::KdTree;
use crate::mixed::sample::Categories;
use crate::simd::ranks::LANES;

/// Rows that tie in all of Z make one cell. Each other row is paired with a near one, if any is left
/// in its stratum. The order of the rows changes nothing.
pub(super) struct Matching {
    pub(super) cells: Categories,
    /// The rows that are only near each other.
    pub(super) pairs: Vec<[usize; 2]>,
}

impl Matching {
    /// `axes` hold no NaN.
    pub(super) fn new(strata: &Categories, axes: &[&[f64]]) -> Self {
        let rows = strata.codes.len();
        let compare = |&a: &usize, &b: &usize| {
            let mut by_axis = axes.iter().map(|axis| axis[a].total_cmp(&axis[b]));
            let by_axis = || by_axis.find(|order| order.is_ne()).unwrap_or(Ordering::Equal);
            strata.codes[a].cmp(&strata.codes[b]).then_with(by_axis)
        };
        let mut order = Vec::from_iter(0..rows);
        order.sort_unstable_by(compare);
        let (mut leaders, mut untied) = (vec![0; rows], Vec::new());
        for tied in order.chunk_by(|a, b| compare(a, b).is_eq()) {
            tied.iter().for_each(|&row| leaders[row] = tied[0] as u32);
            untied.extend((tied.len() == 1).then_some(tied[0]));
        }
        let mut pairs = Vec::new();
        for stratum in untied.chunk_by_mut(|&a, &b| strata.codes[a] == strata.codes[b]) {
            if stratum.len() > LANES && axes.len() > 1 {
                let own = |axis: &&[f64]| Vec::from_iter(stratum.iter().map(|&row| axis[row]));
                let tree = KdTree::new(&Vec::from_iter(axes.iter().map(own)));
                let by_leaf = Vec::from_iter(tree.points().iter().map(|&at| stratum[at as usize]));
                stratum.copy_from_slice(&by_leaf);
            }
            stratum.chunks(LANES).for_each(|leaf| pair_nearest_first(leaf, axes, &mut pairs));
        }
        pairs.iter().for_each(|&[a, b]| leaders[b] = a as u32);
        Self { cells: Categories::single(rows).split(&leaders), pairs }
    }
}

/// Greedy matching, by following each row to its nearest until two are each other's.
fn pair_nearest_first(leaf: &[usize], axes: &[&[f64]], pairs: &mut Vec<[usize; 2]>) {
    let mut distances = [[0.0; LANES]; LANES];
    for axis in axes {
        let values: [f64; LANES] = std::array::from_fn(|at| axis[leaf[at.min(leaf.len() - 1)]]);
        for (from, distances) in values.iter().zip(&mut distances) {
            distances.iter_mut().zip(values).for_each(|(sum, to)| *sum += (to - from).powi(2));
        }
    }
    let (mut free, mut chain) = (Vec::from_iter(0..leaf.len()), Vec::new());
    while free.len() > 1 {
        let last = chain.pop().unwrap_or(free[0]);
        // Of equally near rows the one before in the chain wins, or the chain would never end.
        let others = chain.last().into_iter().chain(&free).copied().filter(|&at| at != last);
        let nearest = others.min_by(|&a, &b| distances[last][a].total_cmp(&distances[last][b]));
        let nearest = nearest.unwrap_or(last);
        if chain.pop_if(|before| *before == nearest).is_some() {
            pairs.push([leaf[last], leaf[nearest]]);
            free.retain(|&at| at != last && at != nearest);
        } else {
            chain.extend([last, nearest]);
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::base::seeded::config(40))]

        #[test]
        fn a_leaf_is_paired_as_by_sorting_all_distances(
            points in prop::collection::vec((0.0..1.0f64, 0.0..1.0f64), 1..=LANES),
        ) {
            let (u, v): (Vec<f64>, Vec<f64>) = points.into_iter().unzip();
            let distance = |&[a, b]: &[usize; 2]| (u[a] - u[b]).hypot(v[a] - v[b]);
            let mut all = Vec::from_iter((0..u.len()).flat_map(|a| (0..a).map(move |b| [a, b])));
            all.sort_by(|p, q| distance(p).total_cmp(&distance(q)));
            let mut expected: Vec<[usize; 2]> = Vec::new();
            for pair in all {
                if !expected.as_flattened().iter().any(|row| pair.contains(row)) {
                    expected.push(pair);
                }
            }
            let cells = Matching::new(&Categories::single(u.len()), &[&u, &v]).cells;
            prop_assert_eq!(cells.count, u.len() - expected.len());
            prop_assert!(expected.iter().all(|&[a, b]| cells.codes[a] == cells.codes[b]));
        }
    }
}
