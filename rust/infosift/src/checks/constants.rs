//! The numbers that decide what is drafted, and what a batch may do.

// The share of rows that may break a check.
/// A batch fails if Chernoff's bound on the chance of its count is below e to the minus this.
pub(super) const EVIDENCE: f64 = 10.0;
/// A stretch of the good table is judged more readily, so that those which it lacks pass too.
pub(super) const WINDOW_EVIDENCE: f64 = 4.0;
/// Stretches have a half, a quarter and so on of the rows, down to this many,
pub(super) const SHORTEST_WINDOW: usize = 8;
/// and up to this many of each length are tried.
pub(super) const WINDOWS: usize = 16;
/// A batch may stray this many times as far from the whole table as the worst stretch does,
pub(super) const DRIFT: f64 = 2.0;
/// and further by this many standard errors of the table's own share,
pub(super) const STANDARD_ERRORS: f64 = 1.5;
/// and by this much in the arcsine of the root: from 0 to 2%, from 10% to 21%, from 50% to 65%.
pub(super) const MARGIN: f64 = 0.15;
/// A check that must allow more than this would catch nothing.
pub(super) const LOOSEST_SHARE: f64 = 0.99;
/// With fewer rows, nothing is drafted on a column's values, and no gap is ruled out.
pub(super) const LEAST_ROWS: usize = 20;
/// In a table that has gaps, a column needs this many rows without one to rule them out.
pub(super) const ROWS_WITHOUT_GAPS: usize = 1000;
/// A column drifts if any of this many parts strays by this many standard errors, and the margin.
pub(super) const PARTS: usize = 4;
pub(super) const DRIFT_ERRORS: f64 = 2.0;
/// Where some column drifts, any other may begin to, so a test of shifts allows this share.
pub(super) const SHIFT_AMID_DRIFT: f64 = 0.7;

// Ranges.
/// A shift is judged by the rows beyond the quantiles that leave this share on each side.
pub(super) const TAIL: f64 = 0.05;
/// A bound lies at least this many times as far from the median as the furthest value,
pub(super) const LEAST_REACH: f64 = 3.0;
/// and twice that if only this many rows lie on its side.
pub(super) const FEW_ROWS: f64 = 20.0;
/// A tail whose furthest value is over this many times as far as its middle one is heavy. A bound
/// that no row may pass then moves out again, by the factor of the excess.
pub(super) const HEAVY_TAIL: f64 = 5.0;
/// A scale ends at a value of [`FEW_ROWS`], and of at least this share of its neighbour's,
pub(super) const ABRUPT_END: f64 = 0.25;
/// or if the next value would have had this many rows, had they thinned out at the same rate.
pub(super) const LACKING_ROWS: f64 = 10.0;
/// A lower bound under this share of the median becomes 0.
pub(super) const LEAST_BOUND: f64 = 0.05;
/// Numbers that drift may stray this many times as far, and most of them fall by this factor,
pub(super) const FURTHEST_DRIFT: f64 = 2.0;
pub(super) const FURTHEST_FALL: f64 = 4.0;
/// or to 0 if they are falling counts below this.
pub(super) const SMALL_COUNT: f64 = 10.0;
/// A steady trend may grow by this factor, which still catches cents in place of euros.
pub(super) const FURTHEST_TREND: f64 = 30.0;
/// They are not expected to reach zero if their least is this share of their median.
pub(super) const FAR_FROM_ZERO: f64 = 0.25;
/// Numbers stay above zero if they reach this many times as far above their median as below it,
/// if zero is this many times as far from the least as that is from the lowest tenth, or if their
/// lowest twentieth is less than this many times as wide as the next.
pub(super) const CLEAR_OF_ZERO: f64 = 1.5;
/// In microseconds. Dates may lie at least one year earlier, and this many later.
pub(super) const YEAR: f64 = 365.25 * 86_400e6;
pub(super) const YEARS_AHEAD: f64 = 100.0;

// Columns that take new values by their nature.
/// The last words of the names of such columns.
pub(super) const ID_WORDS: [&str; 6] = ["id", "uuid", "guid", "key", "no", "nr"];
/// Whole numbers within these are years.
pub(super) const YEARS: [f64; 2] = [1800.0, 2100.0];
/// A later batch may go back to this one.
pub(super) const FIRST_YEAR: f64 = 1000.0;
/// Labels are dates if all hold a year, and codes if all have a digit and are one or over this many.
pub(super) const MANY_CODES: usize = 20;
/// Numbers run if they move one way in this share of the steps,
pub(super) const STEADY: f64 = 0.98;
/// of which the table has this many. Fractions get more, as they may merely have a trend.
pub(super) const STEPS_OF_COUNTERS: usize = 4;
pub(super) const STEPS_OF_FRACTIONS: usize = 32;
/// Distinct whole numbers are a key if chance would have repeated this many.
pub(super) const EXPECTED_REPEATS: f64 = 9.0;

// Categories.
/// No more are listed, so that the file can be read.
pub(super) const MOST_CATEGORIES: usize = 250;
/// A list is taken as complete if its rarest value has [`FEW_ROWS`], or this many and the share
/// [`ABRUPT_END`] of the mean.
pub(super) const RAREST_ROWS: f64 = 5.0;

/// Text without a list may be longer or shorter by this over the number of values seen,
pub(super) const LENGTH_ROOM: f64 = 2.0;
/// and of any length in this share of the rows. A list that must allow more counts as none.
pub(super) const OTHER_LENGTHS: f64 = 0.5;

// Dependencies.
/// All of them together store at most this many keys, each on a line of the file.
pub(super) const MOST_KEYS: usize = 2000;
/// A key's later rows test its first. They must be this share of the rows,
pub(super) const TESTED_SHARE: f64 = 0.75;
/// and this many must have another target than the commonest.
pub(super) const LEAST_WITNESSES: u32 = 50;

/// A text in this share of the rows is the usual one. Others may fill this share of a batch at least.
pub(super) const MAJORITY: f64 = 2.0 / 3.0;
pub(super) const OTHERS_THAN_MAJORITY: f64 = 0.5;
