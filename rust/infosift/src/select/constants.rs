//! The constants that change which columns are kept or suspected, each with its reason.

// The tables.

/// Time and memory grow with the classes, so any more are merged into this many.
pub(super) const MOST_CLASSES: usize = 32;
/// Keeps logarithms finite, and lets a confident mistake be undone.
pub(super) const LEAST_PROBABILITY: f32 = 1e-6;
/// λ, which is added to each cell's curvature and so shrinks thin cells towards no effect.
pub(super) const SMOOTHING: f64 = 1.0;
/// The depths at which ordered columns are tried together.
pub(super) const JOINT_DEPTHS: [usize; 4] = [1, 2, 3, 5];
/// A joint table has at most this many cells for each row. A larger one would be mostly empty.
pub(super) const MOST_CELLS_PER_ROW: f64 = 2.0;
/// Newton's method overshoots where a rare class fills a cell.
pub(super) const LONGEST_STEP_IN_LOG_ODDS: f64 = 4.0;

// Growing the sum.

/// The evidence that the first term needs, and any term of several columns. Chance reaches it in
/// under one table of twenty.
pub(super) const STRONG_EVIDENCE: f64 = 3.0;
/// A share of the first loss that is as good as none.
pub(super) const NEGLIGIBLE_LOSS: f64 = 1e-4;
/// A term must remove this share of the loss that is left, however many rows support it. Otherwise
/// the rounding of a kept column into bins would let in every column that is correlated with it.
pub(super) const LEAST_SHARE: f64 = 1e-4;
/// No step is taken on a smaller log-likelihood ratio.
pub(super) const LEAST_SUPPORT: f64 = 1.0;
/// A round steps on the sets that have this share of the best support.
pub(super) const LEVEL: f64 = 0.7;
/// A new set needs this many times the support of every term, so a near copy of one stays out.
pub(super) const MARGIN: f64 = 1.1;
/// Between two rounds that score every column, so many score only those that had evidence.
pub(super) const ROUNDS_AMONG_CONTENDERS: usize = 3;
/// With every so many rows, a column that tells of the target alone must add one more of support.
pub(super) const UNITS_PER_SUPPORT: f64 = 500.0;
/// From so many rows on, each pass is dear and the estimates are firm.
pub(super) const TALL: usize = 50_000;
/// After so many steps on one set, the others are scored again.
pub(super) const MOST_STEPS_IN_A_ROW: usize = 10;
/// Beyond two for each column. It only guards against a fit that never settles.
pub(super) const MOST_ROUNDS: usize = 300;
/// Whether the residuals are serial is judged anew when the loss has fallen to this share.
pub(super) const REJUDGED_AT: f64 = 0.85;
/// A smaller loss of evidence is not worth a doubt.
pub(super) const NOTABLE_INFLATION: f64 = 2.0;
/// The scan's part of the time that is left. The rest serves to fit what it has found.
pub(super) const SCAN_SHARE: f64 = 0.85;

// Ordinal targets and serial rows.

/// A scale must keep this share of the evidence that the classes have. It falls a little short of
/// them on skewed ratings, and is still the better way to find their weak drivers.
pub(super) const SHARE_KEPT_BY_ORDER: f64 = 0.7;
/// Residuals follow the row before if their correlation with it has this normal score.
pub(super) const SERIAL_RESIDUALS: f64 = 3.0;

// The scan.

/// The sets listed for each number of new columns in a set.
pub(super) const FINALISTS: usize = 12;
/// λ, in rows.
pub(super) const SCAN_SMOOTHING: f32 = 4.0;
/// A scan that would visit more words, some seconds' work, takes a sample of the rows.
pub(super) const MOST_WORDS: f64 = 6e8;
/// A smaller sample would miss the weak interactions that a tall table can prove.
pub(super) const LEAST_SAMPLE: f64 = 32_768.0;
/// Residuals are clipped at this many times their root mean square before they are rounded.
pub(super) const CLIP: f32 = 2.5;

// Stand-ins.

/// A stand-in explains this share of a column's variation.
pub(super) const STAND_IN_SHARE: f64 = 0.8;
/// The log odds that a cell of one class needs.
pub(super) const ISOLATION_EVIDENCE: f64 = 25.0;
/// The log odds that a stand-in needs, as few rows explain much by chance.
pub(super) const STAND_IN_EVIDENCE: f64 = 7.0;
/// Stand-ins are sought on as many rows as this many values allow, within the two limits.
pub(super) const VALUES_COMPARED: f64 = 1e8;
/// Enough to tell a share of 80%, however many columns there are.
pub(super) const LEAST_ROWS_COMPARED: f64 = 1000.0;
/// More rows would hardly change a share.
pub(super) const MOST_ROWS_COMPARED: f64 = 20_000.0;

// Suspects.

/// The log odds that a suspect needs, after allowing for the number tried.
pub(super) const SUSPECT_EVIDENCE: f64 = 5.0;
/// Cells that split a numeric target this sharply were cut from it.
pub(super) const CLEAN_CUT: f64 = 0.995;
/// An order is cut into at most so many stretches.
pub(super) const MOST_STRETCHES: f64 = 64.0;
/// Shorter stretches would explain much by chance.
pub(super) const UNITS_PER_STRETCH: f64 = 10.0;
/// Good honest columns explain much of the target, so a copy must explain nearly all.
pub(super) const COPY_OF_CLASSES: f64 = 0.9;
/// Honest columns explain more of ranks than of classes.
pub(super) const COPY_OF_NUMBERS: f64 = 0.95;
/// For a column with as many values as the target has classes: a copy with one error in 16.
pub(super) const RELABELLING: f64 = 0.75;
/// Honest gaps seldom explain this share of the target.
pub(super) const BY_MISSING: f64 = 0.4;
/// An identifier should explain nothing.
pub(super) const BY_IDENTIFIER: f64 = 0.1;
/// A mild drift along the rows is ordinary.
pub(super) const BY_ROW_ORDER: f64 = 0.3;
/// The other dummies explain less than all, as one dummy is often dropped.
pub(super) const OTHER_DUMMIES: f64 = 0.25;
/// Gaps that give away this share of a class, with no exception.
pub(super) const ISOLATED_BY_GAPS: f64 = 0.1;
/// Gaps that split a numeric target this sharply nearly fill one end of its range.
pub(super) const MOSTLY_CUT_BY_GAPS: f64 = 0.8;
/// So many of the best comparisons are checked on all rows.
pub(super) const PAIRS_CHECKED: usize = 24;
/// The standard deviations by which a comparison must change less often than by chance.
pub(super) const LEAST_SURPRISE: f64 = 2.5;
/// A comparison that explains this share of two classes is a suspect.
pub(super) const SHARE_OF_TWO_CLASSES: f64 = 0.75;
/// With many classes there are many tries, and two flags are as likely an honest interaction.
pub(super) const SHARE_OTHERWISE: f64 = 0.9;
