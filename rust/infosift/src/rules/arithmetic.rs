//! The sums, products and orders of dates that nearly all rows of a table obey.
//!
//! A difference of two is a sum, and a quotient a product, with its columns in another order.

use rayon::prelude::*;

use crate::base::Run;
use crate::coding::{NamedColumn, NamedTable};
use crate::math::mix;

/// Relations are judged on this many rows, so the search takes no longer on a tall table.
const SAMPLE_ROWS: usize = 2000;
/// A relation may be broken by this share of the rows that have all its cells.
const MOST_BROKEN: f64 = 0.1;
/// Each of its columns must matter in this many rows, and in this many for each that breaks it.
const LEAST_WITNESSES: usize = 10;
const WITNESSES_PER_BROKEN: usize = 4;
/// A candidate is first tried on this many rows, and dropped if it misses more than so many.
const PROBES: usize = 24;
const MOST_MISSES: usize = 5;
/// Two operands are sought among this many numeric columns near the result, and three among these.
const NEAR_FOR_TWO: usize = 48;
const NEAR_FOR_THREE: usize = 16;
/// A column of fewer steps than this holds counts or rates, which are exact and not rounded.
const LEAST_ROUNDED_STEPS: f64 = 20.0;
/// Numbers of more decimals than this may have been kept to a number of digits instead.
const MOST_FIXED_DECIMALS: i32 = 4;
/// The relative errors of arithmetic in double and in single precision, with room to spare.
const DOUBLE: f64 = 1e-12;
const SINGLE: f64 = 1e-6;

/// What the columns of a [`Relation`] obey.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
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

    /// The rows that break it, in order, among all the table's rows.
    pub(crate) fn broken_rows(&self, table: &NamedTable<'_>) -> Vec<u32> {
        let values = self.columns.iter().map(|&at| table.columns[at].floats_from(0, None));
        let values = Vec::from_iter(values);
        let is_broken = |&row: &u32| self.is_broken(|at| values[at][row as usize]) == Some(true);
        (0..table.rows() as u32).filter(is_broken).collect()
    }
}

/// The relations that at least nine in ten of the table's first `rows` rows obey, going by a
/// sample. The tightest come first, and each has a column that no earlier one of its form has.
/// Once `run` is over, the columns that are left are not tried as results.
///
/// To find errors, give it the table as the caller gave it, since a screen makes every column
/// categorical. Each of [`Relation::broken_rows`] is then a finding that spans the relation's
/// columns, as the relation cannot tell which of them is wrong. The fewer such rows, the likelier
/// each is an error. A dependency among the columns of one equation says nothing more, and is
/// not worth storing.
///
/// Times must have one unit.
pub(crate) fn find_relations(table: &NamedTable<'_>, rows: usize, run: Run<'_>) -> Vec<Relation> {
    // The first rows of the sample serve as probes, so its order must have no pattern.
    let mut sample = sample_rows(rows, SAMPLE_ROWS);
    sample.sort_by_key(|&row| mix(u64::from(row) + 1));
    let ordered = table.columns.par_iter().enumerate().filter(|(_, c)| !c.holds_labels());
    let sampled = ordered.filter_map(|(at, column)| Sampled::new(column, at, &sample));
    let (times, numbers): (Vec<_>, Vec<_>) =
        sampled.partition(|column| table.columns[column.position].are_times);

    let results = (0..numbers.len()).into_par_iter().filter(|_| !run.is_over());
    let mut found: Vec<_> = results.flat_map_iter(|result| equations(&numbers, result)).collect();
    found.sort_by_key(|(broken, relation)| (*broken, relation.columns.len()));
    let mut is_covered = vec![[false; 2]; table.columns.len()];
    let equations = found.into_iter().map(|(_, relation)| relation).filter(|relation| {
        let form = usize::from(relation.form == Form::Sum);
        let is_new = relation.columns.iter().any(|&at| !is_covered[at][form]);
        relation.columns.iter().for_each(|&at| is_covered[at][form] = true);
        is_new
    });
    equations.chain(orders(&times, run)).collect()
}

/// One row from each of at most so many stretches of the table, in order.
pub(super) fn sample_rows(rows: usize, most: usize) -> Vec<u32> {
    let (rows, size) = (rows as u64, rows.min(most) as u64);
    (0..size).map(|at| (at * rows / size + mix(at) % (rows / size)) as u32).collect()
}

/// A column in the rows of the sample.
struct Sampled {
    position: usize,
    values: Vec<f64>,
    median: f64,
    /// Those that nearly all values are written with, up to ten.
    decimals: i32,
    /// Half a unit of the last decimal, if the values may have been rounded.
    rounding: f64,
}

impl Sampled {
    /// `None` if the column does not vary.
    fn new(column: &NamedColumn<'_>, position: usize, sample: &[u32]) -> Option<Self> {
        let values = column.floats_from(0, Some(sample));
        let mut sorted = Vec::from_iter(values.iter().copied().filter(|value| value.is_finite()));
        sorted.sort_unstable_by(f64::total_cmp);
        let span = Some(sorted.last()? - sorted[0]).filter(|&span| span > 0.0)?;
        let has_decimals = |decimals: &i32| {
            let scaled = sorted.iter().map(|value| value * 10_f64.powi(*decimals));
            let longer = scaled.filter(|value| (value - value.round()).abs() > 1e-4);
            longer.count() <= sorted.len() / 100
        };
        let decimals = (0..10).find(has_decimals).unwrap_or(10);
        let step = 1.0 / 10_f64.powi(decimals);
        let rounding = if span >= LEAST_ROUNDED_STEPS * step { step / 2.0 } else { 0.0 };
        Some(Self { position, values, median: sorted[sorted.len() / 2], decimals, rounding })
    }
}

