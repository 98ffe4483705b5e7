//! The dependencies of one column on another that a good table bears out.

use rayon::prelude::*;

use super::constants::{LEAST_WITNESSES, MOST_KEYS, TESTED_SHARE};
use super::marks::Coded;
use crate::base::Run;
use crate::rules::arithmetic::Relation;

/// A column that determines another. [`find_errors`](crate::rules::find_errors) checks it, as a
/// confirmed rule with stored values.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Lookup {
    /// The column of the keys.
    pub key: String,
    /// The column that it determines.
    pub target: String,
    /// The first row of each key.
    pub examples: Vec<u32>,
}

/// A column of few whole numbers or labels.
struct Factor {
    position: usize,
    codes: Vec<u32>,
    /// One for each value. The code of a gap has none.
    first_rows: Vec<u32>,
}

/// Those with no exception, the fewest keys first, less any that the others or `relations` imply.
pub(super) fn lookups(table: &[Coded<'_>], relations: &[Relation], run: Run<'_>) -> Vec<Lookup> {
    let candidates = table.par_iter().enumerate().filter_map(|(position, coded)| {
        let (column, levels) = (coded.column, coded.levels());
        let is_fit = (2..=MOST_KEYS).contains(&levels) && !column.are_times;
        let first_rows = is_fit.then(|| coded.coding().first_rows()[..levels].to_vec())?;
        // Fractions do not survive being written and read again.
        let is_exact = column.floats_from(0, Some(&first_rows)).iter().all(|x| x.fract() == 0.0);
        is_exact.then(|| Factor { position, codes: coded.coding().indices(), first_rows })
    });
    let mut candidates: Vec<_> = candidates.collect();
    candidates.sort_by_key(|candidate| candidate.first_rows.len());
    let is_arithmetic = |key: &Factor, target: &Factor| {
        let has = |relation: &Relation, one: &Factor| relation.columns.contains(&one.position);
        relations.iter().any(|relation| has(relation, key) && has(relation, target))
    };

    let (mut kept, mut room) = (Vec::<(usize, usize)>::new(), MOST_KEYS);
    for (at, key) in candidates.iter().enumerate() {
        let keys = key.first_rows.len();
        if keys > room || run.is_over() {
            break;
        }
        let holds = |&to: &usize| {
            to != at && is_borne_out(key, &candidates[to]) && !is_arithmetic(key, &candidates[to])
        };
        let targets: Vec<_> = (0..candidates.len()).into_par_iter().filter(holds).collect();
        // A finer target may determine a coarser one, which then needs no rule here.
        for &to in targets.iter().rev() {
            let is_implied = kept.iter().any(|&(a, b)| a == at && kept.contains(&(b, to)));
            if !is_implied && keys <= room {
                kept.push((at, to));
                room -= keys;
            }
        }
    }
    let name = |at: usize| table[candidates[at].position].column.name.clone();
    let lookup = |(key, target): (usize, usize)| {
        let mut examples = candidates[key].first_rows.clone();
        examples.sort_unstable();
        Lookup { key: name(key), target: name(target), examples }
    };
    kept.into_iter().map(lookup).collect()
}

/// Each key's first row must foretell all its later ones, and often where a guess would not.
fn is_borne_out(key: &Factor, target: &Factor) -> bool {
    let classes = target.first_rows.len();
    let later = || {
        let rows = key.codes.iter().zip(&target.codes).enumerate();
        rows.filter_map(|(row, (&own, &value))| {
            let first = *key.first_rows.get(own as usize)? as usize;
            Some((row > first, value, target.codes[first]))
        })
    };
    if later().any(|(_, value, expected)| value != expected || value as usize == classes) {
        return false;
    }
    let mut tested = vec![0_u32; classes];
    later().filter(|row| row.0).for_each(|(_, value, _)| tested[value as usize] += 1);
    let (all, commonest) = (tested.iter().sum::<u32>(), tested.iter().max().unwrap_or(&0));
    f64::from(all) >= TESTED_SHARE * (f64::from(all) + key.first_rows.len() as f64)
        && all - commonest >= LEAST_WITNESSES
}
