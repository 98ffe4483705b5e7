//! The sum over a cell's points of ln ρ, where ρ is the distance to the k-th nearest other point.

use std::ops::Range;

use rayon::prelude::*;

use super::kd_tree::KdTree;
use crate::base::{Error, Run};
use crate::coding::gather;
use crate::simd::ranks::{Distances, LANES, Neighborhood, Rank};

/// Points between checks of the time, and in one task.
const CHUNK: usize = 1024;
/// Up to this size, all of a cell is scanned and its order does not matter.
const WHOLE_SCAN_POINTS: usize = 64;
/// Up to this size, a window along the first axis beats building a tree.
const WINDOW_POINTS: usize = 4096;

/// Σ ln ρ over the points whose ρ is not 0, and their number.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct LogRadii {
    pub(crate) sum: f64,
    pub(crate) positive: usize,
}

impl LogRadii {
    fn of(radii: impl Iterator<Item = f64>) -> Self {
        let add = |all: Self, radius: f64| Self {
            sum: all.sum + radius.ln(),
            positive: all.positive + 1,
        };
        radii.filter(|&radius| radius > 0.0).fold(Self::default(), add)
    }

    /// One logarithm for up to sixteen ranks, whose product cannot overflow.
    fn add_ranks<T: Copy + Into<f64>>(&mut self, radii: &[T]) {
        let radii = radii.iter().map(|&radius| radius.into());
        self.sum += radii.clone().map(|radius| radius.max(1.0)).product::<f64>().ln();
        self.positive += radii.filter(|&radius| radius > 0.0).count();
    }

    /// Adds up chunks of the points in a fixed order, whichever threads computed them.
    fn in_chunks(
        points: usize,
        run: Run<'_>,
        chunk: impl Fn(Range<usize>) -> Self + Sync,
    ) -> Result<Self, Error> {
        let one = |index: usize| {
            run.require_time().map(|()| chunk(index * CHUNK..points.min((index + 1) * CHUNK)))
        };
        if points <= CHUNK {
            return one(0);
        }
        let parts: Vec<Self> =
            (0..points.div_ceil(CHUNK)).into_par_iter().map(one).collect::<Result<_, _>>()?;
        Ok(Self {
            sum: parts.iter().map(|part| part.sum).sum(),
            positive: parts.iter().map(|part| part.positive).sum(),
        })
    }
}

/// A cell's points, and the buffers that are reused from one cell to the next.
#[derive(Debug, Default)]
pub(crate) struct Points<T> {
    /// One vector for each axis. The points may be reordered.
    pub(crate) axes: Vec<Vec<T>>,
    distances: Vec<Distances<T>>,
}

/// A type of coordinate, with the neighbour search that suits it.
pub(crate) trait Coordinate: Copy + Default + PartialOrd + Into<f64> + Send + Sync {
    /// Whether [`Coordinate::log_radii`] saves time when the first axis comes sorted.
    const LIKES_ORDER: bool;

    /// Needs an axis at least, and more than `k` points.
    fn log_radii(cell: &mut Points<Self>, k: usize, run: Run<'_>) -> Result<LogRadii, Error>;
}

impl Coordinate for f64 {
    const LIKES_ORDER: bool = false;

    fn log_radii(cell: &mut Points<f64>, k: usize, run: Run<'_>) -> Result<LogRadii, Error> {
        if let [line] = &mut cell.axes[..] {
            line.par_sort_unstable_by(f64::total_cmp);
            return Ok(LogRadii::of(radii_on_line(line, k)));
        }
        let tree = KdTree::new(&cell.axes);
        let radii = gather(&tree.radii(k, run)?, tree.points());
        LogRadii::in_chunks(radii.len(), run, |chunk| LogRadii::of(radii[chunk].iter().copied()))
    }
}

impl<T: Rank + Into<f64> + Send + Sync> Coordinate for T {
    const LIKES_ORDER: bool = true;

