//! Binds the search for a graph.

use infosift::graph::{self, Graph, Options};
use pyo3::prelude::*;

use crate::by_name::{ByName, add_defaults};
use crate::coding::RawTable;
use crate::runner::Runner;

#[pyfunction]
fn learn_graph(
    py: Python<'_>,
    runner: &Runner,
    table: RawTable<'_>,
    options: ByName<Options>,
) -> PyResult<ByName<Graph>> {
    let table = table.named()?;
    runner.run(py, |control| graph::learn_graph(&table, &options.0, control)).map(ByName)
}

pub(crate) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    add_defaults::<Options>(module, "learn_graph")?;
    module.add_function(wrap_pyfunction!(learn_graph, module)?)
}
