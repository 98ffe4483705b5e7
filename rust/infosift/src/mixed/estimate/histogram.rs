//! LH (Marx, Yang and van Leeuwen): plug-in information on one joint grid.
//!
//! Categories and often repeated numbers are bins of width 1. The rest of each numeric column is
//! cut into intervals, one column a round, so as to shorten a description of the table.

use statrs::function::factorial::ln_binomial;

use crate::base::{Error, Run};
use crate::math::xlogx;
use crate::mixed::categories::Categories;
use crate::mixed::constants::HISTOGRAM_ROUNDS;
use crate::mixed::sample::VariableSet;

/// A smaller saving is rounding error.
const LEAST_GAIN: f64 = 1e-7;

/// One numeric column's bins.
struct Binning {
    /// For each row, its finest interval, or `intervals` plus the number of its repeated value.
    fine: Vec<u32>,
    intervals: usize,
    /// The width of the last finest interval, where each of the others has width 1.
    last_width: f64,
    repeated_values: usize,
    /// The finest interval that starts each bin.
    starts: Vec<usize>,
}

impl Binning {
    fn new(values: &[f64]) -> Self {
        let least_repeats = if values.len() >= 1000 { 10 } else { 5 };
        let mut sorted: Vec<f64> = values.iter().map(|v| v + 0.0).filter(|v| !v.is_nan()).collect();
        sorted.sort_unstable_by(f64::total_cmp);
        let (repeated, rest): (Vec<_>, Vec<_>) =
            sorted.chunk_by(f64::eq).partition(|run| run.len() >= least_repeats);
        let repeated: Vec<f64> = repeated.iter().map(|run| run[0]).collect();

        let steps = 20.0 * (values.len() as f64).ln();
        let intervals = if rest.len() > 1 { steps.ceil() as usize } else { rest.len() };
        // Halves, because the range of finite numbers can overflow.
        let [low, high] =
            [rest.first(), rest.last()].map(|run| run.map_or(0.0, |run| run[0] / 2.0));
        let fine = values.iter().map(|&value| {
            match repeated.binary_search_by(|known| known.total_cmp(&(value + 0.0))) {
                Ok(number) => intervals + number,
                Err(_) if value.is_nan() => intervals + repeated.len(),
                Err(_) => {
                    (((value / 2.0 - low) / (high - low) * steps) as usize).min(intervals - 1)
                }
            }
        });
        Self {
            fine: fine.map(|bin| bin as u32).collect(),
            intervals,
            last_width: steps - (steps.ceil() - 1.0),
            repeated_values: repeated.len(),
            starts: (0..intervals.min(1)).collect(),
        }
    }

    fn bins(&self) -> usize {
        (self.starts.len() + self.repeated_values).max(1)
    }

    fn labels(&self) -> Vec<u32> {
        let start_of = |fine: usize| self.starts[self.starts.partition_point(|&s| s <= fine) - 1];
        let coarse: Vec<u32> = (0..self.intervals).map(|fine| start_of(fine) as u32).collect();
        self.fine.iter().map(|&fine| *coarse.get(fine as usize).unwrap_or(&fine)).collect()
    }

    /// `costs[a][b]` is −Σ m ln(m / width) for the bin of finest intervals a..b, over `others`.
    fn costs(
        &self,
        others: &Categories,
        xlogx: &[f64],
        run: Run<'_>,
    ) -> Result<CodeLengths, Error> {
        let mut members = vec![Vec::new(); self.intervals];
        for (&fine, &other) in self.fine.iter().zip(&others.codes) {
            if let Some(members) = members.get_mut(fine as usize) {
                members.push(other as usize);
            }
        }
        let tally = |members: &mut Vec<usize>| -> Vec<(usize, usize)> {
            members.sort_unstable();
            members.chunk_by(usize::eq).map(|run| (run[0], run.len())).collect()
        };
        let tallies: Vec<_> = members.iter_mut().map(tally).collect();

        let mut costs = vec![vec![f64::INFINITY; self.intervals + 1]; self.intervals];
        for (start, costs) in costs.iter_mut().enumerate() {
            run.require_time()?;
            let (mut counts, mut rows, mut fit) = (vec![0; others.count], 0, 0.0);
            for end in start + 1..=self.intervals {
                for &(other, added) in &tallies[end - 1] {
                    fit += xlogx[counts[other] + added] - xlogx[counts[other]];
                    counts[other] += added;
                    rows += added;
                }
                let last = if end == self.intervals { self.last_width } else { 1.0 };
                costs[end] = rows as f64 * ((end - start - 1) as f64 + last).ln() - fit;
            }
        }
        Ok(costs)
    }

