//! Assesses sets on rows that come in units, such as patients, so that each unit counts as one row.

use rayon::prelude::*;
use statrs::function::gamma::ln_gamma;

use super::assess::{Assessment, GRID, assess, concentration};
use crate::base::{Control, Error};
use crate::table::{Code, Column, Table, with_codes};

/// As [`assess`]. With `units`, each row has its share of its unit as its weight in the Bayes
/// factor, and is predicted from the other units.
pub(super) fn assess_by_unit(
    table: &Table<'_>,
    units: Option<Column<'_>>,
    sets: &[Vec<usize>],
    alphas: &[f64],
    control: &Control,
) -> Result<Vec<Assessment>, Error> {
    let mut assessed = assess(table, sets, alphas, control)?;
    let Some(units) = units else { return Ok(assessed) };
    let rows = weighted_rows(table, units);
    let mut shares = vec![0.0; table.target.levels()];
    rows.iter().for_each(|row| shares[row.class as usize] += row.weight / units.levels() as f64);
    assessed.par_iter_mut().zip(sets).try_for_each(|(assessment, set)| {
        control.check()?;
        (assessment.log_bayes_factor, assessment.explained) = judge(table, &rows, &shares, set);
        Ok::<_, Error>(())
    })?;
    Ok(assessed)
}

#[derive(Clone, Copy)]
struct Row {
    cell: u64,
    unit: u32,
    class: u32,
    weight: f64,
}

fn indices(column: Column<'_>) -> Vec<u32> {
    with_codes!(column, |codes| codes.iter().map(|code| code.index() as u32).collect())
}

fn weighted_rows(table: &Table<'_>, units: Column<'_>) -> Vec<Row> {
    let mut totals = vec![0.0; units.levels()];
    let row = |(at, (unit, class)): (usize, (u32, u32))| {
        let weight = table.weights.map_or(1.0, |weights| weights[at] as f64);
        totals[unit as usize] += weight;
        Row { cell: 0, unit, class, weight }
    };
    let pairs = indices(units).into_iter().zip(indices(table.target));
    let mut rows: Vec<_> = pairs.enumerate().map(row).collect();
    rows.iter_mut().for_each(|row| row.weight /= totals[row.unit as usize]);
    rows
}

/// The rows in the order of their cells, then of their units and classes.
fn by_cell(table: &Table<'_>, rows: &[Row], set: &[usize]) -> Vec<Row> {
    let (mut rows, mut cells) = (rows.to_vec(), 1_u64);
    for column in set.iter().map(|&at| table.columns[at]) {
        let levels = column.levels() as u64;
        if cells.checked_mul(levels).is_none() {
            let mut distinct: Vec<_> = rows.iter().map(|row| row.cell).collect();
            distinct.sort_unstable();
            distinct.dedup();
            rows.iter_mut()
                .for_each(|row| row.cell = distinct.partition_point(|&c| c < row.cell) as u64);
            cells = distinct.len() as u64;
        }
        cells *= levels;
        let codes = rows.iter_mut().zip(indices(column));
        codes.for_each(|(row, code)| row.cell = row.cell * levels + u64::from(code));
    }
    rows.sort_unstable_by_key(|row| (row.cell, row.unit, row.class));
    rows
}

/// The log Bayes factor and the explained share, each at its best concentration.
fn judge(table: &Table<'_>, rows: &[Row], shares: &[f64], set: &[usize]) -> (f64, f64) {
    let weight = |rows: &[Row]| rows.iter().map(|row| row.weight).sum::<f64>();
    let information = weight(rows) * shares.iter().map(|share| -share * share.ln()).sum::<f64>();
    let (mut odds, mut gains) = ([information; GRID], [information; GRID]);
    let mut in_cell = vec![0.0; shares.len()];
    let add = |grid: &mut [f64; GRID], term: &dyn Fn(f64) -> f64| {
        grid.iter_mut().enumerate().for_each(|(step, sum)| *sum += term(concentration(step)));
    };
    for cell in by_cell(table, rows, set).chunk_by(|a, b| a.cell == b.cell) {
        let size = weight(cell);
        cell.iter().for_each(|row| in_cell[row.class as usize] += row.weight);
        for unit in cell.chunk_by(|a, b| a.unit == b.unit) {
            let others = size - weight(unit);
            for alike in unit.chunk_by(|a, b| a.class == b.class) {
                let (own, class) = (weight(alike), alike[0].class as usize);
                let (agreeing, share) = ((in_cell[class] - own).max(0.0), shares[class]);
                add(&mut gains, &|prior| {
                    own * ((agreeing + prior * share) / (others + prior)).ln()
                });
            }
        }
        add(&mut odds, &|prior| ln_gamma(prior) - ln_gamma(size + prior));
        for class in cell.iter().map(|row| row.class as usize) {
            let (count, share) = (std::mem::take(&mut in_cell[class]), shares[class]);
            if count > 0.0 {
                add(&mut odds, &|prior| ln_gamma(count + prior * share) - ln_gamma(prior * share));
            }
        }
    }
    let best = |grid: [f64; GRID]| grid.into_iter().fold(f64::NEG_INFINITY, f64::max);
    (best(odds), best(gains) / information)
}
