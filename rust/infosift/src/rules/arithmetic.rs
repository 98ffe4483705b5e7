//! The sums, products and orders of dates that nearly all rows of a table obey.
//!
//! A difference of two is a sum, and a quotient a product, with its columns in another order.

use std::collections::HashSet;

use rayon::prelude::*;

use super::constants::{
    DOUBLE, LEAST_ROUNDED_STEPS, LEAST_WITNESSES, MOST_BROKEN, MOST_FIXED_DECIMALS, MOST_MISSES,
    NEAR_FOR_THREE, NEAR_FOR_TWO, PROBES, SAMPLE_ROWS, SINGLE, WITNESSES_PER_BROKEN,
};
use crate::base::Run;
use crate::coding::NamedColumn;
use crate::math::{mix, sort_key, tally};

/// What the columns of a [`Relation`] obey.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Form {
    /// The first is the sum of the others.
    Sum,
    /// The first is the product of the other two, which may be one column twice.
    Product,
    /// The first is no later than the second.
    Order,
}

/// An equation or an order between columns.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Relation {
    /// What they obey.
    pub form: Form,
    /// Their positions in the table.
    pub columns: Vec<usize>,
    /// For each column of an equation, how far rounding may have moved its values.
    pub rounding: Vec<f64>,
    /// The two sides may also differ by this share of the first column and of a sum's terms.
    pub relative: f64,
    /// So many of a sum's last terms are subtracted.
    pub subtracted: usize,
}

impl Relation {
    /// Whether a row breaks it, or `None` if the row lacks a cell. `cell` gives the value in each
    /// of [`Self::columns`] by its place there, and NaN for a missing one.
    pub(crate) fn is_broken(&self, cell: impl Fn(usize) -> f64) -> Option<bool> {
        let (first, rounding) = (cell(0), &self.rounding);
        let (excess, slack) = match self.form {
            Form::Order => (first - cell(1), 0.0),
            Form::Sum => {
                let terms = (1..self.columns.len()).map(|at| self.sign(at) * cell(at));
                let (sum, size) = terms.fold((0.0, first.abs()), |(s, a), x| (s + x, a + x.abs()));
                ((first - sum).abs(), rounding.iter().sum::<f64>() + self.relative * size)
            }
            Form::Product => {
                let (a, b) = (cell(1), cell(2));
                let moved = rounding[1] * b.abs() + rounding[2] * (a.abs() + rounding[1]);
                ((first - a * b).abs(), rounding[0] + moved + self.relative * first.abs())
            }
        };
        (!excess.is_nan()).then_some(excess > slack)
    }

    /// That of a sum's term, by its place in [`Self::columns`].
    pub(super) fn sign(&self, at: usize) -> f64 {
        if at + self.subtracted < self.columns.len() { 1.0 } else { -1.0 }
    }

    /// With no slack, and of no columns yet.
    fn exact(form: Form) -> Self {
        Self { form, columns: Vec::new(), rounding: Vec::new(), relative: 0.0, subtracted: 0 }
    }
}

