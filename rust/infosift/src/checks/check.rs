//! What a check asks of a batch.

/// A test of each row, and the share of the rows that may break it.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Check {
    /// What a row must do.
    #[serde(flatten)]
    pub test: Constraint,
    /// The columns that it reads. A row that lacks one is not tested, unless the test says so.
    pub columns: Vec<String>,
    /// At 0, no row may break it. Otherwise a batch fails if it is above this beyond chance.
    #[serde(default)]
    pub share: f64,
}

/// What a row must do. Either bound of a range may be absent, and times are in microseconds.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(tag = "check", rename_all = "lowercase")]
#[allow(missing_docs)]
#[non_exhaustive]
pub enum Constraint {
    /// Have a value.
    Gaps,
    /// Lie within the bounds.
    Range { min: Option<f64>, max: Option<f64> },
    /// Lie within bounds that only most values do, so a row that does not is no error.
    Shift { min: Option<f64>, max: Option<f64> },
    /// Hold one of these texts.
    Categories { values: Vec<String> },
    /// Hold a text with a number of characters within the bounds.
    Length { min: Option<f64>, max: Option<f64> },
    /// Hold another value than the batch's commonest.
    Commonest,
    /// Share its values with no other row. In a batch of more than `rows`, the share that may
    /// break this grows in proportion.
    Unique { rows: Option<u64> },
    /// As `Unique`, where a gap is a value and the row as a whole is at fault.
    Duplicates { rows: Option<u64> },
    /// Hold in the first column the sum of the others. Each column may be off by its `rounding`,
    /// and by the share `relative` of its value. So many of the last are `subtracted`.
    Sum {
        rounding: Vec<f64>,
        relative: f64,
        #[serde(default)]
        subtracted: usize,
    },
    /// Hold in the first column the product of the other two. Each may be off by its `rounding`,
    /// and the first by the share `relative` too.
    Product { rounding: Vec<f64>, relative: f64 },
    /// Hold no later time in the first column than in the second.
    Order,
}

impl Check {
    /// A check that at most this share of the rows may break.
    #[must_use]
    pub fn new(test: Constraint, columns: &[&str], share: f64) -> Self {
        Self { test, columns: columns.iter().map(|&name| name.into()).collect(), share }
    }

    /// The share that may break it, of so many rows.
    pub(super) fn share_of(&self, tested: usize) -> f64 {
        match self.test {
            Constraint::Unique { rows: Some(rows) }
            | Constraint::Duplicates { rows: Some(rows) } => {
                self.share * (tested as f64 / rows as f64).max(1.0)
            }
            _ => self.share,
        }
    }

    /// Whether the rows that break it are the ones at fault, once they are too many.
    pub(super) fn blames_rows(&self) -> bool {
        match self.test {
            Constraint::Shift { .. }
            | Constraint::Length { .. }
            | Constraint::Commonest
            | Constraint::Duplicates { .. } => false,
            Constraint::Gaps | Constraint::Unique { .. } => self.share == 0.0,
            _ => true,
        }
    }
}
