//! A column's raw values, for the jobs that need more than its codes.

use super::named::{Kind, NamedColumn};
use super::values::{Values, Wide};

impl NamedColumn<'_> {
    /// Whether the values are only labels, as against few numbers that count as categories.
    pub(crate) fn holds_labels(&self) -> bool {
        self.kind == Some(Kind::Categorical)
    }

    /// The values in these rows, or else in all, with NaN where one is missing.
    pub(crate) fn floats(&self, rows: Option<&[u32]>) -> Vec<f64> {
        let taken = rows.map(|rows| self.take(rows));
        let column = taken.as_ref().unwrap_or(self);
        let mut floats = widened(&column.values);
        if let Some(missing) = column.missing() {
            floats.iter_mut().zip(&*missing).filter(|(_, m)| **m).for_each(|(v, _)| *v = f64::NAN);
        }
        floats
    }
}

fn widened(values: &Values<'_>) -> Vec<f64> {
    match values.wide() {
        Wide::Float(values) => values.into_owned(),
        Wide::Signed(values) => values.iter().map(|&value| value as f64).collect(),
        Wide::Unsigned(values) => values.iter().map(|&value| value as f64).collect(),
    }
}
