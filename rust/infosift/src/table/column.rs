//! Categorical columns, checked once so that inner loops can trust them.

use crate::base::{Error, require};

/// The most rows that a column may have. Row numbers and counts fit in 31 bits.
pub(crate) const MAX_ROWS: usize = i32::MAX as usize;

/// A borrowed categorical column.
///
/// It has at least one row, and its codes are dense: each of `0..levels` occurs.
#[derive(Debug, Clone, Copy)]
pub struct Column<'a> {
    codes: Codes<'a>,
    levels: u32,
}

#[derive(Debug, Clone, Copy)]
pub(crate) enum Codes<'a> {
    Narrow(&'a [u8]),
    Wide(&'a [u32]),
}

/// Evaluates `$body` with `$codes` bound to the column's slice, whichever its width.
macro_rules! with_codes {
    ($column:expr, |$codes:ident| $body:expr) => {
        match $column.codes() {
            $crate::table::Codes::Narrow($codes) => $body,
            $crate::table::Codes::Wide($codes) => $body,
        }
    };
}
pub(crate) use with_codes;

/// A category code of either width.
pub(crate) trait Code: Copy + Ord + Send + Sync {
    fn index(self) -> usize;
}

impl Code for u8 {
    fn index(self) -> usize {
        self.into()
    }
}

impl Code for u32 {
    fn index(self) -> usize {
        self as usize
    }
}

impl<'a> Column<'a> {
    /// Borrows dense codes.
    ///
    /// # Errors
    /// If there are no rows or over 2³¹ − 1, or a code below the largest never occurs.
    pub fn new(codes: &'a [u32]) -> Result<Self, Error> {
        Ok(Self { codes: Codes::Wide(codes), levels: count_levels(codes)? })
    }

    /// Like [`Column::new`], for codes of one byte.
    pub fn from_bytes(codes: &'a [u8]) -> Result<Self, Error> {
        Ok(Self { codes: Codes::Narrow(codes), levels: count_levels(codes)? })
    }

    /// For codes that the crate made itself.
    pub(crate) fn of_dense(codes: Codes<'a>, levels: usize) -> Self {
        Self { codes, levels: levels as u32 }
    }

    pub(crate) fn codes(&self) -> Codes<'a> {
        self.codes
    }

    pub(crate) fn rows(&self) -> usize {
        with_codes!(self, |codes| codes.len())
    }

    pub(crate) fn levels(&self) -> usize {
        self.levels as usize
    }
}

fn count_levels<C: Code>(codes: &[C]) -> Result<u32, Error> {
    require!(!codes.is_empty(), "the table has no rows");
    require!(codes.len() <= MAX_ROWS, "a table may have at most {MAX_ROWS} rows");
    let largest = codes.iter().copied().max().map_or(0, Code::index);
    require!(
        largest < codes.len() && every_code_occurs(codes, largest + 1),
        "a column's codes go up to {largest} but skip some; number its values 0, 1, 2, …"
    );
    Ok(largest as u32 + 1)
}

pub(crate) fn every_code_occurs<C: Code>(codes: &[C], levels: usize) -> bool {
    let mut seen = vec![false; levels];
    let mut unseen = levels;
    codes.iter().any(|code| {
        unseen -= usize::from(!std::mem::replace(&mut seen[code.index()], true));
        unseen == 0
    })
}

/// Checks that every column has `rows` rows.
pub(crate) fn require_rows(columns: &[Column<'_>], rows: usize) -> Result<(), Error> {
    for (position, column) in columns.iter().enumerate() {
        require!(
            column.rows() == rows,
            "column {position} has {} rows where {rows} are expected; columns must be equally long",
            column.rows()
        );
    }
    Ok(())
}
