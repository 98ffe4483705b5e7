//! The columns with few values, laid out row by row for the lane kernels.

use std::sync::OnceLock;

use super::column::{Code, Column, with_codes};
use crate::simd::lanes::{LANES, PackedRow};

const ROWS_AT_A_TIME: usize = 2048;

/// Where a column's code lies in the packed rows.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Field {
    pub(crate) window: usize,
    pub(crate) byte: u8,
    pub(crate) shift: u8,
    pub(crate) mask: u8,
    pub(crate) levels: u8,
}

/// Each *window* holds as many columns as fit in a [`PackedRow`], for every row.
#[derive(Debug)]
pub(crate) struct Packed {
    pub(crate) fields: Vec<Option<Field>>,
    /// Filled on first use, which on a tall table may never come.
    windows: Vec<OnceLock<Vec<PackedRow>>>,
}

impl Packed {
    pub(crate) fn new(columns: &[Column<'_>]) -> Self {
        let mut windows = Vec::new();
        let mut bits_used = [8; size_of::<PackedRow>()];
        let place = |column: &Column<'_>| {
            let levels = Some(column.levels()).filter(|levels| (2..=LANES).contains(levels))? as u8;
            let bits = levels.next_power_of_two().ilog2() as u8;
            let byte = bits_used.iter().position(|used| used + bits <= 8).unwrap_or_else(|| {
                windows.push(OnceLock::new());
                bits_used.fill(0);
                0
            });
            let (window, shift) = (windows.len() - 1, bits_used[byte]);
            bits_used[byte] += bits;
            Some(Field {
                window,
                byte: byte as u8,
                shift,
                mask: ((1 << bits) - 1) << shift,
                levels,
            })
        };
        let fields = columns.iter().map(place).collect();
        Self { fields, windows }
    }

    pub(crate) fn window_count(&self) -> usize {
        self.windows.len()
    }

    pub(crate) fn window(&self, window: usize, columns: &[Column<'_>]) -> &[PackedRow] {
        self.windows[window].get_or_init(|| {
            let members = (columns.iter().zip(&self.fields)).filter_map(|(&column, field)| {
                Some((column, field.filter(|f| f.window == window)?))
            });
            pack(&members.collect::<Vec<_>>())
        })
    }
}

fn pack(members: &[(Column<'_>, Field)]) -> Vec<PackedRow> {
    let mut window = vec![PackedRow::default(); members[0].0.rows()];
    for (chunk, rows) in window.chunks_mut(ROWS_AT_A_TIME).enumerate() {
        let mut planes = [[0_u8; ROWS_AT_A_TIME]; size_of::<PackedRow>()];
        for (column, field) in members {
            let plane = planes[usize::from(field.byte)].iter_mut();
            with_codes!(column, |codes| plane
                .zip(&codes[chunk * ROWS_AT_A_TIME..])
                .for_each(|(byte, code)| *byte |= (code.index() as u8) << field.shift));
        }
        for (at, row) in rows.iter_mut().enumerate() {
            *row = std::array::from_fn(|byte| planes[byte][at]);
        }
    }
    window
}
