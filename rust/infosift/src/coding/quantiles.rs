//! Exact equal-frequency bins without sorting the column.
//!
//! One pass drops the values into narrow buckets. Only a bucket that holds a wanted quantile is
//! then sorted, which is about one row in a hundred.

use crate::simd::vectorised;

const MOST_BUCKETS: usize = 1 << 14;
const SAMPLE: usize = 1000;
/// Up to here, comparing each value with every edge beats looking up its bucket.
const FEW_EDGES: usize = 16;
const ROWS_PER_BUCKET: usize = 5;
/// Added to a small float, this leaves the nearest whole number in its lowest bits.
const ROUNDER: f64 = (1_u64 << 52) as f64;

/// A number that is never NaN.
pub(super) trait Value: Copy + PartialOrd {
    const LEAST: Self;
    const MOST: Self;

    /// Never reverses the order of two values, but may merge them.
    fn roughly(self) -> f64;
}

macro_rules! values {
    ($($type:ty: $least:ident..$most:ident),+) => {
        $(impl Value for $type {
            const LEAST: Self = Self::$least;
            const MOST: Self = Self::$most;

            fn roughly(self) -> f64 {
                self as f64
            }
        })+
    };
}

values!(f64: NEG_INFINITY..INFINITY, i64: MIN..MAX, u64: MIN..MAX);

/// Some neighbouring values of the sorted column.
#[derive(Clone, Copy)]
struct Span<T> {
    least: T,
    most: T,
    rows_up_to: u64,
    bucket: u16,
}

/// A column's distribution, exact wherever it has been asked about.
pub(super) struct Quantiles<'a, T> {
    values: &'a [T],
    weights: Option<&'a [u64]>,
    buckets: Vec<u16>,
    spans: Vec<Span<T>>,
}

impl<'a, T: Value> Quantiles<'a, T> {
    /// `weights`, if any, has an entry for each value.
    pub(super) fn new(values: &'a [T], weights: Option<&'a [u64]>) -> Self {
        let step = (values.len() / SAMPLE + 1).max(values.len().min(1024) / 64);
        let sample = values.iter().step_by(step).map(|value| value.roughly());
        let mut sample: Vec<_> = sample.collect();
        sample.retain(|value| value.is_finite());
        let (low, high) = inner_range(sample);
        let last = (values.len() / ROWS_PER_BUCKET).clamp(1, MOST_BUCKETS - 1) as f64;
        let scale = (last / (high / 2.0 - low / 2.0)).min(f64::MAX);
        let mut buckets = vec![0; values.len()];
        vectorised(
            #[inline(always)]
            || {
                for (bucket, value) in buckets.iter_mut().zip(values) {
                    let place = (value.roughly() / 2.0 - low / 2.0) * scale;
                    // Unlike `clamp` and a cast, these compile to one instruction each.
                    let place = if place > 0.0 { place } else { 0.0 };
                    *bucket = (if place < last { place } else { last } + ROUNDER).to_bits() as u16;
                }
            },
        );

        let empty = |bucket| Span { least: T::MOST, most: T::LEAST, rows_up_to: 0, bucket };
        let mut spans: Vec<_> = (0..=last as u16).map(empty).collect();
        for (row, (&value, &bucket)) in values.iter().zip(&buckets).enumerate() {
            let span = &mut spans[usize::from(bucket)];
            span.least = if value < span.least { value } else { span.least };
            span.most = if value > span.most { value } else { span.most };
            span.rows_up_to += weights.map_or(1, |weights| weights[row]);
        }
        let mut rows_up_to = 0;
        spans.retain_mut(|span| {
            let own = span.rows_up_to;
            rows_up_to += own;
            span.rows_up_to = rows_up_to;
            own > 0
        });
        Self { values, weights, buckets, spans }
    }

    /// For each of the rising counts, each of which divides the next, the largest value of every
    /// bin but the last.
    ///
    /// Each count splits the bins of the one before into equal parts, so a column that is mostly
    /// one value still has bins for the rest. A cut goes to the nearest gap between values.
    pub(super) fn nested_edges(&mut self, counts: &[usize]) -> Vec<Vec<T>> {
        let (mut bounds, mut coarser) = (vec![0], 1);
        let total = self.spans.last().map_or(0, |span| span.rows_up_to);
        let mut nested = Vec::new();
        for &count in counts {
            if self.spans.len() <= count {
                self.resolve((0..self.spans.len()).collect());
            }
            let cuts = if self.spans.len() <= count {
                (0..self.spans.len().saturating_sub(1)).collect()
            } else {
                bounds.push(total);
                self.nearest_cuts(&equal_parts(&bounds, count / coarser))
            };
            bounds =
                [0].into_iter().chain(cuts.iter().map(|&cut| self.spans[cut].rows_up_to)).collect();
            nested.push(cuts.iter().map(|&cut| self.spans[cut].most).collect());
            coarser = count.max(1);
        }
        nested
    }

