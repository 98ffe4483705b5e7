//! Vector kernels, chosen at run time. All the crate's `unsafe` is here, behind safe functions.
//!
//! Building with `--cfg infosift_portable` leaves the x86 code out.
#![allow(unsafe_code)]
// Without that code, nothing reads what the kernels are given.
#![cfg_attr(
    any(not(target_arch = "x86_64"), infosift_portable),
    allow(dead_code, unused_variables)
)]

/// Whether the processor has these features. `scripts/test-portable` makes tests see none.
#[cfg(all(target_arch = "x86_64", not(infosift_portable)))]
macro_rules! detected {
    ($($feature:tt),+) => {
        !(cfg!(test) && *crate::simd::TESTING_PORTABLE)
            && [$(is_x86_feature_detected!($feature)),+].into_iter().all(|is_there| is_there)
    };
}

static TESTING_PORTABLE: std::sync::LazyLock<bool> =
    std::sync::LazyLock::new(|| std::env::var_os("INFOSIFT_TEST_PORTABLE").is_some());

/// The body of a method of [`Kernels`].
macro_rules! on_kernels {
    ($call:expr) => {{
        #[cfg(all(target_arch = "x86_64", not(infosift_portable)))]
        // SAFETY: `Kernels` exist only where their instructions were detected.
        return unsafe { $call };
        #[cfg(any(not(target_arch = "x86_64"), infosift_portable))]
        unreachable!("no `Kernels` exist here")
    }};
}

pub(crate) mod agreement;
pub(crate) mod bit_matrix;
mod kernels;
pub(crate) mod lanes;
pub(crate) mod planes;
mod popcount;
pub(crate) mod ranks;
pub(crate) mod strip_sums;
mod vector;

pub(crate) use kernels::Kernels;
pub(crate) use vector::{InstructionSet, WIDTH, Words};

/// Runs plain code, compiled for the widest vectors that the processor has. Only what is inlined
/// into `job` gains, and `job` itself must be marked `#[inline(always)]`.
#[inline(always)]
pub(crate) fn vectorised<T>(job: impl FnOnce() -> T) -> T {
    #[cfg(all(target_arch = "x86_64", not(infosift_portable)))]
    if detected!("avx2") {
        #[target_feature(enable = "avx2")]
        fn with_avx2<T>(job: impl FnOnce() -> T) -> T {
            job()
        }
        // SAFETY: AVX2 was just detected.
        return unsafe { with_avx2(job) };
    }
    job()
}
