//! Tight loops that turn raw values into codes, for the Python package.

mod quantiles;

use std::collections::HashMap;

pub use quantiles::{Quantiles, Value};

use crate::simd::vectorised;
use crate::table::{Code, Column, every_code_occurs, with_codes};

/// Integers further apart than this are left to a sort.
const WIDEST_SPAN: i64 = 1 << 16;

/// Dense codes in the order of the values, and their number, for integers that lie close together
/// and take at most 255 values.
pub fn small_integer_codes<T: Copy + Into<i64>>(values: &[T]) -> Option<(Vec<u8>, usize)> {
    let first = (*values.first()?).into();
    let (least, most) = vectorised(
        #[inline(always)]
        || {
            let values = values.iter().map(|&value| value.into());
            values.fold((first, first), |(least, most), value| (least.min(value), most.max(value)))
        },
    );
    let span = most.checked_sub(least).filter(|&span| span < WIDEST_SPAN)? as usize + 1;
    let offsets = values.iter().map(|&value| value.into().wrapping_sub(least) as usize);
    if span < 256 {
        let mut codes = vec![0; values.len()];
        vectorised(
            #[inline(always)]
            || codes.iter_mut().zip(offsets.clone()).for_each(|(code, at)| *code = at as u8),
        );
        if every_code_occurs(&codes, span) {
            return Some((codes, span));
        }
    }
    let mut code_of = vec![0_u8; span];
    offsets.clone().for_each(|offset| code_of[offset] = 1);
    let mut levels = 0;
    for code in &mut code_of {
        levels += usize::from(std::mem::replace(code, levels as u8));
    }
    (levels < 256).then(|| (offsets.map(|offset| code_of[offset]).collect(), levels))
}

/// For each value, the number of `edges` below it. The edges rise, and there are at most 255.
pub fn bin_codes<T: Copy + PartialOrd>(values: &[T], edges: &[T]) -> Vec<u8> {
    values.iter().map(|value| edges.partition_point(|edge| edge < value) as u8).collect()
}

/// The first row of each distinct row and its total weight, unless there seem to be more
/// than `most`.
pub fn distinct_rows(
    columns: &[Column<'_>],
    weights: Option<&[u64]>,
    most: usize,
) -> Option<(Vec<u32>, Vec<u64>)> {
    const ROWS_AT_A_TIME: usize = 1024;
    columns.iter().try_fold(1_u128, |range, column| range.checked_mul(column.levels() as u128))?;
    let rows = columns.iter().map(Column::rows).min()?;
    let (mut positions, mut firsts, mut totals) = (HashMap::new(), Vec::new(), Vec::new());
    for start in (0..rows).step_by(ROWS_AT_A_TIME) {
        let keys = &mut [0_u128; ROWS_AT_A_TIME][..ROWS_AT_A_TIME.min(rows - start)];
        for column in columns {
            with_codes!(column, |codes| (keys.iter_mut().zip(&codes[start..])).for_each(
                |(key, code)| *key = *key * column.levels() as u128 + code.index() as u128
            ));
        }
        for (row, &key) in (start..).zip(keys.iter()) {
            let position = *positions.entry(key).or_insert_with(|| {
                firsts.push(row as u32);
                totals.push(0);
                firsts.len() - 1
            });
            totals[position] += weights.map_or(Some(1), |weights| weights.get(row).copied())?;
        }
        // Were there only `most` distinct rows, some 200 would have come twice by now.
        let seen = start + keys.len();
        if firsts.len() > most || (seen > 20 * most.isqrt() && seen - firsts.len() < 20) {
            return None;
        }
    }
    Some((firsts, totals))
}
