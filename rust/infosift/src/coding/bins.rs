//! Bins for numeric columns. A bin holds the values above one edge and up to the next.

use super::categories::by_table;
use super::codes::{CodeVec, Coding, Edge};
use super::quantiles::{Quantiles, Value};
use super::values::{Values, Wide, gather};

/// Its square, and a code for missing values, fit in a byte.
const MOST_COARSE_BINS: usize = 15;

/// How a numeric column is binned.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub enum Bins {
    /// Equal-frequency bins, coarse and fine, of which each set takes those that suit it.
    #[default]
    Auto,
    /// This many equal-frequency bins, from 2 to a million. Equal values always share a bin.
    Count(usize),
    /// The largest value of each bin but the last, in rising order.
    Edges(Vec<Edge>),
    /// No bins: each value is a category.
    None,
}

impl Bins {
    /// The most bins that a column may be asked for.
    pub const MAX_COUNT: usize = 1_000_000;

    pub(super) fn is_valid(&self) -> bool {
        match self {
            Self::Count(count) => (2..=Self::MAX_COUNT).contains(count),
            Self::Edges(edges) => {
                edges.iter().all(|edge| !edge.float().is_nan())
                    && edges.is_sorted_by(|a, b| a.float() < b.float() || a.floor() < b.floor())
            }
            Self::Auto | Self::None => true,
        }
    }
}

impl Edge {
    fn float(self) -> f64 {
        match self {
            Self::Signed(edge) => edge as f64,
            Self::Unsigned(edge) => edge as f64,
            Self::Float(edge) => edge,
        }
    }

    /// An integer lies above an edge exactly when it lies above this.
    fn floor(self) -> i128 {
        match self {
            Self::Signed(edge) => edge.into(),
            Self::Unsigned(edge) => edge.into(),
            Self::Float(edge) => edge.floor() as i128,
        }
    }
}

/// The nested bin counts among which a search chooses.
///
/// The fine one is near the cube root of the rows, so that a pair of columns still has rows in its
/// cells. The coarse one is its square root. Anything coarser would let sets grow so large that
/// the search could seldom finish.
pub(super) fn resolutions(rows: u64) -> [usize; 2] {
    let coarse = ((rows as f64).powf(1.0 / 6.0).round() as usize).clamp(2, MOST_COARSE_BINS);
    [coarse, coarse * coarse]
}

/// A coding for each of the rising bin counts, each of which divides the next.
///
/// Equal values share a bin, so there may be fewer bins than asked; equal codings come once.
pub(super) fn equal_frequency(
    values: &Values<'_>,
    counts: &[usize],
    weights: Option<&[u64]>,
) -> Vec<Coding> {
    match values.wide() {
        Wide::Float(values) => {
            // Adding 0 turns −0 into 0, so that the order of the rows cannot show in an edge.
            at_quantiles(&values, counts, weights, |edge| Edge::Float(edge + 0.0))
        }
        Wide::Signed(values) => at_quantiles(&values, counts, weights, Edge::Signed),
        Wide::Unsigned(values) => at_quantiles(values, counts, weights, Edge::Unsigned),
    }
}

fn at_quantiles<T: Value>(
    values: &[T],
    counts: &[usize],
    weights: Option<&[u64]>,
    edge: fn(T) -> Edge,
) -> Vec<Coding> {
    let mut quantiles = Quantiles::new(values, weights);
    let mut nested = quantiles.nested_edges(counts);
    nested.dedup_by_key(|edges| edges.len());
    let coding = |edges: Vec<T>| Coding {
        codes: match edges.len() {
            ..255 => CodeVec::Narrow(quantiles.codes(&edges, |code| code as u8)),
            _ => CodeVec::Wide(quantiles.codes(&edges, |code| code as u32)),
        },
        levels: edges.len() + usize::from(!values.is_empty()),
        edges: Some(edges.into_iter().map(edge).collect()),
    };
    nested.into_iter().map(coding).collect()
}

/// The caller's own edges. Those of empty bins are dropped, as only seen values count.
pub(super) fn at_edges(values: &Values<'_>, edges: &[Edge]) -> Coding {
    fn below<T: PartialOrd>(values: impl Iterator<Item = T>, edges: Vec<T>) -> Vec<u32> {
        values.map(|value| edges.partition_point(|edge| *edge < value) as u32).collect()
    }
    let floors = edges.iter().map(|edge| edge.floor()).collect();
    let bins = match values.wide() {
        Wide::Float(values) => {
            below(values.iter().copied(), edges.iter().map(|e| e.float()).collect())
        }
        Wide::Signed(values) => below(values.iter().map(|&value| value.into()), floors),
        Wide::Unsigned(values) => below(values.iter().map(|&value| value.into()), floors),
    };
    let coding = by_table(bins.iter().map(|&bin| bin.into()), edges.len() as u64 + 1);
    let mut occupied = gather(&bins, &coding.first_rows());
    occupied.pop();
    Coding { edges: Some(gather(edges, &occupied).into()), ..coding }
}
