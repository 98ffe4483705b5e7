//! The k-th smallest max-norm distance from each of sixteen points, on integer ranks.
//!
//! A lane holds one query. The distances to all candidates are stored once, and each radius is
//! then found by bisection, counting as it goes. There is no heap and no branch on the data.

use std::array::from_fn;
use std::ops::{Add, Range, Sub};

use super::dispatch::{InstructionSet, kernels};
use super::vector::{Bits, Pair, Vector, cast};

pub(crate) const LANES: usize = 16;

pub(crate) type Lanes<T> = [T; LANES];

/// A rank, a distance or a count. None is negative, and one more than the largest still fits.
pub(crate) trait Rank:
    Bits + Ord + Default + Add<Output = Self> + Sub<Output = Self>
{
    /// Sixteen of them, in vectors of 32 bytes.
    type Vector<V: Vector>: Vector;

    fn of(value: usize) -> Self;
    fn splat<V: Vector>(self) -> V;
}

impl Rank for i16 {
    type Vector<V: Vector> = V;

    fn of(value: usize) -> Self {
        value as Self
    }

    #[inline(always)]
    fn splat<V: Vector>(self) -> V {
        V::splat_short(self)
    }
}

impl Rank for i32 {
    type Vector<V: Vector> = Pair<V>;

    fn of(value: usize) -> Self {
        value as Self
    }

    #[inline(always)]
    fn splat<V: Vector>(self) -> V {
        V::splat(self as u32)
    }
}

/// Up to sixteen consecutive points, and the points among which their neighbours are sought.
pub(crate) struct Neighborhood<'a, T> {
    /// One vector of coordinates for each axis.
    pub(crate) axes: &'a [Vec<T>],
    pub(crate) queries: Range<usize>,
    /// Must hold every point within `bound` of a query, the queries included.
    pub(crate) candidates: &'a [Range<usize>],
    pub(crate) bound: usize,
    pub(crate) k: usize,
}

/// The distances from the queries to one candidate, aligned for vector loads.
#[derive(Debug, Clone, Copy, Default)]
#[repr(align(32))]
pub(crate) struct Distances<T>(Lanes<T>);

impl<T: Rank> Neighborhood<'_, T> {
    /// Each query's distance to its k-th nearest other point, or `bound + 1` if that is farther.
    ///
    /// Spare lanes repeat the last query.
    pub(crate) fn radii(&self, scratch: &mut Vec<Distances<T>>) -> Lanes<T> {
        let count = self.candidates.iter().map(Range::len).sum();
        if scratch.len() < count {
            scratch.resize(count, Distances::default());
        }
        InstructionSet::widest().radii(self, &mut scratch[..count])
    }

    fn queries_on(&self, axis: &[T]) -> Lanes<T> {
        let values = &axis[self.queries.clone()];
        values.try_into().unwrap_or_else(|_| from_fn(|lane| values[lane.min(values.len() - 1)]))
    }
}

kernels! {
    /// As [`Neighborhood::radii`], with a place for the distances to each candidate.
    fn radii[T: Rank](scan: &Neighborhood<'_, T>, distances: &mut [Distances<T>]) -> Lanes<T>
        = radii::<T::Vector<Half>, T>;
}

/// Applies the operation for `T`'s width.
macro_rules! each {
    ($short:ident | $word:ident, $($operand:expr),+) => {
        if size_of::<T>() == 2 { V::$short($($operand),+) } else { V::$word($($operand),+) }
    };
}

#[inline(always)]
fn radii<V: Vector, T: Rank>(
    scan: &Neighborhood<'_, T>,
    distances: &mut [Distances<T>],
) -> Lanes<T> {
    match scan.axes {
        [a, b, c, others @ ..] => {
            widen::<V, T, 3, true>(scan, [a, b, c], distances);
            for pair in others.chunks(2) {
                widen::<V, T, 2, false>(scan, [&pair[0], &pair[pair.len() - 1]], distances);
            }
        }
        few => widen::<V, T, 2, true>(scan, [&few[0], &few[few.len() - 1]], distances),
    }
    // The radius is built from its highest bit down: a bit stays if too few lie nearer.
    let (mut radii, minus_k) = (V::splat(0), (T::of(0) - T::of(scan.k)).splat());
    for bit in (0..=(scan.bound + 1).ilog2()).rev() {
        let trial = radii.or(T::of(1 << bit).splat());
        let enough = each!(greater_shorts | greater, minus_k, minus_nearer(distances, trial));
        radii = enough.select(radii, trial);
    }
    cast::<V, Lanes<T>>(radii).map(|radius| radius.min(T::of(scan.bound + 1)))
}

/// Raises the distances to those along `axes`, or sets them if these are the first.
#[inline(always)]
fn widen<V: Vector, T: Rank, const D: usize, const FIRST: bool>(
    scan: &Neighborhood<'_, T>,
    axes: [&[T]; D],
    mut distances: &mut [Distances<T>],
) {
    let mut queries = [V::splat(0); D];
    for axis in 0..D {
        queries[axis] = cast(scan.queries_on(axes[axis]));
    }
    for span in scan.candidates {
        let slots;
        (slots, distances) = distances.split_at_mut(span.len());
        let mut points = axes;
        for points in &mut points {
            *points = &points[span.start..][..slots.len()];
        }
        for (index, Distances(slot)) in slots.iter_mut().enumerate() {
            let mut farthest = V::load(slot);
            for axis in 0..D {
                let offset = each!(sub_shorts | sub, queries[axis], points[axis][index].splat());
                let distance = each!(abs_shorts | abs, offset);
                let is_first = FIRST && axis == 0;
                farthest =
                    if is_first { distance } else { each!(max_shorts | max, farthest, distance) };
            }
            *slot = cast(farthest);
        }
    }
}

/// Minus the number of distances below each radius, as a comparison gives −1 where it holds.
#[inline(always)]
fn minus_nearer<V: Vector, T: Rank>(distances: &[Distances<T>], radii: V) -> V {
    #[inline(always)]
    fn add<V: Vector, T: Rank>(sum: &mut V, radii: V, Distances(slot): &Distances<T>) {
        *sum = each!(add_shorts | add, *sum, each!(greater_shorts | greater, radii, V::load(slot)));
    }
    let (mut even, mut odd) = (V::splat(0), V::splat(0));
    let (fours, rest) = distances.as_chunks::<4>();
    for [a, b, c, d] in fours {
        add(&mut even, radii, a);
        add(&mut odd, radii, b);
        add(&mut even, radii, c);
        add(&mut odd, radii, d);
    }
    for slot in rest {
        add(&mut even, radii, slot);
    }
    each!(add_shorts | add, even, odd)
}
