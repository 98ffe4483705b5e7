//! The k-th smallest max-norm distance from each of sixteen points, on integer ranks.
//!
//! A lane holds one query. The distances to all candidates are stored once, and each radius is
//! then found by bisection, counting as it goes. There is no heap and no branch on the data.

use std::array::from_fn;
use std::ops::{Add, Range, Sub};

pub(crate) const LANES: usize = 16;

pub(crate) type Lanes<T> = [T; LANES];

/// A rank, a distance or a count. None is negative, and one more than the largest still fits.
///
/// The AVX2 kernel reads these as bits, so only `i16` and `i32` may implement it.
pub(crate) trait Rank:
    Copy + Ord + Default + Add<Output = Self> + Sub<Output = Self>
{
    fn of(value: usize) -> Self;
    #[cfg_attr(any(infosift_portable, not(target_arch = "x86_64")), expect(dead_code))]
    fn get(self) -> i32;
}

impl Rank for i16 {
    fn of(value: usize) -> Self {
        value as Self
    }

    fn get(self) -> i32 {
        self.into()
    }
}

impl Rank for i32 {
    fn of(value: usize) -> Self {
        value as Self
    }

    fn get(self) -> i32 {
        self
    }
}

/// Up to sixteen consecutive points, and the points among which their neighbours are sought.
pub(crate) struct Scan<'a, T> {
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

impl<T: Rank> Scan<'_, T> {
    /// Each query's distance to its k-th nearest other point, or `bound + 1` if that is farther.
    ///
    /// Spare lanes repeat the last query.
    pub(crate) fn radii(&self, scratch: &mut Vec<Distances<T>>) -> Lanes<T> {
        let count = self.candidates.iter().map(Range::len).sum();
        if scratch.len() < count {
            scratch.resize(count, Distances::default());
        }
        #[cfg(all(target_arch = "x86_64", not(infosift_portable)))]
        if detected!("avx2") {
            // SAFETY: the CPU has AVX2, which is all that the function asks for.
            return unsafe { avx2::radii(self, &mut scratch[..count]) };
        }
        self.portable(&mut scratch[..count])
    }

    fn portable(&self, distances: &mut [Distances<T>]) -> Lanes<T> {
        distances.fill(Distances::default());
        for axis in self.axes {
            let queries = self.queries_on(axis);
            let points = self.candidates.iter().flat_map(|span| &axis[span.clone()]);
            for (Distances(slot), &point) in distances.iter_mut().zip(points) {
                *slot = from_fn(|i| slot[i].max(queries[i] - point).max(point - queries[i]));
            }
        }
        // The radius is built from its highest bit down: a bit stays if too few lie nearer.
        let (mut radii, beyond) = ([T::of(0); LANES], T::of(self.bound + 1));
        for bit in (0..=(self.bound + 1).ilog2()).rev() {
            let trial: Lanes<T> = from_fn(|i| radii[i] + T::of(1 << bit));
            let nearer = distances.iter().fold([T::of(0); LANES], |counts, Distances(slot)| {
                from_fn(|i| counts[i] + T::of(usize::from(slot[i] < trial[i])))
            });
            radii = from_fn(|i| if nearer[i] <= T::of(self.k) { trial[i] } else { radii[i] });
        }
        radii.map(|radius| radius.min(beyond))
    }

    fn queries_on(&self, axis: &[T]) -> Lanes<T> {
        let values = &axis[self.queries.clone()];
        values.try_into().unwrap_or_else(|_| from_fn(|lane| values[lane.min(values.len() - 1)]))
    }
}

#[cfg(all(target_arch = "x86_64", not(infosift_portable)))]
mod avx2 {
    use std::arch::x86_64::*;

    use super::{Distances, LANES, Lanes, Rank, Scan};

    /// Sixteen lanes: one register of 16-bit integers, or two of 32-bit ones.
    type Vector = [__m256i; 2];

    const fn is_short<T>() -> bool {
        size_of::<T>() == 2
    }

