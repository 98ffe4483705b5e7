//! Fits X and Y on Z, and keeps the fits for later tests.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use super::parts::Residuals;
use super::side::Side;
use crate::base::{Control, Error};
use crate::mixed::column::{Column, joint_categories, least_scale_odds, ordinal_scales, scales};
use crate::mixed::regression::ForwardSelection;
use crate::mixed::rows::Dependence;
use crate::mixed::sample::Categories;

/// The fits that are kept take at most this much memory.
const MOST_KEPT_BYTES: usize = 128 << 20;

/// The addresses of a side's columns and of Z's, and whether the rows were taken as a series.
type Key = ([Vec<usize>; 2], bool);

/// Fits, and their bytes. It must not outlive the columns that it was asked about.
#[derive(Debug, Default)]
pub(in crate::mixed) struct Fits(Mutex<(HashMap<Key, Arc<Side>>, usize)>);

impl Fits {
    /// Neither the order within a set nor a swap of X and Y changes the residuals.
    pub(in crate::mixed) fn residuals(
        &self,
        sets: &[Vec<Arc<Column>>; 3],
        rows: usize,
        dependence: &Dependence,
        control: &Control,
    ) -> Result<Residuals, Error> {
        let fingerprint = |column: &Arc<Column>| column.ranked().fingerprint;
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
        Ok(Residuals::new(sides, first, scale_odds, strata, &z, dependence))
    }

    fn side(
        &self,
        set: &[Arc<Column>],
        z: &[Arc<Column>],
        strata: &Categories,
        dependence: &Dependence,
        control: &Control,
    ) -> Result<Arc<Side>, Error> {
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let addresses = [set, z].map(|set| set.iter().map(|c| Arc::as_ptr(c).addr()).collect());
        let key = (addresses, matches!(dependence, Dependence::Series));
        if let Some(side) = lock().0.get(&key) {
            return Ok(Arc::clone(side));
        }
        let mut predictors = Vec::new();
        for column in z {
            control.check()?;
            predictors.extend(column.predictor());
        }
        let selection = ForwardSelection::new(strata, predictors, dependence, control);
        let categories = joint_categories(set, strata.codes.len());
        let side = Arc::new(Side::new(&scales(set), &ordinal_scales(set), categories, selection)?);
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
