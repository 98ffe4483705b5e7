//! Bindings of the top-k search.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use infosift::search::{self as core, Method, Options, Prior, Score, Table, cluster};
use infosift::{Control, Error};
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;

use crate::columns::{CodeArray, columns};
use crate::errors::InputError;
use crate::runner::Runner;
use crate::transport::PythonTransport;

/// The fields of a Python `CodedTable`.
#[derive(FromPyObject)]
pub(crate) struct CodedTable<'py> {
    columns: Vec<CodeArray<'py>>,
    variables: Vec<u32>,
    target: CodeArray<'py>,
    weights: Option<PyReadonlyArray1<'py, u64>>,
}

impl CodedTable<'_> {
    fn run<T: Send>(
        &self,
        py: Python<'_>,
        runner: &Runner,
        work: impl FnOnce(&Table<'_>, &Control) -> Result<T, Error> + Send,
    ) -> PyResult<T> {
        let (columns, target) = (columns(&self.columns)?, self.target.column()?);
        let weights = self.weights.as_ref().map(|weights| weights.as_slice()).transpose()?;
        let variables = &self.variables;
        runner.run(py, |control| {
            let table = Table::new(&columns, target)?.with_variables(variables)?;
            match weights {
                Some(weights) => work(&table.with_weights(weights)?, control),
                None => work(&table, control),
            }
        })
    }
}

/// The fields of a Python `Query`.
#[derive(FromPyObject)]
pub(crate) struct Query {
    score: String,
    alpha: f64,
    prior: String,
    level: f64,
    k: usize,
    given: Vec<usize>,
    max_size: Option<usize>,
    minimal: bool,
    width: Option<usize>,
    covered_size: usize,
    seconds: Option<f64>,
    bound: String,
}

impl Query {
    fn options(self) -> PyResult<Options> {
        let prior = if self.prior == "marginal" { Prior::Marginal } else { Prior::Uniform };
        let mut options = Options::default();
        options.score = match self.score.as_str() {
            "smi" => Score::Smi { alpha: self.alpha, prior },
            "rfi" => Score::Rfi,
            "chi2" => Score::Chi2 { level: self.level },
            "mdl" => Score::Mdl,
            "plugin" => Score::Plugin,
            other => return Err(InputError::new_err(format!("there is no score {other:?}"))),
        };
        options.bound = match self.bound.as_str() {
            "paper" => core::Bound::Paper,
            "purity" => core::Bound::Purity,
            _ => core::Bound::Ceiling,
        };
        let covered_size = self.covered_size;
        options.method =
            self.width.map_or(Method::Exact, |width| Method::Beam { width, covered_size });
        options.time_limit =
            self.seconds.and_then(|s| Duration::try_from_secs_f64(s.max(0.0)).ok());
        (options.k, options.given) = (self.k, self.given);
        (options.max_size, options.minimal) = (self.max_size, self.minimal);
        Ok(options)
    }
}

/// The outcome of a search.
#[pyclass(frozen, get_all, module = "infosift._native")]
pub(crate) struct Found {
    sets: Vec<Vec<usize>>,
    scores: Vec<f64>,
    exact: bool,
    proven_size: usize,
    upper_bound: f64,
    scored: u64,
    pruned: u64,
}

#[pyfunction]
#[pyo3(signature = (runner, table, query, tasks=None))]
pub(crate) fn search(
    py: Python<'_>,
    runner: &Runner,
    table: CodedTable<'_>,
    query: Query,
    tasks: Option<Py<PyAny>>,
) -> PyResult<Found> {
    let (mut options, started, failure) = (query.options()?, Instant::now(), OnceLock::new());
    let found = table.run(py, runner, |table, control| {
        options.time_limit =
            options.time_limit.map(|limit| limit.saturating_sub(started.elapsed()));
        match &tasks {
            None => core::search(table, &options, control),
            Some(tasks) => cluster::search(
                table,
                &options,
                control,
                &PythonTransport { tasks, control, failure: &failure },
            ),
        }
    });
    let found = failure.into_inner().map_or(found, Err)?;
    let (sets, scores) = found.dependencies.into_iter().map(|set| (set.columns, set.score)).unzip();
    let core::Found { exact, proven_size, upper_bound, scored, pruned, .. } = found;
    Ok(Found { sets, scores, exact, proven_size, upper_bound, scored, pruned })
}

/// Does one job of a search that is shared among machines, and returns its report.
#[pyfunction]
pub(crate) fn search_job(
    py: Python<'_>,
    runner: &Runner,
    table: CodedTable<'_>,
    query: Query,
    job: &[u8],
) -> PyResult<Vec<u8>> {
    let options = query.options()?;
    table.run(py, runner, |table, control| cluster::run_job(table, &options, control, job))
}

/// For each set: its log Bayes factor, its explained share, and its smoothed score at each α.
#[pyfunction]
pub(crate) fn assess(
    py: Python<'_>,
    runner: &Runner,
    table: CodedTable<'_>,
    sets: Vec<Vec<usize>>,
    alphas: Vec<f64>,
) -> PyResult<Vec<(f64, f64, Vec<f64>)>> {
    let assessed =
        table.run(py, runner, |table, control| core::assess(table, &sets, &alphas, control))?;
    Ok(assessed
        .into_iter()
        .map(|set| (set.log_bayes_factor, set.explained, set.smoothed))
        .collect())
}
