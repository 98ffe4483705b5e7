//! The constants that change which columns are kept or suspected, each with its reason.

// The shares of the time that is left, in the order of the steps.

pub(super) const SUSPECTS_SHARE: f64 = 0.2;
/// The rest is for the model and its checks. The search and then the folds take their parts of it.
pub(super) const SELECTION_SHARE: f64 = 0.8;
pub(super) const SEARCH_SHARE: f64 = 0.7;
pub(super) const FOLDS_SHARE: f64 = 0.8;
/// A scan's part of the search. The rest serves to fit what it has found.
pub(super) const SCAN_SHARE: f64 = 0.85;

// The tables.

/// Fewer rows cannot give two classes two rows each.
pub(super) const LEAST_ROWS: usize = 4;
/// With a code for missing values, a number's bins fit in a byte.
pub(super) const MOST_BINS: usize = 254;
/// The coarser resolutions have at most 2, 4, 8, 16 and 32 cells, and one for missing values.
pub(super) const DEPTHS: usize = 5;
/// Time and memory grow with the classes, so any more are merged into this many.
pub(super) const MOST_CLASSES: usize = 32;
/// Keeps logarithms finite, and lets a confident mistake be undone.
pub(super) const LEAST_PROBABILITY: f32 = 1e-6;
/// Where classes are nearly told apart, the residuals are tiny but all point one way. Without this
/// floor on their variance, any column that resembles a kept one would have evidence.
pub(super) const LEAST_DISPERSION: f64 = 0.1;
/// λ, which is added to each cell's curvature and so shrinks thin cells towards no effect.
pub(super) const SMOOTHING: f64 = 1.0;
/// The depths at which ordered columns are tried together.
pub(super) const JOINT_DEPTHS: [usize; 4] = [1, 2, 3, 5];
/// A joint table has at most this many cells for each row. A larger one would be mostly empty.
pub(super) const MOST_CELLS_PER_ROW: f64 = 2.0;
/// A column's own table has at most so many effects, which take some milliseconds to score. Its
/// rarest categories share a cell.
pub(super) const MOST_EFFECTS: usize = 1 << 16;
/// Newton's method overshoots where a rare class fills a cell.
pub(super) const LONGEST_STEP_IN_LOG_ODDS: f64 = 4.0;
/// A target is detached if it lies so many times as far from the middle as the next one inward, or
/// beyond any real tail, in widths of its middle nine tenths. It may then be a code such as −9999,
/// unless the columns account for this share of such values once they are tamed.
pub(super) const DETACHED: f64 = 8.0;
pub(super) const LONGEST_TAIL: f64 = 50.0;
pub(super) const ACCOUNTED_FOR: f64 = 0.7;
/// In the same widths. Sums of greater squares would overflow.
pub(super) const FURTHEST_VALUE: f64 = 1e12;

// Growing the sum.

/// The evidence that the first term needs, and any term of several columns. Chance reaches it in
/// under one table of twenty.
pub(super) const STRONG_EVIDENCE: f64 = crate::search::CHANCE_EVIDENCE;
/// A share of the first loss that is as good as none.
pub(super) const NEGLIGIBLE_LOSS: f64 = 1e-4;
/// No set enters on a smaller log-likelihood ratio.
pub(super) const LEAST_SUPPORT: f64 = 1.0;
/// When no set has the support that is asked, that level falls to this share.
pub(super) const LEVEL: f64 = 0.5;
/// While columns enter, the terms are left this share of the support that a new one needs. So what
/// they could explain themselves lets no other column in.
pub(super) const LEFT_TO_TERMS: f64 = 0.25;
/// The greatest share of Newton's step that is taken.
pub(super) const LONGEST_RATE: f64 = 0.7;
/// A sweep passes over a term that last had less than this share of its level.
pub(super) const WORTH_SCORING: f64 = 0.25;
/// A term that outranks the best new set takes at most so many steps before that set enters.
pub(super) const MOST_STEPS_IN_A_ROW: usize = 20;
/// A set enters without more sets being scored again, if it has this share of their last support.
pub(super) const NEARLY_BEST: f64 = 0.8;
/// All columns are scored again when the level has fallen to this share.
pub(super) const RESCORED_AT: f64 = 0.2;
/// Columns are near copies from this squared correlation of their normal scores.
pub(super) const NEAR_COPY: f32 = 0.9;
/// Enough to tell such a correlation.
pub(super) const ROWS_SKETCHED: usize = 1024;
/// A near copy of a kept column counts for this share of its support. Most of that is only what the
/// bins of the kept one round off.
pub(super) const WORTH_OF_A_COPY: f64 = 0.1;
/// Whether the residuals are serial is judged anew when the loss has fallen to this share.
pub(super) const REJUDGED_AT: f64 = 0.85;

