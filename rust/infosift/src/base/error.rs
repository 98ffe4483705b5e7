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
