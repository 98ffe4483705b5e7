//! Allows for rows that hold less evidence than their number says, by raising the price of edges.
//!
//! The price is the same both ways round, so equivalent graphs still score the same.

use rayon::prelude::*;

use super::features::leading;
use super::local::{LocalScore, price};
use crate::base::Run;
use crate::coding::{Coding, Kind, Screen};
use crate::graph::constants::{
    CHANGES_LEVEL, EASING_LEVEL, LEAST_NEW_SHARE, LEAST_ROWS, MOST_HELD_FIXED,
};
use crate::graph::nodes::Node;
use crate::graph::structure::{Dag, arrows};
use crate::math::Series;
use crate::math::chi_square::tail;
use crate::math::linalg::{difference, dot, extend_basis, remove_span};

/// For each pair of nodes, how many rows hold the evidence of one. Empty if that is 1 for all.
#[derive(Default)]
pub(crate) struct Inflation(Vec<Vec<f64>>);

impl Inflation {
    /// A pair for which there is no time holds no evidence. Among lagged copies the order of the
    /// rows costs nothing, as a column's past is there to explain its slowness.
    pub(crate) fn new(nodes: &[Node], screen: &Screen<'_>, run: Run<'_>) -> Self {
        let is_lagged = nodes.iter().any(|node| node.lag > 0);
        let rows = screen.table.rows() as f64;
        let is_serial = |node: &Node| !run.is_over() && screen.series(node.columns[0]).is_some();
        let serial = nodes.par_iter().filter(|node| !is_lagged && is_serial(node)).count();
        let gappy = nodes.iter().filter(|node| node.skipped.is_some()).count();
        if serial == 0 && gappy < 2 && screen.units.is_none() {
            return Self::default();
        }
        let within = |node| screen.units.as_ref().map_or(0.0, |units| likeness(node, units));
        let within: Vec<_> = nodes.par_iter().map(within).collect();
        let is_imputed = nodes.iter().any(Node::is_numeric);
        let of_pair = |a: usize, b: usize| match shared_gaps(&nodes[a], &nodes[b]) {
            Some(of_gaps) => {
                let [x, y] = [a, b].map(|node| nodes[node].columns[0]);
                let of_order = if is_lagged { 1.0 } else { screen.inflation(x, y) };
                of_order * (1.0 + within[a] * within[b]) * if is_imputed { of_gaps } else { 1.0 }
            }
            None => rows * rows,
        };
        let in_time = |a, b| if run.is_over() { rows * rows } else { of_pair(a, b) };
        let row = |a| (0..a).map(|b| in_time(a, b)).collect();
        Self((0..nodes.len()).into_par_iter().map(row).collect())
    }

