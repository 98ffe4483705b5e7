//! What has been found out about the order of the rows. Nothing is judged before it is asked for.

use std::sync::OnceLock;

use super::sort_keys::SortKeys;
use crate::math::Series;

#[derive(Default)]
pub(super) struct SerialColumns {
    /// What the caller said.
    pub(super) are_serial: Option<bool>,
    pub(super) columns: Vec<Judgements>,
    pub(super) sort_keys: OnceLock<SortKeys>,
    pub(super) longest_period: OnceLock<Option<usize>>,
    pub(super) order_matters: OnceLock<bool>,
}

#[derive(Default)]
pub(super) struct Judgements {
    pub(super) slow: OnceLock<Option<SlowColumn>>,
    pub(super) stepped: OnceLock<Option<SteppedColumn>>,
    pub(super) outlasts_cycles: OnceLock<bool>,
    pub(super) is_smooth: OnceLock<bool>,
    pub(super) period: OnceLock<Option<usize>>,
}

/// A column that follows its neighbours, or that counts time or units and so is as slow as any other.
pub(super) struct SlowColumn {
    pub(super) series: Series,
    /// It shows by itself that the order of the rows matters.
    pub(super) is_sure: bool,
    /// It is sure, and its values last only a few rows.
    pub(super) drifts: bool,
}

/// A column that is in a few long runs, or that is one of several cycles.
pub(super) struct SteppedColumn {
    pub(super) series: Series,
    pub(super) is_factor: bool,
}