/// How closely the terms are fitted.
#[derive(Clone, Copy)]
pub(crate) struct Pace {
    /// From one sweep to the next, the support that the terms are left falls to this share.
    pub(super) level: f64,
    /// The least share of Newton's step that is taken.
    pub(super) shortest_rate: f64,
    /// No step is taken on less support, or to remove a smaller share of the loss that is left.
    pub(super) least_support: f64,
    pub(super) least_share: f64,
    /// Correlated terms settle slowly, and later sweeps gain next to nothing.
    pub(super) most_sweeps: usize,
    /// Whether each step blends the likely shapes, and joint tables have shapes that predict well but
    /// prove no interaction.
    pub(super) is_for_model: bool,
}

/// While columns are chosen. Without the least share, the rounding of a kept column into bins would
/// let in every column that is correlated with it, however many rows there are.
pub(super) const QUICK: Pace = Pace {
    level: LEVEL,
    shortest_rate: 0.3,
    least_support: LEAST_SUPPORT,
    least_share: 1e-4,
    most_sweeps: 7,
    is_for_model: false,
};
/// For the curve, which shows no difference of under a hundredth.
pub(super) const ROUGH: Pace = Pace {
    level: 0.25,
    shortest_rate: LONGEST_RATE,
    least_support: LEAST_SUPPORT,
    least_share: 2e-3,
    most_sweeps: 1,
    is_for_model: false,
};
/// For the model, which is fitted once. Shorter steps, and more of them, predict a little better.
pub(super) const THOROUGH: Pace = Pace {
    level: 0.7,
    shortest_rate: 0.15,
    least_support: 0.01,
    least_share: 1e-5,
    most_sweeps: 12,
    is_for_model: true,
};

// The model.

/// The kept numbers are cut anew into bins of so many rows, and at most so many bins. Those that
/// serve to select would lump a long tail together.
pub(super) const ROWS_PER_BIN: f64 = 8.0;
pub(super) const MOST_MODEL_BINS: usize = 1024;
/// A shape counts in a step by its likelihood to this power, unless that is such a share of the best's.
pub(super) const BLEND: f64 = 0.5;
pub(super) const LEAST_IN_A_BLEND: f64 = 0.05;
/// Neighbouring cuts are much alike, so those of a joint table count as their number to this power.
pub(super) const DISTINCT_CUTS: f64 = 0.7;
/// Pairs of so many of the best columns join the model on this support, which is about the log of
/// their number. Columns that matter alone interact far more often than others.
pub(super) const COLUMNS_PAIRED: usize = 8;
pub(super) const SUPPORT_OF_A_PAIR: f64 = 3.3;
/// Correlated columns hand an effect back and forth, but seldom for so many rounds.
pub(super) const MOST_ROUNDS: usize = 200;
/// A mean that is this small beside the largest effect is as good as zero.
pub(super) const NEGLIGIBLE_MEAN: f64 = 1e-7;

// The held-out curve.

/// Each fold holds out one of so many parts.
pub(super) const PARTS: usize = 5;
/// Beyond so many observations, a row's count is split evenly with a normal error.
pub(super) const MOST_DEALT: u32 = 64;
/// So many columns tell most rows apart.
pub(super) const COLUMNS_HASHED: usize = 64;
/// Folds are fitted until they have held out so many rows, or all.
pub(super) const ROWS_HELD_OUT: f64 = 2000.0;
/// Rows that follow their neighbours are dealt into the parts in runs of so many rows, but in at
/// least and at most so many runs. Whole seasons would hide what a season explains.
pub(super) const ROWS_PER_RUN: usize = 200;
pub(super) const FEWEST_RUNS: usize = 10;
pub(super) const MOST_RUNS: usize = 100;
/// Rows in time order hold out so many later stretches, each of an eighth of the rows.
pub(super) const STRETCHES: usize = 3;
/// What a column must save of the held-out log likelihood: this much, or this share of the log odds
/// against it. With less, the least loss would lie some columns of noise further on.
pub(super) const COST_OF_A_COLUMN: f64 = 0.5;
/// Less for as many columns as tell of the target alone, since a model loses more by a missing column
/// than by a spare one.
pub(super) const COST_IF_TELLING: f64 = 0.2;
/// A column that entered on this support costs nothing. Its cost is so much of the support that it
/// lacks, up to that of one that tells alone, since the held-out rows helped to find it.
pub(super) const FREE_FROM_SUPPORT: f64 = 4.0;
pub(super) const COST_PER_SUPPORT: f64 = 0.35;
pub(super) const LEAST_COST: f64 = -0.5;
/// A column that is this like a better one is kept only on evidence of its own.
pub(super) const PLAIN_COPY: f32 = 0.99;
/// Where terms with evidence leave less of the log loss, any further column only sharpens them.
pub(super) const NOTHING_LEFT: f64 = 0.01;
/// With so many columns to a row or more, which of those that tell of the target ranks first is
/// mostly chance. They then rank by what they tell alone, and cost less than nothing, so that one
/// stays unless it does harm.
pub(super) const COLUMNS_PER_ROW: f64 = 10.0;
pub(super) const COST_AMONG_MANY: f64 = -0.3;
/// The curve goes on to so many times the best size, and so many columns more. A slow column
/// ranks late however much it helps.
pub(super) const TIMES_AHEAD: f64 = 1.3;
pub(super) const COLUMNS_AHEAD: usize = 12;
/// A size is fitted anew for the curve if its loss is so many times the least. Beyond so many
/// columns not every size is.
pub(super) const WORTH_REFITTING: f64 = 1.01;
pub(super) const SIZES_REFITTED: usize = 12;

