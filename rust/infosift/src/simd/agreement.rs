//! Counts the pairs of rows that agree, in 32 columns of bytes at a time.

use super::dispatch::kernels;
use super::vector::{Vector, cast};

pub(crate) const LANES: usize = 32;
pub(crate) const LARGEST_GROUP: usize = 16;
/// The byte of a missing value, which differs from no other.
pub(crate) const MISSING: u8 = 0;

/// One row's bytes in a block of columns.
#[derive(Clone, Copy)]
#[repr(align(32))]
pub(crate) struct Bytes(pub(crate) [u8; LANES]);

kernels! {
    /// For each lane, the pairs of rows within `groups` that do not differ. Each group has `size`
    /// rows, and all have at most 255 pairs together. Row `r` is `rows[r * stride]`.
    fn agreeing_pairs(rows: &[Bytes], stride: usize, groups: &[&[u32]], size: usize, has_gaps: bool)
        -> [u8; LANES] = agreeing_pairs::<Half>;
}

#[inline(always)]
fn agreeing_pairs<V: Vector>(
    rows: &[Bytes],
    stride: usize,
    groups: &[&[u32]],
    size: usize,
    has_gaps: bool,
) -> [u8; LANES] {
    // The commonest sizes are compiled apart, so that their loops are unrolled.
    cast(match (size, has_gaps) {
        (2, false) => count::<V, false>(rows, stride, groups, 2),
        (4, false) => count::<V, false>(rows, stride, groups, 4),
        (LARGEST_GROUP, false) => count::<V, false>(rows, stride, groups, LARGEST_GROUP),
        (_, false) => count::<V, false>(rows, stride, groups, size),
        (2, true) => count::<V, true>(rows, stride, groups, 2),
        (4, true) => count::<V, true>(rows, stride, groups, 4),
        (_, true) => count::<V, true>(rows, stride, groups, size),
    })
}

#[inline(always)]
fn count<V: Vector, const HAS_GAPS: bool>(
    rows: &[Bytes],
    stride: usize,
    groups: &[&[u32]],
    size: usize,
) -> V {
    let (mut sum, missing) = (V::splat(0), V::splat(cast([MISSING; 4])));
    let mut earlier = [sum; LARGEST_GROUP];
    for group in groups {
        for (at, &row) in group[..size].iter().enumerate() {
            let a = V::load(&rows[row as usize * stride].0);
            for &b in &earlier[..at] {
                let gap = a.equal_bytes(missing).or(b.equal_bytes(missing));
                sum = sum.sub_bytes(if HAS_GAPS {
                    a.equal_bytes(b).or(gap)
                } else {
                    a.equal_bytes(b)
                });
            }
            earlier[at] = a;
        }
    }
    sum
}
