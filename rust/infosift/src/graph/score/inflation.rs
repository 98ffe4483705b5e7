//! Allows for rows that hold less evidence than their number says, by raising the price of edges.
//!
//! The price is the same both ways round, so equivalent graphs still score the same.

use rayon::prelude::*;

use super::features::leading;
use super::local::{LocalScore, price};
use crate::base::{Error, Run};
use crate::coding::{Coding, Screen};
use crate::graph::constants::{EASING_LEVEL, LEAST_ROWS, MOST_HELD_FIXED};
use crate::graph::edge_tests::{EdgeTests, Independence};
use crate::graph::nodes::Node;
use crate::math::linalg::dot;

/// For each pair of nodes, how many rows hold the evidence of one. Empty if that is 1 for all.
#[derive(Default)]
pub(crate) struct Inflation(Vec<Vec<f64>>);

impl Inflation {
    /// A pair for which there is no time holds no evidence.
    pub(crate) fn new(nodes: &[Node], screen: &Screen<'_>, run: Run<'_>) -> Self {
        let rows = screen.table.rows() as f64;
        let is_serial = |node: &Node| !run.is_over() && screen.series(node.columns[0]).is_some();
        let serial = nodes.par_iter().filter(|node| is_serial(node)).count();
        let gappy = nodes.iter().filter(|node| node.skipped.is_some()).count();
        if serial < 2 && gappy < 2 && screen.units.is_none() {
            return Self::default();
        }
        let within = |node| screen.units.as_ref().map_or(0.0, |units| likeness(node, units));
        let within: Vec<_> = nodes.par_iter().map(within).collect();
        let is_imputed = nodes.iter().any(Node::is_numeric);
        let of_pair = |a: usize, b: usize| match shared_gaps(&nodes[a], &nodes[b]) {
            Some(of_gaps) => {
                let of_order = screen.inflation(nodes[a].columns[0], nodes[b].columns[0]);
                of_order * (1.0 + within[a] * within[b]) * if is_imputed { of_gaps } else { 1.0 }
            }
            None => rows * rows,
        };
        let in_time = |a, b| if run.is_over() { rows * rows } else { of_pair(a, b) };
        let row = |a| (0..a).map(|b| in_time(a, b)).collect();
        Self((0..nodes.len()).into_par_iter().map(row).collect())
    }

    pub(crate) fn is_none(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn of(&self, a: usize, b: usize) -> f64 {
        self.0.get(a.max(b)).and_then(|row| row.get(a.min(b))).map_or(1.0, |&factor| factor)
    }
}

/// The correlation of rows within a unit, times the root of a row's mean number of mates. One
/// plus the product of two of these is the design effect of a correlation.
fn likeness(node: &Node, units: &Coding) -> f64 {
    let (rows, codes) = (node.codes.len(), units.indices());
    let pairs: f64 = units.sizes().into_iter().map(|m| f64::from(m) * f64::from(m - 1)).sum();
    let (mut values, mut most) = (Vec::new(), 0.0_f64);
    for feature in leading(node, usize::MAX) {
        feature.fill(0..rows, &mut values);
        let mean = values.iter().sum::<f64>() / rows as f64;
        values.iter_mut().for_each(|value| *value -= mean);
        let mut sums = vec![0.0; units.levels];
        values.iter().zip(&codes).for_each(|(value, &unit)| sums[unit as usize] += value);
        most = most.max(dot(&sums, &sums) / dot(&values, &values) - 1.0);
    }
    most * (rows as f64 / pairs.max(1.0)).sqrt()
}

/// A gap is scored as the mean, so two columns that are missing together have a correlation
/// that rests on fewer rows. `None` if too few rows have both.
fn shared_gaps(a: &Node, b: &Node) -> Option<f64> {
    let Some((gap_a, gap_b)) = a.skipped.zip(b.skipped) else { return Some(1.0) };
    let mut present = [0_u32; 3];
    for (has_a, has_b) in a.codes.iter().zip(&b.codes).map(|(&a, &b)| (a != gap_a, b != gap_b)) {
        let has = [has_a, has_b, has_a & has_b];
        present.iter_mut().zip(has).for_each(|(rows, has)| *rows += u32::from(has));
    }
    let [in_a, in_b, in_both] = present.map(f64::from);
    (in_both >= LEAST_ROWS as f64)
        .then(|| (a.codes.len() as f64 * in_both / (in_a * in_b)).max(1.0))
}

/// A score in which each edge pays its price as many times as its evidence is inflated.
#[derive(Clone, Copy)]
pub(crate) struct Deflated<'a> {
    pub(crate) score: &'a dyn LocalScore,
    pub(crate) inflation: &'a Inflation,
    pub(crate) rows: usize,
    pub(crate) edge_cost: f64,
}

impl Deflated<'_> {
    fn price(&self, a: usize, b: usize) -> f64 {
        price(self.rows, self.width(a) * self.width(b)) + self.edge_cost
    }

    /// A column may be slow only through those that it is plainly linked to. If a test that holds
    /// them fixed shows one more link, the pair no longer pays for the order of the rows.
    pub(crate) fn eased(&self, tests: &EdgeTests<'_>) -> Result<Inflation, Error> {
        let (mut factors, screen) = (self.inflation.0.clone(), &tests.tester.screen);
        let column = |node: usize| tests.nodes[node].columns[0];
        let count = factors.len();
        let shown = |child: usize| {
            let mut others = Vec::from_iter((0..count).filter(|&node| node != child));
            let mut plain =
                Vec::from_iter(self.gains(child, &[], &others).into_iter().zip(&others));
            plain.retain(|&(gain, _)| gain > self.edge_cost);
            plain.sort_by(|a, b| b.0.total_cmp(&a.0));
            let given = Vec::from_iter(plain.iter().take(MOST_HELD_FIXED).map(|&(_, &node)| node));
            others.retain(|&node| {
                !given.is_empty() && !given.contains(&node) && self.inflation.of(node, child) > 1.0
            });
            let (gains, mut shown) = (self.score.gains(child, &given, &others), Vec::new());
            for (node, gain) in others.into_iter().zip(gains) {
                let surcharge = (self.inflation.of(node, child) - 1.0) * self.price(node, child);
                if (0.0..surcharge).contains(&(gain - self.edge_cost))
                    && tests.test(node, child, &given)?.is_some_and(|o| o.pvalue < EASING_LEVEL)
                {
                    shown.push((node.max(child), node.min(child)));
                }
            }
            Ok(shown)
        };
        let serial = (0..count).into_par_iter().filter(|&at| screen.series(column(at)).is_some());
        for (a, b) in serial.map(shown).collect::<Result<Vec<_>, Error>>()?.concat() {
            factors[a][b] = self.inflation.of(a, b) / screen.inflation(column(a), column(b));
        }
        Ok(Inflation(factors))
    }
}

impl LocalScore for Deflated<'_> {
    fn scores(&self, child: usize, sets: &[Vec<usize>]) -> Vec<f64> {
        let surcharge = |&at: &usize| (self.inflation.of(at, child) - 1.0) * self.price(at, child);
        let mut scores = self.score.scores(child, sets);
        for (score, set) in scores.iter_mut().zip(sets).filter(|_| !self.inflation.is_none()) {
            *score -= set.iter().map(surcharge).sum::<f64>();
        }
        scores
    }

    fn width(&self, node: usize) -> usize {
        self.score.width(node)
    }

    fn affordable_sets(&self) -> usize {
        self.score.affordable_sets()
    }
}
