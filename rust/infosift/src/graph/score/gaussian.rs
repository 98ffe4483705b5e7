//! A BIC for any mix of columns: that of a normal model of their features.
//!
//! The idea is the basis-function BIC of Ramsey and Andrews. The likelihood of a family is a ratio
//! of two determinants and the penalty is a sum over edges, so equivalent graphs score the same.

use std::ops::Range;

use rayon::prelude::*;

use super::embedding::{embed, frequent_codes};
use super::features::{Feature, correlations};
use super::local::LocalScore;
use crate::base::Run;
use crate::graph::nodes::Node;
use crate::math::linalg::dot;

/// Added to each feature's variance, so that a column which others determine has a finite score.
const RIDGE: f64 = 1e-6;
/// A family with fewer rows than this for each feature would fit noise.
const LEAST_ROWS_A_FEATURE: usize = 4;
/// The most features that stand for one interaction.
const MOST_PRODUCTS: usize = 32;
const SETS_A_JOB: usize = 64;
const RESTART_SETS: usize = 200_000;
/// The price of each coefficient of an edge but the first. Chance gains a third of it on average.
const FURTHER_COEFFICIENT: f64 = 1.5;

pub(crate) struct BasisBic<'a> {
    nodes: &'a [Node<'a>],
    features: Vec<Feature<'a>>,
    /// Where each node's features are.
    blocks: Vec<Range<usize>>,
    /// For each child, the sets of parents that act together, and where their products are.
    interactions: Vec<Vec<(Vec<usize>, Range<usize>)>>,
    /// The lower triangle of the features' correlations.
    table: Vec<Vec<f64>>,
    rows: usize,
    /// Whether the choice of features used up its share of the time.
    pub(crate) was_hurried: bool,
}

impl<'a> BasisBic<'a> {
    pub(crate) fn new(nodes: &'a [Node<'a>], run: Run<'_>) -> Self {
        let (mut features, mut blocks) = (Vec::new(), Vec::new());
        let embedding = run.share(0.5);
        for block in embed(nodes, embedding) {
            blocks.push(features.len()..features.len() + block.len());
            features.extend(block);
        }
        let was_hurried = embedding.is_over();
        let rows = nodes[0].codes.len();
        let table = correlations(&Vec::from_iter(&features), 0, rows, run);
        Self {
            nodes,
            features,
            blocks,
            interactions: vec![Vec::new(); nodes.len()],
            table,
            rows,
            was_hurried,
        }
    }

    /// The categorical columns in which over a twentieth of the rows have no indicator.
    pub(crate) fn pooled(&self) -> Vec<usize> {
        let is_pooled = |node: &Node<'_>| {
            !node.is_numeric() && 20 * frequent_codes(node, self.nodes.len()).1 > self.rows.max(200)
        };
        (0..self.nodes.len()).filter(|&node| is_pooled(&self.nodes[node])).collect()
    }

    /// Lets each child also depend on the products of a set's indicators, once all are parents.
    pub(crate) fn add_interactions(&mut self, sets: &[Vec<Vec<usize>>], run: Run<'_>) {
        let first = self.features.len();
        for (child, sets) in sets.iter().enumerate() {
            for set in sets {
                let mut products = vec![Vec::new()];
                for node in set.iter().map(|&node| &self.nodes[node]) {
                    let codes = frequent_codes(node, self.nodes.len()).0;
                    let extended = codes.iter().flat_map(|&code| {
                        products.iter().map(move |p| [p, &[(&node.codes[..], code)][..]].concat())
                    });
                    let extended: Vec<_> = extended.collect();
                    products.extend(extended);
                }
                products.retain(|factors| factors.len() > 1);
                if products.len() <= MOST_PRODUCTS {
                    let block = self.features.len()..self.features.len() + products.len();
                    self.interactions[child].push((set.clone(), block));
                    self.features.extend(products.into_iter().map(Feature::Indicator));
                }
            }
        }
        if self.features.len() > first {
            let added = correlations(&Vec::from_iter(&self.features), first, self.rows, run);
            self.table.extend(added);
        }
    }

    /// What a block of features costs as a child's parent: BIC's price for the first coefficient.
    fn penalty(&self, coefficients: usize) -> f64 {
        (self.rows as f64).ln() / 2.0 + FURTHER_COEFFICIENT * coefficients.saturating_sub(1) as f64
    }

    fn family(&self, child: usize, parents: &[usize], factor: &mut Cholesky) -> f64 {
        let own = self.blocks[child].clone();
        let products = self.interactions[child].iter();
        let products = products.filter(|(set, _)| set.iter().all(|node| parents.contains(node)));
        let blocks = parents.iter().map(|&parent| &self.blocks[parent]);
        let (mut features, mut penalty) = (Vec::with_capacity(32), 0.0);
        for block in blocks.chain(products.map(|(_, block)| block)) {
            features.extend(block.clone());
            penalty += self.penalty(block.len() * own.len());
        }
        let given = features.len();
        features.extend(own);
        let excess = features.len().saturating_sub(self.rows / LEAST_ROWS_A_FEATURE);
        if excess > 0 && given > 0 {
            return -((excess * self.rows) as f64) * 1e3;
        }
        factor.become_that_of(&features, &self.table);
        let unexplained: f64 = factor.pivots[given..].iter().map(|pivot| pivot.ln()).sum();
        -(self.rows as f64) * unexplained - penalty
    }
}

impl LocalScore for BasisBic<'_> {
    fn scores(&self, child: usize, sets: &[Vec<usize>]) -> Vec<f64> {
        (sets.par_iter().with_min_len(SETS_A_JOB))
            .map_init(Cholesky::default, |factor, set| self.family(child, set, factor))
            .collect()
    }

    fn affordable_sets(&self) -> usize {
        RESTART_SETS
    }
}

/// The Cholesky factor of some features' correlations.
#[derive(Default)]
struct Cholesky {
    features: Vec<usize>,
    /// The entries left of the diagonal, row after row.
    below: Vec<f64>,
    /// The diagonal: each feature's deviation given those before it.
    pivots: Vec<f64>,
}

impl Cholesky {
    /// Keeps the rows of the features that both lists begin with.
    fn become_that_of(&mut self, features: &[usize], table: &[Vec<f64>]) {
        let start = |row: usize| row * row.saturating_sub(1) / 2;
        let kept = self.features.iter().zip(features).take_while(|(a, b)| a == b).count();
        self.features.truncate(kept);
        self.pivots.truncate(kept);
        self.below.resize(start(features.len()), 0.0);
        for (i, &feature) in features.iter().enumerate().skip(kept) {
            let (above, row) = self.below[..start(i + 1)].split_at_mut(start(i));
            for (j, &other) in self.features.iter().enumerate() {
                let shared = dot(&row[..j], &above[start(j)..start(j + 1)]);
                row[j] = (table[feature.max(other)][feature.min(other)] - shared) / self.pivots[j];
            }
            self.pivots.push((1.0 + RIDGE - dot(row, row)).max(RIDGE).sqrt());
            self.features.push(feature);
        }
    }
}
