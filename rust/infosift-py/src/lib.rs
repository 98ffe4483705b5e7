//! The extension module `infosift._native`. Each binding converts, calls the core and converts back.

mod arrays;
mod by_name;
mod coding;
mod errors;
mod jobs;
mod mixed;
mod runner;
mod transport;

#[pyo3::pymodule]
mod _native {
    use pyo3::prelude::*;

    use crate::by_name::add_defaults;
    #[pymodule_export]
    use crate::jobs::{
        associations, check_batch, check_graph, discover, draft_checks, explain, find_errors,
        finding_kinds, joined_profile, kind_of_respelling, learn_graph, profile, search_job,
        select,
    };
    #[pymodule_export]
    use crate::jobs::{contributions, predict};
    #[pymodule_export]
    use crate::mixed::{
        PreparedTest, Tester, ci_test, cmi, cmi_interval, entropy, markov_blanket,
        require_reachable,
    };
    #[pymodule_export]
    use crate::{coding::encode, runner::Runner};

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        module.add("DEFAULTS", pyo3::types::PyDict::new(module.py()))?;
        add_defaults::<infosift::search::DiscoverOptions>(module, "discover")?;
        add_defaults::<infosift::search::AssociationOptions>(module, "associations")?;
        add_defaults::<infosift::select::SelectOptions>(module, "select")?;
        add_defaults::<infosift::graph::Options>(module, "learn_graph")?;
        add_defaults::<infosift::graph::CheckOptions>(module, "check_graph")?;
        add_defaults::<infosift::profile::Options>(module, "profile")?;
        add_defaults::<infosift::rules::ErrorOptions>(module, "find_errors")?;
        add_defaults::<infosift::checks::DraftOptions>(module, "draft_checks")?;
        add_defaults::<infosift::checks::CheckOptions>(module, "check_batch")?;
        add_defaults::<infosift::mixed::EntropyOptions>(module, "entropy")?;
        add_defaults::<infosift::mixed::IntervalOptions>(module, "cmi_interval")?;
        add_defaults::<infosift::mixed::TestOptions>(module, "ci_test")?;
        add_defaults::<infosift::mixed::BlanketOptions>(module, "markov_blanket")
    }
}
