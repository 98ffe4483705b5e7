//! The codes and whole counts that a search runs on.

use std::borrow::Cow;

use crate::base::Error;
use crate::coding::{Coding, cells, distinct_rows};
use crate::count::CountCache;
use crate::table::Table;

/// Weighted rows are counted one column at a time, so merging pays only if it removes most rows.
const ROWS_WORTH_MERGING: usize = 50_000;
const MERGE_FACTOR: usize = 16;

/// What a [`Table`] borrows.
#[derive(serde::Serialize, serde::Deserialize)]
pub(crate) struct CodedTable<'a> {
    pub(super) codings: Vec<Cow<'a, Coding>>,
    /// For each coding, the position of its column in the named table.
    pub(super) variables: Vec<u32>,
    pub(super) target: Coding,
    pub(super) counts: Option<Vec<u64>>,
    #[serde(skip)]
    pub(super) cache: CountCache,
}

impl CodedTable<'_> {
    pub(crate) fn table(&self) -> Result<Table<'_>, Error> {
        let columns: Vec<_> = self.codings.iter().map(|coding| coding.column()).collect();
        let table = Table::new(&columns, self.target.column())?.with_variables(&self.variables)?;
        match &self.counts {
            Some(counts) => table.with_weights(counts),
            None => Ok(table),
        }
    }

    /// Each row's cell.
    pub(super) fn cells(&self, set: &[usize]) -> Coding {
        cells(set.iter().map(|&at| self.codings[at].column())).expect("no listed set is empty")
    }

    /// The distinct rows with their counts, if a search on them is quicker.
    pub(super) fn merged(&self) -> Option<Self> {
        let rows = Some(self.target.column().rows()).filter(|&rows| rows >= ROWS_WORTH_MERGING)?;
        let is_finest = |&at: &usize| self.variables.get(at + 1) != Some(&self.variables[at]);
        let finest = (0..self.codings.len()).filter(is_finest);
        let codings = finest.map(|at| &*self.codings[at]).chain([&self.target]);
        let most = rows / if self.counts.is_some() { 2 } else { MERGE_FACTOR };
        let columns = Vec::from_iter(codings.map(Coding::column));
        let (firsts, counts) = distinct_rows(&columns, self.counts.as_deref(), most)?;
        Some(self.recoded(counts, |coding| coding.take(&firsts)))
    }

    /// For the scores that count whole rows. Rounding the running total, from the lightest rows
    /// up, keeps the right share of the rows of each weight, however small.
    pub(super) fn in_whole_rows(&self, counts_per_row: f64) -> Option<Self> {
        let parts = self.counts.as_ref()?;
        let mut rows = Vec::from_iter(0..parts.len() as u32);
        rows.sort_by_key(|&row| parts[row as usize]);
        let (mut total, mut counts) = (0, Vec::new());
        rows.retain(|&row| {
            let whole = |total: u64| (total as f64 / counts_per_row).round() as u64;
            let count = whole(total + parts[row as usize]) - whole(total);
            total += parts[row as usize];
            counts.extend((count > 0).then_some(count));
            count > 0
        });
        Some(self.recoded(counts, |coding| coding.take(&rows).without_unused_codes()))
    }

    fn recoded(&self, counts: Vec<u64>, recode: impl Fn(&Coding) -> Coding) -> Self {
        Self {
            codings: self.codings.iter().map(|coding| Cow::Owned(recode(coding))).collect(),
            variables: self.variables.clone(),
            target: recode(&self.target),
            counts: Some(counts),
            cache: CountCache::default(),
        }
    }
}
