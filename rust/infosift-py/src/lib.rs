//! The extension module `infosift._native`. Each binding converts, calls the core and converts back.

use pyo3::prelude::*;

mod columns;
mod errors;
mod profile;
mod runner;

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<runner::Runner>()?;
    module.add_function(wrap_pyfunction!(profile::profile, module)?)?;
    Ok(())
}
