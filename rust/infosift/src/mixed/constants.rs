//! The constants that change answers, each with its reason.

// Ordinal columns.

/// The odds for a scale whose frequencies have one peak, and for a code whose frequencies are
/// ragged. At these, a test gives the likelier reading most of its level and still sees the other.
pub(super) const SCALE_ODDS: f64 = 5.0;
/// A peak and a valley in the square roots of the frequencies, whose standard error is a half.
pub(super) const LEAST_PEAK: f64 = 2.5;
pub(super) const LEAST_VALLEY: f64 = 2.0;
/// Cells of this many rows on average cost so little that ordinal columns may as well be labels.
pub(super) const ROWS_PER_CELL: usize = 20;
/// From this normal score, the cells of Z explain what its numbers left, so they are labels.
pub(super) const CELL_EFFECT: f64 = 2.0;

// The order of the rows, and copied and serial rows.

/// To order the rows by their contents, each category is renamed this often after its rows.
pub(super) const RENAMINGS: usize = 2;
/// Labels look copied with a number if this many of its values repeat, and if that share of its
/// values repeat and as many have other labels than the value before.
pub(super) const LEAST_COPIED_VALUES: usize = 30;
pub(super) const LEAST_SHARE_OF_VALUES: f64 = 0.25;
/// A residual follows its neighbours from this normal score, as a column does in the screen.
pub(super) const SERIAL_RESIDUAL: f64 = 3.5;
/// Labels in no more runs than this show how a table was sorted or put together, unless over a
/// quarter of the runs are short, as where a slow series hovers at a threshold.
pub(super) const MOST_RUNS: usize = 20;
pub(super) const SHORT_RUN: usize = 2;
/// A smaller inflation of the variance raises a level of 0.05 to under 0.075, and is ignored.
pub(super) const LEAST_INFLATION: f64 = 1.2;

// Doubts and errors.

/// A larger p-value needs no check for a false alarm.
pub(super) const USUAL_LEVEL: f64 = 0.05;
/// With fewer rows, neighbours say nothing about a density.
pub(super) const LEAST_ROWS_FOR_NUMBERS: usize = 5;
/// Fewer rows say little about a numeric column.
pub(super) const FEW_ROWS: usize = 20;
/// An estimate is in doubt if this share of the rows is alone in its cell.
pub(super) const MANY_LONE_ROWS: f64 = 0.2;
/// Neighbours among d numeric columns are near one another only in about this to the power d rows.
pub(super) const ROWS_PER_COLUMN: f64 = 3.5;
/// With no more numeric columns than this, an estimate's bias is small beside its noise.
pub(super) const FEW_NUMERIC_COLUMNS: usize = 5;
/// A value is a point mass, not the result of rounding, if it is this much commoner than both of
/// the values beside it.
pub(super) const POINT_MASS_RATIO: usize = 20;

// Markov blankets.

/// Each search proposes this many sets, and takes at most this long.
pub(super) const PROPOSALS: usize = 10;
pub(super) const SEARCH_TIME: std::time::Duration = std::time::Duration::from_secs(10);
/// With no more candidates than this, each is also proposed alone.
pub(super) const FEW_CANDIDATES: usize = 50;
/// A statistic this high is added without its permutations. This is p = 2e-9.
pub(super) const OVERWHELMING_SCORE: f64 = 6.0;
/// A statistic below this cannot have a small p-value.
pub(super) const NEGLIGIBLE_STATISTIC: f64 = 1.5;

// The analytic test.

