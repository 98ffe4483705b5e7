//! The default estimate: Frenzel and Pompe's neighbour counts, once Z is out of their way.
//!
//! Those counts have no bias where X is independent of the rest, and little in two or three
//! dimensions. So X and Y are replaced by their [`residuals`] on Z, which hold the same
//! information, and Z by the few [`indices`] of it that still matter to them. Categories are
//! matched exactly, and [`counts`] corrects for cells of few rows.

mod constants;
mod counts;
mod indices;
mod neighbors;
mod residuals;
mod terms;

use std::sync::Arc;

use crate::base::{Control, Error};
use crate::mixed::sample::{Sample, Sides};
use crate::mixed::variate::{Variate, sorted, variables};
use counts::CellInformation;
pub(super) use counts::{jackknife_variance, null_variance};
use terms::Dictionary;

pub(super) struct Adjusted {
    pub(super) value: f64,
    /// X, Y and Z as they were compared.
    pub(super) sample: Sample<Vec<f64>>,
}

impl Adjusted {
    /// The rows are this `share` of a table, and get as many neighbours as they would have in it.
    pub(super) fn new(
        sets: &[Vec<Arc<Variate>>; 3],
        share: f64,
        seed: u64,
        control: &Control,
    ) -> Result<Self, Error> {
        let sorted = sorted(sets.each_ref().map(Vec::as_slice));
        let [x, y, z] = sorted.each_ref().map(|set| variables(set));
        let (Sample { x, y, mut z }, _) = Sample::new([&x, &y, &z], Sides::Canonical, seed);
        drop(sorted);
        indices::read_codes([&x, &y], &mut z, control)?;
        let terms = Dictionary::new(&z, control);
        let [x, y] = residuals::of([&x, &y], &terms)?;
        let z = indices::of([&x, &y], &terms)?;
        drop(terms);
        let mut adjusted = Self { value: 0.0, sample: Sample { x, y, z } };
        let Sample { x, y, z } = &adjusted.sample;
        if [x, y].iter().any(|side| side.axes.is_empty() && side.categories.count == 1) {
            return Ok(adjusted);
        }
        let counts = CellInformation::new([&x.categories, &y.categories, &z.categories]);
        let raw = match adjusted.is_counted() {
            true => counts.information,
            false => neighbors::information(&adjusted.sample, share, seed, control)?,
        };
        adjusted.value = raw - counts.bias;
        Ok(adjusted)
    }

    /// Whether only categories were compared.
    pub(super) fn is_counted(&self) -> bool {
        let Sample { x, y, z } = &self.sample;
        [x, y, z].iter().all(|set| set.axes.is_empty())
    }
}
