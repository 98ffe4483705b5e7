//! The case against a cell: its cause, and the kind of repair that it calls for.

use std::collections::BTreeMap;

use rayon::prelude::*;

/// A [`WrongCell`](super::WrongCell) in the making. Columns go by position.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Finding {
    pub(super) row: usize,
    pub(super) column: usize,
    pub(super) probability: f64,
    pub(super) repair: Option<Repair>,
    pub(super) cause: Cause,
    pub(super) kind: FindingKind,
    pub(super) rule: Option<usize>,
    pub(super) rival: Option<usize>,
    pub(super) related: Vec<usize>,
}

/// What a cell should hold.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Repair {
    /// What its column holds in this row.
    AsInRow(u32),
    /// This text. If it is empty, the cell should be missing.
    Text(String),
}

impl Repair {
    /// That the cell should be missing.
    pub(super) const EMPTY: Self = Self::Text(String::new());

    /// Without the noise of floats, but with every digit before the point.
    pub(super) fn number(value: f64) -> Self {
        let digits = (value.abs().log10() as usize).clamp(11, 16);
        Self::Text((format!("{value:.digits$e}").parse().unwrap_or(value) + 0.0).to_string())
    }
}

/// Why a cell seems wrong. `rule` is a position in [`Errors::rules`](super::Errors::rules), and
/// `expected`, `like` and `usual` each name a value by the first row that holds it.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[allow(missing_docs)]
#[non_exhaustive]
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
    /// It is shorter than the column's other codes, some of which begin with 0.
    LostZeros,
    /// It is a number or date such as −999, and stands apart from the column's others.
    Sentinel,
    /// It lies far from the column's other values, and the rest of its row does not say why.
    Detached,
    /// It is one of many different values around the suggestion, which `agreeing` of `rows` hold.
    Scattered { agreeing: u32, rows: u32 },
    /// It is about `factor` times what its column and the related ones lead one to expect.
    Scale { factor: f64 },
    /// The first related column is not the sum of the others, as it is in `agreeing` of `rows`.
    /// Unless the cell `is_singled_out`, another of them may be the wrong one. So many of the last are
    /// `subtracted`.
    Sum { agreeing: u32, rows: u32, is_singled_out: bool, subtracted: usize },
    /// The same for a product.
    Product { agreeing: u32, rows: u32, is_singled_out: bool },
    /// The same for an order: the first related column is later than the second.
    Order { agreeing: u32, rows: u32, is_singled_out: bool },
    /// It interrupts a column that counts up by one.
    Sequence,
    /// It repeats the value of the row `first`, in a column whose values are nearly all distinct.
    Copy { first: u32 },
    /// One of its words is a slip for a word that is common in the column, and often mistyped.
    Word,
    /// The related columns predict the suggestion, with this `chance`.
    Label { chance: f64 },
}

/// What sort of repair a finding calls for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum FindingKind {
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
    /// It is on the left of rules that its row breaks, or is a key that repeats.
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
    /// It is a number that is off by a power of ten, or by its sign.
    Scale,
    /// It is a number or date that lies far from the others.
    Outlier,
    /// Its row breaks a sum or a product.
    Arithmetic,
    /// Its row has two dates in the wrong order, or it is a running number out of sequence.
    Order,
    /// It is a class that the rest of its row speaks against.
    Label,
}

impl FindingKind {
    /// Every kind, the safe ones first.
    #[doc(hidden)]
    pub const ALL: [Self; 18] = [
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
        Self::Scale,
        Self::Outlier,
        Self::Arithmetic,
        Self::Order,
        Self::Label,
    ];

    /// Whether the repair is made without being asked for.
    #[must_use]
    pub fn is_safe(self) -> bool {
        matches!(self, Self::Confirmed | Self::Variant | Self::Encoding | Self::Typo)
    }

    /// What the cause alone shows, which is never that a repair is safe.
    fn of(cause: Cause) -> Self {
        match cause {
            Cause::Target { .. } => Self::Exception,
            Cause::Key { .. } | Cause::Copy { .. } => Self::Key,
            Cause::Gap { .. } => Self::Gap,
            Cause::Spelling { .. } | Cause::Word => Self::Spelling,
            Cause::Placeholder | Cause::Sentinel => Self::Placeholder,
            Cause::StrayUnit | Cause::UnitSpellings => Self::Unit,
            Cause::Shape { .. } | Cause::LostZeros => Self::Shape,
            Cause::Detached | Cause::Scattered { .. } => Self::Outlier,
            Cause::Scale { .. } => Self::Scale,
            Cause::Sum { .. } | Cause::Product { .. } => Self::Arithmetic,
            Cause::Order { .. } | Cause::Sequence => Self::Order,
            Cause::Label { .. } => Self::Label,
            Cause::Encoding => Self::Garbled,
        }
    }
}

impl Finding {
    pub(super) fn new(
        (row, column): (usize, usize),
        probability: f64,
        repair: Option<Repair>,
        cause: Cause,
    ) -> Self {
        let rule = match cause {
            Cause::Target { rule, .. } | Cause::Key { rule, .. } | Cause::Gap { rule, .. } => {
                Some(rule)
            }
            _ => None,
        };
        let (kind, rival, related) = (FindingKind::of(cause), None, Vec::new());
        Self { row, column, probability, repair, cause, kind, rule, rival, related }
    }

    pub(super) fn cell(&self) -> (usize, usize) {
        (self.row, self.column)
    }

    /// Makes the repair unsafe, unless the cell's own text proves it. Returns whether it did.
    pub(super) fn withhold(&mut self) -> bool {
        self.kind = match (self.kind, &self.repair) {
            (FindingKind::Confirmed, _) => FindingKind::Exception,
            (FindingKind::Variant | FindingKind::Typo, _) => FindingKind::Spelling,
            (FindingKind::Encoding, Some(Repair::AsInRow(_))) => FindingKind::Garbled,
            _ => return false,
        };
        true
    }
}

/// Keeps the likeliest finding for each cell. Its repair comes from the likeliest that has one, if
/// that has at least this `share` of its probability.
pub(super) fn keep_strongest(findings: &mut Vec<Finding>, share: f64) {
    findings
        .par_sort_by(|a, b| a.cell().cmp(&b.cell()).then(b.probability.total_cmp(&a.probability)));
    findings.dedup_by(|weaker, best| {
        let is_same = weaker.cell() == best.cell();
        let adds_repair = best.repair.is_none() && weaker.repair.is_some();
        if is_same && adds_repair && weaker.probability >= share * best.probability {
            *best = Finding { probability: best.probability, rival: best.rival, ..weaker.clone() };
        }
        is_same
    });
}

/// Those of each column that has any, in their order.
pub(super) fn by_column<'a>(
    all: impl Iterator<Item = &'a mut Finding>,
) -> Vec<Vec<&'a mut Finding>> {
    let mut columns = BTreeMap::<usize, Vec<_>>::new();
    all.for_each(|finding| columns.entry(finding.column).or_default().push(finding));
    columns.into_values().collect()
}
