//! The constants that change which graph is found.

// The table.

/// No graph is learned from fewer rows, and no edge from fewer that have both its columns.
pub(super) const LEAST_ROWS: usize = 10;
/// With fewer rows, two columns may well agree by chance.
pub(super) const LEAST_ROWS_FOR_DUPLICATES: usize = 20;
/// The share of the time limit for the search. The rest is for the edges' p-values.
pub(super) const SEARCH_SHARE: f64 = 0.9;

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
/// A test on the rows that have all given values needs so many, and such a share of the table.
pub(super) const LEAST_COMPLETE_ROWS: usize = 50;
pub(super) const LEAST_COMPLETE_SHARE: f64 = 0.2;
/// On a table of noise, PC's chance of any edge is at most this many times the level.
pub(super) const NOISE_FACTOR: f64 = 5.0;
