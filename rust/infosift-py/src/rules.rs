//! The search for wrong cells.

use infosift::rules::{self as core, ErrorOptions, Errors, Kind};
use pyo3::prelude::*;

use crate::by_name::{ByName, add_defaults};
use crate::coding::RawTable;
use crate::runner::Runner;

#[pyfunction]
fn find_errors(
    py: Python<'_>,
    runner: &Runner,
    table: RawTable<'_>,
    options: ByName<ErrorOptions>,
) -> PyResult<ByName<Errors>> {
    let table = table.named()?;
    runner.run(py, |control| core::find_errors(&table, &options.0, control)).map(ByName)
}

/// Each kind of finding, and whether its repair is made without being asked for.
#[pyfunction]
fn finding_kinds() -> Vec<(&'static str, bool)> {
    Kind::ALL.map(|kind| (kind.name(), kind.is_safe())).to_vec()
}

/// The safe kind that a repair could have, going by its two texts alone.
#[pyfunction]
fn kind_of_respelling(text: &str, suggestion: &str) -> Option<&'static str> {
    core::kind_of_respelling(text, suggestion).map(Kind::name)
}

pub(crate) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    add_defaults::<ErrorOptions>(module, "find_errors")?;
    module.add_function(wrap_pyfunction!(find_errors, module)?)?;
    module.add_function(wrap_pyfunction!(finding_kinds, module)?)?;
    module.add_function(wrap_pyfunction!(kind_of_respelling, module)?)
}
