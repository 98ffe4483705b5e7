//! What the text of a value says about it, whatever else its row holds.

mod decoding;
mod distance;
mod form;
mod likeness;
mod patterns;
mod spelling;
mod units;

pub(super) use decoding::is_surely_misdecoded;
#[cfg(test)]
pub(super) use distance::edits_within;
pub(super) use distance::is_near;
pub(super) use form::check_form;
pub(super) use likeness::{Likeness, likeness};
pub(super) use spelling::near_spellings;
