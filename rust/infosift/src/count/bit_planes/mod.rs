//! Counts many columns of few values at once, from their bit planes.
//!
//! The planes of up to 512 values are packed side by side as a matrix of bits, and the sum of a
//! group's rows of that matrix is the group's count of every value. No column's commonest value is
//! counted, as it follows by subtraction.

mod bounds;
mod cost;
mod intersections;
mod largest_cell;
mod layout;
mod row_lists;
mod scan;
mod sets;
mod strip;

pub(crate) use cost::{MOST_LEADS, has_planes, leads_at_once, planes_may_pay, planes_pay};
pub(crate) use scan::PlaneCounter;
pub(crate) use sets::Scan;
pub(crate) use strip::Strip;
