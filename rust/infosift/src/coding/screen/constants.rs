//! The constants that change how a table's rows are counted, each with its reason. Those of the
//! statistics of a series are at the top of `math/series.rs`.

// Doubts, and plain links.

/// With fewer rows or units than these, little can be told from chance.
pub(super) const FEW_ROWS: u64 = 20;
pub(super) const FEW_UNITS: usize = 10;
/// A smaller loss of evidence is not worth a doubt.
pub(crate) const NOTABLE_INFLATION: f64 = 2.0;
/// Serial columns are plainly linked at this level, which is shared among at least so many columns.
pub(super) const LINK_LEVEL: f64 = 6e-4;
pub(super) const LEAST_COLUMNS: usize = 10;

// Copies.

/// Fewer copies inflate the evidence too little to matter.
pub(super) const LEAST_COPIED_SHARE: f64 = 0.1;
/// Copies are this many times as common as independent columns would make them.
pub(super) const LEAST_EXCESS: f64 = 4.0;
pub(super) const LEAST_ORIGINALS: usize = 30;
/// There is at most this much of a near miss for each row that has copies.
pub(super) const MOST_NEAR_MISSES: f64 = 0.5;
/// Near misses are sought in at most this many columns, spread over the table.
pub(super) const COLUMNS_LEFT_OUT: usize = 64;

// Dummies.

/// Two flags exclude each other by design if this many rows would have both by chance.
pub(super) const LEAST_EXPECTED_OVERLAP: f64 = 10.0;

// Serial columns.

/// A column is serial from this normal score. A lower one will do once another column has shown
/// that the order of the rows matters.
pub(super) const SERIAL: f64 = 3.5;
pub(super) const SERIAL_BESIDE_ANOTHER: f64 = 1.5;
/// That other column is sought among this many, spread over the table.
pub(super) const COLUMNS_TRIED: usize = 32;
/// A long column is first judged on samples of this size, of which one must reach this score.
pub(super) const SAMPLED_ROWS: usize = 4096;
pub(super) const SERIAL_IN_SAMPLE: f64 = 2.5;
/// A sort key with more values than this may as well name the units of a panel.
pub(super) const MOST_KEY_VALUES: usize = 20;
/// A serial column drifts if its values last at most this many rows on average.
pub(super) const LONGEST_DRIFTING_RUNS: usize = 4;
/// A column plainly follows the row before from this autocorrelation.
pub(super) const SORTED_AUTOCORRELATION: f64 = 0.5;
/// A rising column counts time or units if this share of its steps are equal.
pub(super) const EVEN_STEPS: f64 = 0.9;
/// A curved link is sought in this many bins of a number with many values.
pub(super) const BINS: f64 = 8.0;
