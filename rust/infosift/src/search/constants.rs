//! The constants that change which sets are listed or how far they are trusted, each with its
//! reason. Those that change only the speed, or what happens when time is up, stay by their code.

// The list.

/// The longest list, and the widest beam.
pub const MAX_K: usize = 1_000_000;
/// Scores are compared in steps of 2⁻³⁶, so that two which are equal on paper tie although their
/// terms were rounded differently.
pub(super) const STEPS_PER_NAT: f64 = (1_u64 << 36) as f64;
/// Each way to code the given columns is a search of its own.
pub(super) const MOST_GIVEN_CODINGS: usize = 243;
/// A set of a beam with more subsets than this, codings counted, keeps the beam's own codings.
pub(super) const MOST_POLISHED_SUBSETS: f64 = 1e5;
/// Listed columns are compared pair by pair for duplicates, so only this many are.
pub(super) const TWINS_COMPARED: usize = 64;

// The evidence.

/// With less evidence than this, a set or a term may be chance.
pub const CHANCE_EVIDENCE: f64 = 3.0;
/// Prior rows a cell, tried in powers of two from 1/8 to 4096.
pub(super) const GRID: usize = 16;
pub(super) const LEAST_CONCENTRATION: f64 = 0.125;
/// Up to here an inflation is within its own error of 1, and rows count as independent.
pub(super) const SLIGHT_INFLATION: f64 = 1.2;
/// A design effect is a mean over a table's contrasts, and its smoothest ones have about twice that.
pub(super) const DESIGN_MARGIN: f64 = 2.0;
/// The mean weight becomes a count of at least this, so that rounding changes it by under 0.2%.
pub(super) const LEAST_MEAN_COUNT: f64 = 256.0;

// The choice of α.

/// A probe is a beam that only gathers candidates, so it is short and narrow, and there are few.
pub(super) const PROBE_SETS: usize = 5;
pub(super) const PROBE_WIDTH: usize = 4;
pub(super) const MOST_PROBES: usize = 8;
/// A beam misses pure interactions, so a probe first tries every small set if that takes at most
/// this many rows × sets. The two probes that survey the grid get more, above all for pairs.
pub(super) const COVER_WORK: f64 = 1e6;
pub(super) const SURVEY_WORK: f64 = 5e7;
pub(super) const SURVEY_PAIRS_WORK: f64 = 5e9;
/// The rows × sets that an exact search may take for the sake of sets that the probes missed.
pub(super) const SEARCH_WORK: f64 = 5e8;
/// Added rows up to this share of the real ones hardly dilute a score.
pub(super) const MOST_DILUTION: f64 = 0.25;

// The good sets that are listed before a proof with a tolerance, or in place of one.

/// The beam that opens a search only has to raise the threshold, so it is narrow.
pub(super) const WARM_START_WIDTH: usize = 4;
/// The neighbours of this many sets are enough to fill most lists.
pub(super) const MOST_CENTRES: usize = 16;

// Stopping early, in the forecast's seconds.

/// Tests have tiny tables.
const SECOND: f64 = if cfg!(test) { 1e-7 } else { 1.0 };
/// The default limit. A search that must stay good at any stop repeats work, so a proof of this
/// price would be far from done.
pub(super) const OUT_OF_REACH: f64 = 60.0 * SECOND;
/// A largest size says which proof is wanted, so that is tried if many cores might finish it.
pub(super) const CORES_FOR_A_FIXED_SIZE: f64 = 16.0;
/// The sizes that together cost no more than this are proven before a search stops.
pub(super) const CHEAP: f64 = if cfg!(test) { 40.0 } else { 3.0 } * SECOND;
/// What the last beam may spend on each size.
pub(super) const BEAM_STEP: f64 = 0.15 * SECOND;
pub(super) const NARROWEST_BEAM: f64 = 4.0;
pub(super) const WIDEST_BEAM: f64 = 256.0;

/// What the forecast of a search's work assumes, which decides whether it stops early.
pub(super) mod prices {
    /// Prices, in seconds on one core of an ordinary processor: of a parent and a set, of each row
    /// that they read, and of each entry of a set's table.
    pub(crate) const PARENT: f64 = 5e-7;
    pub(crate) const PARENT_ROW: f64 = 2.5e-9;
    pub(crate) const SET: f64 = 6e-8;
    pub(crate) const SET_ROW: f64 = 8e-10;
    pub(crate) const ENTRY: f64 = 1e-10;
    /// Columns of few values are cheaper: a row for each value in lanes; a set, an entry, and a row
    /// for each pair of values, in bit planes.
    pub(crate) const LANE_ROW: f64 = 1e-10;
    pub(crate) const PLANES_SET: f64 = 1e-8;
    pub(crate) const PLANES_ENTRY: f64 = 6e-10;
    pub(crate) const PLANES_ROW: f64 = 5e-12;
    /// Beyond these, the rows or a set's table have left the processor's cache.
    pub(crate) const CACHED_ROWS: f64 = 2e5;
    pub(crate) const CACHED_ENTRIES: f64 = 65_536.0;
    /// Bit planes serve parents of up to this many groups, with this many rows in each.
    pub(crate) const MOST_PLANE_GROUPS: f64 = 4096.0;
    pub(crate) const ROWS_PER_PLANE_GROUP: f64 = 8.0;
    /// The rows of smaller sets seldom merge, and finding out is dear on a tall table.
    pub(crate) const LEAST_MERGED_SIZE: usize = 3;

    /// What the probes may cost at each size, and the number of branches that they then follow.
    pub(crate) const PROBE_SECONDS: f64 = 0.04;
    pub(crate) const FEWEST_BRANCHES: f64 = 3.0;
    pub(crate) const MOST_BRANCHES: f64 = 24.0;
}
