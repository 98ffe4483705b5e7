//! The jobs that take one table. Independence tests, which have more steps, are in `testing`.

use std::sync::OnceLock;

use infosift::mixed::{self, named};
use infosift::profile::{Options as ProfileOptions, TableProfile, profile_table};
use infosift::rules::{self, Kind};
use infosift::search::{self, DiscoverOptions, Discovery, cluster};
use infosift::select::{Model, SelectOptions};
use infosift::{checks, graph};
use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;

use crate::by_name::{Answer, ByName, Sets, add_defaults, borrowed, names, slices};
use crate::coding::RawTable;
use crate::errors::to_python;
use crate::runner::Runner;
use crate::transport::PythonTransport;

/// `name(Options) = job` binds a job of the core, and shows Python its default options. If the job
/// takes an argument after the table, that follows with its Python side `=>` what the core is given.
macro_rules! jobs {
    ($($name:ident($options:ty $(, $argument:ident: $type:ty => $given:expr)?) = $job:path;)+) => {
        pub(crate) fn add_jobs(module: &Bound<'_, PyModule>) -> PyResult<()> {
            $({
                #[pyfunction]
                fn $name(
                    runner: &Runner,
                    table: RawTable<'_>,
                    $($argument: $type,)?
                    options: ByName<$options>,
                ) -> Answer<impl serde::Serialize + use<>> {
                    runner.answer(&table, |table, c| $job(table, $($given,)? &options.0, c))
                }
                module.add_function(wrap_pyfunction!($name, module)?)?;
                add_defaults::<$options>(module, stringify!($name))?;
            })+
            Ok(())
        }
    };
}

jobs! {
    associations(search::AssociationOptions) = search::associations;
    explain(search::ExplainOptions, target: Vec<String> => &borrowed(&target)) = search::explain;
    select(SelectOptions, target: &str => target) = infosift::select::select;
    profile(ProfileOptions) = profile_table;
    find_errors(rules::ErrorOptions) = rules::find_errors;
    draft_checks(checks::DraftOptions) = checks::draft_checks;
    check_batch(checks::CheckOptions) = checks::check_batch;
    learn_graph(graph::GraphOptions) = graph::learn_graph;
    check_graph(graph::CheckOptions, arrows: Vec<[String; 2]> => &pairs(&arrows))
        = graph::check_graph;
    entropy(mixed::EntropyOptions, sets: Sets<2> => slices(&names(&sets))) = named::entropy;
    cmi(mixed::EstimateOptions, sets: Sets => slices(&names(&sets))) = named::cmi;
    cmi_interval(mixed::IntervalOptions, sets: Sets => slices(&names(&sets))) = named::cmi_interval;
    markov_blanket(mixed::BlanketOptions, target: Vec<String> => &borrowed(&target))
        = mixed::markov_blanket;
}

fn pairs(arrows: &[[String; 2]]) -> Vec<(&str, &str)> {
    arrows.iter().map(|[source, target]| (&**source, &**target)).collect()
}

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
pub(crate) fn joined_profile(
    py: Python<'_>,
    shares: ByName<Vec<TableProfile>>,
) -> ByName<TableProfile> {
    ByName(py.detach(|| TableProfile::joined(shares.0)))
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
