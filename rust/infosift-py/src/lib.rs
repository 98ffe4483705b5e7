//! The extension module `infosift._native`. Each binding converts, calls the core and converts back.

use pyo3::prelude::*;

mod arrays;
mod by_name;
mod coding;
mod errors;
mod graph;
mod mixed;
mod profile;
mod rules;
mod runner;
mod search;
mod select;
mod transport;

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("DEFAULTS", pyo3::types::PyDict::new(module.py()))?;
    module.add_class::<runner::Runner>()?;
    module.add_function(wrap_pyfunction!(coding::encode, module)?)?;
    search::register(module)?;
    graph::register(module)?;
    mixed::register(module)?;
    profile::register(module)?;
    rules::register(module)?;
    select::register(module)?;
    Ok(())
}