// The shares of the level. A part that has no products leaves its share to the others. The
// other parts see links that the linear one cannot, and those they see with little of the level.
pub(super) const LINEAR_SHARE: f64 = 0.74;
pub(super) const CURVE_SHARE: f64 = 0.065;
pub(super) const POWER_SHARE: f64 = 0.02;
pub(super) const SPREAD_SHARE: f64 = 0.045;
pub(super) const MODIFIED_SHARE: f64 = 0.045;
pub(super) const COUNTS_SHARE: f64 = 0.74;
/// In a series, the changes from row to row hold far more evidence than slow values do.
pub(super) const CHANGES_SHARE: f64 = 0.74;
/// One side's order with the other's labels, as a share of the parts that know no order.
pub(super) const HALF_ORDERED_SHARE: f64 = 0.1;
/// In Cauchy's combination, a p-value nearer to 1 than this would outweigh any small one.
pub(super) const LARGEST_COMBINED: f64 = 0.93;
/// A part keeps this many of its heaviest products, as its time grows with their square.
pub(super) const MOST_LINEAR_PRODUCTS: usize = 64;
pub(super) const MOST_PRODUCTS: usize = 32;
/// A category with this many rows in doubt has half the weight of a common one.
pub(super) const RARE_LEVEL: f64 = 5.0;
/// An indicator is left out if a fit with numeric terms leaves fewer rows' worth of it than this.
/// What is left then is mostly the ripple of the fit, which X and Y share.
pub(super) const LEAST_UNEXPLAINED_ROWS: f64 = 2.0;
/// A link may differ in each of this many of the largest strata, and with as many numeric columns.
pub(super) const MOST_MODIFIERS: usize = 16;
/// With more strata, it takes too long to free the changes of a series of theirs.
pub(super) const MOST_CHANGING_STRATA: usize = 32;
/// The link between this many of each side's linear features may be modified.
pub(super) const MOST_MODIFIED: usize = 4;
/// The weight of a square or a product of Z's columns as a modifier, where a column has 1.
pub(super) const SECOND_ORDER: f64 = 0.4;
/// Only the commonest categories have a feature.
pub(super) const MOST_INDICATORS: usize = 32;
/// Products of columns are features if a side has no more columns than this.
pub(super) const MOST_MULTIPLIED: usize = 4;
/// The penalty on a residual, which only keeps near copies from counting twice.
pub(super) const LINEAR_PENALTY: f64 = 0.02;
/// The penalties on the second, third and fourth power of a residual.
pub(super) const POWER_PENALTIES: [f64; 3] = [0.02, 0.3, 0.3];
/// Those powers level off at about this many standard deviations.
pub(super) const POWER_WIDTH: f64 = 2.0;
/// The penalty on rough `curves`.
pub(super) const ROUGHNESS: f64 = 0.0002;
/// The regression also fits these of a column's curves, whose terms then serve the others.
pub(super) const FITTED_CURVES: [usize; 3] = [1, 2, 4];
/// A variance that the products put below its expected value is raised by this share of the gap.
///
/// Two rare events that never met give products that hardly vary, and would look dependent. With
/// this share, the statistic agrees to second order with the likelihood ratio of a Poisson count.
pub(super) const RAISED: f64 = 2.0 / 3.0;
/// A product with this much expected variance has half its weight if both sides are indicators.
/// That variance is about the number of rows in which they meet, and a few such rows say little.
pub(super) const RARE_MEETINGS: f64 = 2.0;
/// Dependent rows leave at least this share of their evidence to the residuals.
pub(super) const LEAST_SPARE_EVIDENCE: f64 = 0.25;
/// Added to a category's size in its weight, so that two rare ones do not decide the test.
pub(super) const RARE_ROWS: f64 = 5.0;
/// The skew from rare cells is added this many times more, as their tail is longer than a χ²'s.
pub(super) const SPARSE_SKEW: f64 = 3.0;
/// Two series remember a lag if the product of their autocorrelations, times the rows, passes this.
pub(super) const LEAST_MEMORY: f64 = 5.0;
/// A product of autocorrelations below this is too small to matter, however many the rows.
pub(super) const NEGLIGIBLE_MEMORY: f64 = 0.002;
/// A window of Bartlett's kernel moves on by this part of its length at a time.
pub(super) const STEPS_PER_WINDOW: usize = 4;

// The regression on Z.

