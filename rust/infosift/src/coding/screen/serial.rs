//! Decides which columns follow the row before, as against those of a table that is only sorted.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use super::constants::{
    BINS, COLUMNS_TRIED, LONGEST_DRIFTING_RUNS, MOST_KEY_VALUES, SAMPLED_ROWS, SERIAL,
    SERIAL_BESIDE_ANOTHER, SERIAL_IN_SAMPLE, SORTED_AUTOCORRELATION,
};
use super::judgements::{SlowColumn, SteppedColumn};
use super::screened::Screen;
use super::sort_keys::{SortKeys, is_clock, is_sorted_within, period, steps};
use crate::coding::cells::exact_coding;
use crate::coding::codes::Coding;
use crate::coding::named::NamedColumn;
use crate::coding::values::gather;
use crate::math::Series;
use crate::math::linalg::dot;
use crate::table::{Code, with_codes};

impl Screen<'_> {
    /// The column's ranks in row order, if its rows follow their neighbours. It is judged when it
    /// is first asked for, so ask for a target first: if that is not serial, no other need be.
    pub(crate) fn series(&self, at: usize) -> Option<&Series> {
        let (slow, count) = (self.slow(at)?, self.table.columns.len());
        let order_matters = || {
            let tried = (0..count).step_by(count.div_ceil(COLUMNS_TRIED));
            tried.filter_map(|other| self.slow(other)).any(|other| other.is_sure)
        };
        (slow.is_sure || *self.serial.order_matters.get_or_init(order_matters))
            .then_some(&slow.series)
    }

    /// The same in a link to the `other` column. A few long runs, or a cycle among others, are no
    /// series by themselves, but differ by chance in a column that drifts within them.
    pub(crate) fn series_beside(&self, at: usize, other: usize) -> Option<&Series> {
        self.series(at).or_else(|| {
            let SteppedColumn { series, is_factor } = self.stepped(at)?;
            // Long runs in both are as likely a table that was sorted by both.
            let drifts = self.slow(other)?.drifts && (!is_factor || self.outlasts_cycles(other));
            drifts.then_some(series)
        })
    }

    fn stepped(&self, at: usize) -> Option<&SteppedColumn> {
        let judge = || {
            let is_factor = self.is_factor(at);
            let has_few_runs = steps(&self.table.columns[at]).nth(MOST_KEY_VALUES - 1).is_none();
            (is_factor || has_few_runs)
                .then(|| SteppedColumn { series: self.scores_with_cells(at), is_factor })
        };
        let is_judged = self.serial.are_serial.is_none();
        is_judged.then(|| self.serial.columns[at].stepped.get_or_init(judge).as_ref())?
    }

    /// Whether the column is still serial without its mean at each place in the longest cycle. An
    /// experiment's outcome is slow only through its factors, and an hourly series in any case.
    fn outlasts_cycles(&self, at: usize) -> bool {
        let is_serial = || {
            let left = self.slow(at)?.series.without_cycle(self.longest_period()?);
            Some(left.seriality(&self.sort_keys().steps) >= SERIAL)
        };
        *self.serial.columns[at].outlasts_cycles.get_or_init(|| is_serial() == Some(true))
    }

    /// Whether the column is sorted or cycles by design, and so is no series however slow it is.
    /// One that plainly follows the row before hides no series, so if it is none, it was sorted.
    pub(crate) fn is_arranged(&self, at: usize) -> bool {
        let is_smooth = || {
            let scores = self.scores(at);
            let (all, later) = (scores.values(), scores.values().get(1..).unwrap_or_default());
            dot(&all[..later.len()], later) > SORTED_AUTOCORRELATION * dot(all, all)
        };
        self.series(at).is_none() && *self.serial.columns[at].is_smooth.get_or_init(is_smooth)
            || self.is_factor(at)
    }

    /// Whether the column's cells plainly explain these values, however slow both are.
    pub(crate) fn explains(&self, at: usize, values: &[f64]) -> bool {
        let explains = |own: &Series| own.explains(&Series::new(values.into()), self.link_level());
        let known = self.slow(at).map(|slow| &slow.series);
        let known = known.or_else(|| Some(&self.stepped(at)?.series));
        known.map_or_else(|| explains(&self.scores_with_cells(at)), explains)
    }

    pub(super) fn scores(&self, at: usize) -> Series {
        let column = &self.table.columns[at];
        scores(column, &self.features[at].exact(column))
    }

    fn scores_with_cells(&self, at: usize) -> Series {
        let column = &self.table.columns[at];
        let exact = self.features[at].exact(column);
        with_cells(scores(column, &exact), column, &exact)
    }

    /// Cycles of several lengths are a calendar, or the factors of an experiment in standard order.
    fn is_factor(&self, at: usize) -> bool {
        self.period(at).is_some() && self.longest_period().is_some()
    }

    fn period(&self, at: usize) -> Option<usize> {
        *self.serial.columns[at].period.get_or_init(|| period(&self.table.columns[at]))
    }

    /// If the table has cycles of several lengths.
    fn longest_period(&self) -> Option<usize> {
        *self.serial.longest_period.get_or_init(|| {
            let columns = 0..self.table.columns.len();
            let periods = BTreeSet::from_iter(columns.filter_map(|at| self.period(at)));
            periods.last().copied().filter(|_| periods.len() > 1)
        })
    }

    fn sort_keys(&self) -> &SortKeys {
        self.serial.sort_keys.get_or_init(|| SortKeys::of(&self.table))
    }

    fn slow(&self, at: usize) -> Option<&SlowColumn> {
        let judge = || {
            let column = &self.table.columns[at];
            let exact = LazyCell::new(|| self.features[at].exact(column));
            let (series, is_sure) = self.judge(at, || scores(column, &exact))?;
            let steps = series.values().windows(2).filter(|pair| pair[0] != pair[1]).count();
            let drifts = is_sure && LONGEST_DRIFTING_RUNS * steps >= column.rows();
            Some(SlowColumn { series: with_cells(series, column, &exact), is_sure, drifts })
        };
        self.serial.columns[at].slow.get_or_init(judge).as_ref()
    }

    /// The scores of a slow column, and whether it is sure.
    fn judge(&self, at: usize, scores: impl Fn() -> Series) -> Option<(Series, bool)> {
        if let Some(are_serial) = self.serial.are_serial {
            return are_serial.then(|| (scores(), true));
        }
        let column = &self.table.columns[at];
        let as_key = || is_clock(column).then(|| (scores(), false));
        if is_sorted_within(column, &[]) {
            return as_key();
        }
        let series = may_be_serial(column).then(&scores)?;
        if !column.holds_labels() && series.is_sawtooth(MOST_KEY_VALUES) {
            return as_key();
        }
        let score = |starts| Some(series.seriality(starts)).filter(|&z| z >= SERIAL_BESIDE_ANOTHER);
        let keys = self.sort_keys();
        if keys.is_key[at] {
            return score(&[]).and_then(|_| as_key());
        }
        let within_runs = score(&keys.steps)?;
        let score = if keys.steps.is_empty() { within_runs } else { within_runs.min(score(&[])?) };
        if self.is_factor(at) {
            return as_key();
        }
        // The trend of a sorted table would make a faint pattern cost nearly all its rows.
        (score >= SERIAL || !series.is_trend_and_noise()).then_some((series, score >= SERIAL))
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
fn scores(column: &NamedColumn<'_>, coding: &Coding) -> Series {
    const GOLDEN_RATIO: f64 = 1.618_033_988_749_895;
    if column.holds_labels() {
        let spread = (0..coding.levels).map(|number| (number as f64 * GOLDEN_RATIO).fract());
        return Series::new(gather(&Vec::from_iter(spread), &coding.in_order_of_first_rows()));
    }
    let mut sizes = coding.sizes();
    sizes.truncate(coding.levels - usize::from(column.missing().is_some()));
    let (present, mut below) = (f64::from(sizes.iter().sum::<u32>()), 0.0);
    let from_middle = |size: u32| {
        below += f64::from(size);
        (below - f64::from(size - 1) / 2.0) / (present + 1.0) - 0.5
    };
    let ranks = Vec::from_iter(sizes.into_iter().map(from_middle).chain([0.0]));
    with_codes!(coding.column(), |codes| Series::centered(
        codes.iter().map(|code| ranks[code.index()]).collect()
    ))
}

/// Gives a column's scores its labels, its few values, or else its bins.
fn with_cells(scores: Series, column: &NamedColumn<'_>, exact: &Coding) -> Series {
    let cells = match column.holds_labels() || exact.levels <= MOST_KEY_VALUES {
        true => exact.indices(),
        false => scores.values().iter().map(|rank| (BINS * (rank + 0.5)) as u32).collect(),
    };
    scores.with_cells(cells, column.holds_labels())
}
