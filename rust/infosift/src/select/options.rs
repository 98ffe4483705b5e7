//! What [`select`](super::select) is asked.

use std::time::Duration;

use crate::base::TIME_LIMIT;

/// How [`select`](super::select) chooses. The defaults are those of the Python package.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct SelectOptions {
    /// The number of columns to keep. By default, the held-out loss decides.
    pub n: Option<usize>,
    /// Columns that are kept in any case. They count towards `n`.
    pub given: Vec<String>,
    /// The most columns in a term, from 1 to 3. The default is 3.
    pub max_size: usize,
    /// How many times to repeat the selection on half of the rows. The default is 0.
    pub resamples: usize,
    /// Draws those halves.
    pub seed: u64,
    /// When this has passed, the columns so far are returned. The default is a minute.
    #[serde(with = "crate::base::seconds")]
    pub time_limit: Option<Duration>,
}

impl Default for SelectOptions {
    fn default() -> Self {
        Self {
            n: None,
            given: Vec::new(),
            max_size: 3,
            resamples: 0,
            seed: 0,
            time_limit: TIME_LIMIT,
        }
    }
}
