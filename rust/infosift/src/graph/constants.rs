//! The constants that change which graph is found.

// The table.

/// No graph is learned from fewer rows, and no edge from fewer that have both its columns.
pub(super) const LEAST_ROWS: usize = 10;
/// With fewer rows, two columns may well agree by chance.
pub(super) const LEAST_ROWS_FOR_DUPLICATES: usize = 20;
/// The share of the time limit for the search. The resamples get a share of what it leaves, and
/// the rest is for the edges' strengths and p-values.
pub(super) const SEARCH_SHARE: f64 = 0.7;
pub(super) const RESAMPLING_SHARE: f64 = 0.7;
/// Series of fewer rows would lose too much to a level of their own for each.
pub(super) const LEAST_ROWS_A_SERIES: usize = 20;
/// A column follows a schedule if this share of its runs are as the earlier ones foretell, with
/// lengths within this factor. Months have 28 to 31 days.
pub(super) const SCHEDULED_SHARE: f64 = 0.85;
pub(super) const SCHEDULED_LENGTHS: f64 = 1.15;
/// Such a column's past is left out if its present removes this share of the errors in guessing it.
pub(super) const REDUNDANT_PAST: f64 = 0.9;

// Ordinal columns.

/// The level at which such a column has a link, and at which its links are rougher than a curve.
pub(super) const SCALE_LEVEL: f64 = 0.05;
/// A scale's smooth curves each explain this many times what a rough one does. For codes it is 1.
pub(super) const SMOOTH_OVER_ROUGH: f64 = 3.0;
/// From this many levels on, counting cells loses much, and codes seldom pass for a scale.
pub(super) const LONG_SCALE: usize = 5;
/// A table without numbers takes scales if it has no more long codes than this for each long one,
pub(super) const LABELS_A_SCALE: usize = 2;
/// or if it has this many scales and no codes.
pub(super) const LEAST_SHORT_SCALES: usize = 4;
/// Counting cells is better all the same with so many rows for each cell of three such scales.
pub(super) const ROWS_A_CELL: usize = 50;

// The scores.

/// The rows that BDeu's prior is worth, spread evenly over a set's cells.
pub(super) const PRIOR_ROWS: f64 = 4.0;
/// The price of each coefficient of an edge but the first. Chance gains a third of it on average.
pub(super) const FURTHER_COEFFICIENT: f64 = 1.5;
/// Without it an edge among a few columns would be free, and chance would often add one.
pub(super) const LEAST_EDGE_COST: f64 = 1.5;
/// Added to each feature's variance, so that a column which others determine has a finite score.
pub(super) const RIDGE: f64 = 1e-6;
/// A family with fewer rows than this for each feature would fit noise.
pub(super) const LEAST_ROWS_A_FEATURE: usize = 4;
/// A rarer category has no indicator: two such could coincide by chance, and look like a law.
pub(super) const LEAST_ROWS_AN_INDICATOR: usize = 5;
/// The categories of all columns share about this many indicators, within the two bounds.
pub(super) const INDICATORS: usize = 4000;
pub(super) const LEAST_INDICATORS_A_COLUMN: usize = 8;
pub(super) const MOST_INDICATORS_A_COLUMN: usize = 64;
/// Numbers are cut off this many standard deviations from their mean, so that no outlier decides.
pub(super) const MOST_DEVIATIONS: f64 = 4.0;
/// A number's curves are made of this many waves, and it keeps so few, as each raises its price.
pub(super) const COSINES: usize = 6;
pub(super) const MOST_CURVES: usize = 3;
/// A function joins a basis if those before it leave this share of its squared length.
pub(super) const LEAST_NEW_SHARE: f64 = 1e-3;
/// The chance that a number with only straight links gets a curve.
pub(super) const CURVE_LEVEL: f64 = 0.05;
/// A straight link that is tighter than this is not magnified further in the search for a curve.
pub(super) const LEAST_UNEXPLAINED: f64 = 0.01;

// The search. These trade time for the chance of a better graph.

/// The most times that the search is resumed with new candidates, costs or test results.
pub(super) const MOST_ROUNDS: usize = 8;
/// A smaller gain of score is rounding.
pub(super) const TOLERANCE: f64 = 1e-6;
/// Restarts may score so many sets by their features, or count so many rows × sets: about a
/// second's work. A set costs as much as so many rows, however short the table.
pub(super) const RESTART_SETS: usize = 200_000;
pub(super) const RESTART_WORK: usize = 500_000_000;
pub(super) const SET_OVERHEAD_ROWS: usize = 5000;
pub(super) const RESTARTS_A_NODE: usize = 5;
pub(super) const MOST_RESTARTS: usize = 600;
/// The most nodes whose order a restart disturbs.
pub(super) const MOST_SHUFFLED: usize = 10;
/// How many nodes a child is offered at first, and how many more for each set that is given later.
pub(super) const FIRST_CANDIDATES: usize = 12;
pub(super) const LATER_CANDIDATES: usize = 3;

