//! The numbers that decide which cells are listed, and how likely each is to be wrong.

// The rules to try.
pub(super) struct RuleSize {
    /// Those on the left.
    pub(super) columns: usize,
    /// The least μ⁺, which counts a typo as one disagreement, where an entropy would also charge
    /// for its being new.
    pub(super) min_score: f64,
    pub(super) most_per_target: usize,
}

pub(super) const RULE_SIZES: [RuleSize; 2] = [
    RuleSize { columns: 1, min_score: 0.25, most_per_target: 12 },
    RuleSize { columns: 2, min_score: 0.85, most_per_target: 3 },
];
/// The rest of the time is for the use of the rules.
pub(super) const SHARE_OF_TIME: f64 = 0.75;

// The passes.
/// The most times that the rules are fitted, each without the cells that the last one blamed.
pub(super) const PASSES: usize = 4;
/// A cell that is this likely to be wrong takes no further part.
pub(super) const SET_ASIDE: f64 = 0.8;
/// A wrong cell with no repair of its own takes that of a rule with this confidence.
pub(super) const LEAST_CONFIDENCE: f64 = 0.75;
/// Or that of a weaker finding, with this share of its probability.
pub(super) const REPAIR_SHARE: f64 = 0.5;
/// A rule that was found can check other tables if it has at most this share of real exceptions,
pub(super) const FIRM_EXCEPTIONS: f64 = 0.02;
/// and if at most this share of rows have a key that occurs once.
pub(super) const FIRM_LONE_KEYS: f64 = 0.25;

// One rule.
/// No evidence makes an error more certain than this.
pub(super) const CERTAIN: f64 = 0.999;
/// Under a confirmed rule, each row by which the mode leads multiplies its odds by this.
pub(super) const ODDS_PER_WITNESS: f64 = 10.0;
/// A group's share of agreeing rows is drawn towards the rule's, as if by this many more rows.
pub(super) const PRIOR_ROWS: f64 = 2.0;

// Error or exception.
/// What is believed of one kind of exception before the rule's own are seen.
#[derive(Debug, Clone, Copy)]
pub(super) struct Belief {
    /// Imagined real exceptions, added to those counted.
    pub(super) real: f64,
    /// At this share of rows that are exceptions, it is as likely that the rule is just loose.
    pub(super) doubtful_rate: f64,
    /// The same for the share of rows that are real exceptions.
    pub(super) doubtful_real_share: f64,
}

/// A new spelling is seldom meant, so a rule may have many and still be believed.
pub(super) const TYPOS: Belief =
    Belief { real: 0.02, doubtful_rate: 0.3, doubtful_real_share: 0.1 };
/// Another value of the column is more often a real exception.
pub(super) const OTHER_VALUES: Belief =
    Belief { real: 0.05, doubtful_rate: 0.2, doubtful_real_share: 0.03 };
/// A nearly constant target counts as varying this much, or one exception would void its rules.
pub(super) const LEAST_VARIATION: f64 = 0.2;
/// This many rows that repeat a rarer mode give a rule half its force, whatever its exceptions.
pub(super) const ENOUGH_REPEATS: usize = 20;
/// A mode speaks for its group with full force from this share of the other rows.
pub(super) const CLEAR_MAJORITY: f64 = 0.75;

// Blame.
/// A rule that is less likely than this to be broken by an error is not looked into.
pub(super) const LEAST_PROBABILITY: f64 = 0.05;
/// A key is taken to be wrong this much less often than what it determines. Often no data could
/// tell, and only the target has a repair.
pub(super) const KEY_ODDS: f64 = 0.04;
/// The odds of one wrong cell against two.
pub(super) const ODDS_PER_CHANGE: f64 = 100.0;
/// A rule that holds cannot clear a cell beyond this, as its other cells may be wrong too.
pub(super) const LEAST_CHANCE: f64 = 1e-3;
/// Two cells are equally likely if each has this much of the blame.
pub(super) const TIE: f64 = 0.35;
/// Columns' rates of errors are compared as if each had this many more.
pub(super) const PRIOR_ERRORS: f64 = 10.0;

// Exceptions that another column accounts for.
/// A value accounts for a column's exceptions if this many of its rows are ones,
pub(super) const ACCOUNTING_ROWS: usize = 5;
/// and this share of them.
pub(super) const ACCOUNTING_SHARE: f64 = 0.8;
/// What is left of their probability. A faulty source would look the same.
pub(super) const ACCOUNTED_FOR: f64 = 0.4;
/// A misspelling that is this likely is one, wherever it comes from.
pub(super) const SURE_SPELLING: f64 = 0.97;

