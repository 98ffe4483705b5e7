//! Turns the score to beat into the gain that a set of a given size needs.

use super::engine::Engine;
use super::score::{Gain, Line};
use super::table::MAX_CELLS;
use super::top::{Cut, STEPS_PER_NAT};

const CACHED_LINES: usize = 1024;

/// A score to reach, with the number of cells at which that is easiest.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Height {
    score: f64,
    /// Found on first use, as the cut often rises again before that.
    easiest_cells: Option<f64>,
}

impl Height {
    pub(crate) const NONE: Self = Self { score: f64::NEG_INFINITY, easiest_cells: Some(1.0) };

    /// The height that outranks `rank`. It allows nothing for rounding, as a bound that equals
    /// the cut must prune: when a key explains the target, so do all of its supersets.
    pub(crate) fn above(rank: f64) -> Self {
        Self::new((rank + 0.5) / STEPS_PER_NAT)
    }

    fn new(score: f64) -> Self {
        // Penalties can make a score so large that its last digit is wider than a step.
        Self { score: score - score.abs() * 1e-15, easiest_cells: None }
    }
}

/// One worker's view of the cut.
pub(crate) struct Bar<'a> {
    engine: &'a Engine<'a>,
    version: u64,
    cut: Cut,
    to_tie: Height,
    to_beat: Height,
    /// What the current set's own subsets demand, when only minimal sets are listed.
    pub(crate) floor: Height,
    /// By a hash of the number of cells: that number, its line and its bound's line.
    lines: Box<[(f64, Line, Line); CACHED_LINES]>,
}

impl<'a> Bar<'a> {
    pub(crate) fn new(engine: &'a Engine<'a>) -> Self {
        let mut bar = Self {
            engine,
            version: u64::MAX,
            cut: Cut::NONE,
            to_tie: Height::NONE,
            to_beat: Height::NONE,
            floor: Height::NONE,
            lines: Box::new([computed_lines(engine, 1.0); CACHED_LINES]),
        };
        bar.refresh();
        bar
    }

    /// Catches up with the shared list. A stale bar is lower, which costs time only.
    #[inline]
    pub(crate) fn refresh(&mut self) {
        let version = self.engine.top.version();
        if std::mem::replace(&mut self.version, version) == version {
            return;
        }
        self.cut = self.engine.top.cut();
        if self.cut.rank.is_finite() {
            self.to_tie = Height::new((self.cut.rank - 0.5) / STEPS_PER_NAT - self.engine.rounding);
            self.to_beat = Height::above(self.cut.rank);
        }
    }

    #[inline]
    fn for_size(&mut self, size: usize) -> &mut Height {
        let height = if size <= self.cut.size { &mut self.to_tie } else { &mut self.to_beat };
        if self.floor.score > height.score { &mut self.floor } else { height }
    }

    #[inline(always)]
    fn lines(&mut self, cells: f64) -> (Line, Line) {
        let hash = (cells.to_bits() >> 32).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let slot = (hash >> (64 - CACHED_LINES.ilog2())) as usize;
        if self.lines[slot].0 != cells {
            self.lines[slot] = computed_lines(self.engine, cells);
        }
        (self.lines[slot].1, self.lines[slot].2)
    }

    #[inline]
    pub(crate) fn score(&mut self, gain: Gain, cells: f64) -> f64 {
        self.lines(cells).0.score(self.engine.terms.gain_in_nats(gain))
    }

    /// Whether a set of `size` columns with this score may enter the list.
    #[inline]
    pub(crate) fn admits(&mut self, score: f64, size: usize) -> bool {
        score >= self.for_size(size).score
    }

    /// The least potential with which a set of `size` or more columns, and of `fewest` to `most`
    /// cells, may enter the list.
    #[inline(always)]
    pub(crate) fn demand(&mut self, size: usize, fewest: f64, most: f64) -> Gain {
        let objective = self.engine.objective;
        let Height { score, easiest_cells } = self.for_size(size);
        let (score, easiest) =
            (*score, *easiest_cells.get_or_insert_with(|| objective.easiest_cells(*score)));
        let cells = if easiest <= fewest { fewest } else { easiest.min(most).max(fewest) };
        let line = self.lines(cells).1;
        self.engine.terms.potential_from_nats(line.gain(score))
    }
}

#[cold]
fn computed_lines(engine: &Engine<'_>, cells: f64) -> (f64, Line, Line) {
    let capped = cells.min(MAX_CELLS);
    (cells, engine.objective.line(capped), engine.objective.bound_line(capped))
}