// Parents that act only together.

/// The rows × sets that the searches of all children may count between them.
pub(super) const MOST_WORK: f64 = 1e9;
/// Fewer rows than this show only the plainest interactions.
pub(super) const LEAST_ROWS_SEARCHED: f64 = 500.0;
/// Parents that act only together need so many rows for each of their joint cells.
pub(super) const LEAST_ROWS_A_CELL: f64 = 3.0;
pub(super) const SETS_A_SEARCH: usize = 3;
/// How many of a child's strongest dependences are tried with a partner that shows nothing alone.
pub(super) const ANCHORS: usize = 3;
/// The most features that stand for one interaction.
pub(super) const MOST_PRODUCTS: usize = 32;
/// Chance can part the scores of an XOR's rival graphs by this much for each parent.
pub(super) const TIE_A_PARENT: f64 = 5.0;

// The tests.

/// A test is less sensitive than the score, so it takes a lenient level to keep weak true edges.
pub(super) const CHECK_LEVEL: f64 = 0.05;
/// Two serial columns pay the plain price if a test shows their link at this level, given up to
/// this many neighbours. Chance has a try in every pair, so the level is low.
pub(super) const EASING_LEVEL: f64 = 1e-3;
pub(super) const MOST_HELD_FIXED: usize = 3;
/// The changes of two residuals also agree through what their regressions missed, so they show a
/// link only at this level.
pub(super) const CHANGES_LEVEL: f64 = 1e-12;
/// A test on the rows that have all given values needs so many, and such a share of the table.
pub(super) const LEAST_COMPLETE_ROWS: usize = 50;
pub(super) const LEAST_COMPLETE_SHARE: f64 = 0.2;
/// A table with four times so many rows is tested on so many first. A p-value below this level, the
/// least that is printed, leaves no question for the other rows.
pub(super) const PILOT_ROWS: usize = 10_000;
pub(super) const PILOT_LEVEL: f64 = 1e-16;
/// On a table of noise, the chance of any edge is at most this many times the level of the tests.
pub(super) const NOISE_FACTOR: f64 = 5.0;
/// The checks may do this much work for each node. Half as much left false edges in tall drawn
/// tables. In a dense graph each test is slow, and changes little.
pub(super) const CHECK_WORK_A_NODE: usize = 12;
pub(super) const CHECK_WORK_IF_DENSE: usize = 4;
/// With residuals that inflate the evidence this much, the test too would take the rows as a series.
pub(super) const PLAINLY_SLOW: f64 = 3.0;
/// Tests whose work times the rows is below this take a fraction of a second, and are always run.
pub(super) const LEAST_TESTED_VALUES: usize = 100_000;
/// A graph is dense if the squares of its nodes' numbers of parents average more. Drawn graphs of
/// up to three parents a node have about 2.5.
pub(super) const DENSE_SQUARES: usize = 6;

// The resamples.

/// An arrow is drawn if more than this share of the resamples have it.
pub(super) const STABLE_SHARE: f64 = 0.5;
/// A resample of a dense graph has at most so many rows. With more, real tables had about as many
/// new wrong arrows as right ones.
pub(super) const ROWS_IF_DENSE: usize = 400;
/// The most rows × columns² for which a resample chooses its curves, which takes a tenth of a second.
pub(super) const MOST_RESAMPLED_PRODUCTS: usize = 20_000_000;
/// A series is cut into so many stretches: enough for halves to differ, and each as long as can be.
pub(super) const STRETCHES: usize = 32;
/// Fewer units have too few halves, so their rows are drawn in stretches.
pub(super) const LEAST_UNITS_DRAWN: usize = 8;

// Strength and sign.

/// More rows would not change a strength's second decimal.
pub(super) const MOST_ROWS_MEASURED: usize = 50_000;
/// A regression has a curve or an indicator for about every so many rows.
pub(super) const ROWS_A_TERM: usize = 10;
/// A term of which the others leave less is in their span.
pub(super) const LEAST_VARIANCE: f64 = 1e-6;
/// An edge has a sign if a straight line gives this share of its strength. A step gives 0.64.
pub(super) const STRAIGHT_SHARE: f64 = 0.5;
