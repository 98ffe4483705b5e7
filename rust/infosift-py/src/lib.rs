//! The extension module `infosift._native`. Each binding converts, calls the core and converts back.

use pyo3::prelude::*;

mod coding;
mod columns;
mod errors;
mod mixed;
mod profile;
mod runner;
mod search;
mod transport;

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<runner::Runner>()?;
    module.add_function(wrap_pyfunction!(profile::profile, module)?)?;
    module.add_function(wrap_pyfunction!(coding::small_integer_codes, module)?)?;
    module.add_function(wrap_pyfunction!(coding::bin_codes, module)?)?;
    module.add_function(wrap_pyfunction!(coding::equal_frequency, module)?)?;
    module.add_function(wrap_pyfunction!(coding::distinct_rows, module)?)?;
    module.add_class::<search::Found>()?;
    module.add_function(wrap_pyfunction!(search::search, module)?)?;
    module.add_function(wrap_pyfunction!(search::search_job, module)?)?;
    module.add_function(wrap_pyfunction!(search::assess, module)?)?;
    mixed::register(module)?;
    Ok(())
}
