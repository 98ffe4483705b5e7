//! The default estimate: Frenzel and Pompe's neighbour counts, once Z is out of their way.
//!
//! Those counts have no bias where X is independent of the rest, and little in two or three
//! dimensions. So X and Y are replaced by their [`residuals`] on Z, which hold the same
//! information, and Z by the few [`indices`] of it that still matter to them. Categories are
//! matched exactly, and [`counts`] corrects for cells of few rows.

mod counts;
mod indices;
mod neighbors;
mod residuals;
mod terms;

use crate::base::{Error, Run};
use crate::mixed::categories::Categories;
use crate::mixed::sample::{self, VariableSet};
use crate::mixed::variate::Sets;
use counts::CellInformation;
pub(super) use counts::{jackknife_variance, null_variance};
use terms::Dictionary;

pub(super) struct Adjusted {
    pub(super) value: f64,
    /// X, Y and Z as they were compared, if only categories were.
    pub(super) counted: Option<[Categories; 3]>,
}

impl Adjusted {
    /// The rows are this `share` of a table, and get as many neighbours as they would have in it.
    pub(super) fn new(sets: &Sets, share: f64, seed: u64, run: Run<'_>) -> Result<Self, Error> {
        let [x, y, mut z] = sample::canonical(sets, seed);
        indices::read_codes([&x, &y], &mut z, run)?;
        let terms = Dictionary::new(&z, run);
        let [x, y] = residuals::of([&x, &y], &terms)?;
        let z = indices::of([&x, &y], &terms)?;
        drop(terms);
        let sets = [x, y, z];
        let is_counted = sets.iter().all(|set| set.axes.is_empty());
        let counts = CellInformation::new(sets.each_ref().map(|set| &set.categories));
        if is_counted || sets[..2].iter().any(VariableSet::is_constant) {
            let counted = is_counted.then(|| sets.map(|set| set.categories));
            return Ok(Self { value: counts.corrected(), counted });
        }
        let value = neighbors::information(sets, share, seed, run)? - counts.bias;
        Ok(Self { value, counted: None })
    }
}
