//! What a search for errors returns.

/// The wrong cells of a table, and the rules behind them.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Errors {
    /// One for each cell, likeliest first, and then by row and column.
    pub findings: Vec<Finding>,
    /// The confirmed rules in their order, and then those that were found.
    pub rules: Vec<UsedRule>,
}

/// A cell that may be wrong.
#[derive(Debug, Clone, PartialEq)]
pub struct Finding {
    /// The position of its row.
    pub row: usize,
    /// The position of its column.
    pub column: usize,
    /// That it is wrong.
    pub probability: f64,
    /// What it should hold, if that is known.
    pub suggestion: Option<Suggestion>,
    /// The strongest evidence that gave a suggestion, or else the strongest.
    pub cause: Cause,
    /// What sort of repair it calls for.
    pub kind: Kind,
    /// The rule that gave the suggestion, or else the one that is broken.
    pub rule: Option<usize>,
    /// The column of a cell that is as likely to be the wrong one. That cell is in this row, unless
    /// the column is its own.
    pub rival: Option<usize>,
}

/// What a cell should hold.
#[derive(Debug, Clone, PartialEq)]
pub enum Suggestion {
    /// A value of its column.
    Code(u32),
    /// This text. If it is empty, the cell should be missing.
    Text(String),
}

/// Why a cell seems wrong. `rule` is a position in [`Errors::rules`].
#[derive(Debug, Clone, Copy, PartialEq)]
#[allow(missing_docs)]
pub enum Cause {
    /// It is the rule's target, and `agreeing` of the `rows` in its group hold the suggestion.
    Target { rule: usize, agreeing: u32, rows: u32 },
    /// It is on the left of the rule, which expects another target.
    Key { rule: usize, expected: u32 },
    /// It is missing, and `agreeing` of the `rows` in its group hold the suggestion.
    Gap { rule: usize, agreeing: u32, rows: u32 },
    /// It occurs in `own` rows, and is spelled `like` a value that occurs in `common` rows.
    Spelling { like: u32, own: u32, common: u32 },
    /// It is a mark for a missing value.
    Placeholder,
    /// It has a unit, in a column of bare numbers.
    StrayUnit,
    /// It has a unit that its column spells in several ways.
    UnitSpellings,
    /// Its pattern of digits, letters and signs is not that of nearly all others, such as `usual`.
    Shape { usual: u32 },
    /// Its characters were decoded wrongly.
    Encoding,
}

/// What sort of repair a finding calls for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// It breaks a rule that the user vouches for, which leaves one value for it.
    Confirmed,
    /// It is the suggestion in other letter case or white space.
    Variant,
    /// It is the suggestion, decoded wrongly.
    Encoding,
    /// It is a slip for what a strong rule expects, and no value of its own.
    Typo,
    /// It is spelled like a commoner value, but may be a value of its own.
    Spelling,
    /// A rule expects another value.
    Exception,
    /// It is on the left of rules that its row breaks.
    Key,
    /// Another cell is as likely to be the wrong one.
    Tie,
    /// It is missing.
    Gap,
    /// It is a mark for a missing value.
    Placeholder,
    /// It has a unit that is out of place.
    Unit,
    /// Its pattern of digits, letters and signs is rare.
    Shape,
    /// It has characters that are lost, or that may have been decoded wrongly.
    Garbled,
}

impl Kind {
    /// Every kind, the safe ones first.
    pub const ALL: [Self; 13] = [
        Self::Confirmed,
        Self::Variant,
        Self::Encoding,
        Self::Typo,
        Self::Spelling,
        Self::Exception,
        Self::Key,
        Self::Tie,
        Self::Gap,
        Self::Placeholder,
        Self::Unit,
        Self::Shape,
        Self::Garbled,
    ];

    /// The word that users see.
    #[must_use]
    pub fn name(self) -> &'static str {
        match self {
            Self::Confirmed => "confirmed",
            Self::Variant => "variant",
            Self::Encoding => "encoding",
            Self::Typo => "typo",
            Self::Spelling => "spelling",
            Self::Exception => "exception",
            Self::Key => "key",
            Self::Tie => "tie",
            Self::Gap => "gap",
            Self::Placeholder => "placeholder",
            Self::Unit => "unit",
            Self::Shape => "shape",
            Self::Garbled => "garbled",
        }
    }

    /// Whether the repair is made without being asked for.
    #[must_use]
    pub fn is_safe(self) -> bool {
        matches!(self, Self::Confirmed | Self::Variant | Self::Encoding | Self::Typo)
    }

    /// What the cause alone shows, which is never that a repair is safe.
    pub(super) fn of(cause: Cause) -> Self {
        match cause {
            Cause::Target { .. } => Self::Exception,
            Cause::Key { .. } => Self::Key,
            Cause::Gap { .. } => Self::Gap,
            Cause::Spelling { .. } => Self::Spelling,
            Cause::Placeholder => Self::Placeholder,
            Cause::StrayUnit | Cause::UnitSpellings => Self::Unit,
            Cause::Shape { .. } => Self::Shape,
            Cause::Encoding => Self::Garbled,
        }
    }
}

/// A rule that took part.
#[derive(Debug, Clone, PartialEq)]
pub struct UsedRule {
    /// The positions of the columns on its left.
    pub columns: Vec<usize>,
    /// The position of the column that they determine.
    pub target: usize,
    /// A row for each key and each value that it may have, the commonest value first. `None` for
    /// a stored rule, and for one too loose to check other tables.
    pub examples: Option<Vec<u32>>,
    /// For a stored rule, the first row of each key that it lacks, and the number of such rows.
    pub unseen: Vec<(u32, u32)>,
}

impl Finding {
    pub(super) fn new(
        (row, column): (usize, usize),
        probability: f64,
        suggestion: Option<Suggestion>,
        cause: Cause,
    ) -> Self {
        let rule = match cause {
            Cause::Target { rule, .. } | Cause::Key { rule, .. } | Cause::Gap { rule, .. } => {
                Some(rule)
            }
            _ => None,
        };
        let kind = Kind::of(cause);
        Self { row, column, probability, suggestion, cause, kind, rule, rival: None }
    }
}