/// The k-th of m terms needs evidence of 2 ln(m / k) less this, as in Benjamini and Hochberg's rule.
/// Each term that is chosen by chance takes a little of a true link with it.
pub(super) const PENALTY_DISCOUNT: f64 = 3.0;
pub(super) const LEAST_EVIDENCE: f64 = 5.0;
/// In a large table a term must also be able to move the test by this many standard errors.
pub(super) const LEAST_HARM: f64 = 0.25;
/// The best of all cuts of pure noise has about this squared t statistic.
pub(super) const CUT_EVIDENCE: f64 = 10.0;
/// A box has at most this many cuts.
pub(super) const TREE_DEPTH: usize = 4;
/// With more columns than this, boxes are sought in the first round only.
pub(super) const MOST_IN_BOXES: usize = 4;
/// Steps are also sought in this many differences of columns: all those of four columns. Among more,
/// a pair needs this correlation, as other terms and matched rows can hardly see such a difference.
pub(super) const MOST_DIFFERENCES: usize = 6;
pub(super) const CLOSE_COLUMNS: f64 = 0.95;
/// A round is followed by another if a term had this many times the least evidence.
pub(super) const PROMISING: f64 = 1.2;
/// It must also have explained this share of the noise, or been able to move the test by a standard error.
pub(super) const PROMISING_SHARE: f64 = 0.02;
/// A term is shortlisted only if it has this share of the least evidence at first sight.
pub(super) const SCREENED: f64 = 0.3;
/// It leaves the shortlist once it is down to this share.
pub(super) const HOPELESS: f64 = 0.2;
pub(super) const SHORTLIST: usize = 12;
/// A product of factors is not screened again while it has no more evidence than this.
pub(super) const CHANCE_SCORE: f64 = 2.0;
pub(super) const MOST_ROUNDS: usize = 8;
/// The most terms that one call adds.
pub(super) const MOST_TERMS: usize = 100;
/// The most terms that one call adds for features, which need not be fitted as closely.
pub(super) const MOST_FEATURE_TERMS: usize = 12;
/// New terms are shaped on this many of the targets.
pub(super) const SHAPING_TARGETS: usize = 2;
/// Terms are screened on this many. The further ones are indicators of ever rarer categories.
pub(super) const SCREENING_TARGETS: usize = 4;
/// Waves are sought again once a residual's sum of squares is down to this share.
pub(super) const CHANGED_RESIDUAL: f64 = 0.85;
/// Numbers that could span so many days get terms for the week and the day. In fewer, cosines serve.
pub(super) const DAYS_SPANNED: std::ops::Range<f64> = 60.0..40_000.0;
/// Whole numbers are a year, a month or a day if they lie from the first to the last of these, and
/// some reach the second.
pub(super) const CALENDAR_PARTS: [(f64, f64, f64); 3] =
    [(1800.0, 1800.0, 2200.0), (1.0, 3.0, 12.0), (1.0, 28.0, 31.0)];
/// The polynomials that are offered in a target's fitted values.
pub(super) const LINK_DEGREE: usize = 10;
/// They level off at about this many standard deviations.
pub(super) const LINK_WIDTH: f64 = 1.6;
/// The slope and the first cosines of two columns are multiplied in pairs.
pub(super) const PAIRED_SHAPES: usize = 4;
/// With more columns than this, only their slopes are paired.
pub(super) const MOST_FULLY_PAIRED: usize = 8;
/// The largest strata also get terms of their own.
pub(super) const CURVED_STRATA: usize = 12;
/// Plain polynomials in all the columns have the highest degree and number of terms within these.
pub(super) const MOST_PLAIN_DEGREE: usize = 3;
pub(super) const MOST_PLAIN_TERMS: usize = 900;
/// The same for polynomials that fade away from the centre.
pub(super) const MOST_FADED_DEGREE: usize = 10;
pub(super) const MOST_FADED_TERMS: usize = 130;
/// Those fade as exp(−a|s|²) in the slopes s. This is a.
pub(super) const FADING: f64 = 0.15;
/// Cosines of up to this many half-periods over a column's ranks, and over its range.
pub(super) const RANK_COSINES: usize = 20;
pub(super) const RANGE_COSINES: usize = 12;
/// Values are light-tailed if they correlate at least this well with their normal scores.
pub(super) const LIGHT_TAILS: f64 = 0.88;
/// The degree of the polynomials in a column's own ranks.
pub(super) const CURVE_DEGREE: usize = 8;
/// The penalty on a column's normal scores and their square, which follow a curve into the tails.
pub(super) const TAIL_PENALTY: f64 = 0.03;
/// Rounds of refitting with missing values filled by their fit.
pub(super) const FILLING_ROUNDS: usize = 12;