// Spellings.
/// No one rule moves the odds by more than this factor.
pub(super) const STRONGEST_RULE: f64 = 100.0;

// Gaps.
/// An exact rule has at most this share of the disagreement that chance would give.
pub(super) const EXACT: f64 = 0.02;
/// The rows of a loose rule must agree this many times as often as by chance,
pub(super) const LOOSE_LIFT: f64 = 10.0;
/// and this often.
pub(super) const LOOSE_AGREEMENT: f64 = 0.4;
/// Loose rules are not used if more than this share of the gaps are those of keys without any value.
pub(super) const MOST_UNKNOWN: f64 = 0.25;
/// Where a group has more than this many gaps for each value, the gaps are the rule.
pub(super) const GAPS_PER_VALUE: f64 = 3.0;
/// What is left of the probability of a value that is only likely.
pub(super) const GUESS: f64 = 0.4;

// Calibration.
/// In a table with no trace of errors, a value that may be meant is at most this likely to be wrong.
pub(super) const UNTRACED_AT_MOST: f64 = 0.7;
/// A table is as likely dirty as not if this many different values leave a trace.
pub(super) const TRACES_OF_DIRT: f64 = 15.0;
/// At this share of the disagreement that chance would give, a rule is as likely a mere tendency.
pub(super) const LOOSE_RULE: f64 = 0.15;

// Numbers and dates that stand apart.
/// A column is read as amounts if it has this many, and they are this share of its values.
pub(super) const LEAST_NUMBERS: f64 = 20.0;
pub(super) const MOSTLY_NUMBERS: f64 = 0.6;
/// The shape of a column is judged by this many of its quantiles.
pub(super) const QUANTILES: usize = 100;
/// Fewer distinct values than this have no shape that another could stand apart from.
pub(super) const LEAST_VALUES: usize = 5;
/// The probability of a mark such as −999 that stands apart, and of one such as 0, −1 or 98.
pub(super) const SURE_MARK: f64 = 0.95;
pub(super) const EVEN_MARK: f64 = 0.6;
/// A mark has this many times the rows that lie around it, up to halfway to the median.
pub(super) const APART: u32 = 4;
/// At most this share of the rows lie beyond a mark. It is also the most that are lone outliers.
pub(super) const MOST_BEYOND: f64 = 0.02;
/// A small number such as 0 or 9 must also lie this many steps of the column from its neighbour.
pub(super) const STEPS_APART: f64 = 3.0;
/// A zero in a larger share of the rows is meant.
pub(super) const MOST_ZEROS: f64 = 0.05;
/// The empty stretch before lone outliers, and before a cluster of them, in widths of the bulk.
pub(super) const LONE_GAP: f64 = 2.0;
pub(super) const CLUSTER_GAP: f64 = 3.0;
/// A cluster is narrow if it spans less than this share of that stretch.
pub(super) const NARROW: f64 = 0.1;
/// The largest share of the rows in such a cluster, and of those that scatter around a constant.
pub(super) const MOST_DETACHED: f64 = 0.25;
pub(super) const MOST_SCATTERED: f64 = 0.35;
/// Scattered values heap if one of them has this share of their rows.
pub(super) const HEAP: f64 = 0.15;
/// A far value in more rows than this is a code or a kind of its own.
pub(super) const MOST_ALIKE_OUTLIERS: u32 = 25;
/// A number of more digits than this was computed, and not rounded.
pub(super) const ROUNDED_DIGITS: f64 = 12.0;
/// The probability of an outlier, if the model leaves this share of its distance unexplained.
pub(super) const OUTLIER: f64 = 0.7;
pub(super) const UNEXPLAINED: f64 = 0.6;
/// Where calendars begin and end, and what people type for "never".
pub(super) const SENTINEL_DAYS: [&str; 9] = [
    "0001-01-01",
    "1753-01-01",
    "1899-12-30",
    "1899-12-31",
    "1900-01-01",
    "1970-01-01",
    "2099-12-31",
    "2999-12-31",
    "9999-12-31",
];

// Running numbers and keys.
/// The probability of a number out of sequence, and of a key's repeat, which may well be meant.
pub(super) const OUT_OF_SEQUENCE: f64 = 0.8;
pub(super) const COPIED_KEY: f64 = 0.55;
/// A sequence must go on within this many rows.
pub(super) const LONGEST_BREAK: usize = 64;
/// It may start anew in this share of the rows, as after a deletion, and in two more.
pub(super) const MOST_RESTARTS: f64 = 0.02;
/// A value in a larger share of the rows is a default, and no copy.
pub(super) const MOST_COPIES: f64 = 0.15;
/// A column is taken for a key if this share of its rows have a value of their own,
pub(super) const DISTINCT_KEYS: f64 = 0.7;
/// or, in a table that has copies, if half do and they are this many for each value in two rows.
pub(super) const LONE_PER_PAIR: usize = 10;
/// A table has copies if so many of its running numbers are, and the column at most so many times more.
pub(super) const LIKE_COPIES: usize = 3;
/// The first rows show whether a column counts.
pub(super) const HEAD_ROWS: usize = 1000;