/// The relations that at least nine in ten of a table's first `rows` obey, going by a sample. The
/// tightest come first, and each has a column that no earlier one of its form has. Once `run` is
/// over, the columns that are left are not tried as results.
///
/// The values of a column are its own, unless `read` gives them for some rows, and says whether they
/// are times. Times must have one unit.
pub(crate) fn find_relations(
    columns: &[NamedColumn<'_>],
    rows: usize,
    read: impl Fn(usize, &[u32]) -> Option<(Vec<f64>, bool)> + Sync,
    run: Run<'_>,
) -> Vec<Relation> {
    // The first rows of the sample serve as probes, so its order must have no pattern.
    let mut sample = sample_rows(rows, SAMPLE_ROWS);
    sample.sort_by_cached_key(|&row| mix(u64::from(row) + 1));
    let operands = columns.par_iter().enumerate().filter_map(|(at, column)| {
        let own = || (column.floats_from(0, Some(&sample)), column.are_times);
        Operand::new(at, read(at, &sample).or_else(|| (!column.holds_labels()).then(own))?)
    });
    let (times, numbers): (Vec<_>, Vec<_>) = operands.partition(|operand| operand.are_times);

    let results = (0..numbers.len()).into_par_iter().filter(|_| !run.is_over());
    let mut found: Vec<_> = results.flat_map_iter(|result| equations(&numbers, result)).collect();
    found.sort_by_key(|(broken, relation)| (*broken, relation.columns.len()));
    let mut covered = HashSet::new();
    let equations = found.into_iter().map(|(_, relation)| relation).filter(|relation| {
        let before = covered.len();
        covered.extend(relation.columns.iter().map(|&at| (at, relation.form)));
        covered.len() > before
    });
    equations.chain(orders(&times, run)).collect()
}

/// One row from each of at most so many stretches of the table, in order.
pub(super) fn sample_rows(rows: usize, most: usize) -> Vec<u32> {
    let (rows, size) = (rows as u64, rows.min(most) as u64);
    (0..size).map(|at| (at * rows / size + mix(at) % (rows / size)) as u32).collect()
}

/// A column in the rows of the sample.
struct Operand {
    position: usize,
    values: Vec<f64>,
    are_times: bool,
    median: f64,
    /// Those that nearly all values are written with, up to ten.
    decimals: i32,
    /// Half a unit of the last decimal, if the values may have been rounded.
    rounding: f64,
}

impl Operand {
    /// `None` if the column does not vary.
    fn new(position: usize, (values, are_times): (Vec<f64>, bool)) -> Option<Self> {
        let mut sorted = Vec::from_iter(values.iter().copied().filter(|value| value.is_finite()));
        sorted.sort_unstable_by(f64::total_cmp);
        let span = Some(sorted.last()? - sorted[0]).filter(|&span| span > 0.0)?;
        let has_decimals = |decimals: &i32| {
            let scaled = sorted.iter().map(|value| value * 10_f64.powi(*decimals));
            let mut longer = scaled.filter(|value| (value - value.round()).abs() > 1e-4);
            longer.nth(sorted.len() / 100).is_none()
        };
        let decimals = (0..10).find(has_decimals).unwrap_or(10);
        let step = 1.0 / 10_f64.powi(decimals);
        let rounding = if span >= LEAST_ROUNDED_STEPS * step { step / 2.0 } else { 0.0 };
        let median = sorted[sorted.len() / 2];
        Some(Self { position, values, are_times, median, decimals, rounding })
    }
}

/// Those with this result, each with the number of sampled rows that break it.
fn equations<'a>(numbers: &'a [Operand], result: usize) -> Vec<(usize, Relation)> {
    let own = &numbers[result];
    // Rows of zeros would obey any equation.
    let unusual = (0..own.values.len()).filter(|&row| (own.values[row] - own.median).abs() > 0.0);
    let probes = Vec::from_iter(unusual.take(PROBES));
    let mut found = Vec::new();
    if probes.len() < LEAST_WITNESSES {
        return found;
    }
    // A quick look comes first, with all the slack that `fitted` might allow.
    let mut loose = Relation { relative: SINGLE, ..Relation::exact(Form::Sum) };
    let mut columns = vec![own];
    let mut consider = |form: Form, operands: &[&'a Operand], subtracted: usize| {
        columns.truncate(1);
        columns.extend(operands);
        (loose.form, loose.subtracted) = (form, subtracted);
        loose.columns.clear();
        loose.columns.extend(columns.iter().map(|column| column.position));
        loose.rounding.clear();
        loose.rounding.extend(columns.iter().map(|column| column.rounding));
        if passes_probes(&loose, &columns, &probes) {
            found.extend(fitted(&loose, &columns));
        }
    };
    let near = |count: usize| {
        let start = result.saturating_sub(count / 2).min(numbers.len().saturating_sub(count + 1));
        let near = numbers[start..].iter().take(count + 1);
        Vec::from_iter(near.filter(|other| other.position != own.position))
    };
    let (many, few) = (near(NEAR_FOR_TWO), near(NEAR_FOR_THREE));
    for (first, &a) in many.iter().enumerate() {
        // An indicator is its own square.
        let is_indicator = probes.iter().all(|&row| a.values[row].powi(2) == a.values[row]);
        let factors = &many[first + usize::from(is_indicator)..];
        factors.iter().for_each(|&b| consider(Form::Product, &[a, b], 0));
        many[first + 1..].iter().for_each(|&b| consider(Form::Sum, &[a, b], 0));
        // The terms of a longer total stand side by side.
        (first + 4..=many.len()).for_each(|end| consider(Form::Sum, &many[first..end], 0));
    }
    for (first, &a) in few.iter().enumerate() {
        for (second, &b) in few.iter().enumerate().skip(first + 1) {
            for &c in &few[second + 1..] {
                consider(Form::Sum, &[a, b, c], 0);
                // Any column of a balance could be its result, so the last one is.
                if c.position < own.position {
                    let balances = [[a, b, c], [a, c, b], [b, c, a]];
                    balances.iter().for_each(|terms| consider(Form::Sum, terms, 1));
                }
            }
        }
    }
    found
}

