//! Directed acyclic graphs.

use std::collections::BTreeSet;

use crate::graph::constants::DENSE_SQUARES;

/// Each node's parents, in rising order.
pub(crate) type Dag = Vec<Vec<usize>>;

/// For each child, the sets of parents that act only together.
pub(crate) type Interactions = Vec<Vec<Vec<usize>>>;

pub(crate) fn without(nodes: &[usize], node: usize) -> Vec<usize> {
    nodes.iter().copied().filter(|&other| other != node).collect()
}

/// Each (parent, child).
pub(crate) fn arrows(dag: &Dag) -> impl Iterator<Item = (usize, usize)> + '_ {
    (0..dag.len()).flat_map(|child| dag[child].iter().map(move |&parent| (parent, child)))
}

/// Whether arrows lead from `ancestor` to `node`, or they are the same.
pub(crate) fn is_ancestor<P>(parents: &[P], ancestor: usize, node: usize) -> bool
where
    for<'p> &'p P: IntoIterator<Item = &'p usize>,
{
    let (mut seen, mut stack) = (BTreeSet::from([node]), vec![node]);
    while let Some(node) = stack.pop() {
        stack.extend((&parents[node]).into_iter().filter(|&&parent| seen.insert(parent)));
    }
    seen.contains(&ancestor)
}

/// The sum of the squares of the numbers of parents, which is the work of testing every arrow.
pub(crate) fn squares(dag: &Dag) -> usize {
    dag.iter().map(|parents| parents.len().pow(2)).sum()
}

pub(crate) fn is_dense(dag: &Dag) -> bool {
    squares(dag) > DENSE_SQUARES * dag.len()
}