    fn log_radii(cell: &mut Points<T>, k: usize, run: Run<'_>) -> Result<LogRadii, Error> {
        let Points { axes, distances } = cell;
        let points = axes[0].len();
        if let [line] = &mut axes[..] {
            line.sort_unstable();
            let (mut total, mut block) = (LogRadii::default(), [T::default(); LANES]);
            for (position, radius) in radii_on_line(line, k).enumerate() {
                block[position % LANES] = radius;
                if position % LANES == LANES - 1 || position == points - 1 {
                    total.add_ranks(&block[..=position % LANES]);
                }
            }
            return Ok(total);
        }

        let extent = axes.iter().map(|axis| extent(axis)).max().unwrap_or(0);
        if points <= WHOLE_SCAN_POINTS {
            let search = Search { axes, k, extent, first_bound: extent };
            return Ok(search.run(0..points, distances, |_, _, spans| spans.push(0..points)));
        }
        let share = (k as f64 / points as f64).powf(1.0 / axes.len() as f64);
        let first_bound = (share * extent as f64) as usize;
        if points <= WINDOW_POINTS {
            if !axes[0].is_sorted() {
                let mut order: Vec<u32> = (0..points as u32).collect();
                order.sort_unstable_by_key(|&point| axes[0][point as usize]);
                reorder(axes, &order);
            }
            let (search, line) = (Search { axes, k, extent, first_bound }, &axes[0]);
            return Ok(search.run(0..points, distances, |queries, bound, spans| {
                let (first, last, bound) =
                    (line[queries.start], line[queries.end - 1], T::of(bound));
                let start = line.partition_point(|&value| first - value > bound);
                spans.push(start..line.partition_point(|&value| value - last <= bound));
            }));
        }
        let tree = KdTree::new(&*axes);
        reorder(axes, tree.points());
        let search = Search { axes, k, extent, first_bound };
        LogRadii::in_chunks(points, run, |positions| {
            search.run(positions, &mut Vec::new(), |queries, bound, spans| {
                tree.spans_near_leaf(queries.start / LANES, bound as f64, spans);
            })
        })
    }
}

/// On a sorted line, a point and its k neighbours fill a window that only moves right.
fn radii_on_line<T>(line: &[T], k: usize) -> impl Iterator<Item = T>
where
    T: Copy + PartialOrd + std::ops::Sub<Output = T>,
{
    let mut start = 0;
    line.iter().map(move |&at| {
        while start + k + 1 < line.len() && line[start + k + 1] - at < at - line[start] {
            start += 1;
        }
        let (below, above) = (at - line[start], line[start + k] - at);
        if below > above { below } else { above }
    })
}

fn extent<T: Rank + Coordinate>(axis: &[T]) -> usize {
    let (low, high) = axis.iter().fold((axis[0], axis[0]), |(l, h), &v| (l.min(v), h.max(v)));
    (high - low).into() as usize
}

fn reorder<T: Copy>(axes: &mut [Vec<T>], order: &[u32]) {
    axes.iter_mut().for_each(|axis| *axis = gather(axis, order));
}

/// Finds radii block by block, guessing from each block how far the next must look.
///
/// A guess that is too short is noticed and widened, so guesses affect only the time taken.
struct Search<'a, T> {
    axes: &'a [Vec<T>],
    k: usize,
    /// No distance exceeds this.
    extent: usize,
    first_bound: usize,
}

impl<T: Rank + Coordinate> Search<'_, T> {
    fn run(
        &self,
        positions: Range<usize>,
        distances: &mut Vec<Distances<T>>,
        candidates: impl Fn(&Range<usize>, usize, &mut Vec<Range<usize>>),
    ) -> LogRadii {
        let (mut total, mut spans, mut bound) = (LogRadii::default(), Vec::new(), self.first_bound);
        for start in positions.clone().step_by(LANES) {
            let queries = start..positions.end.min(start + LANES);
            loop {
                spans.clear();
                candidates(&queries, bound, &mut spans);
                let Self { axes, k, .. } = *self;
                let scan =
                    Neighborhood { axes, queries: queries.clone(), candidates: &spans, bound, k };
                let radii = scan.radii(distances);
                let widest = radii.into_iter().fold(radii[0], Ord::max).into() as usize;
                if widest <= bound {
                    total.add_ranks(&radii[..queries.len()]);
                    bound = ((widest + widest / 4).max(bound - bound / 8) + 1).min(self.extent);
                    break;
                }
                bound = (widest + widest / 2).min(self.extent);
            }
        }
        total
    }
}
