//! Turns the score to beat into the gain that a set of a given size needs.

use super::context::SearchContext;
use super::limits::SweepLimits;
use super::top_k::{KthBest, Listed, rank};
use crate::score::{Gain, Line};
use crate::search::constants::STEPS_PER_NAT;
use crate::table::MAX_CELLS;

const CACHED_LINES: usize = 1024;

/// A score to reach, with the number of cells at which that is easiest.
#[derive(Debug, Clone, Copy)]
pub(crate) struct MinScore {
    score: f64,
    /// Found on first use, as the k-th best often rises again before that.
    easiest_cells: Option<f64>,
}

impl MinScore {
    pub(crate) const NONE: Self = Self { score: f64::NEG_INFINITY, easiest_cells: Some(1.0) };

    /// The least score that outranks `rank`. It allows nothing for rounding, as a bound that equals
    /// the k-th best must prune: when a key explains the target, so do all of its supersets.
    pub(crate) fn above(rank: f64) -> Self {
        Self::new((rank + 0.5) / STEPS_PER_NAT)
    }

    fn new(score: f64) -> Self {
        // Penalties can make a score so large that its last digit is wider than a step.
        Self { score: score - score.abs() * 1e-15, easiest_cells: None }
    }
}

/// What a score is to be high enough for. Without a tolerance the two are the same.
#[derive(Clone, Copy)]
enum Aim {
    Enter,
    RaiseForgone,
}

/// One worker's view of the k-th best.
pub(crate) struct Threshold<'a> {
    context: &'a SearchContext<'a>,
    version: u64,
    kth_best: KthBest,
    to_tie: MinScore,
    to_beat: MinScore,
    /// What the current set's own subsets demand, when only minimal sets are listed.
    pub(crate) floor: MinScore,
    /// What the tolerance demands.
    to_matter: MinScore,
    /// The highest bound among the sets that only the tolerance ruled out.
    forgone: MinScore,
    /// By a hash of the number of cells: that number, its line and its bound's line.
    lines: Box<[(f64, Line, Line); CACHED_LINES]>,
}

impl<'a> Threshold<'a> {
    pub(crate) fn new(context: &'a SearchContext<'a>) -> Self {
        let mut threshold = Self {
            context,
            version: u64::MAX,
            kth_best: KthBest::NONE,
            to_tie: MinScore::NONE,
            to_beat: MinScore::NONE,
            floor: MinScore::NONE,
            to_matter: MinScore::NONE,
            forgone: MinScore::NONE,
            lines: Box::new([computed_lines(context, 1.0); CACHED_LINES]),
        };
        threshold.refresh();
        threshold
    }

    /// Catches up with the shared list. A stale threshold is lower, which costs time only.
    #[inline]
    pub(crate) fn refresh(&mut self) {
        let version = self.context.top_k.version();
        if std::mem::replace(&mut self.version, version) == version {
            return;
        }
        self.kth_best = self.context.top_k.kth_best();
        if self.kth_best.rank.is_finite() {
            self.to_tie = MinScore::new(
                (self.kth_best.rank - 0.5) / STEPS_PER_NAT - self.context.terms.rounding(),
            );
            self.to_beat = MinScore::above(self.kth_best.rank);
        }
        if self.kth_best.tolerated > f64::NEG_INFINITY {
            self.to_matter = MinScore::above(self.kth_best.tolerated.min(f64::MAX));
        }
    }

    #[inline]
    fn min_score(&mut self, size: usize, aim: Aim) -> &mut MinScore {
        let listed = if size <= self.kth_best.size { &mut self.to_tie } else { &mut self.to_beat };
        let other = match aim {
            Aim::Enter => &mut self.to_matter,
            Aim::RaiseForgone => &mut self.forgone,
        };
        let higher = if other.score > listed.score { other } else { listed };
        if self.floor.score > higher.score { &mut self.floor } else { higher }
    }

    #[inline(always)]
    fn lines(&mut self, cells: f64) -> (Line, Line) {
        let hash = (cells.to_bits() >> 32).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let slot = (hash >> (64 - CACHED_LINES.ilog2())) as usize;
        if self.lines[slot].0 != cells {
            self.lines[slot] = computed_lines(self.context, cells);
        }
        (self.lines[slot].1, self.lines[slot].2)
    }

    #[inline]
    pub(crate) fn score(&mut self, gain: Gain, cells: f64) -> f64 {
        self.lines(cells).0.score(self.context.terms.gain_in_nats(gain))
    }

    /// Whether a set of `size` columns with this score may enter the list, or must be
    /// [forgone](Self::forgo).
    #[inline]
    pub(crate) fn matters(&mut self, score: f64, size: usize) -> bool {
        score >= self.min_score(size, Aim::RaiseForgone).score
    }

    /// Offers a set to the list, unless a subset or the tolerance rules it out.
    pub(crate) fn offer(&mut self, set: Listed, limits: &SweepLimits<'_>) {
        if limits.best_subset(&set.variables).is_some_and(|best| rank(set.score) <= best) {
            return;
        }
        if rank(set.score) > self.kth_best.tolerated {
            self.context.top_k.offer(set);
            self.refresh();
        } else if !self.context.top_k.holds(&set) {
            self.forgo(set.score);
        }
    }

    /// Notes that a set with up to this score may be missing from the list.
    fn forgo(&mut self, score: f64) {
        self.forgone = MinScore::new(score.min(self.to_matter.score).max(self.forgone.score));
    }

    pub(crate) fn take_forgone(&mut self) -> Option<f64> {
        let score = std::mem::replace(&mut self.forgone, MinScore::NONE).score;
        (score > f64::NEG_INFINITY).then_some(score)
    }

    /// Whether a potential meets the [demand](Self::demand). If only the tolerance says no, its
    /// sets are forgone.
    #[inline(always)]
    pub(crate) fn keeps(&mut self, potential: Gain, size: usize, fewest: f64, most: f64) -> bool {
        let is_kept = potential >= self.demand(size, fewest, most);
        if self.to_matter.score > self.to_tie.score && !is_kept {
            self.forgo_branch(potential, size, fewest, most);
        }
        is_kept
    }

    #[inline(never)]
    fn forgo_branch(&mut self, potential: Gain, size: usize, fewest: f64, most: f64) {
        if potential >= self.demand_to(Aim::RaiseForgone, size, fewest, most) {
            self.forgo(self.context.best_score(potential, fewest));
        }
    }

    /// The least potential with which a set of `size` or more columns, and of `fewest` to `most`
    /// cells, may enter the list.
    #[inline(always)]
    pub(crate) fn demand(&mut self, size: usize, fewest: f64, most: f64) -> Gain {
        self.demand_to(Aim::Enter, size, fewest, most)
    }

    #[inline(always)]
    fn demand_to(&mut self, aim: Aim, size: usize, fewest: f64, most: f64) -> Gain {
        let objective = self.context.objective;
        let MinScore { score, easiest_cells } = self.min_score(size, aim);
        let (score, easiest) =
            (*score, *easiest_cells.get_or_insert_with(|| objective.easiest_cells(*score)));
        let cells = if easiest <= fewest { fewest } else { easiest.min(most).max(fewest) };
        let line = self.lines(cells).1;
        self.context.terms.potential_from_nats(line.gain(score))
    }
}

#[cold]
fn computed_lines(context: &SearchContext<'_>, cells: f64) -> (f64, Line, Line) {
    let capped = cells.min(MAX_CELLS);
    (cells, context.objective.line(capped), context.objective.bound_line(capped))
}
