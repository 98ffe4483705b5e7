//! Lets the core send jobs through a Python `Tasks` object.

use std::sync::OnceLock;

use infosift::Control;
use infosift::search::cluster::Transport;
use pyo3::prelude::*;

pub(crate) struct PythonTransport<'a> {
    pub(crate) tasks: &'a Py<PyAny>,
    pub(crate) control: &'a Control,
    /// The exception that cancelled the search, if one did.
    pub(crate) failure: &'a OnceLock<PyErr>,
}

impl PythonTransport<'_> {
    fn call<T: Default>(&self, call: impl FnOnce(&Bound<'_, PyAny>) -> PyResult<T>) -> T {
        Python::attach(|py| call(self.tasks.bind(py))).unwrap_or_else(|error| {
            self.failure.get_or_init(|| error);
            self.control.cancel();
            T::default()
        })
    }
}

impl Transport for PythonTransport<'_> {
    fn slots(&self) -> usize {
        self.call(|tasks| tasks.getattr("slots")?.extract())
    }

    fn submit(&self, job: Vec<u8>) {
        self.call(|tasks| tasks.call_method1("submit", (job,)).map(drop));
    }

    fn receive(&self) -> Option<Vec<u8>> {
        self.call(|tasks| tasks.call_method0("receive")?.extract())
    }
}
