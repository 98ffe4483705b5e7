//! Notices rows that are copies of others, as a join or oversampling makes them.
//!
//! Columns of few values repeat their rows by nature. There, many rows also differ from another
//! in one column alone, whereas a copied row has copies and no such near miss.

use std::num::Wrapping;

use super::constants::{
    COLUMNS_LEFT_OUT, LEAST_COPIED_SHARE, LEAST_EXCESS, LEAST_ORIGINALS, MOST_NEAR_MISSES,
};
use crate::coding::cells::cells;
use crate::coding::codes::Coding;
use crate::coding::feature::Feature;
use crate::coding::named::{Kind, NamedColumn, NamedTable};
use crate::math::mix;
use crate::simd::vectorised;
use crate::table::{Code, with_codes};

pub(super) struct Copies {
    /// Equal for a row and its copies.
    pub(super) originals: Coding,
}

impl Copies {
    /// Identifiers take no part, as rows are often numbered after they were copied.
    pub(super) fn find(table: &NamedTable<'_>, features: &[Feature]) -> Option<Self> {
        let all = table.columns.iter().zip(features);
        let mut columns = Vec::from_iter(all.filter(|(_, f)| !f.id_like && !f.is_constant));
        // Numbers tell rows apart soonest, so most tables are cleared after a column or two.
        columns.sort_by_key(|(_, feature)| feature.finest().edges.is_none());
        if columns.len() < 2 || !may_repeat(&columns, table.rows()) {
            return None;
        }
        let codings = Vec::from_iter(columns.iter().map(|(column, feature)| feature.exact(column)));
        let codings = Vec::from_iter(codings.iter().map(|coding| &**coding));
        let copies = Self { originals: cells(codings.iter().map(|coding| coding.column()))? };
        if copies.originals.levels < LEAST_ORIGINALS || copies.share() < LEAST_COPIED_SHARE {
            return None;
        }
        let equal_rows = table.rows() as f64
            * codings.iter().copied().map(collision_probability).product::<f64>();
        // Of rows drawn from equally likely cells, with that many rows to a cell.
        let expected =
            if equal_rows > 0.0 { 1.0 + (-equal_rows).exp_m1() / equal_rows } else { 0.0 };
        let is_numeric = Vec::from_iter(columns.iter().map(|(_, f)| f.kind == Kind::Numeric));
        (copies.share() >= LEAST_EXCESS * expected
            && copies.lack_near_misses(&codings, &is_numeric))
        .then_some(copies)
    }

    pub(super) fn share(&self) -> f64 {
        1.0 - self.originals.levels as f64 / self.originals.column().rows() as f64
    }

    /// In rising order.
    pub(super) fn first_rows(&self) -> Vec<u32> {
        let mut rows = self.originals.first_rows();
        rows.sort_unstable();
        rows
    }

    fn lack_near_misses(&self, codings: &[&Coding], is_numeric: &[bool]) -> bool {
        let (firsts, originals) = (self.first_rows(), self.originals.levels);
        let mut distinct: Vec<(Coding, bool)> = Vec::new();
        for (coding, &is_numeric) in codings.iter().zip(is_numeric) {
            // A column that is there twice would hide its near misses.
            let coding = coding.take(&firsts);
            if distinct.len() >= COLUMNS_LEFT_OUT
                || !distinct.iter().any(|d| d.0.is_twin_of(&coding))
            {
                let is_measurement = is_numeric && coding.levels * 10 >= originals * 9;
                distinct.push((coding, is_measurement));
            }
        }
        // Each of three columns can follow from the other two, and then none has a near miss.
        let finest = distinct.iter().map(|(coding, _)| coding.levels).max().unwrap_or(0);
        let repeats = self.originals.column().rows() - originals;
        if distinct.len() == 3 && (originals - finest) as f64 > MOST_NEAR_MISSES * repeats as f64 {
            return false;
        }
        let copied = self.originals.sizes().into_iter().filter(|&rows| rows > 1).count();
        // A row's hash is a weighted sum of its codes, so that one can be taken out again.
        let of_cells = |at: usize| {
            let (codes, weight) = (distinct[at].0.indices(), Wrapping(mix(at as u64 + 1) | 1));
            codes.into_iter().map(move |code| weight * Wrapping(u64::from(code)))
        };
        let mut hashes = vec![Wrapping(0); originals];
        for at in 0..distinct.len() {
            hashes.iter_mut().zip(of_cells(at)).for_each(|(hash, cell)| *hash += cell);
        }
        let mut near_misses = 0;
        // A measurement may be all that tells the originals apart.
        let tried = (0..distinct.len()).step_by(distinct.len().div_ceil(COLUMNS_LEFT_OUT));
        tried.filter(|&left_out| !distinct[left_out].1).all(|left_out| {
            let mut others =
                Vec::from_iter(hashes.iter().zip(of_cells(left_out)).map(|(a, b)| a - b));
            others.sort_unstable();
            near_misses += others.windows(2).filter(|pair| pair[0] == pair[1]).count();
            near_misses as f64 <= MOST_NEAR_MISSES * copied as f64
        })
    }
}

/// A quick look at hashes of the rows, which stops once they are told apart.
fn may_repeat(columns: &[(&NamedColumn<'_>, &Feature)], rows: usize) -> bool {
    let values = |feature: &Feature| match feature.finest() {
        Coding { edges: None, levels, .. } => *levels,
        _ => rows,
    };
    if columns.iter().fold(1, |all, (_, feature)| values(feature).saturating_mul(all)) < rows {
        return false;
    }
    let (mut hashes, mut combinations) = (vec![0; rows], 1);
    (1_usize..).zip(columns).all(|(count, (column, feature))| {
        mix_in(&mut hashes, column, feature);
        combinations = values(feature).saturating_mul(combinations);
        combinations < rows
            || !count.is_power_of_two() && count < columns.len()
            || estimated_distinct(&hashes) / rows as f64 <= 1.0 - LEAST_COPIED_SHARE / 2.0
    })
}

fn mix_in(hashes: &mut [u32], column: &NamedColumn<'_>, feature: &Feature) {
    #[inline(always)]
    fn add(hashes: &mut [u32], keys: impl Iterator<Item = u32>) {
        let add = |(hash, key): (&mut u32, u32)| *hash = (*hash ^ key).wrapping_mul(0x9E37_79B1);
        hashes.iter_mut().zip(keys).for_each(add);
    }
    match feature.finest() {
        coding @ Coding { edges: None, .. } => with_codes!(coding.column(), |codes| vectorised(
            #[inline(always)]
            || add(hashes, codes.iter().map(|code| code.index() as u32 + 1))
        )),
        _ => add(hashes, (0..column.rows()).map(|row| mix(column.key(row)) as u32)),
    }
}

/// Linear counting: the share of a bitmap that the hashes leave empty gives their number.
fn estimated_distinct(hashes: &[u32]) -> f64 {
    let mut words = vec![0_u64; (hashes.len() / 32).max(1024).next_power_of_two()];
    let bits = 64 * words.len();
    for bit in hashes.iter().map(|&hash| mix(hash.into()) as usize & (bits - 1)) {
        words[bit / 64] |= 1 << (bit % 64);
    }
    let empty: u64 = words.iter().map(|word| u64::from(word.count_zeros())).sum();
    bits as f64 * (bits as f64 / empty as f64).ln()
}

/// The probability that two rows drawn at random have the same code.
fn collision_probability(coding: &Coding) -> f64 {
    let rows = coding.column().rows() as f64;
    coding.sizes().into_iter().map(|count| (f64::from(count) / rows).powi(2)).sum()
}
