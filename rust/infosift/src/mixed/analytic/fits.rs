//! Keeps the fits of X and Y on Z for later tests.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use super::side::Decomposition;
use crate::base::{Control, Error};
use crate::mixed::categories::Categories;
use crate::mixed::regression::ForwardSelection;
use crate::mixed::rows::Dependence;
use crate::mixed::variate::Variate;

/// The fits that are kept take at most this much memory.
const MOST_KEPT_BYTES: usize = 128 << 20;

/// The positions of each column of a side and of Z, and whether it is read as numbers; and whether
/// the rows were taken as a series.
type Specification = ([Vec<(Vec<usize>, bool)>; 2], bool);

/// Fits on the same rows of one table, and their bytes.
#[derive(Debug, Default)]
pub(in crate::mixed) struct Fits(Mutex<(HashMap<Specification, Arc<Decomposition>>, usize)>);

impl Fits {
    pub(super) fn side(
        &self,
        [set, z]: [&[Arc<Variate>]; 2],
        strata: &Categories,
        dependence: &Dependence,
        control: &Control,
    ) -> Result<Arc<Decomposition>, Error> {
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let identity = |c: &Arc<Variate>| (c.positions.clone(), c.numbers().is_some());
        let columns = [set, z].map(|set| set.iter().map(identity).collect());
        let key = (columns, matches!(dependence, Dependence::Series));
        if let Some(side) = lock().0.get(&key) {
            return Ok(Arc::clone(side));
        }
        let covariates = z.iter().filter_map(|column| column.covariate());
        let selection = ForwardSelection::new(strata, covariates, dependence, control)?;
        let side = Arc::new(Decomposition::new(set, selection)?);
        let (sides, bytes) = &mut *lock();
        if *bytes + side.bytes > MOST_KEPT_BYTES {
            (*sides, *bytes) = Default::default();
        }
        *bytes += side.bytes;
        sides.insert(key, Arc::clone(&side));
        Ok(side)
    }
}
