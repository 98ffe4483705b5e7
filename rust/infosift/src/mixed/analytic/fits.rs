//! Fits X and Y on Z, and keeps the fits for later tests.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use super::parts::Partialled;
use super::side::Decomposition;
use crate::base::{Control, Error};
use crate::mixed::regression::ForwardSelection;
use crate::mixed::rows::Dependence;
use crate::mixed::sample::Categories;
use crate::mixed::variate::{Variate, joint_categories, least_scale_odds, ordinal_scales, scales};

/// The fits that are kept take at most this much memory.
const MOST_KEPT_BYTES: usize = 128 << 20;

/// The addresses of a side's columns and of Z's, and whether the rows were taken as a series.
type Specification = ([Vec<usize>; 2], bool);

/// Fits, and their bytes. It must not outlive the columns that it was asked about.
#[derive(Debug, Default)]
pub(in crate::mixed) struct Fits(Mutex<(HashMap<Specification, Arc<Decomposition>>, usize)>);

impl Fits {
    /// Neither the order within a set nor a swap of X and Y changes the residuals.
    pub(in crate::mixed) fn residuals(
        &self,
        sets: &[Vec<Arc<Variate>>; 3],
        rows: usize,
        dependence: &Dependence,
        control: &Control,
    ) -> Result<Partialled, Error> {
        let fingerprint = |column: &Arc<Variate>| column.ranked().fingerprint;
        // An order that depends on the contents alone makes even the rounding the same.
        let [x, y, z] = sets.clone().map(|mut set| {
            set.sort_by_key(fingerprint);
            set
        });
        let strata = joint_categories(&z, rows);
        let side = |set| self.side(set, &z, &strata, dependence, control);
        let sides = [side(&x)?, side(&y)?];
        let first = usize::from(y.iter().map(fingerprint).lt(x.iter().map(fingerprint)));
        let scale_odds = least_scale_odds([&x, &y]).unwrap_or(0.0);
        Ok(Partialled::new(sides, first, scale_odds, strata, &z, dependence))
    }

    fn side(
        &self,
        set: &[Arc<Variate>],
        z: &[Arc<Variate>],
        strata: &Categories,
        dependence: &Dependence,
        control: &Control,
    ) -> Result<Arc<Decomposition>, Error> {
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let addresses = [set, z].map(|set| set.iter().map(|c| Arc::as_ptr(c).addr()).collect());
        let key = (addresses, matches!(dependence, Dependence::Series));
        if let Some(side) = lock().0.get(&key) {
            return Ok(Arc::clone(side));
        }
        let mut covariates = Vec::new();
        for column in z {
            control.check()?;
            covariates.extend(column.covariate());
        }
        let selection = ForwardSelection::new(strata, covariates, dependence, control);
        let categories = joint_categories(set, strata.codes.len());
        let side = Arc::new(Decomposition::new(
            &scales(set),
            &ordinal_scales(set),
            categories,
            selection,
        )?);
        // A fit that was cut short must not be kept.
        control.check()?;
        let (sides, bytes) = &mut *lock();
        if *bytes + side.bytes() > MOST_KEPT_BYTES {
            (*sides, *bytes) = Default::default();
        }
        *bytes += side.bytes();
        sides.insert(key, Arc::clone(&side));
        Ok(side)
    }
}
