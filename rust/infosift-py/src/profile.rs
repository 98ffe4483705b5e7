//! Whole-table profiling.

use infosift::Error;
use infosift::profile::{self as core, Measure, Options};
use pyo3::prelude::*;

use crate::columns::{CodeArray, columns};
use crate::errors::to_python;
use crate::runner::Runner;

/// The fields of a Python `Request`.
#[derive(FromPyObject)]
pub(crate) struct Request<'py> {
    codes: Vec<CodeArray<'py>>,
    missing: Vec<Option<u32>>,
    measure: String,
    max_size: usize,
    min_score: f64,
}

/// Columns, target, score and violations.
type Rule = (Vec<usize>, usize, f64, usize);
/// Columns and repeats.
type Key = (Vec<usize>, usize);

/// The rules, keys and constants of one share of the work.
#[pyfunction]
pub(crate) fn profile(
    py: Python<'_>,
    runner: &Runner,
    request: Request<'_>,
    share: (usize, usize),
) -> PyResult<(Vec<Rule>, Vec<Key>, Vec<usize>)> {
    let mut options = Options::default();
    options.measure = match request.measure.as_str() {
        "rfi" => Measure::Rfi,
        "mu" => Measure::Mu,
        "g3" => Measure::G3,
        other => return Err(to_python(Error::Input(format!("there is no measure {other:?}")))),
    };
    options.max_size = request.max_size;
    options.min_score = request.min_score;
    options.missing = request.missing;
    options.share = share;
    let columns = columns(&request.codes)?;
    let found = runner.run(py, |control| core::profile(&columns, &options, control))?;
    Ok((
        found.rules.into_iter().map(|r| (r.columns, r.target, r.score, r.violations)).collect(),
        found.keys.into_iter().map(|key| (key.columns, key.repeats)).collect(),
        found.constants,
    ))
}
