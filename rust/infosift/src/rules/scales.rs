//! Numbers that are off by a power of ten or by their sign, or that were put to zero.
//!
//! A right value follows Student's t around its prediction, or else is *wild*, as a real column's
//! far tail is. A wrong one is a right one times some factor. Expectation-maximisation fits each
//! column's rate of wild values, and the whole table's rate of errors.

use super::constants::{
    CERTAIN, EVEN_MARK, FACTORS, LEAST_MISS, LEAST_PROBABILITY, LEAST_VALUES, LEAST_WIDTH,
    MEANT_ZEROS, MOST_BY_DIGITS, MOST_SLIPS, OUTER, OUTRUN, OWN_RATE, PLACES, PRIOR_SLIPS,
    PRIOR_WILD, SLIP_STEPS, WILD_RANGE, ZERO_SHARE,
};
use super::findings::{Cause, Finding, Repair};
use super::measurements::Measurements;

/// How a column's right values lie around their predictions, on the column's scale.
struct Spread<'a> {
    numbers: &'a Measurements<'a>,
    shift: f64,
    width: f64,
    /// The model knows no effects beyond its outer bins, so values may outrun these predictions.
    outer: (f64, f64),
    /// For each of the `PLACES`, the share of the values whose last digit is there.
    places: Vec<f64>,
    /// The most by which that place raises the odds of a slip.
    most_by_digits: f64,
    /// The distance between values near zero, and the share of zeros.
    step: f64,
    zeros: f64,
}

/// A value that is far from its prediction, with its density under each account of it.
pub(super) struct Discordant {
    cell: (usize, usize),
    /// The likeliest factor, which is 0 for a zero, and the value that it leaves, if that is clear.
    factor: f64,
    mended: Option<f64>,
    right: f64,
    wild: f64,
    wrong: f64,
}

/// Going by the spread in the `sample`. `None` for times, and if the column hardly varies.
pub(super) fn discordant(
    numbers: &Measurements<'_>,
    predicted: &[f64],
    sample: &[u32],
) -> Option<Vec<Discordant>> {
    let Measurements { column, amounts, .. } = numbers;
    let rows = sample.iter().map(|&row| row as usize);
    let rows = Vec::from_iter(rows.filter(|&row| !numbers.scaled_in(row).is_nan()));
    let (sorted, range) = (&amounts.distribution, numbers.quantile(0.8) - numbers.quantile(0.2));
    if amounts.are_times || sorted.values.len() < LEAST_VALUES || rows.is_empty() || range <= 0.0 {
        return None;
    }
    let quantile = |of: &dyn Fn(usize) -> f64, share: f64| {
        let mut all = Vec::from_iter(rows.iter().copied().map(of));
        *all.select_nth_unstable_by((share * rows.len() as f64) as usize, f64::total_cmp).1
    };
    let miss = |row: usize| numbers.scaled_in(row) - predicted[row];
    let shift = quantile(&miss, 0.5);
    // Four in five of Student's t with four degrees of freedom lie within this.
    let width = (quantile(&|row| (miss(row) - shift).abs(), 0.8) / 1.533).max(LEAST_WIDTH * range);
    let outer = [OUTER, 1.0 - OUTER].map(|share| quantile(&|row| predicted[row], share)).into();
    let mut places = vec![0.0; PLACES.len()];
    for place in rows.iter().filter_map(|&row| place_of(amounts.of_code(column.codes[row]))) {
        places[(place - PLACES.start) as usize] += 1.0 / rows.len() as f64;
    }
    // Where numbers are kept to so many digits, the place says only how large they are.
    let has_one_place = places.iter().any(|&share| share > 0.6);
    let most_by_digits = if has_one_place { MOST_BY_DIGITS } else { 1.0 };
    let usual = PLACES.zip(&places).find(|one| *one.1 > 0.1).map_or(PLACES.start, |one| one.0);
    let step = 10_f64.powi(usual).max(sorted.quantile(0.5).abs() / 100.0);
    let zero = sorted.values.partition_point(|&value| value < 0.0);
    let above = sorted.values.partition_point(|&value| value <= 0.0);
    let zeros = f64::from(sorted.rows(zero, above)) / f64::from(sorted.all_rows());
    let spread = Spread { numbers, shift, width, outer, places, most_by_digits, step, zeros };
    let far = (0..predicted.len()).filter(|&row| (miss(row) - shift).abs() >= LEAST_MISS * width);
    Some(far.filter_map(|row| spread.weigh(row, predicted[row])).collect())
}

