//! A kd-tree under the max-norm, for any number of axes.
//!
//! Nodes split by count and keep tight boxes, so ties can neither unbalance the tree nor be lost.

use std::array::from_fn;
use std::ops::Range;

use rayon::prelude::*;

use crate::base::{Error, Run};
use crate::mixed::categories::scatter;
use crate::simd::ranks::{LANES, Lanes};

/// Subtrees of fewer points are built on one thread.
const PARALLEL_POINTS: usize = 1 << 15;
/// The points that one task queries.
const POINTS_PER_TASK: usize = 1024;

#[derive(Debug)]
pub(crate) struct KdTree {
    dims: usize,
    /// The point that stands at each position of the tree's order.
    points: Vec<u32>,
    /// For each leaf and axis, the coordinates. All leaves but the last are full.
    leaves: Vec<Lanes<f64>>,
    /// For each node in preorder and each axis, the least and greatest coordinate.
    boxes: Vec<[f64; 2]>,
    /// The most that each axis can add to a distance.
    caps: Vec<f64>,
}

#[derive(Clone, Copy)]
struct Subtree {
    index: usize,
    first_leaf: usize,
    leaves: usize,
}

impl Subtree {
    fn children(self) -> Option<[Self; 2]> {
        let left = self.leaves / 2;
        (left > 0).then_some([
            Self { index: self.index + 1, leaves: left, ..self },
            Self {
                index: self.index + 2 * left,
                first_leaf: self.first_leaf + left,
                leaves: self.leaves - left,
            },
        ])
    }
}

