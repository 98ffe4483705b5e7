//! Binds the search for a graph.

use std::time::Duration;

use infosift::graph::{self, Edge, Method, Options};
use pyo3::prelude::*;

use crate::coding::{RawTable, kind_name};
use crate::runner::Runner;

/// The fields of a Python `GraphRequest`.
#[derive(FromPyObject)]
pub(crate) struct GraphRequest {
    pc_level: Option<f64>,
    tiers: Vec<Vec<String>>,
    forbidden: Vec<(String, String)>,
    required: Vec<(String, String)>,
    seconds: Option<f64>,
    seed: u64,
}

#[derive(IntoPyObject)]
pub(crate) struct LearnedGraph {
    kinds: Vec<(String, &'static str)>,
    edges: Vec<(String, String, bool, Option<f64>)>,
    set_aside: Vec<(String, String)>,
    interchangeable: Vec<Vec<String>>,
    pooled: Vec<String>,
    repeated_share: Option<f64>,
    serial: Vec<String>,
    complete: bool,
}

#[pyfunction]
pub(crate) fn learn_graph(
    py: Python<'_>,
    runner: &Runner,
    table: RawTable<'_>,
    request: GraphRequest,
) -> PyResult<LearnedGraph> {
    let table = table.named()?;
    let mut options = Options::default();
    options.method = request.pc_level.map_or(Method::Score, |level| Method::Pc { level });
    options.tiers = request.tiers;
    options.forbidden = request.forbidden;
    options.required = request.required;
    options.time_limit = request.seconds.and_then(|limit| Duration::try_from_secs_f64(limit).ok());
    options.seed = request.seed;
    let graph = runner.run(py, |control| graph::learn_graph(&table, &options, control))?;
    let fields = |edge: Edge| (edge.source, edge.target, edge.directed, edge.pvalue);
    Ok(LearnedGraph {
        kinds: graph.nodes.into_iter().map(|(name, kind)| (name, kind_name(kind))).collect(),
        edges: graph.edges.into_iter().map(fields).collect(),
        set_aside: graph.set_aside.into_iter().map(|(name, why)| (name, why.to_string())).collect(),
        interchangeable: graph.interchangeable,
        pooled: graph.pooled,
        repeated_share: graph.repeated_share,
        serial: graph.serial,
        complete: graph.complete,
    })
}
