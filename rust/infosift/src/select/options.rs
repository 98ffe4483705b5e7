//! What [`select`](super::select) is asked.

use std::time::Duration;

/// How [`select`](super::select) chooses. The defaults are those of the Python package.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct SelectOptions {
    /// The number of columns to keep. By default, the evidence decides.
    pub n: Option<usize>,
    /// The most columns in a term, from 1 to 3. The default is 3.
    pub max_size: usize,
    /// The column that names each row's unit, such as a patient. Evidence is counted by unit.
    pub groups: Option<String>,
    /// A column of weights, in place of the table's own. Whole numbers count rows. Others give the
    /// rows' relative importance, and are scaled to add up to the effective number of rows.
    pub weights: Option<String>,
    /// How many times to repeat the selection on half of the rows. The default is 0.
    pub resamples: usize,
    /// Draws those halves.
    pub seed: u64,
    /// When this has passed, the columns so far are returned. The default is a minute.
    pub time_limit: Option<Duration>,
}

impl Default for SelectOptions {
    fn default() -> Self {
        Self {
            n: None,
            max_size: 3,
            groups: None,
            weights: None,
            resamples: 0,
            seed: 0,
            time_limit: Some(Duration::from_secs(60)),
        }
    }
}
