//! Asks the processor what it can run, and compiles each kernel for every answer.
//!
//! Building with `--cfg infosift_portable` leaves only plain Rust.

use std::sync::LazyLock;

/// Tests and benchmarks force a level by giving its name in this environment variable.
const FORCED_LEVEL: &str = "INFOSIFT_TEST_LEVEL";

/// The instructions that a kernel runs on. A value proves that the processor has them.
#[derive(Debug, Clone, Copy)]
pub(crate) struct InstructionSet(pub(super) Level);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Level {
    Plain,
    #[cfg(all(target_arch = "x86_64", not(infosift_portable)))]
    Sse,
    #[cfg(all(target_arch = "x86_64", not(infosift_portable)))]
    Avx2,
    #[cfg(all(target_arch = "x86_64", not(infosift_portable)))]
    Avx512,
    #[cfg(all(target_feature = "neon", target_arch = "aarch64", not(infosift_portable)))]
    Neon,
}

impl InstructionSet {
    /// All that the processor has, narrowest first.
    pub(crate) fn available() -> impl Iterator<Item = Self> {
        #[cfg(all(target_arch = "x86_64", not(infosift_portable)))]
        macro_rules! has {
            ($($feature:tt),+) => { $(is_x86_feature_detected!($feature))&&+ };
        }
        let levels = [
            (Level::Plain, true),
            #[cfg(all(target_arch = "x86_64", not(infosift_portable)))]
            (Level::Sse, has!("ssse3", "sse4.1", "popcnt")),
            #[cfg(all(target_arch = "x86_64", not(infosift_portable)))]
            (Level::Avx2, has!("avx2", "bmi1", "fma")),
            #[cfg(all(target_arch = "x86_64", not(infosift_portable)))]
            (Level::Avx512, has!("avx512f", "avx512vl", "avx512vpopcntdq")),
            #[cfg(all(target_feature = "neon", target_arch = "aarch64", not(infosift_portable)))]
            (Level::Neon, true),
        ];
        // A level also uses the instructions of those before it.
        levels.into_iter().map_while(|(level, is_there)| is_there.then_some(Self(level)))
    }

    #[inline]
    pub(crate) fn widest() -> Self {
        static WIDEST: LazyLock<InstructionSet> = LazyLock::new(|| {
            let forced = std::env::var(FORCED_LEVEL).ok();
            let is_named =
                |set: &InstructionSet, name| format!("{:?}", set.0).to_lowercase() == name;
            let allowed = InstructionSet::available()
                .filter(|set| forced.clone().is_none_or(|name| is_named(set, name)));
            allowed
                .last()
                .unwrap_or_else(|| panic!("this processor lacks the {FORCED_LEVEL} given"))
        });
        *WIDEST
    }

    /// Plain Rust has no byte shuffle, and the kernels that rest on one do not pay there.
    pub(crate) fn shuffles_bytes(self) -> bool {
        self.0 != Level::Plain
    }
}

/// Defines methods of [`InstructionSet`], each of which calls the generic function after its `=`.
/// That names its vector: a `Line` of 64 bytes, a `Half` of 32, or a `Part`, which is the wider of
/// them that the registers hold eight times. Generics go in square brackets.
macro_rules! kernels {
    ($(
        $(#[$doc:meta])*
        fn $name:ident $([$($generics:tt)*])? ($($argument:ident: $type:ty),* $(,)?)
            $(-> $result:ty)? = $kernel:expr;
    )*) => {
        impl $crate::simd::InstructionSet {$(
            $(#[$doc])*
            pub(crate) fn $name<$($($generics)*)?>(self, $($argument: $type),*) $(-> $result)? {
                kernels!(@levels self.0, {
                    [$($($generics)*)?] ($($argument: $type),*) [$($result)?] $kernel
                })
            }
        )*}
    };
    (@levels $level:expr, $call:tt) => {{
        use $crate::simd::{dispatch::Level, vector::*};
        match $level {
            Level::Plain => kernels!(@compiled [] Words, HalfWords, Line, $call),
            #[cfg(all(target_arch = "x86_64", not(infosift_portable)))]
            Level::Sse => {
                kernels!(@compiled ["ssse3,sse4.1,popcnt"] Pair<Half>, Pair<$crate::simd::x86::Sse>, Half, $call)
            }
            #[cfg(all(target_arch = "x86_64", not(infosift_portable)))]
            Level::Avx2 => {
                kernels!(@compiled ["avx2,bmi1,fma,popcnt"] Pair<Half>, $crate::simd::x86::Avx2<false>, Line, $call)
            }
            #[cfg(all(target_arch = "x86_64", not(infosift_portable)))]
            Level::Avx512 => kernels!(
                @compiled ["avx512f,avx512vl,avx512vpopcntdq,avx2,bmi1,fma,popcnt"]
                $crate::simd::x86::Avx512, $crate::simd::x86::Avx2<true>, Line, $call
            ),
            #[cfg(all(target_feature = "neon", target_arch = "aarch64", not(infosift_portable)))]
            Level::Neon => kernels!(@compiled [] Pair<Half>, Pair<$crate::simd::neon::Neon>, Line, $call),
        }
    }};
    (@compiled [$($features:literal)?] $line:ty, $half:ty, $part:ty, {
        [$($generics:tt)*] ($($argument:ident: $type:ty),*) [$($result:ty)?] $kernel:expr
    }) => {{
        #[allow(dead_code)]
        type Line = $line;
        #[allow(dead_code)]
        type Half = $half;
        #[allow(dead_code)]
        type Part = $part;
        #[inline(never)]
        $(#[target_feature(enable = $features)])?
        unsafe fn compiled<$($generics)*>($($argument: $type),*) $(-> $result)? {
            $kernel($($argument),*)
        }
        // SAFETY: a level exists only where its features were detected.
        unsafe { compiled($($argument),*) }
    }};
}
pub(super) use kernels;

/// Runs plain code, compiled for AVX2 if the processor has that. Only what is inlined into `job`
/// gains, and `job` itself must be marked `#[inline(always)]`.
#[inline(always)]
pub(crate) fn vectorised<T>(job: impl FnOnce() -> T) -> T {
    #[cfg(all(target_arch = "x86_64", not(infosift_portable)))]
    if matches!(InstructionSet::widest().0, Level::Avx2 | Level::Avx512) {
        #[target_feature(enable = "avx2,popcnt")]
        fn with_avx2<T>(job: impl FnOnce() -> T) -> T {
            job()
        }
        // SAFETY: these levels exist only where those features were detected.
        return unsafe { with_avx2(job) };
    }
    job()
}
