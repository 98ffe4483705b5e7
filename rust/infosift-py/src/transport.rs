//! Lets the core send jobs through a Python `Tasks` object.

use std::sync::OnceLock;

use infosift::Control;
use infosift::search::cluster::Transport;
use pyo3::prelude::*;

pub(crate) struct PythonTransport<'a> {
    /// None if the connection failed.
    tasks: Option<Py<PyAny>>,
    control: &'a Control,
    /// The exception that cancelled the search, if one did.
    failure: &'a OnceLock<PyErr>,
}

impl<'a> PythonTransport<'a> {
    pub(crate) fn new(
        connect: &Py<PyAny>,
        shared: Vec<u8>,
        control: &'a Control,
        failure: &'a OnceLock<PyErr>,
    ) -> Self {
        let unconnected = Self { tasks: None, control, failure };
        Self { tasks: unconnected.attempt(|py| connect.call1(py, (shared,))), ..unconnected }
    }

    fn attempt<T>(&self, call: impl FnOnce(Python<'_>) -> PyResult<T>) -> Option<T> {
        let fail = |error| {
            self.failure.get_or_init(|| error);
            self.control.cancel();
        };
        Python::attach(call).map_err(fail).ok()
    }

    fn call<T: Default>(&self, call: impl FnOnce(&Bound<'_, PyAny>) -> PyResult<T>) -> T {
        let answer = self.tasks.as_ref().and_then(|tasks| self.attempt(|py| call(tasks.bind(py))));
        answer.unwrap_or_default()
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
