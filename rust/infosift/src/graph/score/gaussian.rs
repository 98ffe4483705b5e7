//! A BIC for any mix of columns: that of a normal model of their features.
//!
//! The idea is the basis-function BIC of Ramsey and Andrews. The likelihood of a family is a ratio
//! of two determinants and the penalty is a sum over edges, so equivalent graphs score the same.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

use super::embedding::embed;
use super::features::{Regressor, correlations, products};
use super::inflation::Inflation;
use super::local::{LocalScore, price};
use crate::base::Run;
use crate::graph::constants::{LEAST_ROWS_A_FEATURE, RIDGE};
use crate::graph::nodes::Node;
use crate::math::linalg::Cholesky;

const SETS_A_JOB: usize = 64;
/// A smaller family is scored as quickly as it is looked up.
const LEAST_PARENTS_KEPT: usize = 4;
const MOST_SETS_KEPT: usize = 1_000_000;

pub(crate) struct BasisBic<'a> {
    nodes: &'a [Node],
    features: Vec<Regressor<'a>>,
    /// Where each node's features are.
    blocks: Vec<Range<usize>>,
    /// For each child, the sets of parents that act together, and where their products are.
    interactions: Vec<Vec<(Vec<usize>, Range<usize>)>>,
    /// The lower triangle of the features' correlations.
    table: Vec<Vec<f64>>,
    /// For each child, the scores of large sets of parents, which a search meets again and again.
    known: Vec<Mutex<HashMap<Vec<usize>, f64>>>,
    rows: usize,
    /// Whether the choice of features used up its share of the time.
    pub(crate) was_hurried: bool,
}

impl<'a> BasisBic<'a> {
    pub(crate) fn new(nodes: &'a [Node], inflation: &Inflation, run: Run<'_>) -> Self {
        let (mut features, mut blocks) = (Vec::new(), Vec::new());
        let embedding = run.share(0.5);
        for block in embed(nodes, inflation, embedding) {
            blocks.push(features.len()..features.len() + block.len());
            features.extend(block);
        }
        let (was_hurried, rows) = (embedding.is_over(), nodes[0].codes.len());
        let table = correlations(&features, 0, rows, run);
        let interactions = vec![Vec::new(); nodes.len()];
        let known = nodes.iter().map(|_| Mutex::default()).collect();
        Self { nodes, features, blocks, interactions, table, known, rows, was_hurried }
    }

    /// Lets each child also depend on the products of a set's indicators, once all are parents.
    pub(crate) fn add_interactions(&mut self, sets: &[Vec<Vec<usize>>], run: Run<'_>) {
        let first = self.features.len();
        self.known.fill_with(Mutex::default);
        for (child, sets) in sets.iter().enumerate() {
            for set in sets {
                let members = set.iter().map(|&node| &self.nodes[node]);
                if let Some(products) = products(members, self.nodes.len()) {
                    let block = self.features.len()..self.features.len() + products.len();
                    self.interactions[child].push((set.clone(), block));
                    self.features.extend(products);
                }
            }
        }
        if self.features.len() > first {
            self.table.extend(correlations(&self.features, first, self.rows, run));
        }
    }

    fn family(&self, child: usize, parents: &[usize], last: &mut Factored) -> f64 {
        let own = self.blocks[child].clone();
        let products = self.interactions[child].iter();
        let products = products.filter(|(set, _)| set.iter().all(|node| parents.contains(node)));
        let blocks = parents.iter().map(|&parent| &self.blocks[parent]);
        let (mut features, mut penalty) = (Vec::with_capacity(32), 0.0);
        for block in blocks.chain(products.map(|(_, block)| block)) {
            features.extend(block.clone());
            penalty += price(self.rows, block.len() * own.len());
        }
        let given = features.len();
        features.extend(own);
        let excess = features.len().saturating_sub(self.rows / LEAST_ROWS_A_FEATURE);
        if excess > 0 && given > 0 {
            return -((excess * self.rows) as f64) * 1e3;
        }
        // Families that are scored in turn begin alike, so most rows of the factor stay.
        let kept = last.features.iter().zip(&features).take_while(|(a, b)| a == b).count();
        for (at, &a) in features.iter().enumerate().skip(kept) {
            let correlation =
                |other: usize| self.table[a.max(features[other])][a.min(features[other])];
            last.factor.set(at, correlation, 1.0 + RIDGE, RIDGE);
        }
        let own = &last.factor.pivots[given..features.len()];
        let unexplained: f64 = own.iter().map(|pivot| pivot.ln()).sum();
        last.features = features;
        -(self.rows as f64) * unexplained - penalty
    }
}

impl LocalScore for BasisBic<'_> {
    fn scores(&self, child: usize, sets: &[Vec<usize>]) -> Vec<f64> {
        let lock = || self.known[child].lock().unwrap_or_else(PoisonError::into_inner);
        if lock().len() * self.known.len() > MOST_SETS_KEPT {
            lock().clear();
        }
        let score = |last: &mut Factored, set: &Vec<usize>| {
            if set.len() < LEAST_PARENTS_KEPT {
                return self.family(child, set, last);
            }
            let mut key = set.clone();
            key.sort_unstable();
            let known = lock().get(&key).copied();
            known.unwrap_or_else(|| {
                let score = self.family(child, set, last);
                *lock().entry(key).or_insert(score)
            })
        };
        sets.par_iter().with_min_len(SETS_A_JOB).map_init(Factored::default, score).collect()
    }

    fn width(&self, node: usize) -> usize {
        self.blocks[node].len()
    }
}

/// Some features, and the factor of their correlations.
#[derive(Default)]
struct Factored {
    features: Vec<usize>,
    factor: Cholesky,
}
