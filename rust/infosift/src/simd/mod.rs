//! Vector kernels, chosen at run time. All the crate's `unsafe` is here, behind safe functions.
//!
//! Building with `--cfg infosift_portable` leaves the x86 code out.
#![allow(unsafe_code)]

pub(crate) mod lanes;
pub(crate) mod ranks;
