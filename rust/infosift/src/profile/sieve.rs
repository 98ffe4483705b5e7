//! Proves that a column set is far from determining most targets, for 32 targets at a time.
//!
//! Cutting a cell into groups never raises its loss, nor does merging classes, and a group in
//! which many pairs of rows disagree has a large loss. So the disagreeing pairs within small groups
//! bound a rule's loss from below. To count them takes only comparisons of bytes.

use std::array::from_fn;
use std::sync::OnceLock;

use rayon::prelude::*;

use super::measure::Measure;
use super::partition::StrippedPartition;
use super::target::Target;
use crate::simd::agreement::{Bytes, LANES, LARGEST_GROUP, MISSING};
use crate::simd::{InstructionSet, vectorised};
use crate::table::{Code, with_codes};

/// Small groups are cheap and settle most targets. Large ones see more of a high entropy.
const SMALL_GROUP: usize = 4;
const LARGE_GROUP: usize = LARGEST_GROUP;
/// Large groups are tried where small ones showed this share of the budget, as they seldom show
/// much over twice as much.
const PROMISING_SHARE: f64 = 0.4;
/// A target falls behind if some rows show less than this part of their share of its budget.
const LEAST_PACE: f64 = 0.8;
/// The bounds are held against the budgets after this many rows.
const ROWS_PER_ROUND: usize = 1024;
/// With fewer targets or rows, it is as quick to score every rule.
const LEAST_TARGETS: usize = 8;
const LEAST_ROWS: usize = 100;

/// For each block and lane, the loss that is still to be proven. NaN stands for none.
pub(super) type Budgets = Vec<[f64; LANES]>;

/// The targets, row by row.
pub(super) struct Sieve {
    /// Their positions, a lane each.
    targets: Vec<usize>,
    /// For each block of lanes, whether some target has missing values.
    has_gaps: Vec<bool>,
    /// For each row, one entry a block. Classes beyond 255 share their bytes.
    classes: Vec<Bytes>,
    /// By size of group.
    floors: &'static [Floor],
}

