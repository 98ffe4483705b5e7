//! What every score must provide, and the choices that several of them share.

use crate::math::xlogx;

/// How the scores of a set's supersets are bounded. All give the same list.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub enum Bound {
    /// For the smoothed score the paper's global bound; for the others the same as `Purity`.
    Paper,
    /// No refinement beats splitting each cell by class.
    Purity,
    /// The lesser of `Purity` and what all the remaining columns together reveal.
    Ceiling,
}

/// How [`Score::Smi`](super::Score::Smi) spreads its added rows over the classes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub enum Prior {
    /// Evenly, as in the paper.
    Uniform,
    /// As the target's rows are spread.
    Marginal,
}

/// Turns a gain into a score, for one number of possible cells.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Line {
    pub(crate) offset: f64,
    pub(crate) divisor: f64,
}

impl Line {
    pub(crate) fn score(self, gain: f64) -> f64 {
        (gain - self.offset) / self.divisor
    }

    pub(crate) fn gain(self, score: f64) -> f64 {
        score * self.divisor + self.offset
    }
}

/// A score fitted to one target.
///
/// The bounds rest on two facts that every implementation must keep. Splitting a cell never
/// lowers the gain's shortfall from the plug-in gain, and the terms are convex and zero at zero.
pub(crate) trait Objective: Sync {
    fn line(&self, cells: f64) -> Line;

    fn constant(&self) -> f64 {
        0.0
    }

    /// The term of a group of `count` rows, whose class has `class_rows` rows in all.
    fn group_term(&self, _class_rows: u64, count: u64) -> f64 {
        xlogx(count)
    }

    /// Whether [`Self::group_term`] looks at `class_rows`.
    fn varies_by_class(&self) -> bool {
        false
    }

    fn cell_term(&self, count: u64) -> f64 {
        xlogx(count)
    }

    /// The a and the m for which a group's term is (c + a)·ln(c + a) and a cell's is the same with
    /// m, but for parts linear in c, if there are such and the potential is the default one. The a
    /// of all classes add up to m. Kernels can then compute the terms.
    fn added_rows(&self, _class_rows: u64) -> Option<[f64; 2]> {
        None
    }

    /// Summed over the groups of a set and added to the constant, this gives its *potential*.
    /// No superset with N cells scores above `bound_line(N).score(potential)`.
    ///
    /// The default is the purity bound: no refinement beats a split of each cell by class.
    fn potential_term(&self, class_rows: u64, count: u64) -> f64 {
        self.group_term(class_rows, count) - self.cell_term(count)
    }

    fn bound_line(&self, cells: f64) -> Line {
        self.line(cells)
    }

    /// The number of cells at which the least potential reaches `score`. That potential must
    /// fall up to this number and rise beyond it.
    fn easiest_cells(&self, _score: f64) -> f64 {
        1.0
    }
}