// Models of one column by the others.
/// They are fitted on so many cells, within these numbers of rows.
pub(super) const FITTED_CELLS: usize = 15_000;
pub(super) const FEWEST_FITTED_ROWS: usize = 1000;
pub(super) const MOST_FITTED_ROWS: usize = 3000;
/// In a wider table a column is predicted from those beside it, so that time grows with the width.
pub(super) const MOST_PREDICTORS: usize = 40;
/// Of those that are numbers or flags, a numeric column takes only so many. More add only time.
pub(super) const MOST_CORRELATED: usize = 6;
/// No cell stands out if all miss their guesses by at most this many times the mean miss. Under a
/// normal law that is 4.5 standard deviations.
pub(super) const CALM: f64 = 5.6;
/// More whole numbers than this are a scale, whose order helps the models.
pub(super) const MOST_UNORDERED: usize = 6;
/// A model is used if it removes this share of the loss: of numbers, and of classes.
pub(super) const EXPLAINED_OF_NUMBERS: f64 = 0.3;
pub(super) const EXPLAINED_OF_CLASSES: f64 = 0.2;

// Powers of ten.
/// Each factor with its share of the wrong numbers, and the share of zeros.
pub(super) const FACTORS: [(f64, f64); 7] =
    [(10.0, 0.2), (0.1, 0.2), (100.0, 0.12), (0.01, 0.12), (1e3, 0.07), (1e-3, 0.04), (-1.0, 0.05)];
pub(super) const ZERO_SHARE: f64 = 0.2;
/// The chance that a column's zeros are meant, though they are far from their predictions.
pub(super) const MEANT_ZEROS: f64 = 0.2;
/// A value is looked into from this many widths off its prediction.
pub(super) const LEAST_MISS: f64 = 2.0;
/// A width is at least this share of the column's own range, as bins are never exact.
pub(super) const LEAST_WIDTH: f64 = 0.05;
/// Beyond the outer share of the predictions on each side, values spread so many times as wide.
pub(super) const OUTER: f64 = 0.05;
pub(super) const OUTRUN: f64 = 3.0;
/// The misses of wild values are even on a log scale, over this many nats on both sides together.
pub(super) const WILD_RANGE: f64 = 6.0;
/// Imagined wild values in a column, and errors in a table.
pub(super) const PRIOR_WILD: f64 = 0.5;
pub(super) const PRIOR_SLIPS: f64 = 0.3;
/// The weight of a column's own rate of errors beside the table's, and the most that a rate can be.
pub(super) const OWN_RATE: f64 = 0.2;
pub(super) const MOST_SLIPS: f64 = 0.03;
/// The place of the last digit moves the odds by at most this factor.
pub(super) const MOST_BY_DIGITS: f64 = 30.0;
/// The places of a last digit that are told apart: from millionths to billions.
pub(super) const PLACES: std::ops::Range<i32> = -6..10;
/// The steps of expectation-maximisation.
pub(super) const SLIP_STEPS: usize = 30;

// Class labels.
/// A column of labels has at most so many classes, or so many if they are numbers, and so many rows.
pub(super) const MOST_CLASSES: usize = 32;
pub(super) const MOST_NUMBERED_CLASSES: usize = 12;
pub(super) const LEAST_LABELS: usize = 50;
/// A higher rate of flips is an outcome that the other columns only make likely.
pub(super) const MOST_FLIPS: f64 = 0.125;
/// The nats in favour of flips in a small table, and the most that the fit can add.
pub(super) const FLIP_NATS: f64 = 4.5;
pub(super) const MOST_GAIN: f64 = 10.0;
/// The model is sure of a row from this probability.
pub(super) const SURE_CLASS: f64 = 0.98;
/// Were it sure of none, each nat by which a table's labels outnumber a small table's would cost
/// this many. Large surveys have many outcomes with a floor that is no error.
pub(super) const OVERLAP: f64 = 3.3;
pub(super) const SMALL_TABLE: f64 = 500.0;
/// The nats in favour of a sharper model, for each nat of its power.
pub(super) const SHARPNESS: f64 = 4.0;
/// A model of bins stays too timid even so, and the odds of each flip are raised by this.
pub(super) const TIMIDITY: f64 = 2.2;
/// The rate of flips may differ by this share from class to class. A nat beyond that counts so many.
pub(super) const UNEVEN: f64 = 0.3;
pub(super) const UNEVEN_WEIGHT: f64 = 2.0;
/// Fewer flips than this may be the rare rows that any model misses. The odds fall by this power.
pub(super) const FEW_FLIPS: f64 = 15.0;
pub(super) const FEW_FLIPS_POWER: f64 = 15.0;
/// The powers that may sharpen a model, and the steps that fit the rate of flips at each.
pub(super) const POWERS: [f64; 7] = [0.7, 1.0, 1.25, 1.6, 2.0, 2.7, 4.0];
pub(super) const FLIP_STEPS: usize = 20;

