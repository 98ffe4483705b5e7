//! What a search needs of a score.

use crate::graph::constants::{FURTHER_COEFFICIENT, LEAST_EDGE_COST};

/// What an edge of so many coefficients costs: BIC's price for the first, and less for the others.
pub(super) fn price(rows: usize, coefficients: usize) -> f64 {
    (rows as f64).ln() / 2.0 + FURTHER_COEFFICIENT * coefficients.saturating_sub(1) as f64
}

/// Minus the log prior odds of the last of so many edges, if every number of edges is equally
/// likely. The first edge is dear, as chance has a try in every pair; later ones are cheaper.
pub(crate) fn edge_cost(pairs: usize, edges: usize) -> f64 {
    let edges = edges.max(1);
    ((pairs + 1).saturating_sub(edges) as f64 / edges as f64).ln().max(LEAST_EDGE_COST)
}

/// A graph's score is the sum of its nodes' scores. Each is the logarithm of a probability of the
/// node's column given its parents, up to a constant for the node.
pub(crate) trait LocalScore: Sync {
    /// The child's score under each set of parents. Sets that begin alike should be adjacent.
    fn scores(&self, child: usize, sets: &[Vec<usize>]) -> Vec<f64>;

    /// An edge has the product of its nodes' widths as its number of coefficients.
    fn width(&self, node: usize) -> usize;

    fn score(&self, child: usize, parents: &[usize]) -> f64 {
        self.scores(child, &[parents.to_vec()])[0]
    }

    /// How much each of `others` would add to the score under `parents`.
    fn gains(&self, child: usize, parents: &[usize], others: &[usize]) -> Vec<f64> {
        let sets: Vec<_> = others.iter().map(|&other| [parents, &[other]].concat()).collect();
        let before = self.score(child, parents);
        self.scores(child, &sets).into_iter().map(|score| score - before).collect()
    }

    /// Those of so many nodes that would add more than `least` as one more parent, best first.
    fn helpful(&self, child: usize, parents: &[usize], nodes: usize, least: f64) -> Vec<usize> {
        let others = Vec::from_iter((0..nodes).filter(|n| *n != child && !parents.contains(n)));
        let mut gains = Vec::from_iter(self.gains(child, parents, &others).into_iter().zip(others));
        gains.retain(|&(gain, _)| gain > least);
        gains.sort_by(|a, b| b.0.total_cmp(&a.0));
        gains.into_iter().map(|(_, node)| node).collect()
    }
}
