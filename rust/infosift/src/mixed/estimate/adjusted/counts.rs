//! The information between categories, and its bias where cells have few rows.
//!
//! With ψ(m) for ln m, only cells of a few rows bias an entropy. Chao, Wang and Jost (2013) tell
//! that bias from the cells of one and two rows. What their rule would leave if X were shuffled
//! within the strata is known exactly, and is taken off as far as such cells are still there.

use rand::seq::SliceRandom;
use statrs::function::factorial::ln_binomial;

use crate::base::{Control, Error, Stream};
use crate::coding::gather;
use crate::math::series::sum;
use crate::math::tally;
use crate::mixed::categories::{Categories, shuffle_within};
use crate::mixed::constants::SHUFFLES;
use crate::mixed::estimate::digamma::digamma;

/// Sums over the cells of a table.
#[derive(Default, Clone, Copy)]
struct Cells {
    /// Σ m ψ(m)
    digammas: f64,
    singletons: f64,
    doubletons: f64,
}

impl Cells {
    fn add(&mut self, size: u64, times: f64) {
        self.digammas += times * size as f64 * digamma(size as usize);
        self.singletons += times * f64::from(size == 1);
        self.doubletons += times * f64::from(size == 2);
    }

    /// Adds what is expected of a cell whose margins have `a` and `b` of a stratum's rows.
    fn add_shuffled(&mut self, rows: u64, a: u64, b: u64, times: f64) {
        let mean = a as f64 * b as f64 / rows as f64;
        let reach = 8.0 * mean.sqrt() + 12.0;
        let least = ((mean - reach) as u64).max((a + b).saturating_sub(rows)).max(1);
        let ways = ln_binomial(a, least) + ln_binomial(rows - a, b - least);
        let mut log_chance = ways - ln_binomial(rows, b);
        for m in least..=((mean + reach) as u64).min(a).min(b) {
            self.add(m, times * log_chance.exp());
            let (up, down) = ((a - m) * (b - m), (m + 1) * (rows + m + 1 - a - b));
            log_chance += (up as f64 / down as f64).ln();
        }
    }

    /// By how much `digammas` is too high, if the rare cells expect λ rows each: f₁ exp(λ) E₁(λ).
    fn excess(self) -> f64 {
        let rate = 2.0 * (self.doubletons + 1.0) / self.singletons.max(1e-9);
        let step = |rest: f64, j: f64| j * j / (rate + 2.0 * j + 1.0 - rest);
        self.singletons / (rate + 1.0 - (1..100).rev().map(f64::from).fold(0.0, step))
    }
}

pub(super) struct CellInformation {
    /// The mean over the rows of ψ(xyz) + ψ(z) − ψ(xz) − ψ(yz), for the sizes of their cells.
    information: f64,
    pub(super) bias: f64,
}

impl CellInformation {
    pub(super) fn new([x, y, z]: [&Categories; 3]) -> Self {
        if x.count == 1 || y.count == 1 {
            return Self { information: 0.0, bias: 0.0 };
        }
        let xz = z.split(&x.codes);
        let [xyz, xz, yz] = [xz.split(&y.codes), xz, z.split(&y.codes)].map(|c| c.sizes_within(z));
        let [mut joint, mut shuffled, mut of_x, mut of_y, mut strata] = [Cells::default(); 5];
        // A stratum in which X or Y is constant adds nothing.
        for stratum in (0..z.count).filter(|&at| xz[at].len() > 1 && yz[at].len() > 1) {
            let rows = xz[stratum].iter().sum();
            let [cells, xs, ys] = [&xyz, &xz, &yz].map(|sizes| tally(&sizes[stratum]));
            strata.add(rows, 1.0);
            for (sums, sizes) in [(&mut joint, &cells), (&mut of_x, &xs), (&mut of_y, &ys)] {
                sizes.iter().for_each(|&(size, times)| sums.add(size, times));
            }
            for (&(a, i), &(b, j)) in xs.iter().flat_map(|a| ys.iter().map(move |b| (a, b))) {
                shuffled.add_shuffled(rows, a, b, i * j);
            }
        }
        let sum = |joint: Cells| joint.digammas + strata.digammas - of_x.digammas - of_y.digammas;
        let excess = |joint: Cells| joint.excess() - of_x.excess() - of_y.excess();
        let still_rare = ((joint.singletons + 1.0) / (shuffled.singletons + 1.0)).min(1.0);
        let bias = excess(joint) + still_rare * (sum(shuffled) - excess(shuffled));
        let rows = z.codes.len() as f64;
        Self { information: sum(joint) / rows, bias: bias / rows }
    }

    pub(super) fn corrected(&self) -> f64 {
        self.information - self.bias
    }
}

/// The variance of the estimate for these categories, if X were shuffled within the strata.
pub(in crate::mixed::estimate) fn null_variance(
    [x, y, z]: &[Categories; 3],
    seed: u64,
    control: &Control,
) -> Result<f64, Error> {
    let (strata, mut rng) = (z.cells(), Stream::Surrogate(0).open(seed));
    let (mut x, mut squares) = (x.clone(), 0.0);
    for _ in 0..SHUFFLES {
        control.check()?;
        x.codes = gather(&x.codes, &shuffle_within(&strata, &mut rng));
        squares += CellInformation::new([&x, y, z]).corrected().powi(2);
    }
    Ok(squares / SHUFFLES as f64)
}

/// The variance of the estimate, from leaving out a few rows at a time.
pub(in crate::mixed::estimate) fn jackknife_variance(
    sets: &[Categories; 3],
    seed: u64,
    control: &Control,
) -> Result<f64, Error> {
    let rows = sets[0].codes.len();
    let (groups, mut estimates) = (SHUFFLES.min(rows), Vec::new());
    let mut dealt = Vec::from_iter((0..rows).map(|row| row % groups));
    dealt.shuffle(&mut Stream::HalfSample(0).open(seed));
    for group in 0..groups {
        control.check()?;
        let kept = Vec::from_iter((0..rows as u32).filter(|&row| dealt[row as usize] != group));
        let [x, y, z] = sets.each_ref().map(|set| set.take(&kept));
        estimates.push(CellInformation::new([&x, &y, &z]).corrected());
    }
    let (count, mean) = (groups as f64, sum(&estimates) / groups as f64);
    Ok(estimates.iter().map(|value| (value - mean).powi(2)).sum::<f64>() * (count - 1.0) / count)
}
