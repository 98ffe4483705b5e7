//! Bindings of the top-k search.

use std::collections::HashMap;
use std::sync::OnceLock;
use std::time::Duration;

use infosift::search::{
    self as core, ColumnReport, DiscoverOptions, Discovery, LeftOut, Method, NamedSet, Prior,
    Score, Scoring, cluster,
};
use pyo3::prelude::*;

use crate::coding::{Cut, RawTable, cuts, kind_name};
use crate::errors::{to_python, unknown};
use crate::runner::Runner;
use crate::transport::PythonTransport;

/// The fields of a Python `Query`.
#[derive(FromPyObject)]
pub(crate) struct Query {
    target: Vec<String>,
    score: String,
    alpha: Option<f64>,
    prior: String,
    level: f64,
    k: usize,
    given: Vec<String>,
    max_size: Option<usize>,
    minimal: bool,
    width: Option<usize>,
    tolerance: f64,
    seconds: Option<f64>,
    picked_from: Option<usize>,
    bound: String,
}

impl Query {
    fn options(&self) -> PyResult<DiscoverOptions> {
        let prior = match self.prior.as_str() {
            "uniform" => Prior::Uniform,
            "marginal" => Prior::Marginal,
            other => return Err(unknown("prior", other)),
        };
        let mut options = DiscoverOptions::default();
        options.scoring = match (self.score.as_str(), self.alpha) {
            ("smi", None) => Scoring::AutoAlpha(prior),
            ("smi", Some(alpha)) => Scoring::Fixed(Score::Smi { alpha, prior }),
            ("rfi", _) => Scoring::Fixed(Score::Rfi),
            ("chi2", _) => Scoring::Fixed(Score::Chi2 { level: self.level }),
            ("mdl", _) => Scoring::Fixed(Score::Mdl),
            ("plugin", _) => Scoring::Fixed(Score::Plugin),
            (other, _) => return Err(unknown("score", other)),
        };
        options.bound = match self.bound.as_str() {
            "paper" => core::Bound::Paper,
            "purity" => core::Bound::Purity,
            "ceiling" => core::Bound::Ceiling,
            other => return Err(unknown("bound", other)),
        };
        options.method =
            self.width.map_or(Method::Exact, |width| Method::Beam { width, covered_size: 1 });
        options.time_limit = self.seconds.and_then(|s| Duration::try_from_secs_f64(s).ok());
        (options.k, options.given) = (self.k, self.given.clone());
        (options.max_size, options.minimal) = (self.max_size, self.minimal);
        (options.picked_from, options.tolerance) = (self.picked_from, self.tolerance);
        Ok(options)
    }
}

/// A binned column's name, and its number of bins.
type Binning = (String, usize);

/// Its columns, their bins, and its score, explained share and evidence.
type FoundSet = (Vec<String>, Vec<Binning>, f64, f64, f64);
/// As the `columns` of a Python `Found` have it.
type CodedColumn = (String, &'static str, usize, Vec<usize>, bool, Option<&'static str>);

/// A Python `Found`.
#[derive(IntoPyObject)]
pub(crate) struct Found {
    sets: Vec<FoundSet>,
    edges: HashMap<Binning, Vec<Cut>>,
    columns: Vec<CodedColumn>,
    alpha: Option<f64>,
    exact: bool,
    proven_size: usize,
    upper_bound: f64,
    timed_out: bool,
    alpha_timed_out: bool,
    rows: u64,
    repeated_share: Option<f64>,
    twins: Option<[String; 2]>,
    scored: u64,
    pruned: u64,
}

impl From<Discovery> for Found {
    fn from(found: Discovery) -> Self {
        let mut edges = HashMap::new();
        let mut binnings = |names: &[String], all: &[Option<std::sync::Arc<[_]>>]| {
            let binning = |(name, own): (&String, &Option<std::sync::Arc<[_]>>)| {
                let own = own.as_deref()?;
                edges.entry((name.clone(), own.len() + 1)).or_insert_with(|| cuts(own));
                Some((name.clone(), own.len() + 1))
            };
            names.iter().zip(all).filter_map(binning).collect::<Vec<_>>()
        };
        binnings(&found.target, &found.target_edges);
        let set = |set: NamedSet| {
            let binned = binnings(&set.columns, &set.edges);
            (set.columns, binned, set.score, set.explained, set.evidence)
        };
        let report = |column: ColumnReport| {
            let reason = |reason| if reason == LeftOut::Constant { "constant" } else { "id" };
            let (kind, left_out) = (kind_name(column.kind), column.left_out.map(reason));
            (column.name, kind, column.levels[0], column.resolutions, column.id_like, left_out)
        };
        Self {
            sets: found.sets.into_iter().map(set).collect(),
            edges,
            columns: found.columns.into_iter().map(report).collect(),
            alpha: if let Score::Smi { alpha, .. } = found.score { Some(alpha) } else { None },
            exact: found.exact,
            proven_size: found.proven_size,
            upper_bound: found.upper_bound,
            timed_out: found.timed_out,
            alpha_timed_out: found.alpha_timed_out,
            rows: found.rows,
            repeated_share: found.repeated_share,
            twins: found.twins,
            scored: found.scored,
            pruned: found.pruned,
        }
    }
}

/// `connect` turns the bytes that all jobs share into the `Tasks` that run them.
#[pyfunction]
#[pyo3(signature = (runner, table, query, connect=None))]
pub(crate) fn discover(
    py: Python<'_>,
    runner: &Runner,
    table: RawTable<'_>,
    query: Query,
    connect: Option<Py<PyAny>>,
) -> PyResult<Found> {
    let (table, options, failure) = (table.named()?, query.options()?, OnceLock::new());
    let target: Vec<_> = query.target.iter().map(String::as_str).collect();
    let found = runner.run(py, |control| match &connect {
        None => core::discover(&table, &target, &options, control),
        Some(connect) => cluster::discover(&table, &target, &options, control, |shared| {
            PythonTransport::new(connect, shared, control, &failure)
        }),
    });
    failure.into_inner().map_or(found, Err).map(Found::from)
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