    /// The best cuts with the other columns fixed, and how much they shorten the description.
    fn recut(&self, costs: &CodeLengths, other_cells: f64) -> (f64, Vec<usize>) {
        let (rows, end) = (self.fine.len(), self.intervals);
        let penalty = |bins: usize| {
            ln_multinomial_complexity(rows, other_cells * (bins + self.repeated_values) as f64)
                + ln_binomial(end as u64 - 1, bins as u64 - 1)
        };
        let ends = self.starts.iter().skip(1).chain([&end]);
        let current = self.starts.iter().zip(ends).map(|(&a, &b)| costs[a][b]).sum::<f64>()
            + penalty(self.starts.len());

        // `layers[j][b]` is the least cost of j + 1 bins over 0..b, and where the last starts.
        let mut layers: Vec<Vec<(f64, usize)>> = vec![costs[0].iter().map(|&c| (c, 0)).collect()];
        for _ in 1..((2.0 * (rows as f64).ln()).ceil() as usize).min(end) {
            let before = &layers[layers.len() - 1];
            let best = |b: usize| least((1..b).map(|a| (before[a].0 + costs[a][b], a)));
            layers.push((0..=end).map(best).collect());
        }
        let (length, layer) =
            least(layers.iter().enumerate().map(|(j, layer)| (layer[end].0 + penalty(j + 1), j)));
        let mut starts = vec![end; layer + 2];
        (0..=layer).rev().for_each(|bin| starts[bin] = layers[bin][starts[bin + 1]].1);
        starts.pop();
        (current - length, starts)
    }
}

type CodeLengths = Vec<Vec<f64>>;

fn least(options: impl Iterator<Item = (f64, usize)>) -> (f64, usize) {
    options.fold((f64::INFINITY, 0), |best, next| if next.0 < best.0 { next } else { best })
}

/// ln C(n, K), the normaliser of the multinomial's normalised maximum likelihood.
///
/// C = Σⱼ n(n−1)…(n−j+1) · (K−1)K…(K+j−2) / (nʲ j!), which costs no more for a huge K.
fn ln_multinomial_complexity(rows: usize, cells: f64) -> f64 {
    let (n, cells) = (rows as f64, cells.min(1e150));
    let (mut scale, mut term, mut sum) = (0.0, 1.0, 1.0);
    for j in (1..=rows).map(|j| j as f64) {
        term *= (n - j + 1.0) * (cells + j - 2.0) / (n * j);
        sum += term;
        if term < 1e-17 * sum {
            break;
        }
        if sum > 1e100 {
            (scale, term, sum) = (scale + sum.ln(), term / sum, 1.0);
        }
    }
    scale + sum.ln()
}