    /// For a random share of the rows, each of which has that much fewer like it. The pairs that
    /// `found` joins have shown their link, and pay the plain price.
    pub(crate) fn thinned(&self, share: f64, found: &Dag) -> Self {
        let row = |row: &Vec<f64>| row.iter().map(|factor| 1.0 + (factor - 1.0) * share).collect();
        let mut factors: Vec<Vec<f64>> = self.0.iter().map(row).collect();
        for (a, b) in arrows(found).filter(|_| !self.is_none()) {
            factors[a.max(b)][a.min(b)] = 1.0;
        }
        Self(factors)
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
    let mut most = 0.0_f64;
    for feature in leading(node, usize::MAX) {
        let mut values = feature.values(0..rows);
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
    pub(crate) nodes: &'a [Node],
    pub(crate) edge_cost: f64,
}

impl Deflated<'_> {
    pub(crate) fn rows(&self) -> usize {
        self.nodes[0].codes.len()
    }

    /// What an edge pays beyond its plain price.
    fn surcharge(&self, a: usize, b: usize) -> f64 {
        let price = price(self.rows(), self.width(a) * self.width(b)) + self.edge_cost;
        (self.inflation.of(a, b) - 1.0) * price
    }

    /// Of the likelihood ratio test of the arrow a → b, if so many rows hold the evidence of one.
    pub(crate) fn pvalue(&self, a: usize, b: usize, given: &[usize], inflation: f64) -> f64 {
        let degrees = self.width(a) * self.width(b);
        let fit = self.score.gains(b, given, &[a])[0] + price(self.rows(), degrees);
        tail(2.0 * fit / inflation, degrees as f64)
    }

    /// The inflation that is left, if one more parent plainly helps in spite of the slowness of the
    /// residuals. A real cause makes its effect as slow as itself, so that is not held against it.
    pub(crate) fn shows(&self, child: usize, given: &[usize], parent: usize) -> Option<f64> {
        let (nodes, rows) = (self.nodes, self.rows());
        let features =
            |at: usize| leading(&nodes[at], nodes.len()).into_iter().map(|f| f.values(0..rows));
        let mut units = vec![vec![(rows as f64).sqrt().recip(); rows]];
        let mut left = Vec::from_iter(features(child).take(MOST_HELD_FIXED));
        let [(held, before), (all, after)] = [given, &[parent]].map(|more| {
            let all = more.iter().flat_map(|&node| features(node));
            all.for_each(|values| extend_basis(&mut units, values, LEAST_NEW_SHARE));
            remove_span(&mut left, &units);
            (units.len(), left.clone())
        });
        let (mut inflation, mut chi_square, mut changes_agree) = (1.0_f64, 0.0, false);
        for (before, after) in before.into_iter().zip(after) {
            chi_square += rows as f64 * (dot(&before, &before) / dot(&after, &after)).ln();
            let fit = difference(&before, &after);
            let [fit, before, after] = [fit, before, after].map(Series::new);
            inflation = inflation.max(fit.inflation_of_fit(&after));
            changes_agree |= fit.is_linked(&before, CHANGES_LEVEL);
        }
        // The score's own test pays for the child's curves. A factor of few values need not, as it
        // cannot follow a trend by chance as closely as a slow number can.
        let is_factor = nodes[parent].kind != Kind::Numeric;
        let plain = tail(chi_square / inflation, (left.len() * (all - held)) as f64);
        let pvalue = self.pvalue(parent, child, given, inflation);
        let is_shown = changes_agree || pvalue < EASING_LEVEL || is_factor && plain < EASING_LEVEL;
        is_shown.then_some(inflation)
    }

    /// A column may be slow only through those that it is plainly linked to. If what they leave of
    /// it shows one more link, the pair no longer pays for the order of the rows.
    pub(crate) fn eased(&self, screen: &Screen<'_>, run: Run<'_>) -> Inflation {
        let (nodes, mut factors) = (self.nodes, self.inflation.0.clone());
        let column = |node: usize| nodes[node].columns[0];
        let count = if nodes.iter().any(|node| node.lag > 0) { 0 } else { factors.len() };
        let shown = |child: usize| {
            let mut given = self.helpful(child, &[], count, self.edge_cost);
            given.truncate(MOST_HELD_FIXED);
            let others = (0..count).filter(|node| !given.is_empty() && !given.contains(node));
            let others = Vec::from_iter(others.filter(|&at| self.inflation.of(at, child) > 1.0));
            let gains = self.score.gains(child, &given, &others);
            let is_shown = |&(node, gain): &(usize, f64)| {
                (0.0..self.surcharge(node, child)).contains(&(gain - self.edge_cost))
                    && !run.is_over()
                    && self.shows(child, &given, node).is_some()
            };
            let shown = others.into_iter().zip(gains).filter(is_shown);
            Vec::from_iter(shown.map(|(node, _)| (node.max(child), node.min(child))))
        };
        let is_serial = |&at: &usize| !run.is_over() && screen.series(column(at)).is_some();
        let serial = (0..count).into_par_iter().filter(is_serial);
        for (a, b) in serial.map(shown).collect::<Vec<_>>().concat() {
            factors[a][b] = self.inflation.of(a, b) / screen.inflation(column(a), column(b));
        }
        Inflation(factors)
    }
}

impl LocalScore for Deflated<'_> {
    fn scores(&self, child: usize, sets: &[Vec<usize>]) -> Vec<f64> {
        let mut scores = self.score.scores(child, sets);
        for (score, set) in scores.iter_mut().zip(sets).filter(|_| !self.inflation.is_none()) {
            *score -= set.iter().map(|&parent| self.surcharge(parent, child)).sum::<f64>();
        }
        scores
    }

    fn width(&self, node: usize) -> usize {
        self.score.width(node)
    }
}
