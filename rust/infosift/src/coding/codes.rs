//! Dense codes that are owned, where a [`Column`] borrows them.

use std::sync::Arc;

use super::values::gather;
use crate::table::{Code, Codes, Column, level_totals, with_codes};

/// The largest value of a bin.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Edge {
    /// A signed integer.
    Signed(i64),
    /// An unsigned integer.
    Unsigned(u64),
    /// A float.
    Float(f64),
}

/// A code for each row.
#[derive(Debug, Clone, serde::Serialize, serde::Deserialize)]
pub enum CodeVec {
    /// For up to 255 levels.
    Narrow(Vec<u8>),
    /// For more.
    Wide(Vec<u32>),
}

/// One way to code a column. Numbers keep their order, and the last code is for missing values.
#[derive(Debug, Clone, serde::Serialize, serde::Deserialize)]
pub struct Coding {
    /// Each of `0..levels` occurs.
    pub codes: CodeVec,
    /// The number of codes.
    pub levels: usize,
    /// If the column is binned, code i holds the values up to edge i.
    #[serde(skip)]
    pub edges: Option<Arc<[Edge]>>,
}

impl Coding {
    pub(crate) fn new(levels: usize, codes: impl Iterator<Item = usize>) -> Self {
        let codes = match levels {
            ..256 => CodeVec::Narrow(codes.map(|code| code as u8).collect()),
            _ => CodeVec::Wide(codes.map(|code| code as u32).collect()),
        };
        Self { codes, levels, edges: None }
    }

    pub(crate) fn column(&self) -> Column<'_> {
        let codes = match &self.codes {
            CodeVec::Narrow(codes) => Codes::Narrow(codes),
            CodeVec::Wide(codes) => Codes::Wide(codes),
        };
        Column::of_dense(codes, self.levels)
    }

    /// Each row's code.
    pub(crate) fn indices(&self) -> Vec<u32> {
        with_codes!(self.column(), |codes| codes.iter().map(|code| code.index() as u32).collect())
    }

    /// The number of rows of each code.
    pub(crate) fn sizes(&self) -> Vec<u32> {
        let CodeVec::Narrow(codes) = &self.codes else {
            return level_totals(self.column(), std::iter::repeat(1));
        };
        // Neighbouring rows often agree, and in one table would wait for each other's increments.
        let ((fours, rest), mut parts) = (codes.as_chunks::<4>(), [[0; 256]; 4]);
        for four in fours {
            parts.iter_mut().zip(four).for_each(|(part, &code)| part[usize::from(code)] += 1);
        }
        rest.iter().for_each(|&code| parts[0][usize::from(code)] += 1);
        (0..self.levels).map(|code| parts.iter().map(|part| part[code]).sum()).collect()
    }

    /// The first row of each code.
    pub(crate) fn first_rows(&self) -> Vec<u32> {
        let (mut firsts, mut unseen) = (vec![u32::MAX; self.levels], self.levels);
        with_codes!(self.column(), |codes| for (row, code) in (0..).zip(codes) {
            if firsts[code.index()] == u32::MAX {
                (firsts[code.index()], unseen) = (row, unseen - 1);
                if unseen == 0 {
                    break;
                }
            }
        });
        firsts
    }

    /// Each row's code, were the codes numbered as they first occur.
    pub(crate) fn in_order_of_first_rows(&self) -> Vec<u32> {
        let (mut numbers, mut next) = (vec![None; self.levels], 0..);
        let number = |code: u32| *numbers[code as usize].get_or_insert_with(|| next.next());
        self.indices().into_iter().filter_map(number).collect()
    }

    /// Some of the rows. Codes that none of them has keep their numbers.
    pub(crate) fn take(&self, rows: &[u32]) -> Self {
        let codes = match &self.codes {
            CodeVec::Narrow(codes) => CodeVec::Narrow(gather(codes, rows)),
            CodeVec::Wide(codes) => CodeVec::Wide(gather(codes, rows)),
        };
        Self { codes, levels: self.levels, edges: self.edges.clone() }
    }

    /// Spreads the codes over the rows that are not `missing`, with a last code between.
    pub(super) fn spread(self, missing: Option<&[bool]>) -> Self {
        let Some(missing) = missing else { return self };
        let spread = with_codes!(self.column(), |codes| {
            let mut present = codes.iter().map(|code| code.index());
            let code = |&is_missing: &bool| if is_missing { None } else { present.next() };
            Self::new(self.levels + 1, missing.iter().map(code).map(|c| c.unwrap_or(self.levels)))
        });
        Self { edges: self.edges, ..spread }
    }

    /// Whether both split the rows alike, whatever their codes.
    pub(crate) fn is_twin_of(&self, other: &Self) -> bool {
        self.levels == other.levels && {
            let mut translation = vec![None; self.levels];
            with_codes!(self.column(), |mine| with_codes!(other.column(), |theirs| {
                let mut pairs = mine.iter().zip(theirs).map(|(a, b)| (a.index(), b.index()));
                pairs.all(|(a, b)| *translation[a].get_or_insert(b) == b)
            }))
        }
    }
}
