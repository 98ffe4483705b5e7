//! Scores every pair or every triple of columns on the residuals, and lists the best.
//!
//! The residuals are rounded to three bits and each cell of a column is a bitset, so the sum over a
//! cell of a triple takes one vector operation for 64 rows. A column's last cell is never counted,
//! since it is what the others leave. The best sets are later scored in full.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use rayon::prelude::*;
use statrs::function::factorial::binomial;

use super::constants::{
    CLIP, FINALISTS, LEAST_SAMPLE, MOST_WORDS, SCAN_SMOOTHING, WORDS_OF_A_QUICK_SCAN,
    WORDS_PER_SCORE,
};
use super::model::{ChiSquare, Predictor, Residuals, Resolution, Sum};
use crate::base::Run;
use crate::count::{BitSlices, LARGEST_VALUE, Tally};
use crate::table::{Code, with_codes};

/// The resolution at which each of these columns enters sets of this size.
pub(crate) fn resolutions<'a>(
    sum: &Sum<'a>,
    columns: &[usize],
    size: usize,
) -> Vec<&'a Resolution> {
    let with_whole_up_to = |most: usize| {
        let cut = |one: &'a Predictor<'_>| match (size, one.coding.levels, one.ordered) {
            (2, ..=8, _) => one.at_depth(usize::MAX),
            (_, levels, _) if levels <= most => one.at_depth(usize::MAX),
            (2, _, 0) => one.at_depth(4),
            (2, _, _) if one.is_ordinal => one.at_depth(3),
            (2, _, _) | (_, _, 0) => one.at_depth(2),
            _ => one.at_depth(1),
        };
        Vec::from_iter(columns.iter().map(|&at| cut(&sum.predictors[at])))
    };
    let fine = with_whole_up_to(6);
    let is_quick = words(&fine, size, &sum.residuals) <= 2.0 * WORDS_OF_A_QUICK_SCAN;
    if is_quick { fine } else { with_whole_up_to(3) }
}

/// About how many words a scan of the fewest rows visits.
pub(crate) fn words(cuts: &[&Resolution], size: usize, residuals: &Residuals<'_>) -> f64 {
    let rows = (residuals.weights.len() as f64).min(LEAST_SAMPLE);
    tallies(cuts, size, residuals) * (rows / 64.0 + WORDS_PER_SCORE)
}

fn tallies(cuts: &[&Resolution], size: usize, residuals: &Residuals<'_>) -> f64 {
    let (columns, bitsets) =
        (cuts.len() as f64, cuts.iter().map(|cut| cut.cells - 1).sum::<usize>() as f64);
    let others = if size == 2 { bitsets / 2.0 } else { bitsets * bitsets / 6.0 };
    (bitsets + columns) * others * residuals.outputs as f64
}

/// The columns as bitsets over the rows that are scanned.
pub(crate) struct SetScan<'a> {
    residuals: &'a Residuals<'a>,
    /// Rising positions among the predictors.
    columns: &'a [usize],
    size: usize,
    /// Each row, and the number of rows that it stands for.
    pub(crate) sample: Vec<(u32, f32)>,
    words: usize,
    /// Each column's cells but the last, and finally all the rows.
    bitsets: Vec<u64>,
    /// Each column's first bitset, and finally the one of all the rows.
    starts: Vec<usize>,
}

/// One output's rounded residuals.
pub(crate) struct Rounded {
    pub(crate) values: Vec<u8>,
    pub(crate) mean: f32,
    /// The output's share of the statistic, over the variance of its values.
    pub(crate) scale: f32,
    pub(crate) share: f32,
}

/// The best sets so far, best first, for each number of new columns.
#[derive(Default)]
pub(crate) struct Finalists {
    pub(crate) lists: [Vec<(f64, Vec<usize>)>; 4],
    /// Whether time ran out before every set was scored.
    pub(crate) is_partial: bool,
}

