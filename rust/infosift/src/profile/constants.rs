//! The numbers that decide what a profile lists.

// Scores.
/// Scores are rounded to this many steps, so that the order of summation breaks no tie.
pub(super) const SCORE_STEPS: f64 = 1e12;
/// A score this close to a bar reaches it.
pub(super) const TOLERANCE: f64 = 1e-11;

// Keys.
/// A set is a key if at most one row in this many repeats another.
pub(super) const ROWS_PER_KEY_REPEAT: usize = 20;
/// Columns are a key by design if this many more pairs of rows, and twice as many, would agree on
/// them were they unrelated.
pub(super) const PAIRS_BEYOND_CHANCE: f64 = 5.0;

// The cover.
/// A rule follows only from rules that score at most this much less, so that a chain of loose
/// rules hides no tight one.
pub(super) const SLACK: f64 = 0.1;
/// The most by which the scores of the two rules between members of an entity may differ.
pub(super) const MOST_ASYMMETRY: f64 = 0.02;
/// Each rule is tested against all that are kept, so past this many the weakest go untested.
pub(super) const MOST_TESTED: usize = 5_000;

// Single columns.
/// A column is nearly constant if one value fills this share of the rows that have any.
pub(super) const NEARLY_CONSTANT: f64 = 0.99;
