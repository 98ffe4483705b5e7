//! Class labels that were flipped.
//!
//! Flips strike the rows that are easy to predict as often as the others, so they put a floor under
//! every class. A model that learnt from them is too timid as well. So its probabilities are
//! sharpened by some power, and mixed with flips at some rate; both are fitted by maximum likelihood.

use super::constants::{
    CERTAIN, FEW_FLIPS, FEW_FLIPS_POWER, FLIP_NATS, FLIP_STEPS, LEAST_PROBABILITY, MOST_FLIPS,
    MOST_GAIN, OVERLAP, POWERS, SHARPNESS, SMALL_TABLE, SURE_CLASS, TIMIDITY, UNEVEN,
    UNEVEN_WEIGHT,
};

/// The flips of one column.
#[derive(Default)]
pub(super) struct Flips {
    power: f64,
    rate: f64,
    /// That there are any.
    trust: f64,
    /// The classes that flips would make up most of. They are taken to be rare but true.
    made_up: Vec<usize>,
}

impl Flips {
    /// `rows` has each row's class and predicted probabilities. The table has so many `cells`
    /// in columns of labels.
    pub(super) fn of(rows: &[(usize, &[f64])], cells: usize) -> Option<Self> {
        let classes = rows.first()?.1.len();
        let (mut without, mut with) = (f64::MIN, f64::MIN);
        let mut flips = Self::default();
        for power in POWERS {
            let own = Vec::from_iter(rows.iter().map(|&(class, all)| sharpened(all, class, power)));
            let at = |rate: f64| own.iter().map(move |&own| chances(rate, own, classes));
            let step = |rate: f64, _| {
                (at(rate).map(|(a, b)| a / (a + b)).sum::<f64>() / own.len() as f64).min(MOST_FLIPS)
            };
            let rate = (0..FLIP_STEPS).fold(MOST_FLIPS / 2.0, step);
            without = without.max(own.iter().map(|own| own.ln()).sum());
            // Where all rows are equally easy, a timid model fits as well as flips do.
            let fit = at(rate).map(|(a, b)| (a + b).ln()).sum::<f64>() + SHARPNESS * power.ln();
            if fit > with {
                (with, flips.power, flips.rate) = (fit, power, rate);
            }
        }

        // Flips would strike all classes alike, and would not make up most of one.
        let [mut held, mut gained, mut lost] = [0.0; 3].map(|none| vec![none; classes]);
        for &(class, all) in rows {
            let (flipped, kept) = chances(flips.rate, sharpened(all, class, flips.power), classes);
            held[class] += 1.0;
            gained[class] += flipped / (flipped + kept);
            lost[likeliest(all, class)] += flipped / (flipped + kept);
        }
        let flipped: f64 = gained.iter().sum();
        let misfit = |found: f64, expected: f64| {
            (found - expected).powi(2) / (0.5 + expected + (UNEVEN * expected).powi(2))
        };
        let misfits = (0..classes).map(|class| {
            let share = (held[class] - gained[class] + lost[class]) / rows.len() as f64;
            let into = (1.0 - share) / (classes - 1) as f64;
            misfit(lost[class], flipped * share) + misfit(gained[class], flipped * into)
        });
        let uneven = (misfits.sum::<f64>() - 2.0 * classes as f64).max(0.0) / 2.0;
        flips.made_up = (0..classes).filter(|&class| 2.0 * gained[class] > held[class]).collect();
        let is_sound = 2 * flips.made_up.len() < classes && flips.rate < MOST_FLIPS;
        // Where the model is unsure, classes may merely overlap. The more such cells a table has,
        // the likelier it is that some of them look like flips.
        let is_unsure = |(_, all): &&(usize, &[f64])| {
            sharpened(all, likeliest(all, classes), flips.power) < SURE_CLASS
        };
        let unsure = rows.iter().filter(is_unsure).count() as f64 / rows.len() as f64;
        let overlap = OVERLAP * unsure * (cells as f64 / SMALL_TABLE).max(1.0).ln();
        // The model is never quite right, so no gain in likelihood outweighs uneven flips.
        let gain = (with - without).min(MOST_GAIN) - UNEVEN_WEIGHT * uneven;
        let few = FEW_FLIPS_POWER * (flipped / FEW_FLIPS).min(1.0).ln();
        flips.trust = 1.0 / (1.0 + (overlap - FLIP_NATS - gain - few).exp());
        (is_sound && flips.trust > LEAST_PROBABILITY).then_some(flips)
    }

    /// The class that a row seems to have had before a flip, and the probability of that.
    pub(super) fn original(&self, class: usize, all: &[f64]) -> Option<(usize, f64)> {
        let other = Some(likeliest(all, class)).filter(|&other| all[other] > all[class])?;
        let (flipped, kept) = chances(self.rate, sharpened(all, class, self.power), all.len());
        let probability = (self.trust * flipped / (flipped + kept / TIMIDITY)).min(CERTAIN);
        let is_likely = probability >= LEAST_PROBABILITY && !self.made_up.contains(&class);
        is_likely.then_some((other, probability))
    }
}

/// The chances of a label by a flip and without one, given that of its being the true class.
fn chances(rate: f64, own: f64, classes: usize) -> (f64, f64) {
    (rate * (1.0 - own) / (classes - 1) as f64, (1.0 - rate) * own)
}

/// Of the classes other than this one.
fn likeliest(all: &[f64], class: usize) -> usize {
    let others = (0..all.len()).filter(|&other| other != class);
    others.max_by(|&a, &b| all[a].total_cmp(&all[b])).unwrap_or(class)
}

fn sharpened(all: &[f64], class: usize, power: f64) -> f64 {
    (all[class].powf(power) / all.iter().map(|one| one.powf(power)).sum::<f64>()).max(1e-12)
}