// Sums, products and orders.
/// The probability of a lone breach. It halves at this share of broken rows.
pub(super) const SURE_BREACH: f64 = 0.95;
pub(super) const DOUBTFUL_BREACHES: f64 = 0.06;
/// A miss within this many times the slack for rounding may be rounding too.
pub(super) const ROUNDING_MARGIN: f64 = 3.0;
/// Each sign against a cell multiplies its odds by this, and being the result or the end by this.
pub(super) const ODDS_PER_SIGN: f64 = 30.0;
pub(super) const RESULT_ODDS: f64 = 1.5;
/// A cell is singled out by this share of the odds.
pub(super) const SINGLED_OUT: f64 = 0.8;

// The mixture of errors and real exceptions.
/// The steps of expectation-maximisation.
pub(super) const MIXTURE_STEPS: usize = 40;
/// The rates are fitted on an even sample of at most this many exceptions.
pub(super) const MOST_FITTED_EXCEPTIONS: usize = 1_000;
/// A group with more than this many times its share of exceptions has several true values.
pub(super) const CROWDING: f64 = 3.0;
/// A group that should hold this many errors, and holds under a quarter of that, was spared.
pub(super) const LEAST_EXPECTED_ERRORS: f64 = 4.0;

// The form of a text.
/// These mean "no value" wherever they stand.
pub(super) const PLACEHOLDERS: &[&str] =
    &["n/a", "#n/a", "<na>", "null", "not available", "\\n", "#value!", "#ref!", "#div/0!"];
/// Among words these may be answers, so they count only among numbers.
pub(super) const PLACEHOLDERS_AMONG_NUMBERS: &[&str] = &[
    "na", "n.a.", "nan", "none", "nil", "empty", "missing", "unknown", "?", "-", "--", "–", "—",
    ".", "..",
];
/// A column holds numbers, or quantities, if this share of its rows do.
pub(super) const MOSTLY_QUANTITIES: f64 = 0.9;
/// A placeholder among words that fills more of its column than this is a convention.
pub(super) const CONVENTION: f64 = 0.05;
/// A shape is usual from this share of the rows.
pub(super) const USUAL_SHAPE: f64 = 0.8;
/// A rare shape is reported by itself below this share of the rows, if the usual one has this.
pub(super) const RARE_SHAPE: f64 = 0.02;
pub(super) const DOMINANT_SHAPE: f64 = 0.9;

// Units.
/// A column's unit is consistent if this share of its rows spell it in one way.
pub(super) const CONSISTENT_UNIT: f64 = 0.8;
/// Two spellings mean one unit only if their median numbers differ by less than this factor.
pub(super) const SAME_SCALE: f64 = 2.0;

// Patterns of codes and dates.
/// A pattern is usual from this share of the rows, and a slip for it this many times as rare.
pub(super) const USUAL_PATTERN: f64 = 0.1;
pub(super) const RARER_PATTERN: f64 = 4.0;
/// Slips take at least this many patterns, and this share of those that are not usual.
pub(super) const LEAST_PATTERNS: usize = 4;
pub(super) const SLIPPED_PATTERNS: f64 = 0.6;
/// Longer texts are no codes.
pub(super) const LONGEST_CODE: usize = 40;
/// A code with this many hexadecimal digits, and little else, is a hash.
pub(super) const LEAST_HEX: usize = 24;
/// Codes have one length if this share of their rows do.
pub(super) const ONE_LENGTH: f64 = 0.6;

// Edits.
/// Comparing two texts takes time by their length and by the edits allowed, so both are capped.
pub(super) const LONGEST_TEXT: usize = 400;
pub(super) const MOST_COUNTED_EDITS: usize = 16;