// Ordinal targets and serial rows.

/// A scale must keep this share of the evidence that the classes have. It falls a little short of
/// them on skewed ratings, and is still the better way to find their weak drivers.
pub(super) const SHARE_KEPT_BY_ORDER: f64 = 0.7;
/// Residuals follow the row before if their correlation with it has this normal score.
pub(super) const SERIAL_RESIDUALS: f64 = 3.0;
/// A sorted column with fewer rows to a value only tells their order.
pub(super) const ROWS_PER_KEY: usize = 2;
/// A target is in blocks if it has at most so many runs, of at least so many rows on average.
pub(super) const MOST_BLOCKS: usize = 20;

// The scan.

/// The sets listed for each number of new columns in a set.
pub(super) const FINALISTS: usize = 24;
/// λ, in rows.
pub(super) const SCAN_SMOOTHING: f32 = 4.0;
/// A scan that would visit more words, some seconds' work, takes a sample of the rows.
pub(super) const MOST_WORDS: f64 = 6e8;
/// The most words, for pairs and for triples, that a scan of all columns may visit: about a second's
/// work and two. So many more are allowed for each value of the table.
pub(super) const WORDS_OF_A_FULL_SCAN: [f64; 2] = [1e9, 2.5e9];
pub(super) const WORDS_PER_VALUE: f64 = 200.0;
/// So many times that is allowed while no column is kept, as the scan is then the only hope.
pub(super) const WORDS_IF_NONE_KEPT: f64 = 10.0;
/// A scan of the best columns alone may visit so many. Triples that would take more are cut coarsely.
pub(super) const WORDS_OF_A_QUICK_SCAN: f64 = 5e7;
/// Scoring the cells of one bitset takes as long as visiting so many words.
pub(super) const WORDS_PER_SCORE: f64 = 8.0;
/// So many sets of each list are scored in full even if they may well be chance.
pub(super) const ALWAYS_SCORED: usize = 3;
/// Sets are scanned again when the loss has fallen to this share.
pub(super) const RESCANNED_AT: f64 = 0.97;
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
/// A column that explains less of the fewest rows is not tried on more.
pub(super) const PROMISING_SHARE: f64 = 0.5;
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
/// A comparison leaves at most this share of what its two columns would leave, were they independent.
pub(super) const BEYOND_ITS_COLUMNS: f64 = 0.5;
/// All pairs of about 700 columns, which take some hundredths of a second.
pub(super) const MOST_PAIRS_COMPARED: usize = 500_000;
/// A sum leaves this share of the variance, which allows for parts that were rounded.
pub(super) const LEFT_BY_A_SUM: f64 = 1e-4;
/// So many totals may be wrong.
pub(super) const EXCEPTIONS_TO_A_SUM: f64 = 0.05;
/// A sum is sought on about so many rows, and needs so many for each of at most so many parts.
pub(super) const ROWS_SUMMED: f64 = 500.0;
pub(super) const ROWS_PER_PART: usize = 5;
/// The two sides of a difference are sought at most so many numeric columns apart.
pub(super) const NEAR_PARTS: usize = 32;
pub(super) const MOST_PARTS: usize = 50;
/// A column that keeps less of its squared length is spanned by the parts so far.
pub(super) const NEGLIGIBLE_LENGTH: f64 = 1e-13;
/// So many rows show that most columns are on another scale than the target, and no encoding of it.
pub(super) const ROWS_GLANCED_AT: f64 = 100.0;
/// An encoding of fewer groups gives away next to nothing, and a designed factor would pass for one.
pub(super) const LEAST_GROUPS: usize = 12;
/// The mean of an encoding lies within so many standard deviations of the target's.
pub(super) const OFFSET_OF_AN_ENCODING: f64 = 0.25;
/// An encoding misses its groups' means by at most this share of their sampling variance.
pub(super) const MISSED_BY_AN_ENCODING: f64 = 0.5;
/// Smoothing keeps an encoding that leaves each row out from a perfect correlation within groups.
pub(super) const LEFT_OUT_CORRELATION: f64 = 0.8;