/// `f64::max` without its care for NaN, which costs three instructions.
#[inline(always)]
fn larger(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

#[inline(always)]
fn smaller(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

impl KdTree {
    /// Needs an axis and a point at least, and finite coordinates.
    pub(crate) fn new<T: Copy + Into<f64>>(axes: impl IntoIterator<Item: AsRef<[T]>>) -> Self {
        let widened = |axis: &[T]| Vec::from_iter(axis.iter().map(|&value| value.into()));
        let mut coordinates = Vec::from_iter(axes.into_iter().map(|axis| widened(axis.as_ref())));
        let (dims, count) = (coordinates.len(), coordinates[0].len());
        let mut points: Vec<u32> = (0..count as u32).collect();
        let leaf_count = count.div_ceil(LANES);
        let mut boxes = vec![[0.0; 2]; (2 * leaf_count - 1) * dims];
        let slices = coordinates.iter_mut().map(Vec::as_mut_slice).collect();
        build(slices, &mut points, &mut boxes, &mut Vec::new());

        let mut leaves = Vec::with_capacity(leaf_count * dims);
        for start in (0..count).step_by(LANES) {
            for axis in &coordinates {
                leaves.push(from_fn(|lane| axis[(start + lane).min(count - 1)]));
            }
        }
        Self { dims, points, leaves, boxes, caps: vec![f64::INFINITY; dims] }
    }

    /// Makes the last axis categorical: whole numbers that differ are 1 apart.
    pub(crate) fn with_categorical_axis(mut self) -> Self {
        self.caps[self.dims - 1] = 1.0;
        self
    }

    /// The points in the tree's order, in which neighbours are close.
    pub(crate) fn points(&self) -> &[u32] {
        &self.points
    }

    /// Each point's distance to its k-th nearest other one, or infinity if there are fewer.
    pub(crate) fn radii(&self, k: usize, run: Run<'_>) -> Result<Vec<f64>, Error> {
        self.for_each_point(run, |_, query, found: &mut Nearest| {
            found.start(k + 1);
            self.descend(self.root(), query, found);
            found.finish()
        })
    }

    fn descend(&self, node: Subtree, query: &[f64], found: &mut Nearest) {
        let Some([left, right]) = node.children() else {
            return found.offer(&self.distances(node, query)[..self.positions(node).len()]);
        };
        let (left, right) = ((self.gap(left, query), left), (self.gap(right, query), right));
        for (gap, child) in if left.0 <= right.0 { [left, right] } else { [right, left] } {
            if gap < found.bound {
                self.descend(child, query, found);
            }
        }
    }

    /// For each point, the number of others that are no farther than its radius.
    pub(crate) fn others_within(&self, radii: &[f64], run: Run<'_>) -> Result<Vec<usize>, Error> {
        self.for_each_point(run, |point, query, ()| {
            let mut count = 0;
            self.search(query, radii[point], |span, is_near| {
                count += span.len() * usize::from(is_near)
            });
            count.saturating_sub(1)
        })
    }

    /// For each point, those that are no farther than its radius.
    pub(crate) fn points_within(
        &self,
        radii: &[f64],
        run: Run<'_>,
    ) -> Result<Vec<Vec<u32>>, Error> {
        self.for_each_point(run, |point, query, ()| {
            let mut found = Vec::new();
            self.search(query, radii[point], |span, is_near| {
                found.extend(self.points[span].iter().filter(|_| is_near))
            });
            found
        })
    }

    /// Tells of spans of positions whether they are within `radius`. No such span is left out.
    fn search(&self, query: &[f64], radius: f64, mut tell: impl FnMut(Range<usize>, bool)) {
        self.walk(self.root(), &mut |node| {
            if self.gap(node, query) > radius {
                return false;
            }
            if self.reach(node, query) <= radius {
                tell(self.positions(node), true);
                return false;
            }
            if node.leaves == 1 {
                let each = self.positions(node).zip(self.distances(node, query));
                each.for_each(|(at, distance)| tell(at..at + 1, distance <= radius));
            }
            true
        });
    }

    /// What `find` gives for each point's number and coordinates, with a buffer that it may reuse.
    fn for_each_point<T: Clone + Default + Send, B: Default>(
        &self,
        run: Run<'_>,
        find: impl Fn(usize, &[f64], &mut B) -> T + Sync,
    ) -> Result<Vec<T>, Error> {
        let mut found = vec![T::default(); self.points.len()];
        found.par_chunks_mut(POINTS_PER_TASK).enumerate().try_for_each(|(task, found)| {
            let (mut query, mut buffer) = (Vec::new(), B::default());
            for (position, found) in (task * POINTS_PER_TASK..).zip(found) {
                if position % LANES == 0 {
                    run.require_time()?;
                }
                query.clear();
                query.extend(
                    self.leaf(position / LANES).iter().map(|lanes| lanes[position % LANES]),
                );
                *found = find(self.points[position] as usize, &query, &mut buffer);
            }
            Ok::<_, Error>(())
        })?;
        Ok(scatter(found, &self.points))
    }

    /// Lists spans of positions that hold every point within `radius` of any point of a leaf.
    pub(crate) fn spans_near_leaf(&self, leaf: usize, radius: f64, into: &mut Vec<Range<usize>>) {
        let mut home = self.root();
        while let Some([left, right]) = home.children() {
            home = if leaf < right.first_leaf { left } else { right };
        }
        into.clear();
        self.walk(self.root(), &mut |node| {
            let near = (self.bounds(node).iter().zip(self.bounds(home)))
                .all(|(a, b)| a[0] - b[1] <= radius && b[0] - a[1] <= radius);
            if near && node.leaves == 1 {
                let span = self.positions(node);
                match into.last_mut() {
                    Some(last) if last.end == span.start => last.end = span.end,
                    _ => into.push(span),
                }
            }
            near
        });
    }

    /// Visits nodes in order, and enters those for which `visit` is true.
    fn walk(&self, node: Subtree, visit: &mut impl FnMut(Subtree) -> bool) {
        if visit(node)
            && let Some([left, right]) = node.children()
        {
            self.walk(left, visit);
            self.walk(right, visit);
        }
    }

    fn root(&self) -> Subtree {
        Subtree { index: 0, first_leaf: 0, leaves: self.points.len().div_ceil(LANES) }
    }

    fn positions(&self, node: Subtree) -> Range<usize> {
        node.first_leaf * LANES..((node.first_leaf + node.leaves) * LANES).min(self.points.len())
    }

    fn leaf(&self, leaf: usize) -> &[Lanes<f64>] {
        &self.leaves[leaf * self.dims..][..self.dims]
    }

    fn bounds(&self, node: Subtree) -> &[[f64; 2]] {
        &self.boxes[node.index * self.dims..][..self.dims]
    }

    /// The greatest over the axes of a capped distance to the node's box.
    #[inline(always)]
    fn to_box(&self, node: Subtree, query: &[f64], along: impl Fn(f64, [f64; 2]) -> f64) -> f64 {
        let axes = query.iter().zip(self.bounds(node)).zip(&self.caps);
        axes.fold(0.0, |most, ((&at, &ends), &cap)| larger(most, smaller(along(at, ends), cap)))
    }

    /// No point of the node is nearer than this.
    fn gap(&self, node: Subtree, query: &[f64]) -> f64 {
        self.to_box(node, query, |at, [low, high]| larger(low - at, at - high))
    }

    /// No point of the node is farther than this.
    fn reach(&self, node: Subtree, query: &[f64]) -> f64 {
        self.to_box(node, query, |at, [low, high]| larger(at - low, high - at))
    }

    #[inline(always)]
    fn distances(&self, leaf: Subtree, query: &[f64]) -> Lanes<f64> {
        let mut distances = [0.0; LANES];
        for ((lanes, &at), &cap) in self.leaf(leaf.first_leaf).iter().zip(query).zip(&self.caps) {
            for (distance, &value) in distances.iter_mut().zip(lanes) {
                *distance = larger(*distance, smaller((value - at).abs(), cap));
            }
        }
        distances
    }
}

/// Orders one node's points and fills in the boxes of its subtree.
fn build(axes: Vec<&mut [f64]>, points: &mut [u32], boxes: &mut [[f64; 2]], keys: &mut Vec<f64>) {
    let (own, below) = boxes.split_at_mut(axes.len());
    for (ends, axis) in own.iter_mut().zip(&axes) {
        *ends =
            axis.iter().fold([axis[0]; 2], |[low, high], &v| [smaller(low, v), larger(high, v)]);
    }
    let left_leaves = points.len().div_ceil(LANES) / 2;
    if left_leaves == 0 {
        return;
    }
    let width = |axis: usize| own[axis][1] - own[axis][0];
    let widest = (0..axes.len()).max_by(|&a, &b| width(a).total_cmp(&width(b))).unwrap_or(0);
    let middle = left_leaves * LANES;
    let swaps = swaps_to_split(axes[widest], middle, keys);

    let (left_boxes, right_boxes) = below.split_at_mut((2 * left_leaves - 1) * axes.len());
    let (left_points, right_points) = split(points, middle, &swaps);
    let (left, right) = axes.into_iter().map(|axis| split(axis, middle, &swaps)).unzip();
    if 2 * middle < PARALLEL_POINTS {
        build(left, left_points, left_boxes, keys);
        build(right, right_points, right_boxes, keys);
    } else {
        rayon::join(
            || build(left, left_points, left_boxes, keys),
            || build(right, right_points, right_boxes, &mut Vec::new()),
        );
    }
}

/// The pairs of positions to swap so that no value before `middle` exceeds one after it.
fn swaps_to_split(values: &[f64], middle: usize, keys: &mut Vec<f64>) -> Vec<(u32, u32)> {
    keys.clear();
    keys.extend_from_slice(values);
    let pivot = *keys.select_nth_unstable_by(middle, f64::total_cmp).1;
    let positions = |range: Range<usize>, wanted: fn(f64, f64) -> bool| {
        let (mut found, mut count) = (vec![0; range.len()], 0);
        for position in range {
            found[count] = position as u32;
            count += usize::from(wanted(values[position], pivot));
        }
        found.truncate(count);
        found
    };
    let mut too_high = positions(0..middle, |value, pivot| value > pivot);
    let mut too_low = positions(middle..values.len(), |value, pivot| value < pivot);
    // Values equal to the pivot may lie on either side, so they make up the difference.
    if too_high.len() < too_low.len() {
        too_high.extend(positions(0..middle, |value, pivot| value == pivot));
    } else if too_low.len() < too_high.len() {
        too_low.extend(positions(middle..values.len(), |value, pivot| value == pivot));
    }
    too_high.into_iter().zip(too_low).collect()
}

fn split<'a, T>(items: &'a mut [T], at: usize, swaps: &[(u32, u32)]) -> (&'a mut [T], &'a mut [T]) {
    for &(a, b) in swaps {
        items.swap(a as usize, b as usize);
    }
    items.split_at_mut(at)
}

/// The smallest distances seen in one query. Reused between queries.
#[derive(Default)]
struct Nearest {
    rank: usize,
    /// A distance of this or more cannot change the answer.
    bound: f64,
    /// The `rank` smallest in order if they are few. Otherwise unordered, and cut back in batches.
    kept: Vec<f64>,
}

impl Nearest {
    const MOST_SORTED: usize = 24;

    fn start(&mut self, rank: usize) {
        (self.rank, self.bound) = (rank, f64::INFINITY);
        self.kept.clear();
        if rank <= Self::MOST_SORTED {
            self.kept.resize(rank, f64::INFINITY);
        }
    }

    #[inline(always)]
    fn offer(&mut self, distances: &[f64]) {
        let (mut near, mut count) = ([0.0; LANES], 0);
        for &distance in distances {
            near[count % LANES] = distance;
            count += usize::from(distance < self.bound);
        }
        if self.rank <= Self::MOST_SORTED {
            for &distance in &near[..count] {
                let mut before = 0.0;
                for slot in &mut self.kept {
                    (*slot, before) = (smaller(*slot, larger(before, distance)), *slot);
                }
            }
            self.bound = self.kept[self.rank - 1];
        } else {
            self.kept.extend_from_slice(&near[..count]);
            if self.kept.len() >= 2 * self.rank {
                self.finish();
            }
        }
    }

    fn finish(&mut self) -> f64 {
        if self.rank > Self::MOST_SORTED && self.kept.len() >= self.rank {
            self.bound = *self.kept.select_nth_unstable_by_key(self.rank - 1, |d| d.to_bits()).1;
            self.kept.truncate(self.rank);
        }
        self.bound
    }
}
