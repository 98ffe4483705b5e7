//! The screen of the jobs that compare exact values.

use std::borrow::Cow;

use super::{OnCopies, Screen};
use crate::base::{Control, Error, require};
use crate::coding::named::{Kind, NamedTable};

impl<'a> Screen<'a> {
    /// Every column is categorical, and every row counts: repeated rows are what shows a rule.
    pub(crate) fn exact(table: &NamedTable<'a>, control: &Control) -> Result<Self, Error> {
        require!(
            table.weights.is_none() && table.groups.is_none(),
            "rules are judged by counting rows, so the table can have no weights or groups"
        );
        let mut table = table.clone().with_series(false);
        table.columns.iter_mut().for_each(|column| column.kind = Some(Kind::Categorical));
        let is_target = vec![false; table.columns.len()];
        Self::new(Cow::Owned(table), &is_target, OnCopies::Ignore, control)
    }

    /// The code of a column's missing values, if it has any.
    pub(crate) fn missing_code(&self, column: usize) -> Option<u32> {
        let last = self.features[column].finest().levels as u32 - 1;
        self.table.columns[column].missing().map(|_| last)
    }
}
