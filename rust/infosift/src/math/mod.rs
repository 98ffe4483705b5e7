//! Functions of plain numbers, which know nothing of tables.

mod counts;
mod hypergeometric;
mod newton;
mod order;

pub(crate) use counts::{tally, xlogx};
pub(crate) use hypergeometric::Hypergeometric;
pub(crate) use newton::rising_root;
pub(crate) use order::sort_key;
