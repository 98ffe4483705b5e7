//! How far a set can be trusted: its evidence against chance, and what it predicts out of sample.

use rayon::prelude::*;

use super::constants::{GRID, LEAST_CONCENTRATION};
use crate::base::{Control, Error};
use crate::count::Contingency;
use crate::math::{log_factorial, log_gamma, tally, xlogx};
use crate::score::smoothed;
use crate::table::Table;

/// Counts below this are tallied by index, and their terms are kept from set to set.
const COMMON_COUNTS: usize = 512;

/// Two views of one set that do not depend on the score that found it.
///
/// Both give each cell a Dirichlet prior around the target's class shares, and take the best of a
/// grid of concentrations.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Assessment {
    /// The log of the odds that the target varies between the cells, against that it does not.
    /// Subtract the log of the number of sets that this one was picked from.
    pub(super) log_bayes_factor: f64,
    /// The share of the target's entropy that the cells remove, each row predicted from the others.
    pub(super) explained: f64,
    /// Smoothed mutual information with the marginal prior, at each α asked for.
    pub(super) smoothed: Vec<f64>,
}

/// Assesses each set of column positions, on the current rayon pool.
pub(super) fn assess(
    table: &Table<'_>,
    sets: &[Vec<usize>],
    alphas: &[f64],
    control: &Control,
) -> Result<Vec<Assessment>, Error> {
    let share = |sets: &[Vec<usize>]| {
        let mut assessor = Assessor::new(table);
        let one = |set: &Vec<usize>| {
            control.check()?;
            Ok(assessor.assess(&table.positions(set)?, alphas))
        };
        sets.iter().map(one).collect::<Vec<_>>()
    };
    let sets_each = sets.len().div_ceil(rayon::current_num_threads()).max(1);
    sets.par_chunks(sets_each).flat_map_iter(share).collect()
}

/// For each concentration: the log likelihood of some rows, and their leave-one-out log score.
type Fit = [[f64; GRID]; 2];

/// The counts of the groups of equally frequent classes, or of the cells.
struct CountFrequencies {
    /// The class's share of the rows, or 1 for cells.
    share: f64,
    log_gamma_of_prior: [f64; GRID],
    /// Up to the largest common count so far.
    times: Vec<u32>,
    /// A bit for each count in `times`.
    seen: [u64; COMMON_COUNTS / 64],
    fits: Vec<Option<Box<Fit>>>,
    rare: Vec<u64>,
}

pub(super) fn concentration(step: usize) -> f64 {
    LEAST_CONCENTRATION * f64::from(1 << step)
}

impl CountFrequencies {
    fn new(share: f64) -> Self {
        let log_gamma_of_prior = std::array::from_fn(|step| log_gamma(concentration(step) * share));
        Self {
            share,
            log_gamma_of_prior,
            times: Vec::new(),
            seen: [0; _],
            fits: Vec::new(),
            rare: Vec::new(),
        }
    }

    #[inline]
    fn add(&mut self, count: u64) {
        if count >= self.times.len() as u64 {
            if count >= COMMON_COUNTS as u64 {
                return self.rare.push(count);
            }
            self.times.resize(count as usize + 1, 0);
            self.fits.resize(count as usize + 1, None);
        }
        self.times[count as usize] += 1;
        self.seen[count as usize / 64] |= 1 << (count % 64);
    }

    /// Hands over each count in rising order, with how often it was added and its fit.
    #[inline(always)]
    fn drain(&mut self, mut take: impl FnMut(u64, f64, &Fit)) {
        let fit = |count| fit(count, self.share, &self.log_gamma_of_prior);
        for (first, seen) in (0..).step_by(64).zip(&mut self.seen) {
            while *seen != 0 {
                let count = first + seen.trailing_zeros() as usize;
                *seen &= *seen - 1;
                let known = self.fits[count].get_or_insert_with(|| Box::new(fit(count as u64)));
                take(count as u64, std::mem::take(&mut self.times[count]).into(), known);
            }
        }
        for (count, times) in tally(&std::mem::take(&mut self.rare)) {
            take(count, times, &fit(count));
        }
    }
}

fn fit(count: u64, share: f64, log_gamma_of_prior: &[f64; GRID]) -> Fit {
    let mut fit = [[0.0; GRID]; 2];
    for step in 0..GRID {
        let others = count as f64 - 1.0 + concentration(step) * share;
        let log = others.ln();
        fit[0][step] = log_factorial(others, log) - log_gamma_of_prior[step];
        fit[1][step] = count as f64 * log;
    }
    fit
}

struct Assessor<'a> {
    table: &'a Table<'a>,
    rows: f64,
    /// n·H(Y)
    information: f64,
    kind_of_class: Vec<usize>,
    groups: Vec<CountFrequencies>,
    cells: CountFrequencies,
    contingency: Contingency,
}

impl<'a> Assessor<'a> {
    fn new(table: &'a Table<'a>) -> Self {
        let (rows, kinds) = (table.class_rows.iter().sum::<u64>(), tally(&table.class_rows));
        Self {
            table,
            rows: rows as f64,
            information: xlogx(rows)
                - kinds.iter().map(|&(n, times)| times * xlogx(n)).sum::<f64>(),
            kind_of_class: table
                .class_rows
                .iter()
                .map(|&n| kinds.partition_point(|kind| kind.0 < n))
                .collect(),
            groups: kinds
                .iter()
                .map(|&(n, _)| CountFrequencies::new(n as f64 / rows as f64))
                .collect(),
            cells: CountFrequencies::new(1.0),
            contingency: Contingency::new(table),
        }
    }

    fn assess(&mut self, set: &[u32], alphas: &[f64]) -> Assessment {
        self.contingency.counts(self.table, set, |class, counts| {
            let kind =
                class.map_or(&mut self.cells, |class| &mut self.groups[self.kind_of_class[class]]);
            counts.iter().for_each(|&count| kind.add(count));
        });
        let classes = self.table.target.levels() as f64;
        let (mut total, mut gains) = ([[self.information; GRID]; 2], vec![0.0; alphas.len()]);
        let signed =
            self.groups.iter_mut().map(|groups| (groups, 1.0)).chain([(&mut self.cells, -1.0)]);
        for (counts, sign) in signed {
            let added_per_alpha = classes * counts.share;
            counts.drain(|count, times, fit| {
                let terms = total.as_flattened_mut().iter_mut().zip(fit.as_flattened());
                terms.for_each(|(total, term)| *total += sign * times * term);
                for (gain, alpha) in gains.iter_mut().zip(alphas) {
                    *gain += sign * times * smoothed(alpha * added_per_alpha, count as f64);
                }
            });
        }
        let [log_bayes_factor, gained] =
            total.map(|grid| grid.into_iter().fold(f64::NEG_INFINITY, f64::max));
        let added_per_alpha = classes * self.table.cells(set);
        let smoothed = gains
            .iter()
            .zip(alphas)
            .map(|(gain, alpha)| gain / (self.rows + alpha * added_per_alpha));
        Assessment {
            log_bayes_factor,
            explained: gained / self.information,
            smoothed: smoothed.collect(),
        }
    }
}
