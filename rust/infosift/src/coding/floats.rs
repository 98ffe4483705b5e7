//! A column's raw values, for the jobs that need more than its codes.

use super::named::{Kind, NamedColumn};
use super::values::{Values, Wide};

impl NamedColumn<'_> {
    /// Whether the values are only labels, as against few numbers that count as categories.
    pub(crate) fn holds_labels(&self) -> bool {
        self.kind == Some(Kind::Categorical)
    }

    /// The values in these rows, or else in all, less `origin`. NaN stands for a missing one.
    pub(crate) fn floats_from(&self, origin: i128, rows: Option<&[u32]>) -> Vec<f64> {
        let taken = rows.map(|rows| self.take(rows));
        let column = taken.as_ref().unwrap_or(self);
        let mut floats = widened(&column.values, origin);
        if let Some(missing) = column.missing() {
            floats.iter_mut().zip(&*missing).filter(|(_, m)| **m).for_each(|(v, _)| *v = f64::NAN);
        }
        floats
    }

    /// The values, for uses in which only their order and differences count.
    pub(crate) fn relative_floats(&self) -> Vec<f64> {
        self.floats_from(self.origin(), None)
    }

    /// From where to count so that floats keep neighbouring integers apart: 0, or a huge median.
    pub(crate) fn origin(&self) -> i128 {
        fn median<T: Copy + Ord + Into<i128>>(values: &[T], missing: &[bool]) -> Option<i128> {
            values.iter().find(|&&value| is_huge(value.into()))?;
            let is_present = |row: &usize| missing.get(*row) != Some(&true);
            let mut present: Vec<_> =
                (0..values.len()).filter(is_present).map(|row| values[row]).collect();
            let middle = present.len().checked_sub(1)? / 2;
            Some((*present.select_nth_unstable(middle).1).into())
        }
        let median = match &self.values {
            Values::I64(values) => median(values, &self.missing().unwrap_or_default()),
            Values::U64(values) => median(values, &self.missing().unwrap_or_default()),
            _ => None,
        };
        median.filter(|&median| is_huge(median)).unwrap_or(0)
    }
}

fn is_huge(value: i128) -> bool {
    value.abs() >= 1 << f64::MANTISSA_DIGITS
}

fn widened(values: &Values<'_>, origin: i128) -> Vec<f64> {
    let from_origin = |value: i128| (value - origin) as f64;
    match values.wide() {
        Wide::Float(values) => values.iter().map(|value| value - origin as f64).collect(),
        // Most columns need no slow conversion from 128 bits.
        Wide::Signed(values) if origin == 0 => values.iter().map(|&value| value as f64).collect(),
        Wide::Signed(values) => values.iter().map(|&value| from_origin(value.into())).collect(),
        Wide::Unsigned(values) => values.iter().map(|&value| from_origin(value.into())).collect(),
    }
}
