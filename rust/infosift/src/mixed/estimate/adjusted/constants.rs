//! The constants that change the default estimate.

// The fits on Z.

/// Cosines of up to this many half-periods over the ranks of each column are on offer.
pub(super) const COSINES: usize = 12;
/// A large table gets fewer terms, so that each family holds no more values than this.
pub(super) const MOST_TERM_VALUES: usize = 16_000_000;
/// The first columns of Z are multiplied in pairs, and with the indicators of the largest strata.
pub(super) const MOST_MULTIPLIED: usize = 8;
/// The powers of a fit that are on offer, to undo the bend that ranks give to a sum.
pub(super) const LINK_DEGREE: i32 = 5;
/// The k-th of m terms needs a χ² of 2 ln(m / k²) and this, and never less than the second. The
/// first must be clear, as a term that is chosen by chance blurs a curved link.
pub(super) const EXTRA_EVIDENCE: f64 = 6.0;
pub(super) const LEAST_EVIDENCE: f64 = 8.0;
/// A step is on offer from half this χ², and a box from all of it.
pub(super) const CUT_EVIDENCE: f64 = 28.0;
pub(super) const MOST_CHOSEN: usize = 30;
/// Steps of Fisher's scoring in the fit of a spread.
pub(super) const SPREAD_STEPS: usize = 3;
/// Ranks bend a sum and round off its edges, so they are fitted in place of the values only if Z then
/// explains this many nats more.
pub(super) const RANKS_ADVANTAGE: f64 = 0.02;
/// The error of a stratum's mean blurs a sharp link, so means are fitted only from this normal score.
pub(super) const MEANS_EVIDENCE: f64 = 2.0;
/// A column keeps its ties, and is not fitted, if this share of the pairs of rows are tied.
pub(super) const MANY_TIES: f64 = 0.01;
/// A column of Z may be a code, such as a store's number, if its values have this many rows each.
pub(super) const ROWS_PER_CODE: usize = 2;
/// Its values must explain this share of what the curves leave, as small strata have their cost.
pub(super) const LEAST_CODE_SHARE: f64 = 0.2;

// The indices of Z.

/// The commonest categories of a side, whose indicators are fitted.
pub(super) const MOST_INDICATORS: usize = 12;
/// This many features of each side are multiplied, to see whether Z changes the link.
pub(super) const MOST_LINKED: usize = 4;
/// With more axes, neighbours are no longer near.
pub(super) const MOST_INDICES: usize = 3;
/// Strata of this many rows on average cost so little that they are never pooled.
pub(super) const AMPLE_ROWS: usize = 200;
/// Centring leaves too much of a mark on the rows of a smaller stratum for it to be pooled.
pub(super) const LEAST_POOLED_ROWS: usize = 3;
/// From this normal score, a feature differs between the strata.
pub(super) const STRATUM_EVIDENCE: f64 = 3.0;
/// A row is compared with this many that follow it in Z, to see what the fit has missed.
pub(super) const FOLLOWERS: usize = 3;
/// They are alike from this normal score and this correlation. A slighter one adds 0.001 nats.
pub(super) const LIKENESS_EVIDENCE: f64 = 3.5;
pub(super) const LEAST_LIKENESS: f64 = 0.05;
/// An index needs a χ² this far above its number of terms, and this share of a feature's variance.
pub(super) const INDEX_EVIDENCE: f64 = 12.0;
pub(super) const LEAST_INDEX_SHARE: f64 = 0.01;
/// The length of an index, for each standard deviation by which it moves a feature. A longer one
/// understates strong links, and a shorter one lets Z pass for a link.
pub(super) const INDEX_LENGTH: f64 = 0.6;

// The neighbours.

/// More neighbours give less noise, but blur a strong link.
pub(super) const MOST_NEIGHBORS: usize = 4;
/// A small cell has a neighbour for each so many of its rows.
pub(super) const ROWS_PER_NEIGHBOR: f64 = 25.0;
