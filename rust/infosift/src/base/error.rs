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
    /// The data has a fault that a caller may want to handle. Calls that take a
    /// [`NamedTable`](crate::NamedTable) return this; the others put its text in [`Error::Input`].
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

impl Error {
    /// For calls whose callers rely on [`Error::Input`] for every fault.
    pub(crate) fn untyped(self) -> Self {
        match self {
            Self::Data(fault) => Self::Input(fault.to_string()),
            other => other,
        }
    }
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
