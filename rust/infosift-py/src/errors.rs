//! Chooses the Python exception for each error of the core.

use infosift::Error;
use pyo3::{PyErr, exceptions::PyKeyboardInterrupt, import_exception};

import_exception!(infosift._errors, InfosiftError);
import_exception!(infosift._errors, InputError);

pub(crate) fn to_python(error: Error) -> PyErr {
    match error {
        Error::Input(message) => InputError::new_err(message),
        Error::Cancelled => PyKeyboardInterrupt::new_err(()),
        other => InfosiftError::new_err(other.to_string()),
    }
}