impl Finalists {
    fn offer(&mut self, new_columns: usize, score: f64, set: Vec<usize>) {
        let list = &mut self.lists[new_columns];
        let place = list.partition_point(|(s, other)| *s > score || (*s == score && *other < set));
        list.insert(place, (score, set));
        list.truncate(FINALISTS);
    }

    fn threshold(&self, new_columns: usize) -> f64 {
        self.lists[new_columns].get(FINALISTS - 1).map_or(0.0, |last| last.0)
    }

    fn merge(mut self, other: Self) -> Self {
        self.is_partial |= other.is_partial;
        for (new_columns, list) in other.lists.into_iter().enumerate() {
            list.into_iter().for_each(|(score, set)| self.offer(new_columns, score, set));
        }
        self
    }
}

impl<'a> SetScan<'a> {
    pub(crate) fn new(sum: &'a Sum<'_>, columns: &'a [usize], size: usize) -> Self {
        let Sum { predictors, residuals, .. } = sum;
        let (cuts, mut starts) = (resolutions(sum, columns, size), vec![0]);
        for cut in &cuts {
            starts.push(starts[starts.len() - 1] + cut.cells - 1);
        }
        let words_per_row = tallies(&cuts, size, residuals) / 64.0;
        let sample = sample(residuals, (MOST_WORDS / words_per_row).max(LEAST_SAMPLE));
        let words = sample.len().div_ceil(64).max(1);
        let of_column = |(&column, Resolution { cell_of, cells }): (&usize, &Resolution)| {
            let mut bits = vec![0_u64; cells * words];
            with_codes!(predictors[column].coding.column(), |codes| {
                for (at, &(row, _)) in sample.iter().enumerate() {
                    let cell = cell_of[codes[row as usize].index()] as usize;
                    bits[cell * words + at / 64] |= 1 << (at % 64);
                }
            });
            bits.truncate((cells - 1) * words);
            bits
        };
        let mut bitsets: Vec<_> = columns.par_iter().zip(cuts).flat_map_iter(of_column).collect();
        bitsets.extend(std::iter::repeat_n(u64::MAX, words));
        Self { residuals, columns, size, sample, words, bitsets, starts }
    }

    /// Of the outputs that there is time for. If that is not all, no set is scored.
    pub(crate) fn rounded(&self, run: Run<'_>) -> Vec<Rounded> {
        let (residuals, rows) = (self.residuals, self.sample.len() as f64);
        let round = |(output, share): (usize, f64)| {
            let exact = self.sample.iter().map(|&(row, stands_for)| {
                stands_for * residuals.moments[row as usize * residuals.outputs + output][0]
            });
            // Among many outputs these lie far apart, so they are fetched once.
            let fetched = Vec::from_iter(exact);
            let exact = fetched.iter().copied();
            let squares: f64 = exact.clone().map(|value| f64::from(value).powi(2)).sum();
            let clip = CLIP * (squares / rows).sqrt() as f32;
            let low = exact.clone().fold(0.0, f32::min).max(-clip);
            let high = exact.clone().fold(0.0, f32::max).min(clip);
            let per_unit = f32::from(LARGEST_VALUE) / (high - low);
            let values =
                Vec::from_iter(exact.map(|v| ((v.clamp(low, high) - low) * per_unit + 0.5) as u8));
            let mean = values.iter().copied().map(f64::from).sum::<f64>() / rows;
            let variance =
                values.iter().map(|&v| (f64::from(v) - mean).powi(2)).sum::<f64>() / rows;
            let (mean, scale, share) = (mean as f32, (share / variance) as f32, share as f32);
            (variance > 0.0).then_some(Rounded { values, mean, scale, share })
        };
        let in_time = residuals.output_shares().enumerate().take_while(|_| !run.is_over());
        in_time.filter_map(round).collect()
    }

