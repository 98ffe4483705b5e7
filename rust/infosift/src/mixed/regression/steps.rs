//! Terms for thresholds: steps at the values that best split a residual, and their products.

use crate::math::Order;
use crate::math::linalg::{difference, dot, gram, product, single, unit_length};
use crate::math::series::sum;
use crate::mixed::constants::{CLOSE_COLUMNS, MOST_DIFFERENCES, TREE_DEPTH};

/// A quantity along which steps are sought.
#[derive(Debug)]
pub(crate) struct Direction {
    pub(crate) values: Vec<f32>,
    /// The rows that have a value, from the least to the greatest.
    pub(crate) ascending: Vec<u32>,
}

impl Direction {
    pub(super) fn new(values: &[f64]) -> Self {
        Self { values: single(values), ascending: Order::new(values).present_rows().collect() }
    }

    /// The best cut among these of its rows, where `residual` has this mean.
    fn cut(&self, ascending: &[u32], residual: &[f64], mean: f64) -> Cut<'_> {
        let (rows, mut sum, mut best) = (ascending.len() as f64, 0.0, (0.0, f32::INFINITY));
        for (below, pair) in (1u32..).zip(ascending.windows(2)) {
            let [row, next] = [pair[0] as usize, pair[1] as usize];
            sum += residual[row] - mean;
            let variance = f64::from(below) * (rows - f64::from(below));
            if sum * sum > best.0 * variance && self.values[row] < self.values[next] {
                best = (sum * sum / variance, self.values[row]);
            }
        }
        Cut { values: &self.values, gain: best.0 * rows, at: best.1 }
    }
}

#[derive(Clone, Copy)]
struct Cut<'a> {
    values: &'a [f32],
    /// By how much a mean for each side lowers the sum of squares.
    gain: f64,
    /// The highest value of the lower side.
    at: f32,
}

impl Cut<'_> {
    fn step(self) -> Vec<f32> {
        self.values.iter().map(|&value| f32::from(value > self.at)).collect()
    }
}

/// A hinge and a step at the best cut, if that gains half of `least`, and the best step of each other
/// line that gains `least`. With `in_boxes`, also the boxes of a small tree and a chessboard.
pub(crate) fn steps(
    lines: &[&Direction],
    residual: &[f64],
    least: f64,
    in_boxes: bool,
) -> Vec<Vec<f32>> {
    let mut terms = if in_boxes { chessboard(lines, residual, least) } else { Vec::new() };
    let cuts = Vec::from_iter(lines.iter().map(|line| line.cut(&line.ascending, residual, 0.0)));
    let best = cuts.iter().copied().max_by(|a, b| a.gain.total_cmp(&b.gain));
    let Some(best) = best.filter(|best| 2.0 * best.gain > least) else { return terms };
    terms.push(best.values.iter().map(|value| (value - best.at).max(0.0)).collect());
    terms.extend(cuts.iter().filter(|cut| cut.gain >= least.min(best.gain)).map(|cut| cut.step()));
    if in_boxes && best.gain > least {
        let orders = Vec::from_iter(lines.iter().map(|line| line.ascending.clone()));
        Tree { lines, residual, least }.grow(orders, best, TREE_DEPTH - 1, &mut terms);
    }
    terms
}

struct Tree<'a> {
    lines: &'a [&'a Direction],
    residual: &'a [f64],
    least: f64,
}

