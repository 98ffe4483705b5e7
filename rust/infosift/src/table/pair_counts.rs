//! The rows of each class that any two bit planes have in common.

use std::sync::OnceLock;

use super::bit_planes::{BitPlanes, MOST_PLANE_LEVELS};
use super::column::Column;
use crate::simd::InstructionSet;
use crate::simd::bit_matrix::ROWS_PER_VECTOR;

/// Each takes four bytes.
const MOST_COUNTS: usize = 1 << 23;

/// A column's counts are made when they are first needed, and then serve all workers.
#[derive(Debug)]
pub(crate) struct PairCounts {
    /// The number of each column's first plane among those of all columns, and last their total.
    first_planes: Vec<u32>,
    /// The rows of each class, as bits.
    classes: OnceLock<Vec<Vec<u64>>>,
    by_column: Vec<OnceLock<Vec<u32>>>,
}

impl PairCounts {
    /// There are none if they would take too much room.
    pub(super) fn new(columns: &[Column<'_>], classes: usize) -> Option<Self> {
        let mut first_planes = vec![0];
        for levels in columns.iter().map(|column| column.levels()) {
            let planes = if levels <= MOST_PLANE_LEVELS { levels.saturating_sub(1) } else { 0 };
            first_planes.push(first_planes[first_planes.len() - 1] + planes as u32);
        }
        let planes = first_planes[columns.len()] as usize;
        let fits = classes <= MOST_PLANE_LEVELS && planes <= (MOST_COUNTS / classes).isqrt();
        let by_column = || vec![OnceLock::new(); columns.len()];
        fits.then(|| Self { first_planes, classes: OnceLock::new(), by_column: by_column() })
    }

    pub(crate) fn planes(&self) -> usize {
        self.first_planes[self.by_column.len()] as usize
    }

    pub(crate) fn first_plane(&self, column: u32) -> u32 {
        self.first_planes[column as usize]
    }

    /// For each plane of the column and each class: a count for each of all planes, and a zero.
    pub(crate) fn of<'a>(
        &'a self,
        column: u32,
        target: Column<'_>,
        planes_of: impl Fn(u32) -> &'a BitPlanes,
    ) -> impl Iterator<Item = &'a [u32]> {
        let counts =
            self.by_column[column as usize].get_or_init(|| self.count(column, target, &planes_of));
        counts.chunks_exact(self.planes() + 1)
    }

    fn count<'a>(
        &self,
        column: u32,
        target: Column<'_>,
        planes_of: &dyn Fn(u32) -> &'a BitPlanes,
    ) -> Vec<u32> {
        let classes = self.classes.get_or_init(|| class_bits(target));
        let (words, stride) = (classes[0].len(), self.planes() + 1);
        let planes = planes_of(column).longs().chunks_exact(words);
        let masks =
            Vec::from_iter(planes.flat_map(|plane| classes.iter().map(move |c| (plane, c))));
        // The kernel takes four masks at a time.
        let mut fours = vec![[0; 4]; masks.len().div_ceil(4) * words];
        for (mask, (plane, class)) in masks.iter().enumerate() {
            let bits = plane.iter().zip(*class).map(|(plane, class)| plane & class);
            (fours[mask / 4 * words..].iter_mut().zip(bits))
                .for_each(|(four, bits)| four[mask % 4] = bits);
        }
        let mut counts = vec![0; masks.len().next_multiple_of(4) * stride];
        for (other, ends) in self.first_planes.windows(2).enumerate() {
            let places = ends[0] as usize..ends[1] as usize;
            if let Some(mirrored) = self.by_column[other].get() {
                let own = self.first_plane(column) as usize..self.first_plane(column + 1) as usize;
                for (place, by_class) in places.zip(mirrored.chunks(classes.len() * stride)) {
                    let mut at = place;
                    for own in own.clone() {
                        for class in 0..classes.len() {
                            (counts[at], at) = (by_class[class * stride + own], at + stride);
                        }
                    }
                }
            } else if !places.is_empty() {
                let (planes, mut found) =
                    (planes_of(other as u32).longs(), [[0; 4]; MOST_PLANE_LEVELS]);
                for (four, counts) in fours.chunks(words).zip(counts.chunks_mut(4 * stride)) {
                    InstructionSet::widest().count_shared(four, planes, &mut found, |all| all);
                    for (place, found) in places.clone().zip(found) {
                        (0..4).for_each(|at| counts[at * stride + place] = found[at]);
                    }
                }
            }
        }
        counts.truncate(masks.len() * stride);
        counts
    }
}

fn class_bits(target: Column<'_>) -> Vec<Vec<u64>> {
    let words = target.rows().next_multiple_of(ROWS_PER_VECTOR) / 64;
    let planes = BitPlanes::new(target);
    let mut classes = Vec::from_iter(planes.longs().chunks(words).map(<[u64]>::to_vec));
    // Its bits beyond the last row meet only zeros.
    let commonest = (0..words).map(|at| classes.iter().fold(!0, |rest, class| rest & !class[at]));
    classes.insert(planes.commonest, commonest.collect());
    classes
}
