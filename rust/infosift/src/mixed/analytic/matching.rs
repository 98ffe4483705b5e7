//! Puts rows that are alike in Z into cells, in which little of any function of Z is left.

use std::array::from_fn;
use std::cmp::Ordering;

use crate::mixed::categories::Categories;
use crate::mixed::neighbors::KdTree;
use crate::simd::ranks::LANES;
use crate::simd::vectorised;

const _: () = assert!(LANES == 16, "a place in a leaf takes four bits");

/// Rows that tie in all of Z make one cell. Each other row is paired with a near one, if any is left
/// in its stratum. The order of the rows changes nothing.
pub(super) struct Matching {
    pub(super) cells: Categories,
    /// The rows that are only near each other.
    pub(super) pairs: Vec<[u32; 2]>,
}

impl Matching {
    /// `axes` hold no NaN. `ascending` is the order of the first, if it has all the rows.
    pub(super) fn new(strata: &Categories, axes: &[&[f64]], ascending: &[u32]) -> Self {
        let rows = strata.codes.len();
        let compare = |&a: &usize, &b: &usize| {
            let mut by_axis = axes.iter().map(|axis| axis[a].total_cmp(&axis[b]));
            let by_axis = || by_axis.find(|order| order.is_ne()).unwrap_or(Ordering::Equal);
            strata.codes[a].cmp(&strata.codes[b]).then_with(by_axis)
        };
        let mut order = match ascending.len() == rows {
            true => Vec::from_iter(ascending.iter().map(|&row| row as usize)),
            false => Vec::from_iter(0..rows),
        };
        // This sort keeps the runs that are in order already.
        order.sort_by(compare);
        let (mut leaders, mut untied) = (vec![0; rows], Vec::new());
        for tied in order.chunk_by(|a, b| compare(a, b).is_eq()) {
            tied.iter().for_each(|&row| leaders[row] = tied[0] as u32);
            untied.extend((tied.len() == 1).then_some(tied[0]));
        }
        let mut pairs = Vec::new();
        for stratum in untied.chunk_by_mut(|&a, &b| strata.codes[a] == strata.codes[b]) {
            if stratum.len() > LANES && axes.len() > 1 {
                let own = |axis: &&[f64]| Vec::from_iter(stratum.iter().map(|&row| axis[row]));
                let tree = KdTree::new(axes.iter().map(own));
                let by_leaf = Vec::from_iter(tree.points().iter().map(|&at| stratum[at as usize]));
                stratum.copy_from_slice(&by_leaf);
            }
            stratum.chunks(LANES).for_each(|leaf| pair_nearest_first(leaf, axes, &mut pairs));
        }
        pairs.iter().for_each(|&[a, b]| leaders[b as usize] = a);
        Self { cells: Categories::of(&leaders), pairs }
    }
}

/// Greedy matching, by following each row to its nearest until two are each other's.
fn pair_nearest_first(leaf: &[usize], axes: &[&[f64]], pairs: &mut Vec<[u32; 2]>) {
    // Each is a squared distance with the two places in its last byte, so that none are equal.
    let mut keys = [[0; LANES]; LANES];
    vectorised(
        #[inline(always)]
        || {
            let mut distances = [[0.0f32; LANES]; LANES];
            for axis in axes {
                let value = |at: usize| axis[leaf[at.min(leaf.len() - 1)]] - axis[leaf[0]];
                let values: [f32; LANES] = from_fn(|at| value(at) as f32);
                for (from, sums) in values.iter().zip(&mut distances) {
                    *sums = from_fn(|to| sums[to] + (values[to] - from) * (values[to] - from));
                }
            }
            for (a, (keys, distances)) in keys.iter_mut().zip(distances).enumerate() {
                let places = |b: usize| (a as u32).max(b as u32) << 4 | (a as u32).min(b as u32);
                *keys = from_fn(|b| distances[b].to_bits() & !0xFF | places(b));
                keys[a] = u32::MAX;
            }
            let mut taken: [u32; LANES] = from_fn(|at| if at < leaf.len() { 0 } else { u32::MAX });
            for _ in 0..leaf.len() / 2 {
                let (mut last, mut key) = (taken.iter().position(|&t| t == 0).unwrap_or(0), 0);
                loop {
                    let free = keys[last].iter().zip(&taken).map(|(key, taken)| key | taken);
                    let nearest = free.fold(u32::MAX, u32::min);
                    let next = (nearest >> 4 & 15 ^ nearest & 15) as usize ^ last;
                    if std::mem::replace(&mut key, nearest) == nearest {
                        pairs.push([leaf[last] as u32, leaf[next] as u32]);
                        [taken[last], taken[next]] = [u32::MAX; 2];
                        break;
                    }
                    last = next;
                }
            }
        },
    );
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
            let cells = Matching::new(&Categories::single(u.len()), &[&u, &v], &[]).cells;
            prop_assert_eq!(cells.count, u.len() - expected.len());
            prop_assert!(expected.iter().all(|&[a, b]| cells.codes[a] == cells.codes[b]));
        }
    }
}
