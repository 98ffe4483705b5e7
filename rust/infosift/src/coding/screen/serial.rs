//! Decides which columns follow the row before, as against those of a table that is only sorted.

use std::cell::LazyCell;
use std::collections::{BTreeSet, HashSet};
use std::sync::OnceLock;

use crate::coding::cells::exact_coding;
use crate::coding::codes::Coding;
use crate::coding::named::{NamedColumn, NamedTable};
use crate::coding::values::gather;
use crate::math::Series;
use crate::math::linalg::dot;
use crate::table::{Code, with_codes};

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
/// A serial column drifts if its values last at most this many rows on average.
const LONGEST_DRIFTING_RUNS: usize = 4;
/// A column plainly follows the row before from this autocorrelation.
const SORTED_AUTOCORRELATION: f64 = 0.5;
/// A rising column counts time or units if this share of its steps are equal.
const EVEN_STEPS: f64 = 0.9;
/// A curved link is sought in this many bins of a number with many values.
const BINS: f64 = 8.0;

pub(super) struct SerialColumns {
    /// What the caller said.
    are_serial: Option<bool>,
    judged: Vec<OnceLock<Option<(Series, Pattern)>>>,
    stepped: Vec<OnceLock<Option<Series>>>,
    sort_keys: OnceLock<SortKeys>,
    are_smooth: Vec<OnceLock<bool>>,
    has_several_periods: OnceLock<bool>,
    order_matters: OnceLock<bool>,
}

#[derive(Clone, Copy)]
enum Pattern {
    /// It counts time or units, so it is as slow as any other column is.
    Clock,
    /// It follows its neighbours, with this normal score.
    Serial(f64),
}

fn is_sure(pattern: &Pattern) -> bool {
    matches!(*pattern, Pattern::Serial(z) if z >= SERIAL)
}

impl SerialColumns {
    pub(super) fn new(table: &NamedTable<'_>, are_serial: Option<bool>) -> Self {
        Self {
            are_serial,
            judged: table.columns.iter().map(|_| OnceLock::new()).collect(),
            stepped: table.columns.iter().map(|_| OnceLock::new()).collect(),
            sort_keys: OnceLock::new(),
            are_smooth: vec![OnceLock::new(); table.columns.len()],
            has_several_periods: OnceLock::new(),
            order_matters: OnceLock::new(),
        }
    }

    pub(super) fn get(&self, table: &NamedTable<'_>, column: usize) -> Option<&Series> {
        let (series, pattern) = self.judged(table, column)?;
        let order_matters = || {
            let tried = (0..self.judged.len()).step_by(self.judged.len().div_ceil(COLUMNS_TRIED));
            tried.filter_map(|other| self.judged(table, other)).any(|(_, other)| is_sure(other))
        };
        (is_sure(pattern) || *self.order_matters.get_or_init(order_matters)).then_some(series)
    }

    /// As `get`, in a link to the `other` column. A few long runs are no series by themselves, but
    /// differ by chance in a column that drifts within them.
    pub(super) fn beside(
        &self,
        table: &NamedTable<'_>,
        at: usize,
        other: usize,
    ) -> Option<&Series> {
        // Long runs in both are as likely a table that was sorted by both.
        let drifts = |(series, pattern): &(Series, Pattern)| {
            is_sure(pattern) && LONGEST_DRIFTING_RUNS * steps(series.values()).len() >= table.rows()
        };
        let is_slow = |_: &&Series| self.judged(table, other).is_some_and(drifts);
        self.get(table, at).or_else(|| self.stepped(table, at).filter(is_slow))
    }

    fn stepped(&self, table: &NamedTable<'_>, at: usize) -> Option<&Series> {
        let column = &table.columns[at];
        let has_few_runs =
            |column: &NamedColumn<'_>| steps(&column.relative_floats()).len() < MOST_KEY_VALUES;
        let judge = || {
            let is_stepped = self.are_serial.is_none()
                && has_few_runs(&first_rows(column))
                && has_few_runs(column);
            let exact = (is_stepped && !self.is_factor(table, at)).then(|| exact_coding(column))?;
            Some(with_cells(scores(column, &exact), column, &exact))
        };
        self.stepped[at].get_or_init(judge).as_ref()
    }

