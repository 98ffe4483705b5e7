//! Merges equal rows into one weighted row.

use std::collections::HashMap;

use crate::table::{Code, Column, with_codes};

/// The first row of each distinct row and its total weight, unless there seem to be more
/// than `most`.
pub(crate) fn distinct_rows(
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
