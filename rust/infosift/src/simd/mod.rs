//! Vector kernels, chosen at run time. All the crate's `unsafe` is here, behind safe functions.
//!
//! Each kernel is written once, over the trait in `vector`, and is a method of [`InstructionSet`].
#![allow(unsafe_code)]

pub(crate) mod agreement;
pub(crate) mod bit_matrix;
mod dispatch;
pub(crate) mod lanes;
pub(crate) mod planes;
mod popcount;
pub(crate) mod ranks;
pub(crate) mod strip_sums;
#[cfg(test)]
mod tests;
#[macro_use]
mod vector;

#[cfg(all(target_feature = "neon", target_arch = "aarch64", not(infosift_portable)))]
mod neon;
#[cfg(all(target_arch = "x86_64", not(infosift_portable)))]
mod x86;

pub(crate) use dispatch::{InstructionSet, vectorised};
pub(crate) use vector::{WIDTH, Words, as_lanes};
