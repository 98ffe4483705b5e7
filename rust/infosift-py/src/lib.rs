//! The extension module `infosift._native`. Each binding converts, calls the core and converts back.

mod arrays;
mod by_name;
mod coding;
mod errors;
mod jobs;
mod runner;
mod testing;
mod transport;

#[pyo3::pymodule]
mod _native {
    use pyo3::prelude::*;

    use crate::by_name::add_defaults;
    #[pymodule_export]
    use crate::{
        coding::encode,
        jobs::{contributions, discover, joined_profile, predict, search_job},
        jobs::{finding_kinds, kind_of_respelling},
        runner::Runner,
        testing::{PreparedTest, Tester, ci_test, require_reachable},
    };

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        module.add("DEFAULTS", pyo3::types::PyDict::new(module.py()))?;
        module.add("CHANCE_EVIDENCE", infosift::search::CHANCE_EVIDENCE)?;
        module.add("MAX_K", infosift::search::MAX_K)?;
        module.add("MAX_BINS", infosift::Bins::MAX_COUNT)?;
        add_defaults::<infosift::search::DiscoverOptions>(module, "discover")?;
        add_defaults::<infosift::mixed::TestOptions>(module, "ci_test")?;
        crate::jobs::add_jobs(module)?;
        // Nothing imports `*` from here, and the stub would have to list every name twice.
        module.delattr("__all__")
    }
}
