//! The independence test: whole, in parts for a cluster, and many on one table.

use infosift::Control;
use infosift::mixed::{self, Estimate, TestOptions, TestResult, named};
use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;

use crate::arrays::Slice;
use crate::by_name::{Answer, ByName, Sets, names, slices};
use crate::coding::RawTable;
use crate::errors::to_python;
use crate::runner::Runner;

/// By name, with the null distribution as an array.
fn answer(py: Python<'_>, mut result: TestResult) -> PyResult<Bound<'_, PyAny>> {
    let null = std::mem::take(&mut result.null_distribution).into_pyarray(py);
    let fields = ByName(result).into_pyobject(py)?;
    fields.set_item("null_distribution", null)?;
    Ok(fields)
}

#[pyfunction]
pub(crate) fn ci_test<'py>(
    py: Python<'py>,
    runner: &Runner,
    table: RawTable<'_>,
    sets: Sets,
    options: ByName<TestOptions>,
) -> PyResult<Bound<'py, PyAny>> {
    let found =
        runner.answer(&table, |t, c| named::ci_test(t, slices(&names(&sets)), &options.0, c));
    answer(py, found?.0)
}

#[pyfunction]
pub(crate) fn require_reachable(
    options: ByName<TestOptions>,
    option: &str,
    level: f64,
) -> PyResult<()> {
    options.0.require_reachable(option, level).map_err(to_python)
}

#[pyclass(frozen, module = "infosift._native")]
pub(crate) struct PreparedTest(mixed::PreparedTest);

#[pymethods]
impl PreparedTest {
    #[new]
    fn new(
        runner: &Runner,
        table: RawTable<'_>,
        sets: Sets,
        options: ByName<TestOptions>,
    ) -> PyResult<Self> {
        let test = runner.answer(&table, |table, control| {
            named::prepare_test(table, slices(&names(&sets)), &options.0, control)
        });
        Ok(Self(test?.0))
    }

    fn surrogates<'py>(
        &self,
        py: Python<'py>,
        runner: &Runner,
        start: usize,
        stop: usize,
    ) -> PyResult<Bound<'py, PyArray1<f64>>> {
        Ok(runner.run(py, |control| self.0.surrogates(start..stop, control))?.into_pyarray(py))
    }

    fn conclude<'py>(&self, py: Python<'py>, null: Slice<'_, f64>) -> PyResult<Bound<'py, PyAny>> {
        answer(py, self.0.conclude(null.as_slice()?.to_vec()))
    }
}

#[pyclass(frozen, module = "infosift._native")]
pub(crate) struct Tester {
    tester: mixed::Tester<'static>,
    options: TestOptions,
}

#[pymethods]
impl Tester {
    #[new]
    fn new(runner: &Runner, table: RawTable<'_>, options: ByName<TestOptions>) -> PyResult<Self> {
        let nulls = options.0.estimate.nulls;
        let tester = runner.answer(&table, |table, c| mixed::Tester::of(table, nulls, c))?.0;
        Ok(Self { tester, options: options.0 })
    }

    /// Without a runner the test runs on the calling thread, and Ctrl-C waits for its end.
    fn test<'py>(
        &self,
        py: Python<'py>,
        runner: Option<&Runner>,
        sets: Sets,
    ) -> PyResult<Bound<'py, PyAny>> {
        let work = |c: &Control| self.tester.test(slices(&names(&sets)), &self.options, c);
        let result = match runner {
            Some(runner) => runner.run(py, work)?,
            None => py.detach(|| work(&Control::default())).map_err(to_python)?,
        };
        answer(py, result)
    }

    fn cmi(&self, py: Python<'_>, runner: &Runner, sets: Sets) -> Answer<Estimate> {
        let options = &self.options.estimate;
        runner.run(py, |c| self.tester.cmi(slices(&names(&sets)), options, c)).map(ByName)
    }
}
