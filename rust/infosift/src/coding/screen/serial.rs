//! Decides which columns follow the row before, as against those of a table that is only sorted.

use std::sync::OnceLock;

use crate::coding::cells::exact_coding;
use crate::coding::named::{NamedColumn, NamedTable};
use crate::math::{Order, Series};

/// A column is serial from this normal score. A lower one will do once another column has shown
/// that the order of the rows matters.
const SERIAL: f64 = 3.5;
const SERIAL_BESIDE_ANOTHER: f64 = 1.5;
/// A long column is first judged on samples of this size, of which one must reach this score.
const SAMPLED_ROWS: usize = 4096;
const SERIAL_IN_SAMPLE: f64 = 2.5;
/// That other column is sought among this many, spread over the table.
const COLUMNS_TRIED: usize = 32;
/// A sort key with more values than this may as well name the units of a panel.
const MOST_KEY_VALUES: usize = 20;
/// A rising column counts time or units if this share of its steps are equal.
const EVEN_STEPS: f64 = 0.9;

pub(super) struct SerialColumns {
    /// What the caller said.
    are_serial: Option<bool>,
    judged: Vec<OnceLock<Option<(Series, Pattern)>>>,
    /// The rows at which a sort key of few values changes.
    key_steps: OnceLock<Vec<usize>>,
    order_matters: OnceLock<bool>,
}

#[derive(Clone, Copy)]
enum Pattern {
    /// It counts time or units, so it is as slow as any other column is.
    Clock,
    /// It follows its neighbours, with this normal score.
    Serial(f64),
}

impl SerialColumns {
    pub(super) fn new(table: &NamedTable<'_>, are_serial: Option<bool>) -> Self {
        Self {
            are_serial,
            judged: table.columns.iter().map(|_| OnceLock::new()).collect(),
            key_steps: OnceLock::new(),
            order_matters: OnceLock::new(),
        }
    }

    pub(super) fn get(&self, table: &NamedTable<'_>, column: usize) -> Option<&Series> {
        let (series, pattern) = self.judged(table, column)?;
        let is_sure = |pattern: &Pattern| matches!(*pattern, Pattern::Serial(z) if z >= SERIAL);
        let order_matters = || {
            let tried = (0..self.judged.len()).step_by(self.judged.len().div_ceil(COLUMNS_TRIED));
            tried.filter_map(|other| self.judged(table, other)).any(|(_, other)| is_sure(other))
        };
        (is_sure(pattern) || *self.order_matters.get_or_init(order_matters)).then_some(series)
    }

    fn judged(&self, table: &NamedTable<'_>, at: usize) -> Option<&(Series, Pattern)> {
        let column = &table.columns[at];
        let judge = || {
            if let Some(are_serial) = self.are_serial {
                return are_serial.then(|| (scores(column), Pattern::Serial(f64::INFINITY)));
            }
            if let Some(steps) = steps_if_sorted(column) {
                return is_clock(column, &steps).then(|| (scores(column), Pattern::Clock));
            }
            if !may_be_serial(column) {
                return None;
            }
            let series = scores(column);
            let mut score = series.seriality(&[]);
            if score >= SERIAL_BESIDE_ANOTHER {
                score =
                    score.min(series.seriality(self.key_steps.get_or_init(|| key_steps(table))));
            }
            (score >= SERIAL_BESIDE_ANOTHER).then_some((series, Pattern::Serial(score)))
        };
        self.judged[at].get_or_init(judge).as_ref()
    }
}

/// Spares a long column the full look, if neither a run of its rows nor an even spread is serial.
fn may_be_serial(column: &NamedColumn<'_>) -> bool {
    let stride = column.rows() / SAMPLED_ROWS;
    let is_serial = |first: usize, step: usize| {
        let rows = Vec::from_iter((0..SAMPLED_ROWS).map(|at| (first + at * step) as u32));
        scores(&column.take(&rows)).seriality(&[]) >= SERIAL_IN_SAMPLE
    };
    stride < 4
        || is_serial(column.rows() / 3, 1)
        || is_serial(0, stride)
        || is_serial(0, stride.isqrt())
}

/// Ranks, or for labels numbers that are spread evenly and owe nothing to their spelling.
fn scores(column: &NamedColumn<'_>) -> Series {
    const GOLDEN_RATIO: f64 = 1.618_033_988_749_895;
    if column.holds_labels() {
        let codes = exact_coding(column).in_order_of_first_rows();
        return Series::new(codes.iter().map(|&c| (f64::from(c) * GOLDEN_RATIO).fract()).collect());
    }
    Series::new(Order::on_this_thread(&column.relative_floats()).quantiles())
}

/// The rows at which the value changes, if the table could have been sorted by this column.
fn steps_if_sorted(column: &NamedColumn<'_>) -> Option<Vec<usize>> {
    // Most columns fail within their first rows.
    const GLANCE: u32 = 64;
    let steps = |column: &NamedColumn<'_>| {
        let values = column.relative_floats();
        let differ = |row: &usize| values[*row].total_cmp(&values[*row - 1]).is_ne();
        let steps = Vec::from_iter((1..values.len()).filter(differ));
        let present = || values.iter().filter(|value| !value.is_nan());
        let is_sorted = match column.holds_labels() {
            true => steps.len() + 1 == exact_coding(column).levels,
            false => present().is_sorted() || present().rev().is_sorted(),
        };
        is_sorted.then_some(steps)
    };
    steps(&column.take(&Vec::from_iter(0..GLANCE.min(column.rows() as u32))))?;
    steps(column)
}

fn is_clock(column: &NamedColumn<'_>, steps: &[usize]) -> bool {
    if column.holds_labels() || steps.len() < MOST_KEY_VALUES {
        return false;
    }
    let values = column.relative_floats();
    let mut sizes = Vec::from_iter(steps.iter().map(|&row| values[row] - values[row - 1]));
    let usual = *sizes.select_nth_unstable_by(steps.len() / 2, f64::total_cmp).1;
    let even = sizes.iter().filter(|&size| (size / usual - 1.0).abs() < 0.1).count();
    column.are_times || even as f64 >= EVEN_STEPS * steps.len() as f64
}

fn key_steps(table: &NamedTable<'_>) -> Vec<usize> {
    let keys = table.columns.iter().filter_map(steps_if_sorted);
    let few = keys.filter(|steps| steps.len() < MOST_KEY_VALUES);
    few.max_by_key(Vec::len).unwrap_or_default()
}