fn passes_probes(relation: &Relation, columns: &[&Operand], probes: &[usize]) -> bool {
    let (mut hits, mut misses) = (0, 0);
    for &row in probes {
        match relation.is_broken(|at| columns[at].values[row]) {
            Some(true) if misses == MOST_MISSES => return false,
            Some(true) => misses += 1,
            Some(false) => hits += 1,
            None => {}
        }
    }
    hits > misses
}

/// The equation with the least slack at which it holds. Whole operands are first taken as exact.
fn fitted(loose: &Relation, columns: &[&Operand]) -> Option<(usize, Relation)> {
    let mut tight = loose.clone();
    for (rounding, column) in tight.rounding.iter_mut().zip(columns).skip(1) {
        *rounding = if column.decimals > 0 { column.rounding } else { 0.0 };
    }
    if columns.iter().all(|column| column.decimals <= MOST_FIXED_DECIMALS) {
        tight.relative = DOUBLE;
    }
    [tight, loose.clone()].into_iter().find_map(|relation| {
        let (kept, broken) = kept_and_broken(&relation, columns)?;
        // A column matters in a row that would break the equation if it had its usual value.
        let matters = |column: &&Operand| {
            let cell = |at: usize, row: usize| match columns[at] {
                own if own.position == column.position => own.median,
                other => other.values[row],
            };
            let is_witness = |&&row: &&usize| relation.is_broken(|at| cell(at, row)) == Some(true);
            is_borne_out(kept.iter().filter(is_witness).count(), broken)
        };
        let is_sound = relation.subtracted == 0 || !falls_apart(columns, &kept);
        (is_sound && columns.iter().all(matters)).then_some((broken, relation))
    })
}

/// Whether a = b + c − d holds in these rows only since a is b or c, or since b + c is mostly fixed.
fn falls_apart(columns: &[&Operand], rows: &[usize]) -> bool {
    let cells = rows.iter().map(|&row| [0, 1, 2].map(|at| columns[at].values[row]));
    let sums = Vec::from_iter(cells.clone().map(|[_, b, c]| sort_key(b + c)));
    let is_fixed = tally(&sums).iter().any(|&(_, own)| 2.0 * own > rows.len() as f64);
    let copied = cells.filter(|[a, b, c]| a == b || a == c).count();
    is_fixed || copied as f64 > (1.0 - MOST_BROKEN) * rows.len() as f64
}

/// The rows that obey the relation and the number that do not, unless those are too many.
fn kept_and_broken(relation: &Relation, columns: &[&Operand]) -> Option<(Vec<usize>, usize)> {
    let (rows, mut kept, mut broken) = (columns[0].values.len(), Vec::new(), 0);
    for row in 0..rows {
        match relation.is_broken(|at| columns[at].values[row]) {
            Some(true) if broken as f64 > MOST_BROKEN * rows as f64 => return None,
            Some(true) => broken += 1,
            Some(false) => kept.push(row),
            None => {}
        }
    }
    (broken as f64 <= MOST_BROKEN * (kept.len() + broken) as f64).then_some((kept, broken))
}

fn is_borne_out(witnesses: usize, broken: usize) -> bool {
    witnesses >= LEAST_WITNESSES.max(WITNESSES_PER_BROKEN * broken)
}

/// Those that neither the columns' ranges nor two other orders imply.
fn orders(times: &[Operand], run: Run<'_>) -> Vec<Relation> {
    let order = |early: &Operand, late: &Operand| {
        let columns = vec![early.position, late.position];
        let relation = Relation { columns, ..Relation::exact(Form::Order) };
        let (kept, broken) = kept_and_broken(&relation, &[early, late])?;
        let crossed = kept.windows(2).filter(|rows| early.values[rows[0]] > late.values[rows[1]]);
        let apart = kept.iter().filter(|&&row| early.values[row] < late.values[row]);
        is_borne_out(crossed.count().min(apart.count()), broken).then_some(relation)
    };
    let pairs = times.iter().enumerate().filter(|_| !run.is_over()).flat_map(|(at, early)| {
        let near = times.iter().skip(at.saturating_sub(NEAR_FOR_THREE));
        near.take(2 * NEAR_FOR_THREE + 1).filter_map(move |late| order(early, late))
    });
    let all = Vec::from_iter(pairs);
    let is_implied = |whole: &Relation| {
        let firsts = all.iter().filter(|first| first.columns[0] == whole.columns[0]);
        let mut seconds = firsts.map(|first| [first.columns[1], whole.columns[1]]);
        seconds.any(|second| all.iter().any(|other| other.columns == second))
    };
    all.iter().filter(|&order| !is_implied(order)).cloned().collect()
}