    /// The best sets, of those that are not yet terms.
    pub(crate) fn run(
        &self,
        is_kept: &[bool],
        is_term: impl Fn(&[usize]) -> bool + Sync,
        run: Run<'_>,
    ) -> Finalists {
        let outputs = self.rounded(run);
        let planes =
            Vec::from_iter(outputs.iter().map(|one| BitSlices::new(one.values.iter().copied())));
        let shares: f32 = outputs.iter().map(|output| output.share).sum();
        let (columns, is_new) = (self.columns.len(), |at: usize| !is_kept[self.columns[at]]);
        let (started, scored) = (Instant::now(), AtomicU64::new(0));
        let sets = binomial(columns as u64, self.size as u64);
        let gives_up =
            || run.is_over() || run.is_out_of_reach(started, scored.load(Relaxed) as f64 / sets);
        let from_first = |mut finalists: Finalists, first: usize| {
            if finalists.is_partial || gives_up() {
                return Finalists { is_partial: true, ..finalists };
            }
            let mut worker = Extender::new(self, &outputs, &planes, first);
            let seconds = if self.size == 2 { first..first + 1 } else { first + 1..columns - 1 };
            for second in seconds {
                // Reading the clock would slow a small table's scan.
                if second % 16 == 0 && gives_up() {
                    return Finalists { is_partial: true, ..finalists };
                }
                let prefix = &[first, second][..self.size - 1];
                let new_in_prefix = prefix.iter().filter(|&&at| is_new(at)).count();
                worker.score_extensions(prefix);
                for (last, &[value, cells]) in worker.scores.iter().enumerate().skip(second + 1) {
                    let freedom = f64::from(shares * (cells - 1.0).max(0.5));
                    let statistic = ChiSquare { value: value.into(), freedom };
                    let new_columns = new_in_prefix + usize::from(is_new(last));
                    // The log ratio is under both of these, which take no logarithm.
                    let excess = statistic.value - freedom;
                    let bound = (excess / 2.0).min(excess * excess / (4.0 * freedom));
                    if bound > finalists.threshold(new_columns) {
                        let mut set = [prefix, &[last]].concat();
                        set.iter_mut().for_each(|at| *at = self.columns[*at]);
                        if !is_term(&set) {
                            finalists.offer(new_columns, statistic.log_ratio(), set);
                        }
                    }
                }
                let extensions = (columns - second - 1) as u64;
                run.control.advance(extensions);
                scored.fetch_add(extensions, Relaxed);
            }
            finalists
        };
        let firsts = (0..(columns + 1).saturating_sub(self.size)).par_bridge();
        firsts.fold(Finalists::default, from_first).reduce(Finalists::default, Finalists::merge)
    }

    /// The bitsets from this one on.
    fn bitsets_from(&self, first: usize) -> &[u64] {
        &self.bitsets[first * self.words..]
    }
}

/// At most about `most` rows, evenly spread. A rare class keeps a larger share of its rows.
fn sample(residuals: &Residuals<'_>, most: f64) -> Vec<(u32, f32)> {
    let rows = (0..residuals.weights.len()).filter(|&row| residuals.weights[row] > 0.0);
    let class = |row| residuals.response.class(row);
    let mut sizes = vec![0.0; residuals.response.classes().unwrap_or(1)];
    rows.clone().for_each(|row| sizes[class(row)] += 1.0);
    let quota = if sizes.iter().sum::<f64>() <= most { most } else { most / sizes.len() as f64 };
    let pick = |row: usize| {
        let stands_for = (sizes[class(row)] / quota).max(1.0);
        is_sampled(row, stands_for).then_some((row as u32, stands_for as f32))
    };
    rows.filter_map(pick).collect()
}

/// True for one row in `stands_for`. Multiples of the golden ratio spread evenly, and fall in step
/// with no period of the table.
fn is_sampled(row: usize, stands_for: f64) -> bool {
    f64::from((row as u32).wrapping_mul(0x9E37_79B9)) * stands_for < 2_f64.powi(32)
}

/// About `most` of so many rows, evenly spread.
pub(crate) fn sampled_rows(rows: usize, most: f64) -> Vec<u32> {
    (0..rows as u32).filter(|&row| is_sampled(row as usize, rows as f64 / most)).collect()
}