impl Sieve {
    pub(super) fn new(targets: &[Option<Target<'_>>], measure: Measure) -> Option<Self> {
        let present = targets.iter().enumerate().filter_map(|(at, one)| Some((at, one.as_ref()?)));
        let mut targets = Vec::from_iter(present);
        let rows = targets.first()?.1.column.rows();
        if targets.len() < LEAST_TARGETS || rows < LEAST_ROWS {
            return None;
        }
        // Like targets need about as many rows, and a block is read until its last is settled.
        targets.sort_by(|(_, a), (_, b)| {
            a.missing.is_some().cmp(&b.missing.is_some()).then(a.entropy.total_cmp(&b.entropy))
        });
        let width = targets.len().div_ceil(LANES);
        let mut classes = vec![Bytes([MISSING; LANES]); rows * width];
        classes.par_chunks_mut(ROWS_PER_ROUND * width).enumerate().for_each(|(part, classes)| {
            for (at, (_, target)) in targets.iter().enumerate() {
                let own = classes[at / LANES..].iter_mut().step_by(width);
                with_codes!(target.column, |codes| {
                    for (row, code) in own.zip(&codes[part * ROWS_PER_ROUND..]) {
                        let is_present = Some(code.index()) != target.missing;
                        row.0[at % LANES] = u8::from(is_present) * (1 + code.index() % 255) as u8;
                    }
                });
            }
        });
        let blocks = targets.chunks(LANES);
        let has_gaps = blocks.map(|own| own.iter().any(|one| one.1.missing.is_some())).collect();
        let floors = FLOORS[measure as usize].get_or_init(|| Floor::by_size(measure));
        Some(Self { targets: targets.iter().map(|one| one.0).collect(), has_gaps, classes, floors })
    }

    /// The same targets on these rows only.
    pub(super) fn take(&self, rows: &[u32]) -> Self {
        let width = self.has_gaps.len();
        let mut classes = Vec::with_capacity(rows.len() * width);
        for &row in rows {
            classes.extend(self.classes[row as usize * width..][..width].iter().copied());
        }
        Self { targets: self.targets.clone(), has_gaps: self.has_gaps.clone(), classes, ..*self }
    }

    /// From the budgets by position.
    pub(super) fn budgets(&self, budgets: &[Option<f64>]) -> Budgets {
        let lane = |at: Option<&usize>| at.and_then(|&at| budgets[at]).unwrap_or(f64::NAN);
        self.targets.chunks(LANES).map(|block| from_fn(|at| lane(block.get(at)))).collect()
    }

    /// Takes away the budget of each target whose loss is proven to pass it.
    pub(super) fn reject(&self, cells: &StrippedPartition, budgets: &mut [Option<f64>]) {
        let mut left = self.budgets(budgets);
        self.spend(cells, 1.0, &mut left);
        let lanes = self.targets.iter().zip(left.as_flattened());
        for (&target, _) in lanes.filter(|&(_, &left)| left < 0.0) {
            budgets[target] = None;
        }
    }

    /// Subtracts the losses that `cells` prove, which hold `share` of the rows still to be read.
    /// Returns whether all budgets are likely to be passed by the last row.
    pub(super) fn spend(&self, cells: &StrippedPartition, share: f64, left: &mut Budgets) -> bool {
        let least_losses = |group_size: usize, budgets: &[[f64; LANES]]| {
            vectorised(
                #[inline(always)]
                || self.least_losses(cells, group_size, budgets),
            )
        };
        let small = least_losses(SMALL_GROUP, left);
        let mut promising = left.clone();
        for (budget, loss) in promising.as_flattened_mut().iter_mut().zip(small.as_flattened()) {
            if !(PROMISING_SHARE * share * *budget..=share * *budget).contains(loss) {
                *budget = f64::NAN;
            }
        }
        let large = least_losses(LARGE_GROUP, &promising);
        let losses = small.as_flattened().iter().zip(large.as_flattened()).map(|(a, b)| a.max(*b));
        let mut falls_behind = false;
        for (left, loss) in left.as_flattened_mut().iter_mut().zip(losses) {
            falls_behind |= loss < LEAST_PACE * share * *left;
            *left -= loss;
        }
        !falls_behind
    }

    /// Lower bounds on the losses. A block is read until they pass all its finite budgets.
    #[inline(always)]
    fn least_losses(
        &self,
        cells: &StrippedPartition,
        group_size: usize,
        budgets: &[[f64; LANES]],
    ) -> Vec<[f64; LANES]> {
        let mut losses = vec![[0.0; LANES]; self.has_gaps.len()];
        let mut open = Vec::from_iter(0..self.has_gaps.len());
        let mut by_size: [Vec<&[u32]>; LARGE_GROUP + 1] = Default::default();
        let mut groups = cells.iter().flat_map(|cell| cell.chunks(group_size));
        loop {
            let is_open = |(loss, budget): (&f64, &f64)| loss <= budget && *budget < f64::INFINITY;
            open.retain(|&block| losses[block].iter().zip(&budgets[block]).any(is_open));
            if open.is_empty() {
                return losses;
            }
            by_size.iter_mut().for_each(Vec::clear);
            let round = groups.by_ref().take(ROWS_PER_ROUND / group_size);
            round.for_each(|group| by_size[group.len()].push(group));
            if by_size.iter().all(Vec::is_empty) {
                return losses;
            }
            for (size, groups) in by_size.iter().enumerate().skip(2).filter(|g| !g.1.is_empty()) {
                for &block in &open {
                    let pairs = self.disagreeing_pairs(block, groups, size);
                    self.floors[size].add(&pairs, groups.len(), &mut losses[block]);
                }
            }
        }
    }

    /// For each target of the block, the pairs within `groups` that have two different classes.
    #[inline(always)]
    fn disagreeing_pairs(&self, block: usize, groups: &[&[u32]], size: usize) -> [u16; LANES] {
        let (classes, width) = (&self.classes[block..], self.has_gaps.len());
        let pairs = size * (size - 1) / 2;
        let mut disagreeing = [(pairs * groups.len()) as u16; LANES];
        for batch in groups.chunks(usize::from(u8::MAX) / pairs) {
            let (on, has_gaps) = (InstructionSet::widest(), self.has_gaps[block]);
            let agreeing = on.agreeing_pairs(classes, width, batch, size, has_gaps);
            subtract(&mut disagreeing, &agreeing);
        }
        disagreeing
    }
}

/// The greatest convex function of a group's disagreeing pairs that never exceeds its loss, as the
/// slope and intercept of each piece. Being convex, it holds for the mean of many groups too.
struct Floor(Vec<(f64, f64)>);

/// By measure, and then by size of group.
static FLOORS: [OnceLock<Vec<Floor>>; 3] = [const { OnceLock::new() }; 3];

impl Floor {
    fn by_size(measure: Measure) -> Vec<Self> {
        // The least loss for each number of pairs. Smaller groups count, as rows may be missing.
        let mut least = [f64::INFINITY; LARGE_GROUP * (LARGE_GROUP - 1) / 2 + 1];
        let floors = (0..=LARGE_GROUP as u32).map(|size| {
            for_each_split(size, &mut Vec::new(), &mut |counts| {
                let pairs = (size * size - counts.iter().map(|k| k * k).sum::<u32>()) as usize / 2;
                least[pairs] = least[pairs].min(measure.loss(counts.iter().copied()));
            });
            Self::below(&least[..=(size * size - size) as usize / 2])
        });
        floors.collect()
    }

    /// The lower convex hull.
    fn below(values: &[f64]) -> Self {
        let (mut from, mut pieces) = (0, Vec::new());
        let slope = |from: usize, to: usize| (values[to] - values[from]) / (to - from) as f64;
        while let Some(to) = (from + 1..values.len())
            .rev()
            .min_by(|&a, &b| slope(from, a).total_cmp(&slope(from, b)))
        {
            pieces.push((slope(from, to), values[from] - slope(from, to) * from as f64));
            from = to;
        }
        Self(pieces)
    }

    #[inline(always)]
    fn add(&self, pairs: &[u16; LANES], groups: usize, losses: &mut [f64; LANES]) {
        let mut least = [0.0; LANES];
        for &(slope, intercept) in &self.0 {
            for lane in 0..LANES {
                let piece = slope * f64::from(pairs[lane]) + intercept * groups as f64;
                least[lane] = if piece > least[lane] { piece } else { least[lane] };
            }
        }
        for lane in 0..LANES {
            losses[lane] += least[lane];
        }
    }
}

/// Compilers vectorise this only while it stands alone.
#[inline(never)]
fn subtract(from: &mut [u16; LANES], counts: &[u8; LANES]) {
    from.iter_mut().zip(counts).for_each(|(from, &count)| *from -= u16::from(count));
}

/// Visits each way to add `rows` more rows to `counts` as classes of falling size.
fn for_each_split(rows: u32, counts: &mut Vec<u32>, visit: &mut impl FnMut(&[u32])) {
    if rows == 0 {
        visit(counts);
    }
    for count in 1..=counts.last().map_or(rows, |&last| last.min(rows)) {
        counts.push(count);
        for_each_split(rows - count, counts, visit);
        counts.pop();
    }
}