    /// A column that plainly follows the row before hides no series. If it is none, it was sorted.
    pub(super) fn is_arranged(&self, table: &NamedTable<'_>, at: usize) -> bool {
        let is_smooth = || {
            let scores = scores(&table.columns[at], &exact_coding(&table.columns[at]));
            let (all, later) = (scores.values(), scores.values().get(1..).unwrap_or_default());
            dot(&all[..later.len()], later) > SORTED_AUTOCORRELATION * dot(all, all)
        };
        self.get(table, at).is_none() && *self.are_smooth[at].get_or_init(is_smooth)
            || self.is_factor(table, at)
    }

    /// Cycles of several lengths are the factors of a designed experiment, in standard order.
    fn is_factor(&self, table: &NamedTable<'_>, at: usize) -> bool {
        let are_several = || BTreeSet::from_iter(table.columns.iter().filter_map(period)).len() > 1;
        period(&table.columns[at]).is_some() && *self.has_several_periods.get_or_init(are_several)
    }

    fn judged(&self, table: &NamedTable<'_>, at: usize) -> Option<&(Series, Pattern)> {
        let column = &table.columns[at];
        let exact = LazyCell::new(|| exact_coding(column));
        let judge = || {
            let scores = || scores(column, &exact);
            if let Some(are_serial) = self.are_serial {
                return are_serial.then(|| (scores(), Pattern::Serial(f64::INFINITY)));
            }
            let as_key = || is_clock(column).then(|| (scores(), Pattern::Clock));
            if steps_if_sorted(column, &[]).is_some() {
                return as_key();
            }
            let series = may_be_serial(column).then(scores)?;
            if !column.holds_labels() && series.is_sawtooth(MOST_KEY_VALUES) {
                return as_key();
            }
            let score = Some(series.seriality(&[])).filter(|&z| z >= SERIAL_BESIDE_ANOTHER)?;
            let keys = self.sort_keys.get_or_init(|| SortKeys::of(table));
            if keys.is_key[at] || self.is_factor(table, at) {
                return as_key();
            }
            let has_steps = !keys.steps.is_empty();
            let score = if has_steps { score.min(series.seriality(&keys.steps)) } else { score };
            // The trend of a sorted table would make a faint pattern cost nearly all its rows.
            (score >= SERIAL || score >= SERIAL_BESIDE_ANOTHER && !series.is_trend_and_noise())
                .then_some((series, Pattern::Serial(score)))
        };
        let shaped =
            || judge().map(|(series, pattern)| (with_cells(series, column, &exact), pattern));
        self.judged[at].get_or_init(shaped).as_ref()
    }
}

/// Spares a long column the full look, if neither a run of its rows nor an even spread is serial.
fn may_be_serial(column: &NamedColumn<'_>) -> bool {
    let stride = column.rows() / SAMPLED_ROWS;
    let is_serial = |first: usize, step: usize| {
        let rows = Vec::from_iter((0..SAMPLED_ROWS).map(|at| (first + at * step) as u32));
        let sample = column.take(&rows);
        scores(&sample, &exact_coding(&sample)).seriality(&[]) >= SERIAL_IN_SAMPLE
    };
    stride < 4
        || is_serial(column.rows() / 3, 1)
        || is_serial(0, stride)
        || is_serial(0, stride.isqrt())
}

/// Ranks, or for labels numbers that are spread evenly and owe nothing to their spelling.
pub(super) fn scores(column: &NamedColumn<'_>, coding: &Coding) -> Series {
    const GOLDEN_RATIO: f64 = 1.618_033_988_749_895;
    if column.holds_labels() {
        let spread = (0..coding.levels).map(|number| (number as f64 * GOLDEN_RATIO).fract());
        return Series::new(gather(&Vec::from_iter(spread), &coding.in_order_of_first_rows()));
    }
    let mut sizes = coding.sizes();
    sizes.truncate(coding.levels - usize::from(column.missing().is_some()));
    let (present, mut below) = (f64::from(sizes.iter().sum::<u32>()), 0.0);
    let middle_rank = |size: u32| {
        below += f64::from(size);
        (below - f64::from(size - 1) / 2.0) / (present + 1.0)
    };
    let ranks = Vec::from_iter(sizes.into_iter().map(middle_rank).chain([f64::NAN]));
    with_codes!(coding.column(), |codes| Series::new(
        codes.iter().map(|c| ranks[c.index()]).collect()
    ))
}

