//! Whole-table profiling.

use infosift::profile::{Options, TableProfile, profile_table};
use pyo3::prelude::*;

use crate::by_name::{ByName, add_defaults};
use crate::coding::RawTable;
use crate::runner::Runner;

#[pyfunction]
fn profile(
    py: Python<'_>,
    runner: &Runner,
    table: RawTable<'_>,
    options: ByName<Options>,
) -> PyResult<ByName<TableProfile>> {
    let table = table.named()?;
    runner.run(py, |control| profile_table(&table, &options.0, control)).map(ByName)
}

#[pyfunction]
fn joined_profile(py: Python<'_>, shares: ByName<Vec<TableProfile>>) -> ByName<TableProfile> {
    ByName(py.detach(|| TableProfile::joined(shares.0)))
}

pub(crate) fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    add_defaults::<Options>(module, "profile")?;
    module.add_function(wrap_pyfunction!(profile, module)?)?;
    module.add_function(wrap_pyfunction!(joined_profile, module)?)
}
