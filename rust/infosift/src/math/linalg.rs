//! Linear algebra on columns.

use std::array::from_fn;
use std::iter::Sum;
use std::ops::{Add, Mul, Range};

use crate::simd::vectorised;

/// Work on many columns goes through this many rows at a time, so that they stay in the cache.
pub(crate) const CHUNK_ROWS: usize = 1024;

/// Sums in 32 parts, so that the loop vectorises.
#[inline(always)]
pub(crate) fn dot_in_lanes<T>(a: &[T], b: &[T]) -> T
where
    T: Copy + Default + Mul<Output = T> + Add<Output = T> + Sum,
{
    const LANES: usize = 32;
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let rest = a_rest.iter().zip(b_rest).map(|(&a, &b)| a * b).sum();
    if a.is_empty() {
        return rest;
    }
    let mut sums = [T::default(); LANES];
    for chunk in 0..a.len().min(b.len()) {
        let (a, b) = (&a[chunk], &b[chunk]);
        for lane in 0..LANES {
            sums[lane] = sums[lane] + a[lane] * b[lane];
        }
    }
    // If the compiler sees the halves being added, it narrows the loop above to two lanes a vector.
    let mut sums = std::hint::black_box(sums);
    for width in [16, 8, 4, 2, 1] {
        for lane in 0..width {
            sums[lane] = sums[lane] + sums[lane + width];
        }
    }
    sums[0] + rest
}

pub(crate) fn dot(a: &[f64], b: &[f64]) -> f64 {
    vectorised(
        #[inline(always)]
        || dot_in_lanes(a, b),
    )
}

/// For a few dozen values, where choosing a kernel would cost more than the sum.
#[inline(always)]
fn short_dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest), mut sums) = (a.as_chunks::<4>(), b.as_chunks::<4>(), [0.0; 4]);
    for (a, b) in a.iter().zip(b) {
        sums = from_fn(|lane| sums[lane] + a[lane] * b[lane]);
    }
    let whole = (sums[0] + sums[2]) + (sums[1] + sums[3]);
    a_rest.iter().zip(b_rest).fold(whole, |sum, (a, b)| sum + a * b)
}

pub(crate) fn product(a: &[f64], b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a * b).collect()
}

pub(crate) fn difference(a: &[f64], b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a - b).collect()
}

pub(crate) fn single(values: &[f64]) -> Vec<f32> {
    values.iter().map(|&value| value as f32).collect()
}

pub(crate) fn double(values: &[f32]) -> Vec<f64> {
    values.iter().map(|&value| value.into()).collect()
}

fn chunks(rows: usize) -> impl Iterator<Item = Range<usize>> {
    (0..rows).step_by(CHUNK_ROWS).map(move |start| start..rows.min(start + CHUNK_ROWS))
}

/// For each of `vectors`, its dot product with each of `others`.
pub(crate) fn overlaps(vectors: &[Vec<f64>], others: &[Vec<f64>]) -> Vec<Vec<f64>> {
    let mut sums = vec![vec![0.0; others.len()]; vectors.len()];
    let (fours, rest) = others.as_chunks::<4>();
    for chunk in chunks(others.first().map_or(0, Vec::len)) {
        for (vectors, sums) in vectors.chunks(2).zip(sums.chunks_mut(2)) {
            let own = |at: usize| &vectors[at][chunk.clone()];
            for (four, first) in fours.iter().zip((0..).step_by(4)) {
                let four = four.each_ref().map(|other| &other[chunk.clone()]);
                let dots: &[_] = match vectors.len() {
                    2 => &four_dots([own(0), own(1)], four),
                    _ => &four_dots([own(0)], four),
                };
                for (sums, dots) in sums.iter_mut().zip(dots) {
                    sums[first..].iter_mut().zip(dots).for_each(|(sum, dot)| *sum += dot);
                }
            }
            for (at, sums) in sums.iter_mut().enumerate() {
                for (other, sum) in rest.iter().zip(&mut sums[4 * fours.len()..]) {
                    *sum += dot(own(at), &other[chunk.clone()]);
                }
            }
        }
    }
    sums
}

