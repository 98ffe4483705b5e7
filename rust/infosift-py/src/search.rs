//! Bindings of the top-k search.

use std::sync::OnceLock;

use infosift::search::{
    self as core, DiscoverOptions, Discovery, ExplainOptions, Explanation, cluster,
};
use pyo3::prelude::*;

use crate::by_name::{ByName, add_defaults};
use crate::coding::RawTable;
use crate::errors::to_python;
use crate::runner::Runner;
use crate::transport::PythonTransport;

fn borrowed(names: &[String]) -> Vec<&str> {
    names.iter().map(String::as_str).collect()
}

/// `connect` turns the bytes that all jobs share into the `Tasks` that run them.
#[pyfunction]
#[pyo3(signature = (runner, table, target, options, connect=None))]
fn discover(
    py: Python<'_>,
    runner: &Runner,
    table: RawTable<'_>,
    target: Vec<String>,
    options: ByName<DiscoverOptions>,
    connect: Option<Py<PyAny>>,
) -> PyResult<ByName<Discovery>> {
    let (table, target, options) = (table.named()?, borrowed(&target), options.0);
    let failure = OnceLock::new();
    let found = runner.run(py, |control| match &connect {
        None => core::discover(&table, &target, &options, control),
        Some(connect) => cluster::discover(&table, &target, &options, control, |shared| {
            PythonTransport::new(connect, shared, control, &failure)
        }),
    });
    failure.into_inner().map_or(found, Err).map(ByName)
}

#[pyfunction]
fn explain(
    py: Python<'_>,
    runner: &Runner,
    table: RawTable<'_>,
    target: Vec<String>,
    options: ByName<ExplainOptions>,
) -> PyResult<ByName<Explanation>> {
    let (table, target) = (table.named()?, borrowed(&target));
    runner.run(py, |control| core::explain(&table, &target, &options.0, control)).map(ByName)
}

/// Does one job of a search that is shared among machines, and returns its report.
#[pyfunction]
fn search_job(py: Python<'_>, runner: &Runner, shared: &[u8], job: &[u8]) -> PyResult<Vec<u8>> {
    let shared = py.detach(|| cluster::Shared::new(shared)).map_err(to_python)?;
    runner.run(py, |control| shared.run_job(control, job))
}

pub(crate) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    add_defaults::<DiscoverOptions>(module, "discover")?;
    module.add_function(wrap_pyfunction!(discover, module)?)?;
    module.add_function(wrap_pyfunction!(explain, module)?)?;
    module.add_function(wrap_pyfunction!(search_job, module)?)
}
