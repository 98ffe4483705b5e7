//! A series as a table in which each row also holds the rows before it.

use super::constants::{
    LEAST_ROWS, LEAST_ROWS_A_SERIES, REDUNDANT_PAST, SCHEDULED_LENGTHS, SCHEDULED_SHARE,
};
use crate::base::{Doubt, Error, require};
use crate::coding::{Coding, NamedColumn, NamedTable, cells, exact_coding};

/// The table's columns, then all of them one row earlier, and so on, under the same names. Only
/// rows that have so many before them in their own unit stay.
///
/// A few long series hold far more evidence than their number, so the units are groups no longer.
/// Unless they are short, they are one last column, which explains each unit's own level.
pub(super) fn lagged(
    table: &NamedTable<'_>,
    lags: usize,
    doubts: &mut Vec<Doubt>,
) -> Result<NamedTable<'static>, Error> {
    require!(table.counts.is_none(), "counted rows have no order, so choose lags or counts");
    let mut rows = Vec::from_iter(0..table.rows() as u32);
    let mut units = vec![0; rows.len()];
    if let Some(groups) = &table.groups {
        units = exact_coding(groups).in_order_of_first_rows();
        rows.sort_by_key(|&row| units[row as usize]);
        doubts.extend(groups.missing().map(|missing| Doubt::MissingUnits {
            column: groups.name.clone(),
            rows: missing.iter().filter(|&&is_missing| is_missing).count(),
        }));
    }
    let is_one_unit = |window: &&[u32]| units[window[0] as usize] == units[window[lags] as usize];
    let windows = Vec::from_iter(rows.windows(lags + 1).filter(is_one_unit));
    require!(
        windows.len() >= LEAST_ROWS,
        "lags: only {} rows have {lags} before them in their series, and a graph needs at least \
         {LEAST_ROWS}; lower lags",
        windows.len()
    );
    let columns = (0..=lags).flat_map(|lag| {
        let rows = Vec::from_iter(windows.iter().map(|window| window[lags - lag]));
        table.columns.iter().map(move |column| column.take(&rows))
    });
    let mut columns = Vec::from_iter(columns);
    let count = windows.chunk_by(|a, b| units[a[0] as usize] == units[b[0] as usize]).count();
    if let Some(groups) =
        table.groups.as_ref().filter(|_| (2..=windows.len() / LEAST_ROWS_A_SERIES).contains(&count))
    {
        let labels = windows.iter().map(|window| Some(units[window[0] as usize]));
        columns.push(NamedColumn::categories(&groups.name, labels));
    }
    // Given its past, little of a series is still slow, so that is judged test by test.
    let series = table.series.filter(|&is_series| !is_series);
    Ok(NamedTable { columns, counts: None, weights: None, groups: None, series })
}

/// Whether the values change by a schedule, as the parts of a calendar do. Each run of a value is
/// then as long as its last run, and has the same successor. Values that come only once are in order.
pub(super) fn is_scheduled(column: &Coding) -> bool {
    let codes = column.indices();
    let runs = Vec::from_iter(codes.chunk_by(u32::eq).map(|run| (run[0] as usize, run.len())));
    let (sizes, mut last_runs) = (column.sizes(), vec![None; column.levels]);
    let are_near = |a: usize, b: usize| a.max(b) as f64 <= SCHEDULED_LENGTHS * a.min(b) as f64;
    // The table cuts the first and the last run short.
    let as_foretold = (1..runs.len() - 1).filter_map(|at| {
        let [(before, last_rows), (code, rows), (next, _)] = [runs[at - 1], runs[at], runs[at + 1]];
        match last_runs[code].replace((next, rows)) {
            Some((last_next, last_rows)) => Some(next == last_next && are_near(rows, last_rows)),
            None if sizes[code] as usize > rows => None,
            None => Some(before + next == 2 * code && (at == 1 || are_near(rows, last_rows))),
        }
    });
    let judged = Vec::from_iter(as_foretold);
    let share = judged.iter().filter(|&&is_so| is_so).count() as f64 / judged.len() as f64;
    runs.len() < 3 || share >= SCHEDULED_SHARE
}

/// Whether the present all but tells the past, by Goodman and Kruskal's λ.
pub(super) fn tells_past(present: &Coding, past: &Coding) -> bool {
    let pairs = cells([present.column(), past.column()]).expect("there are two columns");
    let (codes, mut commonest) = (present.indices(), vec![0; present.levels]);
    for (row, rows) in pairs.first_rows().into_iter().zip(pairs.sizes()) {
        let most = &mut commonest[codes[row as usize] as usize];
        *most = rows.max(*most);
    }
    let errors = |right: u32| codes.len() as f64 - f64::from(right);
    let blind = past.sizes().into_iter().max().unwrap_or(0);
    errors(commonest.iter().sum()) <= (1.0 - REDUNDANT_PAST) * errors(blind)
}