/// Two vectors by four at a time save five in eight of the loads.
fn four_dots<const N: usize>(vectors: [&[f64]; N], others: [&[f64]; 4]) -> [[f64; 4]; N] {
    const LANES: usize = 4;
    let count = others[0].len() / LANES;
    let sums = vectorised(
        #[inline(always)]
        || {
            let own: [_; N] = from_fn(|at| &vectors[at].as_chunks::<LANES>().0[..count]);
            let [a, b, c, d] = others;
            let [a, b] = [&a.as_chunks::<LANES>().0[..count], &b.as_chunks().0[..count]];
            let [c, d] = [&c.as_chunks::<LANES>().0[..count], &d.as_chunks().0[..count]];
            let mut sums = [[[0.0; LANES]; 4]; N];
            for block in 0..count {
                for (sums, own) in sums.iter_mut().zip(own) {
                    for (sums, other) in sums.iter_mut().zip([a, b, c, d]) {
                        for lane in 0..LANES {
                            sums[lane] += own[block][lane] * other[block][lane];
                        }
                    }
                }
            }
            std::hint::black_box(sums)
        },
    );
    let rest = |at: usize, other: usize| {
        short_dot(&vectors[at][count * LANES..], &others[other][count * LANES..])
    };
    from_fn(|at| from_fn(|other| sums[at][other].iter().sum::<f64>() + rest(at, other)))
}

/// Takes the span of orthonormal `units` out of each vector.
pub(crate) fn remove_span(vectors: &mut [Vec<f64>], units: &[Vec<f64>]) {
    let weights = overlaps(vectors, units);
    for chunk in chunks(units.first().map_or(0, Vec::len)) {
        for (vector, weights) in vectors.iter_mut().zip(&weights) {
            subtract(&mut vector[chunk.clone()], units, weights, chunk.start);
        }
    }
}

/// Subtracts weighted `terms`, from their row `start` on.
pub(crate) fn subtract(chunk: &mut [f64], terms: &[Vec<f64>], weights: &[f64], start: usize) {
    vectorised(
        #[inline(always)]
        || {
            // Four at a time save three in four of the stores.
            let ((fours, terms), (by, weights)) =
                (terms.as_chunks::<4>(), weights.as_chunks::<4>());
            for (four, by) in fours.iter().zip(by) {
                let [a, b, c, d] = four.each_ref().map(|term| &term[start..][..chunk.len()]);
                for ((((value, a), b), c), d) in chunk.iter_mut().zip(a).zip(b).zip(c).zip(d) {
                    *value -= (by[0] * a + by[1] * b) + (by[2] * c + by[3] * d);
                }
            }
            for (term, weight) in terms.iter().zip(weights) {
                chunk.iter_mut().zip(&term[start..]).for_each(|(value, t)| *value -= weight * t);
            }
        },
    );
}

/// `None` for a vector of zeros.
pub(crate) fn unit_length(mut vector: Vec<f64>) -> Option<Vec<f64>> {
    let factor = dot(&vector, &vector).sqrt().recip();
    vector.iter_mut().for_each(|value| *value *= factor);
    factor.is_finite().then_some(vector)
}

/// A step of Gram and Schmidt's method: adds what is new in `vector` to orthonormal `units`, if
/// that is over this share of its squared length.
pub(crate) fn extend_basis(units: &mut Vec<Vec<f64>>, vector: Vec<f64>, least_share: f64) {
    let (before, mut left) = (dot(&vector, &vector), [vector]);
    remove_span(&mut left, units);
    let [left] = left;
    if dot(&left, &left) > least_share * before {
        units.extend(unit_length(left));
    }
}

/// The Cholesky factor of a matrix, which can grow and shrink by rows.
#[derive(Default)]
pub(crate) struct Cholesky {
    /// The entries left of the diagonal, row after row.
    below: Vec<f64>,
    /// The diagonal. For covariances, each variable's deviation given those before it.
    pub(crate) pivots: Vec<f64>,
}

impl Cholesky {
    fn span(row: usize) -> Range<usize> {
        row * row.saturating_sub(1) / 2..row * (row + 1) / 2
    }

    /// Makes this row the last, from the matrix's entries left of the diagonal and on it. Its
    /// squared pivot is kept from falling below `least`.
    pub(crate) fn set(&mut self, at: usize, left: impl Fn(usize) -> f64, own: f64, least: f64) {
        self.pivots.truncate(at);
        self.below.resize(Self::span(at).end, 0.0);
        let (above, row) = self.below.split_at_mut(Self::span(at).start);
        for (j, pivot) in self.pivots.iter().enumerate() {
            row[j] = (left(j) - short_dot(&row[..j], &above[Self::span(j)])) / pivot;
        }
        self.pivots.push((own - dot(row, row)).max(least).sqrt());
    }
}