// Near spellings.
/// The right spelling is at least this many times as common as a slip for it.
pub(super) const COMMONER: u32 = 3;
/// A slip is at most this many edits from the right spelling.
pub(super) const MOST_EDITS: usize = 3;
/// Values are compared with as many of the commonest as keeps the work linear in the rows.
pub(super) const COMPARISONS_PER_ROW: usize = 50;
pub(super) const LEAST_COMPARISONS: usize = 2_000_000;
/// A value is weighed as a slip for at most this many others.
pub(super) const MOST_OPTIONS: usize = 8;
/// A value is often mistyped if this many others add, drop or swap one of its characters.
pub(super) const CROWD: usize = 4;
/// The same for a word that at least so many values have, and is among so many of the commonest.
pub(super) const WORD_CROWD: usize = 3;
pub(super) const COMMON_WORD: u32 = 8;
pub(super) const MOST_COMMON_WORDS: usize = 100;
/// The least odds of such slips, however short, where they are half of a column's rare values.
pub(super) const CROWDED_ODDS: f64 = 50.0;
/// A lone slip may recur in up to this share of the rows that have the right spelling.
pub(super) const RECURRING: f64 = 0.1;
/// Among so few labels, two real ones are seldom one letter apart, so any such slip may recur in this.
pub(super) const FEW_LABELS: usize = 8;
pub(super) const RECURRING_AMONG_FEW: f64 = 0.02;

// Slips and real words.
/// Letter case may carry meaning in a word with fewer different letters, as in "Mg" and "aabb".
pub(super) const LEAST_LETTERS: usize = 3;
/// It may also in a word of mixed case that is shorter than this, as in "mWh".
pub(super) const LEAST_MIXED: usize = 5;
/// One letter often parts two real words that are shorter than this, as "Marin" and "Marion".
pub(super) const LONG_WORD: usize = 7;
/// A swap of neighbours seldom gives a real word from this length.
pub(super) const LEAST_SWAPPED: usize = 4;
/// Words up to this length are labels, in which every letter counts.
pub(super) const LONGEST_LABEL: usize = 2;
/// In Roman numerals and in DNA every letter counts too.
pub(super) const ALPHABETS: [&str; 2] = ["ivx", "acgt"];
/// One of these changes a value: "A-" is not "A", nor "<5" "5".
pub(super) const SIGNS: &str = "+-−<>=≤≥*#%";

// Safe repairs.
/// A rule is strong on a row if this many rows of its group agree, and it has this confidence.
pub(super) const STRONG_ROWS: u32 = 3;
pub(super) const STRONG_CONFIDENCE: f64 = 0.9;
/// The least probability of a typo, unless its column is prone to them.
pub(super) const SURE_TYPO: f64 = 0.9;
/// Nor is it then in more rows than this, if only its spelling gives it away: it may be a real word.
pub(super) const MOST_REPEATS: u32 = 3;
/// A column is prone to typos if it has this many different slips.
pub(super) const PRONE_COLUMN: usize = 3;
/// In a table with this many, so is a column with as many near spellings of any sort.
pub(super) const PRONE_TABLE: usize = 10;

// The search for sums, products and orders.
/// Relations are judged on this many rows, so the search takes no longer on a tall table.
pub(super) const SAMPLE_ROWS: usize = 2000;
/// A relation may be broken by this share of the rows that have all its cells.
pub(super) const MOST_BROKEN: f64 = 0.1;
/// Each of its columns must matter in this many rows, and in this many for each that breaks it.
pub(super) const LEAST_WITNESSES: usize = 10;
pub(super) const WITNESSES_PER_BROKEN: usize = 4;
/// A candidate is first tried on this many rows, and dropped if it misses more than so many.
pub(super) const PROBES: usize = 24;
pub(super) const MOST_MISSES: usize = 5;
/// Two operands are sought among this many numeric columns near the result, and three among these.
pub(super) const NEAR_FOR_TWO: usize = 48;
pub(super) const NEAR_FOR_THREE: usize = 16;
/// A column of fewer steps than this holds counts or rates, which are exact and not rounded.
pub(super) const LEAST_ROUNDED_STEPS: f64 = 20.0;
/// Numbers of more decimals than this may have been kept to a number of digits instead.
pub(super) const MOST_FIXED_DECIMALS: i32 = 4;
/// The relative errors of arithmetic in double and in single precision, with room to spare.
pub(super) const DOUBLE: f64 = 1e-12;
pub(super) const SINGLE: f64 = 1e-6;

// Rows to show beside a finding.
/// A report has room for this many.
pub(super) const WITNESSES: usize = 2;
/// Similar rows are sought this far before and after a cell's own.
pub(super) const WITNESS_REACH: usize = 100;
