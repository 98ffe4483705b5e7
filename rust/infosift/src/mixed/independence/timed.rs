//! Numbered work in parallel, for as long as there is time.

use std::ops::Range;

use rayon::prelude::*;

use crate::base::{Error, Run};

/// The results of the first numbers, with none skipped: all, or as many as begin in time.
pub(super) fn until_over<T: Send>(
    numbers: Range<usize>,
    run: Run<'_>,
    work: impl Fn(usize) -> Result<T, Error> + Sync,
) -> Result<Vec<T>, Error> {
    let begun = numbers.take_while(|_| !run.is_over()).par_bridge();
    let mut done: Vec<_> =
        begun.map(|number| Ok((number, work(number)?))).collect::<Result<_, Error>>()?;
    run.control.check()?;
    done.sort_unstable_by_key(|&(number, _)| number);
    Ok(done.into_iter().map(|(_, result)| result).collect())
}
