//! Chooses the Python exception for each error of the core.

use infosift::{Error, Fault};
use pyo3::{exceptions::PyKeyboardInterrupt, import_exception, prelude::*};

import_exception!(infosift._exceptions, InfosiftError);
import_exception!(infosift._exceptions, InputError);
import_exception!(infosift._exceptions, TooFewRowsError);

pub(crate) fn to_python(error: Error) -> PyErr {
    let message = error.to_string();
    match error {
        Error::Data(Fault::TooFewRows { .. } | Fault::TooManyGaps { .. }) => {
            TooFewRowsError::new_err(message)
        }
        Error::Input(_) | Error::Data(_) => InputError::new_err(message),
        Error::Cancelled => PyKeyboardInterrupt::new_err(()),
        _ => InfosiftError::new_err(message),
    }
}
