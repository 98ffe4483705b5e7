//! Counts the rows that bitsets share with four others at once.

use super::dispatch::kernels;
use super::vector::{MOST_PARTIAL_ONES, Vector, cast};

kernels! {
    /// For each of some `sets`, which lie end to end, gives `read` the bits that it shares with
    /// each of four interleaved bitsets.
    fn count_shared[T](
        planes: &[[u64; 4]],
        sets: &[u64],
        found: &mut [T],
        read: impl Fn([u32; 4]) -> T,
    ) = count_shared::<Half, T>;
}

#[inline(always)]
fn count_shared<V: Vector, T>(
    planes: &[[u64; 4]],
    sets: &[u64],
    found: &mut [T],
    read: impl Fn([u32; 4]) -> T,
) {
    for (found, set) in found.iter_mut().zip(sets.chunks_exact(planes.len())) {
        let mut totals = V::splat(0);
        for (planes, set) in planes.chunks(MOST_PARTIAL_ONES).zip(set.chunks(MOST_PARTIAL_ONES)) {
            let mut partial = V::splat(0);
            for (planes, &word) in planes.iter().zip(set) {
                partial = partial.add(V::load(planes).and(V::splat_long(word)).partial_ones());
            }
            totals = totals.add(partial.total_ones());
        }
        *found = read(cast::<V, [[u32; 2]; 4]>(totals).map(|[low, high]| low + high));
    }
}
