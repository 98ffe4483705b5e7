//! The one error type of the crate.

/// Why a call gave no answer.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The data or an option cannot be used. The message gives the cause and the remedy.
    #[error("{0}")]
    Input(String),
    /// [`Control::cancel`](crate::Control::cancel) was called.
    #[error("the call was cancelled")]
    Cancelled,
    /// The data has a fault that a caller may want to handle.
    #[error(transparent)]
    Data(#[from] Fault),
}

/// What is wrong with the data.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// Too few rows are in use.
    #[error("too few rows: these columns need at least {least}, not {rows}")]
    TooFewRows {
        /// The rows needed.
        least: usize,
        /// The rows in use.
        rows: usize,
    },
    /// Too few rows have all the columns that are asked about.
    #[error(
        "too few rows ({rows}) are left once those with missing values are dropped; column \
         '{column}' lacks the most, so fill it, leave it out, or pass nulls='category'"
    )]
    TooManyGaps {
        /// The column with the most gaps.
        column: String,
        /// The rows that are left.
        rows: usize,
    },
    /// No candidate column varies. These are their names.
    #[error("every candidate column is constant ({}); add columns whose values vary", listed(.0))]
    ConstantCandidates(Vec<String>),
    /// A neighbour search on raw values met a distance of 0.
    #[error(
        "raw values repeat so often that a distance to a neighbour is 0; \
         use the default transform, which breaks ties, or make the column categorical"
    )]
    TiedValues,
    /// A neighbour search on raw values met an infinite distance.
    #[error("raw values lie so far apart that their distances overflow; use the default transform")]
    DistantValues,
}

/// The first few names, for a message.
pub(crate) fn listed(names: &[impl AsRef<str>]) -> String {
    let mut items: Vec<_> =
        names.iter().take(8).map(|name| format!("'{}'", name.as_ref())).collect();
    items.extend((names.len() > 8).then(|| format!("{} more", names.len() - 8)));
    match &items[..] {
        [first @ .., last] if !first.is_empty() => format!("{} and {last}", first.join(", ")),
        _ => items.concat(),
    }
}

/// Returns [`Error::Input`] with a formatted message unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::base::Error::Input(format!($($message)+)));
        }
    };
}
pub(crate) use require;