/// The dot product of each pair of vectors.
pub(crate) fn gram(vectors: &[Vec<f64>]) -> Vec<Vec<f64>> {
    let (count, rows) = (vectors.len(), vectors.first().map_or(0, Vec::len));
    let mut gram = vec![vec![0.0; count]; count];
    for rows in chunks(rows) {
        let chunk = |number: usize| &vectors[number][rows.clone()];
        for (a, b) in (0..count).flat_map(|a| (0..=a).map(move |b| (a, b))) {
            gram[a][b] += dot(chunk(a), chunk(b));
            gram[b][a] = gram[a][b];
        }
    }
    gram
}

/// The coefficients of `target` on `terms`. A term in the span of those before it gets 0.
pub(crate) fn least_squares(terms: &[Vec<f64>], target: &[f64]) -> Vec<f64> {
    let mut system = gram(terms);
    let lengths: Vec<f64> = (0..terms.len()).map(|term| system[term][term]).collect();
    system.iter_mut().zip(terms).for_each(|(row, term)| row.push(dot(term, target)));
    for (pivot, length) in lengths.into_iter().enumerate() {
        let left = system[pivot][pivot];
        let scale = if left > 1e-9 * length { left.recip() } else { 0.0 };
        let unit: Vec<f64> = system[pivot].iter().map(|value| value * scale).collect();
        for row in &mut system {
            let weight = row[pivot];
            row.iter_mut().zip(&unit).for_each(|(value, unit)| *value -= weight * unit);
        }
        system[pivot] = unit;
    }
    system.iter().map(|row| row[terms.len()]).collect()
}

/// Vectors f for which Σ (f·g)² is the sum of squares of g that a ridge regression explains.
///
/// Each term comes with a penalty above 0. Terms residualised on Z can be nearly collinear, and
/// their plain correlations would count one direction many times and the others hardly at all.
pub(crate) fn ridge_basis(terms: Vec<(Vec<f64>, f64)>) -> Vec<Vec<f64>> {
    let (mut basis, penalties): (Vec<_>, Vec<_>) = terms.into_iter().unzip();
    // The terms times L⁻ᵀ, where LLᵀ is their Gram matrix with the penalties on its diagonal.
    let mut factor = Cholesky::default();
    for (a, (row, penalty)) in gram(&basis).into_iter().zip(penalties).enumerate() {
        factor.set(a, |b| row[b], row[a] + penalty, 0.0);
    }
    for rows in chunks(basis.first().map_or(0, Vec::len)) {
        for (number, pivot) in factor.pivots.iter().enumerate() {
            let (earlier, later) = basis.split_at_mut(number);
            let (chunk, scale) = (&mut later[0][rows.clone()], pivot.recip());
            subtract(chunk, earlier, &factor.below[Cholesky::span(number)], rows.start);
            chunk.iter_mut().for_each(|value| *value *= scale);
        }
    }
    basis
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ridge_basis_explains_what_the_normal_equations_do() {
        let (a, b, g) = ([1.0, 2.0, -1.0], [1.0, 1.5, -0.5], [0.3, -1.0, 2.0]);
        let (aa, bb, ab) = (dot(&a, &a) + 0.1, dot(&b, &b) + 0.7, dot(&a, &b));
        let (ag, bg) = (dot(&a, &g), dot(&b, &g));
        let expected = (bb * ag * ag - 2.0 * ab * ag * bg + aa * bg * bg) / (aa * bb - ab * ab);
        let basis = ridge_basis(vec![(a.to_vec(), 0.1), (b.to_vec(), 0.7)]);
        let found: f64 = basis.iter().map(|f| dot(f, &g).powi(2)).sum();
        assert!((found - expected).abs() < 1e-12);
    }

    #[test]
    fn least_squares_recovers_coefficients_and_skips_a_repeated_term() {
        let wave = |step: f64| (0..2500).map(|row| (step * f64::from(row)).sin() + 0.3).collect();
        let terms: [Vec<f64>; 3] = [wave(0.1), wave(0.1), wave(0.7)];
        let target: Vec<f64> = terms[0].iter().zip(&terms[2]).map(|(a, b)| 2.0 * a - b).collect();
        for (found, expected) in least_squares(&terms, &target).into_iter().zip([2.0, 0.0, -1.0]) {
            assert!((found - expected).abs() < 1e-10);
        }
    }
}