/// Those with this result, each with the number of sampled rows that break it.
fn equations(numbers: &[Sampled], result: usize) -> Vec<(usize, Relation)> {
    let own = &numbers[result];
    // Rows of zeros would obey any equation.
    let unusual = (0..own.values.len()).filter(|&row| (own.values[row] - own.median).abs() > 0.0);
    let probes = Vec::from_iter(unusual.take(PROBES));
    let mut found = Vec::new();
    if probes.len() < LEAST_WITNESSES {
        return found;
    }
    let mut consider = |form: Form, operands: &[&Sampled], subtracted: usize| {
        if passes_probes(form, own, operands, subtracted, &probes) {
            found.extend(fitted(form, &[&[own], operands].concat(), subtracted));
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
                    [[a, b, c], [a, c, b], [b, c, a]]
                        .iter()
                        .for_each(|all| consider(Form::Sum, all, 1));
                }
            }
        }
    }
    found
}

/// A quick look, with all the slack that [`fitted`] might allow.
fn passes_probes(
    form: Form,
    result: &Sampled,
    operands: &[&Sampled],
    subtracted: usize,
    probes: &[usize],
) -> bool {
    let (mut hits, mut misses) = (0, 0);
    for &row in probes {
        let sign = |at: usize| if at + subtracted < operands.len() { 1.0 } else { -1.0 };
        let cells = (0..).zip(operands).map(|(at, one)| (sign(at) * one.values[row], one.rounding));
        let (value, slack) = match form {
            Form::Sum => cells.fold((0.0, 0.0), |(s, e), (x, r)| (s + x, e + r + SINGLE * x.abs())),
            _ => cells.fold((1.0, 0.0), |(p, e), (x, r)| (p * x, e * (x.abs() + r) + r * p.abs())),
        };
        let own = result.values[row];
        let excess = (own - value).abs() - (slack + result.rounding + SINGLE * own.abs());
        (hits, misses) = (hits + usize::from(excess <= 0.0), misses + usize::from(excess > 0.0));
        if misses > MOST_MISSES {
            return false;
        }
    }
    hits > misses
}

/// The equation with the least slack at which it holds. Whole operands are first taken as exact.
fn fitted(form: Form, columns: &[&Sampled], subtracted: usize) -> Option<(usize, Relation)> {
    let is_long = columns.iter().any(|column| column.decimals > MOST_FIXED_DECIMALS);
    [1, columns.len()].into_iter().find_map(|rounded| {
        let rounding = columns.iter().enumerate().map(|(place, column)| {
            if column.decimals > 0 || place < rounded { column.rounding } else { 0.0 }
        });
        let relation = Relation {
            form,
            columns: columns.iter().map(|column| column.position).collect(),
            rounding: rounding.collect(),
            relative: if is_long || rounded > 1 { SINGLE } else { DOUBLE },
            subtracted,
        };
        let (kept, broken) = kept_and_broken(&relation, columns)?;
        // A column matters in a row that would break the equation if it had its usual value.
        let matters = |column: &&Sampled| {
            let cell = |at: usize, row: usize| match columns[at] {
                own if own.position == column.position => own.median,
                other => other.values[row],
            };
            let is_witness = |&&row: &&usize| relation.is_broken(|at| cell(at, row)) == Some(true);
            is_borne_out(kept.iter().filter(is_witness).count(), broken)
        };
        let is_sound = subtracted == 0 || !falls_apart(columns, &kept);
        (is_sound && columns.iter().all(matters)).then_some((broken, relation))
    })
}

/// Whether a = b + c − d holds in these rows only since a is b or c, or since b + c is mostly fixed.
fn falls_apart(columns: &[&Sampled], rows: &[usize]) -> bool {
    let cells = rows.iter().map(|&row| [0, 1, 2].map(|at| columns[at].values[row]));
    let mut sums = Vec::from_iter(cells.clone().map(|[_, b, c]| b + c));
    sums.sort_unstable_by(f64::total_cmp);
    let fixed = sums.chunk_by(|a, b| a == b).map(<[_]>::len).max().unwrap_or(0);
    let copied = cells.filter(|[a, b, c]| a == b || a == c).count();
    2 * fixed > rows.len() || copied as f64 > (1.0 - MOST_BROKEN) * rows.len() as f64
}

/// The rows that obey the relation and the number that do not, unless those are too many.
fn kept_and_broken(relation: &Relation, columns: &[&Sampled]) -> Option<(Vec<usize>, usize)> {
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
fn orders(times: &[Sampled], run: Run<'_>) -> Vec<Relation> {
    let order = |early: &Sampled, late: &Sampled| {
        let columns = vec![early.position, late.position];
        let relation =
            Relation { form: Form::Order, columns, rounding: vec![], relative: 0.0, subtracted: 0 };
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
