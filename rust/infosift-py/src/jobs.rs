//! The jobs that take one table. The estimates and tests are in `mixed`.

use std::sync::OnceLock;

use infosift::checks::{self, CheckOptions, Draft, DraftOptions, Outcome};
use infosift::graph::{self, Graph};
use infosift::profile::{Options, TableProfile, profile_table};
use infosift::rules::{self, ErrorOptions, Errors, Kind};
use infosift::search::{self, DiscoverOptions, Discovery, ExplainOptions, Explanation, cluster};
use infosift::select::{Model, SelectOptions, Selection};
use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;

use crate::by_name::{Answer, ByName, borrowed};
use crate::coding::RawTable;
use crate::errors::to_python;
use crate::runner::Runner;
use crate::transport::PythonTransport;

/// `connect` turns the bytes that all jobs share into the `Tasks` that run them.
#[pyfunction]
#[pyo3(signature = (runner, table, target, options, connect=None))]
pub(crate) fn discover(
    runner: &Runner,
    table: RawTable<'_>,
    target: Vec<String>,
    options: ByName<DiscoverOptions>,
    connect: Option<Py<PyAny>>,
) -> Answer<Discovery> {
    let (target, options, failure) = (borrowed(&target), options.0, OnceLock::new());
    let found = runner.answer(&table, |table, control| match &connect {
        None => search::discover(table, &target, &options, control),
        Some(connect) => cluster::discover(table, &target, &options, control, |shared| {
            PythonTransport::new(connect, shared, control, &failure)
        }),
    });
    failure.into_inner().map_or(found, Err)
}

/// Does one job of a search that is shared among machines, and returns its report.
#[pyfunction]
pub(crate) fn search_job(
    py: Python<'_>,
    runner: &Runner,
    shared: &[u8],
    job: &[u8],
) -> PyResult<Vec<u8>> {
    let shared = py.detach(|| cluster::Shared::new(shared)).map_err(to_python)?;
    runner.run(py, |control| shared.run_job(control, job))
}

#[pyfunction]
pub(crate) fn explain(
    runner: &Runner,
    table: RawTable<'_>,
    target: Vec<String>,
    options: ByName<ExplainOptions>,
) -> Answer<Explanation> {
    runner.answer(&table, |table, c| search::explain(table, &borrowed(&target), &options.0, c))
}

#[pyfunction]
pub(crate) fn associations(
    runner: &Runner,
    table: RawTable<'_>,
    options: ByName<search::AssociationOptions>,
) -> Answer<search::Associations> {
    runner.answer(&table, |table, control| search::associations(table, &options.0, control))
}

#[pyfunction]
pub(crate) fn select(
    runner: &Runner,
    table: RawTable<'_>,
    target: &str,
    options: ByName<SelectOptions>,
) -> Answer<Selection> {
    runner.answer(&table, |table, c| infosift::select::select(table, target, &options.0, c))
}

#[pyfunction]
pub(crate) fn predict<'py>(
    py: Python<'py>,
    runner: &Runner,
    table: RawTable<'_>,
    model: ByName<Model>,
) -> PyResult<Bound<'py, PyArray1<f64>>> {
    Ok(runner.answer(&table, |table, _| model.0.predict(table))?.0.into_pyarray(py))
}

#[pyfunction]
pub(crate) fn contributions<'py>(
    py: Python<'py>,
    runner: &Runner,
    table: RawTable<'_>,
    model: ByName<Model>,
) -> PyResult<Vec<Bound<'py, PyArray1<f64>>>> {
    let of_terms = runner.answer(&table, |table, _| model.0.contributions(table))?.0;
    Ok(of_terms.into_iter().map(|links| links.into_pyarray(py)).collect())
}

#[pyfunction]
pub(crate) fn learn_graph(
    runner: &Runner,
    table: RawTable<'_>,
    options: ByName<graph::Options>,
) -> Answer<Graph> {
    runner.answer(&table, |table, control| graph::learn_graph(table, &options.0, control))
}

#[pyfunction]
pub(crate) fn check_graph(
    runner: &Runner,
    table: RawTable<'_>,
    arrows: Vec<(String, String)>,
    options: ByName<graph::CheckOptions>,
) -> Answer<graph::GraphCheck> {
    let arrows = Vec::from_iter(arrows.iter().map(|(source, target)| (&**source, &**target)));
    runner.answer(&table, |table, c| graph::check_graph(table, &arrows, &options.0, c))
}

#[pyfunction]
pub(crate) fn profile(
    runner: &Runner,
    table: RawTable<'_>,
    options: ByName<Options>,
) -> Answer<TableProfile> {
    runner.answer(&table, |table, control| profile_table(table, &options.0, control))
}

#[pyfunction]
pub(crate) fn joined_profile(
    py: Python<'_>,
    shares: ByName<Vec<TableProfile>>,
) -> ByName<TableProfile> {
    ByName(py.detach(|| TableProfile::joined(shares.0)))
}

#[pyfunction]
pub(crate) fn draft_checks(
    runner: &Runner,
    table: RawTable<'_>,
    options: ByName<DraftOptions>,
) -> Answer<Draft> {
    runner.answer(&table, |table, control| checks::draft_checks(table, &options.0, control))
}

#[pyfunction]
pub(crate) fn check_batch(
    runner: &Runner,
    table: RawTable<'_>,
    options: ByName<CheckOptions>,
) -> Answer<Vec<Outcome>> {
    runner.answer(&table, |table, control| checks::check_batch(table, &options.0, control))
}

#[pyfunction]
pub(crate) fn find_errors(
    runner: &Runner,
    table: RawTable<'_>,
    options: ByName<ErrorOptions>,
) -> Answer<Errors> {
    runner.answer(&table, |table, control| rules::find_errors(table, &options.0, control))
}

/// Each kind of finding, and whether its repair is made without being asked for.
#[pyfunction]
pub(crate) fn finding_kinds() -> ByName<[(Kind, bool); Kind::ALL.len()]> {
    ByName(Kind::ALL.map(|kind| (kind, kind.is_safe())))
}

/// The safe kind that a repair could have, going by its two texts alone.
#[pyfunction]
pub(crate) fn kind_of_respelling(text: &str, suggestion: &str) -> ByName<Option<Kind>> {
    ByName(rules::kind_of_respelling(text, suggestion))
}
