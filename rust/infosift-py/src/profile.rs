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
    skip_missing: bool,
}

/// Columns, target, score, violations and rows.
type Rule = (Vec<usize>, usize, f64, usize, usize);
/// Columns, repeats, and whether it is by chance.
type Key = (Vec<usize>, usize, bool);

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
    options.skip_missing = request.skip_missing;
    options.share = share;
    let columns = columns(&request.codes)?;
    let found = runner.run(py, |control| core::profile(&columns, &options, control))?;
    Ok((
        found
            .rules
            .into_iter()
            .map(|r| (r.columns, r.target, r.score, r.violations, r.rows))
            .collect(),
        found.keys.into_iter().map(|key| (key.columns, key.repeats, key.by_chance)).collect(),
        found.constants,
    ))
}

/// The entities among rules that come best first, and the positions of the rules to keep.
#[pyfunction]
pub(crate) fn minimal_cover(
    py: Python<'_>,
    rules: Vec<(Vec<usize>, usize, f64)>,
) -> (Vec<Vec<usize>>, Vec<usize>) {
    let rules = rules.into_iter().map(|(columns, to, score)| core::Rule::new(columns, to, score));
    let rules = Vec::from_iter(rules);
    let cover = py.detach(|| core::minimal_cover(&rules));
    (cover.entities, cover.rules)
}