/// The estimate when each row has its source's X.
pub(super) fn estimate(
    [x, y, z]: &[VariableSet; 3],
    sources: &[u32],
    run: Run<'_>,
) -> Result<f64, Error> {
    let (rows, sets) = (sources.len(), [&x.moved(sources), y, z]);
    let xlogx = Vec::from_iter((0..=rows as u64).map(xlogx));
    let mut columns: Vec<Binning> =
        sets.iter().flat_map(|set| &set.axes).map(|axis| Binning::new(axis)).collect();
    let categories = sets[0].categories.split(&y.categories.codes).split(&z.categories.codes);
    let categorical_cells: f64 = sets.iter().map(|set| set.categories.count as f64).product();

    for _ in 0..HISTOGRAM_ROUNDS {
        let labels: Vec<Vec<u32>> = columns.iter().map(Binning::labels).collect();
        let mut best = (LEAST_GAIN, None);
        for (index, column) in columns.iter().enumerate().filter(|(_, c)| c.intervals > 1) {
            let (mut others, mut cells) = (categories.clone(), categorical_cells);
            for other in (0..columns.len()).filter(|&other| other != index) {
                others = others.split(&labels[other]);
                cells *= columns[other].bins() as f64;
            }
            let (gain, starts) = column.recut(&column.costs(&others, &xlogx, run)?, cells);
            if gain > best.0 {
                best = (gain, Some((index, starts)));
            }
        }
        let Some((index, starts)) = best.1 else { break };
        columns[index].starts = starts;
    }

    let mut columns = columns.iter();
    let [x, y, z] = sets.map(|set| {
        let own = columns.by_ref().take(set.axes.len());
        own.fold(set.categories.clone(), |categories, column| categories.split(&column.labels()))
    });
    let fit =
        |categories: &Categories| categories.sizes().into_iter().map(|m| xlogx[m]).sum::<f64>();
    let (xz, yz) = (z.split(&x.codes), z.split(&y.codes));
    Ok(((fit(&yz.split(&x.codes)) - fit(&yz)) - (fit(&xz) - fit(&z))) / rows as f64)
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;
    use crate::base::Control;

    proptest! {
        #![proptest_config(crate::base::seeded::config(60))]

        #[test]
        fn a_recut_is_the_best_of_all_cuts(rows in vec((0..7u32, 0..3u32, 1..20usize), 8..16)) {
            let (fine, others): (Vec<u32>, Vec<u32>) =
                rows.into_iter().flat_map(|(bin, other, times)| vec![(bin, other); times]).unzip();
            let (n, others) = (fine.len(), Categories::single(fine.len()).split(&others));
            let column =
                Binning { fine, intervals: 7, last_width: 0.5, repeated_values: 0, starts: vec![0] };
            let length = |starts: &[usize]| {
                let bin = |row: usize| starts.partition_point(|&s| s <= column.fine[row] as usize);
                let mut total = ln_multinomial_complexity(n, (others.count * starts.len()) as f64)
                    + ln_binomial(6, starts.len() as u64 - 1);
                let cells = others.split(&Vec::from_iter((0..n).map(|row| bin(row) as u32)));
                let sizes = cells.sizes();
                for row in 0..n {
                    let end = starts.get(bin(row)).map_or(6.5, |&start| start as f64);
                    let width = end - starts[bin(row) - 1] as f64;
                    total -= (sizes[cells.codes[row] as usize] as f64 / width).ln();
                }
                total
            };
            let cuts = (0..64).map(|bits| Vec::from_iter((0..7).filter(|s| (2 * bits + 1) >> s & 1 == 1)));
            let allowed = cuts.filter(|starts| starts.len() as f64 <= (2.0 * (n as f64).ln()).ceil());
            let shortest = allowed.map(|starts| length(&starts)).fold(f64::INFINITY, f64::min);

            let xlogx: Vec<f64> = (0..=n).map(|m| m as f64 * (m.max(1) as f64).ln()).collect();
            let costs = column.costs(&others, &xlogx, Run::new(&Control::default(), None))?;
            let (gain, starts) = column.recut(&costs, others.count as f64);
            prop_assert!((length(&starts) - shortest).abs() < 1e-8);
            prop_assert!((length(&[0]) - shortest - gain).abs() < 1e-8);
        }
    }

    #[test]
    fn the_complexity_obeys_its_recurrence() {
        let n = 40;
        let likelihood = |j: i32| (f64::from(j) / f64::from(n)).powi(j);
        let two = (0..=n)
            .map(|j| ln_binomial(n as u64, j as u64).exp() * likelihood(j) * likelihood(n - j));
        let (mut this, mut next) = (1.0, two.sum::<f64>());
        for cells in (1..5000).map(f64::from) {
            assert!((ln_multinomial_complexity(n as usize, cells) - f64::ln(this)).abs() < 1e-9);
            (this, next) = (next, next + f64::from(n) * this / cells);
        }
    }
}
