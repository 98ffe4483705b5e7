//! The one way into a long call: no GIL, chosen threads, Ctrl-C and progress.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::thread::available_parallelism;
use std::time::Duration;

use infosift::{Control, Error, NamedTable, Progress};
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::by_name::{Answer, ByName};
use crate::coding::RawTable;
use crate::errors::{InfosiftError, to_python};

const POLL_INTERVAL: Duration = Duration::from_millis(50);
const STACK_BYTES: usize = 64 << 20;

/// How to run a call: on how many threads, and whom to tell of its progress.
#[pyclass(frozen, module = "infosift._native")]
pub(crate) struct Runner {
    #[pyo3(get)]
    threads: usize,
    on_progress: Option<Py<PyAny>>,
    /// A runner lasts for one call by the user, so a forked child never inherits dead workers.
    pool: ThreadPool,
}

#[pymethods]
impl Runner {
    #[new]
    #[pyo3(signature = (threads, on_progress=None))]
    fn new(threads: Option<usize>, on_progress: Option<Py<PyAny>>) -> PyResult<Self> {
        // Unlike Python's counts of cores, this one respects a container's CPU quota.
        let threads = threads.unwrap_or_else(|| available_parallelism().map_or(1, usize::from));
        let pool =
            ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).build().map_err(
                |error| InfosiftError::new_err(format!("cannot start threads: {error}")),
            )?;
        Ok(Self { threads, on_progress, pool })
    }
}

impl Runner {
    /// Runs a job on a table from Python.
    pub(crate) fn answer<T: Send>(
        &self,
        table: &RawTable<'_>,
        job: impl FnOnce(&NamedTable<'_>, &Control) -> Result<T, Error> + Send,
    ) -> Answer<T> {
        let table = table.named()?;
        Python::attach(|py| self.run(py, |control| job(&table, control))).map(ByName)
    }

    /// Runs `work` on worker threads while the calling thread watches for signals.
    pub(crate) fn run<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&Control) -> Result<T, Error> + Send,
    ) -> PyResult<T> {
        let control = &Control::default();
        py.detach(|| {
            let (sender, receiver) = channel();
            self.pool.in_place_scope(|scope| {
                scope.spawn(move |_| {
                    // The receiver outlives the scope, so sending cannot fail.
                    let _ = sender.send(catch_unwind(AssertUnwindSafe(|| work(control))));
                });
                loop {
                    match receiver.recv_timeout(POLL_INTERVAL) {
                        Ok(Ok(outcome)) => return outcome.map_err(to_python),
                        Err(RecvTimeoutError::Timeout) => {
                            Python::attach(|py| self.poll(py, control))
                                .inspect_err(|_| control.cancel())?;
                        }
                        Ok(Err(_)) | Err(RecvTimeoutError::Disconnected) => {
                            return Err(InfosiftError::new_err(
                                "internal error in infosift; please report it with the lines above",
                            ));
                        }
                    }
                }
            })
        })
    }

    fn poll(&self, py: Python<'_>, control: &Control) -> PyResult<()> {
        py.check_signals()?;
        if let Some(on_progress) = &self.on_progress {
            let Progress { stage, done, total, .. } = control.progress();
            on_progress.call1(py, (stage, done, total))?;
        }
        Ok(())
    }
}
