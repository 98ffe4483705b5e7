//! Finds the columns that one-hot encoding made of a category.

use super::constants::LEAST_EXPECTED_OVERLAP;
use crate::coding::feature::Feature;
use crate::coding::named::NamedTable;

/// A column of two values and no gaps.
struct Flag {
    column: usize,
    /// A bit for each row that has the higher value.
    rows: Vec<u64>,
    count: usize,
}

/// Flags that never hold in the same row, far beyond chance. The first level may have been dropped.
pub(super) fn find<'a>(
    table: &NamedTable<'_>,
    features: impl Iterator<Item = (usize, &'a Feature)>,
) -> Vec<Vec<usize>> {
    let flag = |(column, feature): (usize, &Feature)| {
        let coding = feature.finest();
        let is_flag = coding.levels == 2 && coding.edges.is_none();
        (is_flag && table.columns[column].missing().is_none()).then(|| {
            let codes = coding.indices();
            let word = |codes: &[u32]| codes.iter().rev().fold(0, |w, &c| w << 1 | u64::from(c));
            let rows = codes.chunks(64).map(word).collect();
            Flag { column, rows, count: codes.iter().sum::<u32>() as usize }
        })
    };
    // Encoders put a category's columns side by side, so a set takes the nearest flags first.
    let mut left = Vec::from_iter(features.filter_map(flag));
    let mut sets = Vec::new();
    while let Some((first, others)) = left.split_first() {
        let (mut covered, mut members) = (first.rows.clone(), vec![first]);
        for other in others {
            if covered.iter().zip(&other.rows).all(|(a, b)| a & b == 0) {
                covered.iter_mut().zip(&other.rows).for_each(|(a, b)| *a |= b);
                members.push(other);
            }
        }
        let total = members.iter().map(|flag| flag.count as f64).sum::<f64>();
        let overlap = |flag: &&Flag| flag.count as f64 * (total - flag.count as f64);
        let expected = |flag: &&Flag| overlap(flag) / table.rows() as f64;
        // In a whole set each row has one flag, which vouches for the rare ones too.
        let is_whole = total as usize == table.rows();
        let is_sure = |flag: &&Flag| expected(flag) >= LEAST_EXPECTED_OVERLAP;
        let is_set = members.iter().map(expected).sum::<f64>() >= 2.0 * LEAST_EXPECTED_OVERLAP;
        let is_beside_sure = |flag: &&Flag| {
            members.iter().any(|other| is_sure(other) && other.column.abs_diff(flag.column) == 1)
        };
        let set = members.iter().filter(|&flag| is_whole || is_sure(flag) || is_beside_sure(flag));
        let set = Vec::from_iter(set.filter(|_| is_set).map(|flag| flag.column));
        let first = first.column;
        left.retain(|flag| flag.column != first && !(set.len() > 1 && set.contains(&flag.column)));
        sets.extend((set.len() > 1).then_some(set));
    }
    sets
}
