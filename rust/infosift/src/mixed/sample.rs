//! X, Y and Z as the estimators take them: joint categories, and ranks without ties.

use rayon::prelude::*;

use super::categories::Categories;
use super::options::Transform;
use super::row_order::row_order;
use super::variate::{Sets, joint_categories, on_rows, varies};
use crate::base::Stream;
use crate::coding::gather;
use crate::math::ranks::{Order, normal_draws};

/// Several columns as one: their joint category, and an axis for each numeric column.
#[derive(Debug, Clone)]
pub(super) struct VariableSet<A = Vec<f64>> {
    pub(super) categories: Categories,
    pub(super) axes: Vec<A>,
}

impl<A: Clone + Sync> VariableSet<A> {
    pub(super) fn joined(sets: &[&Self]) -> Self {
        let split = |joint: Categories, set: &&Self| joint.split(&set.categories.codes);
        Self {
            categories: sets[1..].iter().fold(sets[0].categories.clone(), split),
            axes: sets.iter().flat_map(|set| set.axes.clone()).collect(),
        }
    }

    pub(super) fn rows(&self) -> usize {
        self.categories.codes.len()
    }

    pub(super) fn is_constant(&self) -> bool {
        self.axes.is_empty() && self.categories.count == 1
    }

    pub(super) fn map<B: Send>(&self, convert: impl Fn(&A) -> B + Sync) -> VariableSet<B> {
        let axes = self.axes.par_iter().map(&convert).collect();
        VariableSet { categories: self.categories.clone(), axes }
    }
}

impl<T: Copy> VariableSet<Vec<T>> {
    /// The set in which each row has its source's values. Some categories may no longer occur.
    pub(super) fn moved(&self, sources: &[u32]) -> Self {
        let codes = gather(&self.categories.codes, sources);
        let axes = self.axes.iter().map(|axis| gather(axis, sources)).collect();
        Self { categories: Categories { codes, ..self.categories }, axes }
    }
}

/// A numeric column that is not constant.
#[derive(Debug, Clone)]
pub(super) struct Ranking {
    pub(super) values: Vec<f64>,
    /// Each of 0..n once. Missing values have the highest.
    pub(super) ranks: Vec<u32>,
    /// Tells the column's random streams from those of the others.
    number: usize,
}

impl Ranking {
    pub(super) fn transformed(&self, transform: Transform, seed: u64) -> Vec<f64> {
        match transform {
            Transform::Auto => {
                normal_draws(&self.ranks, &mut Stream::Draws(self.number).open(seed))
            }
            Transform::Raw => self.values.clone(),
            Transform::Rank => self.ranks.iter().map(|&rank| f64::from(rank + 1)).collect(),
        }
    }
}

/// The sets in a form that neither a shuffle of the rows nor a swap of X and Y changes.
pub(super) fn canonical(sets: &Sets, seed: u64) -> [VariableSet<Ranking>; 3] {
    ranked(&on_rows(sets, &row_order(&sets.concat())), true, seed)
}

/// If they `may_swap`, the side with fewer categories becomes X: regression frees it best from Z.
pub(super) fn ranked(sets: &Sets, may_swap: bool, seed: u64) -> [VariableSet<Ranking>; 3] {
    let rows = sets[0][0].variable().rows();
    let mut sets = sets.each_ref().map(|set| {
        let numeric = set.par_iter().filter_map(|column| column.numbers().filter(|v| varies(v)));
        let orders = numeric.map(|values| (Order::new(values), values));
        let mut axes: Vec<_> = orders.map(|(order, v)| (order.fingerprint(), order, v)).collect();
        axes.sort_by_key(|axis| axis.0);
        VariableSet { categories: joint_categories(set, rows), axes }
    });
    let contents = |VariableSet { categories, axes }: &VariableSet<(u64, Order, &[f64])>| {
        (categories.count, Vec::from_iter(axes.iter().map(|axis| axis.0)), categories.fingerprint())
    };
    if may_swap && contents(&sets[1]) < contents(&sets[0]) {
        sets.swap(0, 1);
    }

    let mut numbers = 0..;
    sets.map(|set| {
        let axes = set.axes.into_iter().zip(&mut numbers).map(|((_, order, values), number)| {
            let ranks = order.ranks(&mut Stream::Ties(number).open(seed));
            Ranking { values: values.to_vec(), ranks, number }
        });
        VariableSet { categories: set.categories, axes: axes.collect() }
    })
}
