//! Bindings of the selection of many columns.

use infosift::select::{self as core, SelectOptions, Selection};
use pyo3::prelude::*;

use crate::by_name::{ByName, add_defaults};
use crate::coding::RawTable;
use crate::runner::Runner;

#[pyfunction]
fn select(
    py: Python<'_>,
    runner: &Runner,
    table: RawTable<'_>,
    target: &str,
    options: ByName<SelectOptions>,
) -> PyResult<ByName<Selection>> {
    let table = table.named()?;
    runner.run(py, |control| core::select(&table, target, &options.0, control)).map(ByName)
}

pub(crate) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    add_defaults::<SelectOptions>(module, "select")?;
    module.add_function(wrap_pyfunction!(select, module)?)
}