    /// For each value, the number of `edges` below it.
    pub(super) fn codes<C: Copy>(&self, edges: &[T], code: impl Fn(usize) -> C) -> Vec<C> {
        if edges.len() <= FEW_EDGES {
            let mut codes = vec![code(0); self.values.len()];
            vectorised(
                #[inline(always)]
                || count_edges_below(self.values, edges, &mut codes, code),
            );
            return codes;
        }
        // By bucket, the edges below its least value and below its greatest; seldom different.
        let mut ranges = vec![(u32::MAX, 0); self.bucket_count()];
        let mut below = 0;
        for span in &self.spans {
            below += edges[below..].iter().take_while(|&&edge| edge < span.least).count();
            let range = &mut ranges[usize::from(span.bucket)];
            *range = (range.0.min(below as u32), below as u32);
        }
        let code_of = |(value, &bucket): (&T, &u16)| match ranges[usize::from(bucket)] {
            (first, last) if first == last => code(first as usize),
            _ => code(edges.partition_point(|edge| edge < value)),
        };
        self.values.iter().zip(&self.buckets).map(code_of).collect()
    }

    fn bucket_count(&self) -> usize {
        self.spans.last().map_or(0, |span| usize::from(span.bucket) + 1)
    }

    /// The spans after which to cut, never the last.
    fn nearest_cuts(&mut self, wanted: &[f64]) -> Vec<usize> {
        let holding = |spans: &[Span<T>], rows: f64| {
            spans.partition_point(|span| (span.rows_up_to as f64) < rows)
        };
        self.resolve(wanted.iter().map(|&rows| holding(&self.spans, rows)).collect());
        let inner = &self.spans[..self.spans.len() - 1];
        let nearest = |&rows: &f64| {
            let above = holding(inner, rows).min(inner.len() - 1);
            let distance = |cut: usize| (inner[cut].rows_up_to as f64 - rows).abs();
            if distance(above.saturating_sub(1)) <= distance(above) {
                above.saturating_sub(1)
            } else {
                above
            }
        };
        let mut cuts: Vec<_> = wanted.iter().map(nearest).collect();
        cuts.dedup();
        cuts
    }

    /// Splits the spans at these positions into one span for each distinct value.
    fn resolve(&mut self, positions: Vec<usize>) {
        let mut chosen = vec![false; self.bucket_count()];
        for span in positions.into_iter().filter_map(|position| self.spans.get(position)) {
            chosen[usize::from(span.bucket)] |= span.least < span.most;
        }
        if !chosen.contains(&true) {
            return;
        }
        let mut rows = Vec::with_capacity(64);
        // A mask spares a branch for each row, which would often be mispredicted.
        for (first, buckets) in (0..).step_by(64).zip(self.buckets.chunks(64)) {
            let bit = |&bucket: &u16| u64::from(chosen[usize::from(bucket)]);
            let mut mask = buckets.iter().rev().fold(0, |mask, bucket| 2 * mask + bit(bucket));
            while mask != 0 {
                let row = first + mask.trailing_zeros() as usize;
                rows.push((self.values[row], row));
                mask &= mask - 1;
            }
        }
        rows.sort_unstable_by(|a, b| a.0.partial_cmp(&b.0).unwrap_or(std::cmp::Ordering::Equal));
        let mut runs = rows.chunk_by(|a, b| a.0 == b.0).peekable();
        let mut rows_up_to = 0;
        let finer = Vec::with_capacity(self.spans.len() + rows.len());
        for span in std::mem::replace(&mut self.spans, finer) {
            if !chosen[usize::from(span.bucket)] {
                self.spans.push(span);
                rows_up_to = span.rows_up_to;
                continue;
            }
            while let Some(run) = runs.next_if(|run| self.buckets[run[0].1] == span.bucket) {
                rows_up_to += self
                    .weights
                    .map_or(run.len() as u64, |w| run.iter().map(|&(_, row)| w[row]).sum());
                self.spans.push(Span { least: run[0].0, most: run[0].0, rows_up_to, ..span });
            }
        }
    }
}

#[inline(always)]
fn count_edges_below<T: Value, C>(
    values: &[T],
    edges: &[T],
    codes: &mut [C],
    code: impl Fn(usize) -> C,
) {
    let (blocks, rest) = values.as_chunks::<16>();
    for (block, codes) in blocks.iter().zip(codes.as_chunks_mut::<16>().0) {
        let mut counts = [0; 16];
        for edge in edges {
            counts.iter_mut().zip(block).for_each(|(n, value)| *n += usize::from(edge < value));
        }
        *codes = counts.map(&code);
    }
    for (own, value) in codes.iter_mut().rev().zip(rest.iter().rev()) {
        *own = code(edges.partition_point(|edge| edge < value));
    }
}

/// The range of a sample without its tails. They share the end buckets, so that an outlier does
/// not crowd the rest into one.
fn inner_range(mut sample: Vec<f64>) -> (f64, f64) {
    let (count, tail) = (sample.len(), sample.len().div_ceil(500).min(sample.len() / 50));
    let mut nth = |place: usize| *sample.select_nth_unstable_by(place, f64::total_cmp).1;
    if count == 0 { (0.0, 0.0) } else { (nth(tail) + 0.0, nth(count - 1 - tail) + 0.0) }
}

/// The row counts that split each interval into equal parts, with the inner bounds themselves.
fn equal_parts(bounds: &[u64], parts: usize) -> Vec<f64> {
    let split = |pair: &[u64]| {
        let (start, length) = (pair[0] as f64, (pair[1] - pair[0]) as f64);
        (0..parts).map(move |part| start + length * part as f64 / parts as f64)
    };
    bounds.windows(2).flat_map(split).skip(1).collect()
}
