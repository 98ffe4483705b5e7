//! Functions of plain numbers, which know nothing of tables.

pub(crate) mod calendar;
pub(crate) mod chi_square;
mod counts;
mod gamma;
mod hypergeometric;
pub(crate) mod linalg;
mod middle_ranks;
mod newton;
pub(crate) mod ranks;
mod seriation;
pub(crate) mod series;

pub(crate) use counts::{tally, xlogx};
pub(crate) use gamma::{log_factorial, log_gamma};
pub(crate) use hypergeometric::Hypergeometric;
pub(crate) use middle_ranks::middle_ranks;
pub(crate) use newton::rising_root;
pub(crate) use ranks::{Order, mix, sort_key};
pub(crate) use seriation::seriation;
pub(crate) use series::Series;
