//! The scores and the search by definition, sharing no code with the search.

use std::collections::BTreeMap;

use statrs::distribution::{ChiSquared, ContinuousCDF, Discrete, Hypergeometric};

use super::Case;
use crate::score::{Prior, Score};

pub(super) fn levels(codes: &[u32]) -> usize {
    codes.iter().max().map_or(0, |&most| most as usize + 1)
}

/// Mutual information of a table whose rows each stand for some number of equal rows.
fn information(table: &[(f64, Vec<f64>)]) -> f64 {
    let class_total = |y: usize| table.iter().map(|(times, row)| times * row[y]).sum::<f64>();
    let class_totals: Vec<f64> = (0..table[0].1.len()).map(class_total).collect();
    let total: f64 = class_totals.iter().sum();
    let mut sum = 0.0;
    for (times, row) in table {
        let row_total: f64 = row.iter().sum();
        for (count, class_total) in row.iter().zip(&class_totals).filter(|(count, _)| **count > 0.0)
        {
            sum += times * count / total * (count * total / (row_total * class_total)).ln();
        }
    }
    sum
}

impl Case {
    pub(super) fn class_counts_by_cell(&self, set: &[usize]) -> Vec<Vec<f64>> {
        let mut cells = BTreeMap::new();
        for (row, &class) in self.target.iter().enumerate() {
            let cell: Vec<_> = set.iter().map(|&column| self.columns[column][row]).collect();
            let weight = self.weights.as_ref().map_or(1, |weights| weights[row]);
            cells.entry(cell).or_insert(vec![0.0; levels(&self.target)])[class as usize] +=
                weight as f64;
        }
        cells.into_values().collect()
    }

    pub(super) fn score(&self, set: &[usize], score: Score) -> f64 {
        let (cells, classes) =
            (self.class_counts_by_cell(set), self.class_counts_by_cell(&[]).remove(0));
        let rows: f64 = classes.iter().sum();
        let possible: f64 =
            set.iter().map(|&column| levels(&self.columns[column]) as f64).product();
        let freedom = (possible - 1.0) * (classes.len() as f64 - 1.0);
        let plugin = information(&cells.iter().map(|cell| (1.0, cell.clone())).collect::<Vec<_>>());
        match score {
            Score::Plugin => plugin,
            Score::Mdl => plugin - freedom * rows.ln() / (2.0 * rows),
            Score::Chi2 { level } => plugin - chi2_quantile(freedom, level) / (2.0 * rows),
            Score::Rfi => {
                plugin
                    - cells.iter().map(|cell| by_chance(cell.iter().sum(), &classes)).sum::<f64>()
            }
            Score::Smi { alpha, prior } => {
                let added = |y: usize| match prior {
                    Prior::Uniform => alpha,
                    Prior::Marginal => alpha * classes.len() as f64 * classes[y] / rows,
                };
                let smooth =
                    |cell: &[f64]| cell.iter().enumerate().map(|(y, n)| n + added(y)).collect();
                let mut table: Vec<_> = cells.iter().map(|cell| (1.0, smooth(cell))).collect();
                table.push((possible - cells.len() as f64, smooth(&vec![0.0; classes.len()])));
                information(&table)
            }
        }
    }

    /// Every set of varying columns with at most one coding of each variable.
    pub(super) fn sets(&self) -> Vec<Vec<usize>> {
        let mut sets = vec![Vec::new()];
        for column in (0..self.columns.len()).filter(|&column| levels(&self.columns[column]) > 1) {
            let is_free = |set: &&Vec<usize>| {
                set.iter().all(|&c| self.variables[c] != self.variables[column])
            };
            let longer: Vec<_> =
                sets.iter().filter(is_free).map(|set| [set, &[column][..]].concat()).collect();
            sets.extend(longer);
        }
        sets.split_off(1)
    }

    /// All sets that the options allow, best first.
    pub(super) fn ranking(&self, options: &crate::search::Options) -> Vec<(Vec<usize>, f64)> {
        let variables = |set: &[usize]| set.iter().map(|&c| self.variables[c]).collect::<Vec<_>>();
        let contains = |set: &[usize], part: &[usize]| {
            variables(part).iter().all(|v| variables(set).contains(v))
        };
        let mut ranked: Vec<_> = (self.sets().into_iter())
            .filter(|set| {
                contains(set, &options.given) && set.len() <= options.max_size.unwrap_or(99)
            })
            .map(|set| (set.clone(), self.score(&set, options.score)))
            .collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        for tied in ranked.chunk_by_mut(|a, b| a.1 - b.1 < 1e-12) {
            tied.sort_by_key(|(set, _)| (set.len(), variables(set), set.clone()));
        }
        let is_listed = |&(position, (set, _)): &(usize, &(Vec<usize>, f64))| {
            !ranked[..position].iter().any(|(better, _)| {
                contains(set, better) && (options.minimal || better.len() == set.len())
            })
        };
        ranked.iter().enumerate().filter(is_listed).map(|(_, entry)| entry.clone()).collect()
    }
}

fn chi2_quantile(freedom: f64, level: f64) -> f64 {
    let Ok(distribution) = ChiSquared::new(freedom) else { return 0.0 };
    let (mut low, mut high) = (0.0, 2.0 * freedom + 100.0);
    for _ in 0..60 {
        let middle = f64::midpoint(low, high);
        (low, high) = if distribution.cdf(middle) < level { (middle, high) } else { (low, middle) };
    }
    low
}

/// One cell's share of the mean mutual information over all permutations of the target.
fn by_chance(cell: f64, classes: &[f64]) -> f64 {
    let rows: f64 = classes.iter().sum();
    let mut sum = 0.0;
    for &class in classes {
        let counts = Hypergeometric::new(rows as u64, class as u64, cell as u64).unwrap();
        for count in ((cell + class - rows).max(1.0) as u64)..=cell.min(class) as u64 {
            let share = count as f64 / rows;
            sum += counts.ln_pmf(count).exp() * share * (share * rows * rows / (cell * class)).ln();
        }
    }
    sum
}