// Its waves.

/// The spacing of the frequencies of waves, in radians for each standard deviation. A peak of a
/// periodogram is about as wide.
pub(super) const SPACING: f32 = 1.4;
/// The highest frequency along one column, in spacings.
pub(super) const MOST_ALONG_AXIS: i32 = 36;
/// The longest frequency across 2, 3, … columns, as a squared length in spacings. Each allows a
/// few hundred frequencies. With more columns than are listed, waves run along one column only.
pub(super) const RADII: [i32; 11] = [100, 20, 12, 8, 6, 5, 4, 3, 3, 3, 3];
/// A peak counts if its χ² passes the usual height of the highest one by this much.
pub(super) const LEAST_EXCESS: f64 = 10.0;
/// Steps towards a slow wave's direction, and towards any wave's frequency. Both need only be near.
pub(super) const POWER_ITERATIONS: usize = 12;
pub(super) const MOST_STEPS: usize = 3;
/// Refining ends with a step shorter than this. The term's derivatives take up the rest.
pub(super) const SHORT_STEP: f64 = 0.03;
/// A row farther out than this, in standard deviations, steers the direction no more than one here.
pub(super) const CLIPPED_AT: f32 = 4.0;
/// The periodogram cuts a residual off at this many standard deviations.
pub(super) const OUTLYING: f64 = 12.0;

// What the regression missed. Biases are in standard errors of the test.

/// Where both sides needed many terms, more were left that were too faint to choose. A term counts
/// in full once it has this many times the least evidence on both.
pub(super) const CLEAR_TERM: f64 = 3.0;
/// This much of their count may be chance. The bias is the factor times the root of the rest, and up
/// to twice that where the last terms differ even between matched rows, and so could hide more.
pub(super) const CHANCE_TERMS: f64 = 0.5;
pub(super) const BIAS_OF_TERMS: f64 = 1.0;
/// The factor for pairs in which nothing of the last terms cancels, and the limit of that bias.
pub(super) const TERMS_LEFT_IN_PAIRS: f64 = 2.3;
pub(super) const MOST_LEFT_BY_TERMS: f64 = 3.0;
/// Matched rows agree by chance up to this normal score, which costs a true link nothing.
pub(super) const CHANCE_AGREEMENT: f64 = 2.0;
/// They show an unknown part of a rough function, so each standard error more puts this share of the
/// statistic in doubt.
pub(super) const SHARE_PER_AGREEMENT: f64 = 2.0;
/// It also allows for this bias in the differences within pairs, which keep some of that function.
pub(super) const LEFT_IN_PAIRS: f64 = 2.5;
/// A pair whose difference is v spreads has the weight exp(−(v / this)²).
pub(super) const EDGE_WIDTH: f64 = 1.75;
/// A column is matched exactly if its ties agree by this normal score, and this many times as
/// closely as near rows do.
pub(super) const TIE_EVIDENCE: f64 = 2.5;
pub(super) const TIE_ADVANTAGE: f64 = 1.5;
/// A value's weight grows with its twins up to this many, so that one common value does not drown the rest.
pub(super) const MOST_TWINS: f64 = 3.0;
/// Ties in a smaller share of the rows are mostly repeated records, and too few to test on.
pub(super) const LEAST_TIED_SHARE: f64 = 0.15;
/// In a series, matched rows must agree by this share of what successive rows do.
pub(super) const SERIAL_AGREEMENT: f64 = 0.7;
/// A statistic below this is far from any level. It is left as it is, and none is lowered past it.
pub(super) const HARMLESS_STATISTIC: f64 = 1.0;
/// Agreement of this normal score is reported as a doubt.
pub(super) const MISFIT_EVIDENCE: f64 = 3.5;