impl Spread<'_> {
    fn weigh(&self, row: usize, predicted: f64) -> Option<Discordant> {
        let numbers @ Measurements { column, amounts, .. } = self.numbers;
        let (cell, code) = ((row, column.position), column.codes[row]);
        let value = amounts.of_code(code);
        let miss = |value: f64| numbers.scaled(value) - predicted - self.shift;
        let own = miss(value);
        let density = |value: f64, width: f64| {
            let base = 1.0 + (miss(value) / width).powi(2) / 4.0;
            0.375 / (base * base * base.sqrt() * width) * numbers.slope(value)
        };
        let outruns = if own < 0.0 { predicted < self.outer.0 } else { predicted > self.outer.1 };
        let right = density(value, self.width * if outruns { OUTRUN } else { 1.0 });
        let wild = numbers.slope(value) / (WILD_RANGE * own.abs());
        if value == 0.0 {
            let (right, wild) = (right * self.step + MEANT_ZEROS * self.zeros, wild * self.step);
            let (factor, mended, wrong) = (0.0, None, ZERO_SHARE);
            return Some(Discordant { cell, factor, mended, right, wild, wrong });
        }
        // A column that reaches zero has true values of every size on the way.
        let right = right + if own < 0.0 { self.zeros * wild } else { 0.0 };
        let mut wrongs = FACTORS.map(|(factor, share)| {
            (factor, share * (density(value / factor, self.width) / factor.abs()))
        });
        // Most are right at any rates and with any digits, and need not be kept.
        let total = |wrongs: &[(f64, f64)]| wrongs.iter().map(|one| one.1).sum::<f64>();
        let is_right = |wrong: f64| MOST_SLIPS * (wrong + wild / 3.0) < LEAST_PROBABILITY * right;
        if is_right(total(&wrongs) * self.most_by_digits) {
            return None;
        }
        if let Some(place) = place_of(value) {
            wrongs.iter_mut().for_each(|(factor, wrong)| *wrong *= self.by_digits(place, *factor));
        }
        let wrong = Some(total(&wrongs)).filter(|&wrong| !is_right(wrong))?;
        let (factor, best) = wrongs.into_iter().max_by(|a, b| a.1.total_cmp(&b.1))?;
        let mended = (best > 2.0 * (wrong - best)).then_some(value / factor);
        // Slips seldom meet in one value.
        let sorted = &amounts.distribution;
        let usual = 1.0 + MOST_SLIPS * (f64::from(sorted.all_rows()) / sorted.values.len() as f64);
        let wrong = wrong / (f64::from(column.count(code)) / usual).max(1.0).powi(2);
        Some(Discordant { cell, factor, mended, right, wild, wrong })
    }

    /// How much likelier the place of the last digit is, had the point moved.
    fn by_digits(&self, place: i32, factor: f64) -> f64 {
        let share =
            |place: i32| self.places.get((place - PLACES.start) as usize).unwrap_or(&0.0) + 1e-3;
        let ratio = share(place - factor.abs().log10().round() as i32) / share(place);
        // A value that was divided may have been rounded again.
        ratio.clamp(if factor.abs() < 1.0 { 0.3 } else { 0.0 }, self.most_by_digits)
    }
}

/// The power of ten of the last digit that is not 0.
fn place_of(value: f64) -> Option<i32> {
    let first = PLACES.end.min((value.abs().log10() + 2.0) as i32);
    (PLACES.start..first).rev().find(|&place| {
        let units = value / 10_f64.powi(place);
        units.abs() > 0.5 && (units - units.round()).abs() < 1e-12 * units.abs().max(1e3)
    })
}

/// Each column comes with its number of values. `known` errors were found in other ways.
pub(super) fn misscaled(columns: Vec<(f64, Vec<Discordant>)>, known: f64) -> Vec<Finding> {
    let cells: f64 = columns.iter().map(|column| column.0).sum();
    let mut shares = Vec::from_iter(columns.iter().map(|column| vec![(0.3, 0.3); column.1.len()]));
    for _ in 0..SLIP_STEPS {
        let total =
            |shares: &[(f64, f64)]| shares.iter().fold((0.0, 0.0), |a, b| (a.0 + b.0, a.1 + b.1));
        let in_table: f64 = shares.iter().map(|own| total(own).0).sum();
        for ((values, suspects), shares) in columns.iter().zip(&mut shares) {
            let (errors, wild) = total(shares);
            // No value is a witness for itself.
            for (suspect, share) in suspects.iter().zip(shares) {
                let of_table = (in_table - share.0 + known + PRIOR_SLIPS) / cells;
                let rate = ((1.0 - OWN_RATE) * of_table + OWN_RATE * (errors - share.0) / values)
                    .min(MOST_SLIPS);
                let wild = suspect.wild * (wild - share.1 + PRIOR_WILD) / values;
                let all = rate * suspect.wrong + wild + suspect.right + f64::MIN_POSITIVE;
                *share = (rate * suspect.wrong / all, wild / all);
            }
        }
    }
    let all = columns.into_iter().flat_map(|column| column.1).zip(shares.into_iter().flatten());
    let all = all.filter(|(_, share)| share.0 >= LEAST_PROBABILITY);
    let findings = all.map(|(Discordant { cell, factor, mended, .. }, (share, _))| {
        let (most, repair, cause) = match factor {
            0.0 => (EVEN_MARK, Some(Repair::EMPTY), Cause::Sentinel),
            _ => (CERTAIN, mended.map(Repair::number), Cause::Scale { factor }),
        };
        Finding::new(cell, share.min(most), repair, cause)
    });
    findings.collect()
}
