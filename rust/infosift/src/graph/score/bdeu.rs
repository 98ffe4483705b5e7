//! The BDeu score of categorical columns (Heckerman, Geiger and Chickering 1995).

use std::collections::HashMap;
use std::sync::{Mutex, OnceLock, PoisonError};

use rayon::prelude::*;

use super::local::LocalScore;
use crate::count::Contingency;
use crate::graph::constants::PRIOR_ROWS;
use crate::graph::nodes::Node;
use crate::math::log_gamma;
use crate::table::{Column, Table};

/// Work on fewer values than this is not worth handing to another thread.
const LEAST_VALUES_A_JOB: usize = 50_000;
const MOST_SETS_KEPT: usize = 2_000_000;
/// Sums are in whole multiples of this, so that they are the same whichever child counts a set.
const UNIT: f64 = 1.0 / (1_u64 << 26) as f64;

/// The probability of the counts when every table of probabilities has a flat Dirichlet prior.
///
/// A family's score is the evidence of all its columns less that of the parents. Many families
/// share those two sets, so each set's evidence is kept.
///
/// The rows in which the child is skipped do not count, so such a child has sets of its own.
pub(crate) struct Bdeu<'a> {
    nodes: &'a [Node],
    columns: &'a [Column<'a>],
    /// For each column, with it as the target.
    tables: Vec<OnceLock<Table<'a>>>,
    evidence: Mutex<HashMap<Vec<u32>, i64>>,
}

impl<'a> Bdeu<'a> {
    /// Those of the nodes, and then for each node that has skipped rows, which they are.
    pub(crate) fn columns(nodes: &[Node]) -> Vec<Column<'_>> {
        let gaps = nodes.iter().flat_map(|node| &node.skipped_rows);
        nodes.iter().map(|node| &node.coding).chain(gaps).map(|coding| coding.column()).collect()
    }

    pub(crate) fn new(nodes: &'a [Node], columns: &'a [Column<'a>]) -> Self {
        let tables = columns.iter().map(|_| OnceLock::new()).collect();
        Self { nodes, columns, tables, evidence: Mutex::default() }
    }

    fn table(&self, target: usize) -> &Table<'a> {
        let new = || Table::new(self.columns, self.columns[target]).expect("no node is constant");
        self.tables[target].get_or_init(new)
    }

    fn family(
        &self,
        child: usize,
        parents: &[usize],
        [counter, of_gaps]: &mut [Option<Contingency>; 2],
    ) -> f64 {
        // The column that marks the child's skipped rows.
        let gaps_before = || self.nodes[..child].iter().filter(|n| n.skipped.is_some()).count();
        let gaps = self.nodes[child].skipped.map(|_| self.nodes.len() + gaps_before());
        let set = |more: &[Option<usize>]| {
            let all = parents.iter().chain(more.iter().flatten());
            let mut set = Vec::from_iter(all.map(|&node| node as u32));
            set.sort_unstable();
            set
        };
        let sets = [set(&[gaps]), set(&[gaps, Some(child)])];
        let lock = || self.evidence.lock().unwrap_or_else(PoisonError::into_inner);
        if let [Some(without), Some(with)] = sets.each_ref().map(|set| lock().get(set).copied()) {
            return (with - without) as f64 * UNIT;
        }
        let (table, given, levels) = (self.table(child), set(&[]), self.nodes[child].levels());
        let terms = [1, levels].map(|k| Rising::new(PRIOR_ROWS / (table.cells(&given) * k as f64)));
        let mut sums = [0; 2];
        let mut add = |which: usize, counts: &[u64]| {
            sums[which] += counts.iter().map(|&count| terms[which].of(count)).sum::<i64>();
        };
        let counter = counter.get_or_insert_with(|| Contingency::new(table));
        counter.counts(table, &given, |class: Option<usize>, counts: &[u64]| match class {
            Some(class) if class < levels => add(1, counts),
            None if gaps.is_none() => add(0, counts),
            _ => {}
        });
        if let Some(table) = gaps.map(|gaps| self.table(gaps)) {
            let counter = of_gaps.get_or_insert_with(|| Contingency::new(table));
            counter.counts(table, &given, |class: Option<usize>, counts: &[u64]| {
                add(0, if class == Some(0) { counts } else { &[] });
            });
        }
        let mut kept = lock();
        if kept.len() > MOST_SETS_KEPT {
            kept.clear();
        }
        kept.extend(sets.into_iter().zip(sums));
        (sums[1] - sums[0]) as f64 * UNIT
    }
}

impl LocalScore for Bdeu<'_> {
    fn scores(&self, child: usize, sets: &[Vec<usize>]) -> Vec<f64> {
        let jobs =
            sets.par_iter().with_min_len(LEAST_VALUES_A_JOB.div_ceil(self.columns[0].rows()));
        jobs.map_init(Default::default, |counters, set| self.family(child, set, counters)).collect()
    }

    fn width(&self, node: usize) -> usize {
        self.nodes[node].levels() - 1
    }
}

/// Logarithms of the rising factorial a (a + 1) … (a + count − 1), in units.
struct Rising {
    start: f64,
    log_gamma: f64,
    /// For the smallest counts, which are the commonest.
    first: [i64; 8],
}

impl Rising {
    fn new(start: f64) -> Self {
        let (mut first, mut product) = ([0; 8], 1.0);
        for (count, logarithm) in first.iter_mut().enumerate().skip(1) {
            product *= start + (count - 1) as f64;
            *logarithm = (product.ln() / UNIT).round() as i64;
        }
        Self { start, log_gamma: log_gamma(start), first }
    }

    fn of(&self, count: u64) -> i64 {
        self.first.get(count as usize).copied().unwrap_or_else(|| {
            ((log_gamma(self.start + count as f64) - self.log_gamma) / UNIT + 0.5) as i64
        })
    }
}
