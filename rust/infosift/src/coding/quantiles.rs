//! Exact equal-frequency bins without sorting the column.
//!
//! One pass drops the values into narrow buckets. Only a bucket that holds a wanted quantile is
//! then sorted, which is about one row in a hundred.

const MOST_BUCKETS: usize = 1 << 14;
const SAMPLE: usize = 1000;

/// A number that is never NaN.
pub(super) trait Value: Copy + PartialOrd {
    /// Never reverses the order of two values, but may merge them.
    fn roughly(self) -> f64;
}

impl Value for f64 {
    fn roughly(self) -> f64 {
        self
    }
}

impl Value for i64 {
    fn roughly(self) -> f64 {
        self as f64
    }
}

impl Value for u64 {
    fn roughly(self) -> f64 {
        self as f64
    }
}

fn sort_by_value<T: Value, R>(items: &mut [R], value: impl Fn(&R) -> T) {
    items.sort_unstable_by(|a, b| {
        value(a).partial_cmp(&value(b)).unwrap_or(std::cmp::Ordering::Equal)
    });
}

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
        let mut sample: Vec<_> =
            values.iter().step_by(values.len() / SAMPLE + 1).map(|v| v.roughly()).collect();
        sample.retain(|value| value.is_finite());
        sort_by_value(&mut sample, |&value| value);
        // The tails share the end buckets, so that an outlier does not crowd the rest into one.
        let inner = &sample[sample.len() / 500..sample.len() - sample.len() / 500];
        let (low, high) = inner.first().zip(inner.last()).map_or((0.0, 0.0), |(l, h)| (*l, *h));
        let last = (values.len() / 8).clamp(1, MOST_BUCKETS - 1) as f64;
        let scale = (last / (high / 2.0 - low / 2.0)).min(f64::MAX);
        let bucket = |value: &T| ((value.roughly() / 2.0 - low / 2.0) * scale).min(last) as u16;
        let buckets: Vec<_> = values.iter().map(bucket).collect();

        let mut tallies: Vec<Option<(T, T, u64)>> = vec![None; last as usize + 1];
        for (row, (&value, &bucket)) in values.iter().zip(&buckets).enumerate() {
            let (least, most, rows) = tallies[usize::from(bucket)].get_or_insert((value, value, 0));
            *least = if value < *least { value } else { *least };
            *most = if value > *most { value } else { *most };
            *rows += weights.map_or(1, |weights| weights[row]);
        }
        let mut rows_up_to = 0;
        let spans = (0..).zip(tallies).filter_map(|(bucket, tally)| {
            let (least, most, rows) = tally?;
            rows_up_to += rows;
            Some(Span { least, most, rows_up_to, bucket })
        });
        Self { values, weights, buckets, spans: spans.collect() }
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
        // By bucket, the edges below its least value and below its greatest; seldom different.
        let mut ranges =
            vec![(u32::MAX, 0); self.spans.last().map_or(0, |span| usize::from(span.bucket) + 1)];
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
        let mut chosen = vec![false; MOST_BUCKETS];
        for span in positions.into_iter().filter_map(|position| self.spans.get(position)) {
            chosen[usize::from(span.bucket)] |= span.least < span.most;
        }
        if !chosen.contains(&true) {
            return;
        }
        let mut rows: Vec<_> = (self.buckets.iter().enumerate())
            .filter(|(_, bucket)| chosen[usize::from(**bucket)])
            .map(|(row, _)| (self.values[row], row))
            .collect();
        sort_by_value(&mut rows, |&(value, _)| value);
        let mut runs = rows.chunk_by(|a, b| a.0 == b.0).peekable();
        let mut rows_up_to = 0;
        for span in std::mem::take(&mut self.spans) {
            if !chosen[usize::from(span.bucket)] {
                self.spans.push(span);
            }
            while let Some(run) = runs.next_if(|run| self.buckets[run[0].1] == span.bucket) {
                rows_up_to += self
                    .weights
                    .map_or(run.len() as u64, |w| run.iter().map(|&(_, row)| w[row]).sum());
                self.spans.push(Span { least: run[0].0, most: run[0].0, rows_up_to, ..span });
            }
            rows_up_to = span.rows_up_to;
        }
    }
}

/// The row counts that split each interval into equal parts, with the inner bounds themselves.
fn equal_parts(bounds: &[u64], parts: usize) -> Vec<f64> {
    let split = |pair: &[u64]| {
        let (start, length) = (pair[0] as f64, (pair[1] - pair[0]) as f64);
        (0..parts).map(move |part| start + length * part as f64 / parts as f64)
    };
    bounds.windows(2).flat_map(split).skip(1).collect()
}
