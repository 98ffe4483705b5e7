//! A column's rows, counted and sorted by value.

use std::iter::repeat;
use std::ops::AddAssign;

use super::column::{Code, Column, with_codes};

pub(crate) fn level_starts(column: Column<'_>) -> Vec<u32> {
    let starts = level_rows(column, None)
        .into_iter()
        .scan(0, |start, rows| Some(std::mem::replace(start, *start + rows as u32)));
    starts.collect()
}

pub(crate) fn level_rows(column: Column<'_>, weights: Option<&[u64]>) -> Vec<u64> {
    match weights {
        None => level_totals(column, repeat(1)),
        Some(weights) => level_totals(column, weights.iter().copied()),
    }
}

/// The sum of the rows' weights for each of a column's values.
pub(crate) fn level_totals<W: AddAssign + Clone + Default>(
    column: Column<'_>,
    weights: impl Iterator<Item = W>,
) -> Vec<W> {
    let mut totals = vec![W::default(); column.levels()];
    with_codes!(column, |codes| codes
        .iter()
        .zip(weights)
        .for_each(|(c, w)| totals[c.index()] += w));
    totals
}

/// Copies each row to the cursor of its code, and moves that cursor on.
#[inline]
pub(crate) fn scatter<C: Code>(
    rows: impl Iterator<Item = u32>,
    codes: &[C],
    cursors: &mut [u32],
    to: &mut [u32],
) {
    for row in rows {
        let cursor = &mut cursors[codes[row as usize].index()];
        to[*cursor as usize] = row;
        *cursor += 1;
    }
}

/// The rows of each of a column's values but the commonest.
#[derive(Debug, Clone)]
pub(crate) struct Minority {
    rows: Vec<u32>,
    ends: Vec<u32>,
}

impl Minority {
    pub(crate) fn new(column: Column<'_>, level_starts: &[u32]) -> Self {
        let (mut rows, mut ends) = (vec![0; column.rows()], level_starts.to_vec());
        with_codes!(column, |codes| scatter(0..rows.len() as u32, codes, &mut ends, &mut rows));
        let span = |level: usize| level_starts[level] as usize..ends[level] as usize;
        let commonest = (0..ends.len()).max_by_key(|&level| span(level).len()).unwrap_or(0);
        let dropped = rows.drain(span(commonest)).len() as u32;
        rows.shrink_to_fit();
        ends.remove(commonest);
        ends[commonest..].iter_mut().for_each(|end| *end -= dropped);
        Self { rows, ends }
    }

    pub(crate) fn levels(&self) -> impl Iterator<Item = &[u32]> {
        let starts = [0].iter().chain(&self.ends);
        starts.zip(&self.ends).map(|(&start, &end)| &self.rows[start as usize..end as usize])
    }
}
