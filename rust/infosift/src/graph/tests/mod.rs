//! Compares the searches and scores with their definitions.

mod learning;
mod scores;
mod structures;

use std::borrow::Cow;

use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::GraphOptions;
use super::nodes::{Node, usable};
use super::structure::{Dag, Knowledge};
use crate::base::Control;
use crate::coding::{NamedColumn, NamedTable, OnCopies, Screen};
use crate::mixed::normal_scores;

const NAMES: [&str; 8] = ["a", "b", "c", "d", "e", "f", "g", "h"];

fn rng(seed: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed)
}

/// A graph, and an order that its arrows follow.
fn random_dag(nodes: usize, chance: f64, rng: &mut impl Rng) -> (Dag, Vec<usize>) {
    let mut order = Vec::from_iter(0..nodes);
    order.shuffle(rng);
    let mut dag = vec![Vec::new(); nodes];
    for (place, &node) in order.iter().enumerate() {
        dag[node].extend(order[..place].iter().filter(|_| rng.random_bool(chance)));
        dag[node].sort_unstable();
    }
    (dag, order)
}

/// Each column is the sum of its parents and noise. The first `cut` are then cut in three.
fn sample(nodes: usize, rows: usize, cut: usize, rng: &mut impl Rng) -> Vec<Vec<f64>> {
    let (dag, order) = random_dag(nodes, 0.4, rng);
    let mut columns: Vec<Vec<f64>> = vec![Vec::new(); nodes];
    for node in order {
        let shares: Vec<_> = (0..rows).map(|_| rng.random_range(1e-9..1.0)).collect();
        let mut values = normal_scores(&shares);
        for &parent in &dag[node] {
            values.iter_mut().zip(&columns[parent]).for_each(|(value, cause)| *value += cause);
        }
        if node < cut {
            values.iter_mut().for_each(|value| *value = value.round().clamp(-1.0, 1.0));
        }
        columns[node] = values;
    }
    columns
}

fn table(columns: &[Vec<f64>]) -> NamedTable<'_> {
    let named = NAMES.iter().zip(columns).map(|(name, values)| NamedColumn::numbers(name, values));
    NamedTable::new(named.collect()).unwrap()
}

fn nodes_of(columns: &[Vec<f64>]) -> Vec<Node> {
    let (table, control) = (Cow::Owned(table(columns)), Control::default());
    let screen = Screen::new(table, &vec![false; columns.len()], OnCopies::Ignore, &control);
    usable(&screen.unwrap(), &GraphOptions::default(), &control).unwrap().0
}

fn known(nodes: usize, options: &GraphOptions) -> Knowledge {
    Knowledge::new(&NAMES.map(|name| vec![name])[..nodes], &[], options).unwrap()
}