/// Gives a column's scores its labels, its few values, or else its bins.
pub(super) fn with_cells(scores: Series, column: &NamedColumn<'_>, exact: &Coding) -> Series {
    let cells = match column.holds_labels() || exact.levels <= MOST_KEY_VALUES {
        true => exact.indices(),
        false => scores.values().iter().map(|rank| (BINS * (rank + 0.5)) as u32).collect(),
    };
    scores.with_cells(cells, column.holds_labels())
}

/// Most columns show in these that they are not sorted.
fn first_rows(column: &NamedColumn<'_>) -> NamedColumn<'static> {
    const GLANCE: u32 = 64;
    column.take(&Vec::from_iter(0..GLANCE.min(column.rows() as u32)))
}

/// The rows at which the value changes.
fn steps(values: &[f64]) -> Vec<usize> {
    (1..values.len()).filter(|&row| values[row].total_cmp(&values[row - 1]).is_ne()).collect()
}

/// The column's steps, if the runs that begin at `starts` could each have been sorted by it.
fn steps_if_sorted(column: &NamedColumn<'_>, starts: &[usize]) -> Option<Vec<usize>> {
    let steps = |column: &NamedColumn<'_>| {
        let values = column.relative_floats();
        let starts = || starts.iter().copied().filter(|&start| start < values.len());
        let bounds = [0].into_iter().chain(starts()).zip(starts().chain([values.len()]));
        let runs = Vec::from_iter(bounds.map(|(start, end)| &values[start..end]));
        let never_returns = |run: &&[f64]| {
            let mut seen = HashSet::new();
            run.chunk_by(|a, b| a.to_bits() == b.to_bits())
                .all(|same| seen.insert(same[0].to_bits()))
        };
        let are_in_order = |sign: f64| {
            runs.iter().all(|run| run.iter().filter(|v| !v.is_nan()).is_sorted_by_key(|v| sign * v))
        };
        let is_sorted = match column.holds_labels() {
            true => runs.iter().all(never_returns),
            false => are_in_order(1.0) || are_in_order(-1.0),
        };
        is_sorted.then(|| steps(&values))
    };
    steps(&first_rows(column))?;
    steps(column)
}

fn is_clock(column: &NamedColumn<'_>) -> bool {
    let values = column.relative_floats();
    let steps = steps(&values);
    if column.holds_labels() || steps.len() < MOST_KEY_VALUES {
        return false;
    }
    let mut sizes = Vec::from_iter(steps.iter().map(|&row| values[row] - values[row - 1]));
    let usual = *sizes.select_nth_unstable_by(steps.len() / 2, f64::total_cmp).1;
    let even = sizes.iter().filter(|&size| (size / usual - 1.0).abs() < 0.1).count();
    column.are_times || even as f64 >= EVEN_STEPS * steps.len() as f64
}

/// The number of rows after which the column repeats itself exactly, if it does so in full.
fn period(column: &NamedColumn<'_>) -> Option<usize> {
    let values = column.relative_floats();
    let (half, first_step) = (values.len() / 2, values.windows(2).position(|v| v[0] != v[1])?);
    let is_same = |row: usize, at: usize| values.get(row + at) == values.get(at);
    // Few rows pass the first tests, which therefore need no branch between them.
    (1..=half).find(|&row| {
        (values[row] != values[row - 1]) & is_same(row, first_step) & is_same(row, first_step + 1)
            && values[row..] == values[..values.len() - row]
    })
}

/// The columns by which the table could have been sorted, each within the runs of those before.
struct SortKeys {
    is_key: Vec<bool>,
    /// The rows at which those keys change that together leave few runs.
    steps: Vec<usize>,
}

impl SortKeys {
    fn of(table: &NamedTable<'_>) -> Self {
        let mut keys = Self { is_key: vec![false; table.columns.len()], steps: Vec::new() };
        loop {
            let starts = keys.steps.clone();
            for (column, is_key) in table.columns.iter().zip(&mut keys.is_key) {
                if !*is_key && let Some(own) = steps_if_sorted(column, &starts) {
                    let own = own.into_iter().take(MOST_KEY_VALUES);
                    let both: BTreeSet<_> = own.chain(keys.steps.iter().copied()).collect();
                    *is_key = true;
                    if both.len() < MOST_KEY_VALUES {
                        keys.steps = both.into_iter().collect();
                    }
                }
            }
            if keys.steps == starts {
                return keys;
            }
        }
    }
}
