//! The numbers that weigh the evidence of rules. Those on text are in `text/` and `kinds.rs`.

use super::mixture::Belief;

// The passes.
/// The most times that the rules are fitted, each without the cells that the last one blamed.
pub(super) const PASSES: usize = 4;
/// A cell that is this likely to be wrong takes no further part.
pub(super) const SET_ASIDE: f64 = 0.8;
/// A wrong cell with no repair of its own takes that of a rule with this confidence.
pub(super) const LEAST_CONFIDENCE: f64 = 0.75;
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
