//! Seeded property tests of the search against its definition.

mod bit_planes;
mod bounds;
mod counting;
mod oracle;
mod searching;
mod single;

use proptest::prelude::*;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::score::{Prior, Score};
use crate::table::{Column, Table};

#[derive(Debug, Clone)]
struct Case {
    columns: Vec<Vec<u32>>,
    variables: Vec<u32>,
    target: Vec<u32>,
    weights: Option<Vec<u64>>,
}

fn dense(values: &[u32]) -> Vec<u32> {
    let mut distinct = values.to_vec();
    distinct.sort_unstable();
    distinct.dedup();
    values.iter().map(|value| distinct.partition_point(|other| other < value) as u32).collect()
}

impl Case {
    /// Mixes balanced, skewed, many-valued, constant, ID and duplicate columns, with a target
    /// that follows some of them more or less closely.
    fn random(seed: u64, rows: usize, width: usize) -> Self {
        let rng = &mut ChaCha8Rng::seed_from_u64(seed);
        let mut columns: Vec<Vec<u32>> = Vec::new();
        for _ in 0..width {
            let draw = |rng: &mut ChaCha8Rng, levels: u32, skew: f64| -> Vec<u32> {
                (0..rows)
                    .map(|_| if rng.random_bool(skew) { 0 } else { rng.random_range(0..levels) })
                    .collect()
            };
            let (few, many) = (rng.random_range(2..6), rng.random_range(6..40));
            let values = match rng.random_range(0..16) {
                0 => vec![0; rows],
                1 => (0..rows as u32).collect(),
                2 | 3 if !columns.is_empty() => columns[rng.random_range(0..columns.len())].clone(),
                4 | 5 => draw(rng, many, 0.0),
                6..=8 => draw(rng, few, 0.8),
                9..=12 => draw(rng, 2, 0.0),
                _ => draw(rng, few, 0.0),
            };
            columns.push(dense(&values));
        }
        let (classes, noise) =
            (rng.random_range(2..5), [0.0, 0.1, 0.5, 1.0][rng.random_range(0..4)]);
        let parents: Vec<_> =
            (0..rng.random_range(1..4)).map(|_| rng.random_range(0..width)).collect();
        let mut target: Vec<u32> = (0..rows)
            .map(|row| match rng.random_bool(noise) {
                true => rng.random_range(0..classes).min(rng.random_range(0..classes)),
                false => parents.iter().map(|&parent| columns[parent][row]).sum::<u32>() % classes,
            })
            .collect();
        if target.iter().all(|&class| class == target[0]) {
            target[0] += 1;
        }
        let weights =
            rng.random_bool(0.2).then(|| (0..rows).map(|_| rng.random_range(1..4)).collect());
        Self { columns, variables: (0..width as u32).collect(), target: dense(&target), weights }
    }

    fn with_table<T>(&self, job: impl FnOnce(&Table<'_>) -> T) -> T {
        let columns: Vec<_> =
            self.columns.iter().map(|codes| Column::new(codes).unwrap()).collect();
        let table = Table::new(&columns, Column::new(&self.target).unwrap()).unwrap();
        let table = table.with_variables(&self.variables).unwrap();
        match &self.weights {
            Some(weights) => job(&table.with_weights(weights).unwrap()),
            None => job(&table),
        }
    }
}

fn cases(most_columns: usize) -> impl Strategy<Value = Case> {
    let rows = prop_oneof![2..12_usize, 12..80_usize, 80..250_usize];
    (any::<u64>(), rows, 1..=most_columns)
        .prop_map(|(seed, rows, width)| Case::random(seed, rows, width))
}

fn scores() -> impl Strategy<Value = Score> {
    let alpha = prop_oneof![Just(0.0), Just(1.0), Just(100.0), 0.001..2.0, 2.0..100.0];
    let prior = prop_oneof![Just(Prior::Uniform), Just(Prior::Marginal)];
    prop_oneof![
        5 => (alpha, prior).prop_map(|(alpha, prior)| Score::Smi { alpha, prior }),
        1 => Just(Score::Rfi),
        1 => (0.01..0.999).prop_map(|level| Score::Chi2 { level }),
        1 => Just(Score::Mdl),
        1 => Just(Score::Plugin),
    ]
}

fn close(one: f64, other: f64) -> bool {
    (one - other).abs() <= 1e-9 * (1.0 + other.abs())
}