// The default estimate: its fits on Z.

/// Cosines of up to this many half-periods over the ranks of each column are on offer.
pub(super) const COSINES: usize = 12;
/// A large table gets fewer terms, so that each family holds no more values than this.
pub(super) const MOST_TERM_VALUES: usize = 16_000_000;
/// The first columns of Z are multiplied in pairs, and with the indicators of the largest strata.
pub(super) const MOST_CROSSED: usize = 8;
/// The powers of a fit that are on offer, to undo the bend that ranks give to a sum.
pub(super) const FIT_POWERS: i32 = 5;
/// The k-th of m terms needs a χ² of 2 ln(m / k²) and this, and never less than the second. The
/// first must be clear, as a term that is chosen by chance blurs a curved link.
pub(super) const EXTRA_EVIDENCE: f64 = 6.0;
pub(super) const LEAST_TERM_EVIDENCE: f64 = 8.0;
/// A step is on offer from half this χ², and a box from all of it.
pub(super) const BOX_EVIDENCE: f64 = 28.0;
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

// Its indices of Z.

/// The commonest categories of a side, whose indicators are fitted.
pub(super) const MOST_INDEXED: usize = 12;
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

// Its neighbours.

/// More neighbours give less noise, but blur a strong link.
pub(super) const MOST_NEIGHBORS: usize = 4;
/// A small cell has a neighbour for each so many of its rows.
pub(super) const ROWS_PER_NEIGHBOR: f64 = 25.0;
/// Numbers are shrunk to lie within this of 0, and then each moves by less than the second, so that
/// no two distances are the same.
pub(super) const JITTERED_WITHIN: f64 = 0.2;
pub(super) const JITTER: f64 = 1e-11;

// Its interval.

/// With this many, the interval is 6% wider than if the spread were known.
pub(super) const HALVINGS: usize = 20;
/// These many are made even after the time limit.
pub(super) const LEAST_HALVINGS: usize = 2;
/// The interval also reaches this many times as far as the estimates moved from quarters to halves.
/// That is about the bias that is left in the whole, if it falls as the root of the rows grows.
pub(super) const BIAS_PER_DRIFT: f64 = 2.0;
/// Each half must have rows enough for neighbours.
pub(super) const LEAST_HALVED_ROWS: usize = 10;
/// A series is cut into this many stretches, which are taken as its units.
pub(super) const STRETCHES: usize = 16;
/// Dependent rows are dealt into this many layers for each unit of their excess variance. That
/// leaves a correlation of about 0.05 between the rows of two like autoregressions.
pub(super) const LAYERS_PER_INFLATION: f64 = 3.0;
pub(super) const LEAST_LAYER_ROWS: usize = 20;
/// Counts are shuffled or thinned this often, which gives a standard deviation to about a tenth.
pub(super) const SHUFFLES: usize = 100;

// The published estimators.

/// The paper counts this share of a cell's rows as neighbours. An estimate stops at so many, as
/// more only blur a link.
pub(super) const NEIGHBOR_SHARE: f64 = 0.1;
pub(super) const MOST_AUTO_NEIGHBORS: usize = 10;
/// LH cuts one column anew in each of at most this many rounds.
pub(super) const HISTOGRAM_ROUNDS: usize = 5;

// The permutation test.

/// In fewer rows the formula rejects too seldom, so the default permutes where that is exact.
pub(super) const LEAST_ANALYTIC_ROWS: usize = 50;
/// A row's sources lie within the distance of its fifth nearest row in Z, itself included.
pub(super) const NEAREST_ROWS: usize = 5;
/// An early stop comes once this many surrogates have reached the observed statistic.
pub(super) const ENOUGH_EXCEEDANCES: usize = 20;
