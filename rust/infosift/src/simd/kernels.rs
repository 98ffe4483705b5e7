//! Asks the processor what it can run.

/// Proof that the processor runs the search's kernels.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Kernels(());

impl Kernels {
    pub(crate) fn detect() -> Option<Self> {
        #[cfg(all(target_arch = "x86_64", not(infosift_portable)))]
        if detected!("avx2", "bmi1", "popcnt") {
            return Some(Self(()));
        }
        None
    }
}