impl Tree<'_> {
    /// Parts some rows, which come in the order of each line, and cuts each part again.
    fn grow(
        &self,
        mut lower: Vec<Vec<u32>>,
        cut: Cut<'_>,
        depth: usize,
        boxes: &mut Vec<Vec<f32>>,
    ) {
        let upper = Vec::from_iter(lower.iter_mut().map(|order| {
            let (mut upper, mut above) = (vec![0; order.len()], 0);
            for place in 0..order.len() {
                let row = order[place];
                (order[place - above], upper[above]) = (row, row);
                above += usize::from(cut.values[row as usize] > cut.at);
            }
            order.truncate(order.len() - above);
            upper.truncate(above);
            upper
        }));
        for orders in [lower, upper] {
            let Some(rows) = orders.iter().max_by_key(|order| order.len()) else { continue };
            let sum: f64 = rows.iter().map(|&row| self.residual[row as usize]).sum();
            let each = self.lines.iter().zip(&orders);
            let cuts =
                each.map(|(line, order)| line.cut(order, self.residual, sum / rows.len() as f64));
            let best = cuts.max_by(|a, b| a.gain.total_cmp(&b.gain));
            let Some(cut) = best.filter(|cut| cut.gain > self.least) else { continue };
            let mut sides = [(); 2].map(|()| vec![0.0; self.residual.len()]);
            for row in rows.iter().map(|&row| row as usize) {
                sides[usize::from(cut.values[row] > cut.at)][row] = 1.0;
            }
            boxes.extend(sides);
            if depth > 1 {
                self.grow(orders, cut, depth - 1, boxes);
            }
        }
    }
}

/// Two steps, their product, and each one's product with the other's line, which no single cut shows.
/// The search starts from the two lines whose halves gain most in this way, if that is over `least`.
fn chessboard(lines: &[&Direction], residual: &[f64], least: f64) -> Vec<Vec<f32>> {
    let signs = |cut: Cut<'_>| Vec::from_iter(cut.step().iter().map(|&s| f64::from(2.0 * s - 1.0)));
    let middles = Vec::from_iter(lines.iter().map(|&Direction { values, ascending }| {
        signs(Cut { values, gain: 0.0, at: values[ascending[ascending.len() / 2] as usize] })
    }));
    let pairs = (0..lines.len()).flat_map(|a| {
        let (turned, middles) = (product(&middles[a], residual), &middles);
        (0..a).map(move |b| (dot(&turned, &middles[b]).powi(2), a, b))
    });
    let best = pairs.max_by(|p, q| p.0.total_cmp(&q.0));
    let Some((_, a, b)) = best.filter(|best| best.0 > least * residual.len() as f64) else {
        return Vec::new();
    };
    let cut = |line: usize, other: &[f64]| {
        let turned = product(other, residual);
        lines[line].cut(&lines[line].ascending, &turned, sum(&turned) / turned.len() as f64)
    };
    let second = cut(b, &signs(cut(a, &middles[b])));
    let first = cut(a, &signs(second));
    let times =
        |cut: Cut<'_>, by: &[f32]| cut.step().iter().zip(by).map(|(step, by)| step * by).collect();
    let board = single(&product(&signs(first), &signs(second)));
    vec![
        first.step(),
        second.step(),
        board,
        times(first, second.values),
        times(second, first.values),
    ]
}

/// The differences between standardised columns, as a rule often asks which of two is the greater.
/// Among many columns only those that follow each other closely are compared.
pub(super) fn differences<'a>(columns: impl Iterator<Item = &'a [f64]>) -> Vec<Direction> {
    let standardised = |values: &[f64]| {
        let mean = sum(values) / values.len() as f64;
        unit_length(values.iter().map(|value| value - mean).collect())
    };
    let units = Vec::from_iter(columns.filter_map(standardised));
    let correlations = gram(&units);
    let mut pairs = Vec::from_iter((0..units.len()).flat_map(|a| (0..a).map(move |b| (a, b))));
    if pairs.len() > MOST_DIFFERENCES {
        pairs.retain(|&(a, b)| correlations[a][b] > CLOSE_COLUMNS);
        pairs.sort_by(|p, q| correlations[q.0][q.1].total_cmp(&correlations[p.0][p.1]));
    }
    let line = |(a, b): (usize, usize)| Direction::new(&difference(&units[a], &units[b]));
    pairs.into_iter().take(MOST_DIFFERENCES).map(line).collect()
}
