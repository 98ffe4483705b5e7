//! Notices whole rows that repeat far more often than the columns' own frequencies explain.

use super::categories::categories;
use super::codes::Coding;
use super::feature::Feature;
use super::named::{NamedColumn, NamedTable};
use super::values::{Wide, rows_present};
use crate::math::sort_key;
use crate::table::{Code, with_codes};

/// Fewer repeats inflate the evidence too little to speak of.
const LEAST_SHARE: f64 = 0.3;
const LEAST_EXCESS: f64 = 4.0;
const LEAST_ROWS: usize = 20;

/// About the share of rows that repeat an earlier one, if it is large and far above chance.
///
/// `features` are the table's columns. Weights say that rows repeat, so with them it is `None`.
pub(crate) fn repeated_share(table: &NamedTable<'_>, features: &[Feature]) -> Option<f64> {
    let rows = table.rows();
    if table.weights.is_some() || rows < LEAST_ROWS {
        return None;
    }
    let columns = || table.columns.iter().zip(features);
    let unbinned = |feature: &Feature| feature.codings[0].edges.is_none();
    let cells = features.iter().map(|f| if unbinned(f) { f.codings[0].levels } else { rows });
    if cells.fold(1_usize, usize::saturating_mul) < rows {
        return None;
    }
    // Numbers tell rows apart soonest, so most tables are cleared after a column or two.
    let numbers_first =
        columns().filter(|c| !unbinned(c.1)).chain(columns().filter(|c| unbinned(c.1)));
    let (mut hashes, mut share) = (vec![0; rows], 0.0);
    for (count, (column, feature)) in (1_usize..).zip(numbers_first) {
        mix_in(&mut hashes, column, feature);
        if count.is_power_of_two() || count == features.len() {
            share = 1.0 - distinct_count(&hashes) / rows as f64;
            if share < LEAST_SHARE {
                return None;
            }
        }
    }
    let mut equal_rows = rows as f64;
    for (column, feature) in columns() {
        equal_rows *= match unbinned(feature) {
            true => collision_probability(&feature.codings[0]),
            false => collision_probability(&exact_coding(column)?),
        };
    }
    // Of rows drawn from equally likely cells, with that many rows to a cell.
    let expected = if equal_rows > 0.0 { 1.0 + (-equal_rows).exp_m1() / equal_rows } else { 0.0 };
    (share > LEAST_EXCESS * expected).then_some(share)
}

fn mix_in(hashes: &mut [u64], column: &NamedColumn<'_>, feature: &Feature) {
    fn mix(hashes: &mut [u64], keys: impl Iterator<Item = u64>, missing: Option<&[bool]>) {
        for (row, (hash, key)) in hashes.iter_mut().zip(keys).enumerate() {
            let key = if missing.is_some_and(|missing| missing[row]) { u64::MAX } else { key };
            let mixed = (*hash ^ key ^ key >> 32).wrapping_mul(0x9E37_79B9_7F4A_7C15);
            *hash = (mixed ^ mixed >> 29).wrapping_mul(0xBF58_476D_1CE4_E5B9).rotate_left(32);
        }
    }
    let coding = &feature.codings[0];
    if coding.edges.is_none() {
        return with_codes!(coding.column(), |codes| {
            mix(hashes, codes.iter().map(|code| code.index() as u64 + 1), None);
        });
    }
    let missing = column.missing();
    let missing = missing.as_deref();
    match column.values.wide() {
        Wide::Float(values) => mix(hashes, values.iter().map(|&value| sort_key(value)), missing),
        Wide::Signed(values) => mix(hashes, values.iter().map(|&value| value as u64), missing),
        Wide::Unsigned(values) => mix(hashes, values.iter().copied(), missing),
    }
}

/// Linear counting: the share of a bitmap that the hashes leave empty gives their number.
fn distinct_count(hashes: &[u64]) -> f64 {
    let mut words = vec![0_u64; (hashes.len() / 32).max(1024).next_power_of_two()];
    let bits = 64 * words.len();
    for bit in hashes.iter().map(|&hash| hash as usize & (bits - 1)) {
        words[bit / 64] |= 1 << (bit % 64);
    }
    let empty: u64 = words.iter().map(|word| u64::from(word.count_zeros())).sum();
    bits as f64 * (bits as f64 / empty as f64).ln()
}

fn exact_coding(column: &NamedColumn<'_>) -> Option<Coding> {
    let missing = column.missing();
    let present = missing.as_deref().map(|missing| column.values.take(&rows_present(missing)));
    let coding = categories(present.as_ref().unwrap_or(&column.values), usize::MAX)?;
    Some(coding.spread(missing.as_deref()))
}

/// The probability that two rows drawn at random have the same code.
fn collision_probability(coding: &Coding) -> f64 {
    let (column, mut counts) = (coding.column(), vec![0_u32; coding.levels]);
    with_codes!(column, |codes| codes.iter().for_each(|code| counts[code.index()] += 1));
    counts.iter().map(|&count| (f64::from(count) / column.rows() as f64).powi(2)).sum()
}
