//! Asks the processor what it can run.

/// Proof that the processor runs the search's kernels.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Kernels(());

impl Kernels {
    pub(crate) fn detect() -> Option<Self> {
        #[cfg(all(target_arch = "x86_64", not(infosift_portable)))]
        if is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("popcnt")
        {
            return Some(Self(()));
        }
        None
    }
}