    /// Applies to each register in use the instruction for `T`'s width.
    macro_rules! each {
        ($short:ident | $long:ident, $($operand:expr),+) => {
            if is_short::<T>() {
                [$short($($operand[0]),+); 2]
            } else {
                [$long($($operand[0]),+), $long($($operand[1]),+)]
            }
        };
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    fn load<T: Rank>(lanes: &Lanes<T>) -> Vector {
        let first = lanes.as_ptr().cast::<__m256i>();
        // SAFETY: sixteen `i16` fill one register and sixteen `i32` two, and no more are read.
        unsafe {
            [
                _mm256_loadu_si256(first),
                _mm256_loadu_si256(first.add(usize::from(!is_short::<T>()))),
            ]
        }
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    fn store<T: Rank>(lanes: &mut Lanes<T>, vector: Vector) {
        let first = lanes.as_mut_ptr().cast::<__m256i>();
        // SAFETY: as in `load`, and any bits are a valid integer.
        unsafe {
            _mm256_storeu_si256(first, vector[0]);
            if !is_short::<T>() {
                _mm256_storeu_si256(first.add(1), vector[1]);
            }
        }
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    fn splat<T: Rank>(value: T) -> Vector {
        let value = value.get();
        [if is_short::<T>() { _mm256_set1_epi16(value as i16) } else { _mm256_set1_epi32(value) };
            2]
    }

    #[target_feature(enable = "avx2")]
    pub(super) fn radii<T: Rank>(scan: &Scan<'_, T>, distances: &mut [Distances<T>]) -> Lanes<T> {
        match scan.axes {
            [a, b, c, others @ ..] => {
                widen::<T, 3, true>(scan, [a, b, c], distances);
                for pair in others.chunks(2) {
                    widen::<T, 2, false>(scan, [&pair[0], &pair[pair.len() - 1]], distances);
                }
            }
            few => widen::<T, 2, true>(scan, [&few[0], &few[few.len() - 1]], distances),
        }

        let (mut radii, k) = (splat(T::of(0)), splat(T::of(scan.k)));
        for bit in (0..=(scan.bound + 1).ilog2()).rev() {
            let step = splat(T::of(1 << bit));
            let trial = each!(_mm256_add_epi16 | _mm256_add_epi32, radii, step);
            let nearer = count_nearer(distances, trial);
            let enough = each!(_mm256_cmpgt_epi16 | _mm256_cmpgt_epi32, nearer, k);
            radii = each!(_mm256_blendv_epi8 | _mm256_blendv_epi8, trial, radii, enough);
        }
        let (mut lanes, beyond) = ([T::default(); LANES], splat(T::of(scan.bound + 1)));
        store(&mut lanes, each!(_mm256_min_epi16 | _mm256_min_epi32, radii, beyond));
        lanes
    }

    /// Raises the distances to those along `axes`, or sets them if these are the first.
    #[inline]
    #[target_feature(enable = "avx2")]
    fn widen<T: Rank, const D: usize, const FIRST: bool>(
        scan: &Scan<'_, T>,
        axes: [&[T]; D],
        mut distances: &mut [Distances<T>],
    ) {
        let mut queries = [splat(T::of(0)); D];
        for axis in 0..D {
            queries[axis] = load(&scan.queries_on(axes[axis]));
        }
        for span in scan.candidates {
            let slots;
            (slots, distances) = distances.split_at_mut(span.len());
            let mut points = axes;
            for points in &mut points {
                *points = &points[span.start..][..slots.len()];
            }
            for (index, Distances(slot)) in slots.iter_mut().enumerate() {
                let mut farthest = load(slot);
                for axis in 0..D {
                    let point = splat(points[axis][index]);
                    let offset = each!(_mm256_sub_epi16 | _mm256_sub_epi32, queries[axis], point);
                    let distance = each!(_mm256_abs_epi16 | _mm256_abs_epi32, offset);
                    farthest = if FIRST && axis == 0 {
                        distance
                    } else {
                        each!(_mm256_max_epi16 | _mm256_max_epi32, farthest, distance)
                    };
                }
                store(slot, farthest);
            }
        }
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    fn count_nearer<T: Rank>(distances: &[Distances<T>], radii: Vector) -> Vector {
        // A comparison gives −1 where it holds.
        let nearer = |Distances(slot): &Distances<T>| {
            each!(_mm256_cmpgt_epi16 | _mm256_cmpgt_epi32, radii, load(slot))
        };
        let add = |a: Vector, b: Vector| each!(_mm256_add_epi16 | _mm256_add_epi32, a, b);
        let (mut even, mut odd) = (splat(T::of(0)), splat(T::of(0)));
        let (fours, rest) = distances.as_chunks::<4>();
        for [a, b, c, d] in fours {
            even = add(even, add(nearer(a), nearer(b)));
            odd = add(odd, add(nearer(c), nearer(d)));
        }
        for slot in rest {
            even = add(even, nearer(slot));
        }
        let negated = add(even, odd);
        each!(_mm256_abs_epi16 | _mm256_abs_epi32, negated)
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    fn check<T: Rank + std::fmt::Debug>(points: &[Vec<usize>], k: usize, bound: usize, cut: usize) {
        let axes: Vec<Vec<T>> = (0..points[0].len())
            .map(|axis| points.iter().map(|point| T::of(point[axis])).collect())
            .collect();
        let queries = cut..points.len().min(cut + LANES);
        let expected: Lanes<T> = from_fn(|lane| {
            let query = &points[(cut + lane).min(queries.end - 1)];
            let distance = |point: &Vec<usize>| {
                point.iter().zip(query).map(|(a, &b)| a.abs_diff(b)).max().unwrap()
            };
            let mut distances: Vec<usize> = points.iter().map(distance).collect();
            distances.sort_unstable();
            T::of(distances[k].min(bound + 1))
        });
        let scan =
            Scan { axes: &axes, queries, candidates: &[0..cut, cut..points.len()], bound, k };
        assert_eq!(scan.radii(&mut Vec::new()), expected);
        assert_eq!(scan.portable(&mut vec![Distances::default(); points.len()]), expected);
    }

    proptest! {
        #![proptest_config(crate::base::seeded::config(300))]

        #[test]
        fn both_kernels_find_the_radii_that_sorting_does(
            (points, bound) in (1..8usize, prop_oneof![Just(3usize), Just(200), Just(32_766)])
                .prop_flat_map(|(dims, top)| (vec(vec(0..=top, dims), 2..70), 0..=top)),
            k: prop::sample::Index,
            cut: prop::sample::Index,
        ) {
            let (k, cut) = (1 + k.index(points.len() - 1), cut.index(points.len()));
            check::<i16>(&points, k, bound, cut);
            check::<i32>(&points, k, bound, cut);
        }
    }
}
