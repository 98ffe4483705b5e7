//! The one configuration of all property tests.

use proptest::test_runner::{Config, RngSeed};

/// `PROPTEST_CASES` and `PROPTEST_RNG_SEED` turn the same tests into a long fuzzing run.
pub(crate) fn config(cases: u32) -> Config {
    let config = Config { failure_persistence: None, ..Config::default() };
    match std::env::var_os("PROPTEST_CASES") {
        Some(_) => config,
        None => Config { cases, rng_seed: RngSeed::Fixed(0), ..config },
    }
}