/// Scores the sets that begin with one column.
struct Extender<'a> {
    scan: &'a SetScan<'a>,
    outputs: &'a [Rounded],
    /// For each cell of the first column and each output: its rows, and their tally in every bitset.
    in_first: Vec<(BitSlices, Vec<Tally>)>,
    in_both: (BitSlices, Vec<Tally>),
    rest: Vec<Tally>,
    /// For each last column, the statistic and the smoothed number of cells.
    scores: Vec<[f32; 2]>,
}

impl<'a> Extender<'a> {
    fn new(
        scan: &'a SetScan<'a>,
        outputs: &'a [Rounded],
        planes: &[BitSlices],
        first: usize,
    ) -> Self {
        let columns = scan.starts.len() - 1;
        let (next, empty) =
            (scan.starts[first + 1], vec![Tally::default(); scan.starts[columns] + 1]);
        let cells = (scan.starts[first]..next).map(|at| &scan.bitsets_from(at)[..scan.words]);
        let mut last_cell = vec![u64::MAX; scan.words];
        for cell in cells.clone() {
            last_cell.iter_mut().zip(cell).for_each(|(word, taken)| *word &= !taken);
        }
        let mut in_first = Vec::new();
        for cell in cells.chain([&last_cell[..]]) {
            for all_rows in planes {
                let (mut rows, mut tallies) = (BitSlices::default(), empty.clone());
                rows.restrict(all_rows, cell);
                rows.tally(scan.bitsets_from(next), &mut tallies[next..]);
                in_first.push((rows, tallies));
            }
        }
        let (in_both, scores) = ((BitSlices::default(), empty.clone()), vec![[0.0; 2]; columns]);
        Self { scan, outputs, in_first, in_both, rest: empty, scores }
    }

    /// Scores the prefix with each later column.
    fn score_extensions(&mut self, prefix: &[usize]) {
        let Self { scan, outputs, in_first, in_both, rest, scores } = self;
        let later = prefix[prefix.len() - 1] + 1;
        let (starts, scores) = (&scan.starts[later..], &mut scores[later..]);
        let next = starts[0];
        scores.fill([0.0; 2]);
        for ((rows, tallies), (at, output)) in
            in_first.iter().zip(outputs.iter().enumerate().cycle())
        {
            rest[next..].copy_from_slice(&tallies[next..]);
            if let [_, second] = *prefix {
                for cell in scan.starts[second]..next {
                    in_both.0.restrict(rows, scan.bitsets_from(cell));
                    in_both.0.tally(scan.bitsets_from(next), &mut in_both.1[next..]);
                    for (rest, part) in rest[next..].iter_mut().zip(&in_both.1[next..]) {
                        *rest = less(*rest, *part);
                    }
                    add_cells(scores, starts, &in_both.1, output, at == 0);
                }
            }
            add_cells(scores, starts, rest, output, at == 0);
        }
    }
}

fn less(whole: Tally, part: Tally) -> Tally {
    Tally { rows: whole.rows - part.rows, sum: whole.sum - part.sum }
}

/// Adds to each column's score the cells into which it splits one cell of the prefix.
fn add_cells(
    scores: &mut [[f32; 2]],
    starts: &[usize],
    tallies: &[Tally],
    output: &Rounded,
    counts_cells: bool,
) {
    let (whole, per_cell) = (tallies[tallies.len() - 1], f32::from(u8::from(counts_cells)));
    if whole.rows == 0 {
        return;
    }
    for (score, bitsets) in scores.iter_mut().zip(starts.windows(2)) {
        let [mut value, mut cells] = [0.0; 2];
        let mut add = |Tally { rows, sum }| {
            let rows = rows as f32;
            let (excess, shrink) =
                (sum as f32 - output.mean * rows, (rows + SCAN_SMOOTHING).recip());
            (value, cells) = (value + excess * excess * shrink, cells + rows * shrink);
        };
        let last = tallies[bitsets[0]..bitsets[1]].iter().fold(whole, |rest, &tally| {
            add(tally);
            less(rest, tally)
        });
        add(last);
        *score = [score[0] + output.scale * value, score[1] + per_cell * cells];
    }
}
